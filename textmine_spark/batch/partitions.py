"""An input's partitions, each read by itself into the columns that the whole would have."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import NullType, StructType

from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.corpus.columns import PATH, ROW, column, look_up
from textmine_spark.errors import InputError
from textmine_spark.reading.inputs import Input
from textmine_spark.storage.paths import Entry


@dataclass
class Layout:
    schema: StructType
    # How a text file's numbers and dates were read, which can depend on all the column's values.
    spellings: dict[str, str]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(StructType.fromJson(stored["schema"]), stored["spellings"])

    def to_json(self) -> dict[str, Any]:
        return {"schema": self.schema.jsonValue(), "spellings": self.spellings}

    def fits(self, other: Layout) -> bool:
        kinds = {field.name: field.dataType.simpleString() for field in other.schema}
        return self.spellings.items() <= other.spellings.items() and all(
            field.name in kinds
            and (isinstance(field.dataType, NullType) or field.dataType.simpleString() == kinds[field.name])
            for field in self.schema
        )


class Partitions:
    """A partition is a folder of files, or a file that lies directly in the input's own folder."""

    def __init__(self, source: Input, pipeline: Pipeline) -> None:
        if source.found.format == "table":
            raise InputError(
                "An incremental run needs files. Name the table's folder, if it is plain Parquet."
            )
        self._source, self._columns = source, pipeline.named_columns
        self._read: dict[str, tuple[DataFrame, Layout] | None] = {}
        self.files: dict[str, list[Entry]] = defaultdict(list)
        for file in source.found.files:
            name = source.found.name_of(file)
            self.files[posixpath.dirname(name) or name].append(file)

    def layout(self, earlier: Layout | None, changed: list[str]) -> Layout:
        """That of the whole input. While the changed partitions fit the earlier one, no other is opened."""
        if earlier and all((own := self._alone(name)) and own[1].fits(earlier) for name in changed):
            return earlier
        layout = Layout(self._whole.drop(PATH, ROW).schema, self._source.facts.get("spellings", {}))
        if not (all(self._columns[1]) or look_up(layout.schema.names, "id") or self._source.from_paths):
            raise InputError(
                "Equal rows of two partitions would get one id. Name a column of ids with the option 'id', "
                "or give each partition a column, by folders such as day=2027-01-02 or by a path pattern."
            )
        return layout

    def rows(self, name: str, layout: Layout) -> DataFrame:
        alone = self._alone(name)
        del self._read[name]
        if not (alone and alone[1].fits(layout)):
            # A column's type can follow from other files, as where one has 7 and another 007.
            own = column(PATH).isin([file.uri for file in self.files[name]])
            return self._whole.where(own).drop(PATH, ROW)
        rows = alone[0]
        values = (
            (column(own.name) if own.name in rows.columns else F.lit(None), own) for own in layout.schema
        )
        return rows.select(
            *(value.cast(own.dataType).alias(own.name, metadata=own.metadata) for value, own in values)
        )

    def _alone(self, name: str) -> tuple[DataFrame, Layout] | None:
        """None if it cannot be read by itself, as when it is empty or no metadata matches it."""
        if name not in self._read:
            some = self._source.only(self.files[name])
            try:
                rows = some.rows(*self._columns)
                self._read[name] = rows, Layout(rows.schema, some.facts.get("spellings", {}))
            except InputError:
                self._read[name] = None
        return self._read[name]

    @cached_property
    def _whole(self) -> DataFrame:
        return self._source.rows(*self._columns, in_order=True)
