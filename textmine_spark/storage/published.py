"""Folders of Parquet files that change from one whole result to the next.

A manifest names a result's files, so `read_table` never mixes two results. A plain Parquet reader
gets a whole result whenever `_SUCCESS` is there. No step renames a folder, which object stores cannot.
"""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from textmine_spark.errors import InputError, some_of
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.local import AnyPath
from textmine_spark.storage.paths import HadoopPath, literally
from textmine_spark.version import __version__

FORMAT = 1

type Table = DataFrame | Computed | pa.Table

_PART = re.compile(r"part-\d+-textmine-[0-9a-f]{32}\.parquet")
_MANIFEST = re.compile(r"_manifest-(\d+)\.json")


@contextmanager
def staging_in(folder: HadoopPath) -> Iterator[HadoopPath]:
    """A scratch folder that Parquet readers pass over."""
    staging = folder / f"_staging-{uuid.uuid4().hex}"
    staging.make_folder()
    try:
        yield staging
    finally:
        staging.delete(recursive=True)


def write_staged(table: Table, staged: HadoopPath) -> None:
    if isinstance(table, DataFrame):
        table.write.parquet(staged.uri)
    elif isinstance(table, Computed):
        table.write(staged)
    else:
        with (staged / "part-0.parquet").writing() as file:
            pq.write_table(table, file, row_group_size=2**18)


def refuse_foreign_files(folder: HadoopPath) -> None:
    """Readers would mix other files into the table, and we delete only our own."""
    foreign = [
        entry.name
        for entry in folder.entries()
        if not (entry.name.startswith(("_", ".")) or _PART.fullmatch(entry.name))
        and not (entry.is_folder and entry.name == "metadata")
    ]
    if foreign:
        raise InputError(
            f"{folder} holds files that textmine did not write: {some_of(foreign, 3)}. "
            "Move them, or choose another output folder."
        )


def publish(staged: HadoopPath, folder: HadoopPath, **details: Any) -> None:
    """Make the staged files the folder's result. This also clears what an interrupted publish left."""
    refuse_foreign_files(folder)
    folder.make_folder()
    replaced = [entry.name for entry in folder.entries()]
    number = 1 + max(_manifest_numbers(replaced), default=0)
    parts, mark = [entry for entry in staged.entries() if entry.name.startswith("part-")], uuid.uuid4().hex
    names = [f"part-{place:05}-textmine-{mark}.parquet" for place in range(len(parts))]
    (folder / "_SUCCESS").delete()
    for part, name in zip(parts, names, strict=True):
        staged.at(part.uri).move_to(folder / name)
    manifest = {"format": FORMAT, "version": __version__, "files": names, **details}
    (folder / f"_manifest-{number}.json").write_json(manifest)
    _delete_own(folder, replaced)
    with (folder / "_SUCCESS").writing() as file:
        file.touch()


def withdraw(folder: HadoopPath) -> None:
    """Take away a result that its step no longer makes."""
    if names := [entry.name for entry in folder.entries()]:
        (folder / "_SUCCESS").delete()
        _delete_own(folder, names)


def _delete_own(folder: HadoopPath, names: list[str]) -> None:
    for name in names:
        if _PART.fullmatch(name) or _MANIFEST.fullmatch(name):
            (folder / name).delete()


def read_manifest(folder: AnyPath) -> dict[str, Any] | None:
    """The newest whole manifest, if the folder has one."""
    for number in sorted(_manifest_numbers([entry.name for entry in folder.entries()]), reverse=True):
        if isinstance(manifest := (folder / f"_manifest-{number}.json").read_json(), dict):
            require_format(manifest.get("format"), FORMAT, folder)
            return manifest
    return None


def require_format(stored: object, newest: int, where: AnyPath) -> None:
    if not isinstance(stored, int) or stored > newest:
        raise InputError(
            f"{where} has format {stored}; this release reads up to {newest}. Upgrade textmine-spark."
        )


def read_table(spark: SparkSession, path: str | Path) -> DataFrame:
    """Read a step's table, such as `results/topics/summary`, as one whole result."""
    folder = HadoopPath.of(spark, path)
    if manifest := read_manifest(folder):
        return spark.read.parquet(*(literally((folder / name).uri) for name in manifest["files"]))
    inside = [entry.name for entry in folder.entries() if entry.is_folder and entry.name[0] not in "_."]
    raise InputError(
        f"There is no published table at {folder}." + f" It holds: {some_of(inside)}." * bool(inside)
    )


def read_small_table(folder: AnyPath) -> pa.Table:
    """Read a table that the driver wrote, without a Spark job."""
    with (folder / (read_manifest(folder) or {})["files"][0]).reading() as file:
        try:
            return pq.read_table(file)
        except pa.ArrowException, OSError:
            raise InputError(f"{folder} is damaged: its Parquet file cannot be read.") from None


def _manifest_numbers(names: list[str]) -> list[int]:
    return [int(match[1]) for match in map(_MANIFEST.fullmatch, names) if match]
