"""VADER sentiment scores for a batch of texts."""

import numpy as np
import pyarrow as pa

from textmine_spark.kernels.vader_contrast import SLOTS_PER_VALUE
from textmine_spark.kernels.vader_scores import Weights, pool_sentences, summarize_sentences
from textmine_spark.kernels.vader_sentences import split_into_sentences
from textmine_spark.kernels.vader_tokens import IN_LEXICON, TOKENS_END, WordTable, split_at_spaces
from textmine_spark.sentiments.vader_lexicon import tables
from textmine_spark.sentiments.vader_spelling import binary_buffers, spell_exactly, spell_plainly

_FIELDS = ["score", "positive", "neutral", "negative", "sentences", "words", "matches"]


def score_texts(texts: pa.Array, exact: bool, excluded: tuple[str, ...] = ()) -> pa.StructArray:
    """Give each text a `score`, `positive`, `neutral` and `negative` shares, and its counts of `sentences`,
    `words` and `matches` in the lexicon.

    With `exact`, a text is one sentence and the numbers are vaderSentiment 3.3.2's. Otherwise typography is
    mended first, and the sentences are pooled so that repetition changes nothing. A null has null fields.
    """
    words, weights = tables(excluded)
    tokens, sentences, text_ends = _tokenize(texts, exact, words)
    # vaderSentiment calls sum(), which compensates for rounding.
    summaries = _summarize(tokens, sentences, weights, compensated=exact)
    scores = np.empty((4, len(texts)))
    pool_sentences(summaries, text_ends, scores)
    bounds = np.append(0, sentences[:, TOKENS_END])[np.append(0, text_ends)]
    rated = np.flatnonzero(tokens[: bounds[-1]] & IN_LEXICON != 0)
    counts = (
        np.diff(text_ends, prepend=0).astype(np.int32),
        np.diff(bounds),
        np.diff(np.searchsorted(rated, bounds)),
    )
    missing = texts.is_null().to_numpy(zero_copy_only=False)
    return pa.StructArray.from_arrays(
        [pa.array(field, mask=missing) for field in (*scores, *counts)], _FIELDS
    )


def _tokenize(texts: pa.Array, exact: bool, words: WordTable) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spell, split = (spell_exactly, split_at_spaces) if exact else (spell_plainly, split_into_sentences)
    data, bounds = binary_buffers(spell(texts))
    # Room for the worst case, "a!b!c", costs little: pages that are never written are never mapped.
    size = bounds[-1] - bounds[0]
    tokens = np.empty(size, np.uint32)
    sentences = np.empty((len(texts) + (0 if exact else size // 2), 3), np.int64)
    text_ends = np.empty(len(texts), np.int64)
    split(data, bounds, words, tokens, sentences, text_ends)
    return tokens, sentences[: text_ends.max(initial=0)], text_ends


def _summarize(tokens: np.ndarray, sentences: np.ndarray, weights: Weights, compensated: bool) -> np.ndarray:
    longest = np.diff(sentences[:, TOKENS_END], prepend=0).max(initial=0)
    slots = SLOTS_PER_VALUE * longest
    contrast_scratch = np.empty(slots), np.empty(slots, np.int64), np.empty((longest, 2), np.int64)
    summaries = np.empty((len(sentences), 4))
    summarize_sentences(
        tokens, sentences, weights, compensated, np.empty(longest), contrast_scratch, summaries
    )
    return summaries
