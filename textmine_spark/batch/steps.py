"""Each step as the runner sees it: from the input and its options, to named tables and perhaps a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from textmine_spark.batch.sources import Sources
from textmine_spark.corpus.documents import text_columns
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokens import KeptTokens, Tokens, token_table
from textmine_spark.corpus.units import grouping_columns, units_by
from textmine_spark.options.steps import ApplyOptions, SentimentOptions, TransformOptions
from textmine_spark.options.terms import CountOptions, TfIdfOptions, VocabularyOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
from textmine_spark.options.topics import TopicOptions
from textmine_spark.saved import load_model
from textmine_spark.sentiments.scores import sentiment_table
from textmine_spark.storage.published import Table
from textmine_spark.terms.counts import count_table, status_table
from textmine_spark.terms.tf_idf import TfIdfModel, fit_tf_idf
from textmine_spark.topics.lda import fit_topics

# A step without a row for each document gives every document's status under this name.
# The runner keeps only the rows of those without a result.
LEFT_OUT = "left_out"
RESCUED_MODEL = "rescued-model"


@dataclass
class Result:
    tables: dict[str, Table]
    model: TokenModel | None = None
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    run: Callable[[Sources, Any], Result]
    # All that it may publish, so that the runner can check the folders first.
    folders: tuple[str, ...]


def check_columns(sources: Sources, options: ColumnOptions) -> None:
    """Find a missing column before any step has spent time."""
    if isinstance(options, ApplyOptions):
        return
    documents = sources.documents(options)
    if isinstance(options, TokenOptions):
        tokens = Tokens(documents, TokenSource.for_options(documents, options))
        grouping_columns(tokens, getattr(options, "by", ()))


def _kept_tokens(sources: Sources, options: TokenOptions) -> KeptTokens:
    return sources.tokens(options, TokenSource.for_options(sources.documents(options), options))


def _tokenize(sources: Sources, options: TokenOptions) -> Result:
    return Result({"documents": token_table(Tokens.of(sources.documents(options), options))})


def _count(sources: Sources, options: CountOptions) -> Result:
    tokens = _kept_tokens(sources, options)
    return Result({"counts": count_table(tokens, options), LEFT_OUT: status_table(tokens)})


def _tf_idf(sources: Sources, options: TfIdfOptions) -> Result:
    tokens = _kept_tokens(sources, options)
    units = units_by(tokens, options.by)
    model = fit_tf_idf(units, tokens, options)
    is_limited = not options.model_fields_set.isdisjoint(VocabularyOptions.model_fields)
    statuses = status_table(tokens, model.terms["term"].combine_chunks() if is_limited else None)
    return Result(
        {"weights": model.weights_of(units, tokens), LEFT_OUT: statuses}, model, {"terms": len(model.terms)}
    )


def _sentiment(sources: Sources, options: SentimentOptions) -> Result:
    documents = sources.documents(options)
    return Result({"documents": sentiment_table(documents, options).drop(*text_columns(documents))})


def _topics(sources: Sources, options: TopicOptions) -> Result:
    tokens = _kept_tokens(sources, options)
    model = fit_topics(tokens, options)
    tables = {
        "summary": model.summary_table(),
        "topic_terms": model.topic_terms_table(),
        "documents": model.results_for(tokens, TransformOptions()),
    }
    return Result(tables, model, {"terms": len(model.terms), "beta": model.beta, **model.details["fit"]})


def _apply(sources: Sources, options: ApplyOptions) -> Result:
    model = sources.models.get(options.model) or load_model(sources.rows.sparkSession, options.model)
    settled = model.with_fitted_columns(options, sources.rows)
    tokens = sources.tokens(
        settled, TokenSource.for_model(sources.documents(settled), model.rules, settled.text)
    )
    if not isinstance(model, TfIdfModel):
        return Result({"documents": model.results_for(tokens, settled)})
    statuses = status_table(tokens, model.terms["term"].combine_chunks())
    return Result({"documents": model.weights_for(tokens, settled), LEFT_OUT: statuses})


STEPS = {
    "tokenize": Definition(_tokenize, ("documents",)),
    "count": Definition(_count, ("counts", LEFT_OUT)),
    "tf-idf": Definition(_tf_idf, ("weights", LEFT_OUT, "model", RESCUED_MODEL)),
    "sentiment": Definition(_sentiment, ("documents",)),
    "topics": Definition(_topics, ("summary", "topic_terms", "documents", "model", RESCUED_MODEL)),
    "apply": Definition(_apply, ("documents", LEFT_OUT)),
}
