"""Stop lists: Snowball's, or the user's own."""

import csv
import logging
import re
from importlib import resources

import pyarrow as pa

from textmine_spark.errors import SettingsError, some_of
from textmine_spark.options.languages import stop_list_named
from textmine_spark.storage.text_files import read_text_file
from textmine_spark.text.spelling import normalize

log = logging.getLogger(__name__)

_OUTER_SIGNS = re.compile(r"^[\s'.#@(-]+|[\s'.,;:!?)-]+$")
_WORD_HEADERS = {
    "word",
    "words",
    "term",
    "terms",
    "token",
    "stopword",
    "stopwords",
    "stop_word",
    "stop_words",
}


def load_stop_words(choice: str | tuple[str, ...], language: str) -> tuple[str, ...]:
    """The words that the `stop_words` option stands for, spelled as tokens are."""
    if not isinstance(choice, str):
        own = [word for word in choice if word != "snowball"]
        listed = own + _snowball(language) * (len(own) < len(choice))
    elif choice == "none":
        listed = []
    elif choice == "snowball" or stop_list_named(choice):
        listed = _snowball(language if choice == "snowball" else choice)
    else:
        listed = read_stop_list(choice)
    spelled = normalize(pa.array(listed, pa.string()), language).to_pylist()
    words = sorted({_OUTER_SIGNS.sub("", word) for word in spelled} - {""})
    if several := [word for word in words if re.search(r"[\s/-]", word)]:
        log.warning(
            "These stop words cannot match, because tokens end at spaces and hyphens: %s.", some_of(several)
        )
    return tuple(words)


def _snowball(language: str) -> list[str]:
    if name := stop_list_named(language):
        return (resources.files(__package__) / "stop_lists" / f"{name}.txt").read_text("utf-8").split()
    log.warning("There is no Snowball stop list for '%s'. Give your own with stop_words.", language)
    return []


def read_stop_list(path: str) -> list[str]:
    text = read_text_file(path)
    if "\0" in text:
        raise SettingsError(f"The stop list {path} is not a text file. Save it with one word on each line.")
    if not any(words := _parse(text, is_table=path.lower().endswith((".csv", ".tsv")))):
        raise SettingsError(f"The stop list {path} holds no words. For no stop list, use 'none'.")
    return words


def _parse(text: str, is_table: bool) -> list[str]:
    """Read a table with a `word` column, or else words separated by line breaks, spaces or commas."""
    lines = [re.sub(r"(^|\s)[#|].*", "", line) for line in text.splitlines()]
    # Only a table has a header: elsewhere, `word` is a word like any other.
    for number, line in enumerate(lines[:10] if is_table else []):
        delimiter = max("\t;,", key=line.count)
        header = [cell.strip(' "').lower() for cell in line.split(delimiter)]
        if columns := [column for column, cell in enumerate(header) if cell in _WORD_HEADERS]:
            rows = csv.reader(lines[number + 1 :], delimiter=delimiter)
            return [row[columns[0]].strip() for row in rows if len(row) > columns[0]]
    return re.findall(r'[^\s,;"\[\]]+', "\n".join(lines))
