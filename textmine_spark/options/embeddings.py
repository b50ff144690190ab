"""Options for word vectors."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from textmine_spark.options.base import AnyCase, PathAllowed, Seed, WordsOrFiles
from textmine_spark.options.text import TokenOptions


class VectorOptions(TokenOptions):
    dimensions: int = Field(100, ge=2, le=1024)
    """The length of each vector."""

    method: Annotated[Literal["cbow", "skip-gram"], AnyCase] = "cbow"
    """Predict a word from the mean of its neighbours, or from each in turn: which is slower."""

    window: int = Field(5, ge=1, le=100)
    """How far a neighbour may be, within the sentence."""

    negatives: int = Field(5, ge=1, le=50)
    """How many random words each true one is set against."""

    iterations: int | None = Field(None, ge=1)
    """Passes over the corpus. Default: enough for 50 million words, from 5 to 50."""

    min_count: int = Field(5, ge=1)
    """Leave out terms that occur less often."""

    max_terms: int = Field(1_000_000, ge=2)
    """Keep at most this many terms: the most frequent, with ties in alphabetical order."""

    seed: Seed = 1
    """The seed of the random numbers."""

    threads: int = Field(1, ge=1, le=1024)
    """The driver's threads. With more than one, results differ slightly from run to run."""

    stop_words: Annotated[str | tuple[str, ...], PathAllowed] = "none"
    """Words to leave out, as for `tokenize`. The commonest words are thinned out anyway."""

    @model_validator(mode="after")
    def _has_words_in_order(self) -> Self:
        if self.ngrams != (1,):
            raise ValueError("Word vectors need ngrams 1. To join words, use the option 'phrases'.")
        return self


class EmbedOptions(VectorOptions):
    """Learn a vector for each term (Word2Vec), and list each term's nearest neighbours."""

    terms: WordsOrFiles = ()
    """The words whose neighbours to list, or files of them. Default: the 1,000 most frequent."""

    top: int = Field(10, ge=1)
    """How many neighbours to list for each term."""
