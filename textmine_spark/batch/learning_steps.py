"""The steps that classify, embed and search. They load lazily, with SciPy and scikit-learn."""

from textmine_spark.batch.results import LEFT_OUT, RESCUED_MODEL, Definition, Result
from textmine_spark.batch.sources import StepInput
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.options.classifying import ClassifyOptions
from textmine_spark.options.embeddings import EmbedOptions
from textmine_spark.options.searching import SearchOptions
from textmine_spark.storage.published import Table
from textmine_spark.terms.chosen import chosen_terms
from textmine_spark.terms.counts import status_table
from textmine_spark.topics.model import LDAModel
lazy from textmine_spark.classifying.coding import classify_documents
lazy from textmine_spark.embeddings.sentences import in_sentences
lazy from textmine_spark.embeddings.training import fit_vectors
lazy from textmine_spark.searching.hits import hit_table


def _tokens(given: StepInput, options: ClassifyOptions | SearchOptions) -> tuple[Tokens, LDAModel | None]:
    if not options.model:
        return given.tokens(options), None
    topics = LDAModel.given(given.sources.models[options.model])
    return given.tokens_for(topics, options), topics


def _classify(given: StepInput, options: ClassifyOptions) -> Result:
    tokens, topics = _tokens(given, options)
    coded = classify_documents(tokens, options, topics)
    return Result({**coded.tables, LEFT_OUT: coded.statuses}, coded.model, coded.facts)


def _embed(given: StepInput, options: EmbedOptions) -> Result:
    tokens = given.kept(in_sentences(given.tokens(options)))
    model = fit_vectors(tokens, options)
    tables: dict[str, Table] = {
        "vectors": model.vectors_table(),
        "neighbours": model.neighbours_table(chosen_terms(options.terms, tokens), options.top),
        LEFT_OUT: status_table(tokens, model.terms["term"].combine_chunks()),
    }
    return Result(tables, model, {"terms": len(model.terms), **model.details["fit"]})


def _search(given: StepInput, options: SearchOptions) -> Result:
    tokens, topics = _tokens(given, options)
    tokens = given.kept(tokens)
    statuses = status_table(tokens, topics.terms["term"].combine_chunks() if topics else None)
    return Result({"hits": hit_table(tokens, options, topics), LEFT_OUT: statuses})


_CLASSIFIED = ("predictions", "metrics", "folds", "classes", "confusion", "terms", "split")
LEARNING_STEPS = {
    "classify": Definition(_classify, (*_CLASSIFIED, LEFT_OUT, "model", RESCUED_MODEL)),
    "embed": Definition(_embed, ("vectors", "neighbours", LEFT_OUT, "model", RESCUED_MODEL)),
    "search": Definition(_search, ("hits", LEFT_OUT)),
}
