"""Options for reading a corpus and cutting it into tokens."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from textmine_spark.errors import did_you_mean
from textmine_spark.options.base import Options, PathAllowed
from textmine_spark.options.languages import STOP_LIST_OF, language_code, stop_list_named


def _is_list_name(choice: str) -> bool:
    return choice.lower() in ("snowball", "none") or bool(stop_list_named(choice))


class ColumnOptions(Options):
    text: str | None = None
    """The column that holds the text. Default: `text`. Lists of strings are taken as ready tokens."""

    id: str | None = None
    """The column that identifies a document. Default: `id` where that column exists, else a hash of the row
    and its number among identical rows."""


class TokenizeOptions(Options):
    language: Annotated[str, AfterValidator(language_code)] = "en"
    """The text's language, as a two-letter code. It chooses the case folding and the stop list."""

    stop_words: Annotated[str | tuple[str, ...], PathAllowed] = "snowball"
    """Words to leave out: `snowball` (the language's own list), another list's name such as `german`,
    a file, or `none`. Python and YAML also take a list of words, in which `snowball` stands for
    the whole of that list."""

    keep_numbers: bool = False
    """Keep tokens that hold digits and no letter."""

    min_length: int | None = Field(None, ge=1)
    """Leave out words with fewer characters. Default: 2, or 1 with `verbatim`."""

    verbatim: bool = False
    """Keep every word as Unicode's boundary rules cut it, as tidytext does: numbers, possessives,
    underscores, and the words inside HTML tags and addresses."""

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
