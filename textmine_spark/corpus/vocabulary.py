"""The terms that a model knows, most frequent first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from textmine_spark.corpus.group_bags import BagBatches
from textmine_spark.corpus.units import Units
from textmine_spark.errors import InputError
from textmine_spark.kernels.bags import UNKNOWN, add_up_codes, renumber
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.progress import stage
from textmine_spark.storage.packing import one_row, pack_batch, packed_rows, unpack_batch
from textmine_spark.text.buffers import string_buffers
from textmine_spark.text.known_grams import KnownGrams
from textmine_spark.text.token_lists import Bags, TokenLists

_ROWS_PER_MERGE = 2**21
# Far below Spark's limits on one value.
_ROWS_PER_VALUE = 2**17
_SCHEMA = pa.schema({"term": pa.string(), "n": pa.int64(), "documents": pa.int64()})


@dataclass
class TermIndex:
    """Numbers terms by their place in a vocabulary."""

    terms: pa.Array

    def numbers(self, distinct: pa.Array) -> np.ndarray:
        # Hashing a batch's terms and scanning the vocabulary misses the cache far less than the reverse.
        places = pc.index_in(self.terms, distinct).fill_null(len(distinct)).to_numpy()
        numbers = np.full(len(distinct) + 1, UNKNOWN, np.int32)
        numbers[places] = np.arange(len(places))
        return numbers[:-1]

    def known(self, lists: TokenLists) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the known tokens, and each document's offsets into them."""
        return renumber(lists.codes, lists.offsets, self.numbers(lists.terms))


class GramIndex(TermIndex):
    """Numbers the tokens that were cut with its own `grams` at no cost."""

    def __init__(self, terms: pa.Array) -> None:
        self.grams = KnownGrams(terms)
        super().__init__(terms)

    def numbers(self, distinct: pa.Array) -> np.ndarray:
        if distinct is not self.grams.terms:
            return super().numbers(distinct)
        return np.append(np.arange(len(self.terms), dtype=np.int32), np.int32(UNKNOWN))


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


def build_vocabulary(
    units: Units, limits: VocabularyOptions, only: pc.Expression | None = None
) -> Vocabulary:
    """Count the terms, and keep those within the limits. None may be left; see `require_terms`."""
    wanted = pc.field("documents") >= (limits.min_docs or 1)
    wanted = pc.field("term").is_null() | (wanted if only is None else wanted & only)
    buckets = SparkSession.active().sparkContext.defaultParallelism
    parts = units.map(partial(_count_terms, buckets), "bucket int, terms binary").repartitionById(
        buckets, F.col("bucket")
    )
    totals = parts.select("terms").mapInArrow(partial(_sum_bucket, wanted), "terms binary")
    with stage("Counting terms", totals.sparkSession):
        table = pa.Table.from_batches((unpack_batch(data) for (data,) in totals.collect()), _SCHEMA)
    sizes = _merge([table.filter(table["term"].is_null())]).to_pylist()
    if not sizes or not sizes[0]["documents"]:
        raise InputError(
            "No document has any tokens: the texts are empty, or hold only stop words, numbers and signs. "
            "Check the options 'text' and 'stop_words'."
        )
    table = within_limits(table.filter(table["term"].is_valid()), sizes[0]["documents"], limits)
    return Vocabulary(table, sizes[0]["n"], sizes[0]["documents"])


def within_limits(table: pa.Table, units: int, limits: VocabularyOptions) -> pa.Table:
    """By all limits but `min_docs`, most frequent first."""
    documents = table["documents"].to_numpy()
    shares = documents / units
    within = (limits.min_doc_share <= shares) & (shares <= limits.max_doc_share)
    table = table.filter(within & (documents <= (limits.max_docs or np.inf)))
    order = pc.sort_indices(table, [("n", "descending"), ("term", "ascending")])[: limits.max_terms]
    return table.take(order).combine_chunks()


def require_terms(vocabulary: Vocabulary) -> Vocabulary:
    if not len(vocabulary):
        raise InputError(
            "The vocabulary limits leave no term. Loosen min_docs, max_docs or the document shares."
        )
    return vocabulary


def _count_terms(buckets: int, batches: BagBatches) -> Iterator[pa.RecordBatch]:
    """A task's counts, packed by bucket. A row with a null term counts the units, and those with tokens."""

    def counted(bags: Bags) -> pa.Table:
        totals = np.zeros((len(bags.terms) + 1, 2), np.int64)
        add_up_codes(bags.codes, bags.counts, totals)
        totals[-1] = len(bags.offsets) - 1, np.count_nonzero(np.diff(bags.offsets))
        return pa.table([pa.concat_arrays([bags.terms, pa.nulls(1, pa.string())]), *totals.T], schema=_SCHEMA)

    table = _merge(counted(bags) for _, bags in batches)
    data, bounds = string_buffers(table["term"].combine_chunks())
    # The sum of a term's bytes is hash enough.
    bucket_of = np.diff(np.append(0, np.cumsum(data[: bounds[-1]], dtype=np.int64))[bounds]) % buckets
    for bucket in range(buckets):
        for batch in table.filter(bucket_of == bucket).to_batches(_ROWS_PER_VALUE):
            yield one_row(bucket=pa.scalar(bucket, pa.int32()), terms=pack_batch(batch))


def _sum_bucket(wanted: pc.Expression, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    table = _merge(pa.table(unpack_batch(data)) for (data,) in packed_rows(batches))
    return (one_row(terms=pack_batch(batch)) for batch in table.filter(wanted).to_batches(_ROWS_PER_VALUE))


def _merge(tables: Iterable[pa.Table]) -> pa.Table:
    """Sum by term, as often as memory needs."""

    def summed(some: list[pa.Table]) -> pa.Table:
        groups = pa.concat_tables(some).group_by("term", use_threads=False)
        sums = groups.aggregate([("n", "sum"), ("documents", "sum")])
        return pa.table(
            sums.select(["term", "n_sum", "documents_sum"]).columns, schema=_SCHEMA
        ).combine_chunks()

    waiting = [_SCHEMA.empty_table()]
    for table in tables:
        waiting.append(table)
        if sum(map(len, waiting)) > 2 * len(waiting[0]) + _ROWS_PER_MERGE:
            waiting = [summed(waiting)]
    return summed(waiting)
