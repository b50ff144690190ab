"""Folders of Parquet files that change from one whole result to the next.

A manifest names a result's files, so `read_table` never mixes two results. A plain Parquet reader
gets a whole result whenever `_SUCCESS` is there. No step renames a folder, which object stores cannot.
"""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from textmine_spark.errors import InputError, RunError, some_of
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.local import AnyPath
from textmine_spark.storage.paths import HadoopPath, literally
from textmine_spark.version import __version__

FORMAT = 1
# Marks a folder that has some of a table's files, and no manifest to say whether those are all.
UNFINISHED = "_unfinished"

type Table = DataFrame | Computed | pa.Table

_PART = re.compile(r"part-\d+-textmine-[0-9a-f]{32}\.parquet")
_STAGING = re.compile(r"_staging-[0-9a-f]{32}")
_MANIFEST = re.compile(r"_manifest-(\d+)\.json")


@contextmanager
def staging_in(folder: HadoopPath) -> Iterator[HadoopPath]:
    """A scratch folder that Parquet readers pass over."""
    staging = folder / f"_staging-{uuid.uuid4().hex}"
    staging.make_folder()
    try:
        yield staging
    finally:
        # The next run clears what cannot be deleted now.
        with suppress(Exception):
            staging.delete(recursive=True)


def clear_staging(out: HadoopPath) -> None:
    """What dead runs left in an output's steps. Only the holder of its lock may call this."""
    for step in (out / entry.name for entry in out.entries() if entry.is_folder):
        for folder in (step, step / "rescued-model"):
            with suppress(InputError):
                for entry in (entry for entry in folder.entries() if _STAGING.fullmatch(entry.name)):
                    (folder / entry.name).delete(recursive=True)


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


class Publication:
    """A folder's next result. Once it is sealed, publishing it takes no more room on the disk."""

    def __init__(self, folder: HadoopPath) -> None:
        self._folder, self._mark = folder, uuid.uuid4().hex
        self._new: dict[str, HadoopPath] = {}
        self._kept: list[str] = []

    def add(self, staged: HadoopPath) -> list[str]:
        """Returns the names that the staged files will have."""
        parts = [staged.at(entry.uri) for entry in staged.entries() if entry.name.startswith("part-")]
        named = {
            f"part-{place:05}-textmine-{self._mark}.parquet": part
            for place, part in enumerate(parts, len(self._new))
        }
        self._new |= named
        return list(named)

    def keep(self, names: list[str]) -> list[str]:
        self._kept += names
        return names

    def seal(self, scratch: HadoopPath, **details: Any) -> Self:
        refuse_foreign_files(self._folder)
        self._folder.make_folder()
        self._manifest, self._success = scratch / "_next-manifest", scratch / "_next-success"
        files = [*self._kept, *self._new]
        self._manifest.write_json({"format": FORMAT, "version": __version__, "files": files, **details})
        _touch(self._success)
        return self

    def commit(self) -> None:
        """This also clears what an interrupted one left."""
        folder = self._folder
        present = [entry.name for entry in folder.entries()]
        (folder / "_SUCCESS").delete()
        if is_first := not _manifest_numbers(present):
            _touch(folder / UNFINISHED)
        for name, part in self._new.items():
            part.move_to(folder / name)
        self._manifest.move_to(folder / f"_manifest-{1 + max(_manifest_numbers(present), default=0)}.json")
        _delete_own(folder, sorted({*present} - {*self._kept}))
        if is_first or UNFINISHED in present:
            (folder / UNFINISHED).delete()
        self._success.move_to(folder / "_SUCCESS")


def sealed(staged: HadoopPath, folder: HadoopPath, **details: Any) -> Publication:
    if not (publication := Publication(folder)).add(staged):
        raise RunError(f"The new files for {folder} have been deleted, so the earlier result stays.")
    return publication.seal(staged, **details)


def publish(staged: HadoopPath, folder: HadoopPath, **details: Any) -> None:
    """Make the staged files the folder's result."""
    sealed(staged, folder, **details).commit()


def withdraw(folder: HadoopPath) -> None:
    """Take away a result that its step no longer makes."""
    names = [entry.name for entry in folder.entries()]
    if any(_PART.fullmatch(name) or _MANIFEST.fullmatch(name) for name in names):
        (folder / "_SUCCESS").delete()
        _touch(folder / UNFINISHED)
        _delete_own(folder, names)
        (folder / UNFINISHED).delete()


def _touch(path: HadoopPath) -> None:
    with path.writing() as file:
        file.touch()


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
