"""gensim's measures of coherence, from exact counts of the windows that a topic's top terms share."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from textmine_spark.corpus.sums import ARRAYS, packed_result, totals_of
from textmine_spark.corpus.tokens import Batches, KeptTokens
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.pairs import WHOLE_LIST, count_pairs
from textmine_spark.progress import stage

_WINDOWS = {"u_mass": WHOLE_LIST, "c_npmi": 10, "c_v": 110}
_EPSILON = 1e-12
# A task holds eight bytes for each pair of the terms that it counts in one pass.
_TERMS_PER_PASS = 4096


def coherences(
    tokens: KeptTokens, terms: pa.Array, top_words: list[np.ndarray], measures: Sequence[str]
) -> dict[str, list[float | None]]:
    """Each topic's score by each measure. None where one of its terms does not occur."""
    scores: dict[str, list[float | None]] = {measure: [] for measure in measures}
    step = _TERMS_PER_PASS // max(map(len, top_words))
    for first in range(0, len(top_words) * bool(scores), step):
        some = top_words[first : first + step]
        leading = np.unique(np.concatenate(some))
        places = [np.searchsorted(leading, words) for words in some]
        work = partial(_count, TermIndex(terms.take(leading)), places, [_WINDOWS[name] for name in scores])
        with stage("Measuring coherence", tokens.spark):
            sums = iter(totals_of(tokens.in_one_wave().map(work, ARRAYS)))
        for measure, own in scores.items():
            windows = max(next(sums)[0], 1)
            own += [_score(measure, next(sums).reshape(len(words), len(words)) / windows) for words in some]
    return scores


def _count(
    index: TermIndex, places: list[np.ndarray], widths: list[int], batches: Batches
) -> Iterator[pa.RecordBatch]:
    size, arrays = len(index.terms), []
    pairs, singles = (
        np.zeros((len(widths), size, size), np.int64),
        np.zeros((len(widths), size + 1), np.int64),
    )
    for _, lists in batches:
        codes = index.numbers(lists.terms)[lists.codes]
        for width, both, each in zip(widths, pairs, singles, strict=True):
            each[-1] += count_pairs(codes, lists.offsets, width, both, each[:-1])
    for both, each in zip(pairs, singles, strict=True):
        blocks = ((both[np.ix_(own, own)], np.diag(each[own])) for own in places)
        arrays += [each[-1:], *(upper + upper.T + diagonal for upper, diagonal in blocks)]
    return packed_result(arrays)


def _score(measure: str, together: np.ndarray) -> float | None:
    """`together[i, j]` is the share of the windows that hold the terms of rank i and j."""
    alone, smoothed = together.diagonal(), together + _EPSILON
    if len(alone) < 2 or not alone.all():
        return None
    below = np.tril_indices(len(alone), -1)
    if measure == "u_mass":
        return float(np.log(smoothed / alone)[below].mean())
    npmi = np.log(smoothed / np.outer(alone, alone)) / -np.log(smoothed)
    if measure == "c_npmi":
        return float(npmi[below].mean())
    whole = npmi.sum(axis=0)
    return float((npmi @ whole / np.linalg.norm(npmi, axis=1) / np.linalg.norm(whole)).mean())
