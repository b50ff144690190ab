"""Bags of words for the units that statistics count: documents, or groups of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, StringType, StructField, StructType

from textmine_spark.corpus.columns import find_column, look_up, single_valued
from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.errors import InputError
from textmine_spark.kernels.bags import take_lists
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.text.token_lists import Bags, TokenLists

# The columns that name a batch's units, and the units' bags.
BagBatches = Iterator[tuple[list[pa.Array], Bags]]
VisitBags = Callable[[BagBatches], Iterator[pa.RecordBatch]]


@dataclass
class Units:
    names: list[str]
    # The naming columns under the names key0, key1 and so on, which cannot clash with a result's.
    keys: list[StructField]
    map: Callable[[VisitBags, StructType | str], DataFrame]


def grouping_columns(tokens: Tokens, by: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(find_column(tokens.documents.columns, name, "by") for name in by))
    for name in names:
        if not look_up(tokens.fields.names, name):
            raise InputError(f"Cannot group by '{name}': it is the text.")
    return single_valued(tokens.fields, names, "by")


def document_units(tokens: Tokens, names: Sequence[str] = ()) -> Units:
    def map_bags(visit: VisitBags, schema: StructType | str) -> DataFrame:
        return tokens.map(
            lambda batches: visit((keys, lists.bags()) for keys, lists in batches), schema, names
        )

    return Units(list(names), key_fields(tokens, names), map_bags)


def units_by(tokens: Tokens, by: Sequence[str]) -> Units:
    """The groups that the `by` columns make; without any, the documents."""
    names = grouping_columns(tokens, by) or ["id"]
    if "id" in names:
        return document_units(tokens, names)
    keys = key_fields(tokens, names)
    listed = term_counts(tokens, names).groupBy(*(key.name for key in keys))
    # Sorted, so that sums over a bag do not depend on the order in which a shuffle delivers.
    entries = F.sort_array(F.collect_list(F.struct("term", "n")))
    groups = KeptFrame(listed.agg(entries.term.alias("terms"), entries.n.alias("counts"))).frame

    def map_bags(visit: VisitBags, schema: StructType | str) -> DataFrame:
        return groups.mapInArrow(lambda batches: visit(map(_group_bags, batches)), schema)

    return Units(names, keys, map_bags)


def term_counts(tokens: Tokens, names: Sequence[str], only: Sequence[str] = ()) -> DataFrame:
    """Columns key0, key1 and so on, `term` and `n`. With `only`, all other terms count as the empty one."""
    keys = key_fields(tokens, names)
    schema = StructType([*keys, StructField("term", StringType()), StructField("n", LongType())])

    def count_batches(batches: Batches) -> Iterator[pa.RecordBatch]:
        for columns, lists in batches:
            bags, first_rows = _merged(columns, lists.among(only) if only else lists)
            owners = first_rows[bags.owners]
            values = [*(values.take(owners) for values in columns), bags.terms.take(bags.codes), bags.counts]
            yield pa.record_batch(values, schema.names)

    partial = tokens.map(count_batches, schema, names)
    return partial if "id" in names else sum_counts(partial)


def sum_counts(partial: DataFrame) -> DataFrame:
    return partial.groupBy(*partial.columns[:-1]).agg(F.sum("n").alias("n"))


def sorted_groups(columns: list[pa.Array], size: int) -> tuple[np.ndarray, np.ndarray]:
    """An order of the rows in which those with equal keys are adjacent, and where each such run starts."""
    group = np.zeros(size, np.int64)
    for values in columns:
        codes = values.dictionary_encode(null_encoding="encode").indices.fill_null(0).to_numpy()
        group = np.unique(group * len(group) + codes, return_inverse=True)[1]
    rows = np.argsort(group, kind="stable")
    return rows, np.flatnonzero(np.diff(group[rows], prepend=-1))


def _merged(columns: list[pa.Array], lists: TokenLists) -> tuple[Bags, np.ndarray]:
    """One bag for the rows with equal keys, and one of those rows."""
    rows, starts = sorted_groups(columns, len(lists.has_text))
    codes, offsets = take_lists(lists.codes, lists.offsets, rows)
    joined = TokenLists(lists.terms, codes, offsets[np.append(starts, len(rows))], lists.has_text[starts])
    return joined.bags(), rows[starts]


def _group_bags(batch: pa.RecordBatch) -> tuple[list[pa.Array], Bags]:
    *keys, terms, counts = batch.columns
    lists = TokenLists.from_arrow(terms)
    return keys, Bags(lists.terms, lists.codes, counts.flatten().to_numpy().copy(), lists.offsets)


def key_fields(tokens: Tokens, names: Sequence[str]) -> list[StructField]:
    return [StructField(f"key{place}", tokens.fields[name].dataType) for place, name in enumerate(names)]
