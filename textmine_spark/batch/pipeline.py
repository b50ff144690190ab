"""A pipeline's settings, checked whole before Spark starts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from textmine_spark.batch.yaml_file import read_pipeline_file, with_variables
from textmine_spark.errors import SettingsError, did_you_mean
from textmine_spark.options.base import Options
from textmine_spark.options.reading import Preparation, PrepareOptions
from textmine_spark.options.runs import RunOptions
from textmine_spark.options.sentiment import BUILT_IN, SentimentOptions
from textmine_spark.options.steps import STEP_OPTIONS
from textmine_spark.options.text import ColumnOptions, TokenizeOptions
from textmine_spark.options.topics import TopicOptions
from textmine_spark.sentiments.lexicon_files import read_lexicon
from textmine_spark.text.list_files import read_named_lists, read_stop_list

_MAKES_A_MODEL = ("topics", "choose-k", "label", "tf-idf", "classify", "embed")
_FOR_EACH_DOCUMENT = ("ingest", "tokenize", "sentiment", "apply")
_MASTER = r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|local-cluster\[.+\]|yarn|(spark|k8s|sc)://.+"


class PipelineOptions(PrepareOptions, RunOptions):
    steps: list[Any] = Field(min_length=1)
    """The steps, in order. Each has `step`, perhaps a `name`, and its own options."""

    tokenize: dict[str, Any] = Field({})
    """The tokenizer's options, for every step that does not set its own."""

    spark: dict[str, str | int | float | bool] = Field({})
    """Spark's settings, such as `spark.driver.memory`. Those given to spark-submit come first."""


@dataclass(frozen=True)
class Step:
    name: str
    kind: str
    options: ColumnOptions
    preparation: Preparation

    @property
    def needs(self) -> list[str]:
        """What may be the names of earlier steps whose model or table it reads."""
        model, table = (getattr(self.options, option, None) or "" for option in ("model", "table"))
        return [model, table.partition("/")[0]]


@dataclass(frozen=True)
class Pipeline:
    settings: PipelineOptions
    steps: list[Step]

    @property
    def named_columns(self) -> tuple[list[str | None], list[str | None]]:
        """Each step's columns of text, and of ids."""
        return [step.preparation.text for step in self.steps], [step.preparation.id for step in self.steps]

    @classmethod
    def from_file(cls, path: str | Path, variables: Mapping[str, Any]) -> Pipeline:
        return cls.check(*read_pipeline_file(path, variables))

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any], variables: Mapping[str, Any]) -> Pipeline:
        faults: list[str] = []
        return cls.check(with_variables(dict(values), variables, faults), faults)

    @classmethod
    def check(cls, values: Mapping[str, Any], earlier_faults: Iterable[str] = ()) -> Pipeline:
        faults = list(earlier_faults)
        values = _plain_keys(values, "", faults)
        settings = _checked(PipelineOptions, values, "", faults)
        if isinstance(master := values.get("master"), str) and not re.fullmatch(_MASTER, master):
            faults.append(
                f"Option 'master': '{master}' is none of local[N], local[*], yarn, spark://, k8s://."
            )
        tokenizer = _tokenizer(values.get("tokenize"), "tokenize: ", faults)
        columns = {
            name: values[name] for name in ColumnOptions.model_fields if isinstance(values.get(name), str)
        }
        columns |= _valid(
            PrepareOptions, {n: values[n] for n in PrepareOptions.model_fields if n in values}, "", faults
        )
        listed = values["steps"] if isinstance(values.get("steps"), list) else []
        kinds: dict[str, str] = {}
        steps = []
        for number, entry in enumerate(listed, 1):
            place = f"Step {number}: " if len(listed) > 1 else ""
            steps.append(step := _step(entry, columns, tokenizer, kinds, place, faults))
            if step and step.name == step.kind == "tokenize":
                # Whoever writes this step means its tokens for the steps that follow.
                tokenizer = step.options.model_dump(
                    exclude_unset=True, exclude=set(ColumnOptions.model_fields)
                )
                columns = step.preparation.model_dump(exclude_unset=True, exclude={"language"})
        if settings and settings.incremental:
            faults += filter(None, map(_spans_partitions, filter(None, steps)))
        if faults or not settings:
            raise SettingsError(*dict.fromkeys(faults))
        return cls(settings, [step for step in steps if step])


def _spans_partitions(step: Step) -> str | None:
    """The fault of a step whose result for a document depends on other documents."""
    if step.kind not in _FOR_EACH_DOCUMENT:
        return (
            f"The step '{step.name}' needs the whole corpus, so it cannot be incremental. Run it apart, and "
            f"use its model here. Incremental steps are: {', '.join(_FOR_EACH_DOCUMENT)}."
        )
    options = step.options.model_dump() | step.preparation.model_dump()
    options["phrases: auto"] = options.get("phrases") == ("auto",)
    spanning = filter(options.get, ("join_by", "drop_duplicates", "by", "over", "top", "phrases: auto"))
    if name := next(spanning, None):
        return f"The step '{step.name}' cannot be incremental with '{name}', which spans partitions."
    return None


def step_kind(name: str) -> str | None:
    """The step that `tf-idf`, `TF_IDF` or `tfidf` means."""
    return next(
        (kind for kind in STEP_OPTIONS if kind.replace("-", "") == re.sub("[-_ ]", "", name.lower())), None
    )


def _step(
    entry: Any,
    columns: dict[str, Any],
    tokenizer: dict[str, Any],
    kinds: dict[str, str],
    place: str,
    faults: list[str],
) -> Step | None:
    """Check one step, and add its name to the `kinds` of those before it."""
    values = _plain_keys(entry, place, faults) if isinstance(entry, Mapping) else {"step": entry}
    written = values.pop("step", None)
    if not isinstance(written, str) or not (kind := step_kind(written)):
        fault = (
            f"Unknown step '{written}'.{did_you_mean(str(written), STEP_OPTIONS)}"
            if written
            else "'step' is missing."
        )
        faults.append(f"{place}{fault} The steps are: {', '.join(STEP_OPTIONS)}.")
        return None
    place = place and f"{place[:-2]} ({kind}): "
    name = str(values.pop("name", None) or kind)
    if not re.fullmatch(r"[^\W_][\w-]*", name):
        faults.append(f"{place}The name '{name}' becomes a folder, so use only letters, digits, '-' and '_'.")
    if name.lower() in map(str.lower, kinds):
        faults.append(f"{place}An earlier step is also called '{name}'. Give one of them its own name.")
    own = STEP_OPTIONS[kind].model_fields
    if "language" in own:
        inherited = tokenizer | _tokenizer(values.pop("tokenize", None), place, faults)
        values = {name: value for name, value in inherited.items() if name in own} | values
    values = columns | values
    preparing = {name: values.pop(name) for name in PrepareOptions.model_fields if name in values}
    options = _checked(STEP_OPTIONS[kind], values, place, faults)
    shared = options.model_dump(include=set(Preparation.model_fields), exclude_unset=True) if options else {}
    preparation = _checked(Preparation, preparing | shared, place, faults)
    if kinds.get(model := getattr(options, "model", ""), "topics") not in _MAKES_A_MODEL:
        faults.append(f"{place}The step '{model}' makes no model.")
    kinds[name] = kind
    return Step(name, kind, options, preparation) if options and preparation else None


def _tokenizer(values: Any, place: str, faults: list[str]) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        if values is not None and place != "tokenize: ":
            faults.append(f"{place}'tokenize' must map options to values.")
        return {}
    return _valid(TokenizeOptions, _plain_keys(values, place, faults), place, faults)


def _valid(options: type[Options], values: dict[str, Any], place: str, faults: list[str]) -> dict[str, Any]:
    """The given options if they are right, so that a fault is told once and not for each step."""
    return values if _checked(options, values, place, faults) else {}


def _checked[Checked: Options](
    options: type[Checked], values: Mapping[str, Any], place: str, faults: list[str]
) -> Checked | None:
    try:
        checked = options.check(values)
        if isinstance(checked, TokenizeOptions) and (file := checked.stop_list_file):
            read_stop_list(file)
        if isinstance(checked, SentimentOptions) and checked.lexicon not in BUILT_IN:
            read_lexicon(checked.lexicon)
        if isinstance(checked, TopicOptions):
            read_named_lists(checked.seed_words)
        return checked
    except SettingsError as error:
        faults += [place + fault for fault in error.faults]
        return None


def _plain_keys(values: Mapping[Any, Any], place: str, faults: list[str]) -> dict[str, Any]:
    """`Stop-Words` and `stop_words` are one option."""
    plain = {}
    for key, value in values.items():
        name = re.sub("[- ]", "_", str(key).strip().lower())
        if name in plain:
            faults.append(f"{place}'{name}' is given twice.")
        plain[name] = value
    return plain
