"""Stop lists: Snowball's, or the user's own."""

import csv
import logging
import re
from importlib import resources

from textmine_spark.errors import SettingsError
from textmine_spark.options.languages import stop_list_named
from textmine_spark.storage.text_files import read_text_file

log = logging.getLogger(__name__)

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


def load_stop_words(choice: str | tuple[str, ...], language: str) -> list[str]:
    """The words that the `stop_words` option stands for."""
    if not isinstance(choice, str):
        return list(choice)
    if choice == "none":
        return []
    if name := stop_list_named(language if choice == "snowball" else choice):
        return (resources.files(__package__) / "stop_lists" / f"{name}.txt").read_text("utf-8").split()
    if choice == "snowball":
        log.warning("There is no Snowball stop list for '%s'. Give your own with stop_words.", language)
        return []
    text = read_text_file(choice)
    if "\0" in text:
        raise SettingsError(f"The stop list {choice} is not a text file. Save it with one word on each line.")
    return _parse(text)


def _parse(text: str) -> list[str]:
    """Read a table with a `word` column, or else words separated by line breaks, spaces or commas."""
    lines = [re.sub(r"(^|\s)[#|].*", "", line) for line in text.splitlines()]
    for number, line in enumerate(lines[:10]):
        for delimiter in "\t;,":
            header = [cell.strip(' "').lower() for cell in line.split(delimiter)]
            columns = [column for column, cell in enumerate(header) if cell in _WORD_HEADERS]
            rows = list(csv.reader(lines[number + 1 :], delimiter=delimiter)) if columns else []
            if len(header) > 1 and any(len(row) == len(header) for row in rows):
                return [row[columns[0]].strip() for row in rows if len(row) > columns[0]]
    return re.findall(r'[^\s,;"\[\]]+', "\n".join(lines))
