"""Joining rows into documents."""

import logging
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, NullType, StringType, StructField

from textmine_spark.corpus.columns import PATH, REMOVED, ROW, column, find_column
from textmine_spark.corpus.documents import as_input
from textmine_spark.errors import InputError, some_of
from textmine_spark.options.reading import Preparation
from textmine_spark.progress import stage

log = logging.getLogger(__name__)


def joined(rows: DataFrame, text: StructField, options: Preparation, facts: dict[str, Any]) -> DataFrame:
    """A document's `id` is its values of `join_by`. Other columns stay if they vary within no document."""
    names = list(dict.fromkeys(find_column(rows.columns, name, "join_by") for name in options.join_by))
    single = [field.name for field in rows.schema if isinstance(field.dataType, AtomicType | NullType)]
    if unfit := [name for name in names if name == text.name or name not in single]:
        raise InputError(f"Cannot join by '{unfit[0]}': it is the text, or does not hold single values.")
    order, keys = _order(rows, options), list(map(column, names))
    others = [name for name in rows.columns if name not in (*names, text.name, PATH, ROW)]
    candidates = [name for name in others if name in single and name.lower() != "id"]
    varies = (_varies(column(name)).alias(f"textmine {place}") for place, name in enumerate(candidates))
    groups = rows.groupBy(*keys).agg(F.count("*").alias("textmine rows"), *varies)
    with stage("Joining rows", rows.sparkSession):
        documents, lines, *varying = groups.agg(
            F.count("*"),
            F.sum("textmine rows"),
            *(F.max(f"textmine {place}") for place in range(len(candidates))),
        ).collect()[0]
    kept = [name for name, does_vary in zip(candidates, varying, strict=True) if not does_vary]
    facts["joined"] = {
        "rows": lines,
        "documents": documents,
        "columns_dropped": [name for name in others if name not in kept],
    }
    dropped = some_of(facts["joined"]["columns_dropped"], 50)
    log.warning(
        "Joined %s rows into %s documents.%s",
        f"{lines or 0:,}",
        f"{documents:,}",
        f" These columns vary within a document, and are dropped: {dropped}." * bool(dropped),
    )
    in_order = F.sort_array(F.collect_list(F.struct(*order, as_input(text).alias("line"))))
    metadata = {REMOVED: text.metadata[REMOVED]} if REMOVED in text.metadata else {}
    whole = F.array_join(in_order["line"], "\n", "").alias(text.name, metadata=metadata)
    table = rows.groupBy(*keys).agg(*(F.first(column(name)).alias(name) for name in kept), whole)
    if [name.lower() for name in names] == ["id"]:
        return table
    identifier = F.concat_ws("/", *(F.coalesce(key.cast("string"), F.lit("null")) for key in keys))
    own = [column(name).alias("input_id" if name.lower() == "id" else name) for name in table.columns]
    return table.select(identifier.alias("id"), *own)


def _varies(values: Column) -> Column:
    return ~F.min(values).eqNullSafe(F.max(values)) | F.count(values).between(1, F.count("*") - 1)


def _order(rows: DataFrame, options: Preparation) -> list[Column]:
    names = [find_column(rows.columns, name, "order_by") for name in options.order_by]
    order = [
        _naturally(column(name)) if isinstance(rows.schema[name].dataType, StringType) else column(name)
        for name in names
    ]
    if PATH in rows.columns:
        order += [_naturally(column(PATH)), column(ROW)]
    if not order:
        raise InputError(
            "Only rows in files have an order. Name the columns that give one, with the option 'order_by'."
        )
    return [value.alias(f"order{place}") for place, value in enumerate(order)]


def _naturally(text: Column) -> Column:
    """With its numbers padded, so that 2.txt comes before 10.txt."""
    return F.regexp_replace(F.regexp_replace(text, r"\d+", "0" * 20 + "$0"), r"0*(\d{20,})", "$1")
