"""Options for sentiment."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from textmine_spark.errors import did_you_mean
from textmine_spark.options.base import Listed, Location, WordsOrFiles
from textmine_spark.options.terms import Period
from textmine_spark.options.text import ColumnOptions, WordOptions

BUILT_IN = ("vader", "afinn", "afinn-111", "bing")


def _lexicon(choice: str) -> str:
    if (name := choice.strip().lower()) in BUILT_IN:
        return name
    if Path(choice).expanduser().is_file():
        return choice
    if name == "nrc":
        raise ValueError(
            "NRC's licence does not let us ship it. Get it from its author, Saif Mohammad, "
            "and name the file NRC-Emotion-Lexicon-Wordlevel-v0.92.txt."
        )
    raise ValueError(
        f"'{choice}' is neither a file nor one of {', '.join(BUILT_IN)}.{did_you_mean(choice, BUILT_IN)}"
    )


class ScoreOptions(WordOptions, ColumnOptions):
    lexicon: Annotated[Location, AfterValidator(_lexicon)] = "vader"
    """`vader`, `afinn`, `afinn-111`, `bing`, or a file: NRC's, or your own words and phrases."""

    exact: bool = False
    """Give vaderSentiment 3.3.2's own numbers: no mended typography, and no sentences."""

    exclude: WordsOrFiles = ()
    """Words, or files of them, to take out of the lexicon."""

    positive_from: float | None = None
    """The least score that is labelled positive. Default: 0.05 for VADER, else any above 0."""

    negative_from: float | None = None
    """The greatest score that is labelled negative. Default: the opposite of `positive_from`."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.exact and self.lexicon != "vader":
            raise ValueError("Option 'exact' is for the lexicon vader.")
        if self.thresholds[1] >= self.thresholds[0]:
            raise ValueError("negative_from must be below positive_from.")
        return self

    @property
    def thresholds(self) -> tuple[float, float]:
        usual = 0.05 if self.lexicon == "vader" else 1e-9
        positive = usual if self.positive_from is None else self.positive_from
        return positive, (-positive or -usual) if self.negative_from is None else self.negative_from


class SentimentOptions(ScoreOptions):
    """Score the sentiment of each document and group, with the words behind it and its course."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns whose groups get their own totals, words and arcs."""

    top: int | None = Field(None, ge=1)
    """The words to list for each group and category. Default: 20; VADER lists them only with this or `by`."""

    over: str | None = None
    """The column that an arc runs over: dates, or positions such as line numbers. Default: the position of
    the pieces that works were split into."""

    period: Period | None = None
    """The step of an arc over dates or years: `day`, `week`, `month`, `quarter`, `year` or `decade`.
    Default: `month` for dates, and `year` for a column of that name."""

    bins: int = Field(20, ge=1, le=10_000)
    """The steps of an arc over positions, each with about as many words."""

    @model_validator(mode="after")
    def _period_has_dates(self) -> Self:
        if self.period and not self.over:
            raise ValueError("Option 'period' needs the option 'over'.")
        return self
