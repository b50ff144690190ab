"""Numbers, dates and flags among a file's strings. A column gets a type only if no value is lost by it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

_MISSING = pa.array(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None"])
_FIRST_TRIED = 20
_SPACES = " \u00a0\u202f"
# The whole part of a number, before a point and before a comma. Its thousands may be set apart.
_WHOLE, _WHOLE_BY_COMMA = (
    rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{signs}{_SPACES}]\d{{3}}){{1,4}})" for signs in ",."
)
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"]
DAYS += [day.replace("%b", month) for day in ("%d %b %Y", "%d-%b-%Y", "%b %d, %Y") for month in ("%b", "%B")]


@dataclass(frozen=True)
class Form:
    """A way to spell the values of a type. `read` raises a ValueError for strings that are not spelled so."""

    type: pa.DataType
    read: Callable[[pa.Array], pa.Array]


def _spelled(pattern: str, kind: pa.DataType, *replacements: tuple[str, str]) -> Form:
    def read(values: pa.Array) -> pa.Array:
        if pc.match_substring_regex(values, f"^(?:{pattern})$").false_count:
            raise ValueError(pattern)
        for old, new in replacements:
            values = pc.replace_substring(values, old, new)
        return values.cast(kind)

    return Form(kind, read)


def _timed(layout: str, kind: pa.DataType) -> Form:
    def read(values: pa.Array) -> pa.Array:
        # Arrow's strptime would take 30 February.
        distinct = values.dictionary_encode()
        times = [datetime.strptime(value, layout) for value in distinct.dictionary.to_pylist()]
        return pa.array(times, pa.timestamp("us")).cast(kind).take(distinct.indices)

    return Form(kind, read)


def _lists(values: pa.Array) -> pa.Array:
    return pa.array([value and json.loads(value) for value in values.to_pylist()], pa.list_(pa.string()))


def _decimal(pattern: str, mark: str) -> Form:
    unwanted = [(sign, "") for sign in f"{_SPACES},." if sign != mark]
    return _spelled(pattern, pa.float64(), *unwanted, (mark, "."))


_ISO_TIME = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
# In order of preference. 007 has none, and neither have 1.1 and 1.10 together.
_NUMBERS = {
    "whole": _spelled(r"0|-?[1-9]\d{0,17}", pa.int64()),
    **{f"{places} places": _decimal(rf"{_WHOLE}\.\d{{{places}}}", ".") for places in range(2, 10)},
    # 1,234 could be either of two numbers, and so could 1.234 beside 987.
    "points between thousands": _spelled(r"0|-?[1-9]\d{0,2}(\.\d{3})*", pa.string()),
    "one comma between thousands": _spelled(r"-?\d+(,\d{3})?", pa.string()),
    **{
        # Plain spaces also part telephone numbers.
        f"thousands set apart by {sign}": _spelled(
            rf"0|-?[1-9]\d{{0,2}}({sign}\d{{3}}){{0,5}}", pa.int64(), (sign, "")
        )
        for sign in ",\u00a0\u202f"
    },
    "other signs between them": _spelled(rf"-?\d+([,{_SPACES}]\d{{3}})*", pa.string()),
    "decimal": _decimal(rf"{_WHOLE}(\.0|\.\d*[1-9])?([eE][-+]\d\d)?", "."),
    "decimal comma": _decimal(rf"{_WHOLE_BY_COMMA}(,0|,(\d?|\d{{3,}})[1-9])?|-?0,\d\d[1-9]", ","),
    "2 places after a comma": _decimal(rf"{_WHOLE_BY_COMMA},\d\d", ","),
    "flag": _spelled("(?i)true|false", pa.bool_()),
}
DATES = {
    **{layout: _timed(layout, pa.date32()) for layout in DAYS},
    "local time": _spelled(f"{_ISO_TIME})?", pa.timestamp("us")),
    "time": _spelled(rf"{_ISO_TIME})(Z|[-+]\d\d:?\d\d)", pa.timestamp("us", "UTC")),
    "tweet's time": _timed("%a %b %d %H:%M:%S %z %Y", pa.timestamp("us", "UTC")),
    "mail's time": _timed("%a, %d %b %Y %H:%M:%S %z", pa.timestamp("us", "UTC")),
    **{
        f"{day} {clock}": _timed(f"{day} {clock}", pa.timestamp("us"))
        for day in DAYS[1:8]
        for clock in ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
    },
}
GUESSED = _NUMBERS | DATES
# Only a file that has types of its own can say that a column is one of these.
NUMBER, LIST = "number", "list"
FORMS = GUESSED | {
    NUMBER: Form(pa.float64(), partial(pc.cast, target_type=pa.float64())),
    LIST: Form(pa.list_(pa.string()), _lists),
}


def forms_of(values: pa.Array, candidates: Iterable[str] = GUESSED) -> set[str] | None:
    """The forms that all the values have. None if there are no values."""
    if not len(present := _without_missing(values).drop_null()):
        return None if values.null_count == len(values) else {*FORMS}

    def fits(form: Form) -> bool:
        try:
            form.read(present[:1])
            form.read(present[:_FIRST_TRIED])
            form.read(present)
        except ValueError:
            return False
        return True

    return {name for name in candidates if fits(FORMS[name])}


def common_forms(some: Iterable[str] | None, others: Iterable[str] | None) -> set[str] | None:
    known = [set(forms) for forms in (some, others) if forms is not None]
    return set.intersection(*known) if known else None


def is_ambiguous(forms: set[str]) -> bool:
    """Whether the values are dates with the day first, and also with the month first."""
    return any(name.startswith("%m") for name in forms) and any(name.startswith("%d") for name in forms)


def chosen_form(forms: set[str] | None, date_order: str | None) -> str | None:
    if forms is None or forms == {*FORMS}:
        return None
    if is_ambiguous(forms):
        forms = {name for name in forms if date_order and name.startswith(f"%{date_order[0]}")}
    return next((name for name in FORMS if name in forms), None)


def read_as(values: pa.Array, form: str | None) -> pa.Array:
    return FORMS[form].read(_without_missing(values)) if form else values


def _without_missing(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(values, _MISSING), None, values)
