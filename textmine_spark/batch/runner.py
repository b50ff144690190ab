"""Running a pipeline. A one-step command is a pipeline of one step."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from textmine_spark.batch.execution import Execution
from textmine_spark.batch.incremental import IncrementalRun
from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.batch.plan import plan
from textmine_spark.batch.record import RunRecord, recording
from textmine_spark.batch.steps import STEPS
from textmine_spark.batch.viewing import not_fatal
from textmine_spark.errors import InputError, TextmineError
from textmine_spark.progress import stage
from textmine_spark.reading.inputs import Input, is_table
from textmine_spark.report.building import FILE as REPORT
from textmine_spark.report.building import has_own_report, refuse_foreign_report, write_report
from textmine_spark.storage.local import without_java
from textmine_spark.storage.lock import locked
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import clear_staging, refuse_foreign_files
from textmine_spark.storage.task_faults import naming_faults_in_tasks, naming_faults_of_machines

log = logging.getLogger(__name__)


def run(spark: SparkSession, pipeline: str | Path | Mapping[str, Any], /, **variables: Any) -> dict[str, Any]:
    """Run a pipeline, given as a YAML file or as a dict of the same shape. Returns what `run.json` holds."""
    if isinstance(pipeline, Mapping):
        checked = Pipeline.from_mapping(pipeline, variables)
    else:
        checked = Pipeline.from_file(pipeline, variables)
    if checked.settings.master or checked.settings.spark:
        log.warning("Spark runs already, so the pipeline's 'master' and 'spark' do not apply.")
    return run_pipeline(spark, checked)


def run_pipeline(spark: SparkSession, pipeline: Pipeline) -> dict[str, Any]:
    out, opening = HadoopPath.of(spark, pipeline.settings.out), dict[str, Any]()
    source = _found_input(pipeline, out, opening)
    _check_output(out, pipeline)
    if pipeline.settings.dry_run:
        return _dry_run(pipeline, _raised(source), out)
    with naming_faults_of_machines(out):
        out.make_folder()
    with naming_faults_of_machines(out), locked(without_java(out)) as lock:
        record = RunRecord(out)
        record.values |= opening | {"report": pipeline.settings.report}
        try:
            with naming_faults_of_machines(out), naming_faults_in_tasks():
                record.values["input"] = _raised(source).facts
                clear_staging(out)
                record.write()
                lock.keep_spare_room()
                Execution(pipeline, _raised(source), out, record, lock).run()
                # A killed run's Java can go on writing for a moment after this one has started.
                lock.require_held()
                clear_staging(out)
        except BaseException as error:
            told = str(error) if isinstance(error, TextmineError) else type(error).__name__
            record.values |= {"outcome": "failed", "error": told}
            # What stopped the run may stop this too, and is the error to show.
            with suppress(Exception):
                lock.require_held()
                lock.free_spare_room()
                record.write()
                _report(out, record)
            raise
        record.values["outcome"] = "done"
        lock.require_held()
        record.write()
        _report(out, record)
    return record.values


def _found_input(pipeline: Pipeline, out: HadoopPath, opening: dict[str, Any]) -> Input | InputError:
    """An input that cannot be found makes a failed run too, so its error waits for the record."""
    spark, settings = out.spark, pipeline.settings
    named = []
    for location in (own for own in settings.input if not is_table(own)):
        with suppress(InputError):
            named.append(HadoopPath.of(spark, location))
    _refuse_overlap(out, named, pipeline)
    try:
        with recording(opening):
            source = Input(spark, settings.input, settings)
    except InputError as error:
        return error
    _refuse_overlap(out, source.roots, pipeline)
    return source


def _raised(source: Input | InputError) -> Input:
    if isinstance(source, InputError):
        raise source
    return source


def _refuse_overlap(out: HadoopPath, roots: list[HadoopPath], pipeline: Pipeline) -> None:
    """A later run would read its own results, or replace its own input."""
    for root in roots:
        if root.holds(out) or any((out / step.name).holds(root) for step in pipeline.steps):
            raise InputError(f"The output {out} overlaps the input {root}. Choose another output folder.")


def _check_output(out: HadoopPath, pipeline: Pipeline) -> None:
    for step in pipeline.steps:
        for name in STEPS[step.kind].folders:
            refuse_foreign_files(out / step.name / name)
    if pipeline.settings.report != "none":
        refuse_foreign_report(out)


def _dry_run(pipeline: Pipeline, source: Input, out: HadoopPath) -> dict[str, Any]:
    planned = plan(pipeline, source, out, record := RunRecord(out))
    steps: dict[str, dict[str, Any]] = {
        own.step.name: {
            "name": own.step.name,
            "step": own.step.kind,
            "runs": bool(own.reason),
            "reason": own.reason,
        }
        for own in planned
    }
    if pipeline.settings.incremental:
        for name, increment in IncrementalRun(pipeline, planned, source, out).increments.items():
            steps[name] |= {"partitions": increment.summary()}
    return record.values | {"outcome": "dry run", "input": source.facts, "steps": list(steps.values())}


def _report(out: HadoopPath, record: RunRecord) -> None:
    """An earlier report stays only while all that it shows is still there."""
    if not (record.has_replaced or record.values["outcome"] == "done"):
        return
    with not_fatal():
        if has_own_report(out):
            (out / REPORT).delete()
        if record.values["report"] != "none":
            with stage("Writing the report"):
                write_report(without_java(out))
