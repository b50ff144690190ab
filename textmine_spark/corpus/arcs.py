"""The steps of an arc: periods of time, or bins of a work's progress."""

import re
from collections.abc import Callable

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, NumericType, StructField

from textmine_spark.corpus.columns import POSITION, WORK, column, marked
from textmine_spark.corpus.periods import period_start

_YEAR = r"(?i)(year|jahr|\b(año|ano|anno|année))$"


class Arc:
    def __init__(
        self,
        documents: DataFrame,
        over: str,
        period: str | None,
        bins: int,
        find: Callable[[str], Column] = column,
    ) -> None:
        """`find` gives a column of the documents in the rows that are to be placed."""
        self._position, self._bins, self._find = find(over), bins, find
        self._work = marked(documents, WORK) if over == marked(documents, POSITION) else None
        period = period or _usual_period(documents.schema[over])
        self._period = period_start(documents, over, self._position, period) if period else None

    def place(
        self, rows: DataFrame, by: list[str], size: Column
    ) -> tuple[DataFrame, list[str], list[Column]]:
        """The rows, the names of the columns to group them by, and the columns that give their step."""
        if self._period is not None:
            return rows, by, [self._period.alias("period")]
        works = [self._work] if self._work else []
        # Pieces are numbered within their work, so groups pool their works' progress.
        whole = Window.partitionBy(*map(self._find, works or by))
        so_far = whole.orderBy(self._position)
        reached, own = F.sum(size).over(so_far), F.sum(size).over(so_far.rangeBetween(0, 0))
        middle = F.try_divide(self._bins * (2 * reached - own), 2 * F.sum(size).over(whole))
        step = F.least(F.floor(middle) + 1, F.lit(self._bins)).cast("int")
        placed = rows.where(self._position.isNotNull()).withColumn("textmine bin", step)
        step = column("textmine bin")
        return placed, by or works, [step.alias("bin"), ((step - 0.5) / self._bins).alias("progress")]


def _usual_period(over: StructField) -> str | None:
    """Other numbers are positions."""
    if isinstance(over.dataType, IntegralType) and re.search(_YEAR, over.name):
        return "year"
    return None if isinstance(over.dataType, NumericType) else "month"
