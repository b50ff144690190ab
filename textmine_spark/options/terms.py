"""Options for vocabularies, counts and tf-idf."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Options, WordsOrFiles
from textmine_spark.options.text import TokenOptions

Period = Annotated[Literal["day", "week", "month", "quarter", "year", "decade"], AnyCase]


class VocabularyOptions(Options):
    min_docs: int | None = Field(None, ge=1)
    """Leave out terms that are in fewer documents. Default: 1."""

    max_docs: int | None = Field(None, ge=1)
    """Leave out terms that are in more documents."""

    min_doc_share: float = Field(0, ge=0, le=1)
    """Leave out terms that are in a smaller share of the documents, from 0 to 1."""

    max_doc_share: float = Field(1, gt=0, le=1)
    """Leave out terms that are in a larger share of the documents, from 0 to 1."""

    max_terms: int | None = Field(None, ge=1)
    """Keep at most this many terms: the most frequent, with ties in alphabetical order."""

    @model_validator(mode="after")
    def _limits_leave_room(self) -> Self:
        if self.max_docs and (self.min_docs or 1) > self.max_docs:
            raise ValueError("min_docs is above max_docs, so no term could stay.")
        if self.min_doc_share > self.max_doc_share:
            raise ValueError("min_doc_share is above max_doc_share, so no term could stay.")
        return self


class CountOptions(TokenOptions):
    """Count each term, in the whole corpus or by group."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns to count by, such as `book` or `id`. Default: the whole corpus."""

    period: Period | None = None
    """Group the dates or years in `by` by `day`, `week`, `month`, `quarter`, `year` or `decade`."""

    terms: WordsOrFiles = ()
    """Trace only these words, or those in a file: a row for each group and word, zeros included."""

    order: Annotated[tuple[str, ...], Listed] = ()
    """With `terms`, the groups' order: their values, or a column to sort them by. Default: ascending."""

    @model_validator(mode="after")
    def _have_groups(self) -> Self:
        if (self.period or self.order) and not self.by:
            raise ValueError("The options 'period' and 'order' need the option 'by'.")
        if self.order and not self.terms:
            raise ValueError("Option 'order' needs the option 'terms'.")
        return self


class TfIdfOptions(VocabularyOptions, TokenOptions):
    """Weigh each term of each document, or of each group, by tf-idf."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns whose groups count as documents. Default: each document by itself."""

    formula: Annotated[Literal["tidytext", "base10", "spark", "sklearn"], AnyCase] = "tidytext"
    """Whose definition of tf and idf to use."""


class DistinctiveOptions(TokenOptions):
    """Find the terms that set each group apart, by tf-idf and by weighted log-odds."""

    by: Annotated[tuple[str, ...], Listed, Field(min_length=1)]
    """The columns whose groups are compared."""

    top: int = Field(50, ge=0)
    """Keep each group's first so many terms by either measure, or all with 0."""

    prior: float = Field(1000, gt=0)
    """The tokens' worth of the corpus's own frequencies that each side of the log-odds starts from."""


class PairOptions(VocabularyOptions, TokenOptions):
    """Count the pairs of terms that occur together, with their phi and NPMI."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns whose groups the terms must share. Default: a document."""

    window: int | None = Field(None, ge=2, le=10_000)
    """Count within each run of this many tokens, in place of each document."""

    terms: WordsOrFiles = ()
    """Rank the partners of these words, or of those in a file."""

    max_terms: int | None = Field(None, ge=1)
    """Pair only so many terms, the most frequent. Default: 5,000, or 100,000 with `terms`."""

    min_count: int = Field(1, ge=1)
    """Leave out the pairs that occur together less often."""

    @model_validator(mode="after")
    def _has_one_unit(self) -> Self:
        if self.by and self.window:
            raise ValueError("Choose 'by' or 'window', not both.")
        return self


class MatrixOptions(VocabularyOptions, TokenOptions):
    """Give each document its term counts as a sparse Spark vector."""


class PhraseLimits(Options):
    min_count: int = Field(10, ge=2)
    """A phrase occurs at least so often."""

    min_npmi: float = Field(0.5, ge=-1, le=1)
    """A phrase's parts have at least this NPMI."""

    top: int = Field(50_000, ge=1)
    """Keep at most so many phrases, the most frequent."""


class PhraseOptions(PhraseLimits, TokenOptions):
    """Find the runs of two or three words that occur together far more often than by chance."""


class SuggestionOptions(TokenOptions):
    """Suggest stop words for this corpus: its most widespread words, and names confined to one work."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns that tell the works apart. Default: the works that were split, else the documents."""

    top: int = Field(50, ge=1)
    """Suggest at most so many widespread words, and as many names for each work."""

    min_count: int = Field(10, ge=1)
    """A name occurs at least so often within sentences."""
