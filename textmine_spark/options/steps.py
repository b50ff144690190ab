"""The steps, by their public names."""

from typing import Annotated

from textmine_spark.errors import SettingsError
from textmine_spark.options import findings
from textmine_spark.options.base import Listed, Location
from textmine_spark.options.classifying import ClassifyOptions
from textmine_spark.options.embeddings import EmbedOptions
from textmine_spark.options.searching import SearchOptions
from textmine_spark.options.sentiment import SentimentOptions
from textmine_spark.options.terms import (
    CountOptions,
    DistinctiveOptions,
    MatrixOptions,
    PairOptions,
    PhraseOptions,
    SuggestionOptions,
    TfIdfOptions,
)
from textmine_spark.options.text import ColumnOptions, LanguageOptions, TokenOptions
from textmine_spark.options.topics import ChooseKOptions, TopicOptions


class IngestOptions(LanguageOptions, ColumnOptions):
    """Write the input as a Parquet corpus."""


class TransformOptions(ColumnOptions):
    by: Annotated[tuple[str, ...], Listed] = ()
    """For a tf-idf model, the columns to group by. Default: those that it was fitted by."""

    def refuse_groups(self, kind: str) -> None:
        if self.by:
            raise SettingsError(f"Option 'by' is for a tf-idf model, not a {kind} one.")


class ApplyOptions(TransformOptions):
    """Apply a saved model to new documents: topics, a classifier, word vectors or tf-idf."""

    model: Location
    """A model's folder, such as `results/topics/model`. In a pipeline, also an earlier step's name."""


STEP_OPTIONS: dict[str, type[ColumnOptions]] = {
    "ingest": IngestOptions,
    "tokenize": TokenOptions,
    "stop-words": SuggestionOptions,
    "phrases": PhraseOptions,
    "count": CountOptions,
    "tf-idf": TfIdfOptions,
    "distinctive": DistinctiveOptions,
    "pairs": PairOptions,
    "matrix": MatrixOptions,
    "sentiment": SentimentOptions,
    "topics": TopicOptions,
    "choose-k": ChooseKOptions,
    "describe": findings.DescribeOptions,
    "label": findings.LabelOptions,
    "judge": findings.JudgeOptions,
    "effects": findings.EffectOptions,
    "wording": findings.WordingOptions,
    "compare": findings.CompareOptions,
    "classify": ClassifyOptions,
    "embed": EmbedOptions,
    "search": SearchOptions,
    "export": findings.ExportOptions,
    "apply": ApplyOptions,
}
