"""Finding the user's columns by any name, and keeping them apart from ours."""

import logging
from collections.abc import Iterable
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, AtomicType, NullType, StringType, StructField, StructType

from textmine_spark.errors import InputError, did_you_mean, some_of

log = logging.getLogger(__name__)

# Column metadata. It travels with a column through Spark's operations and Parquet files.
# On the id: the name of the text column, which so outlives a change to that column.
TEXT = "textmine.text"
# On tokens: the rules that they were cut by. On their text: that it has not changed since.
RULES, TOKENIZED = "textmine.rules", "textmine.tokenized"
REPLACEABLE = "textmine.result"
# On the text: the patterns whose matches were taken out of it.
REMOVED = "textmine.removed"
# On the columns of a work's pieces.
WORK, POSITION = "textmine.work", "textmine.position"

# Columns that readers add on request, and that no document has: a row's file, and its place there.
PATH, ROW = "textmine path", "textmine row"


def column(name: str) -> Column:
    """The column of exactly this name, dots and backticks included."""
    return F.col("`" + name.replace("`", "``") + "`")


def look_up(names: Iterable[str], name: str) -> str | None:
    """The column of that name, or else the one that differs in case or outer spaces."""
    alike = [known for known in names if known.strip().lower() == name.strip().lower()]
    return name if name in alike else next(iter(alike), None)


def find_column(names: list[str], name: str, option: str) -> str:
    if found := look_up(names, name):
        return found
    listed = some_of((f"'{known}'" for known in names), 50)
    raise InputError(
        f"There is no column '{name}' for the option '{option}'.{did_you_mean(name, names)} "
        f"The columns are: {listed}."
    )


def single_valued(schema: StructType, names: Iterable[str], option: str) -> list[str]:
    found = list(dict.fromkeys(find_column(schema.names, name, option) for name in names))
    for name in found:
        if not isinstance(kind := schema[name].dataType, AtomicType | NullType):
            raise InputError(f"Cannot group by '{name}': it holds {kind.simpleString()}, not single values.")
    return found


def holds_tokens(field: StructField) -> bool:
    return isinstance(field.dataType, ArrayType) and isinstance(field.dataType.elementType, StringType)


def marked(frame: DataFrame, mark: str) -> str | None:
    return next((field.name for field in frame.schema if mark in field.metadata), None)


def move_mark(frame: DataFrame, mark: str, name: str | None, value: Any = True) -> DataFrame:
    """Leave the mark on this column alone."""

    def metadata(field: StructField) -> dict[str, Any]:
        others = {key: value for key, value in field.metadata.items() if key != mark}
        return {**others, mark: value} if field.name == name else others

    return frame.select(
        *(column(field.name).alias(field.name, metadata=metadata(field)) for field in frame.schema)
    )


def names_beside(names: list[str], ours: Iterable[str]) -> list[str]:
    """The user's names, with `input_` before those that a result needs for itself."""
    needed = {name.lower() for name in ours}
    taken = needed | {name.lower() for name in names}
    free = []
    for name in names:
        new = name
        if name.lower() in needed:
            while new.lower() in taken:
                new = f"input_{new}"
            log.warning("The column '%s' is kept as '%s', because the result uses its name.", name, new)
        free.append(new)
    return free


def gives_way(field: StructField, ours: list[str]) -> bool:
    return REPLACEABLE in field.metadata and field.name in ours


def beside(fields: Iterable[StructField], ours: list[str]) -> list[Column]:
    """The columns to select beside a result's own. An earlier step's `status` or `tokens` gives way."""
    names = [field.name for field in fields if not gives_way(field, ours)]
    return [column(name).alias(free) for name, free in zip(names, names_beside(names, ours), strict=True)]
