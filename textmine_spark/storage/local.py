"""Local paths that serve as Hadoop's do, for reading results without Spark."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textmine_spark.errors import InputError
from textmine_spark.storage.paths import Entry, HadoopPath


@dataclass
class LocalPath:
    path: Path

    def __truediv__(self, name: str) -> LocalPath:
        return LocalPath(self.path / name)

    def __str__(self) -> str:
        return str(self.path)

    def exists(self) -> bool:
        return self.path.exists()

    def entries(self) -> list[Entry]:
        return [
            Entry(own.as_posix(), own.is_dir(), own.stat().st_size) for own in sorted(self.path.glob("*"))
        ]

    @contextmanager
    def reading(self) -> Iterator[Path]:
        yield self.path

    def read_json(self) -> Any:
        """None if the file is not whole JSON."""
        try:
            return json.loads(self.path.read_bytes())
        except ValueError, IsADirectoryError:
            return None

    def replace_with(self, text: str) -> None:
        try:
            (draft := self.path.with_name(f"{self.path.name}.new")).write_text(text, "utf-8", "replace")
            draft.replace(self.path)
        except OSError as error:
            raise InputError(f"Cannot write {self}: {error.strerror}.") from None


type AnyPath = HadoopPath | LocalPath
