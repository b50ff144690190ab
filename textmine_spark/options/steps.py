"""The steps, by their public names."""

from typing import Annotated, Literal

from textmine_spark.options.base import AnyCase, Listed, Location
from textmine_spark.options.terms import CountOptions, TfIdfOptions
from textmine_spark.options.text import ColumnOptions, TokenOptions
from textmine_spark.options.topics import TopicOptions


class SentimentOptions(ColumnOptions):
    """Score each document's sentiment, from -1 to 1."""

    lexicon: Annotated[Literal["vader"], AnyCase] = "vader"
    """The lexicon and its rules."""

    exact: bool = False
    """Give vaderSentiment 3.3.2's own numbers: no mended typography, and no sentences."""


class TransformOptions(ColumnOptions):
    by: Annotated[tuple[str, ...], Listed] = ()
    """For a tf-idf model, the columns to group by. Default: those that it was fitted by."""


class ApplyOptions(TransformOptions):
    """Apply a saved topic model or tf-idf model to new documents."""

    model: Location
    """A model's folder, such as `results/topics/model`. In a pipeline, also an earlier step's name."""


STEP_OPTIONS: dict[str, type[ColumnOptions]] = {
    "tokenize": TokenOptions,
    "count": CountOptions,
    "tf-idf": TfIdfOptions,
    "sentiment": SentimentOptions,
    "topics": TopicOptions,
    "apply": ApplyOptions,
}
