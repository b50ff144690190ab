"""Reading topics: their terms, their documents, and each token's topic."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, FloatType, IntegerType, StringType, StructField, StructType

from textmine_spark.corpus.quoting import quoted
from textmine_spark.corpus.tokens import KEY, Batches, Tokens
from textmine_spark.findings.study import Findings, Study
from textmine_spark.findings.top_terms import map_table, term_table
from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.options.findings import DescribeOptions
from textmine_spark.progress import stage

_USUAL_DOCUMENTS = 5


def describe_topics(study: Study, options: DescribeOptions) -> Findings:
    with stage("Ranking terms"):
        found = Findings({"terms": term_table(study.model, options), "map": map_table(study.model.weights)})
    found.tables["top_documents"] = _top_documents(study, options)
    if options.token_topics:
        found.tables["token_topics"] = _token_topics(study, options.seed)
    return found


def _top_documents(study: Study, options: DescribeOptions) -> DataFrame:
    inference, least, tokens = study.inference, options.min_share or 0, study.tokens
    most = options.top_documents or (None if least else _USUAL_DOCUMENTS)

    def candidates(batches: Batches) -> Iterator[pa.RecordBatch]:
        return (
            best_shares(ids, found.shares, most, least) for (ids,), found in inference.value.over(batches)
        )

    return ranked_documents(
        tokens.map(candidates, share_schema(tokens), ["id"]), tokens, most, options.characters
    )


def share_schema(tokens: Tokens) -> StructType:
    return StructType(
        [tokens.fields["id"], StructField("topic", IntegerType()), StructField("share", FloatType())]
    )


def best_shares(ids: pa.Array, shares: np.ndarray, most: int | None, least: float) -> pa.RecordBatch:
    """A batch's candidates for each topic's top documents."""
    limits = np.float32(least)
    if most and len(shares) > most:
        limits = np.maximum(np.partition(shares, -most, axis=0)[-most], limits)
    rows, topics = np.nonzero(shares >= limits)
    values = ids.take(rows), topics.astype(np.int32), shares[rows, topics].astype(np.float32)
    return pa.record_batch(list(values), ["id", "topic", "share"])


def ranked_documents(candidates: DataFrame, tokens: Tokens, most: int | None, characters: int) -> DataFrame:
    ranked = candidates.withColumn(
        "rank", F.row_number().over(Window.partitionBy("topic").orderBy(F.desc("share"), "id"))
    )
    ranked = F.broadcast(ranked.where(F.col("rank") <= most)) if most else ranked
    return quoted(ranked, ["topic", "rank", "share"], tokens, characters)


def _token_topics(study: Study, seed: int) -> DataFrame:
    inference = study.inference
    lists = {"tokens": StringType(), "topics": IntegerType()}
    schema = StructType(
        [study.tokens.fields["id"], *(StructField(name, ArrayType(kind)) for name, kind in lists.items())]
    )

    def assign(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (ids, keys), found in inference.value.over(batches):
            is_known = inference.value.index.numbers(found.lists.terms)[found.lists.codes] != UNKNOWN
            topics = np.zeros(len(is_known), np.int32)
            topics[is_known] = found.draw_topics(keys, seed)
            words = found.lists.to_arrow()
            own = pa.ListArray.from_arrays(words.offsets, pa.array(topics, mask=~is_known))
            yield pa.record_batch(
                [ids, *(some.filter(found.has_result) for some in (words, own))], schema.names
            )

    return study.tokens.map(assign, schema, ["id", KEY])
