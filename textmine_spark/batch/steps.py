"""Each step as the runner sees it: from the input and its options, to named tables and perhaps a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.batch.sources import StepInput
from textmine_spark.corpus.columns import find_column
from textmine_spark.corpus.documents import statuses_of_texts, text_columns
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.phrases import find_phrases
from textmine_spark.corpus.token_source import TokenSource
from textmine_spark.corpus.tokenize import token_table
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.units import grouping_columns, units_by
from textmine_spark.options import terms
from textmine_spark.options.sentiment import SentimentOptions
from textmine_spark.options.steps import ApplyOptions, IngestOptions, TransformOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
from textmine_spark.options.topics import TopicOptions
from textmine_spark.saved import load_model
from textmine_spark.sentiments.scores import COVERAGE
from textmine_spark.sentiments.summaries import Summaries
from textmine_spark.storage.published import Table
from textmine_spark.terms.chosen import chosen_terms
from textmine_spark.terms.counts import TOKEN_COUNTS, count_table, status_table
from textmine_spark.terms.distinctive import distinctive_table
from textmine_spark.terms.matrix import matrix_tables
from textmine_spark.terms.pairs import pair_table
from textmine_spark.terms.suggestions import suggestion_table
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
    # Columns of the table with the statuses, whose sums go on record.
    summed: tuple[str, ...] = ()
    # Tables that are made from `documents` once that is written.
    derived: dict[str, Callable[[DataFrame], DataFrame]] = field(default_factory=dict)


@dataclass(frozen=True)
class Definition:
    run: Callable[[StepInput, Any], Result]
    # All that it may publish, so that the runner can check the folders first.
    folders: tuple[str, ...]


def check_columns(given: StepInput, options: ColumnOptions) -> None:
    """Find a missing column before any step has spent time."""
    if isinstance(options, ApplyOptions):
        return
    documents = given.documents
    if isinstance(options, TokenOptions):
        grouping_columns(tokens := given.tokens(options), getattr(options, "by", ()))
        chosen_terms(getattr(options, "terms", ()), tokens)
    if isinstance(options, SentimentOptions):
        for option, name in [("over", options.over), *(("by", name) for name in options.by)]:
            if name:
                find_column(documents.columns, name, option)


def _of_tokens(tokens: Tokens, name: str, table: Table, **facts: Any) -> Result:
    return Result({name: table, LEFT_OUT: status_table(tokens)}, None, facts, TOKEN_COUNTS)


def _ingest(given: StepInput, options: IngestOptions) -> Result:
    tables: dict[str, Table] = {"documents": given.documents, LEFT_OUT: statuses_of_texts(given.documents)}
    duplicates = given.prepared.duplicates
    return Result(tables if duplicates is None else {**tables, "duplicates": duplicates})


def _tokenize(given: StepInput, options: TokenOptions) -> Result:
    return Result({"documents": token_table(given.tokens(options))})


def _stop_words(given: StepInput, options: terms.SuggestionOptions) -> Result:
    table = suggestion_table(given.tokens(options), options)
    return Result({"suggestions": table, LEFT_OUT: statuses_of_texts(given.documents)})


def _phrases(given: StepInput, options: terms.PhraseOptions) -> Result:
    table = find_phrases(given.tokens(options), options)
    return Result({"phrases": table, LEFT_OUT: statuses_of_texts(given.documents)})


def _count(given: StepInput, options: terms.CountOptions) -> Result:
    tokens = given.kept(given.tokens(options))
    return _of_tokens(tokens, "counts", count_table(tokens, options))


def _tf_idf(given: StepInput, options: terms.TfIdfOptions) -> Result:
    tokens = given.kept(given.tokens(options))
    units = units_by(tokens, options.by)
    model = fit_tf_idf(units, tokens, options)
    is_limited = not options.model_fields_set.isdisjoint(terms.VocabularyOptions.model_fields)
    statuses = status_table(tokens, model.terms["term"].combine_chunks() if is_limited else None)
    tables: dict[str, Table] = {"weights": model.weights_of(units, tokens), LEFT_OUT: statuses}
    return Result(tables, model, {"terms": len(model.terms)}, TOKEN_COUNTS)


def _distinctive(given: StepInput, options: terms.DistinctiveOptions) -> Result:
    tokens = given.kept(given.tokens(options))
    return _of_tokens(tokens, "terms", distinctive_table(tokens, options))


def _pairs(given: StepInput, options: terms.PairOptions) -> Result:
    table, facts = pair_table(tokens := given.kept(given.tokens(options)), options)
    return _of_tokens(tokens, "pairs", table, **facts)


def _matrix(given: StepInput, options: terms.MatrixOptions) -> Result:
    vectors, vocabulary = matrix_tables(given.kept(given.tokens(options)), options)
    return Result({"documents": vectors, "vocabulary": vocabulary}, None, {"terms": len(vocabulary)})


def _sentiment(given: StepInput, options: SentimentOptions) -> Result:
    summaries = Summaries(given.documents, options)
    result = Result(
        {"documents": summaries.scorer.table().drop(*text_columns(given.documents))}, summed=COVERAGE
    )
    if summaries.scorer.word_list or options.by or options.top:
        result.tables["words"] = summaries.words()
    if options.by:
        result.derived["groups"] = summaries.groups
    if summaries.over:
        result.derived["arcs"] = summaries.arcs
    return result


def _topics(given: StepInput, options: TopicOptions) -> Result:
    tokens = given.kept(given.tokens(options))
    model = fit_topics(tokens, options)
    tables = {
        "summary": model.summary_table(),
        "topic_terms": model.topic_terms_table(),
        "documents": model.results_for(tokens, TransformOptions()),
    }
    facts = {"terms": len(model.terms), "beta": model.beta, **model.details["fit"]}
    return Result(tables, model, facts, TOKEN_COUNTS)


def _apply(given: StepInput, options: ApplyOptions) -> Result:
    sources = given.sources
    model = sources.models.get(options.model) or load_model(sources.rows.sparkSession, options.model)
    settled = model.with_fitted_columns(options, sources.rows)
    # The model's patterns clean each work before it is split, as they did in the fit.
    fitted = {
        "text": settled.text,
        "id": settled.id,
        "language": model.rules.language if model.rules else "en",
    }
    remove = tuple(dict.fromkeys([*model.removes, *given.preparation.remove]))
    given.preparation = given.preparation.model_copy(update={**fitted, "remove": remove})
    source = TokenSource.for_model(given.documents, model.rules, model.removes, settled.text)
    tokens = given.kept(Tokens(given.documents, source))
    if not isinstance(model, TfIdfModel):
        return Result({"documents": model.results_for(tokens, settled)}, summed=TOKEN_COUNTS)
    statuses = status_table(tokens, model.terms["term"].combine_chunks())
    return Result({"documents": model.weights_for(tokens, settled), LEFT_OUT: statuses}, summed=TOKEN_COUNTS)


STEPS = {
    "ingest": Definition(_ingest, ("documents", LEFT_OUT, "duplicates")),
    "tokenize": Definition(_tokenize, ("documents",)),
    "stop-words": Definition(_stop_words, ("suggestions", LEFT_OUT)),
    "phrases": Definition(_phrases, ("phrases", LEFT_OUT)),
    "count": Definition(_count, ("counts", LEFT_OUT)),
    "tf-idf": Definition(_tf_idf, ("weights", LEFT_OUT, "model", RESCUED_MODEL)),
    "distinctive": Definition(_distinctive, ("terms", LEFT_OUT)),
    "pairs": Definition(_pairs, ("pairs", LEFT_OUT)),
    "matrix": Definition(_matrix, ("documents", "vocabulary")),
    "sentiment": Definition(_sentiment, ("documents", "words", "groups", "arcs")),
    "topics": Definition(_topics, ("summary", "topic_terms", "documents", "model", RESCUED_MODEL)),
    "apply": Definition(_apply, ("documents", LEFT_OUT)),
}
