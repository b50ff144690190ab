"""Spreadsheets: xlsx, and the other kinds that calamine reads."""

import io
from datetime import datetime, time
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from textmine_spark.corpus.columns import look_up
from textmine_spark.errors import InputError, did_you_mean, some_of
from textmine_spark.reading.grids import HEAD, Row, filled, records_of
from textmine_spark.reading.records import File, Records, one_of


def parse_workbook(file: File) -> list[Records]:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names = [_sheet_named(workbook.sheet_names, name) for name in file.options.sheet]
        sheets = {name: _rows(workbook, name) for name in names or workbook.sheet_names}
    except CalamineError as error:
        raise InputError(f"it is damaged, locked or not a workbook ({error})") from None
    names = names or _usual_sheet(file, {name: rows for name, rows in sheets.items() if rows})
    batches = []
    for name in names:
        for records in records_of(
            sheets[name][:HEAD], iter(sheets[name][HEAD:]), file.expected, file.notices
        ):
            if len(names) > 1:
                records.columns.setdefault(
                    "sheet", pa.repeat(name, len(next(iter(records.columns.values()))))
                )
            batches.append(records)
    return batches


def _sheet_named(names: list[str], name: str) -> str:
    if found := look_up(names, name):
        return found
    raise InputError(f"it has no sheet '{name}'.{did_you_mean(name, names)} Its sheets are: {some_of(names)}")


def _usual_sheet(file: File, sheets: dict[str, list[Row]]) -> list[str]:
    likely = [
        name for name, rows in sheets.items() if any(one_of(row, file.expected) for _, row in rows[:HEAD])
    ]
    if len(chosen := likely or list(sheets)) > 1:
        raise InputError(f"choose among its sheets with the option 'sheet': {some_of(chosen)}")
    if others := [name for name in sheets if name not in chosen]:
        file.notices.append(
            f"these sheets have no column '{file.expected[0]}', and are not read: {some_of(others)}"
        )
    return chosen


def _rows(workbook: CalamineWorkbook, name: str) -> list[Row]:
    rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    spelled = ((line, list(map(_spelled, cells))) for line, cells in enumerate(rows, 1))
    return [row for row in spelled if filled(row[1])]


def _spelled(value: Any) -> str:
    """A cell's value as a CSV file would hold it, so that both get their types by one rule."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).replace("\r\n", "\n")
