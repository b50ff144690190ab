"""Local paths that serve as Hadoop's do, where Java need not be running."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textmine_spark.errors import RunError
from textmine_spark.storage.paths import Entry, HadoopPath, local_entries, local_path


@dataclass
class LocalPath:
    path: Path

    def __truediv__(self, name: str) -> LocalPath:
        return LocalPath(self.path / name)

    def __str__(self) -> str:
        return str(self.path)

    def with_ending(self, ending: str) -> LocalPath:
        return LocalPath(self.path.with_name(self.path.name + ending))

    def exists(self) -> bool:
        return self.path.exists()

    def entries(self) -> list[Entry]:
        return local_entries(self.path, self.path.as_posix()) if self.path.is_dir() else []

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)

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
        draft = self.with_ending(".new").path
        try:
            draft.write_text(text, "utf-8", "replace")
            draft.replace(self.path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise RunError(f"Cannot write {self}: {error.strerror}.") from None


type AnyPath = HadoopPath | LocalPath


def without_java(path: HadoopPath) -> AnyPath:
    return LocalPath(local) if (local := local_path(path.uri)) else path


def latest_of(file: AnyPath) -> AnyPath:
    """Where `replace_with` cannot act in one step, a crash may leave only the file's successor."""
    draft = file.with_ending(".new")
    return draft if not file.exists() and draft.exists() and draft.read_json() else file
