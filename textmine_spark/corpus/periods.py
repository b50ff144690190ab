"""Dates and years, grouped into periods."""

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, DateType, IntegralType, TimestampNTZType, TimestampType

from textmine_spark.errors import InputError


def is_dated(kind: DataType) -> bool:
    return isinstance(kind, DateType | TimestampType | TimestampNTZType)


def period_start(values: Column, kind: DataType, period: str, name: str) -> Column:
    """A date, or a whole number for years. Weeks start on Monday, and times count in UTC."""
    if isinstance(kind, IntegralType) and period in ("year", "decade"):
        return values - F.pmod(values, 10) if period == "decade" else values
    if not is_dated(kind):
        raise InputError(
            f"The column '{name}' holds {kind.simpleString()}, so it has no {period}. A file's column has "
            "dates only if all its values are dates, spelled in one way. For 01/02/2024, set 'date_order'."
        )
    if isinstance(kind, TimestampType):
        values = F.date_from_unix_date(F.floor(F.unix_seconds(values) / 86_400))
    day = values.cast("date")
    if period == "decade":
        return F.make_date(F.year(day) - F.pmod(F.year(day), 10), F.lit(1), F.lit(1))
    return day if period == "day" else F.trunc(day, period)
