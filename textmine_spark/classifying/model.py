"""A fitted classifier, which codes documents from their raw text."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import ArrayType, FloatType, LongType, StructField, StructType
lazy from scipy import sparse

from textmine_spark.classifying.scorers import Linear, Scorer, Tree, softmax
from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.token_source import OtherCut
from textmine_spark.corpus.tokens import Describe, Tokens, TokensWithoutText
from textmine_spark.corpus.vocabulary import GramIndex, TermIndex
from textmine_spark.corpus.weighting import count_matrix, per_word, unit_tf_idf
from textmine_spark.options.steps import TransformOptions
from textmine_spark.storage.computed import Computed
from textmine_spark.storage.packing import list_rows, rows_of_lists
from textmine_spark.text.rules import TextRules
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.model import LDAModel

_TOPIC_WORDS = 5


class ClassifierModel(TokenModel):
    """`transform` adds each document's `predicted` label, its `probability`, and all `probabilities`."""

    kind = "classifier"

    @property
    def classes(self) -> list[Any]:
        """The labels, in the order of `probabilities`."""
        return self.details["classes"]

    @cached_property
    def topics(self) -> LDAModel | None:
        """The topic model whose shares are the features, if they are not tf-idf weights."""
        return LDAModel(self.terms, self.rules, self.details["topics"]) if "topics" in self.details else None

    @cached_property
    def scorer(self) -> Scorer:
        arrays = {name: np.array(values) for name, values in self.details["scorer"].items()}
        if "threshold" in arrays:
            return Tree(**arrays)
        weights = (
            arrays["weights"] if self.topics else rows_of_lists(self.terms["weights"], len(self.classes))
        )
        return Linear(weights.astype(np.float32), arrays["bias"].astype(np.float32), arrays["sharpness"])

    @classmethod
    def of(
        cls, scorer: Scorer, terms: pa.Table, rules: TextRules | None, details: dict[str, Any]
    ) -> ClassifierModel:
        """A weight for each term goes into the table of terms, and smaller arrays into the details."""
        arrays = asdict(scorer)
        if isinstance(scorer, Linear) and "topics" not in details:
            terms = terms.append_column("weights", list_rows(arrays.pop("weights")))
        return cls(terms, rules, {**details, "scorer": {name: own.tolist() for name, own in arrays.items()}})

    def telling_terms(self, top: int = 20) -> DataFrame:
        """`label`, `rank`, `term` and `weight`: what speaks most for each label."""
        return SparkSession.active().createDataFrame(self.telling_terms_table(top))

    def glimpse(self) -> pa.Table:
        return self.telling_terms_table(10).group_by("label", use_threads=False).aggregate([("term", "list")])

    def telling_terms_table(self, top: int) -> pa.Table:
        names = self._feature_names()
        evidence = self.scorer.evidence(len(names)).T
        best = np.array([np.argsort(-own, kind="stable")[:top] for own in evidence])
        labels, ranks = np.nonzero(np.take_along_axis(evidence, best, axis=1) > 0)
        return pa.table(
            {
                "label": self._class_array().take(labels),
                "rank": (ranks + 1).astype(np.int32),
                "term": names.take(best[labels, ranks]),
                "weight": evidence[labels, best[labels, ranks]].astype(np.float64),
            }
        )

    def results_for(self, tokens: Tokens, options: TransformOptions) -> DataFrame:
        tokens, describe, schema = self._coding(tokens, options)
        return tokens.described(describe, schema)

    def table_for(self, tokens: Tokens, options: TransformOptions) -> Computed | DataFrame:
        """The results without the text, to be written."""
        tokens, describe, schema = self._coding(tokens, options)
        return TokensWithoutText(tokens.documents, tokens.source).computed(describe, schema)

    def _coding(self, tokens: Tokens, options: TransformOptions) -> tuple[Tokens, Describe, StructType]:
        options.refuse_groups(self.kind)
        source, classes = tokens.source, self._class_array()
        # Spelling out every n-gram would take most of the time. A custom token may itself hold a space.
        rules = None if source.ready else source.rules
        looks_up_grams = rules and rules.ngrams != (1,) and not rules.token_pattern
        index = (GramIndex if looks_up_grams else TermIndex)(self.terms["term"].combine_chunks())
        features = (
            Inference(index, replace(self.topics.weights))
            if self.topics
            else per_word(self.terms["idf"].to_numpy(), index.terms)
        )
        coder = tokens.spark.sparkContext.broadcast(_Coder(index, features, self.scorer, classes))
        if looks_up_grams:
            cut = OtherCut(
                source.column,
                False,
                rules,
                cut=lambda texts: source.read_knowing(texts, cast(GramIndex, coder.value.index).grams),
            )
            tokens = Tokens(tokens.documents, cut)
        fields = [
            STATUS,
            StructField("predicted", from_arrow_type(classes.type)),
            StructField("probability", FloatType()),
            StructField("probabilities", ArrayType(FloatType())),
            *(StructField(name, LongType()) for name in ("known_tokens", "unknown_tokens")),
        ]
        return tokens, lambda lists: coder.value.describe(lists), StructType(fields)

    def _class_array(self) -> pa.Array:
        return pa.array(self.classes, pa.type_for_alias(self.details["label_type"]))

    def _feature_names(self) -> pa.Array:
        if not self.topics:
            return self.terms["term"].combine_chunks()
        words = (
            self.terms["term"].take(own).to_pylist() for own in self.topics.weights.top_words(_TOPIC_WORDS)
        )
        named = enumerate(zip(self.topics.labels, words, strict=True))
        return pa.array(f"topic {topic}: {label or ' '.join(own)}" for topic, (label, own) in named)


def predictions(probabilities: np.ndarray, has_result: np.ndarray, classes: pa.Array) -> list[pa.Array]:
    """`predicted`, `probability` and `probabilities`, which are null without a result."""
    rounded = probabilities.astype(np.float32)
    return [
        classes.take(pa.array(rounded.argmax(axis=1), mask=~has_result)),
        pa.array(rounded.max(axis=1), mask=~has_result),
        list_rows(rounded[has_result], has_result),
    ]


@dataclass
class _Coder:
    index: TermIndex
    # What finds topic shares, or each term's idf.
    features: Inference | np.ndarray
    scorer: Scorer
    classes: pa.Array

    def describe(self, lists: TokenLists) -> list[pa.Array]:
        counts = count_matrix(lists, self.index)
        known = counts.sum(axis=1)
        if isinstance(self.features, Inference):
            features = sparse.csr_array(np.sqrt(self.features.share_rows(lists)[1]))
        else:
            features = unit_tf_idf(counts, self.features)
        coded = predictions(softmax(self.scorer.scores(features)), known > 0, self.classes)
        return [lists.statuses(known), *coded, pa.array(known), pa.array(lists.lengths - known)]
