"""How often a topic's leading terms share a document: normalised pointwise mutual information."""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.corpus.units import sum_counts
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.bags import mark_lists
from textmine_spark.progress import stage

TOP_TERMS = 10


def npmi_by_document(
    tokens: Tokens, terms: pa.Array, top_words: list[np.ndarray], documents: int
) -> list[float | None]:
    """Each topic's mean over the pairs of its top words, from -1 to 1. None where it has no pair."""
    leading = np.unique(np.concatenate(top_words))
    index, places = TermIndex(terms.take(leading)), [np.searchsorted(leading, words) for words in top_words]

    def count_pairs(batches: Batches) -> Iterator[pa.RecordBatch]:
        together = np.zeros((len(places), TOP_TERMS, TOP_TERMS), np.int64)
        for _, lists in batches:
            bitmaps = np.zeros((len(index.terms), -(-len(lists.has_text) // 64)), np.uint64)
            mark_lists(*index.known(lists), bitmaps)
            for pairs, rows in zip(together, places, strict=True):
                pairs[: len(rows), : len(rows)] += np.bitwise_count(bitmaps[rows, None] & bitmaps[rows]).sum(
                    2, int
                )
        yield pa.record_batch({"cell": np.arange(together.size), "n": together.ravel()})

    with stage("Measuring coherence", tokens.spark):
        sums = sum_counts(tokens.map(count_pairs, "cell long, n long")).toArrow()
    counts = sums.sort_by("cell")["n"].to_numpy().reshape(-1, TOP_TERMS, TOP_TERMS)
    return [
        _mean_npmi(pairs, len(rows), documents) for pairs, rows in zip(counts.tolist(), places, strict=True)
    ]


def _mean_npmi(together: list[list[int]], size: int, documents: int) -> float | None:
    def npmi(first: int, second: int) -> float:
        both = together[first][second]
        if both in (0, documents):
            return 1 if both else -1
        return math.log(both * documents / (together[first][first] * together[second][second])) / math.log(
            documents / both
        )

    scores = [npmi(first, second) for first in range(size) for second in range(first)]
    # Rounded, because logarithms differ between CPUs in their last bits.
    return round(math.fsum(scores) / len(scores), 9) if scores else None
