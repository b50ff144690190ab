"""Timing commands, and the memory of all their processes together."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

import psutil
from llvmlite import binding

from benchmarks.corpora import WORK

THREADS = 2
MASTER = f"local[{THREADS}]"
BIN = Path(sys.executable).parent
_LOG = WORK / "results.jsonl"


@dataclass
class Usage:
    seconds: float = 0
    peak_gib: float = 0


@contextmanager
def watching(pid: int, only: list[psutil.Process] | None = None) -> Iterator[Usage]:
    """Sum the resident memory of a process and its children. Pages that they share count each time."""
    usage, ended, root = Usage(), Event(), psutil.Process(pid)

    def watch() -> None:
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                # Java forks to run chmod, and for a moment the child shows all of its parent's pages.
                family = {
                    tuple(member.memory_info()[:2])
                    for member in only or [root, *root.children(recursive=True)]
                }
                usage.peak_gib = max(usage.peak_gib, round(sum(rss for rss, _ in family) / 2**30, 2))

    watcher, started = Thread(target=watch, daemon=True), time.perf_counter()
    watcher.start()
    try:
        yield usage
    finally:
        usage.seconds = round(time.perf_counter() - started, 1)
        ended.set()
        watcher.join()


def run_command(*words: object) -> Usage:
    environment = {
        **os.environ,
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    process = subprocess.Popen(list(map(str, words)), env=environment, stdout=subprocess.DEVNULL)
    with watching(process.pid) as usage:
        if process.wait():
            raise SystemExit(f"{words[0]} exited with {process.returncode}.")
    return usage


def cpu_named(name: str | None) -> dict[str, str]:
    """The environment in which Numba compiles for that CPU, and not for this one."""
    return {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": ""} if name else {}


def machine() -> str:
    vectors = "AVX-512" if binding.get_host_cpu_features().get("avx512f") else "no AVX-512"
    cpu = f"{binding.get_host_cpu_name()} ({platform.machine()}, {vectors})"
    return f"{cpu}, {os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB"


def report(name: str, **figures: Any) -> None:
    """Print a result, and add it to the work folder's log."""
    line = json.dumps({"benchmark": name, **figures, "machine": machine()})
    print(line, flush=True)
    WORK.mkdir(parents=True, exist_ok=True)
    with _LOG.open("a") as log:
        log.write(line + "\n")


def logged(name: str) -> list[dict[str, Any]]:
    """A benchmark's results so far, oldest first."""
    results = map(json.loads, _LOG.read_text().splitlines() if _LOG.exists() else [])
    return [result for result in results if result["benchmark"] == name]
