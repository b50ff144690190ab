"""Reading a stop list as people save one."""

import csv
import re

from textmine_spark.errors import SettingsError
from textmine_spark.storage.text_files import read_text_file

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
