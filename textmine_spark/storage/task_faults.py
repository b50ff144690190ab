"""Faults that only a running job finds: of the input, and of the machines."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from py4j.protocol import Py4JError, Py4JJavaError, Py4JNetworkError
from pyspark.errors import PySparkException

from textmine_spark.errors import InputError, RunError
from textmine_spark.storage.paths import shown

log = logging.getLogger(__name__)

_MOST_LOSSES = 5
_LOST = re.compile(r"CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND|Checkpoint block \S+ not found")
_JAVA_HAS_ENDED = "Spark's Java process has ended, perhaps for lack of memory."
_OF_MACHINES = {
    "No space left on device|Disk quota exceeded|DSQuotaExceeded": (
        "A disk is full: that of {out}, or the temporary folder's. Make room, and run again."
    ),
    "Read-only file system": "Cannot write to {out}, or to the temporary folder: it is read-only.",
    "OutOfMemoryError": "Java ran out of memory. Raise spark.driver.memory or spark.executor.memory.",
}
_OURS = re.compile(r"(?m)^textmine_spark\.errors\.\w+: (.+)")
_DAMAGED = re.compile(r"\[(?:FAILED_READ_FILE|CANNOT_READ_FILE_FOOTER)[\w.]*\] .*?file:? (\w+:/.*?)\. ")


@contextmanager
def naming_faults_in_tasks() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if ours := _OURS.search(told(error)):
            raise InputError(ours[1]) from None
        if not (damaged := _DAMAGED.search(told(error))):
            raise
        raise InputError(
            f"Cannot read {shown(unquote(damaged[1]))}: it is damaged, gone or not Parquet. "
            "If it is in another format, name that with the option 'format'."
        ) from None


@contextmanager
def naming_faults_of_machines(out: object) -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError, OSError, InputError) as error:
        # Py4J's plainest error is also that of a call which got no answer.
        is_unanswered = type(error) is Py4JError and "Trace:" not in str(error)
        if is_unanswered or isinstance(error, ConnectionError | Py4JNetworkError):
            raise RunError(_JAVA_HAS_ENDED) from error
        for pattern, message in _OF_MACHINES.items():
            if re.search(pattern, told(error)):
                raise RunError(message.format(out=out)) from error
        raise


def despite_lost_executors[Made](work: Callable[..., Made], *arguments: Any) -> Made:
    """Spark recomputes what a lost executor held, but for local checkpoints. Then the work starts again."""
    for _ in range(_MOST_LOSSES):
        try:
            return work(*arguments)
        except (PySparkException, Py4JJavaError) as error:
            if not _LOST.search(told(error)):
                raise
            log.warning("An executor was lost, with work that is now done again.")
    return work(*arguments)


def told(error: Exception) -> str:
    return f"{error}\n{getattr(error, '_stackTrace', '')}"


def first_line(error: Exception) -> str:
    return re.split(r" SQLSTATE|\n", str(error).strip())[0]
