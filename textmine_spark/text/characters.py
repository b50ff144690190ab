"""Tables of what each code point does, from Unicode's properties."""

from functools import cache

import numpy as np
import regex

from textmine_spark.kernels import gaps, words
from textmine_spark.kernels.utf8 import CODE_POINTS
from textmine_spark.text.spelling import APOSTROPHES

# The planes between hold no characters.
_ASSIGNED = [(0, 0x34000), (0xE0000, 0xE1000)]


@cache
def word_kinds(verbatim: bool, segmented: bool) -> np.ndarray:
    """Text that is `segmented` has spaces between the words of every script."""
    unspaced = r"\p{Ideographic}\p{Script=Hiragana}\p{Line_Break=Complex_Context}"
    properties = [
        (words.LETTER, r"\p{WB=ALetter}\p{WB=Hebrew_Letter}\p{WB=Katakana}\p{Letter}"),
        (words.LETTER if segmented else words.STANDS_ALONE, unspaced),
        (words.DIGIT, r"\p{WB=Numeric}"),
        (words.CONNECTOR, r"\p{Connector_Punctuation}"),
        (words.MARK, r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}"),
        (words.JOINS_LETTERS, "\u00b7\u05f4\u2027"),
        (words.JOINS_DIGITS, r"\p{WB=MidNum}"),
        (words.JOINS_EITHER, APOSTROPHES),
        (words.JOINS_EITHER if verbatim else words.JOINS_INITIALS, ".\u2024\ufe52\uff0e"),
        (words.SEPARATOR, r"\p{Extended_Pictographic}"),
    ]
    return _table(words.SEPARATOR, properties)


@cache
def gap_signs() -> np.ndarray:
    properties = [
        (gaps.BLANK, r"\s\u200b"),
        (gaps.LINE_BREAK, r"\n\u2028\u2029"),
        (gaps.HYPHEN, r"\-\u2010\u2011"),
        (gaps.CLOSER, r"\p{Close_Punctuation}\p{Final_Punctuation}"),
        (gaps.TERMINAL, r"\p{Sentence_Break=STerm}"),
        (gaps.DOT, r"\p{Sentence_Break=ATerm}"),
        (gaps.ELLIPSIS, "\u2026"),
        (gaps.TAG, "<"),
    ]
    return _table(gaps.OTHER, properties)


def _table(default: int, properties: list[tuple[int, str]]) -> np.ndarray:
    """A later property overrides an earlier one."""
    everything = np.arange(CODE_POINTS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    table = np.full(CODE_POINTS, default, np.uint8)
    for kind, members in properties:
        for first, last in _ASSIGNED:
            for run in regex.finditer(f"[{members}]+", everything, pos=first, endpos=last):
                table[run.start() : run.end()] = kind
    return table
