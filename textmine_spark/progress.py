"""Stages of long work: a bar on a terminal, log lines elsewhere, and their times for the run record."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from threading import Event, Thread
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

log = logging.getLogger(__name__)

_SECONDS_PER_LINE = 10
_SECONDS_PER_POLL = 0.5

_times: ContextVar[dict[str, float] | None] = ContextVar("stage_times", default=None)


@cache
def console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False)


class Stage:
    def __init__(self, name: str) -> None:
        self.name = name
        self.outlook = ""
        self.started = self._counted_from = self._logged = time.monotonic()
        self._done = 0
        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        self.bar = Progress(
            SpinnerColumn(), *columns, TextColumn("{task.fields[outlook]}"), console=console(), transient=True
        )
        self._task = self.bar.add_task(name, total=None, outlook="")

    def report(self, done: int, total: int, unit: str) -> None:
        now = time.monotonic()
        if done < self._done:
            self._counted_from = now
        if done != self._done:
            left = timedelta(seconds=round((now - self._counted_from) * (total - done) / max(done, 1)))
            self.outlook = f"{done} of {total} {unit}" + (f", about {left} left" if done else "")
            self.bar.update(self._task, completed=done, total=total, outlook=self.outlook)
        self._done = done
        if not self.bar.live.is_started and now - self._logged >= _SECONDS_PER_LINE:
            self._logged = now
            log.info("%s: %s", self.name, self.outlook or "working")


@contextmanager
def stage(name: str, spark: SparkSession | None = None) -> Iterator[Stage]:
    """Show and time a stage. With `spark`, its progress follows Spark's tasks."""
    current = Stage(name)
    with ExitStack() as stack:
        if console().is_terminal or console().is_jupyter:
            stack.enter_context(current.bar)
        if spark:
            stack.enter_context(_following_tasks(spark, current))
        yield current
    seconds = time.monotonic() - current.started
    log.info("%s: %.1f s", name, seconds)
    if (times := _times.get()) is not None:
        times[name] = round(times.get(name, 0) + seconds, 2)


@contextmanager
def timing_stages(times: dict[str, float]) -> Iterator[None]:
    """Put the seconds of each stage that ends within into `times`."""
    token = _times.set(times)
    try:
        yield
    finally:
        _times.reset(token)


@contextmanager
def _following_tasks(spark: SparkSession, current: Stage) -> Iterator[None]:
    tracker, ended = spark.sparkContext.statusTracker(), Event()

    def follow() -> None:
        while not ended.wait(_SECONDS_PER_POLL):
            if active := [info for info in map(tracker.getStageInfo, tracker.getActiveStageIds()) if info]:
                done = sum(info.numCompletedTasks for info in active)
                current.report(done, sum(info.numTasks for info in active), "tasks")

    follower = Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        ended.set()
        follower.join()
