"""The executor that leaves the tokens in Spark's partitions, with one round for each refresh of the table.

The blocks of documents are stored once. A round's output has two kinds of rows. Those without a `span` hold
each block's new topics, in the blocks' order. The others carry sparse integer sums for the driver, a `span`
of the word-topic counts at a time.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from pyspark import StorageLevel
from pyspark.sql import DataFrame, Row

from textmine_spark.corpus.sums import SPAN_CELLS, SPANS, merge_spans, span_row, spans_of, sparse_row
from textmine_spark.kernels.counts import add_cells, apply_moves
from textmine_spark.kernels.priors import BINS
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.frames import PIECES_AT_ONCE, fetch_in_pieces, release_checkpoint, side_by_side
from textmine_spark.storage.packing import one_row, pack_arrays, packed_rows, unpack_arrays
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.table import Tally, Turn, first_topics

# Spans below zero hold a task's fit and its histogram.
_FIT, _HISTOGRAM = -1, -2
# Up to so many tasks send their sums straight to the driver; beyond, a shuffle adds them up first.
_UNMERGED_TASKS = 4
# A fetched piece has at most about this many cells, to stay within a heap of 1 GB.
_CELLS_PER_FETCH = 2**24
# The JVM holds two fetched partitions, a few times over.
_TOKENS_PER_FETCH = 2**23
# Parquet's writer and reader would each hold a hundred rows or more, of megabytes each.
_FEW_ROWS_AT_ONCE = {
    "parquet.block.size": str(2**24),
    "parquet.page.size.row.check.min": "1",
    "parquet.page.size.row.check.max": "1",
    "parquet.enable.dictionary": "false",
}


class PartitionedExecutor:
    def __init__(self, blocks: DataFrame, tokens: int, partitions: int, groups: int) -> None:
        """`blocks` is spread evenly over `partitions`. Where it was saved, it has their topics too."""
        self._tokens, self._partitions, self._groups = tokens, partitions, groups
        self._spark = blocks.sparkSession
        self._held: list[Callable[[], object]] = []
        is_saved = len(blocks.columns) > 1
        arranged = blocks if is_saved else blocks.mapInArrow(partial(_arrange, groups), blocks.schema)
        # Read once a round and in order, the words come as fast from the page cache, and spare the heap.
        self._state = self._stored = arranged.localCheckpoint(storageLevel=StorageLevel.DISK_ONLY)
        self._blocks = self._stored.select("block")

    def excerpt(self, one_in: int) -> list[Block]:
        """A sample of the documents."""
        sample = self._blocks.mapInArrow(partial(_excerpt, one_in), self._blocks.schema)
        return fetch_blocks(sample, self._tokens // one_in)

    def start(self, counts: WordTopicCounts) -> np.ndarray:
        table = counts.table
        work = partial(_start, table.k, table.seed, counts.cells.shape, counts.cells.dtype)
        return self._round(work, counts, BINS)[1]

    def sample(self, counts: WordTopicCounts, turn: Turn) -> tuple[Tally, None]:
        shared = self._spark.sparkContext.broadcast(counts.table)
        work = partial(_sample, shared, self._groups, turn, counts.cells.dtype)
        try:
            fit, histogram = self._round(work, counts, BINS * (counts.table.k + 1) * turn.wants_histogram)
        finally:
            self._held.append(shared.destroy)
        return Tally(fit, histogram.reshape(BINS, -1) if turn.wants_histogram else None), None

    def save(self, folder: HadoopPath) -> None:
        self._state.toDF("block", "topics").write.options(**_FEW_ROWS_AT_ONCE).parquet(folder.uri)

    def close(self) -> None:
        self._release_last_round()
        release_checkpoint(self._stored)

    def _release_last_round(self) -> None:
        while self._held:
            self._held.pop()()

    def _round(
        self, work: Callable[[Batches], Batches], counts: WordTopicCounts, bins: int
    ) -> tuple[int, np.ndarray]:
        fit, histogram, cells = 0, np.zeros(bins, np.int64), counts.cells.ravel()
        pieces = cells.size * self._partitions / _CELLS_PER_FETCH
        direct = self._partitions <= _UNMERGED_TASKS and pieces <= PIECES_AT_ONCE
        # Only a job that ends in the checkpoint's own stage is sure to cut its lineage.
        output = self._state.mapInArrow(work, SPANS).localCheckpoint(eager=not direct)
        sums = output.where("span is not null")
        for span, data in sums.collect() if direct else self._merged(sums, cells.size):
            places, values = unpack_arrays(data)
            if span == _FIT:
                fit += sum(int(value) << 32 * int(place) for place, value in zip(places, values, strict=True))
            else:
                add_cells(places, values, histogram if span == _HISTOGRAM else cells[span * SPAN_CELLS :])
        self._release_last_round()
        self._held.append(partial(release_checkpoint, output))
        self._state = side_by_side(self._blocks, output.where("span is null").select("data"))
        return fit, histogram

    def _merged(self, sums: DataFrame, cells: int) -> Iterator[Row]:
        pieces = -(-cells // _CELLS_PER_FETCH)
        by_span = sums.repartition(max(pieces, min(self._partitions, cells // SPAN_CELLS)), "span")
        return fetch_in_pieces(by_span.mapInArrow(merge_spans, SPANS), pieces)


def fetch_blocks(blocks: DataFrame, tokens: int) -> list[Block]:
    return [Block.from_bytes(data) for (data,) in fetch_in_pieces(blocks, -(-tokens // _TOKENS_PER_FETCH))]


def _blocks_in(batches: Batches) -> Iterator[Block]:
    return (Block.from_bytes(data) for (data,) in packed_rows(batches))


def _arrange(groups: int, batches: Batches) -> Batches:
    return (one_row(block=block.to_bytes()) for block in arrange(_blocks_in(batches), groups))


def _excerpt(one_in: int, batches: Batches) -> Batches:
    return (one_row(block=block.excerpt(one_in).to_bytes()) for block in _blocks_in(batches))


def _start(k: int, seed: int, shape: tuple[int, int], cell_type: np.dtype, batches: Batches) -> Batches:
    cells, lengths = np.zeros(shape, cell_type), np.zeros(BINS, np.int64)
    for block in _blocks_in(batches):
        yield span_row(None, pack_arrays(first_topics(block, k, seed, cells, lengths)))
    yield from _sums(cells, Tally(histogram=lengths))


def _sample(shared: Any, groups: int, turn: Turn, cell_type: np.dtype, batches: Batches) -> Batches:
    table, tally = shared.value, Tally()
    changes = np.zeros(table.shape, cell_type)
    for packed, data in packed_rows(batches):
        block, (topics,) = Block.from_bytes(packed), unpack_arrays(data)
        if block.group(groups) == turn.group:
            apply_moves(table.sample(block, topics, turn, tally), changes)
        yield span_row(None, pack_arrays(topics))
    yield from _sums(changes, tally)


def _sums(cells: np.ndarray, tally: Tally) -> Batches:
    yield from spans_of(cells)
    # In halves, because the sum over all tasks can pass 64 bits.
    yield sparse_row(_FIT, np.array([tally.fit & 0xFFFFFFFF, tally.fit >> 32], np.int64))
    if tally.histogram is not None:
        yield sparse_row(_HISTOGRAM, tally.histogram.ravel())
