"""How often each term occurs, and which documents had none to count."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import LongType, StructField, StructType

from textmine_spark.corpus.columns import names_beside
from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.corpus.units import grouping_columns, term_counts
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.options.base import takes
from textmine_spark.options.terms import CountOptions


@takes(CountOptions)
def count(documents: DataFrame, **options: Any) -> DataFrame:
    """Count each term. Returns the `by` columns, `term` and `n`."""
    checked = CountOptions.check(options)
    return count_table(Tokens.of(documents, checked), checked)


def count_table(tokens: Tokens, options: CountOptions) -> DataFrame:
    names, ours = grouping_columns(tokens, options.by), ["term", "n"]
    return term_counts(tokens, names).toDF(*names_beside(names, ours), *ours)


def status_table(tokens: Tokens, vocabulary: pa.Array | None = None) -> DataFrame:
    """Each document's `id`, `status`, `known_tokens` and `unknown_tokens`."""
    index = None if vocabulary is None else tokens.spark.sparkContext.broadcast(TermIndex(vocabulary))
    counted = [StructField(name, LongType()) for name in ("known_tokens", "unknown_tokens")]
    schema = StructType([tokens.fields["id"], STATUS, *counted])

    def describe(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (ids,), lists in batches:
            known = np.diff(index.value.known(lists)[1]) if index else lists.lengths
            yield pa.record_batch([ids, lists.statuses(known), known, lists.lengths - known], schema.names)

    return tokens.map(describe, schema, ["id"])
