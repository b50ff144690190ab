"""Making and storing a step's views."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.batch.pipeline import Step
from textmine_spark.batch.results import Result
from textmine_spark.batch.sources import StepInput
from textmine_spark.progress import stage
from textmine_spark.report.stored import VIEWS
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import publish, read_table, staging_in, withdraw, write_staged
from textmine_spark.topics.model import LDAModel
from textmine_spark.views.corpus import corpus_views
from textmine_spark.views.excerpts import Outcome, Views
lazy from textmine_spark.views import findings, terms, topics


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


def store_views(step: Step, given: StepInput, result: Result, report: str) -> dict[str, Any]:
    """After the step's own tables are published. Returns what the run's record says of the views."""
    if report == "none":
        _replace(given.folder, {})
        return {}
    with stage("Choosing what to show", given.folder.spark):
        views = _views(step, given, result, report == "full")
        _replace(given.folder, views)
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


def _replace(folder: HadoopPath, views: Views) -> None:
    for entry in (folder / VIEWS).entries():
        if entry.is_folder and entry.name not in views:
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
        return {}
    labels = {str(topic): label for topic, label in enumerate(model.labels) if label}
    return {"topic_model": {"fingerprint": model.fingerprint, "labels": labels}}
