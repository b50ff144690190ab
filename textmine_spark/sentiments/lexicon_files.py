"""Word lists with scores or categories, as people save them."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from textmine_spark.errors import SettingsError
from textmine_spark.storage.text_files import read_text_file
from textmine_spark.text.list_files import WORD_HEADER

POSITIVE, NEGATIVE, NEUTRAL = "positive", "negative", "neutral"

_BUILT_IN = {"afinn": "AFINN-en-165.txt", "afinn-111": "AFINN-111.txt", "bing": "bing.csv"}
_SCORE_HEADER = re.compile(r"(?i)score|value|weight|valence|polarity|rating|mean|sentiment")
_CATEGORY_HEADER = re.compile(r"(?i)sentiment|category|emotion|label|polarity|class")
_OTHER_NAMES = {
    r"pos|positi[vf].{0,2}": POSITIVE,
    r"neg|n[eé]gati[vf].{0,2}": NEGATIVE,
    r"neu(tr.{1,3})?": NEUTRAL,
}
# NRC's translations have the English word first, and their own last.
_TRANSLATION_HEADER = re.compile(r"(?i)(?!english|stop)\w+ word")
_POLES = {POSITIVE, NEGATIVE, NEUTRAL}
_MOST_CATEGORIES = 200

Row = tuple[int, list[str]]


@dataclass
class Lexicon:
    # Each entry's value in each of its categories. A negative entry's value is below zero.
    entries: dict[str, dict[str, float]] = field(default_factory=dict)

    @property
    def categories(self) -> list[str]:
        """Those that are counted. Positive and negative come first."""
        others = {category for values in self.entries.values() for category in values}
        return [POSITIVE, NEGATIVE, *sorted(others - _POLES)]

    def rate(self, entry: str, score: float) -> None:
        self.add(entry, {POSITIVE if score > 0 else NEGATIVE if score < 0 else NEUTRAL: score})

    def add(self, entry: str, values: dict[str, float]) -> None:
        """Categories add up. Of two scores for one entry, the later counts."""
        earlier = self.entries.get(entry, {})
        replaced = _POLES if _POLES & values.keys() else set()
        self.entries[entry] = {name: earlier[name] for name in earlier if name not in replaced} | values

    def classify(self, entry: str, category: str, weight: float = 1) -> None:
        name = "_".join(category.lower().split())
        name = next((usual for other, usual in _OTHER_NAMES.items() if re.fullmatch(other, name)), name)
        if weight:
            self.entries.setdefault(entry, {})[name] = -abs(weight) if name == NEGATIVE else weight


def read_lexicon(choice: str) -> Lexicon:
    path = Path(__file__).parent / "lexicons" / _BUILT_IN[choice] if choice in _BUILT_IN else choice
    try:
        lexicon = _parse(*_header_and_rows(read_text_file(path)))
    except (ValueError, csv.Error) as error:
        raise SettingsError(f"Cannot read the lexicon {path}: {error}") from None
    if not lexicon.entries:
        raise SettingsError(f"The lexicon {path} holds no entries.")
    if len(lexicon.categories) > _MOST_CATEGORIES:
        raise SettingsError(
            f"The lexicon {path} has over {_MOST_CATEGORIES} categories. Is its first column the word?"
        )
    return lexicon


def _header_and_rows(text: str) -> tuple[list[str] | None, list[Row]]:
    if "\0" in text:
        raise ValueError("it is not a text file. Save it as CSV.")
    lines = [
        (number, line)
        for number, line in enumerate(text.splitlines(), 1)
        if not re.match(r"#\s|```|sep=.$", line)
    ]
    sign = max("\t;,", key=lambda sign: sum(sign in line for _, line in lines))
    is_spaced = 2 * sum(sign in line for _, line in lines) < sum(bool(line.strip()) for _, line in lines)
    rows = [(number, cells) for number, line in lines if any(cells := _cells(line, sign, is_spaced))]
    full = next((place for place, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
    if full is None:
        raise ValueError("each line needs a word, and then its score or its category.")
    rows = rows[full:]
    for place, (_, cells) in enumerate(rows[:5]):
        names_no_category = cells[-1].lower() not in (POSITIVE, NEGATIVE) or len(cells) > 2
        if any(map(WORD_HEADER.fullmatch, cells)) and names_no_category and not _has_number(cells):
            return cells, rows[place + 1 :]
    first, rest = rows[0][1], rows[1:]
    seconds = Counter(cells[1].lower() for _, cells in rest if len(cells) > 1)
    is_above_numbers = rest and not _has_number(first) and all(_has_number(cells[1:]) for _, cells in rest)
    is_above_categories = _CATEGORY_HEADER.fullmatch(first[1]) or (
        len(rest) > 20 * len(seconds) and first[1].lower() not in {*seconds, POSITIVE, NEGATIVE}
    )
    return (
        (first, rest)
        if is_above_numbers or (is_above_categories and not _has_number(first))
        else (None, rows)
    )


def _cells(line: str, sign: str, is_spaced: bool) -> list[str]:
    if sign not in line:
        parts = line.split()
        has_value = _has_number(parts[-1:]) or (is_spaced and len(parts) == 2)
        return line.strip().rsplit(maxsplit=1) if has_value else [line.strip()]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=sign, skipinitialspace=True))]


def _parse(header: list[str] | None, rows: list[Row]) -> Lexicon:
    names = header or [""] * max(len(cells) for _, cells in rows)
    word = next((place for place, name in enumerate(names) if WORD_HEADER.fullmatch(name)), 0)
    table = [(number, cells + [""] * (len(names) - len(cells))) for number, cells in rows]
    others = [
        place for place in range(len(names)) if place != word and any(cells[place] for _, cells in table)
    ]
    if translated := [place for place in others if _TRANSLATION_HEADER.fullmatch(names[place])]:
        others.remove(word := translated[0])
        table = [(number, cells) for number, cells in table if cells[word]]
    others = [place for place in others if names[place] or not header]
    numeric = [p for p in others if 2 * sum(_number(cells[p]) is not None for _, cells in table) > len(table)]
    scores = [place for place in numeric if _SCORE_HEADER.fullmatch(names[place])]
    labels = [place for place in others if place not in numeric and _CATEGORY_HEADER.fullmatch(names[place])]
    if not labels and not scores and others and others[0] not in numeric:
        labels = others[:1]
    if labels and _has_number([cells[labels[0]] for _, cells in table]):
        number, cells = next(row for row in table if _number(row[1][labels[0]]) is None)
        raise ValueError(f"line {number:,} has '{cells[labels[0]]:.40}', where others have a number.")
    table = table[:-1] if numeric and _ends_in_total(table, word, numeric[0]) else table
    columns = {place: [_number(cells[place]) or 0 for _, cells in table] for place in numeric}
    is_signed = bool(numeric) and min(columns[(scores or numeric)[0]], default=0) < 0
    flags = {place: _as_flags(columns[place]) for place in numeric} if header and not scores else {}
    lexicon = Lexicon()
    for row, (number, cells) in enumerate(table):
        values = [_number(cells[place]) for place in scores or numeric]
        if (
            not cells[word]
            or None in values[:1]
            or (labels and not cells[labels[0]])
            or not (labels or values)
        ):
            raise ValueError(f"line {number:,} needs a word, and then its score or its category.")
        if labels:
            lexicon.classify(cells[word], cells[labels[0]], values[0] or 0 if values else 1)
            if is_signed and _POLES.isdisjoint(lexicon.entries.get(cells[word], {})):
                lexicon.rate(cells[word], values[0] or 0)
        elif len(flags) > 1:
            for place, weights in flags.items():
                lexicon.classify(cells[word], names[place], weights[row])
        else:
            lexicon.rate(cells[word], values[0] or 0)
    return lexicon


def _ends_in_total(table: list[Row], word: int, score: int) -> bool:
    *values, last = (_number(cells[score]) or 0 for _, cells in table)
    return len(values) > 1 and table[-1][1][word] == "Total" and math.isclose(sum(values), last, abs_tol=0.01)


def _as_flags(values: list[float]) -> list[float]:
    """Loughran and McDonald give the year in which a word was added, or less than 0 if it was taken out."""
    if all(1900 < abs(value) < 2100 for value in values if value):
        return [float(value > 0) for value in values]
    is_serial = len(values) > 1 and values == list(range(1, len(values) + 1))
    return [0] * len(values) if is_serial else values


def _has_number(cells: list[str]) -> bool:
    return any(_number(cell) is not None for cell in cells)


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
