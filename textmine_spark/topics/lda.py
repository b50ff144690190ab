"""Fitting a topic model, with either engine."""

from functools import partial

import numpy as np
from pyspark.sql import DataFrame

from textmine_spark.corpus.estimators import OptionsEstimator
from textmine_spark.corpus.models import fitted_settings
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.corpus.units import document_units
from textmine_spark.corpus.vocabulary import TermIndex, Vocabulary, build_vocabulary, require_terms
from textmine_spark.errors import InputError
from textmine_spark.options.topics import TopicOptions
from textmine_spark.storage.task_faults import despite_lost_executors
from textmine_spark.topics.coherence import TOP_TERMS, npmi_by_document
from textmine_spark.topics.gibbs.checkpoints import Checkpoints
from textmine_spark.topics.gibbs.engine import Start, fit_gibbs
from textmine_spark.topics.held_out import mark_of_ids, training_part
from textmine_spark.topics.mllib import fit_mllib
from textmine_spark.topics.model import LDAModel
from textmine_spark.topics.refit import continuing, guide_from
from textmine_spark.topics.resources import require_room
from textmine_spark.topics.seeds import Seeds
from textmine_spark.topics.weights import TopicWeights


class LDA(OptionsEstimator, options=TopicOptions):
    """Latent Dirichlet allocation. `fit` takes documents with text, or with `tokens`."""

    def _fit(self, dataset: DataFrame) -> LDAModel:
        options = self._options()
        tokens = KeptTokens(tokens_of(dataset, options))
        try:
            return despite_lost_executors(fit_topics, tokens, options)
        finally:
            tokens.release()


def fit_topics(tokens: KeptTokens, options: TopicOptions, checkpoints: Checkpoints | None = None) -> LDAModel:
    earlier = LDAModel.given(options.start_from) if options.start_from else None
    options = continuing(earlier, options) if earlier else options
    return Training(tokens, options).fit(options, checkpoints, earlier)


class Training:
    """The tokens that a fit may see, and their vocabulary. Fits with fewer topics can share them."""

    def __init__(self, tokens: KeptTokens, options: TopicOptions) -> None:
        self._tokens = training_part(tokens, options.hold_out)
        self._ids = mark_of_ids(tokens) if options.hold_out else None
        self._vocabulary = _vocabulary(self._tokens, tokens.documents_with_tokens, options)
        if options.k > (terms := len(self._vocabulary)):
            raise InputError(f"k is {options.k:,}, but the vocabulary has only {terms:,} terms. Lower k.")
        require_room(terms, options.k)

    def fit(
        self, options: TopicOptions, checkpoints: Checkpoints | None = None, earlier: LDAModel | None = None
    ) -> LDAModel:
        tokens, vocabulary = self._tokens, self._vocabulary
        seeds = Seeds.of(options, tokens.source.rules, vocabulary.terms)
        term_counts, documents = vocabulary.table["n"].to_numpy(), vocabulary.units_with_tokens
        index = tokens.spark.sparkContext.broadcast(TermIndex(vocabulary.terms))
        try:
            start = Start(seeds, guide_from(earlier, vocabulary) if earlier else None, checkpoints)
            fit = partial(fit_gibbs, start=start) if options.engine == "gibbs" else fit_mllib
            estimate = fit(tokens, index, term_counts, documents, options)
        finally:
            index.destroy()
        order = np.arange(options.k) if earlier else estimate.order_by_size()
        weights, names = TopicWeights.of(estimate, order), earlier.labels if earlier else list(seeds.written)
        facts = estimate.facts | ({"started_from": earlier.fingerprint} if earlier else {})
        details = {
            # The seed words themselves, so that a refit does not need their file.
            "settings": fitted_settings(options, tokens)
            | {"seed_words": seeds.written or [], "start_from": None},
            "alpha": weights.alpha.tolist(),
            "beta": weights.beta,
            "coherence": npmi_by_document(tokens, vocabulary.terms, weights.top_words(TOP_TERMS), documents),
            "fit": facts,
            "ids": self._ids,
            "labels": [names[topic] if topic < len(names) else None for topic in order],
        }
        model = LDAModel(weights.beside(vocabulary.table), tokens.source.rules, details)
        model.weights = weights
        return model


def default_min_docs(documents: int) -> int:
    return 1 if documents < 200 else 2 if documents < 10_000 else 5


def _vocabulary(tokens: Tokens, documents: int, options: TopicOptions) -> Vocabulary:
    """Our own limit on rare terms gives way where it would leave too few."""
    units = document_units(tokens)
    if options.min_docs is None and (least := default_min_docs(documents)) > 1:
        limits = options.model_copy(update={"min_docs": least})
        if len(vocabulary := build_vocabulary(units, limits)) >= options.k:
            return vocabulary
    return require_terms(build_vocabulary(units, options))
