"""The driver's word-topic counts, and the sampler's table as it follows from them."""

from collections.abc import Callable, Iterable

import numpy as np

from textmine_spark.kernels.counts import patch_table
from textmine_spark.kernels.gibbs import ALPHA
from textmine_spark.kernels.priors import BINS, tally_counts
from textmine_spark.kernels.vectors import aligned_zeros
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.dense_table import DenseTable
from textmine_spark.topics.gibbs.table import Table
from textmine_spark.topics.gibbs.threads import Threads

_CELLS_PER_SLICE = 2**19


def count_type(largest: int) -> type:
    """32-bit cells halve the memory traffic, where no count can overflow them."""
    return np.int32 if largest < 2**31 else np.int64


class WordTopicCounts:
    def __init__(self, term_counts: np.ndarray, table: Table, threads: Threads) -> None:
        terms, width = table.shape
        self.cells = aligned_zeros(terms, width, count_type(term_counts.max()))
        self.totals = np.zeros(width, np.int64)
        self.table, self._threads = table, threads
        rows = max(_CELLS_PER_SLICE // width, 1)
        self._slices = [slice(start, start + rows) for start in range(0, terms, rows)]

    def refresh(self, alpha: np.ndarray, beta: float, momentum: float) -> None:
        """Rebuild the table from the counts."""
        self._fill(self.cells, alpha, beta, momentum)

    def show(self, guide: Estimate, alpha: np.ndarray, beta: float) -> None:
        """Build the table from another fit's topics, and leave the counts alone."""
        cells = np.pad(guide.weights, ((0, 0), (0, self.cells.shape[1] - self.table.k)))
        self._fill(np.ascontiguousarray(cells), alpha, beta * guide.scale, momentum=0)

    def _fill(self, cells: np.ndarray, alpha: np.ndarray, beta: float, momentum: float) -> None:
        table = self.table
        table.per_topic[ALPHA, : table.k], table.beta = alpha, np.float32(beta)
        self.totals = self._sum_over_slices(table.filler(cells, momentum), len(self.totals))
        table.rescale(self.totals)

    def catch_up(self, moves: list[np.ndarray] | None) -> None:
        """Bring the table up to date within a sweep: by the moves since its last refresh, if known."""
        table = self.table
        if moves is None or not isinstance(table, DenseTable):
            self.refresh(table.per_topic[ALPHA, : table.k], float(table.beta), momentum=0)
            return
        for some in moves:
            patch_table(some, self.cells, table.beta, table.cells, self.totals)
        table.rescale(self.totals)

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
