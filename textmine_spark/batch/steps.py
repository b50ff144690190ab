"""Each step as the runner sees it: from the input and its options, to named tables and perhaps a model."""

from functools import partial
from typing import Any

from textmine_spark.batch.learning_steps import LEARNING_STEPS
from textmine_spark.batch.results import LEFT_OUT, RESCUED_MODEL, Definition, Result
from textmine_spark.batch.sources import StepInput
from textmine_spark.batch.topic_steps import TOPIC_STEPS
from textmine_spark.classifying.model import ClassifierModel
from textmine_spark.corpus.columns import find_column
from textmine_spark.corpus.documents import statuses_of_texts, text_columns
from textmine_spark.corpus.phrases import find_phrases
from textmine_spark.corpus.tokenize import token_table
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.units import grouping_columns, units_by
from textmine_spark.options import findings, terms
from textmine_spark.options.formulas import parse_formula
from textmine_spark.options.sentiment import SentimentOptions
from textmine_spark.options.steps import ApplyOptions, IngestOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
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
from textmine_spark.topics.model import LDAModel
from textmine_spark.views.sentiments import of_sentiment


def check_columns(given: StepInput, options: ColumnOptions) -> None:
    """Find a missing column before any step has spent time."""
    if isinstance(options, ApplyOptions | findings.LabelOptions | findings.ExportOptions):
        return
    # Stored shares have no text, and a stored model tells where it is. Neither waits for a fit.
    model = getattr(options, "model", None)
    if model in given.sources.models or (isinstance(options, findings.ShareOptions) and not model):
        return
    documents = given.documents
    if isinstance(options, TokenOptions):
        grouping_columns(tokens := given.tokens(options), getattr(options, "by", ()))
        chosen_terms(getattr(options, "terms", ()), tokens)
    named = [(option, getattr(options, option, None)) for option in ("over", "label", "split")]
    named += [("by", name) for name in getattr(options, "by", ())]
    if isinstance(options, findings.EffectOptions):
        named += [("formula", variable.column) for variable in parse_formula(options.formula).variables]
    for option, name in named:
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
    result.viewer = partial(of_sentiment, summaries)
    if summaries.scorer.word_list or options.by or options.top:
        result.tables["words"] = summaries.words()
    if options.by:
        result.derived["groups"] = summaries.groups
    if summaries.arc:
        result.derived["arcs"] = summaries.arcs
    return result


def _apply(given: StepInput, options: ApplyOptions) -> Result:
    model = given.sources.models[options.model]
    tokens = given.tokens_for(model, options)
    if isinstance(model, ClassifierModel):
        return Result({"documents": model.table_for(tokens, options)}, summed=TOKEN_COUNTS)
    tokens = given.kept(tokens)
    if isinstance(model, LDAModel):
        return Result({"documents": model.table_for(tokens, options)}, summed=TOKEN_COUNTS)
    if not isinstance(model, TfIdfModel):
        return Result({"documents": model.results_for(tokens, options)}, summed=TOKEN_COUNTS)
    statuses = status_table(tokens, model.terms["term"].combine_chunks())
    return Result({"documents": model.weights_for(tokens, options), LEFT_OUT: statuses}, summed=TOKEN_COUNTS)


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
    **TOPIC_STEPS,
    **LEARNING_STEPS,
    "apply": Definition(_apply, ("documents", LEFT_OUT, "drift")),
}
