"""The table for many topics: each word lists only the topics that it is in."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from textmine_spark.kernels import sparse_gibbs
from textmine_spark.kernels.counts import fill_entries
from textmine_spark.kernels.vectors import LANES, aligned_zeros
from textmine_spark.topics.blocks import Block
from textmine_spark.topics.gibbs.counts import count_type
from textmine_spark.topics.gibbs.table import Table


class SparseTable(Table):
    # A word's row is laid out once for each block, but the documents' slots should stay in the cache.
    block_tokens = 2**19

    def __init__(self, term_counts: np.ndarray, k: int, seed: int) -> None:
        super().__init__(len(term_counts), k, seed)
        room = np.minimum(term_counts, k)
        self._starts, self._sizes = np.cumsum(room) - room, np.zeros(len(room), np.int64)
        self._topics, self._values = np.zeros(room.sum(), np.uint16), np.zeros(room.sum(), np.float32)
        self._plain: np.ndarray = np.zeros(room.sum(), count_type(term_counts.max()))

    def filler(self, counts: np.ndarray, momentum: float) -> Callable[[slice, np.ndarray], None]:
        pace = np.float32(momentum * self._sizes.any())

        def fill(rows: slice, totals: np.ndarray) -> None:
            entries = self._starts[rows], self._sizes[rows], self._topics, self._values
            fill_entries(counts[rows], entries, self._plain, pace, totals)

        return fill

    def memory(self) -> dict[str, np.ndarray]:
        return {"sizes": self._sizes, "topics": self._topics, "values": self._values, "plain": self._plain}

    def recall(self, memory: Mapping[str, np.ndarray]) -> None:
        for name, own in self.memory().items():
            own[:] = memory[name]

    def _draw(self, block: Block, topics: np.ndarray, sweep: int, moves: np.ndarray) -> tuple[int, int]:
        slots = self.slots_for(block)
        records = sparse_gibbs.open_documents(
            block.keys, block.offsets, topics, self.k, self.seed, sweep, slots
        )
        return self.draw_opened(block, topics, records, slots, moves)

    def slots_for(self, block: Block) -> np.ndarray:
        """Pairs of vectors, and one to spare."""
        return aligned_zeros(
            (-(-np.minimum(block.lengths, self.k) // LANES)).sum() + 1, 2 * LANES, np.float32
        )

    def draw_opened(
        self, block: Block, topics: np.ndarray, records: np.ndarray, slots: np.ndarray, moves: np.ndarray
    ) -> tuple[int, int]:
        return sparse_gibbs.sample_by_word(
            sparse_gibbs.list_by_word(block.offsets, block.words, self.shape[0]),
            records,
            slots,
            topics,
            (self._starts, self._sizes, self._topics, self._values),
            self.per_topic,
            self.beta,
            self.k,
            aligned_zeros(sparse_gibbs.SCRATCH_ROWS, self.shape[1] + LANES, np.float32),
            moves,
        )

    def __getstate__(self) -> dict[str, Any]:
        """Without the room that each word has to grow."""
        starts = np.cumsum(self._sizes) - self._sizes
        used = np.arange(self._sizes.sum()) + np.repeat(self._starts - starts, self._sizes)
        entries = {"_starts": starts, "_topics": self._topics[used], "_values": self._values[used]}
        return {**vars(self), **entries, "_plain": None}
