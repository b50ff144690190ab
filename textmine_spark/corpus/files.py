"""Finding a corpus's files. Spark's own listing passes over some in silence."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pyspark.sql import SparkSession

from textmine_spark.errors import InputError, some_of
from textmine_spark.storage.paths import Entry, HadoopPath, shown
from textmine_spark.storage.published import read_manifest

log = logging.getLogger(__name__)

_OTHER_FORMATS = re.compile(
    r"(?i)(.*\.(csv|tsv|txt|md|jsonl?|ya?ml|xlsx?|pdf|html|log|py)(\.gz)?|readme|licen[cs]e)"
)
_TABLE_LOGS = {
    "_delta_log": "Delta",
    ".hoodie": "Hudi",
    "metadata": "Iceberg",
    "_spark_metadata": "streaming",
}
_BOOKKEEPING = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|\..*\.crc|\.DS_Store")


@dataclass
class CorpusFiles:
    roots: list[HadoopPath] = field(default_factory=list)
    files: list[Entry] = field(default_factory=list)
    # Of the files, each from the folder that the user named.
    relative_paths: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def find_files(spark: SparkSession, path: str | Path | Sequence[str | Path]) -> CorpusFiles:
    found = CorpusFiles()
    for location in [path] if isinstance(path, str | Path) else path:
        pattern = HadoopPath.of(spark, location)
        if not (matches := pattern.matches()):
            raise InputError(f"The input {pattern} does not exist.")
        known, base = len(found.files), pattern.uri
        if matches[0].uri != base:
            base = re.split(r"/[^/]*[*?\[{]", base)[0]
            for folder in {base, *(entry.uri.rpartition("/")[0] for entry in matches)}:
                _refuse_table(pattern.at(folder), pattern.at(folder).entries())
        for entry in matches:
            if any(map(_is_hidden, entry.uri[len(base) :].split("/")[: None if entry.is_folder else -1])):
                found.skipped.append(shown(entry.uri))
                continue
            found.roots.append(pattern.at(entry.uri))
            _collect(entry, pattern, found)
        found.relative_paths += [file.uri[len(base) :] for file in found.files[known:]]
    found.files = list(dict.fromkeys(found.files))
    if empty := [shown(file.uri) for file in found.files if not file.size]:
        raise InputError(f"Empty files are not Parquet, and may be failed copies: {some_of(empty)}.")
    if not found.files:
        others = f" Parquet is the only format read so far; found: {some_of(found.skipped, 3)}." * bool(
            found.skipped
        )
        raise InputError(f"There are no Parquet files in {some_of(found.roots, 3)}.{others}")
    if found.skipped:
        log.warning("Not read, being hidden or not Parquet: %s.", some_of(found.skipped))
    return found


def _collect(entry: Entry, anywhere: HadoopPath, found: CorpusFiles) -> None:
    if not entry.is_folder:
        if entry.name.startswith(("_", ".")) or _OTHER_FORMATS.fullmatch(entry.name):
            if not _BOOKKEEPING.fullmatch(entry.name):
                found.skipped.append(shown(entry.uri))
        else:
            found.files.append(entry)
        return
    folder = anywhere.at(entry.uri)
    inside = folder.entries()
    if any(child.name.startswith("_manifest-") for child in inside) and (manifest := read_manifest(folder)):
        found.files += [file for name in manifest["files"] for file in _existing(folder / name)]
        return
    _refuse_table(folder, inside)
    for child in inside:
        if child.is_folder and _is_hidden(child.name):
            found.skipped.append(shown(child.uri))
        else:
            _collect(child, anywhere, found)


def _is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(("_", ".")) and "=" not in folder_name


def _refuse_table(folder: HadoopPath, inside: list[Entry]) -> None:
    for child in inside:
        if child.is_folder and child.name in _TABLE_LOGS and _is_table_log(folder.at(child.uri), child.name):
            raise InputError(
                f"{folder} is a {_TABLE_LOGS[child.name]} table: its files may hold outdated rows. "
                "Read it with Spark, and pass the DataFrame to the Python functions."
            )


def _is_table_log(folder: HadoopPath, name: str) -> bool:
    return name != "metadata" or any(entry.name.endswith(".metadata.json") for entry in folder.entries())


def _existing(file: HadoopPath) -> list[Entry]:
    if not (entries := file.matches()):
        raise InputError(f"{file} is part of the table, but is missing.")
    return entries
