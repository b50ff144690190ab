"""Paths on any file system that Hadoop knows, so that a cluster's own connectors work."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from py4j.protocol import Py4JJavaError
from pyspark.sql import SparkSession

from textmine_spark.errors import InputError
from textmine_spark.storage.connect import refuse_connect

# A password may hold slashes, as AWS's keys do. Digits and a slash are a port.
_PASSWORD = re.compile(r'(?<=://)[^/@:\s"]*:(?!\d+/)[^\s"]*@')
_SIGNED = re.compile(r"""(://[^\s"'?\\]*)\?[^\s"'/\\]*=[^\s"'\\]*""")


@dataclass(frozen=True)
class Entry:
    uri: str
    is_folder: bool
    size: int
    # In seconds since 1970.
    modified: float = 0

    @property
    def name(self) -> str:
        return self.uri.rpartition("/")[2]


class HadoopPath:
    def __init__(self, spark: SparkSession, uri: str, file_system: Any) -> None:
        self.spark, self.uri, self._files = spark, uri, file_system

    @classmethod
    def of(cls, spark: SparkSession, location: str | Path) -> Self:
        """A path without a scheme is on the default file system, as it is for Spark."""
        refuse_connect(spark)
        location, settings = str(location), spark._jsparkSession.sessionState().newHadoopConf()
        if not re.match(r"[A-Za-z][\w+.-]+:/", location) and settings.get("fs.defaultFS").startswith("file:"):
            location = f"file:{Path(location).expanduser().resolve()}"
        path = _java_class(spark)(location)
        with _explained("open", location):
            files = path.getFileSystem(settings)
        if files.getUri().getScheme() == "file" and hasattr(files, "getRawFileSystem"):
            # Without this, each file that we write gets a hidden checksum file beside it.
            files = files.getRawFileSystem()
        return cls(spark, files.makeQualified(path).toString(), files)

    def __truediv__(self, name: str) -> HadoopPath:
        return self.at(f"{self.uri.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return shown(self.uri)

    def at(self, uri: str) -> HadoopPath:
        """Another path on the same file system."""
        return HadoopPath(self.spark, uri, self._files)

    def with_ending(self, ending: str) -> HadoopPath:
        return self.at(self.uri + ending)

    @property
    def _java(self) -> Any:
        return _java_class(self.spark)(self.uri)

    def holds(self, other: HadoopPath) -> bool:
        return f"{other.uri}/".startswith(f"{self.uri.rstrip('/')}/")

    def exists(self) -> bool:
        with _explained("open", self.uri):
            return self._files.exists(self._java)

    def matches(self) -> list[Entry]:
        """This file or folder itself, or else those that it matches as a pattern."""
        with _explained("open", self.uri):
            if self.exists():
                return [_entry(self._files.getFileStatus(self._java))]
            return [_entry(status) for status in self._files.globStatus(self._java) or []]

    def entries(self) -> list[Entry]:
        """What the folder holds; nothing if it does not exist."""
        if (folder := local_path(self.uri)) and folder.is_dir():
            return local_entries(folder, self.uri.rstrip("/"))
        with _explained("list", self.uri):
            listed = map(_entry, self._files.listStatus(self._java)) if self.exists() else []
            return sorted(listed, key=lambda entry: entry.uri)

    def make_folder(self) -> None:
        with _explained("create", self.uri):
            if not self._files.mkdirs(self._java):
                raise InputError(f"Cannot create the folder {self}. Check the path and its permissions.")

    def move_to(self, target: HadoopPath) -> None:
        """Move a file. Only a local file system replaces an existing target."""
        with _explained("write", target.uri):
            if not self._files.rename(self._java, target._java):
                raise OSError(f"Cannot move {self} to {target}.")

    def delete(self, recursive: bool = False) -> None:
        with _explained("delete", self.uri):
            self._files.delete(self._java, recursive)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A local file to write, which then becomes this one. Py4J itself moves bytes slowly."""
        with self._local_file() as (file, java_file):
            yield file
            with _explained("write", self.uri):
                self._files.copyFromLocalFile(False, True, java_file, self._java)

    @contextmanager
    def reading(self) -> Iterator[Path]:
        with self._local_file() as (file, java_file):
            with _explained("read", self.uri):
                self._files.copyToLocalFile(False, self._java, java_file, True)
            yield file

    def write_json(self, value: Any, indent: int | None = 2) -> None:
        with self.writing() as file:
            file.write_text(json.dumps(value, indent=indent, ensure_ascii=False) + "\n", "utf-8", "replace")

    def replace_with(self, text: str) -> None:
        """A file that a crash cut short would look like somebody else's."""
        with (draft := self.with_ending(".new")).writing() as file:
            file.write_text(text, "utf-8", "replace")
        if not local_path(self.uri):
            self.delete()
        draft.move_to(self)

    def read_json(self) -> Any:
        """None if the file is not whole JSON."""
        with self.reading() as file:
            try:
                return json.loads(file.read_bytes())
            except ValueError, IsADirectoryError:
                return None

    @contextmanager
    def _local_file(self) -> Iterator[tuple[Path, Any]]:
        with TemporaryDirectory(prefix="textmine-") as folder:
            file = Path(folder) / "file"
            yield file, _java_class(self.spark)(f"file:{file}")


def shown(uri: str) -> str:
    """A path for people and records: no `file:` in front, and no password or signed query."""
    return re.sub(r"^file:(//)?|\?[^/]*=.*", "", _PASSWORD.sub("", uri))


def without_secrets(text: str) -> str:
    """Any text, without the passwords and signed queries of the addresses in it."""
    return _SIGNED.sub(r"\1", _PASSWORD.sub("", text))


def local_path(uri: str) -> Path | None:
    """Python reaches a local file a hundred times as fast as Py4J does."""
    return Path(path) if (path := uri.removeprefix("file:")) != uri and os.name == "posix" else None


def local_entries(folder: Path, uri: str) -> list[Entry]:
    try:
        with os.scandir(folder) as listed:
            entries = [_local_entry(f"{uri}/{item.name}", item) for item in listed]
    except OSError as error:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}.") from None
    return sorted(filter(None, entries), key=lambda entry: entry.uri)


def _local_entry(uri: str, item: os.DirEntry) -> Entry | None:
    """None if it has just been deleted."""
    try:
        status = item.stat()
    except FileNotFoundError:
        if item.is_symlink():
            raise
        return None
    # To the millisecond, as Hadoop has it.
    return Entry(uri, item.is_dir(), status.st_size, status.st_mtime_ns // 10**6 / 1000)


def literally(uri: str) -> str:
    """Spark's readers take every path as a pattern."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", uri)


def _java_class(spark: SparkSession) -> Any:
    # One look-up by the full name, where a chain of attributes would cost a round trip each.
    return getattr(spark._jvm, "org.apache.hadoop.fs.Path")


def _entry(status: Any) -> Entry:
    return Entry(
        status.getPath().toString(),
        status.isDirectory(),
        status.getLen(),
        status.getModificationTime() / 1000,
    )


@contextmanager
def _explained(action: str, uri: str) -> Iterator[None]:
    try:
        yield
    except Py4JJavaError as error:
        raise InputError(
            f"Cannot {action} {shown(uri)}: {without_secrets(str(error.java_exception.getMessage()))}"
        ) from None
