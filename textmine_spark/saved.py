"""Saved models of any kind."""

from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from textmine_spark.classifying.model import ClassifierModel
from textmine_spark.corpus.models import TokenModel
from textmine_spark.embeddings.model import Word2VecModel
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.steps import TransformOptions
from textmine_spark.storage.models import Stored
from textmine_spark.terms.tf_idf import TfIdfModel
from textmine_spark.topics.model import LDAModel

_CLASS_OF: dict[str, type[TokenModel]] = {
    model.kind: model for model in (LDAModel, TfIdfModel, ClassifierModel, Word2VecModel)
}


def load_model(spark: SparkSession, path: str | Path) -> TokenModel:
    """Load whichever model the folder holds."""
    stored = Stored.read(spark, path)
    if stored.kind not in _CLASS_OF:
        raise InputError(
            f"{path} holds a {stored.kind} model, unknown to this release. Upgrade textmine-spark."
        )
    return _CLASS_OF[stored.kind].from_stored(stored)


@takes(TransformOptions)
def apply(documents: DataFrame, model: TokenModel | str | Path, **options: Any) -> DataFrame:
    """Give new documents their results, under a model or the folder that it is saved in."""
    checked = TransformOptions.check(options)
    loaded = model if isinstance(model, TokenModel) else load_model(SparkSession.active(), model)
    return loaded.apply_to(documents, checked)
