"""JSON Lines, and files that hold a list of objects. Arrow's parser would refuse a key whose type varies."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from textmine_spark.errors import InputError
from textmine_spark.reading.column_types import DATES, LIST, NUMBER, forms_of
from textmine_spark.reading.records import File, Records, in_batches

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
# A double holds the whole numbers up to here.
_EXACT = 2**53


def parse_json(file: File) -> list[Records]:
    return [_records(batch) for batch in in_batches(_objects(file.text()))]


def _objects(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    # pandas writes NaN for a missing value.
    decoder, at = json.JSONDecoder(strict=False, parse_constant=lambda _: None), 0
    while (start := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = decoder.raw_decode(text, start)
            objects = value if isinstance(value, list) else [value]
            if not all(isinstance(one, dict) for one in objects):
                raise ValueError("a record must be an object in braces")
            flat = [_flat(one, "", {}) for one in objects]
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"the record on line {line:,} cannot be read as JSON: {error}") from None
        yield from (((at - start) // len(flat), record) for record in flat)


def _flat(record: dict[str, Any], prefix: str, flat: dict[str, Any]) -> dict[str, Any]:
    for key, value in record.items():
        if type(value) is dict:
            _flat(value, f"{prefix}{key}.", flat)
        elif flat.setdefault(prefix + key, value) is not value:
            raise ValueError(f"it has two values for '{prefix}{key}'")
    return flat


def _records(objects: list[dict[str, Any]]) -> Records:
    records = Records({})
    for name in dict.fromkeys(name for one in objects for name in one):
        values = [one.get(name) for one in objects]
        records.columns[name] = strings = _strings(values)
        records.forms[name] = _forms(values, strings)
    return records


def _strings(values: list[Any]) -> pa.Array:
    spelled = [
        value if value is None or type(value) is str else json.dumps(value, ensure_ascii=False)
        for value in values
    ]
    try:
        return pa.array(spelled, pa.string())
    except UnicodeEncodeError:
        # A text that was cut short within an emoji.
        return pa.array([value and _HALF_A_PAIR.sub("\ufffd", value) for value in spelled], pa.string())


def _forms(values: list[Any], strings: pa.Array) -> set[str] | None:
    """JSON has no dates, so a string may be one. It is never a number."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return forms_of(strings, DATES)
    if kinds <= {int, float}:
        is_exact = all(type(value) is not int or abs(value) <= _EXACT for value in values)
        return (forms_of(strings, ["whole"]) or set()) | ({NUMBER} if is_exact else set())
    if kinds == {list} and all(type(item) is str for value in values for item in value or ()):
        return {LIST}
    return {"flag"} if kinds == {bool} else set()
