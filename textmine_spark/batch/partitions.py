"""An input's partitions, each read by itself into the columns that the whole would have."""

import posixpath
from collections import defaultdict
from functools import cached_property

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NullType, StructType

from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.corpus.columns import PATH, ROW, column
from textmine_spark.errors import InputError
from textmine_spark.reading.inputs import Input
from textmine_spark.storage.paths import Entry


class Partitions:
    """A partition is a folder of files, or a file that lies directly in the input's own folder."""

    def __init__(self, source: Input, pipeline: Pipeline) -> None:
        if source.found.format == "table":
            raise InputError(
                "An incremental run needs files. Name the table's folder, if it is plain Parquet."
            )
        self._source, self._columns = source, pipeline.named_columns
        self._read: dict[str, DataFrame] = {}
        self.files: dict[str, list[Entry]] = defaultdict(list)
        for file in source.found.files:
            name = source.found.name_of(file)
            self.files[posixpath.dirname(name) or name].append(file)

    def schema(self, earlier: StructType | None, changed: list[str]) -> StructType:
        """That of the whole input. While the changed partitions fit the earlier one, no other is opened."""
        if earlier and all(_fits(self._alone(name), earlier) for name in changed):
            return earlier
        return self._whole.drop(PATH, ROW).schema

    def rows(self, name: str, schema: StructType) -> DataFrame:
        rows = self._alone(name)
        del self._read[name]
        if not _fits(rows, schema):
            # A column's type can follow from other files, as where one has 7 and another 007.
            return self._whole.where(column(PATH).isin([file.uri for file in self.files[name]])).drop(
                PATH, ROW
            )
        values = ((column(own.name) if own.name in rows.columns else F.lit(None), own) for own in schema)
        return rows.select(
            *(value.cast(own.dataType).alias(own.name, metadata=own.metadata) for value, own in values)
        )

    def _alone(self, name: str) -> DataFrame:
        if name not in self._read:
            self._read[name] = self._source.only(self.files[name]).rows(*self._columns)
        return self._read[name]

    @cached_property
    def _whole(self) -> DataFrame:
        return self._source.rows(*self._columns, in_order=True)


def _fits(rows: DataFrame, schema: StructType) -> bool:
    kinds = {field.name: field.dataType.simpleString() for field in schema}
    return all(
        field.name in kinds
        and (isinstance(field.dataType, NullType) or field.dataType.simpleString() == kinds[field.name])
        for field in rows.schema
    )
