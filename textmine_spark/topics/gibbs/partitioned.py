"""The executor that leaves the tokens in Spark's partitions, with one round for each refresh of the table.

A round's output has two kinds of rows. Those with a `block` are the next state. The others carry
sparse integer sums for the driver, a `span` of the word-topic counts at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Row

from textmine_spark.kernels.counts import add_cells, apply_moves, cells_other_than
from textmine_spark.kernels.priors import BINS
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.frames import PIECES_AT_ONCE, fetch_in_pieces
from textmine_spark.storage.packing import pack_arrays, packed_rows, unpack_arrays
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.table import Tally, Turn, first_topics

_SCHEMA = pa.schema({"span": pa.int32(), "block": pa.binary(), "data": pa.binary()})
_SPARK_SCHEMA = "span int, block binary, data binary"
_SPAN_CELLS = 2**20
# Spans below zero hold a task's fit and its histogram.
_FIT, _HISTOGRAM = -1, -2
# Up to so many tasks send their sums straight to the driver; beyond, a shuffle adds them up first.
_UNMERGED_TASKS = 4
# A fetched piece has at most about this many cells, to stay within a heap of 1 GB.
_CELLS_PER_FETCH = 2**24


class PartitionedExecutor:
    def __init__(self, blocks: DataFrame, partitions: int, groups: int) -> None:
        """`blocks` has one binary column, and is spread evenly over `partitions`."""
        self._state, self._partitions, self._groups = blocks, partitions, groups
        self._spark = blocks.sparkSession
        self._held: list[Callable[[], object]] = []

    def start(self, counts: WordTopicCounts) -> np.ndarray:
        table = counts.table
        work = partial(_start, self._groups, table.k, table.seed, counts.cells.shape, counts.cells.dtype)
        return self._round(work, counts, BINS)[1]

    def sample(self, counts: WordTopicCounts, turn: Turn) -> tuple[Tally, None]:
        shared = self._spark.sparkContext.broadcast(counts.table)
        work = partial(_sample, shared, self._groups, turn, counts.cells.dtype)
        fit, histogram = self._round(work, counts, BINS * (counts.table.k + 1) * turn.wants_histogram)
        self._held.append(shared.destroy)
        return Tally(fit, histogram.reshape(BINS, -1) if turn.wants_histogram else None), None

    def close(self) -> None:
        while self._held:
            self._held.pop()()

    def _round(
        self, work: Callable[[Batches], Batches], counts: WordTopicCounts, bins: int
    ) -> tuple[int, np.ndarray]:
        fit, histogram, cells = 0, np.zeros(bins, np.int64), counts.cells.ravel()
        pieces = cells.size * self._partitions / _CELLS_PER_FETCH
        direct = self._partitions <= _UNMERGED_TASKS and pieces <= PIECES_AT_ONCE
        # Only a job that ends in the checkpoint's own stage is sure to cut its lineage.
        output = self._state.mapInArrow(work, _SPARK_SCHEMA).localCheckpoint(eager=not direct)
        sums = output.where("block is null").select("span", "data")
        for span, data in sums.collect() if direct else self._merged(sums, cells.size):
            places, values = unpack_arrays(data)
            if span == _FIT:
                fit += sum(int(value) << 32 * int(place) for place, value in zip(places, values, strict=True))
            else:
                add_cells(places, values, histogram if span == _HISTOGRAM else cells[span * _SPAN_CELLS :])
        self.close()
        # DataFrame.unpersist would not free a local checkpoint.
        self._held.append(partial(output._jdf.queryExecution().analyzed().rdd().unpersist, False))
        self._state = output.where("block is not null").select("block", "data")
        return fit, histogram

    def _merged(self, sums: DataFrame, cells: int) -> Iterator[Row]:
        pieces = -(-cells // _CELLS_PER_FETCH)
        by_span = sums.repartition(max(pieces, min(self._partitions, cells // _SPAN_CELLS)), "span")
        return fetch_in_pieces(by_span.mapInArrow(_merge, "span int, data binary"), pieces)


def _start(
    groups: int, k: int, seed: int, shape: tuple[int, int], cell_type: np.dtype, batches: Batches
) -> Batches:
    cells, lengths = np.zeros(shape, cell_type), np.zeros(BINS, np.int64)
    for block in arrange((Block.from_bytes(data) for (data,) in packed_rows(batches)), groups):
        yield _row(None, block.to_bytes(), pack_arrays(first_topics(block, k, seed, cells, lengths)))
    yield from _sums(cells, Tally(histogram=lengths))


def _sample(shared: Any, groups: int, turn: Turn, cell_type: np.dtype, batches: Batches) -> Batches:
    table, tally = shared.value, Tally()
    changes = np.zeros(table.shape, cell_type)
    for batch in batches:
        for place, (packed, data) in enumerate(packed_rows([batch])):
            block, (topics,) = Block.from_bytes(packed), unpack_arrays(data)
            if block.group(groups) == turn.group:
                apply_moves(table.sample(block, topics, turn, tally), changes)
            yield _row(None, batch.column(0).slice(place, 1), pack_arrays(topics))
    yield from _sums(changes, tally)


def _sums(cells: np.ndarray, tally: Tally) -> Batches:
    for span, start in enumerate(range(0, cells.size, _SPAN_CELLS)):
        yield _row(span, None, _sparse(cells.ravel()[start : start + _SPAN_CELLS]))
    # In halves, because the sum over all tasks can pass 64 bits.
    yield _row(_FIT, None, _sparse(np.array([tally.fit & 0xFFFFFFFF, tally.fit >> 32], np.int64)))
    if tally.histogram is not None:
        yield _row(_HISTOGRAM, None, _sparse(tally.histogram.ravel()))


def _merge(batches: Iterable[pa.RecordBatch]) -> Batches:
    totals: dict[int, np.ndarray] = {}
    for batch in batches:
        for span, data in zip(batch["span"].to_pylist(), batch["data"], strict=True):
            places, values = unpack_arrays(data.as_buffer())
            total = totals.get(span, values[:0])
            if len(places) and places[-1] >= len(total):
                total = np.pad(total, (0, places[-1] + 1 - len(total)))
            add_cells(places, values, total)
            totals[span] = total
    for span, total in totals.items():
        yield _row(span, None, _sparse(total)).drop_columns("block")


def _sparse(cells: np.ndarray) -> bytes:
    return pack_arrays(*cells_other_than(cells, 0))


def _row(span: int | None, block: bytes | pa.Array | None, data: bytes) -> pa.RecordBatch:
    return pa.record_batch([[span], block if isinstance(block, pa.Array) else [block], [data]], _SCHEMA)
