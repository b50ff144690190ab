"""Text mining as Spark batch jobs.

Names load on first use, so that the command can check its settings before Spark and Numba are imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textmine_spark.errors import InputError, SettingsError, TextmineError
from textmine_spark.version import __version__

if TYPE_CHECKING:
    from textmine_spark.batch.runner import run
    from textmine_spark.batch.session import start_spark
    from textmine_spark.corpus.tokenize import tokenize
    from textmine_spark.preparing.documents import prepare
    from textmine_spark.reading.corpus import read_corpus
    from textmine_spark.saved import apply, load_model
    from textmine_spark.sentiments.scores import sentiment
    from textmine_spark.sentiments.summaries import sentiment_arcs, sentiment_groups, sentiment_words
    from textmine_spark.storage.published import read_table
    from textmine_spark.terms.counts import count
    from textmine_spark.terms.distinctive import distinctive
    from textmine_spark.terms.matrix import matrix
    from textmine_spark.terms.pairs import pairs
    from textmine_spark.terms.suggestions import phrases, stop_words
    from textmine_spark.terms.tf_idf import TfIdf, TfIdfModel, tf_idf
    from textmine_spark.topics.lda import LDA
    from textmine_spark.topics.model import LDAModel

_MODULE_OF = {
    "LDA": "topics.lda",
    "LDAModel": "topics.model",
    "TfIdf": "terms.tf_idf",
    "TfIdfModel": "terms.tf_idf",
    "apply": "saved",
    "count": "terms.counts",
    "distinctive": "terms.distinctive",
    "load_model": "saved",
    "matrix": "terms.matrix",
    "pairs": "terms.pairs",
    "phrases": "terms.suggestions",
    "prepare": "preparing.documents",
    "read_corpus": "reading.corpus",
    "read_table": "storage.published",
    "run": "batch.runner",
    "sentiment": "sentiments.scores",
    "sentiment_arcs": "sentiments.summaries",
    "sentiment_groups": "sentiments.summaries",
    "sentiment_words": "sentiments.summaries",
    "start_spark": "batch.session",
    "stop_words": "terms.suggestions",
    "tf_idf": "terms.tf_idf",
    "tokenize": "corpus.tokenize",
}

__all__ = [
    "LDA",
    "InputError",
    "LDAModel",
    "SettingsError",
    "TextmineError",
    "TfIdf",
    "TfIdfModel",
    "__version__",
    "apply",
    "count",
    "distinctive",
    "load_model",
    "matrix",
    "pairs",
    "phrases",
    "prepare",
    "read_corpus",
    "read_table",
    "run",
    "sentiment",
    "sentiment_arcs",
    "sentiment_groups",
    "sentiment_words",
    "start_spark",
    "stop_words",
    "tf_idf",
    "tokenize",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'textmine_spark' has no attribute '{name}'")
    return getattr(import_module(f"textmine_spark.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
