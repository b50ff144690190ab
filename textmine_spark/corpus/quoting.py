"""Chosen documents, with their columns and text."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import beside, column, holds_tokens
from textmine_spark.corpus.documents import as_input, text_field
from textmine_spark.corpus.tokens import Tokens


def quoted(ranked: DataFrame, ours: list[str], tokens: Tokens, characters: int) -> DataFrame:
    """`ranked` has `id` and `ours`, which start with a group and `rank`. 0 `characters` keep all."""
    field = text_field(tokens.documents)
    text = F.array_join(as_input(field), " ") if holds_tokens(field) else as_input(field)
    text = F.substring(text, 1, characters) if characters else text
    documents = tokens.documents.select(*beside(tokens.fields, [*ours, "text"]), text.alias("text"))
    table = documents.join(ranked, "id")
    in_order = table.select(*ours, *map(column, documents.columns))
    return in_order.repartition(ours[0]).sortWithinPartitions(ours[0], "rank")
