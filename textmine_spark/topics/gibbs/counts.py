"""The driver's word-topic counts, and the sampler's table as it follows from them."""

from collections.abc import Callable, Iterable

import numpy as np

from textmine_spark.kernels import counts as kernel
from textmine_spark.kernels.gibbs import ALPHA, OWN_SCALE, SCALE
from textmine_spark.kernels.priors import BINS, tally_counts
from textmine_spark.kernels.vectors import aligned_zeros, padded
from textmine_spark.topics.gibbs.table import Table
from textmine_spark.topics.gibbs.threads import Threads

_CELLS_PER_SLICE = 2**19


def count_type(largest: int) -> type:
    """32-bit cells halve the memory traffic, where no count can overflow them."""
    return np.int32 if largest < 2**31 else np.int64


class WordTopicCounts:
    def __init__(self, term_counts: np.ndarray, k: int, seed: int, unroll: bool, threads: Threads) -> None:
        terms, width = len(term_counts), padded(k)
        self.cells = aligned_zeros(terms, width, count_type(term_counts.max()))
        self.totals = np.zeros(width, np.int64)
        per_topic = aligned_zeros(3, width, np.float32)
        self.table = Table(aligned_zeros(terms, width, np.float32), per_topic, np.float32(0), k, seed, unroll)
        self._earlier: np.ndarray | None = None
        self._threads = threads
        rows = max(_CELLS_PER_SLICE // width, 1)
        self._slices = [slice(start, start + rows) for start in range(0, terms, rows)]

    def refresh(self, alpha: np.ndarray, beta: float, momentum: float) -> None:
        """Rebuild the table from the counts."""
        table = self.table
        table.per_topic[ALPHA, : table.k], table.beta = alpha, np.float32(beta)
        if not momentum:
            self._earlier = None
        elif self._earlier is None:
            self._earlier = self.cells.copy()

        def fill(rows: slice, totals: np.ndarray) -> None:
            if self._earlier is None:
                kernel.fill_table(self.cells[rows], table.beta, table.cells[rows], totals)
            else:
                kernel.fill_table_ahead(
                    self.cells[rows],
                    self._earlier[rows],
                    np.float32(momentum),
                    table.beta,
                    table.cells[rows],
                    totals,
                )

        self.totals = self._sum_over_slices(fill, len(self.totals))
        self._rescale()

    def catch_up(self, moves: list[np.ndarray] | None) -> None:
        """Bring the table up to date within a sweep: by the moves since its last refresh, if known."""
        table = self.table
        if moves is None:
            self.refresh(table.per_topic[ALPHA, : table.k], float(table.beta), momentum=0)
            return
        for some in moves:
            kernel.patch_table(some, self.cells, table.beta, table.cells, self.totals)
        self._rescale()

    def histogram_and_totals(self) -> tuple[np.ndarray, np.ndarray]:
        """A histogram of the counts as they are now, and each topic's tokens."""

        def tally(rows: slice, sums: np.ndarray) -> None:
            tally_counts(self.cells[rows].ravel(), sums[:BINS])
            sums[BINS:] += self.cells[rows].sum(axis=0)

        sums = self._sum_over_slices(tally, BINS + len(self.totals))
        return sums[:BINS], sums[BINS:]

    def add_to(self, summed: np.ndarray) -> None:
        self._sum_over_slices(lambda rows, _: np.add(summed[rows], self.cells[rows], out=summed[rows]), 0)

    def _sum_over_slices(self, visit: Callable[[slice, np.ndarray], object], size: int) -> np.ndarray:
        def work(slices: Iterable[slice]) -> np.ndarray:
            sums = np.zeros(size, np.int64)
            for rows in slices:
                visit(rows, sums)
            return sums

        return np.sum(self._threads.share(work, self._slices), axis=0)

    def _rescale(self) -> None:
        table = self.table
        totals, smoothing = self.totals[: table.k], len(self.cells) * float(table.beta)
        table.per_topic[SCALE, : table.k] = 1 / (totals + smoothing)
        table.per_topic[OWN_SCALE, : table.k] = 1 / (np.maximum(totals - 1, 0) + smoothing)
