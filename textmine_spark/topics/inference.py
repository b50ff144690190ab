"""The topics of documents, under a fitted model."""

from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql.types import ArrayType, FloatType, IntegerType, LongType, StructField, StructType

from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.bags import count_codes
from textmine_spark.kernels.inference import infer_shares
from textmine_spark.kernels.vectors import aligned_zeros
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


class Inference:
    """Made for a broadcast: it travels sparse, and each process expands it once."""

    def __init__(self, index: TermIndex, weights: TopicWeights) -> None:
        self._index, self._weights = index, weights

    @cached_property
    def _phi(self) -> np.ndarray:
        return self._weights.dense()

    def describe(self, lists: TokenLists) -> list[pa.Array]:
        """The columns of `SCHEMA`. A document without a known term gets no topic and no shares."""
        words, offsets = self._index.known(lists)
        known, k = np.diff(offsets), self._weights.k
        has_result = known > 0
        bags = count_codes(words, np.unique(offsets), self._weights.terms)
        scratch = aligned_zeros(3 + 2 * np.diff(bags[2]).max(initial=0), self._phi.shape[1], np.float32)
        shares = np.empty((np.count_nonzero(has_result), k), np.float32)
        infer_shares(*bags, self._phi, self._weights.alpha, scratch, shares)
        leading = np.zeros(len(known), np.int32)
        leading[has_result] = shares.argmax(axis=1)
        bounds = np.concatenate([[0], np.cumsum(has_result) * k])
        return [
            lists.statuses(known),
            pa.array(leading, mask=~has_result),
            pa.ListArray.from_arrays(
                pa.array(bounds, pa.int32()), shares.ravel(), mask=pa.array(~has_result)
            ),
            pa.array(known),
            pa.array(lists.lengths - known),
        ]
