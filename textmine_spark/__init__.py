"""Text mining as Spark batch jobs.

Names load on first use, so that the command can check its settings before Spark and Numba are imported.
"""

from textmine_spark.errors import InputError, RunError, SettingsError, TextmineError
from textmine_spark.version import __version__
lazy from textmine_spark.batch.runner import run
lazy from textmine_spark.batch.session import start_spark
lazy from textmine_spark.classifying.functions import Classifier, classify
lazy from textmine_spark.classifying.model import ClassifierModel
lazy from textmine_spark.corpus.tokenize import tokenize
lazy from textmine_spark.embeddings.estimator import Word2Vec
lazy from textmine_spark.embeddings.model import Word2VecModel
lazy from textmine_spark.exports.exporting import export
lazy from textmine_spark.findings.functions import choose_k, compare, describe, effects, judge, wording
lazy from textmine_spark.preparing.documents import prepare
lazy from textmine_spark.reading.corpus import read_corpus
lazy from textmine_spark.report.building import build_report
lazy from textmine_spark.saved import apply, load_model
lazy from textmine_spark.searching.hits import search
lazy from textmine_spark.sentiments.scores import sentiment
lazy from textmine_spark.sentiments.summaries import sentiment_arcs, sentiment_groups, sentiment_words
lazy from textmine_spark.storage.published import read_table
lazy from textmine_spark.terms.counts import count
lazy from textmine_spark.terms.distinctive import distinctive
lazy from textmine_spark.terms.matrix import matrix
lazy from textmine_spark.terms.pairs import pairs
lazy from textmine_spark.terms.suggestions import phrases, stop_words
lazy from textmine_spark.terms.tf_idf import TfIdf, TfIdfModel, tf_idf
lazy from textmine_spark.topics.lda import LDA
lazy from textmine_spark.topics.model import LDAModel

__all__ = [
    "LDA",
    "Classifier",
    "ClassifierModel",
    "InputError",
    "LDAModel",
    "RunError",
    "SettingsError",
    "TextmineError",
    "TfIdf",
    "TfIdfModel",
    "Word2Vec",
    "Word2VecModel",
    "__version__",
    "apply",
    "build_report",
    "choose_k",
    "classify",
    "compare",
    "count",
    "describe",
    "distinctive",
    "effects",
    "export",
    "judge",
    "load_model",
    "matrix",
    "pairs",
    "phrases",
    "prepare",
    "read_corpus",
    "read_table",
    "run",
    "search",
    "sentiment",
    "sentiment_arcs",
    "sentiment_groups",
    "sentiment_words",
    "start_spark",
    "stop_words",
    "tf_idf",
    "tokenize",
    "wording",
]
