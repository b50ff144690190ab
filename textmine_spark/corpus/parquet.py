"""Reading a corpus from Parquet files."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from textmine_spark.corpus.columns import CHECKED_ID, RULES, TEXT, beside, column, marked, move_mark
from textmine_spark.corpus.documents import as_documents, text_field
from textmine_spark.corpus.files import CorpusFiles, find_files
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.text import ColumnOptions
from textmine_spark.storage.paths import literally, shown

_READER = {
    # Spark would take the columns from one file, and a cluster may be set to skip broken ones.
    "mergeSchema": True,
    "ignoreCorruptFiles": False,
    "ignoreMissingFiles": False,
    "parquet.page.verify-checksum.enabled": True,
}
_SURVIVES_TYPING = re.compile(r"0|-?[1-9]\d*|\d{4}-\d\d-\d\d|[^\d.+-].*")


@takes(ColumnOptions)
def read_corpus(spark: SparkSession, path: str | Path | Sequence[str | Path], **options: Any) -> DataFrame:
    """Read Parquet files, folders or patterns as documents, each with a unique `id`."""
    checked = ColumnOptions.check(options)
    with naming_unreadable_files():
        return documents_from(read_files(spark, find_files(spark, path)), checked)


def documents_from(rows: DataFrame, options: ColumnOptions) -> DataFrame:
    """Stored rows as documents. A `tokens` column counts only if `tokenize` made it of this text."""
    text = text_field(rows, options.text).name
    documents = as_documents(move_mark(rows, CHECKED_ID, None), options)
    if text == "tokens" or "tokens" not in rows.columns:
        return documents
    if RULES in rows.schema["tokens"].metadata and text == marked(rows, TEXT):
        return documents
    return documents.select(*beside(documents.schema, ["tokens"]))


def read_files(spark: SparkSession, found: CorpusFiles) -> DataFrame:
    reader = spark.read.options(**_READER)
    root, paths = found.roots[0], [literally(file.uri) for file in found.files]
    # Folders such as year=1901 become columns.
    values = {value for path in paths for value in re.findall("=([^/]*)/", path[len(root.uri) :])}
    if values and len(found.roots) == 1:
        reader = reader.option("basePath", root.uri)
    settings = {
        # pandas saves its times in nanoseconds, which Spark refuses by default.
        "spark.sql.timestampNanosTypes.enabled": True,
        # Spark would turn 007 into 7.
        "spark.sql.sources.partitionColumnTypeInference.enabled": all(
            map(_SURVIVES_TYPING.fullmatch, values)
        ),
    }
    try:
        with naming_unreadable_files(), _configured(spark, settings):
            return _in_microseconds(reader.parquet(*paths))
    except (PySparkException, Py4JJavaError) as error:
        causes = re.findall(
            r"\[(?:CANNOT_MERGE_INCOMP|COLUMN_ALREADY|CONFLICTING_|PARQUET_TYPE)\w+\] (.*)", _told(error)
        )
        if not causes:
            raise
        cause = causes[-1].partition(" SQLSTATE")[0]
        raise InputError(f"The files in {root} do not make one table. {cause}") from None


@contextmanager
def _configured(spark: SparkSession, settings: dict[str, bool]) -> Iterator[None]:
    before = {name: str(spark.conf.get(name)) for name in settings}
    try:
        for name, value in settings.items():
            spark.conf.set(name, value)
        yield
    finally:
        for name, old in before.items():
            spark.conf.set(name, old)


def _in_microseconds(rows: DataFrame) -> DataFrame:
    """PySpark has no type for nanoseconds."""
    stored = rows._jdf.schema().json()
    usable = stored.replace('"timestamp_ntz(9)"', '"timestamp_ntz"').replace(
        '"timestamp_ltz(9)"', '"timestamp"'
    )
    if usable == stored:
        return rows
    fields = StructType.fromJson(json.loads(usable))
    return rows.select(
        *(
            column(field.name).cast(field.dataType).alias(field.name, metadata=field.metadata)
            for field in fields
        )
    )


@contextmanager
def naming_unreadable_files() -> Iterator[None]:
    """Spark finds a damaged file only when a task reads it."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        found = re.search(
            r"\[(?:FAILED_READ_FILE|CANNOT_READ_FILE_FOOTER)[\w.]*\] .*?file:? (\w+:/.*?)\. ", _told(error)
        )
        if not found:
            raise
        raise InputError(
            f"Cannot read {shown(unquote(found[1]))}: it is damaged, gone or not Parquet, "
            "or its columns' types differ from the other files'."
        ) from None


def _told(error: Exception) -> str:
    return f"{error}\n{getattr(error, '_stackTrace', '')}"
