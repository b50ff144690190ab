"""Options for classifiers."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from textmine_spark.options.base import AnyCase, Location, PathAllowed, Seed
from textmine_spark.options.languages import has_stemmer
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.options.text import NgramSizes, TokenOptions


class LearningOptions(VocabularyOptions, TokenOptions):
    label: str
    """The column of labels. Rows where it is empty are the ones to code."""

    method: Annotated[Literal["linear", "naive-bayes", "tree"], AnyCase] = "linear"
    """A linear support vector machine, multinomial naive Bayes, or a decision tree."""

    regularization: float | None = Field(None, ge=1e-6, le=1e6)
    """More makes a simpler model: 1 / C for `linear`, the smoothing for `naive-bayes`, and the fewest
    documents in a leaf for `tree`. Default: chosen by validation within the training side."""

    balance: Annotated[Literal["none", "weights", "downsample"], AnyCase] = "none"
    """Let every label count the same in training: by weights, or by as few documents as the rarest has."""

    unit: str | None = None
    """The column whose groups stay on one side of every split. Default: the work that pieces came from."""

    seed: Seed = 1
    """The seed of the splits and of the learner."""

    min_docs: int | None = Field(None, ge=1)
    """Leave out terms that are in fewer training documents. Default: 1 below 10,000 documents, else 2."""

    max_terms: int | None = Field(500_000, ge=1)
    """Keep at most this many terms: the most frequent, with ties in alphabetical order."""

    stop_words: Annotated[str | tuple[str, ...], PathAllowed] = "none"
    """Words to leave out, as for `tokenize`. A word such as `not` can decide a label."""

    ngrams: NgramSizes = (1, 2)
    """The words in a token, as for `tokenize`."""

    keep_numbers: bool = True
    """Keep tokens that hold digits and no letter. Default: yes."""

    min_length: int | None = Field(1, ge=1)
    """Leave out words with fewer characters."""

    stems: bool | None = None  # type: ignore[assignment]
    """Cut each word to its stem. Default: yes, if the language has stems and no other form is asked for."""

    def own_defaults(self) -> dict[str, Any]:
        is_plain = not (self.lemmas or self.verbatim or self.token_pattern)
        return super().own_defaults() | {"stems": is_plain and has_stemmer(self.language)}


class ClassifyOptions(LearningOptions):
    """Learn labels from the labelled documents, test the model, and code the others."""

    split: str | None = None
    """A column of `train` and `test`, in place of a random split."""

    test_share: float = Field(0.2, ge=0, lt=1)
    """The share of each label's documents that are held out for the test. With 0, none is."""

    folds: int | None = Field(None, ge=2, le=100)
    """Cross-validate with so many folds, then learn from all labelled documents."""

    model: Location | None = None
    """A topic model's folder, or an earlier step's name. Its shares are the features, in place of tf-idf."""

    top_terms: int = Field(20, ge=1)
    """How many telling terms to list for each label."""

    @model_validator(mode="after")
    def _one_way_to_test(self) -> Self:
        if bool(self.split) + bool(self.folds) + ("test_share" in self.model_fields_set) > 1:
            raise ValueError("Give only one of split, test_share and folds.")
        return self
