"""The complete rules that turn text into tokens. They travel with a tokens column, and into models."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.stop_words import load_stop_words


@dataclass(frozen=True)
class TextRules:
    """Holds the stop words themselves, so that a model outlives the file they came from."""

    language: str
    stop_words: tuple[str, ...]
    keep_numbers: bool
    min_length: int
    verbatim: bool

    @classmethod
    def from_options(cls, options: TokenizeOptions) -> Self:
        return cls(
            language=options.language,
            stop_words=load_stop_words(options.stop_words, options.language),
            keep_numbers=options.keep_numbers or options.verbatim,
            min_length=options.min_length or (1 if options.verbatim else 2),
            verbatim=options.verbatim,
        )

    def as_options(self) -> dict[str, Any]:
        """The fewest options that give these rules."""
        basis = {"language": self.language, "verbatim": self.verbatim}
        usual = asdict(self.from_options(TokenizeOptions.check(basis)))
        return basis | {name: value for name, value in asdict(self).items() if value != usual[name]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{**stored, "stop_words": tuple(stored["stop_words"])})

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "stop_words": list(self.stop_words)}
