"""Which steps must run: those whose input, settings or models differ from what made their results."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textmine_spark.batch.pipeline import Pipeline, Step
from textmine_spark.batch.record import RunRecord
from textmine_spark.errors import SettingsError
from textmine_spark.options.extras import is_installed
from textmine_spark.options.reading import ReadOptions
from textmine_spark.options.runs import Checks
from textmine_spark.reading.inputs import Input, is_table
from textmine_spark.storage.models import model_folder
from textmine_spark.storage.paths import Entry, HadoopPath
from textmine_spark.storage.published import read_manifest
from textmine_spark.storage.text_files import LARGEST_BYTES
from textmine_spark.version import __version__

# SQL whose value changes by itself.
_CHANGING = re.compile(
    r"(?i)\b(current_(date|time\w*)|localtimestamp)\b"
    r"|\b(curdate|now|rand\w*|uniform|uuid) *\(|unix_timestamp *\( *\)"
)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`")


@dataclass
class Planned:
    step: Step
    # Of all but the input's own files, and of those too.
    settings_mark: str
    fingerprint: str
    # Why it runs. None if it does not.
    reason: str | None


def plan(pipeline: Pipeline, source: Input, out: HadoopPath, record: RunRecord) -> list[Planned]:
    settings, planned = pipeline.settings, dict[str, Planned]()
    shared = [
        __version__,
        settings.model_dump(
            mode="json", include={*ReadOptions.model_fields, *Checks.model_fields, "incremental"}
        ),
        # These columns stay text, for every step.
        sorted({str(name) for names in pipeline.named_columns for name in names}),
        out.spark.conf.get("spark.sql.session.timeZone"),
        is_installed("icu4py"),
        _state_of(source.metadata) if source.metadata else None,
    ]
    for step in pipeline.steps:
        options = step.options.model_dump(mode="json") | step.preparation.model_dump(mode="json")
        _refuse_paths_into(planned, step, out)
        needed = [planned[name] for name in step.needs if name in planned]
        own = [
            step.kind,
            options,
            sorted(step.options.model_fields_set),
            list(_file_digests(options.values())),
        ]
        stored = [*_stored_states(step, planned, out), *(earlier.fingerprint for earlier in needed)]
        is_changing = _CHANGING.search(_QUOTED.sub("", step.preparation.where or ""))
        mark = digest([shared, own, stored, uuid.uuid4().hex if is_changing else None])
        fingerprint = digest([mark, _state_of(source), settings.report])
        earlier = record.earlier(step.name)
        reason: str | None
        if settings.force:
            reason = "it is forced"
        elif not earlier:
            reason = "it has no result yet"
        elif earlier.get("fingerprint") != fingerprint:
            is_same = earlier.get("settings_mark") == mark and earlier.get("report") == settings.report
            reason = (
                "its input has changed" if is_same else "its settings, models or the version have changed"
            )
        elif not all(_is_whole(out / name) for name in earlier["results"]):
            reason = "a result is missing"
        else:
            reason = "a step that it needs runs" if any(own.reason for own in needed) else None
        planned[step.name] = Planned(step, mark, fingerprint, reason)
    return list(planned.values())


def digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def state_of_files(files: Iterable[Entry]) -> str:
    return digest(sorted((file.uri, file.size, file.modified) for file in files))


def _state_of(source: Input) -> str:
    """Nothing tells whether a table of the catalog has changed."""
    if source.found.format == "table":
        return uuid.uuid4().hex
    return digest([source.found.base, state_of_files(source.found.files)])


def _refuse_paths_into(earlier: dict[str, Planned], step: Step, out: HadoopPath) -> None:
    """They would be judged, and perhaps loaded, before this run has replaced what they lead to."""
    for option in ("model", "table", "start_from"):
        location = getattr(step.options, option, None)
        if location and location.partition("/")[0] not in earlier and not is_table(location):
            path = HadoopPath.of(out.spark, location)
            if name := next((name for name in earlier if (out / name).holds(path)), None):
                inner = path.uri.removeprefix(f"{out.uri}/") if option == "table" else name
                advice = "Run them apart." if option == "start_from" else f"Write {option}: {inner}."
                raise SettingsError(
                    f"The step '{step.name}' names the result of '{name}' by its path. {advice}"
                )


def _stored_states(step: Step, earlier: dict[str, Planned], out: HadoopPath) -> Iterator[Any]:
    """Of the models and tables that the step reads from outside the pipeline."""
    for option in ("model", "start_from"):
        if (location := getattr(step.options, option, None)) and location not in earlier:
            folder = model_folder(out.spark, location)
            # A refit in place has just replaced its own start.
            if option == "model" or not (out / step.name).holds(folder):
                yield (read_manifest(folder) or {}).get("files")
    if (table := getattr(step.options, "table", None)) and table.partition("/")[0] not in earlier:
        yield _state_of(Input(out.spark, [table], ReadOptions()))


def _file_digests(values: Iterable[Any]) -> Iterator[str]:
    """Of the word lists and lexicons that options name."""
    for value in values:
        if isinstance(value, list):
            yield from _file_digests(value)
        elif isinstance(value, str):
            with suppress(OSError, ValueError, RuntimeError):
                if (file := Path(value).expanduser()).is_file() and file.stat().st_size <= LARGEST_BYTES:
                    yield hashlib.sha256(file.read_bytes()).hexdigest()


def _is_whole(result: HadoopPath) -> bool:
    if not (found := result.matches()) or not found[0].is_folder:
        return bool(found)
    manifest, names = read_manifest(result), {entry.name for entry in result.entries()}
    return bool(manifest and names >= {"_SUCCESS", *manifest["files"]})
