"""A model's topics: sparse weights of terms, plus the smoothing beta."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.counts import cells_other_than
from textmine_spark.kernels.vectors import aligned_zeros, padded
from textmine_spark.topics.estimate import Estimate


@dataclass
class TopicWeights:
    """Entry i gives the term `words[i]` the weight `weights[i]` in `topics[i]`. Entries ascend by word."""

    words: np.ndarray
    topics: np.ndarray
    weights: np.ndarray
    terms: int
    alpha: np.ndarray
    beta: float

    @classmethod
    def largest_first(cls, estimate: Estimate) -> Self:
        return cls.of(estimate, estimate.order_by_size())

    @classmethod
    def of(cls, estimate: Estimate, order: np.ndarray) -> Self:
        """The estimate's topics, numbered as they come in `order`."""
        places, values = cells_other_than(estimate.weights.take(order, axis=1).ravel(), 0)
        words, topics = np.divmod(places, len(order))
        weights = values / estimate.scale
        return cls(
            words.astype(np.int32),
            topics.astype(np.int32),
            weights,
            len(estimate.weights),
            estimate.alpha[order],
            estimate.beta,
        )

    @classmethod
    def from_table(cls, terms: pa.Table, alpha: list[float], beta: float) -> Self:
        topics, weights = terms["topics"].combine_chunks(), terms["weights"].combine_chunks()
        parts = (
            part.to_numpy() for part in (topics.value_parent_indices(), topics.flatten(), weights.flatten())
        )
        return cls(*parts, len(terms), np.array(alpha, np.float32), beta)  # type: ignore[call-arg]

    def first(self, count: int) -> TopicWeights:
        """Only the first so many topics."""
        own = self.topics < count
        return TopicWeights(
            self.words[own], self.topics[own], self.weights[own], self.terms, self.alpha[:count], self.beta
        )

    def beside(self, terms: pa.Table) -> pa.Table:
        """The vocabulary's table, with each term's `topics` and `weights`."""
        offsets = np.searchsorted(self.words, np.arange(self.terms + 1)).astype(np.int32)
        for name, values in (("topics", self.topics), ("weights", self.weights)):
            terms = terms.append_column(name, pa.ListArray.from_arrays(offsets, values))
        return terms

    @property
    def k(self) -> int:
        return len(self.alpha)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.topics, self.weights, self.k)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.sizes + self.terms * self.beta

    @property
    def floors(self) -> np.ndarray:
        """Each topic's probability of a term that has no weight in it."""
        return self.beta / self.totals

    @property
    def probabilities(self) -> np.ndarray:
        return (self.weights + self.beta) / self.totals[self.topics]

    @cached_property
    def ranking(self) -> np.ndarray:
        """The entries by topic, heaviest first. Ties keep the vocabulary's order."""
        entries = pa.table({"topic": self.topics, "weight": self.weights})
        return pc.sort_indices(entries, [("topic", "ascending"), ("weight", "descending")]).to_numpy()

    def top_words(self, most: int) -> list[np.ndarray]:
        """Each topic's leading terms. A term with no weight in a topic is never among them."""
        return [self.words[entries[:most]] for entries in self._by_topic()]

    def rows(self) -> Iterator[np.ndarray]:
        """Each topic's probability of every term."""
        probabilities = self.probabilities
        for entries, floor in zip(self._by_topic(), self.floors, strict=True):
            row = np.full(self.terms, floor)
            row[self.words[entries]] = probabilities[entries]
            yield row

    def term_sums(self) -> np.ndarray:
        """Each term's probabilities, summed over the topics."""
        return self.floors.sum() + np.bincount(
            self.words, self.weights / self.totals[self.topics], self.terms
        )

    def _by_topic(self) -> list[np.ndarray]:
        return np.split(self.ranking, np.cumsum(np.bincount(self.topics, minlength=self.k))[:-1])

    def dense(self) -> np.ndarray:
        """The probabilities as terms by topics, in float32 and padded for the kernels."""
        phi = aligned_zeros(self.terms, padded(self.k), np.float32)
        phi[:, : self.k] = self.floors
        phi[self.words, self.topics] = self.probabilities
        return phi
