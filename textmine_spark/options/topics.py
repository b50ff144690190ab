"""Options for topic models."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Location, PathAllowed, Seed
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.options.text import TokenOptions

MOST_TOPICS = 20_000
DEFAULT_BETA = 0.01

# The sampler works in float32, where weights beyond these would vanish or overflow.
_Prior = Annotated[float, Field(ge=1e-6, le=1e6)]


def _as_entries(value: Any) -> Any:
    """Python and YAML also take a mapping from labels to words."""
    if not isinstance(value, Mapping):
        return [value] if isinstance(value, str | Path) else value
    listed = {label: words if isinstance(words, list | tuple) else [words] for label, words in value.items()}
    return [f"{label}: {', '.join(map(str, words))}," for label, words in listed.items()]


def default_alpha(k: int) -> float:
    return min(5 / k, 0.1)


class TopicOptions(VocabularyOptions, TokenOptions):
    """Fit a topic model (latent Dirichlet allocation)."""

    k: int = Field(10, ge=2, le=MOST_TOPICS)
    """The number of topics."""

    iterations: int | None = Field(None, ge=1)
    """Sweeps over the corpus. Default: `gibbs` stops when the fit has converged; `mllib` does 100."""

    engine: Annotated[Literal["gibbs", "mllib"], AnyCase] = "gibbs"
    """Our collapsed Gibbs sampler, or Spark MLlib's LDA."""

    seed: Seed = 1
    """The seed of the random numbers."""

    alpha: Annotated[tuple[_Prior, ...], Listed] = ()
    """The starting prior on a document's topics: one number for each topic alike, or k numbers.
    Default: 5 / k, and at most 0.1."""

    alpha_sum: _Prior | None = None
    """The same prior as its sum over the topics, as MALLET takes it."""

    beta: _Prior = DEFAULT_BETA
    """The starting prior on a topic's terms, for each term."""

    optimize_interval: int = Field(10, ge=0)
    """Refit alpha, topic by topic, and beta after every so many sweeps. 0 keeps them as they were set."""

    seed_words: Annotated[tuple[Annotated[str, PathAllowed], ...], BeforeValidator(_as_entries)] = ()
    """Words that draw a topic to them, after its label, as in `economy: tax, jobs`; or a file of those."""

    seed_weight: float = Field(1, gt=0, le=100)
    """A seed word's prior count in its topic, as a multiple of its count in the corpus."""

    start_from: Location | None = None
    """An earlier model's folder. The fit starts from its topics, which keep their numbers and labels."""

    hold_out: float | None = Field(None, gt=0, le=0.5)
    """Keep this share of the text from the fit, so that `judge` can measure perplexity. Default: none, but
    for `choose-k` a tenth, and at most about 20,000 documents."""

    top_terms: int = Field(20, ge=1)
    """How many terms the summary lists for each topic."""

    min_docs: int | None = Field(None, ge=1)
    """Leave out terms that are in fewer documents. Default: 1 below 200 documents, 2 below 10,000, else 5."""

    max_terms: int | None = Field(100_000, ge=1)
    """Keep at most this many terms: the most frequent, with ties in alphabetical order."""

    executor: Annotated[Literal["auto", "resident", "partitioned"], AnyCase] = "auto"
    """Where `gibbs` samples: in the driver's memory, or in Spark's tasks. The results are the same."""

    threads: int | None = Field(None, ge=1, le=1024)
    """The driver's threads for `gibbs`. Default: a local master's cores, else `spark.driver.cores`."""

    optimizer: Annotated[Literal["online", "em"], AnyCase] = "online"
    """The method of `mllib`."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.alpha and self.alpha_sum:
            raise ValueError("Give alpha or alpha_sum, not both.")
        if len(self.alpha) not in (0, 1, self.k):
            raise ValueError(f"alpha needs one number or k = {self.k}, not {len(self.alpha)}.")
        if self.engine == "gibbs" and self.optimizer != "online":
            raise ValueError("optimizer belongs to the engine 'mllib'. Set that engine too.")
        if self.engine == "mllib" and (self.executor != "auto" or self.threads or self.seed_words):
            raise ValueError("executor, threads and seed_words belong to the engine 'gibbs'.")
        if self.start_from and (self.engine == "mllib" or self.seed_words or isinstance(self.k, tuple)):
            raise ValueError("start_from goes with neither the engine 'mllib', seed_words nor choose-k.")
        if self.optimizer == "em" and len(set(self.alpha)) > 1:
            raise ValueError("MLlib's EM needs the same alpha for every topic.")
        return self

    @property
    def starting_alpha(self) -> list[float]:
        if len(self.alpha) == self.k:
            return list(self.alpha)
        if self.alpha_sum:
            return [self.alpha_sum / self.k] * self.k
        return [self.alpha[0] if self.alpha else default_alpha(self.k)] * self.k


class ChooseKOptions(TopicOptions):
    """Fit a topic model for each of several numbers of topics, and keep the best."""

    k: Annotated[tuple[Annotated[int, Field(ge=2, le=MOST_TOPICS)], ...], Listed] = (5, 10, 20, 40)  # type: ignore[assignment]
    """The numbers of topics to try."""

    @model_validator(mode="after")
    def _has_a_choice(self) -> Self:
        if len(set(self.k)) < 2:
            raise ValueError("Option 'k' needs at least two numbers to choose from, as in 5,10,20.")
        return self

    def for_k(self, k: int, hold_out: float) -> TopicOptions:
        return TopicOptions.check(self.model_dump(exclude_unset=True) | {"k": k, "hold_out": hold_out})
