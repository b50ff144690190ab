"""Finding a corpus's files. Spark's own listing passes over some in silence."""

import logging
import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from pyspark.sql import SparkSession

from textmine_spark.errors import InputError, some_of
from textmine_spark.reading.formats import choose_files, format_of, nothing_to_read
from textmine_spark.storage.paths import Entry, HadoopPath, local_path, shown
from textmine_spark.storage.published import UNFINISHED, read_manifest

log = logging.getLogger(__name__)

_TABLE_LOGS = {
    "_delta_log": "Delta",
    ".hoodie": "Hudi",
    "metadata": "Iceberg",
    "_spark_metadata": "streaming",
}
_BOOKKEEPING = re.compile(r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|\..*\.crc|\.DS_Store")


@dataclass
class CorpusFiles:
    format: str = "parquet"
    roots: list[HadoopPath] = field(default_factory=list)
    files: list[Entry] = field(default_factory=list)
    # Of each file's URI, the part after the folder that the user named.
    below_root: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    # The folders of the tables that a step published.
    tables: list[str] = field(default_factory=list)
    # The folder that holds all that the user named.
    base: str = ""

    def name_of(self, file: Entry) -> str:
        return file.uri[len(self.base) :].lstrip("/")


def find_files(
    spark: SparkSession, locations: Sequence[str | Path], asked: str = "auto", apart: Collection[str] = ()
) -> CorpusFiles:
    """`apart` are the URIs of files that are read for another purpose."""
    found, named, bases = CorpusFiles(), [], []
    for location in locations:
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
            _collect(entry, pattern, found, entry.uri == pattern.uri)
        found.below_root |= {file.uri: file.uri[len(base) :] for file in found.files[known:]}
        is_file = matches[0].uri == base and not matches[0].is_folder
        named += found.files[known:] if is_file else []
        bases.append(posixpath.dirname(base) if is_file else base)
    levels = zip(*(base.split("/") for base in bases), strict=False)
    found.base = "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    _one_kind_of_table(found)
    _choose(found, named, asked, apart)
    return found


def _choose(found: CorpusFiles, named: list[Entry], asked: str, apart: Collection[str]) -> None:
    listed = [file for file in dict.fromkeys(found.files) if file.uri not in apart]
    found.format, found.files = choose_files(named, listed, asked)
    chosen = set(found.files)
    found.skipped += [shown(file.uri) for file in listed if file not in chosen]
    if not found.files:
        raise nothing_to_read(some_of(found.roots, 3), found.skipped)
    empty = [shown(file.uri) for file in found.files if not file.size]
    if empty and found.format in ("parquet", "xlsx"):
        raise InputError(f"Empty files are not {found.format}, and may be failed copies: {some_of(empty)}.")
    if found.skipped:
        has_table = found.format == "text" and {"csv", "xlsx"} & set(map(format_of, found.skipped))
        hint = " To join a table to the texts, name it with the option 'metadata'." if has_table else ""
        log.warning("Not read, being hidden or not %s: %s.%s", found.format, some_of(found.skipped), hint)


def _collect(entry: Entry, anywhere: HadoopPath, found: CorpusFiles, is_named: bool = False) -> None:
    if not entry.is_folder:
        # Office keeps a lock file, ~$name, beside a workbook that is open.
        is_meant = (is_named or entry.name.startswith("..")) and _tasks_open(entry)
        if is_meant or not entry.name.startswith(("_", ".", "~$")):
            found.files.append(entry)
        elif not _BOOKKEEPING.fullmatch(entry.name):
            found.skipped.append(shown(entry.uri))
        return
    folder = anywhere.at(entry.uri)
    inside = folder.entries()
    if any(child.name.startswith("_manifest-") for child in inside) and (manifest := read_manifest(folder)):
        found.tables.append(folder.uri)
        found.files += [file for name in manifest["files"] for file in _existing(folder / name)]
        return
    if any(child.name == UNFINISHED for child in inside):
        raise InputError(f"{folder} is a table that a run did not finish publishing. Run that again.")
    _refuse_table(folder, inside)
    for child in inside:
        if child.is_folder and _is_hidden(child.name):
            found.skipped.append(shown(child.uri))
        else:
            _collect(child, anywhere, found)


def _tasks_open(file: Entry) -> bool:
    """Spark's readers pass over a hidden file even where it is named."""
    return bool(local_path(file.uri)) and format_of(file.name) not in (None, "parquet")


def _one_kind_of_table(found: CorpusFiles) -> None:
    """A step's folder holds its documents and their account. Tables of several kinds make no corpus."""
    kinds = {table: "/".join(table.split("/")[-2:]) for table in found.tables}
    if len({kind.rpartition("/")[2] for kind in kinds.values()}) < 2:
        return
    corpora = {kind for kind in kinds.values() if kind.endswith("/documents")}
    if len(corpora) != 1:
        raise InputError(f"The input holds several tables. Name one: {some_of(map(shown, kinds))}.")
    others = {table for table, kind in kinds.items() if kind not in corpora}
    found.files = [file for file in found.files if posixpath.dirname(file.uri) not in others]
    found.skipped += sorted(map(shown, others))


def _is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(("_", ".")) and "=" not in folder_name


def _refuse_table(folder: HadoopPath, inside: list[Entry]) -> None:
    for child in inside:
        if child.is_folder and child.name in _TABLE_LOGS and _is_table_log(folder.at(child.uri), child.name):
            raise InputError(
                f"{folder} is a {_TABLE_LOGS[child.name]} table: its files may hold outdated rows. "
                "Name it in Spark's catalog, as table:NAME, or pass its DataFrame to the Python functions."
            )


def _is_table_log(folder: HadoopPath, name: str) -> bool:
    return name != "metadata" or any(entry.name.endswith(".metadata.json") for entry in folder.entries())


def _existing(file: HadoopPath) -> list[Entry]:
    if not (entries := file.matches()):
        raise InputError(f"{file} is part of the table, but is missing.")
    return entries
