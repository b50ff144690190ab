"""Columns from folders such as `year=1901`.

Spark's own discovery turns 007 into 7, and leaves out in silence the files that lie beside such folders.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import look_up

_NULL = "__HIVE_DEFAULT_PARTITION__"
_TYPES = {"int": r"0|-?[1-9]\d{0,8}", "long": r"0|-?[1-9]\d{0,17}", "date": r"\d{4}-(0[1-9]|1[0-2])-[0-3]\d"}


def partition_types(paths: Iterable[str]) -> dict[str, str]:
    """Each key in the paths, with the type that keeps all its values as they are spelled."""
    values: dict[str, set[str]] = defaultdict(set)
    for path in paths:
        for key, value in re.findall("([^/=]+)=([^/]*)/", path):
            values[key] |= {value} - {_NULL, ""}
    return {
        key: next(
            (kind for kind, form in _TYPES.items() if all(re.fullmatch(form, one) for one in seen)), "string"
        )
        for key, seen in values.items()
    }


def with_partitions(rows: DataFrame, types: dict[str, str], names: list[str]) -> DataFrame:
    """`rows` comes straight from files. A column among the `names` that they hold themselves comes first."""
    path = _unescaped(rows.metadataColumn("_metadata")["file_path"])
    added = []
    for key, kind in types.items():
        if not look_up(names, unquote(key)):
            value = F.regexp_extract(path, rf".*/\Q{key}\E=([^/]*)/", 1)
            added.append(F.when(~value.isin("", _NULL), _unescaped(value)).cast(kind).alias(unquote(key)))
    return rows.select("*", *added)


def _unescaped(text: Column) -> Column:
    return F.coalesce(F.try_url_decode(F.replace(text, F.lit("+"), F.lit("%2B"))), text)
