"""CSV and TSV files.

Python's parser is strict, where Spark's and Arrow's join records in silence after a quote that is left open.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from textmine_spark.errors import InputError
from textmine_spark.reading.grids import HEAD, Row, filled, header_among, records_of
from textmine_spark.reading.records import File, Records, one_of

_SEPARATORS = ",\t;|"
# Stands in as the separator of a file with one column.
_NO_SEPARATOR = "\x1f"
_EXCELS_HINT = re.compile(r'(?i)"?sep=(.)"?\n')
_RAW, _BACKSLASHES = {"quoting": csv.QUOTE_NONE}, {"escapechar": "\\"}


class _Rows:
    def __init__(self, file: File, **dialect: Any) -> None:
        self._lines, self._dialect, self.spans_lines = file.lines(), dialect, False

    def __iter__(self) -> Iterator[Row]:
        reader, line = csv.reader(self._lines, **self._dialect), 1
        try:
            for cells in reader:
                self.spans_lines |= reader.line_num > line
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"a quote in the record on line {line:,} is not closed, or text follows it. "
                'Within a quoted cell, write a quote twice: ""'
            ) from None


def parse_delimited(file: File) -> list[Records]:
    csv.field_size_limit(2**31 - 1)
    dialect = _dialect(file)
    is_tabbed = dialect["delimiter"] == "\t"
    try:
        records, notices, spans_lines = _parse(file, dialect)
    except InputError:
        others = [_RAW] * is_tabbed + [_BACKSLASHES] * any('\\"' in line for line in file.lines())
        if (mended := _parse_otherwise(file, dialect, others)) is None:
            raise
        return mended
    # Between tabs, a quote that opens a text may seem to be closed on a later line.
    if is_tabbed and spans_lines and _has_even_lines(file):
        return _parse_otherwise(file, dialect, [_RAW]) or records
    file.notices += notices
    return records


def _parse(file: File, dialect: dict[str, Any]) -> tuple[list[Records], list[str], bool]:
    rows, notices = _Rows(file, strict=True, **dialect), list[str]()
    rest = iter(rows)
    return records_of(_head(rest), rest, file.expected, notices), notices, rows.spans_lines


def _parse_otherwise(file: File, dialect: dict[str, Any], others: list[Any]) -> list[Records] | None:
    for other in others:
        with suppress(InputError):
            records, notices, _ = _parse(file, dialect | other)
            told = "quotes are read as text" if other is _RAW else "a backslash is read as an escape"
            file.notices += [*notices, f"its quoting is not standard CSV, so {told}"]
            return records
    return None


def _has_even_lines(file: File) -> bool:
    return len({line.count("\t") for line in file.lines() if line.strip()}) == 1


def _head(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if filled(row[1])), HEAD))


def _dialect(file: File) -> dict[str, Any]:
    hint = _EXCELS_HINT.fullmatch(file.lines().readline())
    given = file.options.separator or (hint and hint[1])
    heads = {sign: _head(_Rows(file, delimiter=sign)) for sign in ([given] if given else _SEPARATORS)}
    headers = {
        sign: head[header_among(head, file.expected)][1] if head else [] for sign, head in heads.items()
    }

    def merit(sign: str) -> tuple[bool, bool, int, int]:
        width = len(headers[sign])
        alike = sum(len(cells) == width for _, cells in heads[sign])
        return bool(one_of(headers[sign], file.expected)), width > 1, alike, width

    header = headers[sign := max(heads, key=merit)]
    is_spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    return {"delimiter": sign if len(header) > 1 or given else _NO_SEPARATOR, "skipinitialspace": is_spaced}
