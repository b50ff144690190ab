"""The best documents for every query, in one pass."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import DoubleType, IntegerType, StructField, StructType
from scipy import sparse

from textmine_spark.corpus.quoting import quoted
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Batches, KeptTokens, sliced
from textmine_spark.errors import InputError, some_of
from textmine_spark.options.base import checked_beside_model, takes
from textmine_spark.options.searching import SearchOptions
from textmine_spark.searching.queries import queries_of
from textmine_spark.searching.rankings import Ranking, by_bm25, by_tf_idf, by_topics
from textmine_spark.topics.model import LDAModel

log = logging.getLogger(__name__)

_SCORES_AT_ONCE = 2**21
# Equal scores then tie, whatever the order of their sums.
_DIGITS = 10
_BROADCAST_HITS = 10**6
_BEST_FIRST = [("number", "ascending"), ("score", "descending"), ("id", "ascending")]


@takes(SearchOptions)
def search(documents: DataFrame, model: LDAModel | str | Path | None = None, **options: Any) -> DataFrame:
    """Returns the hits: `query`, `rank`, `score`, and each document's `id`, columns and `text`."""
    given = checked_beside_model(SearchOptions, model, options)
    topics = None if model is None else LDAModel.given(model)
    tokens = topics.tokens_in(documents, given) if topics else tokens_of(documents, given)
    return hit_table(KeptTokens(tokens), given, topics)


def hit_table(tokens: KeptTokens, options: SearchOptions, topics: LDAModel | None) -> DataFrame:
    if not tokens.documents_with_tokens:
        raise InputError("No document has any tokens. Check the options 'text' and 'stop_words'.")
    queries = queries_of(tokens, options)
    names, own_ids = queries.names, queries.ids
    if topics:
        ranking = by_topics(topics, queries, options.topics)
    elif options.ranking == "tf-idf" or (options.ranking == "auto" and options.like):
        ranking = by_tf_idf(tokens, queries)
    else:
        ranking = by_bm25(tokens, queries)
    if options.topics:
        names = [*names, f"topics {', '.join(map(str, options.topics))}"]
        own_ids = pa.concat_arrays([own_ids, pa.nulls(1, own_ids.type)])
    if empty := [f"'{names[number]:.80}'" for number in np.flatnonzero(ranking.queries.sum(axis=1) == 0)]:
        log.warning("There are no hits for %s: its words are stop words, or unknown.", some_of(empty))
    spark, top = tokens.spark, options.top
    shared = spark.sparkContext.broadcast((ranking, own_ids))
    fields = [StructField("number", IntegerType()), StructField("score", DoubleType()), tokens.fields["id"]]
    best = tokens.map(lambda batches: _best(batches, *shared.value, top), StructType(fields), ["id"])
    rank = F.row_number().over(Window.partitionBy("number").orderBy(F.desc("score"), "id"))
    named = spark.createDataFrame(pa.table({"number": np.arange(len(names), dtype=np.int32), "query": names}))
    ranked = best.withColumn("rank", rank).where(F.col("rank") <= top).join(F.broadcast(named), "number")
    ranked = ranked.drop("number").hint("broadcast" if len(names) * top <= _BROADCAST_HITS else "merge")
    return quoted(ranked, ["query", "rank", "score"], tokens, options.characters)


def _best(batches: Batches, ranking: Ranking, own_ids: pa.Array, top: int) -> Iterator[pa.RecordBatch]:
    """A task's best documents. Each query's `floor` is the score that a later one must reach."""
    is_sparse = sparse.issparse(ranking.queries)
    queries = sparse.csr_array(ranking.queries.T) if is_sparse else ranking.queries.T
    floor, step = np.full(len(own_ids), 10.0**-_DIGITS), max(_SCORES_AT_ONCE // len(own_ids), 1)
    best: list[pa.RecordBatch] = []
    for (ids,), lists in batches if is_sparse else sliced(batches):
        documents = ranking.weigh(lists)
        for start in range(0, len(ids), step):
            scores = sparse.coo_array(documents[start : start + step] @ queries)
            values = scores.data.round(_DIGITS)
            good = np.flatnonzero(values >= floor[scores.col])
            numbers = scores.col[good].astype(np.int32)
            found = pa.record_batch(
                {"number": numbers, "score": values[good], "id": ids.take(start + scores.row[good])}
            )
            best.append(found.filter(pc.not_equal(found["id"], own_ids.take(numbers)).fill_null(True)))
            if sum(map(len, best)) > 2 * top * len(floor):
                best = [_pruned(best, top, floor)]
    if best:
        yield _pruned(best, top, floor)


def _pruned(batches: list[pa.RecordBatch], top: int, floor: np.ndarray) -> pa.RecordBatch:
    """Also raises the floors."""
    hits = pa.concat_batches(batches).sort_by(_BEST_FIRST)
    numbers = hits["number"].to_numpy()
    ranks = np.arange(len(numbers)) - np.searchsorted(numbers, numbers) + 1
    floor[numbers[ranks == top]] = hits["score"].to_numpy()[ranks == top]
    return hits.filter(ranks <= top)
