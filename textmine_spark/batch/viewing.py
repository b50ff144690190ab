"""Making and storing a step's views."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.batch.pipeline import Step
from textmine_spark.batch.results import Result
from textmine_spark.batch.sources import StepInput
from textmine_spark.options.findings import ShareOptions
from textmine_spark.progress import stage
from textmine_spark.report.stored import VIEWS
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import (
    publish,
    read_manifest,
    read_table,
    staging_in,
    withdraw,
    write_staged,
)
from textmine_spark.storage.records import read_record
from textmine_spark.topics.model import LDAModel
from textmine_spark.views.corpus import corpus_views
from textmine_spark.views.excerpts import Outcome, Views
lazy from textmine_spark.views import findings, terms, topics

log = logging.getLogger(__name__)


def _viewer(kind: str) -> Callable[[Outcome], Views] | None:
    match kind:
        case "topics" | "choose-k":
            return topics.of_fit
        case "label":
            return lambda outcome: outcome.as_they_are("summary")
    return {
        "count": terms.of_counts,
        "tf-idf": terms.of_weights,
        "distinctive": terms.of_distinctive,
        "pairs": terms.of_pairs,
        "phrases": terms.of_phrases,
        "stop-words": terms.of_suggestions,
        "describe": findings.of_description,
        "judge": findings.of_judgement,
        "effects": findings.of_effects,
        "wording": findings.of_wording,
        "compare": findings.of_comparison,
        "classify": findings.of_classifier,
        "embed": findings.of_vectors,
        "search": findings.of_hits,
    }.get(kind)


@contextmanager
def not_fatal() -> Iterator[None]:
    """The results are published, and later steps do not need the report."""
    try:
        yield
    except Exception as error:
        log.warning(
            "The report is incomplete: %s: %.300s",
            type(error).__name__,
            error,
            exc_info=log.isEnabledFor(logging.DEBUG),
        )


def store_views(step: Step, given: StepInput, result: Result, report: str) -> dict[str, Any]:
    """After the step's own tables are published. Returns what the run's record says of the views."""
    if report == "none":
        replace_views(given.folder, {})
        return {}
    with stage("Choosing what to show", given.folder.spark):
        views: Views = {}
        with not_fatal():
            views = _views(step, given, result, report == "full")
        replace_views(given.folder, views)
    return {"views": list(views), **_topic_model(step, given, result)}


def _views(step: Step, given: StepInput, result: Result, with_text: bool) -> Views:
    def stored(name: str) -> DataFrame:
        return read_table(given.folder.spark, (given.folder / name).uri)

    small = {name: table for name, table in result.tables.items() if isinstance(table, pa.Table)}
    works = given.facts.get("split", {}).get("works")
    names = [*result.tables, *result.derived]
    outcome = Outcome(step.options, small, names, stored, given.used, result.model, works, with_text)
    viewer = result.viewer or _viewer(step.kind)
    views = viewer(outcome) if viewer else {}
    if given.is_first_to_read():
        views |= corpus_views(given.documents, given.prepared.uncleaned, given.used, with_text)
    return {name: table for name, table in views.items() if len(table)}


def replace_views(folder: HadoopPath, views: Views) -> None:
    for entry in (folder / VIEWS).entries():
        if entry.is_folder and entry.name not in views and read_manifest(folder / VIEWS / entry.name):
            withdraw(folder / VIEWS / entry.name)
    for name, table in views.items():
        with staging_in(folder) as staged:
            write_staged(table, staged)
            publish(staged, folder / VIEWS / name)


def _topic_model(step: Step, given: StepInput, result: Result) -> dict[str, Any]:
    """What lets the report give a topic one name and colour in all the steps that used its model."""
    used = given.sources.models.get(getattr(step.options, "model", None) or "")
    model = next((own for own in (result.model, used) if isinstance(own, LDAModel)), None)
    if not model:
        return _of_stored_shares(given) if isinstance(step.options, ShareOptions) else {}
    return topic_identity(model)


def topic_identity(model: object) -> dict[str, Any]:
    if not isinstance(model, LDAModel):
        return {}
    labels = {str(topic): label for topic, label in enumerate(model.labels) if label}
    return {"topic_model": {"fingerprint": model.fingerprint, "labels": labels}}


def _of_stored_shares(given: StepInput) -> dict[str, Any]:
    """The model of the earlier step whose table is the input, if there is one."""
    out = given.sources.out
    record = read_record(out / "run.json") or {"earlier_steps": [], "steps": []}
    for step in reversed([*record["earlier_steps"], *record["steps"]]):
        if "topic_model" in step and (out / step["name"] / "documents").uri in given.sources.roots:
            return {"topic_model": step["topic_model"]}
    return {}
