"""Arrays that tasks add up. Large ones travel as sparse rows, a `span` of cells in each."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.kernels.counts import add_cells, cells_other_than
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.packing import Bytes, one_row, pack_arrays, packed_rows, unpack_arrays

ARRAYS = "data binary"
SPANS = "span int, data binary"
SPAN_CELLS = 2**20

# The driver gets no more results than this, however many tasks there are.
_MOST_FETCHED = 8
_SCHEMA = pa.schema({"span": pa.int32(), "data": pa.binary()})


def packed_result(arrays: Iterable[np.ndarray]) -> Batches:
    """A task's small arrays, as a row of the schema ARRAYS."""
    yield one_row(data=pack_arrays(*(array.ravel() for array in arrays)))


def totals_of(results: DataFrame) -> list[np.ndarray]:
    """The flat sums of the tasks' `packed_result`."""

    def add_up(batches: Batches) -> Batches:
        if totals := _added(data for (data,) in packed_rows(batches)):
            yield from packed_result(totals)

    if results.sparkSession.sparkContext.defaultParallelism > _MOST_FETCHED:
        results = results.repartition(_MOST_FETCHED).mapInArrow(add_up, ARRAYS)
    return _added(data for (data,) in results.collect())


def _added(results: Iterable[Bytes]) -> list[np.ndarray]:
    totals: list[np.ndarray] = []
    for arrays in map(unpack_arrays, results):
        totals = list(map(np.add, totals, arrays, strict=False)) if totals else arrays
    return totals


def spans_of(cells: np.ndarray) -> Batches:
    for span, start in enumerate(range(0, cells.size, SPAN_CELLS)):
        yield sparse_row(span, cells.ravel()[start : start + SPAN_CELLS])


def sparse_row(span: int, cells: np.ndarray) -> pa.RecordBatch:
    """Its data are the places of the cells that are not zero, and their values."""
    return span_row(span, pack_arrays(*cells_other_than(cells, 0)))


def span_row(span: int | None, data: bytes) -> pa.RecordBatch:
    return pa.record_batch([[span], [data]], _SCHEMA)


def merge_spans(batches: Batches) -> Batches:
    """Add up the rows of each span."""
    totals: dict[int, np.ndarray] = {}
    for batch in batches:
        for span, data in zip(batch["span"].to_pylist(), batch["data"], strict=True):
            places, values = unpack_arrays(data.as_buffer())
            total = totals.get(span, values[:0])
            if len(places) and places[-1] >= len(total):
                total = np.pad(total, (0, places[-1] + 1 - len(total)))
            add_cells(places, values, total)
            totals[span] = total
    return (sparse_row(span, total) for span, total in totals.items())
