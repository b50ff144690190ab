"""The user's own labels for topics."""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.corpus.columns import column, find_column, look_up
from textmine_spark.errors import InputError


def labels_in(table: DataFrame, k: int) -> Mapping[Any, str | None]:
    topic = find_column(table.columns, "topic", "table")
    label = look_up(table.columns, "label") or find_column(table.columns, "topic_label", "table")
    rows = table.where(column(topic).isNotNull()).select(
        *(column(name).cast("string") for name in (topic, label))
    )
    labels: dict[str, str | None] = {}
    for number, text in rows.distinct().take(2 * k + 1):
        if text and (labels.get(number) or text) != text:
            raise InputError(f"Topic {number} has two labels: '{labels[number]}' and '{text}'.")
        labels[number] = text or labels.get(number)
    return labels
