"""The document-term matrix, as Spark ML's vectors."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import DataFrame
from pyspark.sql.types import StructField, StructType

from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.corpus.units import document_units
from textmine_spark.corpus.vectors import count_vectors
from textmine_spark.corpus.vocabulary import TermIndex, build_vocabulary, require_terms
from textmine_spark.options.base import takes
from textmine_spark.options.terms import MatrixOptions
from textmine_spark.text.token_lists import TokenLists


@takes(MatrixOptions)
def matrix(documents: DataFrame, **options: Any) -> tuple[DataFrame, list[str]]:
    """Returns the documents with a vector of `features` in place of their text, and each index's term."""
    checked = MatrixOptions.check(options)
    vectors, terms = matrix_tables(KeptTokens(tokens_of(documents, checked)), checked)
    return vectors, terms["term"].to_pylist()


def matrix_tables(tokens: KeptTokens, options: MatrixOptions) -> tuple[DataFrame, pa.Table]:
    vocabulary = require_terms(build_vocabulary(document_units(tokens), options))
    index, size = tokens.spark.sparkContext.broadcast(TermIndex(vocabulary.terms)), len(vocabulary)
    features = StructField("features", VectorUDT(), metadata={"ml_attr": {"num_attrs": size}})
    vectors = tokens.described(lambda lists: _vectors(lists, index.value), StructType([STATUS, features]))
    return vectors, vocabulary.table.add_column(0, "index", [np.arange(size, dtype=np.int32)])


def _vectors(lists: TokenLists, index: TermIndex) -> list[pa.Array]:
    vectors, known = count_vectors(lists, index)
    return [lists.statuses(known), vectors]
