"""The read-only table that documents are sampled against, and what sampling a block yields."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from textmine_spark.kernels import priors
from textmine_spark.kernels.counts import count_tokens
from textmine_spark.kernels.draws import draw_first_topics
from textmine_spark.kernels.gibbs import OWN_SCALE, SCALE
from textmine_spark.kernels.vectors import aligned_zeros, padded
from textmine_spark.topics.blocks import Block


@dataclass(frozen=True)
class Turn:
    """One refresh's share of a sweep: the documents of one group."""

    sweep: int
    group: int
    wants_histogram: bool


@dataclass
class Tally:
    """Integers summed over documents, so the order of summing cannot matter."""

    fit: int = 0
    histogram: np.ndarray | None = None

    def add(self, other: Tally) -> None:
        self.fit += other.fit
        if other.histogram is not None:
            self.histogram = other.histogram if self.histogram is None else self.histogram + other.histogram


class Table(ABC):
    """Pickles for a broadcast, so it leaves behind what only the driver needs."""

    # How many tokens a thread should take at a time.
    block_tokens: ClassVar[int]

    def __init__(self, terms: int, k: int, seed: int) -> None:
        self.shape, self.k, self.seed = (terms, padded(k)), k, seed
        self.per_topic = aligned_zeros(3, padded(k), np.float32)
        self.beta = np.float32(0)

    @abstractmethod
    def filler(self, counts: np.ndarray, momentum: float) -> Callable[[slice, np.ndarray], None]:
        """A function that rebuilds some words' rows from the counts, and adds up each topic's tokens."""

    @abstractmethod
    def memory(self) -> dict[str, np.ndarray]:
        """What the next refresh's momentum needs of the earlier counts."""

    @abstractmethod
    def recall(self, memory: Mapping[str, np.ndarray]) -> None: ...

    @abstractmethod
    def _draw(self, block: Block, topics: np.ndarray, sweep: int, moves: np.ndarray) -> tuple[int, int]: ...

    def rescale(self, totals: np.ndarray) -> None:
        totals, smoothing = totals[: self.k], self.shape[0] * float(self.beta)
        self.per_topic[SCALE, : self.k] = 1 / (totals + smoothing)
        self.per_topic[OWN_SCALE, : self.k] = 1 / (np.maximum(totals - 1, 0) + smoothing)

    def sample(self, block: Block, topics: np.ndarray, turn: Turn, tally: Tally) -> np.ndarray:
        """Redraw `topics` in place, add to `tally`, and return the moves."""
        moves = np.empty(block.tokens + 1, np.int64)
        moved, fit = self._draw(block, topics, turn.sweep, moves)
        tally.fit += fit
        if turn.wants_histogram:
            if tally.histogram is None:
                tally.histogram = np.zeros((priors.BINS, self.k + 1), np.int64)
            priors.tally_documents(block.offsets, topics, tally.histogram)
        return moves[:moved]


def first_topics(block: Block, k: int, seed: int, cells: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Draw a block's first topics. Adds them to the counts in `cells`, and its documents to a histogram."""
    topics = np.zeros(len(block.words), np.uint16)
    draw_first_topics(block.keys, block.offsets, topics, k, seed)
    count_tokens(block.words[:-1], topics, cells)
    priors.tally_counts(block.lengths, lengths)
    return topics
