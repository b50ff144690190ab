"""Dates and years, grouped into periods."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, DateType, IntegralType, TimestampNTZType, TimestampType

from textmine_spark.corpus.columns import column
from textmine_spark.errors import InputError

_LAST_YEAR = 9999


def is_dated(kind: DataType) -> bool:
    return isinstance(kind, DateType | TimestampType | TimestampNTZType)


def day_of(values: Column, kind: DataType) -> Column:
    """In UTC, where a time has a zone."""
    if isinstance(kind, TimestampType):
        return F.date_from_unix_date(F.floor(F.unix_seconds(values) / 86_400))
    return values.cast("date")


def period_start(documents: DataFrame, name: str, values: Column, period: str) -> Column:
    """Of `values` from that column: a date, or a whole number for years. Weeks start on Monday, in UTC."""
    kind, own = documents.schema[name].dataType, column(name)
    if not is_dated(kind):
        may_be_years = isinstance(kind, IntegralType) and period in ("year", "decade")
        unfit = documents.where(F.abs(own) > _LAST_YEAR if may_be_years else own.isNotNull())
        examples = unfit.select(own.cast("string")).take(1)
        if may_be_years and not examples:
            return values - F.pmod(values, 10) if period == "decade" else values
        example = "".join(f" such as '{value:.40}'," for (value,) in examples)
        raise InputError(
            f"The column '{name}' holds {kind.simpleString()},{example} so it has no {period}. A file's "
            "column has dates only if all are spelled in one way, with four digits for the year. "
            "For 01/02/2024, set 'date_order'."
        )
    day = day_of(values, kind)
    if period == "decade":
        return F.make_date(F.year(day) - F.pmod(F.year(day), 10), F.lit(1), F.lit(1))
    return day if period == "day" else F.trunc(day, period)
