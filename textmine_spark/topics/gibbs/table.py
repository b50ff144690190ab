"""The read-only table that documents are sampled against, and what sampling a block yields."""

from dataclasses import dataclass

import numpy as np

from textmine_spark.kernels import gibbs, priors
from textmine_spark.kernels.counts import count_tokens
from textmine_spark.kernels.draws import draw_first_topics
from textmine_spark.kernels.vectors import LANES
from textmine_spark.topics.blocks import Block

# Unrolling compiles once for each row width. It pays on large corpora with short rows.
_UNROLLED_VECTORS = 16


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

    def add(self, other: "Tally") -> None:
        self.fit += other.fit
        if other.histogram is not None:
            self.histogram = other.histogram if self.histogram is None else self.histogram + other.histogram


@dataclass
class Table:
    cells: np.ndarray
    per_topic: np.ndarray
    beta: np.float32
    k: int
    seed: int
    unroll: bool

    def sample(self, block: Block, topics: np.ndarray, turn: Turn, tally: Tally) -> np.ndarray:
        """Redraw `topics` in place, add to `tally`, and return the moves."""
        width = self.cells.shape[1]
        vectors = width // LANES
        moves = np.empty(block.tokens + 1, np.int64)
        moved, fit = gibbs.sample_documents(
            block.keys,
            block.offsets,
            block.words,
            topics,
            self.cells,
            self.per_topic,
            self.beta,
            self.k,
            self.seed,
            turn.sweep,
            (0,) * vectors if self.unroll and vectors <= _UNROLLED_VECTORS else (),
            gibbs.sampler_scratch(width),
            moves,
        )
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
