"""The analyses from Python. Each returns its step's tables by name."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.corpus.documents import require_frame
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.findings.choosing import compare_ks
from textmine_spark.findings.comparing import compare_groups
from textmine_spark.findings.describing import describe_topics
from textmine_spark.findings.effects import estimate_effects
from textmine_spark.findings.judging import judge_topics
from textmine_spark.findings.study import Findings, Shares, Study
from textmine_spark.findings.wording import compare_wording
from textmine_spark.options import findings
from textmine_spark.options.base import checked_beside_model, takes
from textmine_spark.options.text import ColumnOptions
from textmine_spark.options.topics import ChooseKOptions
from textmine_spark.status import OK
from textmine_spark.storage.frames import as_frames
from textmine_spark.topics.model import LDAModel, labelled

Model = LDAModel | str | Path


@takes(findings.DescribeOptions)
def describe(documents: DataFrame, model: Model, **options: Any) -> dict[str, DataFrame]:
    """Returns `terms`, `top_documents`, `map`, and on request `token_topics`."""
    return _of_tokens(
        describe_topics, documents, model, checked_beside_model(findings.DescribeOptions, model, options)
    )


@takes(findings.JudgeOptions)
def judge(documents: DataFrame, model: Model, **options: Any) -> dict[str, DataFrame]:
    """Returns the scores of the `topics`, those `overall`, and the fit's `trace`."""
    return _of_tokens(
        judge_topics, documents, model, checked_beside_model(findings.JudgeOptions, model, options)
    )


@takes(findings.WordingOptions)
def wording(documents: DataFrame, model: Model, **options: Any) -> dict[str, DataFrame]:
    """Returns the `terms` that each group favours within each topic."""
    return _of_tokens(
        compare_wording, documents, model, checked_beside_model(findings.WordingOptions, model, options)
    )


@takes(findings.EffectOptions)
def effects(documents: DataFrame, model: Model | None = None, **options: Any) -> dict[str, DataFrame]:
    """Returns `coefficients` and `predictions`. Without a model, the documents must have `shares`."""
    return _of_shares(
        estimate_effects, documents, model, checked_beside_model(findings.EffectOptions, model, options)
    )


@takes(findings.CompareOptions)
def compare(documents: DataFrame, model: Model | None = None, **options: Any) -> dict[str, DataFrame]:
    """Returns `shares`, `topics`, `clusters` and more. Without a model, the documents must have `shares`."""
    return _of_shares(
        compare_groups, documents, model, checked_beside_model(findings.CompareOptions, model, options)
    )


@takes(ChooseKOptions)
def choose_k(documents: DataFrame, **options: Any) -> tuple[DataFrame, LDAModel]:
    """Returns the scores of each `k`, and the recommended model."""
    given = ChooseKOptions.check(options)
    found, model = compare_ks(KeptTokens(tokens_of(documents, given)), given)
    return as_frames(found.tables)["scores"], model


def study_of(documents: DataFrame, model: Model, options: ColumnOptions) -> Study:
    fitted = LDAModel.given(model)
    return Study(fitted, KeptTokens(fitted.tokens_in(documents, options)))


def _of_tokens[Checked: ColumnOptions](
    analyse: Callable[[Study, Checked], Findings], documents: DataFrame, model: Model, options: Checked
) -> dict[str, DataFrame]:
    study = study_of(documents, model, options)
    return _frames(analyse(study, options), study, study.model)


def _of_shares[Checked: ColumnOptions](
    analyse: Callable[[Shares, Checked], Findings],
    documents: DataFrame,
    model: Model | None,
    options: Checked,
) -> dict[str, DataFrame]:
    if model is not None:
        return _of_tokens(lambda study, _: analyse(study.shares, options), documents, model, options)
    require_frame(documents)
    shares = Shares.stored_in(documents, options.id)
    return _frames(analyse(shares, options), shares, None)


def _frames(found: Findings, source: Study | Shares, model: LDAModel | None) -> dict[str, DataFrame]:
    statuses = source.statuses() if found.statuses is None else found.statuses
    tables = as_frames({name: labelled(table, model) for name, table in found.tables.items()})
    return tables | {"left_out": statuses.where(statuses.status != OK).select("id", "status")}
