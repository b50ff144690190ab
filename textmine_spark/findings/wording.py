"""How each group words the same topic."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, LongType, StructField, StructType

from textmine_spark.corpus.columns import names_beside
from textmine_spark.corpus.group_bags import sorted_groups
from textmine_spark.corpus.tokens import KEY, Batches
from textmine_spark.corpus.units import grouping_columns, key_fields, sum_counts
from textmine_spark.errors import InputError
from textmine_spark.findings.study import Findings, Study
from textmine_spark.options.findings import WordingOptions
from textmine_spark.progress import stage
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.terms.log_odds import log_odds

_OURS = ["topic", "term", "n", "probability", "log_odds", "z", "rank"]


def compare_wording(study: Study, options: WordingOptions) -> Findings:
    names, inference, seed = grouping_columns(study.tokens, options.by), study.inference, options.seed
    fields, k, terms = key_fields(study.tokens, names), study.model.k, len(study.model.terms)
    cells = [
        StructField("topic", IntegerType()),
        StructField("term", IntegerType()),
        StructField("n", LongType()),
    ]
    schema, keys = StructType([*fields, *cells]), [field.name for field in fields]

    def count(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (*columns, ids), found in inference.value.over(batches):
            rows, starts = sorted_groups(columns, len(ids))
            groups = np.empty(len(rows), np.int64)
            groups[rows] = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(rows)))
            drawn = (groups[found.owners] * k + found.draw_topics(ids, seed)) * terms + found.words
            distinct, counts = np.unique(drawn, return_counts=True)
            group, topic, word = np.unravel_index(distinct, (len(starts), k, terms))
            named = (values.take(rows[starts][group]) for values in columns)
            yield pa.record_batch(
                [*named, topic.astype(np.int32), word.astype(np.int32), counts], schema.names
            )

    with stage("Assigning tokens to topics", study.spark):
        counts = KeptFrame(sum_counts(study.tokens.map(count, schema, [*names, KEY]))).frame
        totals = dict(map(tuple, counts.groupBy("topic").sum("n").collect()))
    if len(counts.select(*keys).distinct().take(2)) < 2:
        raise InputError("There is no wording to compare, for only one group has tokens.")
    total = F.get(F.lit(np.array([totals.get(topic, 0) for topic in range(k)])), F.col("topic"))
    uses, size = (F.sum("n").over(Window.partitionBy(*own, "topic")) for own in (["term"], keys))
    table = counts.withColumns({"uses": uses, "size": size})
    table = table.withColumns(log_odds(table["n"], table["uses"], table["size"], total, options.prior))
    table = table.withColumn(
        "rank", F.row_number().over(Window.partitionBy(*keys, "topic").orderBy(F.desc("z"), "term"))
    )
    table = table.where(F.col("rank") <= options.top) if options.top else table
    vocabulary = pa.table({"word": np.arange(terms, dtype=np.int32), "term": study.model.terms["term"]})
    table = table.withColumnRenamed("term", "word").join(
        F.broadcast(study.spark.createDataFrame(vocabulary)), "word"
    )
    return Findings({"terms": table.select(*keys, *_OURS).toDF(*names_beside(names, _OURS), *_OURS)})
