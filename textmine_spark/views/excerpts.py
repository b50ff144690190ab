"""Cutting a large table down to what a page can show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import column
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.tokens import Tokens

GROUPS, TERMS, TOPICS, ROWS, CHARACTERS = 60, 20, 1000, 60_000, 700

type Views = dict[str, pa.Table]


@dataclass
class Outcome:
    """What a step had and made."""

    options: Any
    # The tables that the driver holds, the names of all, and a way to read any as it is stored.
    small: dict[str, pa.Table]
    names: list[str]
    stored: Callable[[str], DataFrame]
    tokens: Tokens | None
    model: TokenModel | None
    works: int | None
    with_text: bool

    def as_they_are(self, *names: str) -> Views:
        return {name: self.small[name][:ROWS] for name in names if name in self.small}


def keys_before(table: DataFrame, name: str) -> list[str]:
    """A table's own columns come after those that name its groups."""
    return table.columns[: table.columns.index(name)]


def named(table: DataFrame, keys: Sequence[str], *others: str) -> DataFrame:
    """With the keys as one string, `group`, spelled as `compare` does."""
    parts = (F.coalesce(column(key).cast("string"), F.lit("null")) for key in keys)
    return table.select(F.concat_ws("/", *parts).alias("group"), *others)


def of_largest_groups(table: DataFrame, size: Column, most: int = GROUPS) -> DataFrame:
    """Adds `groups`, the number that there are in all."""
    sizes = table.groupBy("group").agg(size.alias("size"))
    counted = sizes.withColumn("groups", F.count("*").over(Window.partitionBy()))
    return table.join(F.broadcast(counted.orderBy(F.desc("size"), "group").limit(most).drop("size")), "group")


def leading(table: DataFrame, measure: Column, *within: str, most: int = TERMS) -> pa.Table:
    """The first terms of each group."""
    rank = F.row_number().over(Window.partitionBy("group", *within).orderBy(measure.desc(), "term"))
    return fetched(table.withColumn("rank", rank).where(F.col("rank") <= most), "group", *within, "rank")


def fetched(table: DataFrame, *order: str | Column, most: int = ROWS) -> pa.Table:
    first = table.orderBy(*order).limit(most)
    mended = (
        F.make_valid_utf8(column(name)).alias(name) if kind == "string" else column(name)
        for name, kind in first.dtypes
    )
    return first.select(*mended).toArrow()
