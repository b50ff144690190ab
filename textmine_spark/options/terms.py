"""Options for vocabularies, counts and tf-idf."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Options
from textmine_spark.options.text import TokenOptions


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


class TfIdfOptions(VocabularyOptions, TokenOptions):
    """Weigh each term of each document, or of each group, by tf-idf."""

    by: Annotated[tuple[str, ...], Listed] = ()
    """The columns whose groups count as documents. Default: each document by itself."""

    formula: Annotated[Literal["tidytext", "base10", "spark", "sklearn"], AnyCase] = "tidytext"
    """Whose definition of tf and idf to use."""
