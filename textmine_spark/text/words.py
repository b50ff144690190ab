"""The words of a batch of texts, as they are spelled, and what lies between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels import gaps
from textmine_spark.kernels.words import find_words
from textmine_spark.text.abbreviations import ABBREVIATIONS
from textmine_spark.text.buffers import byte_places, distinct_spans, string_buffers
from textmine_spark.text.characters import gap_signs, word_kinds
from textmine_spark.text.patterns import as_strings, find_spans

_INITIALS = r"^(?:\pL\.)+\pL$|^[^\P{Lu}I]$"
# Ordinals, as in "3. Mai", and pairs such as "z. B."
_SHORTENED = {"de": rf"{_INITIALS}|^\pL$|^\d\d?$"}


@dataclass
class Words:
    """Word i is `data[edges[2i]:edges[2i + 1]]`. Text t is `data[bounds[t]:bounds[t + 1]]`, and its words
    start at `offsets[t]`."""

    data: np.ndarray
    bounds: np.ndarray
    edges: np.ndarray
    offsets: np.ndarray
    language: str

    def __post_init__(self) -> None:
        self.codes, spellings = distinct_spans(self.data, self.edges)
        self.spellings = spellings.cast(pa.string())

    @classmethod
    def of(cls, texts: pa.Array, language: str, verbatim: bool = False, segmented: bool = False) -> Self:
        data, bounds = string_buffers(texts)
        # Two words never touch unless one takes several bytes, so this is room enough.
        edges = np.empty(bounds[-1] - bounds[0] + len(bounds), np.int64)
        offsets = np.empty(len(bounds), np.int64)
        find_words(data, bounds, word_kinds(verbatim, segmented), edges, offsets)
        return cls(data, bounds, edges[: 2 * offsets[-1]], offsets, language)

    @classmethod
    def matching(cls, texts: pa.Array, language: str, pattern: str) -> Self:
        strings = as_strings(texts)
        spans, (data, bounds) = (
            find_spans(strings, pattern),
            string_buffers(pa.array(strings, pa.large_string())),
        )
        return cls(data, bounds, byte_places(data, bounds, spans), np.cumsum([0, *map(len, spans)]), language)

    @cached_property
    def traits(self) -> np.ndarray:
        """Of each distinct spelling."""
        listed = pa.array(ABBREVIATIONS.get(self.language, "").split(), pa.string())
        is_listed = pc.is_in(pc.utf8_lower(self.spellings), listed).to_numpy(zero_copy_only=False)
        is_shortened = is_listed | matches(self.spellings, _SHORTENED.get(self.language, _INITIALS))
        # Far fewer first letters than spellings need a look.
        first = pc.utf8_slice_codeunits(pc.ascii_ltrim(self.spellings, "_"), 0, 1).dictionary_encode()
        small, capital = (matches(first.dictionary, rf"\p{{{case}}}")[first.indices] for case in ("Ll", "Lu"))
        return (gaps.ABBREVIATED * is_shortened + gaps.SMALL * small + gaps.CAPITAL * capital).astype(
            np.uint8
        )

    @cached_property
    def gaps(self) -> np.ndarray:
        """The flags of the gap before each word. A text's first word follows a paragraph's end."""
        flags = np.empty(len(self.codes), np.uint8)
        gaps.describe_gaps(self.data, self.edges, self.offsets, self.traits[self.codes], gap_signs(), flags)
        return flags

    def linked(self, across_pauses: bool) -> np.ndarray:
        """Whether each word follows the one before it within a sentence."""
        return self.gaps & (gaps.STOP if across_pauses else gaps.STOP | gaps.PAUSE) == 0

    def cuts_before(self, words: np.ndarray) -> np.ndarray:
        """The places in `data` that part each of these words from the one before it."""
        return gaps.cut_points(self.data, self.edges, words, gap_signs())


def matches(strings: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(strings, pattern).to_numpy(zero_copy_only=False)
