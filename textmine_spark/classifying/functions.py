"""Classifiers from Python."""

from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.classifying.coding import classify_documents, fit_classifier
from textmine_spark.classifying.model import ClassifierModel
from textmine_spark.corpus.estimators import OptionsEstimator
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.options.base import checked_beside_model, takes
from textmine_spark.options.classifying import ClassifyOptions, LearningOptions
from textmine_spark.storage.frames import as_frames
from textmine_spark.topics.model import LDAModel


class Classifier(OptionsEstimator, options=LearningOptions):
    """Learn from all labelled documents, without a test."""

    def _fit(self, dataset: DataFrame) -> ClassifierModel:
        options = self._options()
        return fit_classifier(tokens_of(dataset, options), options)


@takes(ClassifyOptions)
def classify(
    documents: DataFrame, model: LDAModel | str | Path | None = None, **options: Any
) -> tuple[dict[str, DataFrame], ClassifierModel]:
    """Returns the step's tables by name, and the classifier."""
    given = checked_beside_model(ClassifyOptions, model, options)
    topics = None if model is None else LDAModel.given(model)
    tokens = topics.tokens_in(documents, given) if topics else tokens_of(documents, given)
    coded = classify_documents(tokens, given, topics)
    return as_frames(coded.tables), coded.model
