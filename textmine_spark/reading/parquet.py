"""Reading a corpus from Parquet files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import NumericType, StructType

from textmine_spark.corpus.columns import PATH, ROW, column
from textmine_spark.errors import InputError
from textmine_spark.reading.path_columns import unescaped
from textmine_spark.storage.paths import literally, shown
from textmine_spark.storage.task_faults import naming_faults_in_tasks, told

_READER = {
    # Spark would take the columns from one file, and a cluster may be set to skip broken ones.
    "mergeSchema": True,
    "ignoreCorruptFiles": False,
    "ignoreMissingFiles": False,
    "parquet.page.verify-checksum.enabled": True,
    # This turns off Spark's discovery of partitions.
    "recursiveFileLookup": True,
}
# By default Spark refuses or mistakes what pandas saves: nanoseconds, times of day, columns of nulls.
_WHILE_OPENING = (
    "spark.sql.timestampNanosTypes.enabled",
    "spark.sql.timeType.enabled",
    "spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled",
)
_USABLE_TYPES = {
    r"timestamp_ntz\(9\)": "timestamp_ntz",
    r"timestamp_ltz\(9\)": "timestamp",
    r"time\(\d\)": "string",
}


def read_parquet(spark: SparkSession, uris: list[str], with_places: bool) -> DataFrame:
    """`with_places` adds the columns PATH and ROW."""

    def read(some: list[str]) -> DataFrame:
        with naming_faults_in_tasks():
            rows = spark.read.options(**_READER).parquet(*map(literally, some))
            usable = _usable_schema(rows)
            if with_places:
                place = rows.metadataColumn("_metadata")
                rows = rows.select(
                    "*", unescaped(place["file_path"]).alias(PATH), place["row_index"].alias(ROW)
                )
            return _cast_to(rows, usable)

    with _enabled(spark, _WHILE_OPENING):
        try:
            return read(uris)
        except PySparkException, Py4JJavaError:
            pass
        # Spark merges only equal types, and does not say which column or file is at fault.
        alike: dict[StructType, list[str]] = defaultdict(list)
        for uri in uris:
            with _naming_unusable_columns(uri):
                alike[read([uri]).schema].append(uri)
        _require_compatible({some[0]: schema for schema, some in alike.items()})
        return reduce(lambda rows, more: rows.unionByName(more, True), map(read, alike.values()))


@contextmanager
def _enabled(spark: SparkSession, settings: Sequence[str]) -> Iterator[None]:
    before = {name: str(spark.conf.get(name)) for name in settings}
    try:
        for name in settings:
            spark.conf.set(name, True)
        yield
    finally:
        for name, old in before.items():
            spark.conf.set(name, old)


def _usable_schema(rows: DataFrame) -> StructType:
    schema = rows._jdf.schema().json()
    for stored, usable in _USABLE_TYPES.items():
        schema = re.sub(f'(?<=[tT]ype":)"{stored}"', f'"{usable}"', schema)
    return StructType.fromJson(json.loads(schema))


def _cast_to(rows: DataFrame, usable: StructType) -> DataFrame:
    cast = [
        column(field.name).cast(field.dataType).alias(field.name, metadata=field.metadata) for field in usable
    ]
    return rows.select(*cast, *map(column, list(rows._jdf.columns())[len(cast) :]))


def _require_compatible(schemas: dict[str, StructType]) -> None:
    """Nulls join any type, and numbers join numbers."""
    first: dict[str, tuple[str, Any]] = {}
    for uri, schema in schemas.items():
        for field in schema:
            if field.dataType.simpleString() in ("void", "array<void>"):
                continue
            other_uri, other = first.setdefault(field.name.lower(), (uri, field.dataType))
            kinds = other.simpleString(), field.dataType.simpleString()
            if kinds[0] != kinds[1] and not (
                isinstance(other, NumericType) and isinstance(field.dataType, NumericType)
            ):
                raise InputError(
                    f"The files do not make one table: the column '{field.name}' holds {kinds[0]} "
                    f"in {shown(other_uri)}, and {kinds[1]} in {shown(uri)}."
                )


@contextmanager
def _naming_unusable_columns(uri: str) -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if not (
            causes := re.findall(r"\[(?:COLUMN_ALREADY|PARQUET_TYPE|UNSUPPORTED_)\w+\] (.*)", told(error))
        ):
            raise
        cause = causes[-1].partition(" SQLSTATE")[0]
        raise InputError(
            f"Spark cannot read a column of {shown(uri)}. {cause} Drop or convert that column."
        ) from None
