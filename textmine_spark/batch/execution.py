"""Running the steps that the plan names, and keeping the record true at every moment."""

import logging
import time
from contextlib import closing
from functools import partial
from typing import Any

from textmine_spark.batch.incremental import IncrementalRun
from textmine_spark.batch.pipeline import Pipeline
from textmine_spark.batch.plan import Planned, plan
from textmine_spark.batch.publishing import publish_result
from textmine_spark.batch.record import RunRecord, recording
from textmine_spark.batch.sources import Sources, StepInput
from textmine_spark.batch.steps import STEPS, check_columns
from textmine_spark.batch.viewing import store_views
from textmine_spark.corpus.models import TokenModel
from textmine_spark.progress import stage
from textmine_spark.reading.inputs import Input
from textmine_spark.saved import load_model
from textmine_spark.storage.lock import Lock
from textmine_spark.storage.paths import HadoopPath, shown
from textmine_spark.storage.task_faults import despite_lost_executors
from textmine_spark.topics.gibbs.checkpoints import Checkpoints

log = logging.getLogger(__name__)


class Execution:
    def __init__(
        self, pipeline: Pipeline, source: Input, out: HadoopPath, record: RunRecord, lock: Lock
    ) -> None:
        self._pipeline, self._source, self._out, self._record, self._lock = (
            pipeline,
            source,
            out,
            record,
            lock,
        )
        self._planned = plan(pipeline, source, out, record)
        self._due = [own for own in self._planned if own.reason]

    def run(self) -> None:
        if self._due and not self._pipeline.settings.incremental:
            with closing(self._opened()) as sources:
                for own in self._planned:
                    self._run_step(own, sources) if own.reason else self._skip(own)
                    sources.steps_done.append(own.step.name)
            return
        started, facts = time.monotonic(), {}
        if self._due:
            with recording(self._record.values):
                work = IncrementalRun(self._pipeline, self._due, self._source, self._out)
                facts = work.run(self._stored_models(), self._before_commit)
        for own in self._planned:
            if not own.reason:
                self._skip(own)
                continue
            # The steps took turns on each partition, so their time is shared out.
            seconds = round((time.monotonic() - started) / len(self._due), 2)
            self._entry(own).update(facts[own.step.name], outcome="done", seconds=seconds)

    def _opened(self) -> Sources:
        """Also finds the missing models and columns, before any step has spent time."""
        pipeline, source = self._pipeline, self._source
        with recording(self._record.values):
            with stage("Opening the input"):
                in_order = any(step.preparation.join_by or step.kind == "export" for step in pipeline.steps)
                rows = source.rows(*pipeline.named_columns, in_order)
            sources = Sources(
                rows, pipeline.settings.input[0], [root.uri for root in source.roots], self._out
            )
            sources.models = self._stored_models()
            for step in (own.step for own in self._due):
                check_columns(StepInput(sources, step.preparation, step.name), step.options)
        return sources

    def _stored_models(self) -> dict[str, TokenModel]:
        """Those from outside the pipeline, and those of the steps that are skipped."""
        models, earlier = dict[str, TokenModel](), dict[str, Planned]()
        for own in self._planned:
            name = getattr(own.step.options, "model", None)
            if own.reason and name and name not in models and not (name in earlier and earlier[name].reason):
                models[name] = load_model(
                    self._out.spark, (self._out / name).uri if name in earlier else name
                )
            earlier[own.step.name] = own
        return models

    def _skip(self, own: Planned) -> None:
        log.info("Step %s is unchanged", own.step.name)
        self._record.values["steps"].append({**(self._record.earlier(own.step.name) or {}), "skipped": True})
        self._checkpoints(own).clear()

    def _entry(self, own: Planned) -> dict[str, Any]:
        step = own.step
        settings = step.preparation.model_dump(mode="json", exclude_defaults=True) | step.options.model_dump(
            mode="json"
        )
        settings |= {
            name: shown(settings[name]) for name in ("model", "table", "start_from") if settings.get(name)
        }
        entry: dict[str, Any] = {
            "name": step.name,
            "step": step.kind,
            "outcome": "failed",
            "settings": settings,
        }
        entry |= {"fingerprint": own.fingerprint, "settings_mark": own.settings_mark, "notices": []}
        self._record.values["steps"].append(entry)
        entry["report"] = self._pipeline.settings.report
        return entry

    def _run_step(self, own: Planned, sources: Sources) -> None:
        entry, started, checkpoints = self._entry(own), time.monotonic(), self._checkpoints(own)
        log.info("Step %s", own.step.name)
        with recording(entry):
            entry |= despite_lost_executors(self._attempt, own, sources, checkpoints)
        entry |= {"outcome": "done", "seconds": round(time.monotonic() - started, 2)}
        self._lock.require_held()
        self._record.write()
        checkpoints.clear()

    def _attempt(self, own: Planned, sources: Sources, checkpoints: Checkpoints) -> dict[str, Any]:
        step, settings = own.step, self._pipeline.settings
        given = StepInput(sources, step.preparation, step.name, checkpoints)
        before_commit = partial(self._before_commit, step.name)
        if step.kind == "export":
            # It replaces its files by itself.
            before_commit()
        try:
            result = STEPS[step.kind].run(given, step.options)
            facts = publish_result(step, result, given.folder, settings, before_commit) | result.facts
        except BaseException:
            sources.forget_studies()
            raise
        if result.model:
            sources.models[step.name] = result.model
        facts |= {"prepared": given.facts} if given.facts else {}
        return facts | _rules(given) | store_views(step, given, result, settings.report)

    def _before_commit(self, name: str) -> None:
        """From here the earlier result is no longer whole, so a run after a crash must redo the step."""
        self._lock.require_held()
        stale = {name}
        for step in self._pipeline.steps:
            if not stale.isdisjoint(step.needs):
                stale.add(step.name)
        self._record.forget(stale)

    def _checkpoints(self, own: Planned) -> Checkpoints:
        return Checkpoints(
            self._out / own.step.name, own.fingerprint, 60 * self._pipeline.settings.checkpoint_minutes
        )


def _rules(given: StepInput) -> dict[str, Any]:
    """How the text was really cut, which a column of tokens or a model may have decided."""
    if not (rules := given.used and given.used.source.rules):
        return {}
    return {"rules": rules.to_json() | {"stop_words": len(rules.stop_words), "phrases": len(rules.phrases)}}
