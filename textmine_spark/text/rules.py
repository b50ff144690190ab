"""The complete rules that turn text into tokens. They travel with a tokens column, and into models."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from textmine_spark.options.extras import is_installed
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.list_files import read_phrases
from textmine_spark.text.stop_words import load_stop_words

# As `phrases`, until those of the corpus take its place.
FROM_THE_CORPUS = ("auto",)


@dataclass(frozen=True)
class TextRules:
    """Holds the stop words and phrases themselves, so that a model outlives the files they came from."""

    language: str
    stop_words: tuple[str, ...]
    keep_numbers: bool
    min_length: int
    verbatim: bool
    stems: bool = False
    lemmas: bool = False
    pos: tuple[str, ...] = ()
    spacy_model: str | None = None
    token_pattern: str | None = None
    segmenter: str = "none"
    ngrams: tuple[int, ...] = (1,)
    phrases: tuple[str, ...] = ()
    verse: bool = False

    @classmethod
    def from_options(cls, options: TokenizeOptions) -> Self:
        keeps_all = options.verbatim or bool(options.token_pattern)
        installed = "icu" if is_installed("icu4py") and not options.token_pattern else "none"
        return cls(
            language=options.language,
            stop_words=load_stop_words(options),
            keep_numbers=options.keep_numbers or keeps_all,
            min_length=options.min_length or (1 if keeps_all else 2),
            verbatim=options.verbatim,
            stems=options.stems,
            lemmas=options.lemmas,
            pos=tuple(sorted(set(options.pos))),
            spacy_model=options.tagger if options.pos else None,
            token_pattern=options.token_pattern,
            segmenter=installed if options.segmenter == "auto" else options.segmenter,
            ngrams=tuple(sorted(set(options.ngrams))),
            phrases=read_phrases(options.phrases),
            verse=options.verse,
        )

    def without_context(self) -> Self:
        """The rules that a word meets by itself."""
        return replace(self, pos=(), spacy_model=None, ngrams=(1,))

    def as_options(self) -> dict[str, Any]:
        """The fewest options that give these rules."""
        basis = {"language": self.language, "verbatim": self.verbatim, "token_pattern": self.token_pattern}
        usual = asdict(self.from_options(TokenizeOptions.check(basis)))
        return basis | {name: value for name, value in asdict(self).items() if value != usual[name]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()
        }
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()
        }
