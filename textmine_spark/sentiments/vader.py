"""VADER sentiment scores for a batch of texts."""

import sys

import numpy as np
import pyarrow as pa

from textmine_spark.kernels.vader_contrast import SLOTS_PER_VALUE
from textmine_spark.kernels.vader_scores import pool_sentences, summarize_sentences
from textmine_spark.kernels.vader_sentences import split_into_sentences
from textmine_spark.kernels.vader_tokens import TOKENS_END, split_at_spaces
from textmine_spark.sentiments.vader_lexicon import tables
from textmine_spark.sentiments.vader_spelling import binary_buffers, spell_exactly, spell_plainly

_FIELDS = ["score", "positive", "neutral", "negative", "sentences"]
# vaderSentiment calls sum(), so where values cancel out its score depends on the version of Python.
_PYTHON_COMPENSATES_SUMS = sys.version_info >= (3, 12)


def score_texts(texts: pa.Array, exact: bool) -> pa.StructArray:
    """Give each text a `score`, `positive`, `neutral` and `negative` shares, and its count of `sentences`.

    With `exact`, a text is one sentence and the numbers are vaderSentiment 3.3.2's. Otherwise typography is
    mended first, and the sentences are pooled so that repetition changes nothing. A null has null fields.
    """
    tokens, sentences, text_ends = _tokenize(texts, exact)
    summaries = _summarize(tokens, sentences, compensated=exact and _PYTHON_COMPENSATES_SUMS)
    scores = np.empty((4, len(texts)))
    pool_sentences(summaries, text_ends, scores)
    counts = np.diff(text_ends, prepend=0).astype(np.int32)
    missing = texts.is_null().to_numpy(zero_copy_only=False)
    return pa.StructArray.from_arrays([pa.array(field, mask=missing) for field in (*scores, counts)], _FIELDS)


def _tokenize(texts: pa.Array, exact: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    spell, split = (spell_exactly, split_at_spaces) if exact else (spell_plainly, split_into_sentences)
    data, bounds = binary_buffers(spell(texts))
    # Room for the worst case, "a!b!c", costs little: pages that are never written are never mapped.
    size = bounds[-1] - bounds[0]
    tokens = np.empty(size, np.uint32)
    sentences = np.empty((len(texts) + (0 if exact else size // 2), 3), np.int64)
    text_ends = np.empty(len(texts), np.int64)
    split(data, bounds, tables()[0], tokens, sentences, text_ends)
    return tokens, sentences[: text_ends.max(initial=0)], text_ends


def _summarize(tokens: np.ndarray, sentences: np.ndarray, compensated: bool) -> np.ndarray:
    longest = np.diff(sentences[:, TOKENS_END], prepend=0).max(initial=0)
    slots = SLOTS_PER_VALUE * longest
    contrast_scratch = np.empty(slots), np.empty(slots, np.int64), np.empty((longest, 2), np.int64)
    summaries = np.empty((len(sentences), 4))
    summarize_sentences(
        tokens, sentences, tables()[1], compensated, np.empty(longest), contrast_scratch, summaries
    )
    return summaries
