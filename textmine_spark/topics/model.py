"""A fitted topic model and its tables."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import column, look_up
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.errors import InputError
from textmine_spark.options.steps import TransformOptions
from textmine_spark.storage.computed import Computed
from textmine_spark.topics.inference import SCHEMA, Inference
from textmine_spark.topics.weights import TopicWeights

_MOST_TOPICS_FOR_ARROW = 256


class LDAModel(TokenModel):
    """Topics numbered from 0, largest first. `transform` adds each document's `topic` and `shares`."""

    kind = "topics"

    @classmethod
    def given(cls, model: object) -> LDAModel:
        """A topic model, from itself or from the folder that it is saved in."""
        if isinstance(model, str | Path):
            return cls.load(str(model))
        if not isinstance(model, cls):
            raise InputError(
                f"This needs a topic model, not a {getattr(model, 'kind', type(model).__name__)} one."
            )
        return model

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

    @property
    def labels(self) -> list[str | None]:
        """Your own label for each topic, where it has one."""
        return self.details.get("labels") or [None] * self.k

    @cached_property
    def fingerprint(self) -> str:
        """Equal for equal topics, whatever their labels."""
        return hashlib.sha256(self.weights.topics.tobytes() + self.weights.weights.tobytes()).hexdigest()[:16]

    def glimpse(self) -> pa.Table:
        return labelled(self.summary_table(), self).drop_columns("alpha")

    @property
    def held_out(self) -> float:
        """The share of the passages that the fit did not see."""
        return self.details["settings"].get("hold_out") or 0.0

    def with_labels(self, labels: Mapping[Any, str | None]) -> LDAModel:
        """A copy with these topics labelled. None takes a label away."""
        merged = list(self.labels)
        for topic, label in labels.items():
            if not (str(topic).isdecimal() and int(topic) < self.k):
                raise InputError(
                    f"There is no topic '{topic}' to label. They are numbered 0 to {self.k - 1}."
                )
            merged[int(topic)] = str(label or "").strip() or None
        return LDAModel(self.terms, self.rules, {**self.details, "labels": merged})

    def topic_terms(self) -> DataFrame:
        """`topic`, `term` and `probability`, without the pairs that hold only smoothing."""
        return SparkSession.active().createDataFrame(self.topic_terms_table())

    def summary(self) -> DataFrame:
        """`topic`, its `share` of the tokens, `top_terms`, `coherence` and `alpha`."""
        return SparkSession.active().createDataFrame(labelled(self.summary_table(), self))

    def topic_terms_table(self) -> pa.Table:
        weights, ranking = self.weights, self.weights.ranking
        return pa.table(
            {
                "topic": weights.topics[ranking],
                "term": self.terms["term"].take(weights.words[ranking]),
                "probability": weights.probabilities[ranking],
            }
        )

    def trace_table(self) -> dict[str, pa.Table]:
        """`trace`, where the engine keeps one."""
        trace = self.details["fit"].get("trace")
        return (
            {"trace": pa.table({"sweep": np.arange(1, len(trace) + 1), "log_likelihood": trace})}
            if trace
            else {}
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
        options.refuse_groups(self.kind)
        shared = self.broadcast(tokens.spark)
        return tokens.described(lambda lists: shared.value.describe(lists), SCHEMA)

    def table_for(self, tokens: KeptTokens, options: TransformOptions) -> Computed | DataFrame:
        """The results, to be written. Arrow holds a whole batch of shares, so it takes only so many."""
        if self.k > _MOST_TOPICS_FOR_ARROW:
            return self.results_for(tokens, options)
        options.refuse_groups(self.kind)
        shared = self.broadcast(tokens.spark)
        return tokens.computed(lambda lists: shared.value.describe(lists), SCHEMA)

    def broadcast(self, spark: SparkSession) -> Broadcast:
        # The copy leaves behind what the weights have cached.
        inference = Inference(TermIndex(self.terms["term"].combine_chunks()), replace(self.weights))
        return spark.sparkContext.broadcast(inference)


def labelled(table: Any, model: LDAModel | None) -> Any:
    """With `topic_label` after `topic`, if the model has labels and the table has topics."""
    names = table.column_names if isinstance(table, pa.Table) else table.columns
    if not (model and any(model.labels) and "topic" in names) or look_up(names, "topic_label"):
        return table
    place = names.index("topic") + 1
    if isinstance(table, pa.Table):
        return table.add_column(
            place, "topic_label", pa.array(model.labels, pa.string()).take(table["topic"])
        )
    label = F.get(F.lit(model.labels).cast("array<string>"), F.col("topic")).alias("topic_label")
    return table.select(*map(column, names[:place]), label, *map(column, names[place:]))
