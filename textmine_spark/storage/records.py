"""The stored form of a run's record."""

from typing import Any

from textmine_spark.errors import InputError
from textmine_spark.storage.local import AnyPath, latest_of
from textmine_spark.storage.published import require_format

FORMAT = 1
PRODUCT = "textmine-spark"


def read_record(file: AnyPath) -> dict[str, Any] | None:
    if not (file := latest_of(file)).exists():
        return None
    if not isinstance(record := file.read_json(), dict) or record.get("product") != PRODUCT:
        with file.reading() as copy:
            if not copy.stat().st_size:
                return None
        raise InputError(f"{file} was not written by textmine. Move it, or choose another output folder.")
    require_format(record["format"], FORMAT, file)
    return record
