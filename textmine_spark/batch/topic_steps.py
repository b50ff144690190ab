"""The steps that fit a topic model, or study one.

Their analyses load lazily, since SciPy would add a second to every command's start.
"""

import re

from textmine_spark.batch.results import LEFT_OUT, RESCUED_MODEL, Definition, Result
from textmine_spark.batch.sources import StepInput
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.findings.labels import labels_in
from textmine_spark.findings.study import Findings, Shares, Study
from textmine_spark.options import findings
from textmine_spark.options.steps import TransformOptions
from textmine_spark.options.topics import ChooseKOptions, TopicOptions
from textmine_spark.storage.models import model_folder
from textmine_spark.storage.published import Table, read_manifest
from textmine_spark.terms.counts import TOKEN_COUNTS
from textmine_spark.topics.lda import fit_topics
from textmine_spark.topics.model import LDAModel, labelled
lazy from textmine_spark.exports.exporting import export_model, export_table
lazy from textmine_spark.findings.choosing import compare_ks
lazy from textmine_spark.findings.comparing import compare_groups
lazy from textmine_spark.findings.describing import describe_topics
lazy from textmine_spark.findings.effects import estimate_effects
lazy from textmine_spark.findings.judging import judge_topics
lazy from textmine_spark.findings.wording import compare_wording

_OF_A_FIT = ("summary", "topic_terms", "documents", "model", RESCUED_MODEL)


def _fitted(model: LDAModel, tokens: KeptTokens) -> Result:
    tables: dict[str, Table] = {
        "summary": labelled(model.summary_table(), model),
        "topic_terms": model.topic_terms_table(),
        "documents": model.table_for(tokens, TransformOptions()),
    }
    facts = {"terms": len(model.terms), "beta": model.beta, **model.details["fit"]}
    return Result(tables, model, facts, TOKEN_COUNTS)


def _topics(given: StepInput, options: TopicOptions) -> Result:
    tokens, start = given.kept(given.tokens(options)), options.start_from
    if not (start and given.folder.holds(folder := model_folder(tokens.spark, start))):
        return _fitted(fit_topics(tokens, options, given.checkpoints), tokens)
    # A refit in place. Its first run has no model yet, and one that crashed may have replaced it already.
    stored = read_manifest(folder)
    if stored and stored["model"].get("made_for") == given.fingerprint:
        return _fitted(LDAModel.given(start), tokens)
    model = fit_topics(tokens, options.model_copy(update={"start_from": stored and start}), given.checkpoints)
    model.details["made_for"] = given.fingerprint
    return _fitted(model, tokens)


def _choose_k(given: StepInput, options: ChooseKOptions) -> Result:
    found, model = compare_ks(tokens := given.kept(given.tokens(options)), options, given.checkpoints)
    result = _fitted(model, tokens)
    result.tables = {**found.tables, **result.tables}
    result.facts |= found.facts
    return result


def _study(given: StepInput, options: findings.StudyOptions | findings.ShareOptions) -> Study:
    model = LDAModel.given(given.sources.models[str(options.model)])
    tokens = given.kept(given.tokens_for(model, options))
    return given.sources.once((id(model), id(tokens)), lambda: Study(model, tokens))


def _shares(given: StepInput, options: findings.ShareOptions) -> tuple[Shares, LDAModel | None]:
    if not options.model:
        return Shares.stored_in(given.table(), options.id), None
    study = _study(given, options)
    return study.shares, study.model


def _result(found: Findings, source: Study | Shares, model: LDAModel | None) -> Result:
    tables = {name: labelled(table, model) for name, table in found.tables.items()}
    statuses = source.statuses() if found.statuses is None else found.statuses
    return Result({**tables, LEFT_OUT: statuses}, facts=found.facts)


def _describe(given: StepInput, options: findings.DescribeOptions) -> Result:
    return _result(describe_topics(study := _study(given, options), options), study, study.model)


def _judge(given: StepInput, options: findings.JudgeOptions) -> Result:
    return _result(judge_topics(study := _study(given, options), options), study, study.model)


def _wording(given: StepInput, options: findings.WordingOptions) -> Result:
    return _result(compare_wording(study := _study(given, options), options), study, study.model)


def _effects(given: StepInput, options: findings.EffectOptions) -> Result:
    shares, model = _shares(given, options)
    return _result(estimate_effects(shares, options), shares, model)


def _compare(given: StepInput, options: findings.CompareOptions) -> Result:
    shares, model = _shares(given, options)
    return _result(compare_groups(shares, options), shares, model)


def _label(given: StepInput, options: findings.LabelOptions) -> Result:
    model = LDAModel.given(given.sources.models[options.model])
    model = model.with_labels(labels_in(given.table(options.table), model.k))
    return Result({"summary": labelled(model.summary_table(), model)}, model)


def _export(given: StepInput, options: findings.ExportOptions) -> Result:
    if options.to not in findings.TABLE_ENDINGS:
        study = _study(given, options)
        return Result({LEFT_OUT: study.statuses()}, files=export_model(study, options, given.folder))
    model = LDAModel.given(given.sources.models[options.model]) if options.model else None
    # `run/topics/documents` becomes topics-documents.csv.
    location = options.table or given.sources.location
    name = (
        "-".join(re.findall(r"\w[\w-]*", re.sub(r"(\.[a-zA-Z]\w*)+$", "", location).replace(".", "_"))[-2:])
        or "table"
    )
    return Result({}, files=export_table(given.table(options.table), name, model, options, given.folder))


_COMPARED = ("shares", "topics", "trends", "correlations", "distances", "clusters", "merges", "prototypes")
TOPIC_STEPS = {
    "topics": Definition(_topics, _OF_A_FIT),
    "choose-k": Definition(_choose_k, ("scores", *_OF_A_FIT)),
    "describe": Definition(_describe, ("terms", "map", "top_documents", "token_topics", LEFT_OUT)),
    "label": Definition(_label, ("summary", "model", RESCUED_MODEL)),
    "judge": Definition(_judge, ("topics", "overall", "trace", LEFT_OUT)),
    "effects": Definition(_effects, ("coefficients", "predictions", LEFT_OUT)),
    "wording": Definition(_wording, ("terms", LEFT_OUT)),
    "compare": Definition(_compare, (*_COMPARED, LEFT_OUT)),
    "export": Definition(_export, (LEFT_OUT,)),
}
