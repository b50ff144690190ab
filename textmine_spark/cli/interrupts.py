"""Ctrl-C, or a scheduler's request to end, that stops Spark's jobs and lets a run clean up.

PySpark's own handler raises inside a call to Java, which breaks the connection that cleaning up needs.
"""

import os
import signal
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Timer
from types import FrameType

from pyspark.sql import SparkSession

_SECONDS_TO_RETRY = 0.05


@contextmanager
def interruptible(spark: SparkSession) -> Iterator[None]:
    interrupted = Event()

    def interrupt(_: int, frame: FrameType | None) -> None:
        if interrupted.is_set() and sys.exception():
            return
        interrupted.set()
        if not any(
            caller.f_globals.get("__package__") == "py4j" for caller, _ in traceback.walk_stack(frame)
        ):
            raise KeyboardInterrupt
        with ThreadPoolExecutor(1) as other_connection:
            other_connection.submit(spark.sparkContext.cancelAllJobs)
        Timer(_SECONDS_TO_RETRY, os.kill, (os.getpid(), signal.SIGINT)).start()

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    except Exception:
        if interrupted.is_set():
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
