"""VADER sentiment scores for a batch of texts."""

import numpy as np
import pyarrow as pa

from textmine_spark.kernels.vader_contrast import SLOTS_PER_VALUE
from textmine_spark.kernels.vader_scores import SCORE_PARTS, SHARE_PARTS, score_sentences
from textmine_spark.kernels.vader_sentences import split_into_sentences
from textmine_spark.kernels.vader_tokens import TOKENS_END, split_at_spaces
from textmine_spark.sentiment.vader_lexicon import tables
from textmine_spark.sentiment.vader_spelling import binary_buffers, spell_exactly, spell_plainly


def score_texts(texts: pa.Array, exact: bool) -> pa.StructArray:
    """Give each text a `score`, its `positive`, `neutral` and `negative` shares, and its number of `sentences`.

    With `exact`, a text is one sentence and the numbers are vaderSentiment 3.3.2's. Otherwise typography is
    mended first, and the numbers are means over the sentences. A null text has null fields.
    """
    tokens, sentences, text_ends = _tokenize(texts, exact)
    scores = _score(tokens, sentences)
    global DEBUG; DEBUG = scores, sentences, text_ends
    counts = np.diff(text_ends, prepend=0)
    owners = np.repeat(np.arange(len(texts)), counts)

    def mean(column: np.ndarray, parts: int, among: np.ndarray) -> np.ndarray:
        return np.bincount(owners, column, len(texts)) / (parts * np.maximum(among, 1))

    fields = {
        "score": mean(scores[:, 0], SCORE_PARTS, counts),
        "positive": mean(scores[:, 1], SHARE_PARTS, counts),
        "neutral": mean(scores[:, 2], SHARE_PARTS, counts),
        "negative": mean(scores[:, 3], SHARE_PARTS, counts),
        "sentences": counts.astype(np.int32),
    }
    missing = texts.is_null().to_numpy(zero_copy_only=False)
    return pa.StructArray.from_arrays([pa.array(field, mask=missing) for field in fields.values()], list(fields))


def _tokenize(texts: pa.Array, exact: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spell, split = (spell_exactly, split_at_spaces) if exact else (spell_plainly, split_into_sentences)
    data, bounds = binary_buffers(spell(texts))
    # Room for the worst case costs nothing: pages that are never written are never mapped.
    size = bounds[-1] - bounds[0]
    tokens = np.empty(size, np.uint32)
    sentences = np.empty((size // 2 + len(texts), 3), np.int64)
    text_ends = np.empty(len(texts), np.int64)
    split(data, bounds, tables()[0], tokens, sentences, text_ends)
    return tokens, sentences[: text_ends.max(initial=0)], text_ends


def _score(tokens: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    longest = np.diff(sentences[:, TOKENS_END], prepend=0).max(initial=0)
    slots = SLOTS_PER_VALUE * longest
    contrast_scratch = np.empty(slots), np.empty(slots, np.int64), np.empty((longest, 2), np.int64)
    scores = np.empty((len(sentences), 4))
    score_sentences(tokens, sentences, tables()[1], np.empty(longest), contrast_scratch, scores)
    return scores
