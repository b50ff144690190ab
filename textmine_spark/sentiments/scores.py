"""Each document's sentiment."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, IntegerType, LongType, StringType, StructField, StructType

from textmine_spark.corpus.columns import holds_tokens
from textmine_spark.corpus.documents import (
    STATUS,
    as_documents,
    as_input,
    default_text,
    first_texts,
    text_field,
    with_results,
    with_text,
)
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.sentiment import ScoreOptions
from textmine_spark.sentiments.language_check import check_language
from textmine_spark.sentiments.lexicon_files import NEGATIVE, NEUTRAL, POSITIVE
from textmine_spark.sentiments.vader import score_texts
from textmine_spark.sentiments.vader_lexicon import rated_words
from textmine_spark.sentiments.word_lists import WordList, name_unknown
from textmine_spark.status import NO_TEXT, OK
from textmine_spark.text.list_files import read_entries
from textmine_spark.text.token_lists import is_written

COVERAGE = ("words", "matches")

_OWN_NAMES = {"id", "status", "sentiment", "score", "documents", "coverage", "mean_score", *COVERAGE}


class Scorer:
    def __init__(self, documents: DataFrame, options: ScoreOptions) -> None:
        self.documents, self.options, self.text = documents, options, text_field(documents)
        if holds_tokens(self.text):
            raise InputError(
                f"A lexicon reads words as written, so it needs text; '{self.text.name}' holds tokens."
            )
        self.word_list = None if options.lexicon == "vader" else WordList(options)
        listed = self.word_list.categories if self.word_list else []
        # The columns that count a word list's matches.
        self.counts = [f"category_{name}" if name in _OWN_NAMES else name for name in listed]
        check_language(first_texts(documents), options, self.word_list)

    @property
    def schema(self) -> StructType:
        shares = ["score_per_word"] if self.word_list else [POSITIVE, NEUTRAL, NEGATIVE]
        return StructType(
            [
                STATUS,
                *(StructField(name, DoubleType()) for name in ("score", *shares)),
                *([] if self.word_list else [StructField("sentences", IntegerType())]),
                *(StructField(name, LongType()) for name in (*self.counts, *COVERAGE)),
                StructField("sentiment", StringType()),
            ]
        )

    def table(self) -> DataFrame:
        score = self.word_list.score if self.word_list else _vader(self.options)
        exact, (positive_from, negative_from) = self.options.exact, self.options.thresholds

        def describe(texts: pa.Array) -> list[pa.Array]:
            written, numbers = is_written(texts), score(texts)
            if not exact:
                # A zero would count as neutral in a mean. vaderSentiment itself does give zeros.
                numbers = [pc.if_else(written, values, None) for values in numbers]
            scores = numbers[0].to_numpy(zero_copy_only=False)
            leaning = 1 + (scores >= positive_from).astype(np.int8) - (scores <= negative_from)
            labels = pa.array([NEGATIVE, NEUTRAL, POSITIVE]).take(
                pa.array(leaning, mask=~written | np.isnan(scores))
            )
            return [pc.if_else(written, OK, NO_TEXT), *numbers, labels]

        return with_results(self.documents, as_input(self.text), describe, self.schema)


@takes(ScoreOptions)
def sentiment(documents: DataFrame, **options: Any) -> DataFrame:
    """Add each document's `score`, its `sentiment` as a label, the numbers behind them, and a `status`."""
    checked = ScoreOptions.check(options)
    scored = Scorer(as_documents(documents, checked), checked).table()
    # Scoring the titles must not make them the text of later steps.
    return with_text(scored, name) if (name := default_text(documents)) else scored


def _vader(options: ScoreOptions) -> Callable[[pa.Array], list[pa.Array]]:
    exact, excluded = options.exact, tuple(word.lower() for word in read_entries(options.exclude))
    if excluded:
        name_unknown(list(excluded), rated_words())
    return lambda texts: score_texts(texts, exact, excluded).flatten()
