"""A fit's state between two sweeps, saved so that it can go on after a crash to the same bits."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from textmine_spark.storage.paths import HadoopPath

FORMAT = 1
_NAME = re.compile(r"_checkpoint-(\w+)-(\d+)-(\d+)")


@dataclass
class Saved:
    folder: HadoopPath

    @property
    def tokens(self) -> HadoopPath:
        """Parquet files with the columns `block` and `topics`, which either executor reads."""
        return self.folder / "tokens"

    @contextmanager
    def arrays(self) -> Iterator[Mapping[str, np.ndarray]]:
        with (self.folder / "driver.npz").reading() as file, np.load(file) as arrays:
            yield arrays


class Checkpoints:
    """Folders called `_checkpoint-MARK-K-SWEEPS`. The mark stands for the input and the settings."""

    def __init__(self, folder: HadoopPath, mark: str, seconds: float) -> None:
        self._folder, self.mark, self._seconds = folder, f"{FORMAT}{mark[:16]}", seconds
        self._saved_at = time.monotonic()

    def latest(self, k: int) -> Saved | None:
        own = [
            (sweeps, folder) for mark, own_k, sweeps, folder in self._all() if (mark, own_k) == (self.mark, k)
        ]
        whole = (
            folder for _, folder in sorted(own, key=lambda pair: -pair[0]) if (folder / "whole").exists()
        )
        return next(map(Saved, whole), None)

    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._seconds

    def save(
        self, k: int, sweeps: int, arrays: dict[str, np.ndarray], write: Callable[[HadoopPath], None]
    ) -> None:
        saved = Saved(self._folder / f"_checkpoint-{self.mark}-{k}-{sweeps}")
        _discard(saved.folder)
        write(saved.tokens)
        with (saved.folder / "driver.npz").writing() as file, file.open("wb") as stream:
            np.savez(stream, allow_pickle=False, **arrays)
        with (saved.folder / "whole").writing() as file:
            file.touch()
        for mark, own_k, own_sweeps, folder in self._all():
            if mark != self.mark or (own_k == k and own_sweeps != sweeps):
                _discard(folder)
        self._saved_at = time.monotonic()

    def clear(self) -> None:
        for *_, folder in self._all():
            _discard(folder)

    def _all(self) -> list[tuple[str, int, int, HadoopPath]]:
        names = (_NAME.fullmatch(entry.name) for entry in self._folder.entries())
        return [(own[1], int(own[2]), int(own[3]), self._folder / own[0]) for own in names if own]


def _discard(folder: HadoopPath) -> None:
    """The mark of a whole one goes first."""
    (folder / "whole").delete()
    folder.delete(recursive=True)
