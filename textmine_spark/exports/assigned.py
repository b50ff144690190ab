"""The documents that have topics, in the order of their ids, with each token's topic."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, FloatType, IntegerType, StructField, StructType

from textmine_spark.corpus.tokens import KEY, Batches
from textmine_spark.corpus.units import key_fields
from textmine_spark.errors import InputError
from textmine_spark.findings.study import Study
from textmine_spark.progress import stage


def assigned_documents(study: Study, seed: int | None, names: Sequence[str] = ()) -> DataFrame:
    """The id as key0, the named columns as key1 and so on, `length` and `shares`.

    With a seed, also the numbers of the known `words`, and their `topics`.
    """
    inference, k, numbers = study.inference, study.model.k, ArrayType(IntegerType())
    own = {"length": IntegerType(), "shares": ArrayType(FloatType())}
    own |= {} if seed is None else {"words": numbers, "topics": numbers}
    schema = StructType(
        [*key_fields(study.tokens, ["id", *names]), *(StructField(*one) for one in own.items())]
    )

    def assign(batches: Batches) -> Iterator[pa.RecordBatch]:
        for (*columns, keys), found in inference.value.over(batches):
            offsets = found.offsets.astype(np.int32)
            lists = [(np.arange(len(offsets), dtype=np.int32) * k, found.shares.ravel())]
            lists += (
                [] if seed is None else [(offsets, found.words), (offsets, found.draw_topics(keys, seed))]
            )
            arrays = (pa.ListArray.from_arrays(*parts) for parts in lists)
            yield pa.record_batch([*columns, np.diff(offsets), *arrays], schema.names)

    with stage("Assigning tokens to topics", study.spark):
        # Sorting reads its input twice.
        rows = study.tokens.map(assign, schema, ["id", *names, KEY]).localCheckpoint(
            True, StorageLevel.DISK_ONLY
        )
    if rows.isEmpty():
        raise InputError("No document has a term that the model knows.")
    return rows.orderBy("key0")
