"""Steps that work on new or changed partitions only. A manifest says whose each of its files is."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from textmine_spark.batch.accounts import require_passed, unknown_share
from textmine_spark.batch.partitions import Layout, Partitions
from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.batch.plan import Planned, digest, state_of_files
from textmine_spark.batch.publishing import commit, stage_tables
from textmine_spark.batch.results import LEFT_OUT
from textmine_spark.batch.sources import Sources, StepInput
from textmine_spark.batch.steps import STEPS
from textmine_spark.batch.viewing import replace_views, topic_identity
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.errors import InputError, NothingSelected, TextmineError
from textmine_spark.findings.study import Study
from textmine_spark.progress import stage
from textmine_spark.reading.inputs import Input
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import Publication, read_manifest, sealed, staging_in, write_staged
from textmine_spark.storage.task_faults import despite_lost_executors
from textmine_spark.topics.model import LDAModel
lazy from textmine_spark.findings.drift import topic_drift

log = logging.getLogger(__name__)

# `documents` is published last, so its manifest never claims more than the others hold.
_TABLES = (LEFT_OUT, "documents")
_DRIFT = pa.schema(
    {
        "partition": pa.string(),
        "documents": pa.int64(),
        **dict.fromkeys(("unknown_share", "perplexity", "shift"), pa.float64()),
        "shares": pa.list_(pa.float64()),
    }
)


class Increment:
    """What one step has, and lacks, of the input's partitions."""

    def __init__(self, planned: Planned, partitions: Partitions, out: HadoopPath, force: bool) -> None:
        self.step, self.folder = planned.step, out / planned.step.name
        self._marks = {
            name: digest([planned.settings_mark, state_of_files(files)])
            for name, files in partitions.files.items()
        }
        self._manifests = {
            name: manifest for name in _TABLES if (manifest := read_manifest(self.folder / name))
        }
        documents = self._manifests.get("documents", {})
        self.layout = Layout.from_json(documents["layout"]) if "layout" in documents else None
        self.removed = sorted(documents.get("partitions", {}).keys() - self._marks.keys())
        present = {name: {entry.name for entry in (self.folder / name).entries()} for name in self._manifests}

        is_incomplete = not documents or not self._manifests.keys() >= {*documents.get("tables", ())}

        def is_current(partition: str) -> bool:
            stored = {
                name: own.get("partitions", {}).get(partition, {}) for name, own in self._manifests.items()
            }
            return all(
                own.get("mark") == self._marks[partition] and present[name] >= {*own["files"]}
                for name, own in stored.items()
            )

        self.changed = sorted(name for name in self._marks if force or is_incomplete or not is_current(name))
        self._made: dict[str, tuple[HadoopPath, list[str], dict[str, Any]]] = {}

    def redo_all(self) -> None:
        self.changed = sorted(self._marks)

    def summary(self) -> dict[str, Any]:
        return {"all": len(self._marks), "changed": self.changed, "removed": self.removed}

    def work_on(self, partition: str, sources: Sources, staging: HadoopPath, pipeline: Pipeline) -> None:
        given = StepInput(sources, self.step.preparation, self.step.name)
        staged = staging / f"{len(self._made)}"
        try:
            result = STEPS[self.step.kind].run(given, self.step.options)
        except NothingSelected:
            self._made[partition] = staged, [], {}
            return
        tables = {name: table for name, table in result.tables.items() if name in _TABLES}
        staged.delete(recursive=True)
        facts = stage_tables(replace(result, tables=tables, derived={}), staged)
        require_passed(pipeline.settings, self.step, facts)
        if model := sources.models.get(getattr(self.step.options, "model", "")):
            if model.details["settings"].get("by"):
                raise InputError("This tf-idf model weighs groups, which may span partitions.")
            facts["drift"] = {}
            if isinstance(model, LDAModel) and isinstance(given.used, KeptTokens):
                facts["drift"] = topic_drift(Study(model, given.used))
        self._made[partition] = staged, list(tables), facts

    def seal(self, layout: Layout, staging: HadoopPath) -> tuple[dict[str, Publication], dict[str, Any]]:
        """The tables, ready to publish, and the facts of each partition."""
        kept = sorted(self._marks.keys() - self._made.keys())
        facts = {name: self._manifests["documents"]["partitions"][name]["facts"] for name in kept}
        facts = dict(sorted((facts | {name: made[2] for name, made in self._made.items()}).items()))
        if not any(facts.values()):
            raise InputError(f"No row of any partition meets the condition: {self.step.preparation.where}")
        names = {name for _, own, _ in self._made.values() for name in own} | (
            self._manifests.keys() if kept else set()
        )
        ready = {}
        for table in (name for name in _TABLES if name in names):
            publication, stored = (
                Publication(self.folder / table),
                self._manifests.get(table, {}).get("partitions", {}),
            )
            files = {name: publication.keep(stored[name]["files"] if name in stored else []) for name in kept}
            files |= {name: publication.add(staged / table) for name, (staged, *_) in self._made.items()}
            listed = {
                name: {"mark": self._marks[name], "files": files[name], "facts": facts[name]}
                for name in facts
            }
            ready[table] = publication.seal(
                staging / table, partitions=listed, layout=layout.to_json(), tables=sorted(names)
            )
        return ready, facts


class IncrementalRun:
    def __init__(self, pipeline: Pipeline, planned: list[Planned], source: Input, out: HadoopPath) -> None:
        self._pipeline, self._out, self._partitions = pipeline, out, Partitions(source, pipeline)
        self.increments = {
            own.step.name: Increment(own, self._partitions, out, pipeline.settings.force) for own in planned
        }

    def run(
        self, models: dict[str, TokenModel], before_commit: Callable[[str], None]
    ) -> dict[str, dict[str, Any]]:
        """Nothing is published until every step has done every partition. Returns each step's facts."""
        increments, layout = list(self.increments.values()), self._settle_layout()
        with ExitStack() as stack:
            stagings = [stack.enter_context(staging_in(own.folder)) for own in increments]
            for partition in sorted({name for own in increments for name in own.changed}):
                log.info("Partition %s", partition)
                waiting = [
                    pair for pair in zip(increments, stagings, strict=True) if partition in pair[0].changed
                ]
                try:
                    self._work_on(partition, self._partitions.rows(partition, layout), waiting, models)
                except TextmineError as error:
                    raise type(error)(f"In the partition {partition}: {error}") from None
            with stage("Publishing"):
                done = [
                    self._seal(own, layout, staging, models)
                    for own, staging in zip(increments, stagings, strict=True)
                ]
                for own, (ready, views, facts) in zip(increments, done, strict=True):
                    before_commit(own.step.name)
                    facts["results"] = commit(own.step, ready, own.folder)
                    replace_views(own.folder, views)
        return {own.step.name: facts for own, (*_, facts) in zip(increments, done, strict=True)}

    def _settle_layout(self) -> Layout:
        increments = self.increments.values()
        with stage("Opening the input"):
            kept = next(
                (own.layout for own in increments if len(own.changed) < len(self._partitions.files)), None
            )
            layout = self._partitions.layout(
                kept, sorted({name for own in increments for name in own.changed})
            )
        for own in increments:
            if own.layout and not (own.layout.fits(layout) and layout.fits(own.layout)):
                log.warning(
                    "The input's columns have changed, so '%s' does every partition again.", own.step.name
                )
                own.redo_all()
        return layout

    def _work_on(
        self,
        partition: str,
        rows: DataFrame,
        waiting: list[tuple[Increment, HadoopPath]],
        models: dict[str, TokenModel],
    ) -> None:
        with closing(Sources(rows, partition, [], self._out)) as sources:
            sources.models = models
            for own, staging in waiting:
                despite_lost_executors(own.work_on, partition, sources, staging, self._pipeline)

    def _seal(
        self, own: Increment, layout: Layout, staging: HadoopPath, models: dict[str, TokenModel]
    ) -> tuple[dict[str, Publication], dict[str, pa.Table], dict[str, Any]]:
        ready, facts = own.seal(layout, staging)
        summed, views = _added([own for own in facts.values() if own]) | {"partitions": own.summary()}, {}
        if rows := [
            {
                "partition": name,
                "documents": own["documents"]["read"],
                "unknown_share": unknown_share(own),
                **own["drift"],
            }
            for name, own in facts.items()
            if "drift" in own
        ]:
            write_staged(table := pa.Table.from_pylist(rows, _DRIFT), staging / "drift")
            ready = {"drift": sealed(staging / "drift", own.folder / "drift"), **ready}
            figures = table.drop_columns("shares")
            summed["drift"] = [row for row in figures.to_pylist() if row["partition"] in own.changed]
            views = {"drift": figures} if self._pipeline.settings.report != "none" else {}
        model = models.get(getattr(own.step.options, "model", ""))
        return ready, views, summed | {"views": list(views)} | topic_identity(model)


def _added(accounts: list[dict[str, Any]]) -> dict[str, Any]:
    totals, read, left_out = Counter[str](), Counter[str](), Counter[str]()
    for account in accounts:
        totals.update({name: value for name, value in account.items() if isinstance(value, int)})
        read.update({name: account["documents"][name] for name in ("read", "ok")})
        left_out.update(account["documents"]["left_out"])
    return {"documents": {**read, "left_out": dict(left_out)}, **totals}
