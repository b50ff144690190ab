"""Cutting texts into lines, sentences, paragraphs, chapters or segments. Only white space is lost."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.gaps import PARAGRAPH, SENTENCE, segment_starts
from textmine_spark.text.buffers import byte_places, string_buffers, strings_between
from textmine_spark.text.patterns import as_strings, find_spans
from textmine_spark.text.words import Words

_BETWEEN_LINES = re.compile(r"(?<=\S)[^\S\n]*+\n\s*+(?=\S)")
_OPENING = re.compile(r"\w+")
_LONGEST_HEADING = 150


@dataclass
class Pieces:
    """Every text has at least one piece."""

    texts: pa.Array
    # The text that each piece comes from, and its number within that text.
    owners: np.ndarray
    positions: np.ndarray


def split_texts(texts: pa.Array, unit: str, language: str, segment_words: int) -> Pieces:
    words = Words.of(texts, language)
    if unit == "segments":
        starts = segment_starts(words.gaps, words.offsets, segment_words)
    else:
        is_start = np.append(words.gaps & (SENTENCE if unit == "sentences" else PARAGRAPH) != 0, False)
        is_start[words.offsets] = False
        starts = np.flatnonzero(is_start)
    return _cut(texts, words.data, words.bounds, words.cuts_before(starts))


def split_chapters(texts: pa.Array, pattern: str, has_contents: bool = False) -> Pieces:
    """A chapter starts with the line of a match. What comes before the first has the position 0."""
    strings = as_strings(texts)
    starts = [
        np.unique(np.array([_line_start(text, *span) for span in spans], np.int64))
        for text, spans in zip(strings, find_spans(strings, pattern), strict=True)
    ]
    if has_contents:
        starts = list(map(_without_contents, strings, starts, strict=False))
    has_front = np.array(
        [not len(at) or bool(text[: at[0]].strip()) for text, at in zip(strings, starts, strict=True)]
    )
    data, bounds = string_buffers(pa.array(strings, pa.large_string()))
    later = [at[0 if front else 1 :] for at, front in zip(starts, has_front, strict=True)]
    pieces = _cut(texts, data, bounds, byte_places(data, bounds, later))
    pieces.positions -= has_front[pieces.owners]
    return pieces


def split_lines(texts: pa.Array) -> Pieces:
    strings = as_strings(texts)
    starts = [
        np.array([match.end() for match in _BETWEEN_LINES.finditer(text)], np.int64) for text in strings
    ]
    data, bounds = string_buffers(pa.array(strings, pa.large_string()))
    return _cut(texts, data, bounds, byte_places(data, bounds, starts))


def _without_contents(text: str, starts: np.ndarray) -> np.ndarray:
    """Three headings in a row are a table of contents. Its last may be the first chapter's own."""
    pieces = [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]
    stays, run = np.ones(len(starts), bool), 0
    for place, piece in enumerate(pieces):
        if "\n" not in piece and len(piece) <= _LONGEST_HEADING and place < len(pieces) - 1:
            run += 1
            continue
        if run >= 2:
            first, last = (
                _OPENING.findall(one.lower())[:2] for one in (pieces[place - run][:100], piece[:100])
            )
            stays[place - run : place + (first != last)] = False
        run = 0
    # Headings that only follow one another are all that the text has.
    return starts[stays | ~stays.any()]


def _line_start(text: str, start: int, end: int) -> int:
    """A match may begin with the white space of earlier lines."""
    return text.rfind("\n", 0, end - len(text[start:end].lstrip())) + 1


def _cut(texts: pa.Array, data: np.ndarray, bounds: np.ndarray, cuts: np.ndarray) -> Pieces:
    """Each cut lies after the start of its text."""
    counts = 1 + np.diff(np.searchsorted(cuts, bounds, "right"))
    owners = np.repeat(np.arange(len(texts)), counts)
    pieces = pc.ascii_trim_whitespace(strings_between(data, np.sort(np.append(bounds, cuts))))
    if texts.null_count:
        pieces = pc.if_else(texts.is_valid().take(owners), pieces, None)
    positions = np.arange(1, len(owners) + 1) - (np.cumsum(counts) - counts)[owners]
    return Pieces(pieces.cast(pa.string()), owners, positions)
