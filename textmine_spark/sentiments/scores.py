"""The `sentiment` step."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, IntegerType, StructField, StructType

from textmine_spark.corpus.columns import holds_tokens
from textmine_spark.corpus.documents import (
    STATUS,
    as_documents,
    as_input,
    default_text,
    text_field,
    with_results,
    with_text,
)
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.steps import SentimentOptions
from textmine_spark.sentiments.vader import score_texts
from textmine_spark.status import NO_TEXT, OK
from textmine_spark.text.token_lists import is_written

_SCHEMA = StructType(
    [
        STATUS,
        *(StructField(name, DoubleType()) for name in ("score", "positive", "neutral", "negative")),
        StructField("sentences", IntegerType()),
    ]
)


@takes(SentimentOptions)
def sentiment(documents: DataFrame, **options: Any) -> DataFrame:
    """Add each document's VADER `score`, its `positive`, `neutral` and `negative` shares, and a `status`."""
    checked = SentimentOptions.check(options)
    scored = sentiment_table(as_documents(documents, checked), checked)
    # Scoring the titles must not make them the text of later steps.
    return with_text(scored, name) if (name := default_text(documents)) else scored


def sentiment_table(documents: DataFrame, options: SentimentOptions) -> DataFrame:
    text, exact = text_field(documents), options.exact
    if holds_tokens(text):
        raise InputError(
            f"VADER reads capitals and punctuation, so it needs text; '{text.name}' holds tokens."
        )

    def score(texts: pa.Array) -> list[pa.Array]:
        written = is_written(texts)
        scores = score_texts(texts, exact)
        if not exact:
            # A zero would count as neutral in a mean. vaderSentiment itself does give zeros.
            scores = pc.if_else(written, scores, None)
        return [pc.if_else(written, OK, NO_TEXT), *scores.flatten()]

    return with_results(documents, as_input(text), score, _SCHEMA)
