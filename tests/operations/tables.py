"""Comparing what runs have published."""

import json

import pyarrow.parquet as pq

from textmine_spark.storage.local import LocalPath
from textmine_spark.storage.published import read_manifest


def rows_in(table):
    """As a plain Parquet reader gets them."""
    return sorted(pq.read_table(table).to_pylist(), key=str)


def rows_by_manifest(table):
    files = read_manifest(LocalPath(table))["files"]
    return sorted((row for name in files for row in pq.read_table(table / name).to_pylist()), key=str)


def all_tables(out):
    return {
        file.parent.relative_to(out).as_posix(): rows_in(file.parent) for file in out.glob("*/*/_SUCCESS")
    }


def leftovers(out):
    return [
        file.name
        for start in ("_staging", "_checkpoint", "_lock", "*.new")
        for file in out.rglob(f"{start}*")
    ]


def record_in(out):
    return json.loads((out / "run.json").read_text())
