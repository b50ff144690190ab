"""Options for reading a corpus and cutting it into tokens."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from textmine_spark.errors import did_you_mean
from textmine_spark.options.base import AnyCase, Listed, Options, PathAllowed, WordsOrFiles
from textmine_spark.options.extras import require_extra
from textmine_spark.options.languages import (
    STOP_LIST_OF,
    language_code,
    require_lemmas,
    require_stemmer,
    stop_list_named,
)
from textmine_spark.options.patterns import Pattern

_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X"


def _tag(name: str) -> str:
    if name.upper() not in _TAGS.split():
        raise ValueError(f"'{name}' is none of the tags {_TAGS.replace(' ', ', ')}.")
    return name.upper()


def _with_ranges(value: Any) -> Any:
    if isinstance(value, str) and (ends := re.fullmatch(r"\s*(\d)\s*-\s*(\d)\s*", value)):
        return list(range(int(ends[1]), int(ends[2]) + 1))
    return value


def _is_list_name(choice: str) -> bool:
    return choice.lower() in ("snowball", "none") or bool(stop_list_named(choice))


NgramSizes = Annotated[
    tuple[Annotated[int, Field(ge=1, le=5)], ...],
    Field(min_length=1),
    Listed,
    BeforeValidator(_with_ranges),
]


class ColumnOptions(Options):
    text: str | None = None
    """The column that holds the text. Default: `text`. Lists of strings are taken as ready tokens."""

    id: str | None = None
    """The column that identifies a document. Default: `id` where that column exists, else a text file's
    relative path, else a hash of the row and its number among identical rows."""


class LanguageOptions(Options):
    language: Annotated[str, AfterValidator(language_code)] = "en"
    """The text's language, as a two-letter code. It chooses the case folding, the abbreviations that end no
    sentence, the stop list, and the stems and lemmas."""


class WordOptions(LanguageOptions):
    """How words are found. Lexicons match these."""

    verbatim: bool = False
    """Keep every word as Unicode's boundary rules cut it, as tidytext does: numbers, possessives,
    underscores, and the words inside HTML tags and addresses."""

    token_pattern: Pattern | None = None
    """A regular expression whose matches are the words, such as `[#@]?\\w+`."""

    verse: bool = False
    """Each line break ends a sentence, as in lyrics or joined messages, so no n-gram or phrase spans one."""

    segmenter: Annotated[Literal["auto", "icu", "none"], AnyCase] = "auto"
    """What finds the words of scripts without spaces. `auto` is `icu` where the extra `segment` is installed;
    `none` takes each character for a word."""

    @field_validator("segmenter")
    @classmethod
    def _is_installed(cls, segmenter: str) -> str:
        if segmenter == "icu":
            require_extra("icu4py")
        return segmenter


class TokenizeOptions(WordOptions):
    stop_words: Annotated[str | tuple[str, ...], PathAllowed] = "snowball"
    """Words to leave out: `snowball` (the language's own list), another list's name such as `german`,
    a file, or `none`. Python and YAML also take a list of words, in which `snowball` stands for
    the whole of that list."""

    more_stop_words: WordsOrFiles = ()
    """Words, or files of them, to leave out beside those of `stop_words`."""

    keep_numbers: bool = False
    """Keep tokens that hold digits and no letter."""

    min_length: int | None = Field(None, ge=1)
    """Leave out words with fewer characters. Default: 2, or 1 with `verbatim` or `token_pattern`."""

    stems: bool = False
    """Cut each word to its Snowball stem."""

    lemmas: bool = False
    """Replace each word with its dictionary form."""

    pos: Annotated[tuple[Annotated[str, AfterValidator(_tag)], ...], Listed] = ()
    """Keep only these parts of speech, such as `NOUN,ADJ`. It needs the extra `pos`, and a spaCy model."""

    spacy_model: Annotated[str, PathAllowed] | None = None
    """The name or folder of the model for `pos`. Default: the language's small one, as `en_core_web_sm`."""

    ngrams: NgramSizes = (1,)
    """The words in a token, from 1 to 5: `2` for pairs of neighbours, `1-3` for all of those sizes."""

    phrases: WordsOrFiles = ()
    """Phrases to join into one term, as `new_york`: a list, files, or `auto` for those that the step
    `phrases` finds with its defaults."""

    @property
    def tagger(self) -> str:
        return (
            self.spacy_model
            or f"{self.language}_core_{'web' if self.language in ('en', 'zh') else 'news'}_sm"
        )

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.stems and self.lemmas:
            raise ValueError("Choose stems or lemmas, not both.")
        if self.stems:
            require_stemmer(self.language)
        if self.lemmas:
            require_lemmas(self.language)
        if self.pos:
            require_extra("spacy")
        if "auto" in self.phrases and len(self.phrases) > 1:
            raise ValueError("Option 'phrases' is either auto or a list.")
        return self

    @property
    def stop_list_file(self) -> str | None:
        choice = self.stop_words
        return choice if isinstance(choice, str) and not _is_list_name(choice) else None

    @field_validator("stop_words")
    @classmethod
    def _names_a_list(cls, choice: str | tuple[str, ...]) -> str | tuple[str, ...]:
        if not isinstance(choice, str):
            return choice
        if _is_list_name(choice):
            return choice.lower()
        if Path(choice).expanduser().is_file():
            return choice
        hint = did_you_mean(choice, ["snowball", "none", *STOP_LIST_OF.values()])
        raise ValueError(f"'{choice}' is neither a file nor the name of a stop list.{hint}")


class TokenOptions(TokenizeOptions, ColumnOptions):
    """Cut each document into tokens."""

    def own_defaults(self) -> dict[str, Any]:
        """Where a step cuts text otherwise than `tokenize` does."""
        defaults = {name: type(self).model_fields[name].default for name in TokenizeOptions.model_fields}
        return {
            name: own for name, own in defaults.items() if own != TokenizeOptions.model_fields[name].default
        }
