"""The terms that a model knows, most frequent first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from textmine_spark.corpus.units import BagBatches, Units
from textmine_spark.errors import InputError
from textmine_spark.kernels.bags import UNKNOWN, add_up_codes, renumber
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.progress import stage
from textmine_spark.text.token_lists import TokenLists

_ROWS_PER_MERGE = 2**21
_COLUMNS = ["term", "n", "documents"]


class TermIndex:
    """Numbers terms by their place in a vocabulary. Made for a broadcast: each process hashes them once."""

    def __init__(self, terms: pa.Array) -> None:
        self.terms = terms

    def __reduce__(self) -> tuple[type, tuple[pa.Array]]:
        return TermIndex, (self.terms,)

    @cached_property
    def _number_of(self) -> dict[bytes, int]:
        return dict(zip(_spellings(self.terms), range(len(self.terms)), strict=True))

    def numbers(self, terms: pa.Array) -> np.ndarray:
        number_of = self._number_of.get
        return np.array([number_of(term, UNKNOWN) for term in _spellings(terms)], np.int32)

    def known(self, lists: TokenLists) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the known tokens, and each document's offsets into them."""
        return renumber(lists.codes, lists.offsets, self.numbers(lists.terms))


def _spellings(terms: pa.Array) -> np.ndarray:
    # As bytes, because ready tokens need not be valid UTF-8.
    return terms.cast(pa.large_binary()).to_numpy(zero_copy_only=False)


@dataclass
class Vocabulary:
    # Columns: term, its count n, and the documents that hold it.
    table: pa.Table
    units: int
    units_with_tokens: int

    @property
    def terms(self) -> pa.Array:
        return self.table["term"].combine_chunks()

    def __len__(self) -> int:
        return len(self.table)


def build_vocabulary(units: Units, limits: VocabularyOptions) -> Vocabulary:
    """Count the terms, and keep those within the limits. None may be left; see `require_terms`."""
    partial = units.map(_count_terms, "term string, n long, documents long")
    totals = partial.groupBy("term").agg(F.sum("n").alias("n"), F.sum("documents").alias("documents"))
    with stage("Counting terms", partial.sparkSession):
        table = totals.where(
            F.col("term").isNull() | (F.col("documents") >= (limits.min_docs or 1))
        ).toArrow()
    sizes = table.filter(table["term"].is_null()).to_pylist()
    if not sizes or not sizes[0]["documents"]:
        raise InputError(
            "No document has any tokens: the texts are empty, or hold only stop words, numbers and signs. "
            "Check the options 'text' and 'stop_words'."
        )
    table = table.filter(table["term"].is_valid())
    documents = table["documents"].to_numpy()
    shares = documents / sizes[0]["documents"]
    within = (limits.min_doc_share <= shares) & (shares <= limits.max_doc_share)
    table = table.filter(within & (documents <= (limits.max_docs or np.inf)))
    order = pc.sort_indices(table, [("n", "descending"), ("term", "ascending")])[: limits.max_terms]
    return Vocabulary(table.take(order).combine_chunks(), sizes[0]["n"], sizes[0]["documents"])


def require_terms(vocabulary: Vocabulary) -> Vocabulary:
    if not len(vocabulary):
        raise InputError(
            "The vocabulary limits leave no term. Loosen min_docs, max_docs or the document shares."
        )
    return vocabulary


def _count_terms(batches: BagBatches) -> Iterator[pa.RecordBatch]:
    """A task's counts. The row with a null term counts the units, and those with tokens."""
    waiting: list[pa.Table] = []
    for _, bags in batches:
        totals = np.zeros((len(bags.terms) + 1, 2), np.int64)
        add_up_codes(bags.codes, bags.counts, totals)
        totals[-1] = len(bags.offsets) - 1, np.count_nonzero(np.diff(bags.offsets))
        waiting.append(
            pa.table([pa.concat_arrays([bags.terms, pa.nulls(1, pa.string())]), *totals.T], _COLUMNS)
        )
        if sum(map(len, waiting)) > _ROWS_PER_MERGE:
            yield from _merge(waiting)
            waiting = []
    if waiting:
        yield from _merge(waiting)


def _merge(tables: list[pa.Table]) -> list[pa.RecordBatch]:
    sums = (
        pa.concat_tables(tables)
        .group_by("term", use_threads=False)
        .aggregate([("n", "sum"), ("documents", "sum")])
    )
    return sums.select(["term", "n_sum", "documents_sum"]).rename_columns(_COLUMNS).to_batches(2**16)
