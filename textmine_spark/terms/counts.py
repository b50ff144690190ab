"""How often each term occurs, and which documents had none to count."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, LongType, StructField, StructType

from textmine_spark.corpus.columns import look_up, names_beside
from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.periods import is_dated, period_start
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.corpus.units import grouping_columns, sum_counts, term_counts
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.errors import SettingsError, some_of
from textmine_spark.options.base import takes
from textmine_spark.options.terms import CountOptions
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.terms.chosen import chosen_terms

TOKEN_COUNTS = ("known_tokens", "unknown_tokens")


@takes(CountOptions)
def count(documents: DataFrame, **options: Any) -> DataFrame:
    """Count each term. Returns the `by` columns, `term`, `n`, and its `share` of the group's tokens."""
    checked = CountOptions.check(options)
    return count_table(tokens_of(documents, checked), checked)


def count_table(tokens: Tokens, options: CountOptions) -> DataFrame:
    names, terms = grouping_columns(tokens, options.by), chosen_terms(options.terms, tokens)
    keys = [f"key{place}" for place in range(len(names))]
    sorter = look_up(tokens.fields.names, options.order[0]) if len(options.order) == 1 else None
    counts = term_counts(tokens, [*names, *grouping_columns(tokens, [sorter] if sorter else [])], terms)
    if options.period:
        counts = sum_counts(_in_periods(counts, tokens.documents, names, options.period))
    if terms:
        counts = KeptFrame(counts).frame
        order = F.col(f"key{len(keys)}") if sorter else _listed_order(counts, options.order)
        table = _traced(counts, keys, terms, order)
    elif keys:
        table = counts.withColumn("share", F.col("n") / F.sum("n").over(Window.partitionBy(*keys)))
    else:
        total = F.broadcast(counts.agg(F.sum("n").alias("total")))
        table = counts.crossJoin(total).selectExpr("term", "n", "n / total share")
    ours = table.columns[len(keys) :]
    return table.toDF(*names_beside(names, ours), *ours)


def _in_periods(counts: DataFrame, documents: DataFrame, names: list[str], period: str) -> DataFrame:
    """The first column of dates, or else of whole numbers, is the one that is meant."""
    fields = counts.schema.fields[: len(names)]
    meant = max(
        fields, key=lambda field: (is_dated(field.dataType), isinstance(field.dataType, IntegralType))
    )
    start = period_start(documents, names[fields.index(meant)], F.col(meant.name), period)
    return counts.withColumn(meant.name, start)


def _listed_order(counts: DataFrame, values: tuple[str, ...]) -> Column:
    """Groups that are not listed come last."""
    if not values:
        return F.lit(0)
    value, listed = F.lower(F.col("key0").cast("string")), [value.lower() for value in values]
    found = {row[0] for row in counts.select(value).where(value.isin(listed)).distinct().collect()}
    if unknown := [f"'{name}'" for name in values if name.lower() not in found]:
        raise SettingsError(f"Option 'order': no column and no group is called {some_of(unknown)}.")
    return F.nullif(F.array_position(F.lit(listed), value), F.lit(0))


def _traced(counts: DataFrame, keys: list[str], terms: list[str], order: Column) -> DataFrame:
    """A row for each group and chosen term, sorted in one file."""
    sums = (F.sum(F.when(F.col("term") == term, F.col("n")).otherwise(0)) for term in terms)
    groups = counts.groupBy(*keys).agg(
        F.min(order).alias("order"), F.sum("n").alias("total"), F.array(*sums).alias("counts")
    )
    sorting = Window.orderBy(*(F.col(name).asc_nulls_last() for name in ("order", *keys)))
    rows = groups.select("*", F.row_number().over(sorting).alias("position"))
    rows = rows.select("*", F.posexplode("counts").alias("place", "n"))
    term = F.get(F.lit(terms), "place").alias("term")
    return rows.select(*keys, term, "n", (F.col("n") / F.col("total")).alias("share"), "position")


def status_table(tokens: Tokens, vocabulary: pa.Array | None = None) -> DataFrame:
    """Each document's `id`, `status`, `known_tokens` and `unknown_tokens`."""
    index = None if vocabulary is None else tokens.spark.sparkContext.broadcast(TermIndex(vocabulary))
    counted = [StructField(name, LongType()) for name in TOKEN_COUNTS]
    schema = StructType([tokens.fields["id"], STATUS, *counted])

    def describe(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (ids,), lists in batches:
            known = np.diff(index.value.known(lists)[1]) if index else lists.lengths
            yield pa.record_batch([ids, lists.statuses(known), known, lists.lengths - known], schema.names)

    return tokens.map(describe, schema, ["id"])
