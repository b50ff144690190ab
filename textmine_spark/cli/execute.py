"""Running a checked pipeline for the command: Spark's start and stop, and what the terminal shows."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib import import_module
from typing import Any

import click
from pyspark.sql import SparkSession

from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.batch.session import start_spark
from textmine_spark.cli.interrupts import interruptible
from textmine_spark.progress import console, stage
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import read_small_table

_TOPICS_SHOWN, _TERMS_SHOWN = 100, 10


class _Lines(logging.Handler):
    """Prints through the console, so that a line goes above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        clock = "" if console().is_terminal else time.strftime("%H:%M:%S ")
        label = "Note: " if record.levelno >= logging.WARNING else ""
        console().print(f"{clock}{label}{record.getMessage()}", soft_wrap=True)


def execute(pipeline: Pipeline, quiet: bool) -> None:
    logger, lines, lent = logging.getLogger("textmine_spark"), _Lines(), SparkSession.getActiveSession()
    logger.addHandler(lines)
    # PySpark logs a failed query's whole stack, and then raises it too.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        logging.getLogger(name).disabled = True
    try:
        with stage("Starting Spark"), ThreadPoolExecutor(1) as meanwhile:
            runner = meanwhile.submit(import_module, "textmine_spark.batch.runner")
            spark = start_spark(pipeline.settings.master, pipeline.settings.spark)
        try:
            with nullcontext() if lent else interruptible(spark):
                record = runner.result().run_pipeline(spark, pipeline)
            if not quiet:
                _show(HadoopPath.of(spark, pipeline.settings.out), record)
        finally:
            if not lent:
                spark.stop()
    finally:
        logger.removeHandler(lines)


def _show(out: HadoopPath, record: dict[str, Any]) -> None:
    for step in record["steps"]:
        documents = step["documents"]
        left_out = "".join(f", {count:,} {status}" for status, count in documents["left_out"].items())
        counts = f"{documents['read']:,} documents read, {documents['ok']:,} with a result{left_out}"
        click.echo(f"\n{step['name']}: {counts}")
        if step["step"] == "topics":
            _show_topics(read_small_table(out / step["name"] / "summary").to_pylist())
        for result in step["results"]:
            click.echo(f"  {out / result}")
    click.echo(f"\nThe record of this run is {out / 'run.json'}")


def _show_topics(summary: list[dict[str, Any]]) -> None:
    for topic in summary[:_TOPICS_SHOWN]:
        # Ready tokens could hold a terminal's control codes.
        terms = "".join(filter(str.isprintable, " ".join(topic["top_terms"][:_TERMS_SHOWN])))
        click.echo(f"  {topic['topic']:>3} {topic['share']:6.1%}  {terms}")
    if len(summary) > _TOPICS_SHOWN:
        click.echo(f"  and {len(summary) - _TOPICS_SHOWN:,} smaller topics")
