"""The topics of documents, under a fitted model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql.types import ArrayType, FloatType, IntegerType, LongType, StructField, StructType

from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.tokens import Batches, sliced
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.assignments import draw_topics
from textmine_spark.kernels.bags import count_codes
from textmine_spark.kernels.inference import infer_shares
from textmine_spark.kernels.vectors import aligned_zeros
from textmine_spark.storage.packing import list_rows
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.weights import TopicWeights

SCHEMA = StructType(
    [
        STATUS,
        StructField("topic", IntegerType()),
        StructField("shares", ArrayType(FloatType())),
        StructField("known_tokens", LongType()),
        StructField("unknown_tokens", LongType()),
    ]
)


@dataclass
class Inferred:
    """Of some `lists`, those that have a result: their known `words` and their `shares`."""

    lists: TokenLists
    has_result: np.ndarray
    words: np.ndarray
    offsets: np.ndarray
    shares: np.ndarray
    phi: np.ndarray

    @property
    def owners(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.shares)), np.diff(self.offsets))

    def draw_topics(self, keys: pa.Array, seed: int) -> np.ndarray:
        return draw_topics(keys.to_numpy(), self.words, self.offsets, self.phi, self.shares, seed)


class Inference:
    """Made for a broadcast: it travels sparse, and each process expands it once."""

    def __init__(self, index: TermIndex, weights: TopicWeights) -> None:
        self.index, self._weights = index, weights

    @cached_property
    def phi(self) -> np.ndarray:
        return self._weights.dense()

    def shares_of(self, words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """No document may be empty."""
        bags = count_codes(words, offsets, self._weights.terms)
        largest = np.diff(bags[2]).max(initial=0)
        scratch = (
            aligned_zeros(3 + largest, self.phi.shape[1], np.float32),
            np.empty((3, largest), np.float32),
        )
        shares = np.empty((len(offsets) - 1, self._weights.k), np.float32)
        infer_shares(*bags, self.phi, self._weights.alpha, *scratch, shares)
        return shares

    def share_rows(self, lists: TokenLists) -> tuple[pa.Array, np.ndarray]:
        """Each document's status and shares, which are zeros where it has no known term."""
        words, offsets = self.index.known(lists)
        known, shares = np.diff(offsets), np.zeros((len(lists.has_text), self._weights.k), np.float32)
        shares[known > 0] = self.shares_of(words, np.unique(offsets))
        return lists.statuses(known), shares

    def over(self, batches: Batches) -> Iterator[tuple[list[pa.Array], Inferred]]:
        """The columns hold only the documents that have a result."""
        for columns, lists in sliced(batches):
            words, offsets = self.index.known(lists)
            if len(words):
                has_result, offsets = np.diff(offsets) > 0, np.unique(offsets)
                found = Inferred(lists, has_result, words, offsets, self.shares_of(words, offsets), self.phi)
                yield [values.filter(has_result) for values in columns], found

    def describe(self, lists: TokenLists) -> list[pa.Array]:
        """The columns of `SCHEMA`. A document without a known term gets no topic and no shares."""
        words, offsets = self.index.known(lists)
        known = np.diff(offsets)
        has_result, shares = known > 0, self.shares_of(words, np.unique(offsets))
        leading = np.zeros(len(known), np.int32)
        leading[has_result] = shares.argmax(axis=1)
        return [
            lists.statuses(known),
            pa.array(leading, mask=~has_result),
            list_rows(shares, has_result),
            pa.array(known),
            pa.array(lists.lengths - known),
        ]
