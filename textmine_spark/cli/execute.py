"""Running a checked pipeline for the command: Spark's start and stop, and what the terminal shows."""

import logging
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.batch.session import start_spark
from textmine_spark.cli.interrupts import interruptible
from textmine_spark.cli.showing import show_plan, show_run
from textmine_spark.progress import console, stage
from textmine_spark.storage.paths import HadoopPath

_SMALL_FILES, _SMALL_BYTES = 2000, 16 * 2**20


class _Lines(logging.Handler):
    """Prints through the console, so that a line goes above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        clock = "" if console().is_terminal else time.strftime("%H:%M:%S ")
        label = "Note: " if record.levelno >= logging.WARNING else ""
        console().print(f"{clock}{label}{record.getMessage()}", soft_wrap=True)


def _is_brief(pipeline: Pipeline) -> bool:
    """Whether Java has little to do. Only local files can be measured before Spark starts."""
    if any(getattr(step.options, "engine", None) == "mllib" for step in pipeline.steps):
        return False
    paths = [Path(location).expanduser() for location in pipeline.settings.input]
    try:
        files = [*islice(chain(paths, *(path.rglob("*") for path in paths)), _SMALL_FILES + 1)]
        return len(files) <= _SMALL_FILES and sum(file.stat().st_size for file in files) <= _SMALL_BYTES
    except OSError:
        return False


def execute(pipeline: Pipeline, quiet: bool) -> None:
    logger, lines, lent = logging.getLogger("textmine_spark"), _Lines(), SparkSession.getActiveSession()
    logger.addHandler(lines)
    # PySpark logs a failed query's whole stack, and then raises it too.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(name).disabled = True
    # The steps pass Arrow batches, never pandas objects.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    try:
        with stage("Starting Spark"), ThreadPoolExecutor(1) as meanwhile:
            runner = meanwhile.submit(import_module, "textmine_spark.batch.runner")
            spark = start_spark(
                pipeline.settings.master, pipeline.settings.spark, is_brief=_is_brief(pipeline)
            )
        try:
            with nullcontext() if lent else interruptible(spark):
                record = runner.result().run_pipeline(spark, pipeline)
            if pipeline.settings.dry_run:
                show_plan(record)
            elif not quiet:
                show_run(HadoopPath.of(spark, pipeline.settings.out), record)
        finally:
            if not lent:
                # Java may have ended already, and the error says so.
                with suppress(Py4JError, ConnectionError):
                    spark.stop()
    finally:
        logger.removeHandler(lines)
