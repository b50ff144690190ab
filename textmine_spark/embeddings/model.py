"""Word vectors, their neighbours, and documents' mean vectors."""

import logging
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, FloatType, LongType, StructField, StructType

from textmine_spark.corpus.documents import STATUS
from textmine_spark.corpus.models import TokenModel
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.corpus.weighting import count_matrix
from textmine_spark.errors import some_of
from textmine_spark.options.steps import TransformOptions
from textmine_spark.storage.packing import list_rows, rows_of_lists
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.text.tokenizer import terms_of

log = logging.getLogger(__name__)

_USUAL_TERMS, _CELLS_AT_ONCE = 1000, 2**24
_SCHEMA = StructType(
    [
        STATUS,
        StructField("vector", ArrayType(FloatType())),
        *(StructField(name, LongType()) for name in ("known_tokens", "unknown_tokens")),
    ]
)


class Word2VecModel(TokenModel):
    """A vector for each term. `transform` adds each document's `vector`, the mean of its tokens'."""

    kind = "vectors"

    @cached_property
    def matrix(self) -> np.ndarray:
        """A row for each term of `vocabulary`."""
        return rows_of_lists(self.terms["vector"], self.details["settings"]["dimensions"])

    def vectors(self) -> DataFrame:
        """`term`, its count `n`, and its `vector`."""
        return SparkSession.active().createDataFrame(self.vectors_table())

    def neighbours(self, words: str | Sequence[str] = (), top: int = 10) -> DataFrame:
        """`term`, `rank`, `neighbour` and their cosine `similarity`. Default: of the commonest terms."""
        entries = [words] if isinstance(words, str) else list(words)
        terms = terms_of(entries, self.rules) if self.rules and entries else entries
        named = [term or entry for term, entry in zip(terms, entries, strict=True)]
        return SparkSession.active().createDataFrame(self.neighbours_table(named, top))

    def vectors_table(self) -> pa.Table:
        return self.terms.select(["term", "n", "vector"])

    def neighbours_table(self, chosen: Sequence[str], top: int) -> pa.Table:
        terms, top = self.terms["term"].combine_chunks(), max(min(top, len(self.terms) - 1), 1)
        rows = np.arange(min(len(terms), _USUAL_TERMS))
        if chosen:
            asked = pa.array(dict.fromkeys(chosen), pa.string())
            rows = TermIndex(terms).numbers(asked)
            if lost := [f"'{term}'" for term in asked.filter(rows < 0).to_pylist()]:
                log.warning("There is no vector for %s: too rare, or not in the corpus.", some_of(lost))
            rows = rows[rows >= 0]
        directions = self.matrix / np.linalg.norm(self.matrix, axis=1, keepdims=True)
        nearest, cosines = np.empty((len(rows), top), np.int64), np.empty((len(rows), top), np.float32)
        for start in range(0, len(rows), step := max(_CELLS_AT_ONCE // len(terms), 1)):
            for place, own in enumerate(directions[rows[start : start + step]] @ directions.T, start):
                own[rows[place]] = -np.inf
                best = np.argpartition(own, -top)[-top:]
                nearest[place] = best[np.lexsort((best, -own[best]))]
                cosines[place] = own[nearest[place]].clip(-1, 1)
        return pa.table(
            {
                "term": terms.take(np.repeat(rows, top)),
                "rank": np.tile(np.arange(1, top + 1, dtype=np.int32), len(rows)),
                "neighbour": terms.take(nearest.ravel()),
                "similarity": cosines.ravel(),
            }
        )

    def results_for(self, tokens: Tokens, options: TransformOptions) -> DataFrame:
        options.refuse_groups(self.kind)
        shared = tokens.spark.sparkContext.broadcast(
            (TermIndex(self.terms["term"].combine_chunks()), self.matrix)
        )
        return tokens.described(lambda lists: _mean_vectors(lists, *shared.value), _SCHEMA)


def _mean_vectors(lists: TokenLists, index: TermIndex, vectors: np.ndarray) -> list[pa.Array]:
    counts = count_matrix(lists, index)
    known = counts.sum(axis=1)
    means = (counts.astype(np.float32) @ vectors)[known > 0] / known[known > 0, None].astype(np.float32)
    return [
        lists.statuses(known),
        list_rows(means, known > 0),
        pa.array(known),
        pa.array(lists.lengths - known),
    ]
