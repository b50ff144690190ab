"""The mean shares of groups of documents."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DoubleType, IntegerType, LongType, StructField, StructType

from textmine_spark.corpus.columns import column
from textmine_spark.corpus.group_bags import sorted_groups
from textmine_spark.findings.study import SHARES, in_slices, share_matrix
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.packing import list_rows

# Shares are summed as whole numbers of these, so that the order of summing cannot matter.
_PARTS = 2**32


def group_means(rows: DataFrame, by: Sequence[Column], k: int) -> DataFrame:
    """Columns key0, key1 and so on, `documents`, and the plain mean of their `shares`."""
    keyed = rows.select(*(value.alias(f"key{place}") for place, value in enumerate(by)), column(SHARES))
    keys = [StructField(field.name, field.dataType) for field in keyed.schema.fields[:-1]]
    summed = StructType([*keys, StructField("sums", ArrayType(LongType()))])
    means = StructType(
        [*keys, StructField("documents", LongType()), StructField("shares", ArrayType(DoubleType()))]
    )

    def add_up(batches: Batches) -> Batches:
        for batch in in_slices(batches, k):
            *columns, shares = batch.columns
            order, starts = sorted_groups(columns, len(batch))
            parts = np.column_stack([np.rint(share_matrix(shares, k) * _PARTS), np.ones(len(batch))])
            sums = np.add.reduceat(parts.astype(np.int64)[order], starts)
            yield pa.record_batch(
                [*(own.take(order[starts]) for own in columns), list_rows(sums)], summed.names
            )

    def divide(batches: Batches) -> Batches:
        for *columns, parts in (batch.columns for batch in batches if len(batch)):
            starts = parts.offsets.to_numpy()[:-1]
            sums = np.add.reduceat(
                parts.flatten().flatten().to_numpy().reshape(-1, k + 1), starts - starts[0]
            )
            yield pa.record_batch(
                [*columns, sums[:, -1], list_rows(sums[:, :-1] / sums[:, -1:] / _PARTS)], means.names
            )

    partial = keyed.mapInArrow(add_up, summed).groupBy(*(key.name for key in keys))
    return partial.agg(F.collect_list("sums").alias("parts")).mapInArrow(divide, means)


def by_topic(
    means: DataFrame, k: int, names: Sequence[str], measure: Callable[[np.ndarray], Sequence[np.ndarray]]
) -> DataFrame:
    """A row for each group and `topic`, with the columns that `measure` makes of the groups' shares."""
    ours = [StructField("topic", IntegerType()), StructField("documents", LongType())]
    ours += [StructField(name, IntegerType() if name == "rank" else DoubleType()) for name in names]
    schema = StructType([*means.schema.fields[:-2], *ours])

    def spread(batches: Batches) -> Batches:
        for batch in in_slices(batches, 8 * k):
            *keys, documents, shares = batch.columns
            rows, topics = np.divmod(np.arange(len(batch) * k, dtype=np.int32), np.int32(k))
            values = (pa.array(own.ravel(), from_pandas=True) for own in measure(share_matrix(shares, k)))
            yield pa.record_batch(
                [*(own.take(rows) for own in keys), topics, documents.take(rows), *values], schema.names
            )

    return means.mapInArrow(spread, schema)
