"""Options for reading the input, and for preparing its documents."""

import codecs
import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from textmine_spark.options.base import AnyCase, Listed, Location, OneOrMore, Options
from textmine_spark.options.patterns import Pattern
from textmine_spark.options.text import ColumnOptions, LanguageOptions

PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")

_USUAL_HEADING = (
    r"(?i)^[ \t]*(?:chapter|cap[ií]tulo|kapitel|chapitre|capitolo)[ \t]+"
    r"(?:\d+\b|[ivxlc]+\b|[\w-]+\.?[ \t\r]*$)"
)


def _encoding(entry: str) -> str:
    files, sign, name = entry.rpartition("=")
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding. Examples: windows-1252, big5, utf-16-le.") from None
    return files.strip() + sign + codecs.lookup(name).name


def _separator(sign: str) -> str:
    sign = "\t" if sign.lower() in ("tab", "\\t") else sign
    if len(sign) != 1 or sign in '"\r\n':
        raise ValueError(f"'{sign}' is not one character, or 'tab'.")
    return sign


def _path_pattern(pattern: str) -> str:
    names = [name.strip().lower() for name in PLACEHOLDER.findall(pattern)]
    if not names or re.search("[{}]", PLACEHOLDER.sub("", pattern)):
        raise ValueError(f"'{pattern}' needs names in whole braces, as in {{album}}/{{song}}.txt.")
    if len(set(names)) < len(names) or "}{" in pattern:
        raise ValueError(f"'{pattern}' needs each name once, and something between two names.")
    return pattern


class ReadOptions(ColumnOptions):
    format: Annotated[
        Literal["auto", "parquet", "csv", "jsonl", "xlsx", "text", "lines", "mallet"], AnyCase
    ] = "auto"
    """The files' format. `auto` goes by their names. `csv` takes any separator; `text` is a document a file,
    `lines` a document a line, and `mallet` a name, a label and a document a line."""

    encoding: Annotated[tuple[Annotated[str, AfterValidator(_encoding)], ...], OneOrMore] = ()
    """The encoding of the files that are not Unicode, or of some, as in `*Nixon*=big5`. Of several, the first
    that matches counts. Default: Windows-1252."""

    separator: Annotated[str, AfterValidator(_separator)] | None = None
    """What parts a CSV file's cells. Default: the comma, tab, semicolon or bar that its header shows."""

    sheet: Annotated[tuple[str, ...], OneOrMore] = ()
    """A workbook's sheets to read: the input's, or else the metadata's. Default: the one with the text or
    the key."""

    date_order: Annotated[Literal["dmy", "mdy"], AnyCase] | None = None
    """How to read a column of dates such as 01/02/2024, where no value shows the order: `dmy` or `mdy`."""

    path_pattern: Annotated[tuple[Annotated[str, AfterValidator(_path_pattern)], ...], OneOrMore] = ()
    """Columns from the end of each file's path, as in `{album}/{song}.txt`. Of several patterns, the first
    that matches counts."""

    metadata: Location | None = None
    """A table whose columns are joined to the documents, in any format that the input may have."""

    metadata_key: str | None = None
    """The column to join on, or `ours=theirs` where the table has another name for it. Default: a text
    file's name, else `id`, else the one column that both have."""

    def encoding_of(self, file: str) -> str | None:
        for files, _, name in (entry.rpartition("=") for entry in self.encoding):
            if fnmatchcase(f"/{file}".lower(), f"*/{files or '*'}".lower()):
                return name
        return None

    @model_validator(mode="after")
    def _key_has_a_table(self) -> Self:
        if self.metadata_key and not self.metadata:
            raise ValueError("Option 'metadata_key' needs the option 'metadata'.")
        return self


class PrepareOptions(Options):
    where: str | None = None
    """Keep the rows that meet a Spark SQL condition, such as `year >= 1900 and party = 'SPD'`."""

    join_by: Annotated[tuple[str, ...], Listed] = ()
    """Join the rows that agree in these columns into one document, a line for each."""

    order_by: Annotated[tuple[str, ...], Listed] = ()
    """The columns that put joined rows in order. Default: their order in the files."""

    remove: Annotated[tuple[Pattern, ...], OneOrMore] = ()
    """Regular expressions whose matches are taken out of the text, one after the other."""

    drop_duplicates: bool = False
    """Of the documents with the same text, keep the one with the least id."""

    split_into: (
        Annotated[Literal["none", "lines", "sentences", "paragraphs", "chapters", "segments"], AnyCase] | None
    ) = None
    """Make a document of each work's `lines`, `sentences`, `paragraphs`, `chapters` or `segments`."""

    segment_words: int | None = Field(None, ge=10)
    """Split into segments of about this many words. Default: 1,000."""

    chapter_pattern: Pattern | None = None
    """Split into chapters, at each line where this matches. Default: headings such as `Chapter 12`."""

    @property
    def unit(self) -> str | None:
        implied = "segments" if self.segment_words else "chapters" if self.chapter_pattern else None
        return None if self.split_into == "none" else self.split_into or implied

    @property
    def heading(self) -> str:
        return self.chapter_pattern or _USUAL_HEADING

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.order_by and not self.join_by:
            raise ValueError("Option 'order_by' needs the option 'join_by'.")
        if self.segment_words and self.chapter_pattern and not self.split_into:
            raise ValueError(
                "segment_words and chapter_pattern ask for different splits. Choose with 'split_into'."
            )
        return self


class Preparation(LanguageOptions, PrepareOptions, ColumnOptions):
    """All that decides which documents a step gets from the rows."""


class CorpusOptions(Preparation, ReadOptions):
    """All that decides which documents come from the files."""
