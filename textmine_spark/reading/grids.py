"""Rows of cells, from a CSV file or a sheet, as records under their header."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.errors import InputError, some_of
from textmine_spark.reading.records import Records, in_batches, one_of

# The header must be among so many rows that are not empty.
HEAD = 30
_SUMS = re.compile(r"(?i)\s*((grand )?totals?|sum|summe|gesamt):?\s*")

# A row's line number, and its cells.
Row = tuple[int, list[str]]


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def header_among(head: list[Row], expected: tuple[str, ...]) -> int:
    """The first row that has the expected column, or else the first that is about as full as the rest."""
    counts = [filled(cells) for _, cells in head]
    full = [place for place, count in enumerate(counts) if 2 * count > max(counts)]
    named = [place for place, (_, cells) in enumerate(head) if one_of(cells, expected)]

    def stands_out(place: int) -> bool:
        """Else the name is a value, as in a column of the kinds of posts."""
        is_apart = head[place][0] > head[place - 1][0] + 1
        return place <= full[0] or counts[place] == 1 or is_apart or counts[place] > max(counts[:place])

    return next((place for place in named if place <= full[0] + 3 and stands_out(place)), full[0])


def records_of(
    head: list[Row], rest: Iterator[Row], expected: tuple[str, ...], notices: list[str]
) -> list[Records]:
    """`head` holds the first rows, and none that is empty."""
    if not head:
        return []
    place = header_among(head, expected)
    line, header = head[place]
    if place:
        notices.append(f"the header is on line {line}, and what is above it is not read")
    names = [cell.strip() or f"column_{number}" for number, cell in enumerate(header, 1)]
    if repeated := [name for name, uses in Counter(map(str.lower, names)).items() if uses > 1]:
        raise InputError(f"several columns are called {some_of(repeated)}. Rename all but one")
    text = one_of(names, expected)
    rows = _fitted(chain(head[place + 1 :], rest), header, names.index(text) + 1 if text else 0, notices)
    batches = [_columns(names, batch, text) for batch in in_batches(rows)] or [_columns(names, [], text)]
    for name, cell in zip(names, header, strict=True):
        if not cell.strip() and all(batch[name].null_count == len(batch[name]) for batch in batches):
            for batch in batches:
                del batch[name]
    return list(map(Records, batches))


def _fitted(
    rows: Iterator[Row], header: list[str], least: int, notices: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Spreadsheets may leave out a row's last cells if they are empty, or add empty ones."""
    short, repeats, sums, width = [], [], [], len(header)
    for line, cells in rows:
        if not any(map(str.strip, cells)):
            continue
        if len(cells) != width:
            if len(cells) < max(least, 2) or filled(cells[width:]):
                raise InputError(
                    f"line {line:,} has {len(cells)} cells, and the header has {width}. "
                    "A cell that holds the separator or a line break needs double quotes around it"
                )
            short += [line] * (len(cells) < width)
            cells = (cells + [""] * width)[:width]
        if cells == header and width > 1:
            repeats.append(line)
        elif least and not cells[least - 1] and _SUMS.fullmatch(next(filter(None, cells))):
            sums.append(line)
        else:
            yield sum(map(len, cells)), cells
    if short:
        notices.append(
            f"these lines have fewer cells than the header, and the rest are null: {some_of(short)}"
        )
    if repeats:
        notices.append(f"these lines repeat the header, and are not read: {some_of(repeats)}")
    if sums:
        notices.append(f"these lines hold totals and no text, and are not read: {some_of(sums)}")


def _columns(names: list[str], rows: list[list[str]], text: str | None) -> dict[str, pa.Array]:
    columns = {}
    for place, name in enumerate(names):
        values = pa.array([cells[place] for cells in rows], pa.string())
        values = values if name == text else pc.utf8_trim_whitespace(values)
        columns[name] = pc.if_else(pc.equal(values, ""), None, values)
    return columns
