"""Options for the steps that study a fitted topic model."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Location, OneOrMore, Options, Seed
from textmine_spark.options.formulas import parse_formula
from textmine_spark.options.terms import Period
from textmine_spark.options.text import ColumnOptions

# The formats that a table is exported to, and how their files' names end.
TABLE_ENDINGS = {"csv": "csv", "word2vec": "txt"}


def _formula(text: str) -> str:
    parse_formula(text)
    return text


class StudyOptions(ColumnOptions):
    model: Location
    """A topic model's folder, such as `results/topics/model`. In a pipeline, also an earlier step's name."""


class ShareOptions(ColumnOptions):
    model: Location | None = None
    """A topic model's folder, or an earlier step's name. Without one, the input must have the column
    `shares`, as `results/topics/documents` has."""


class DrawOptions(Options):
    seed: Seed = 1
    """The seed with which each token draws its topic."""


class DescribeOptions(DrawOptions, StudyOptions):
    """List each topic's top terms and top documents, and place the topics on a map."""

    top_terms: int = Field(20, ge=1)
    """Keep each topic's first so many terms by each measure."""

    frex_weight: float = Field(0.5, ge=0, le=1)
    """The weight of frequency in FREX, against exclusivity."""

    relevance_weight: float = Field(0.6, ge=0, le=1)
    """The weight of probability in relevance, against lift: LDAvis's lambda."""

    top_documents: int | None = Field(None, ge=1)
    """Keep each topic's first so many documents. Default: 5, or all with `min_share`."""

    min_share: float | None = Field(None, gt=0, le=1)
    """Keep only the documents in which the topic has at least this share."""

    characters: int = Field(5000, ge=0)
    """Keep so many characters of each top document's text, or all with 0."""

    token_topics: bool = False
    """Also write each token's topic."""


class JudgeOptions(DrawOptions, StudyOptions):
    """Measure each topic's coherence, exclusivity and stability, and the model's perplexity."""

    coherence: Annotated[tuple[Annotated[Literal["u_mass", "c_npmi", "c_v"], AnyCase], ...], Listed] = ()
    """Add gensim's measures to the default one: `u_mass`, `c_npmi`, `c_v`."""

    top_terms: int = Field(20, ge=2, le=100)
    """The terms of each topic that gensim's measures and MALLET's diagnostics look at."""

    unseen: bool = False
    """The model has seen none of these documents, so measure its perplexity on all of them."""

    refits: int = Field(0, ge=0, le=100)
    """Fit so many more models with other seeds, to see which topics come back."""


class EffectOptions(ShareOptions):
    """Regress each topic's share on covariates."""

    formula: Annotated[str, AfterValidator(_formula)]
    """The covariates, as in `party * treatment + s(year)`."""

    unit: str | None = None
    """The column of the independent units, by which the uncertainty is clustered, or `none`. Default: the
    works that were split, else each document."""

    level: float = Field(0.95, gt=0, lt=1)
    """The confidence level of the intervals."""


class WordingOptions(DrawOptions, StudyOptions):
    """Find how each group words the same topic."""

    by: Annotated[tuple[str, ...], Listed, Field(min_length=1)]
    """The columns whose groups are compared."""

    top: int = Field(20, ge=0)
    """Keep the first so many terms of each group and topic, or all with 0."""

    prior: float = Field(1000, gt=0)
    """The tokens' worth of the topic's own wording that each group starts from."""


class CompareOptions(ShareOptions):
    """Compare the topics' shares between groups and over time, and cluster the groups."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns whose groups are compared. Default: the works that were split."""

    over: str | None = None
    """The column that a trend runs over: dates, years, or positions. Default: the position of the pieces,
    where works were split."""

    period: Period | None = None
    """The step of a trend over dates or years. Default: `month` for dates, and `year` for a column of that
    name."""

    bins: int = Field(5, ge=1, le=10_000)
    """The steps of a trend over positions, each with about as many tokens."""

    metric: Annotated[Literal["hellinger", "cosine", "jensenshannon", "euclidean"], AnyCase] = "hellinger"
    """The distance between two groups' shares."""

    clusters: int | None = Field(None, ge=1)
    """The number of clusters of groups. Default: the one up to 20 with the best mean silhouette."""

    prototypes: Annotated[tuple[str, ...], OneOrMore] = ()
    """Groups to whose mean each group's distance is measured. Write several `by` values as `a/b`."""

    @model_validator(mode="after")
    def _period_has_dates(self) -> Self:
        if self.period and not self.over:
            raise ValueError("Option 'period' needs the option 'over'.")
        return self


class LabelOptions(StudyOptions):
    """Save a topic model with your own labels, from a table with the columns `topic` and `label`."""

    table: Location | None = None
    """The table of labels. Default: the input."""


class ExportOptions(DrawOptions, ShareOptions):
    """Write a table as CSV, vectors as text, or topics for MALLET, dfr-browser or pyLDAvis."""

    model: Location | None = None
    """A topic model's folder, or an earlier step's name. For `csv`, it only names the topics' columns."""

    to: Annotated[Literal["csv", "word2vec", "mallet", "dfr-browser", "ldavis"], AnyCase] = "csv"
    """What to write. `csv` and `word2vec` take a table, and the others a corpus and a `model`."""

    table: Location | None = None
    """A table in place of the input. In a pipeline, also one such as `topics/documents`."""

    wide: str | None = None
    """For `csv`, a column to spread into one for each `topic`. The columns before `topic` name the rows."""

    decimal_comma: bool = False
    """For `csv`, write 0,5 and part the cells by semicolons, as Excel expects in much of Europe."""

    citation: Annotated[tuple[Annotated[str, Field(pattern="=")], ...], Listed] = ()
    """For `dfr-browser`, the columns for its fields, as in `title=headline,date=day`. Default: those called
    `title`, `author`, `journal`, `volume`, `issue`, `date` or `year`, and `pages`."""

    @model_validator(mode="after")
    def _fit_the_format(self) -> Self:
        if self.to not in TABLE_ENDINGS and not self.model:
            raise ValueError(f"An export to {self.to} needs the option 'model'.")
        if self.to not in TABLE_ENDINGS and self.table:
            raise ValueError("Option 'table' is for csv and word2vec.")
        if self.to != "csv" and (self.wide or self.decimal_comma):
            raise ValueError("The options 'wide' and 'decimal_comma' are for csv.")
        return self
