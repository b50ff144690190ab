"""A topic model beside a corpus: what every analysis starts from, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast, StorageLevel
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import (
    ArrayType,
    FloatType,
    FractionalType,
    LongType,
    StringType,
    StructField,
    StructType,
)

from textmine_spark.corpus.columns import PATH, ROW, column, find_column, look_up, single_valued
from textmine_spark.corpus.sums import ARRAYS, packed_result, totals_of
from textmine_spark.corpus.tokens import Batches, KeptTokens
from textmine_spark.errors import InputError
from textmine_spark.progress import stage
from textmine_spark.status import MISSING_COVARIATE, NO_SHARES, OK
from textmine_spark.storage.packing import rows_of_lists
from textmine_spark.terms.counts import status_table
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.model import LDAModel

# Names that no user's column has.
STATUS, SHARES, TOKENS = "textmine status", "textmine shares", "textmine tokens"

Tables = dict[str, DataFrame | pa.Table]


@dataclass
class Findings:
    tables: Tables
    facts: dict[str, Any] = field(default_factory=dict)
    # Each document's `id` and `status`, where the analysis leaves out more than the model does.
    statuses: DataFrame | None = None


class Shares:
    """Documents with their topics' shares, for the analyses that need nothing else."""

    def __init__(self, rows: DataFrame, k: int, prior: float | None) -> None:
        """`rows` have the user's columns, STATUS, SHARES and TOKENS. `prior` is the sum of alpha.

        Without a prior, the shares count as exact.
        """
        self.rows, self.k, self.prior, self.spark = rows, k, prior, rows.sparkSession
        self.fields = rows.drop(STATUS, SHARES, TOKENS).schema
        self.with_result = rows.where(column(STATUS) == OK)

    @classmethod
    def stored_in(cls, rows: DataFrame, id_column: str | None) -> Shares:
        rows, name = rows.drop(PATH, ROW), look_up(rows.columns, "shares")
        kind = rows.schema[name].dataType if name else None
        if not (name and isinstance(kind, ArrayType) and isinstance(kind.elementType, FractionalType)):
            raise InputError("Name a topic model with the option 'model', or give a table that has `shares`.")
        shares, tokens = column(name), look_up(rows.columns, "known_tokens")
        sizes = rows.where(shares.isNotNull()).select(F.size(shares)).distinct().take(2)
        if len(sizes) != 1:
            raise InputError(f"The column '{name}' must hold a list of the same length in every row.")
        is_whole = F.forall(shares, lambda share: F.coalesce(share.between(0, 1.001), F.lit(False)))
        status = F.when(is_whole, OK).otherwise(NO_SHARES)
        own = {STATUS: status, SHARES: shares, TOKENS: column(tokens) if tokens else F.lit(1)}
        if id_column:
            own["id"] = column(find_column(rows.columns, id_column, "id"))
        elif not look_up(rows.columns, "id"):
            own["id"] = F.monotonically_increasing_id()
        return cls(_kept(rows.withColumns(own).drop(name)), sizes[0][0], 0 if tokens else None)

    def find(self, names: Sequence[str], option: str) -> list[str]:
        return single_valued(self.fields, names, option)

    def statuses(self, is_complete: Column | None = None) -> DataFrame:
        status = column(STATUS)
        if is_complete is not None:
            status = F.when((status == OK) & ~is_complete, MISSING_COVARIATE).otherwise(status)
        return self.rows.select("id", status.alias("status"))


class Study:
    def __init__(self, model: LDAModel, tokens: KeptTokens) -> None:
        self.model, self.tokens, self.spark = model, tokens, tokens.spark

    @cached_property
    def inference(self) -> Broadcast:
        return self.model.broadcast(self.spark)

    @cached_property
    def shares(self) -> Shares:
        inference = self.inference
        kinds = {STATUS: StringType(), SHARES: ArrayType(FloatType()), TOKENS: LongType()}

        def describe(lists: Any) -> list[pa.Array]:
            status, _, shares, known, _ = inference.value.describe(lists)
            return [status, shares, known]

        rows = self.tokens.described(describe, StructType([StructField(*kind) for kind in kinds.items()]))
        return Shares(_kept(rows), self.model.k, sum(self.model.alpha))

    def statuses(self) -> DataFrame:
        return status_table(self.tokens, self.model.terms["term"].combine_chunks())

    def totals(
        self, work: Callable[[Inference, Batches], Iterable[np.ndarray]], columns: Sequence[str] = ()
    ) -> list[np.ndarray]:
        """The sums, over all tasks, of the flat arrays that `work` returns."""
        inference = self.inference
        tasks = self.tokens.in_one_wave().map(
            lambda batches: packed_result(work(inference.value, batches)), ARRAYS, columns
        )
        return totals_of(tasks)


def share_matrix(shares: pa.Array, k: int) -> np.ndarray:
    return rows_of_lists(shares, k).astype(np.float64)


def in_slices(batches: Iterable[pa.RecordBatch], cells_per_row: int) -> Iterator[pa.RecordBatch]:
    """Small enough that a task's arrays stay within tens of megabytes."""
    rows = max(2**22 // cells_per_row, 1)
    return (batch.slice(start, rows) for batch in batches for start in range(0, len(batch), rows))


def in_one_wave(rows: DataFrame) -> DataFrame:
    return rows.coalesce(SparkSession.active().sparkContext.defaultParallelism)


def _kept(rows: DataFrame) -> DataFrame:
    with stage("Finding each document's shares", rows.sparkSession):
        return rows.localCheckpoint(storageLevel=StorageLevel.DISK_ONLY)
