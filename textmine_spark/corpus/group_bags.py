"""One bag of words for each group of documents.

A group's part of a batch crosses the shuffle as one row of bytes. Spark is many times slower with a row, or
a list's element, for each term.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import BinaryType, StringType, StructField, StructType

from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.kernels.bags import take_lists
from textmine_spark.storage.packing import one_row, pack_batch, packed_rows, unpack_batch
from textmine_spark.text.buffers import string_buffers, strings_between
from textmine_spark.text.token_lists import Bags, TokenLists

# The columns that name a batch's units, and the units' bags.
BagBatches = Iterator[tuple[list[pa.Array], Bags]]
_PARTS = ("spellings", "lengths", "counts")


def packed_groups(tokens: Tokens, names: Sequence[str], keys: list[StructField]) -> DataFrame:
    """Rows for `unpacked`. A group without tokens has no bag."""
    # Spark must sort by the equality that Arrow then goes by, so a string loses its collation.
    plain = [
        StructField(key.name, StringType()) if isinstance(key.dataType, StringType) else key for key in keys
    ]
    schema = StructType([*plain, *(StructField(name, BinaryType()) for name in _PARTS)])

    def parts(batches: Batches) -> Iterator[pa.RecordBatch]:
        for columns, lists in batches:
            bags, rows = merged_by(columns, lists)
            yield _as_rows([values.take(rows) for values in columns], bags, schema.names)

    by = schema.names[: len(keys)]
    in_order = tokens.map(parts, schema, names).repartition(*by).sortWithinPartitions(*by)
    return in_order.mapInArrow(_whole_groups, "keys binary, bags binary")


def unpacked(batches: Iterator[pa.RecordBatch]) -> BagBatches:
    return ((unpack_batch(keys).columns, Bags.from_bytes(bags)) for keys, bags in packed_rows(batches))


def sorted_groups(columns: list[pa.Array], size: int) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows in which those with equal keys are adjacent, and where each such run starts."""
    group = _group_numbers(columns, size)
    rows = np.argsort(group, kind="stable")
    return rows, np.flatnonzero(np.diff(group[rows], prepend=-1))


def merged_by(columns: list[pa.Array], lists: TokenLists) -> tuple[Bags, np.ndarray]:
    """One bag for the rows with equal keys, and one of those rows."""
    rows, starts = sorted_groups(columns, len(lists.has_text))
    codes, offsets = take_lists(lists.codes, lists.offsets, rows)
    joined = TokenLists(lists.terms, codes, offsets[np.append(starts, len(rows))], lists.has_text[starts])
    return joined.bags(), rows[starts]


def _group_numbers(columns: list[pa.Array], size: int) -> np.ndarray:
    group = np.zeros(size, np.int64)
    for values in columns:
        # To Spark, -0.0 is 0.0.
        values = pc.add(values, 0) if pa.types.is_floating(values.type) else values
        codes = values.dictionary_encode(null_encoding="encode").indices.fill_null(0).to_numpy()
        group = np.unique(group * len(group) + codes, return_inverse=True)[1]
    return group


def _as_rows(keys: list[pa.Array], bags: Bags, names: list[str]) -> pa.RecordBatch:
    def cut(data: np.ndarray, cuts: np.ndarray) -> pa.Array:
        return strings_between(data, cuts).view(pa.large_binary()).cast(pa.binary())

    data, bounds = string_buffers(bags.terms.take(bags.codes))
    numbers = np.diff(bounds).astype(np.int32), bags.counts.astype(np.int64)
    parts = [cut(data, bounds[bags.offsets]), *(cut(own, bags.offsets * own.itemsize) for own in numbers)]
    return pa.record_batch([*keys, *parts], names).filter(np.diff(bags.offsets) > 0)


def _whole_groups(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """A group's rows are adjacent, so only the last of a batch may go on in the next."""

    def packed(keys: list[pa.Array], bags: Bags) -> pa.RecordBatch:
        named = pa.record_batch(keys, list(map(str, range(len(keys)))))
        return one_row(keys=pack_batch(named), bags=bags.to_bytes())

    last = None
    for batch in filter(len, batches):
        if last:
            batch = pa.concat_batches([_as_rows(*last, batch.schema.names).cast(batch.schema), batch])
        keys, bags = _summed(batch)
        if whole := len(keys[0]) - 1:
            yield packed([values[:whole] for values in keys], bags.slice(0, whole))
        last = [values[whole:] for values in keys], bags.slice(whole, 1)
    if last:
        yield packed(*last)


def _summed(batch: pa.RecordBatch) -> tuple[list[pa.Array], Bags]:
    """Terms ascend in each bag, so that sums over it do not depend on the order of the shuffle."""

    def joined(name: str) -> tuple[np.ndarray, np.ndarray]:
        data, bounds = string_buffers(batch[name].cast(pa.large_binary()).view(pa.large_string()))
        return data[bounds[0] : bounds[-1]].copy(), np.diff(bounds)

    keys, (counts, sizes) = batch.columns[: -len(_PARTS)], joined("counts")
    bounds = np.append(0, np.cumsum(joined("lengths")[0].view(np.int32), dtype=np.int64))
    encoded = strings_between(joined("spellings")[0], bounds).dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    is_first = np.diff(_group_numbers(keys, len(batch)), prepend=-1) != 0
    cells = np.repeat(np.cumsum(is_first) - 1, sizes // 8) * len(order) + np.argsort(order)[encoded.indices]
    entries = np.argsort(cells)
    starts = np.flatnonzero(np.diff(cells[entries], prepend=-1))
    owners, codes = np.divmod(cells[entries[starts]], len(order))
    bags = Bags(
        encoded.dictionary.take(order).cast(pa.string()),
        codes.astype(np.int32),
        np.add.reduceat(counts.view(np.int64)[entries], starts),
        np.searchsorted(owners, np.arange(owners[-1] + 2)),
    )
    return [values.filter(is_first) for values in keys], bags
