"""Running a pipeline. A one-step command is a pipeline of one step."""

import logging
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from textmine_spark.batch.accounts import Account
from textmine_spark.batch.pipeline import Pipeline, Step
from textmine_spark.batch.record import RunRecord, recording
from textmine_spark.batch.results import LEFT_OUT, RESCUED_MODEL, Result
from textmine_spark.batch.sources import Sources, StepInput
from textmine_spark.batch.steps import STEPS, check_columns
from textmine_spark.batch.viewing import not_fatal, store_views
from textmine_spark.errors import InputError, TextmineError
from textmine_spark.progress import stage
from textmine_spark.reading.inputs import Input
from textmine_spark.report.building import FILE as REPORT
from textmine_spark.report.building import has_own_report, refuse_foreign_report, write_report
from textmine_spark.saved import load_model
from textmine_spark.status import OK
from textmine_spark.storage.paths import HadoopPath, literally, shown
from textmine_spark.storage.published import publish, refuse_foreign_files, staging_in, withdraw, write_staged
from textmine_spark.storage.task_faults import naming_faults_in_tasks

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
    out = HadoopPath.of(spark, pipeline.settings.out)
    record = RunRecord(out)
    with recording(record.values):
        source = Input(spark, pipeline.settings.input, pipeline.settings)
    _check_output(out, source, pipeline)
    record.values |= {"input": source.facts, "report": pipeline.settings.report}
    try:
        with naming_faults_in_tasks():
            _run_steps(spark, pipeline, source, out, record)
        record.values["outcome"] = "done"
    except BaseException as error:
        record.values["error"] = str(error) if isinstance(error, TextmineError) else type(error).__name__
        raise
    finally:
        record.write()
        _report(out, record.values)
    return record.values


def _report(out: HadoopPath, record: dict[str, Any]) -> None:
    """An earlier report stays only while all that it shows is still there."""
    if not any(step["outcome"] == "done" for step in record["steps"]):
        return
    with not_fatal():
        if has_own_report(out):
            (out / REPORT).delete()
        if record["report"] != "none":
            with stage("Writing the report"):
                write_report(out)


def _run_steps(
    spark: SparkSession, pipeline: Pipeline, source: Input, out: HadoopPath, record: RunRecord
) -> None:
    with recording(record.values):
        with stage("Opening the input"):
            needs = [step.preparation for step in pipeline.steps]
            texts, ids = [need.text for need in needs], [need.id for need in needs]
            in_order = any(step.preparation.join_by or step.kind == "export" for step in pipeline.steps)
            sources = Sources(
                source.rows(texts, ids, in_order),
                pipeline.settings.input[0],
                [root.uri for root in source.roots],
                out,
            )
        for number, step in enumerate(pipeline.steps):
            earlier = [other.name for other in pipeline.steps[:number]]
            if (model := getattr(step.options, "model", None)) and model not in (*earlier, *sources.models):
                sources.models[model] = load_model(spark, model)
            check_columns(StepInput(sources, step.preparation, step.name), step.options)
    with closing(sources):
        for step in pipeline.steps:
            given = StepInput(sources, step.preparation, step.name)
            settings = step.preparation.model_dump(mode="json", exclude_defaults=True)
            settings |= step.options.model_dump(mode="json")
            if settings.get("model"):
                settings["model"] = shown(settings["model"])
            entry: dict[str, Any] = {
                "name": step.name,
                "step": step.kind,
                "outcome": "failed",
                "settings": settings,
            }
            record.values["steps"].append(entry)
            log.info("Step %s", step.name)
            started = time.monotonic()
            with recording(entry):
                result = STEPS[step.kind].run(given, step.options)
                entry |= {"prepared": given.facts} if given.facts else {}
                entry |= _publish(step, result, out / step.name) | result.facts
                entry |= _rules(given) | store_views(step, given, result, pipeline.settings.report)
            entry |= {"outcome": "done", "seconds": round(time.monotonic() - started, 2)}
            sources.steps_done.append(step.name)
            if result.model:
                sources.models[step.name] = result.model


def _rules(given: StepInput) -> dict[str, Any]:
    """How the text was really cut, which a column of tokens or a model may have decided."""
    if not (rules := given.used and given.used.source.rules):
        return {}
    return {"rules": rules.to_json() | {"stop_words": len(rules.stop_words), "phrases": len(rules.phrases)}}


def _check_output(out: HadoopPath, source: Input, pipeline: Pipeline) -> None:
    """A later run would read its own results, or replace its own input."""
    for root in source.roots:
        written = [out / step.name for step in pipeline.steps]
        if root.holds(out) or any(folder.holds(root) for folder in written):
            raise InputError(f"The output {out} overlaps the input {root}. Choose another output folder.")
    for step in pipeline.steps:
        for name in STEPS[step.kind].folders:
            refuse_foreign_files(out / step.name / name)
    if pipeline.settings.report != "none":
        refuse_foreign_report(out)
    out.make_folder()


def _staged_documents(staging: HadoopPath) -> DataFrame:
    return staging.spark.read.parquet(literally((staging / "documents").uri))


def _publish(step: Step, result: Result, folder: HadoopPath) -> dict[str, Any]:
    """Write every table before any replaces an earlier run's, so that a failure leaves those whole."""
    tables, account = dict(result.tables), None
    if LEFT_OUT in tables:
        account = Account(cast(DataFrame, tables[LEFT_OUT]), result.summed)
        tables[LEFT_OUT] = account.observed.where(F.col("status") != OK).select("id", "status")
    elif isinstance(documents := tables.get("documents"), DataFrame):
        account = Account(documents, result.summed)
        tables["documents"] = account.observed
    with staging_in(folder) as staging:
        try:
            for name, table in tables.items():
                with stage(f"Writing {name}", None if isinstance(table, pa.Table) else folder.spark):
                    write_staged(table, staging / name)
            if not account and "documents" in tables:
                account = Account(_staged_documents(staging).select("status", *result.summed), result.summed)
                account.observed.write.format("noop").mode("append").save()
            for name, derive in result.derived.items():
                with stage(f"Writing {name}", folder.spark):
                    tables[name] = derive(_staged_documents(staging))
                    write_staged(tables[name], staging / name)
        except BaseException:
            if result.model:
                result.model.to_stored().publish_to(folder / RESCUED_MODEL)
                log.warning("A table failed, but the fitted model is saved at %s.", folder / RESCUED_MODEL)
            raise
        with stage("Publishing"):
            if result.model:
                result.model.to_stored().publish_to(folder / "model")
            for name in tables:
                publish(staging / name, folder / name)
    published = [*tables, *["model"] * bool(result.model)]
    for name in set(STEPS[step.kind].folders) - set(published):
        withdraw(folder / name)
    return (account.to_json() if account else {}) | {
        "results": [f"{step.name}/{name}" for name in (*result.files, *published)]
    }
