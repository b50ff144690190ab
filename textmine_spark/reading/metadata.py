"""Joining a table of metadata to the rows."""

import logging
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import column, find_column, look_up
from textmine_spark.errors import InputError, some_of
from textmine_spark.progress import stage

log = logging.getLogger(__name__)

FILE_COLUMNS = ("file", "filename", "file_name", "file name", "path", "name", "id", "doc_id")

_KEY = "textmine metadata key"
_NAMED = 10


def with_metadata(
    rows: DataFrame, table: DataFrame, key: str | None, of_files: bool, facts: dict[str, Any]
) -> DataFrame:
    """Every row stays. `of_files` says that the column `file` holds each row's relative path."""
    ours, theirs = _key_names(rows, table, key, of_files)
    own_key, their_key = (F.trim(column(name).cast("string")) for name in (ours, theirs))
    if of_files and ours == "file":
        has_folders = not table.where(their_key.rlike(r"[^.][/\\]")).isEmpty()
        own_key, their_key = _file_key(own_key, has_folders), _file_key(their_key, has_folders)
    with stage("Matching the metadata", rows.sparkSession):
        facts |= _account(
            rows.select(own_key.alias("key")), table.select(their_key.alias("key")), ours, theirs
        )
    added = [column(name).alias(_free(name, rows.columns)) for name in table.columns if name != theirs]
    keyed = table.select(their_key.alias(_KEY), *added)
    return rows.withColumn(_KEY, own_key).join(keyed, _KEY, "left").drop(_KEY)


def _key_names(rows: DataFrame, table: DataFrame, key: str | None, of_files: bool) -> tuple[str, str]:
    if key:
        ours, _, theirs = key.partition("=")
        if of_files and not theirs and not look_up(rows.columns, ours):
            ours, theirs = "file", ours
        return find_column(rows.columns, ours, "metadata_key"), find_column(
            table.columns, theirs or ours, "metadata_key"
        )
    shared = [(name, found) for name in rows.columns if (found := look_up(table.columns, name))]
    named = [("file", found) for name in FILE_COLUMNS if of_files and (found := look_up(table.columns, name))]
    if likely := named or [pair for pair in shared if pair[0].lower() == "id"] or shared * (len(shared) == 1):
        return likely[0]
    raise InputError(
        "Name the column that joins the metadata, with the option 'metadata_key'. "
        f"The metadata has: {some_of(table.columns, 50)}."
    )


def _file_key(path: Column, with_folders: bool) -> Column:
    """People leave out the ending, and Windows has its own slash."""
    path = F.regexp_replace(F.translate(path, "\\", "/"), r"(?i)^\./|(\.(txt|text|md))?(\.gz)?$", "")
    return path if with_folders else F.substring_index(path, "/", -1)


def _free(name: str, taken: list[str]) -> str:
    if not look_up(taken, name) and name.lower() != "id":
        return name
    log.warning("The metadata's column '%s' is kept as 'metadata_%s'.", name, name)
    return f"metadata_{name}"


def _account(own: DataFrame, their: DataFrame, ours: str, theirs: str) -> dict[str, Any]:
    both = own.selectExpr("key", "1 own", "0 their").union(their.selectExpr("key", "0", "1"))
    counts = both.groupBy("key").agg(F.sum("own").alias("own"), F.sum("their").alias("their"))
    kinds = {
        "matched": ("key is not null and their > 0", "own"),
        "unmatched": ("own > 0 and (key is null or their = 0)", "own"),
        "unused": ("their > 0 and (key is null or own = 0)", "their"),
        "repeated": ("key is not null and their > 1 and own > 0", "their"),
    }
    sums = [F.expr(f"coalesce(sum({side}) filter (where {test}), 0)") for test, side in kinds.values()]
    least = [F.min_by("key", F.when(F.expr(test), F.col("key")), _NAMED) for test, _ in kinds.values()]
    row = counts.agg(*sums, *least).collect()[0]
    totals = dict(zip(kinds, row[: len(kinds)], strict=True))
    examples = {
        kind: some_of(f"'{key:.80}'" for key in keys or [""])
        for kind, keys in zip(kinds, row[len(kinds) :], strict=True)
    }
    if totals["repeated"]:
        raise InputError(f"The metadata has several rows for one '{theirs}': {examples['repeated']}.")
    if not totals["matched"]:
        raise InputError(
            f"No '{ours}' is in the metadata's column '{theirs}'. The input has {examples['unmatched']}, "
            f"and the metadata {examples['unused']}. Name other columns with the option 'metadata_key'."
        )
    if count := totals["unmatched"]:
        log.warning(
            "%s rows have no metadata, and get nulls. Among them: %s.", f"{count:,}", examples["unmatched"]
        )
    if count := totals["unused"]:
        log.warning(
            "%s rows of the metadata match nothing. Among them: %s.", f"{count:,}", examples["unused"]
        )
    return {"key": f"{ours}={theirs}", **{kind: totals[kind] for kind in ("matched", "unmatched", "unused")}}
