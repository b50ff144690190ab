"""Word vectors from Python."""

from pyspark.sql import DataFrame

from textmine_spark.corpus.estimators import OptionsEstimator
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.embeddings.model import Word2VecModel
from textmine_spark.embeddings.sentences import in_sentences
from textmine_spark.embeddings.training import fit_vectors
from textmine_spark.options.embeddings import VectorOptions


class Word2Vec(OptionsEstimator, options=VectorOptions):
    """Learn a vector for each term from the sentences that it is in."""

    def _fit(self, dataset: DataFrame) -> Word2VecModel:
        options = self._options()
        tokens = KeptTokens(in_sentences(tokens_of(dataset, options)))
        try:
            return fit_vectors(tokens, options)
        finally:
            tokens.release()
