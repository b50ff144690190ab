"""How often a topic's leading terms share a document: normalised pointwise mutual information."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.corpus.units import sum_counts
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.bags import mark_lists
from textmine_spark.progress import stage
from textmine_spark.topics.blocks import Block

TOP_TERMS = 10


def npmi_by_document(
    tokens: Tokens, terms: pa.Array, top_words: list[np.ndarray], documents: int
) -> list[float | None]:
    """Each topic's mean over the pairs of its top words, from -1 to 1. None where it has no pair."""
    pairs = _TopPairs(top_words)
    index = TermIndex(terms.take(pairs.leading))

    def count_pairs(batches: Batches) -> Iterator[pa.RecordBatch]:
        together = pairs.count(index.known(lists) for _, lists in batches)
        yield pa.record_batch({"cell": np.arange(together.size), "n": together.ravel()})

    with stage("Measuring coherence", tokens.spark):
        sums = sum_counts(tokens.map(count_pairs, "cell long, n long")).toArrow()
    return pairs.npmi(sums.sort_by("cell")["n"].to_numpy().reshape(-1, TOP_TERMS, TOP_TERMS), documents)


def npmi_in_blocks(blocks: Sequence[Block], terms: int, top_words: list[np.ndarray]) -> list[float | None]:
    """As `npmi_by_document`, for documents that the driver holds."""
    pairs = _TopPairs(top_words)
    codes = np.full(terms, len(pairs.leading), np.int32)
    codes[pairs.leading] = np.arange(len(pairs.leading))
    together = pairs.count((codes[block.words], block.offsets) for block in blocks)
    return pairs.npmi(together, sum(len(block.keys) for block in blocks))


class _TopPairs:
    def __init__(self, top_words: list[np.ndarray]) -> None:
        self.leading = np.unique(np.concatenate(top_words))
        self._places = [np.searchsorted(self.leading, words) for words in top_words]

    def count(self, documents: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """From codes and offsets. A code is a place in `leading`, or its length for any other word."""
        together = np.zeros((len(self._places), TOP_TERMS, TOP_TERMS), np.int64)
        for codes, offsets in documents:
            bitmaps = np.zeros((len(self.leading) + 1, len(offsets) // 64 + 1), np.uint64)
            mark_lists(codes, offsets, bitmaps)
            for pairs, rows in zip(together, self._places, strict=True):
                shared = np.bitwise_count(bitmaps[rows, None] & bitmaps[rows])
                pairs[: len(rows), : len(rows)] += shared.sum(2, int)
        return together

    def npmi(self, together: np.ndarray, documents: int) -> list[float | None]:
        topics = zip(together.tolist(), self._places, strict=True)
        return [_mean_npmi(pairs, len(rows), documents) for pairs, rows in topics]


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
