"""Sentiment by group, over time or progress, and the words behind it."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from textmine_spark.corpus.arcs import Arc
from textmine_spark.corpus.columns import POSITION, column, find_column, marked, names_beside
from textmine_spark.corpus.documents import as_documents
from textmine_spark.corpus.token_source import OtherCut
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.units import grouping_columns, term_counts
from textmine_spark.errors import SettingsError
from textmine_spark.options.base import takes
from textmine_spark.options.sentiment import SentimentOptions
from textmine_spark.sentiments.lexicon_files import NEGATIVE, NEUTRAL, POSITIVE
from textmine_spark.sentiments.scores import COVERAGE, Scorer
from textmine_spark.sentiments.word_lists import WordList
from textmine_spark.status import OK

_USUAL_TOP = 20


class Summaries:
    """`scored` is the scorer's table, or a stored copy of it."""

    def __init__(self, documents: DataFrame, options: SentimentOptions) -> None:
        self.scorer, self._options = Scorer(documents, options), options
        self._tokens = Tokens(documents, OtherCut(self.scorer.text.name, False, None))
        self._by = grouping_columns(self._tokens, options.by)
        over = options.over and find_column(self._tokens.fields.names, options.over, "over")
        over = over or marked(documents, POSITION)
        self.arc = Arc(documents, over, options.period, options.bins, self._in_scored) if over else None

    def groups(self, scored: DataFrame) -> DataFrame:
        return self._totals(scored, self._by, [])

    def arcs(self, scored: DataFrame) -> DataFrame:
        if not self.arc:
            raise SettingsError("An arc needs the option 'over', or works that were split into pieces.")
        return self._totals(*self.arc.place(scored, self._by, F.col("words")))

    def words(self, some: DataFrame | None = None) -> DataFrame:
        """Of all the documents, or of `some`."""
        word_list = self.scorer.word_list or WordList(self._options)
        source = OtherCut(
            self.scorer.text.name, False, None, cut=lambda texts: word_list.matches_in(texts)[0]
        )
        counts = term_counts(Tokens(self.scorer.documents if some is None else some, source), self._by)
        rows = [
            (term, name, float(value))
            for term, values in word_list.entries.items()
            for name, value in values.items()
        ]
        values = pa.table(list(map(list, zip(*rows, strict=True))), ["term", "category", "value"])
        keys, ours = (
            counts.columns[: len(self._by)],
            ["category", "term", "n", "value", "contribution", "rank"],
        )
        table = counts.join(F.broadcast(self._tokens.spark.createDataFrame(values)), "term")
        table = table.withColumn("contribution", F.col("n") * F.col("value"))
        ranking = Window.partitionBy(*keys, "category").orderBy(
            F.abs("contribution").desc(), F.desc("n"), "term"
        )
        table = table.withColumn("rank", F.row_number().over(ranking))
        table = table.where(F.col("rank") <= (self._options.top or _USUAL_TOP))
        return table.select(*keys, *ours).toDF(*names_beside(self._by, ours), *ours)

    def _totals(self, scored: DataFrame, names: Sequence[str], steps: list[Column]) -> DataFrame:
        # A sum of decimals does not depend on the order of the rows.
        total, words = F.sum(F.col("score").cast("decimal(28, 9)")).cast("double"), F.sum("words")
        sums = {"documents": F.count("*"), "mean_score": total / F.count("*")}
        if self.scorer.word_list:
            totals = {"score": total, **{name: F.sum(column(name)) for name in self.scorer.counts}}
            sums |= totals | {
                f"{name}_per_word": F.try_divide(value, words) for name, value in totals.items()
            }
        sums |= {
            f"{label}_documents": F.count_if(F.col("sentiment") == label)
            for label in (POSITIVE, NEUTRAL, NEGATIVE)
        }
        sums |= {name: F.sum(name) for name in COVERAGE} | {"coverage": F.try_divide(F.sum("matches"), words)}
        keys = (self._in_scored(name).alias(f"key{place}") for place, name in enumerate(names))
        groups = scored.where(F.col("status") == OK).groupBy(*keys, *steps)
        table = groups.agg(*(value.alias(name) for name, value in sums.items()))
        ours = table.columns[len(names) :]
        return table.toDF(*names_beside(list(names), ours), *ours)

    def _in_scored(self, name: str) -> Column:
        """A column that has a result's name is renamed beside it."""
        return column(f"input_{name}" if name.lower() in self.scorer.schema.names else name)


def _summaries(documents: DataFrame, options: dict[str, Any]) -> Summaries:
    checked = SentimentOptions.check(options)
    return Summaries(as_documents(documents, checked), checked)


@takes(SentimentOptions)
def sentiment_groups(documents: DataFrame, **options: Any) -> DataFrame:
    """The totals of each group, or of the whole corpus, and the lexicon's `coverage` of its words."""
    summaries = _summaries(documents, options)
    return summaries.groups(summaries.scorer.table())


@takes(SentimentOptions)
def sentiment_arcs(documents: DataFrame, **options: Any) -> DataFrame:
    """The totals of each `period` of dates, or of each `bin` of a work's progress."""
    summaries = _summaries(documents, options)
    return summaries.arcs(summaries.scorer.table())


@takes(SentimentOptions)
def sentiment_words(documents: DataFrame, **options: Any) -> DataFrame:
    """The words that contribute most to each group and `category`."""
    return _summaries(documents, options).words()
