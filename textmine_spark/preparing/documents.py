"""The whole way from rows to documents: filter, join, clean, drop duplicates, split."""

from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import PATH, ROW, RULES, column, holds_tokens
from textmine_spark.corpus.documents import (
    as_documents,
    documents_from,
    removed_from,
    require_frame,
    text_field,
)
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.reading import Preparation
from textmine_spark.options.text import ColumnOptions
from textmine_spark.preparing.cleaning import cleaned
from textmine_spark.preparing.joining import joined
from textmine_spark.preparing.selecting import selected, without_duplicates, without_repeated_records
from textmine_spark.preparing.splitting import split
from textmine_spark.storage.task_faults import naming_faults_in_tasks


@dataclass
class Prepared:
    documents: DataFrame
    uncleaned: DataFrame
    facts: dict[str, Any] = field(default_factory=dict)
    duplicates: DataFrame | None = None


@takes(Preparation)
def prepare(rows: DataFrame, **options: Any) -> DataFrame:
    """Filter, join, clean, deduplicate and split a DataFrame's rows, in that order."""
    require_frame(rows)
    with naming_faults_in_tasks():
        return prepared(rows, Preparation.check(options), stored=False).documents


def prepared(rows: DataFrame, options: Preparation, stored: bool = True) -> Prepared:
    """`stored` rows come from files or a table, where a column called `tokens` may be anybody's."""
    facts: dict[str, Any] = {}
    text, columns = text_field(rows, options.text), ColumnOptions(text=options.text, id=options.id)
    patterns = [pattern for pattern in options.remove if pattern not in removed_from(rows, text.name)]
    if changes_text := bool(options.join_by or patterns or options.unit):
        if holds_tokens(text):
            raise InputError(
                f"The column '{text.name}' holds ready tokens, which cannot be cleaned or reshaped."
            )
        rows = _without_stale_tokens(rows)
    if options.where:
        rows = selected(rows, options.where, facts)
    if options.join_by:
        rows, columns = joined(rows, text, options, facts), ColumnOptions(text=text.name)
    rows = rows.drop(PATH, ROW) if PATH in rows.columns else rows
    if options.drop_duplicates:
        rows = without_repeated_records(rows, columns, facts)
    documents = (documents_from if stored or changes_text else as_documents)(rows, columns)
    result = Prepared(documents, documents, facts)
    if patterns:
        result.documents = cleaned(result.documents, patterns, facts)
    if options.drop_duplicates:
        result.documents, result.duplicates = without_duplicates(result.documents, facts)
    if options.unit:
        result.documents = split(result.documents, options, facts)
    return result


def _without_stale_tokens(rows: DataFrame) -> DataFrame:
    """The emptied column still tells later steps by which rules to cut the new text."""
    if "tokens" not in rows.columns or RULES not in (tokens := rows.schema["tokens"]).metadata:
        return rows
    emptied = F.lit(None).cast(tokens.dataType).alias("tokens", metadata=tokens.metadata)
    return rows.select(*(emptied if name == "tokens" else column(name) for name in rows.columns))
