"""A run's input, of any kind, as one table of rows."""

import re
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from textmine_spark.corpus.columns import PATH, ROW, look_up
from textmine_spark.errors import InputError
from textmine_spark.options.reading import ReadOptions
from textmine_spark.reading.files import CorpusFiles, find_files
from textmine_spark.reading.formats import format_of
from textmine_spark.reading.metadata import FILE_COLUMNS, with_metadata
from textmine_spark.reading.parquet import read_parquet
from textmine_spark.reading.parsed_files import read_parsed
from textmine_spark.reading.parsing import Parser
from textmine_spark.reading.path_columns import PathColumns
from textmine_spark.storage.paths import Entry, HadoopPath, shown
from textmine_spark.storage.task_faults import first_line

_TABLE = re.compile(r"table:(?!/)(.+)")


def is_table(location: str) -> bool:
    return bool(_TABLE.fullmatch(location))


class Input:
    """Making one finds the files; `rows` reads them."""

    def __init__(self, spark: SparkSession, locations: Sequence[str | Path], options: ReadOptions) -> None:
        self._spark, self._options = spark, options
        self.metadata = None
        if options.metadata:
            self.metadata = Input(spark, [options.metadata], _for_metadata(options, locations))
        self._tables = [named[1] for location in locations if (named := _TABLE.fullmatch(str(location)))]
        if self._tables and (len(self._tables) < len(locations) or options.path_pattern):
            raise InputError(
                "A table of the catalog has no paths, so it goes with no file and no path pattern."
            )
        apart = [file.uri for file in self.metadata.found.files] if self.metadata else []
        self.found: CorpusFiles = (
            CorpusFiles("table") if self._tables else find_files(spark, locations, options.format, apart)
        )
        self.facts: dict[str, Any] = {
            "paths": [shown(str(location)) for location in locations],
            "format": self.found.format,
            "files": len(self.found.files),
            "bytes": sum(file.size for file in self.found.files),
            "not_read": self.found.skipped,
        }

    @property
    def roots(self) -> list[HadoopPath]:
        return self.found.roots + (self.metadata.roots if self.metadata else [])

    def only(self, files: list[Entry]) -> Input:
        """Some of the files. The columns from their paths have the types that those of all give."""
        some = copy(self)
        some.found, some.facts, some.from_paths = replace(self.found, files=files), {}, self.from_paths
        return some

    @cached_property
    def from_paths(self) -> PathColumns:
        return PathColumns.of(self.found, self._options)

    def rows(
        self, texts: Iterable[str | None], ids: Iterable[str | None], in_order: bool = False
    ) -> DataFrame:
        """The named columns stay strings. `in_order` adds the columns PATH and ROW, where there are files."""
        names = [name or "text" for name in texts]
        return self._read(names, [*names, *filter(None, ids)], in_order)

    def _read(self, expected: Sequence[str], strings: Sequence[str], in_order: bool) -> DataFrame:
        options, found = self._options, self.found
        untyped = {name.strip().lower() for name in ("id", *strings)}
        if self._tables:
            rows = reduce(lambda some, more: some.unionByName(more, True), map(self._table, self._tables))
        else:
            from_paths = self.from_paths
            with_places = in_order or bool(from_paths)
            if found.format == "parquet":
                rows = read_parquet(self._spark, [file.uri for file in found.files], with_places)
            else:
                parser = Parser(found.format, options, tuple(expected), frozenset(untyped), with_places)
                rows = read_parsed(self._spark, found, parser, self.facts)
            rows = from_paths.added_to(rows).drop(*[] if in_order else [PATH, ROW]) if from_paths else rows
        of_files = found.format in ("text", "lines")
        if self.metadata:
            names = (options.metadata_key or "").split("=")
            keys = names[-1:] if options.metadata_key else FILE_COLUMNS if of_files else ["id"]
            own = look_up(rows.columns, names[0])
            # A key that has a type must get it on both sides, or 31.01.2024 would not meet itself.
            is_typed = own and not isinstance(rows.schema[own].dataType, StringType)
            self.facts["metadata"] = self.metadata.facts
            table = self.metadata._read(keys, [] if is_typed else keys, in_order=False)
            rows = with_metadata(rows, table, options.metadata_key, of_files, self.metadata.facts)
        if of_files and not look_up(rows.columns, "id"):
            path = F.col("file") if found.format == "text" else F.concat_ws(":", "file", "line")
            rows = rows.select(path.alias("id"), "*")
        return rows

    def _table(self, name: str) -> DataFrame:
        try:
            return self._spark.read.table(name)
        except AnalysisException as error:
            raise InputError(f"Cannot read the table '{name}': {first_line(error)}") from None


def _for_metadata(options: ReadOptions, locations: Sequence[str | Path]) -> ReadOptions:
    is_workbook = options.format == "xlsx" or "xlsx" in map(format_of, map(str, locations))
    sheet = () if is_workbook else options.sheet
    return ReadOptions(encoding=options.encoding, date_order=options.date_order, sheet=sheet)
