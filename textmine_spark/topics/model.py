"""A fitted topic model and its tables."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.errors import SettingsError
from textmine_spark.options.steps import TransformOptions
from textmine_spark.topics.inference import SCHEMA, Inference
from textmine_spark.topics.weights import TopicWeights


class LDAModel(TokenModel):
    """Topics numbered from 0, largest first. `transform` adds each document's `topic` and `shares`."""

    kind = "topics"

    @cached_property
    def weights(self) -> TopicWeights:
        return TopicWeights.from_table(self.terms, self.alpha, self.beta)

    @property
    def k(self) -> int:
        return len(self.alpha)

    @property
    def alpha(self) -> list[float]:
        """The fitted prior on a document's topics."""
        return self.details["alpha"]

    @property
    def beta(self) -> float:
        """The fitted prior on a topic's terms."""
        return self.details["beta"]

    def topic_terms(self) -> DataFrame:
        """`topic`, `term` and `probability`, without the pairs that hold only smoothing."""
        return SparkSession.active().createDataFrame(self.topic_terms_table())

    def summary(self) -> DataFrame:
        """`topic`, its `share` of the tokens, `top_terms`, `coherence` and `alpha`."""
        return SparkSession.active().createDataFrame(self.summary_table())

    def topic_terms_table(self) -> pa.Table:
        weights, ranking = self.weights, self.weights.ranking
        return pa.table(
            {
                "topic": weights.topics[ranking],
                "term": self.terms["term"].take(weights.words[ranking]),
                "probability": weights.probabilities[ranking],
            }
        )

    def summary_table(self) -> pa.Table:
        top_words = self.weights.top_words(self.details["settings"]["top_terms"])
        bounds = np.cumsum([0, *map(len, top_words)], dtype=np.int32)
        top_terms = self.terms["term"].combine_chunks().take(np.concatenate(top_words))
        return pa.table(
            {
                "topic": np.arange(self.k, dtype=np.int32),
                "share": self.weights.sizes / self.weights.sizes.sum(),
                "top_terms": pa.ListArray.from_arrays(bounds, top_terms),
                "coherence": pa.array(self.details["coherence"], pa.float64()),
                "alpha": self.alpha,
            }
        )

    def results_for(self, tokens: Tokens, options: TransformOptions) -> DataFrame:
        if options.by:
            raise SettingsError("Option 'by' is for a tf-idf model; this is a topic model.")
        # The copy leaves behind what the weights have cached.
        inference = Inference(TermIndex(self.terms["term"].combine_chunks()), replace(self.weights))
        shared = tokens.spark.sparkContext.broadcast(inference)
        return tokens.described(lambda lists: shared.value.describe(lists), SCHEMA)
