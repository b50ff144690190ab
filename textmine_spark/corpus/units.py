"""Bags of words for the units that statistics count: documents, or groups of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, StringType, StructField, StructType

from textmine_spark.corpus.columns import find_column, look_up, names_beside, single_valued
from textmine_spark.corpus.group_bags import BagBatches, merged_by, packed_groups, unpacked
from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.errors import InputError
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.text.token_lists import Bags

VisitBags = Callable[[BagBatches], Iterator[pa.RecordBatch]]


@dataclass
class Units:
    names: list[str]
    # The naming columns under the names key0, key1 and so on, which cannot clash with a result's.
    keys: list[StructField]
    map: Callable[[VisitBags, StructType | str], DataFrame]

    def computed(
        self, work: Callable[[list[pa.Array], Bags], list[Any]], ours: list[StructField]
    ) -> Computed:
        """A table of the units' names and `ours`. `work` makes all its columns for a batch."""
        names = names_beside(self.names, (field.name for field in ours))
        keys = (StructField(name, key.dataType) for name, key in zip(names, self.keys, strict=True))
        schema = StructType([*keys, *ours])

        def rows(batches: BagBatches) -> Iterator[pa.RecordBatch]:
            return (pa.record_batch(work(*batch), schema.names) for batch in batches)

        return Computed(schema, lambda finish, layout: self.map(lambda bags: finish(rows(bags)), layout))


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
    groups = KeptFrame(packed_groups(tokens, names, keys)).frame

    def map_bags(visit: VisitBags, schema: StructType | str) -> DataFrame:
        return groups.mapInArrow(lambda batches: visit(unpacked(batches)), schema)

    return Units(names, keys, map_bags)


def term_counts(tokens: Tokens, names: Sequence[str], only: Sequence[str] = ()) -> DataFrame:
    """Columns key0, key1 and so on, `term` and `n`. With `only`, all other terms count as the empty one."""
    keys = key_fields(tokens, names)
    schema = StructType([*keys, StructField("term", StringType()), StructField("n", LongType())])

    def count_batches(batches: Batches) -> Iterator[pa.RecordBatch]:
        for columns, lists in batches:
            bags, first_rows = merged_by(columns, lists.among(only) if only else lists)
            owners = first_rows[bags.owners]
            values = [*(values.take(owners) for values in columns), bags.terms.take(bags.codes), bags.counts]
            yield pa.record_batch(values, schema.names)

    partial = tokens.map(count_batches, schema, names)
    return partial if "id" in names else sum_counts(partial)


def sum_counts(partial: DataFrame) -> DataFrame:
    return partial.groupBy(*partial.columns[:-1]).agg(F.sum("n").alias("n"))


def key_fields(tokens: Tokens, names: Sequence[str]) -> list[StructField]:
    return [StructField(f"key{place}", tokens.fields[name].dataType) for place, name in enumerate(names)]
