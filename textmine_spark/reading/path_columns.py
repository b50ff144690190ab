"""Columns from a file's path: folders such as `year=1901`, and patterns such as `{album}/{song}.txt`.

Spark's own discovery turns 007 into 7, and leaves out in silence the files that lie beside such folders.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import PATH, column, look_up
from textmine_spark.errors import InputError, some_of
from textmine_spark.options.reading import PLACEHOLDER, ReadOptions
from textmine_spark.reading.column_types import DAYS, chosen_form, forms_of
from textmine_spark.reading.files import CorpusFiles

log = logging.getLogger(__name__)

_NULL = "__HIVE_DEFAULT_PARTITION__"
_SPARK_LAYOUT = {"Y": "yyyy", "m": "M", "d": "d", "b": "MMM", "B": "MMMM"}


@dataclass
class PathColumns:
    from_folders: dict[str, Column]
    from_patterns: dict[str, Column]

    @classmethod
    def of(cls, found: CorpusFiles, options: ReadOptions) -> PathColumns:
        patterns, order = options.path_pattern, options.date_order
        return cls(_from_folders(found, order), _from_patterns(found, patterns, order) if patterns else {})

    def __bool__(self) -> bool:
        return bool(self.from_folders or self.from_patterns)

    def added_to(self, rows: DataFrame) -> DataFrame:
        """Files may repeat their folder's column, and then their own values count."""
        if taken := [name for name in self.from_patterns if look_up(rows.columns, name)]:
            raise InputError(
                f"The files have a column '{taken[0]}' already. Use another name in the pattern."
            )
        added = self.from_folders | self.from_patterns
        return rows.select(
            "*", *(added[name].alias(name) for name in added if not look_up(rows.columns, name))
        )


def unescaped(text: Column) -> Column:
    return F.coalesce(F.try_url_decode(F.replace(text, F.lit("+"), F.lit("%2B"))), text)


def _from_folders(found: CorpusFiles, date_order: str | None) -> dict[str, Column]:
    values: dict[str, set[str]] = defaultdict(set)
    for file in found.files:
        for key, value in re.findall("([^/=]+)=([^/]*)/", found.below_root[file.uri]):
            values[key] |= {value} - {_NULL, ""}

    def typed(key: str) -> Column:
        value = F.regexp_extract(column(PATH), rf".*/\Q{key}\E=([^/]*)/", 1)
        return _typed(F.when(~value.isin("", _NULL), unescaped(value)), values[key], date_order)

    return {unquote(key): typed(key) for key in values}


def _from_patterns(
    found: CorpusFiles, patterns: tuple[str, ...], date_order: str | None
) -> dict[str, Column]:
    searches = {
        _as_regex(pattern): list(map(str.strip, PLACEHOLDER.findall(pattern))) for pattern in patterns
    }
    values: dict[str, set[str]] = {name: set() for names in searches.values() for name in names}
    unmatched = []
    for file in found.files:
        if match := next(filter(None, (re.search(search, file.uri) for search in searches)), None):
            for name, value in zip(searches[match.re.pattern], match.groups(), strict=True):
                values[name].add(value)
        else:
            unmatched.append(found.name_of(file))
    if len(unmatched) == len(found.files):
        raise InputError(
            f"No file's path matches {some_of(patterns)}. The files are: {some_of(unmatched, 3)}."
        )
    if unmatched:
        log.warning(
            "These files do not match the path pattern, so its columns are null: %s.", some_of(unmatched)
        )
    _name_extra_parts(patterns, values)

    def typed(name: str) -> Column:
        value, path = F.lit(None), column(PATH)
        for search, names in reversed(searches.items()):
            own = F.regexp_extract(path, search, names.index(name) + 1) if name in names else None
            value = F.when(path.rlike(search), own).otherwise(value)
        return _typed(value, set() if name.lower() == "id" else values[name], date_order)

    return {name: typed(name) for name in values}


def _as_regex(pattern: str) -> str:
    """One that Python and Java read alike. The file's ending may be left out."""
    fixed = [re.escape(part).replace(r"\*", "[^/]*") for part in PLACEHOLDER.split(pattern.lstrip("./"))[::2]]
    ending = "" if "." in fixed[-1] else r"(?:\.[a-z]+)?"
    return f"(?iu)/{'([^/]+?)'.join(fixed)}{ending}(?:\\.gz)?$"


def _name_extra_parts(patterns: Iterable[str], values: dict[str, set[str]]) -> None:
    """`{year}-{president}.txt` also matches 1965-Johnson-2.txt."""
    signs = {sign for pattern in patterns for sign in re.findall(r"\}([^{}/]+)\{", pattern)}
    for name, seen in values.items():
        if odd := sorted(value for value in seen if any(sign in value for sign in signs)):
            log.warning(
                "The column '%s' holds %s. If such a name has one part more, give a pattern for it first.",
                name,
                some_of(odd, 5),
            )


def _typed(spelled: Column, values: set[str], date_order: str | None) -> Column:
    """Whole numbers and dates, by the rules for a file's columns."""
    forms = forms_of(pa.array(values, pa.string()), ["whole", *DAYS])
    if not (form := chosen_form(forms, date_order)):
        return spelled.cast("string")
    if form == "whole":
        return spelled.try_cast("long")
    return F.try_to_date(spelled, re.sub("%(.)", lambda code: _SPARK_LAYOUT[code[1]], form))
