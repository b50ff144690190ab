"""Reading lists of words or phrases as people save them."""

import csv
import re

from textmine_spark.errors import SettingsError
from textmine_spark.options.base import names_a_file
from textmine_spark.storage.text_files import read_text_file

WORD_HEADER = re.compile(r"(?i)(?:english )?(?:(?:stop[_ ]?)?word|term|token|phrase)s?")
# A hashtag starts no comment, unless plain words follow it.
_COMMENT = re.compile(r"(^|\s)(```|\||#(?!\w+(\s*$|[,;\t]|\s+#))).*")


def read_stop_list(path: str) -> list[str]:
    """A table with a `word` column, or else words separated by line breaks, spaces or commas."""
    lines = _lines(path)
    if not any(words := _word_column(path, lines) or re.findall(r'[^\s,;"\[\]]+', "\n".join(lines))):
        raise SettingsError(f"The stop list {path} holds no words. For no stop list, use 'none'.")
    return words


def read_entries(given: tuple[str, ...]) -> list[str]:
    """The words and phrases of an option, where a file stands for its lines or its `term` column."""
    entries: list[str] = []
    for entry in given:
        if names_a_file(entry):
            lines = _lines(entry)
            entries += _word_column(entry, lines) or re.split("[\n,;]", "\n".join(lines))
        else:
            entries.append(entry)
    return list(dict.fromkeys(filter(None, (entry.strip().strip('"') for entry in entries))))


def read_named_lists(given: tuple[str, ...]) -> dict[str, list[str]]:
    """From lines such as `economy: tax, jobs`, or a table's rows of a name and words, perhaps in files."""
    lists: dict[str, list[str]] = {}
    for entry in given:
        lines = [line for line in (_lines(entry) if names_a_file(entry) else [entry]) if line.strip(" \t,;")]
        for number, line in enumerate(lines):
            name, *words = (cell.strip(' "') for cell in re.split(r"[:=,;\t]", line))
            # Without commas, spaces part the words.
            words = (
                words[0].split() if len(words) == 1 and re.search("[:=]", line) else list(filter(None, words))
            )
            if not (name and words):
                raise SettingsError(f"'{line:.80}' needs a label and words, as in economy: tax, jobs.")
            if (
                number
                or len(lines) == 1
                or not WORD_HEADER.fullmatch(words[0].removeprefix("seed_"))
                or words[1:]
            ):
                lists.setdefault(name, []).extend(words)
    return lists


def read_phrases(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({phrase.replace("_", " ") for phrase in read_entries(given)}))


def _lines(path: str) -> list[str]:
    if "\0" in (text := read_text_file(path)):
        raise SettingsError(f"The list {path} is not a text file. Save it with one entry on each line.")
    return [_COMMENT.sub("", line) for line in text.splitlines()]


def _word_column(path: str, lines: list[str]) -> list[str] | None:
    # Only a table has a header: elsewhere, `word` is a word like any other.
    for number, line in enumerate(lines[:10] if path.lower().endswith((".csv", ".tsv")) else []):
        delimiter = max("\t;,", key=line.count)
        header = [cell.strip(' "') for cell in line.split(delimiter)]
        if columns := [column for column, cell in enumerate(header) if WORD_HEADER.fullmatch(cell)]:
            rows = csv.reader(lines[number + 1 :], delimiter=delimiter)
            return [row[columns[0]].strip() for row in rows if len(row) > columns[0]] or [""]
        # Only a title may be above a header, so a single word is an entry.
        if re.fullmatch(r"\s*[^\s,;]+\s*", line):
            break
    return None
