"""`run.json`: what a run read, did and made."""

import json
import logging
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from textmine_spark.progress import timing_stages
from textmine_spark.storage.local import without_java
from textmine_spark.storage.paths import HadoopPath, without_secrets
from textmine_spark.storage.records import FORMAT, PRODUCT, read_record
from textmine_spark.version import __version__


class RunRecord:
    def __init__(self, out: HadoopPath) -> None:
        self._file, self._started = without_java(out) / "run.json", time.monotonic()
        self._earlier_steps = self._read_earlier_steps()
        self.has_replaced = False
        self.values: dict[str, Any] = {
            "product": PRODUCT,
            "format": FORMAT,
            "outcome": "running",
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": {
                PRODUCT: __version__,
                "spark": out.spark.version,
                "python": platform.python_version(),
            },
            "master": out.spark.sparkContext.master,
            "out": str(out),
            "steps": [],
        }

    def earlier(self, name: str) -> dict[str, Any] | None:
        return next((step for step in self._earlier_steps if step["name"] == name), None)

    def forget(self, names: set[str]) -> None:
        self._earlier_steps = [step for step in self._earlier_steps if step["name"] not in names]
        self.write()
        self.has_replaced = True

    def write(self) -> None:
        """Steps of other runs stay on record while their tables are still in the folder."""
        redone = {step["name"] for step in self.values["steps"] if step["outcome"] == "done"}
        self.values["earlier_steps"] = [step for step in self._earlier_steps if step["name"] not in redone]
        self.values["seconds"] = round(time.monotonic() - self._started, 2)
        self._file.replace_with(without_secrets(json.dumps(self.values, indent=2, ensure_ascii=False)) + "\n")

    def _read_earlier_steps(self) -> list[dict[str, Any]]:
        if not (earlier := read_record(self._file)):
            return []
        of_that_run = {"started": earlier["started"], "input": earlier.get("input")}
        done = [{**of_that_run, **step} for step in earlier["steps"] if step["outcome"] == "done"]
        return earlier["earlier_steps"] + done


@contextmanager
def recording(values: dict[str, Any]) -> Iterator[None]:
    """Put the times of the stages within, and their notices to the user, into `values`."""
    notices: list[str] = values.setdefault("notices", [])

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            notices.append(record.getMessage())

    logger, collector = logging.getLogger("textmine_spark"), Collector(logging.WARNING)
    # Python shows warnings by itself only while a logger has no handler.
    handlers = (
        [collector] if logger.hasHandlers() or not logging.lastResort else [collector, logging.lastResort]
    )
    for handler in handlers:
        logger.addHandler(handler)
    try:
        with timing_stages(values.setdefault("stages", {})):
            yield
    finally:
        for handler in handlers:
            logger.removeHandler(handler)
