"""Taking the matches of the user's patterns out of the text."""

import logging
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import LongType, StringType, StructField, StructType

from textmine_spark.corpus.columns import REMOVED, column
from textmine_spark.corpus.documents import as_input, removed_from, text_field, with_results
from textmine_spark.progress import stage
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.text.patterns import remove_matches

log = logging.getLogger(__name__)

_CLEAN = "textmine clean"


def cleaned(documents: DataFrame, patterns: Sequence[str], facts: dict[str, Any]) -> DataFrame:
    """The text notes its patterns, so that a model can clean new documents in the same way."""
    text, counts = text_field(documents), [f"textmine matches {place}" for place in range(len(patterns))]
    schema = StructType(
        [StructField(_CLEAN, StringType()), *(StructField(name, LongType()) for name in counts)]
    )

    def clean(texts: pa.Array) -> list[pa.Array]:
        rest, matches = remove_matches(texts, patterns)
        return [rest, *map(pa.array, matches)]

    marked = column(_CLEAN).alias(text.name, metadata={REMOVED: [*removed_from(documents), *patterns]})
    own = (marked if name == text.name else column(name) for name in documents.columns)
    kept = KeptFrame(with_results(documents, as_input(text), clean, schema).select(*own, *counts)).frame
    with stage("Cleaning", documents.sparkSession):
        sums = kept.agg(*(F.array(F.sum(name), F.count_if(column(name) > 0)) for name in counts)).collect()[0]
    facts["removed"] = []
    for pattern, (matches, holders) in zip(patterns, sums, strict=True):
        facts["removed"].append({"pattern": pattern, "matches": matches or 0, "documents": holders})
        log.warning(
            "Removed %s matches of '%s', from %s documents.", f"{matches or 0:,}", pattern, f"{holders:,}"
        )
    return kept.drop(*counts)
