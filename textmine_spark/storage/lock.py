"""One run at a time in an output folder, on any file system.

No file system that Hadoop knows is sure to create a file only if it is absent. So each run writes a claim of
its own and then looks for others: of two runs, at least the later one sees the other.
"""

import json
import logging
import os
import random
import re
import socket
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil

from textmine_spark.errors import RunError
from textmine_spark.storage.local import AnyPath

log = logging.getLogger(__name__)

# A run on another machine counts as dead once it has been silent for so long.
SILENT_SECONDS = 90.0
_BEATS_PER_SILENCE, _TRIES, _SPARE_BYTES = 9, 4, 2**17
_OWN_FILE = re.compile(r"_lock-([0-9a-f]{32})\..+")


class Lock:
    def __init__(self, folder: AnyPath) -> None:
        self._folder, self._name = folder, uuid.uuid4().hex

    def require_held(self) -> None:
        """A run that was frozen may have been taken for dead. It must not publish."""
        if not self._file(self._name, "json").exists():
            raise RunError(f"Another run has taken over {self._folder}, so this one publishes nothing more.")

    def acquire(self) -> None:
        for _ in range(_TRIES):
            self._file(self._name, "json").replace_with(json.dumps(_this_process()))
            if not (rival := self._living_rival()):
                return self.require_held()
            # Two that start together both give way, and try again at different times.
            self.clear(self._name)
            time.sleep(random.SystemRandom().uniform(0.05, 0.5))
        raise RunError(
            f"Another run is writing to {self._folder}: {rival}. Wait for it, or use another 'out'."
        )

    def keep_spare_room(self) -> None:
        """So that a run which fills the disk can still put that on record."""
        self._file(self._name, "spare").replace_with(" " * _SPARE_BYTES)

    def free_spare_room(self) -> None:
        self._file(self._name, "spare").delete()

    def beat(self) -> None:
        """A file apart from the claim, which must stay gone once another run has removed it."""
        self._file(self._name, "beat").replace_with("")

    def clear(self, name: str | None = None) -> None:
        for entry in self._folder.entries():
            if (own := _OWN_FILE.fullmatch(entry.name)) and own[1] == (name or self._name):
                (self._folder / entry.name).delete()

    def _file(self, name: str, ending: str) -> AnyPath:
        return self._folder / f"_lock-{name}.{ending}"

    def _last_signs(self) -> dict[str, float]:
        """By the file system's clock, since those of two machines may differ."""
        entries = sorted(self._folder.entries(), key=lambda entry: entry.modified)
        return {own[1]: entry.modified for entry in entries if (own := _OWN_FILE.fullmatch(entry.name))}

    def _living_rival(self) -> str | None:
        signs = self._last_signs()
        now = signs.pop(self._name, time.time())
        for name, sign in signs.items():
            claim = self._claim(name)
            if claim.get("machine") == _machine():
                is_alive = _is_running(claim)
            else:
                # Whoever has no claim yet will see ours.
                is_alive = bool(claim) and self._stirs(name, sign, SILENT_SECONDS - (now - sign))
            if is_alive:
                return f"process {claim['pid']} on {claim['host']}"
            if claim or now - sign > SILENT_SECONDS:
                self.clear(name)
        return None

    def _claim(self, name: str) -> dict[str, Any]:
        try:
            return self._file(name, "json").read_json() or {}
        except OSError, ValueError:
            if self._file(name, "json").exists():
                raise
            return {}

    def _stirs(self, name: str, sign: float, seconds: float) -> bool:
        if seconds > 0:
            log.info("Waiting up to %.0f s to see whether an earlier run is still alive.", seconds)
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and (latest := self._last_signs().get(name)):
            if latest != sign:
                return True
            time.sleep(min(SILENT_SECONDS / 30, 1))
        return False


@contextmanager
def locked(folder: AnyPath) -> Iterator[Lock]:
    lock, ended = Lock(folder), Event()

    def keep_beating() -> None:
        while not ended.wait(SILENT_SECONDS / _BEATS_PER_SILENCE):
            with suppress(Exception):
                lock.beat()

    heart = Thread(target=keep_beating, daemon=True)
    try:
        heart.start()
        lock.acquire()
        yield lock
    finally:
        ended.set()
        heart.join()
        # A lock that cannot be removed is a dead one's, and must not hide the run's own error.
        with suppress(Exception):
            lock.clear()


def _this_process() -> dict[str, Any]:
    own = {"host": socket.gethostname(), "pid": os.getpid(), "started": psutil.Process().create_time()}
    return {**own, "machine": _machine()}


def _machine() -> str:
    """Containers can share a host's name, and not its processes."""
    marks = [socket.gethostname()]
    with suppress(OSError):
        marks += [
            Path("/proc/sys/kernel/random/boot_id").read_text(),
            str(Path("/proc/self/ns/pid").readlink()),
        ]
    return " ".join(map(str.strip, marks))


def _is_running(claim: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(claim["pid"])
        # The start tells it from a later process with the same number.
        return abs(process.create_time() - claim["started"]) < 60 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
