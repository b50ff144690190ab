"""Sentiment by group, over time or progress, and the words behind it."""

import re
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, NumericType, StructField

from textmine_spark.corpus.columns import POSITION, WORK, column, find_column, marked, names_beside
from textmine_spark.corpus.documents import as_documents
from textmine_spark.corpus.periods import period_start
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
_YEAR = r"(?i)(year|jahr|\b(año|ano|anno|année))$"


class Summaries:
    """`scored` is the scorer's table, or a stored copy of it."""

    def __init__(self, documents: DataFrame, options: SentimentOptions) -> None:
        self.scorer, self._options = Scorer(documents, options), options
        self._tokens = Tokens(documents, OtherCut(self.scorer.text.name, False, None))
        self._by = grouping_columns(self._tokens, options.by)
        over = options.over and find_column(self._tokens.fields.names, options.over, "over")
        self.over = over or marked(documents, POSITION)
        self._period: Column | None = None
        if self.over and (period := options.period or _usual_period(documents.schema[self.over])):
            self._period = period_start(documents, self.over, self._in_scored(self.over), period)

    def groups(self, scored: DataFrame) -> DataFrame:
        return self._totals(scored, self._by, [])

    def arcs(self, scored: DataFrame) -> DataFrame:
        if not self.over:
            raise SettingsError("An arc needs the option 'over', or works that were split into pieces.")
        if self._period is not None:
            return self._totals(scored, self._by, [self._period.alias("period")])
        work = (
            marked(self.scorer.documents, WORK)
            if self.over == marked(self.scorer.documents, POSITION)
            else None
        )
        # Pieces are numbered within their work, so groups pool their works' progress.
        whole = Window.partitionBy(*map(self._in_scored, [work] if work else self._by))
        position, bins = self._in_scored(self.over), self._options.bins
        placed = scored.where(position.isNotNull())
        reached, own = (
            F.sum("words").over(whole.orderBy(position)),
            F.sum("words").over(whole.orderBy(position).rangeBetween(0, 0)),
        )
        middle = F.try_divide(bins * (2 * reached - own), 2 * F.sum("words").over(whole))
        placed = placed.withColumn("textmine bin", F.least(F.floor(middle) + 1, F.lit(bins)).cast("int"))
        step = column("textmine bin")
        steps = [step.alias("bin"), ((step - 0.5) / bins).alias("progress")]
        return self._totals(placed, self._by or ([work] if work else []), steps)

    def words(self) -> DataFrame:
        word_list = self.scorer.word_list or WordList(self._options)
        source = OtherCut(
            self.scorer.text.name, False, None, cut=lambda texts: word_list.matches_in(texts)[0]
        )
        counts = term_counts(Tokens(self.scorer.documents, source), self._by)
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


def _usual_period(over: StructField) -> str | None:
    """Other numbers are positions."""
    if isinstance(over.dataType, IntegralType) and re.search(_YEAR, over.name):
        return "year"
    return None if isinstance(over.dataType, NumericType) else "month"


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
