"""A batch of documents' tokens, as codes into the batch's distinct terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.bags import UNKNOWN, count_codes, renumber
from textmine_spark.status import NO_KNOWN_TERMS, NO_TEXT, NO_TOKENS, OK
from textmine_spark.storage.packing import Bytes, pack_arrays, unpack_arrays
from textmine_spark.text.buffers import string_buffers, strings_between

_ROWS_PER_SLICE = 8192


@dataclass
class Bags:
    """Bag i holds the distinct `codes[offsets[i]:offsets[i + 1]]`, with their `counts`."""

    terms: pa.Array
    codes: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        return cls(*_unpacked(data))

    def to_bytes(self) -> bytes:
        return pack_arrays(*string_buffers(self.terms), self.codes, self.counts, self.offsets)

    def slice(self, start: int, count: int) -> Bags:
        """With only their own terms."""
        offsets = self.offsets[start : start + count + 1]
        codes, counts = (values[offsets[0] : offsets[-1]] for values in (self.codes, self.counts))
        is_used = np.bincount(codes, minlength=len(self.terms)) > 0
        numbers = np.cumsum(is_used, dtype=np.int32) - 1
        return Bags(self.terms.filter(is_used), numbers[codes], counts, offsets - offsets[0])

    @property
    def sizes(self) -> np.ndarray:
        """Each bag's tokens."""
        return np.diff(np.append(0, np.cumsum(self.counts))[self.offsets])

    @property
    def owners(self) -> np.ndarray:
        """The bag that each entry is in."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


@dataclass
class TokenLists:
    """Document i's tokens are `terms[codes[offsets[i]:offsets[i + 1]]]`."""

    terms: pa.Array
    codes: np.ndarray
    offsets: np.ndarray
    has_text: np.ndarray

    @classmethod
    def from_arrow(cls, lists: pa.Array) -> Self:
        """Take ready tokens as they are, but for nulls and empty strings."""
        encoded = lists.flatten().cast(pa.string()).dictionary_encode(null_encoding="encode")
        offsets = np.concatenate([[0], np.cumsum(lists.value_lengths().fill_null(0))], dtype=np.int64)
        terms, codes = encoded.dictionary, encoded.indices.to_numpy().copy()
        wanted = pc.binary_length(terms).fill_null(0).to_numpy() > 0
        if not wanted.all():
            numbers = np.where(wanted, np.cumsum(wanted) - 1, UNKNOWN).astype(np.int32)
            terms, (codes, offsets) = terms.filter(wanted), renumber(codes, offsets, numbers)
        return cls(terms, codes, offsets, lists.is_valid().to_numpy(zero_copy_only=False))

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        return cls(*_unpacked(data))

    def to_bytes(self) -> bytes:
        return pack_arrays(*string_buffers(self.terms), self.codes, self.offsets, self.has_text)

    def to_arrow(self) -> pa.ListArray:
        return pa.ListArray.from_arrays(self.offsets.astype(np.int32), self.terms.take(self.codes))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def slice(self, start: int, documents: int) -> TokenLists:
        offsets = self.offsets[start : start + documents + 1]
        codes, has_text = self.codes[offsets[0] : offsets[-1]], self.has_text[start : start + documents]
        return TokenLists(self.terms, codes, offsets - offsets[0], has_text)

    def numbered_slices(self) -> Iterator[tuple[int, TokenLists]]:
        """Few enough documents at a time that each may have the shares of thousands of topics."""
        return (
            (start, self.slice(start, _ROWS_PER_SLICE))
            for start in range(0, len(self.has_text), _ROWS_PER_SLICE)
        )

    def among(self, chosen: Sequence[str]) -> TokenLists:
        """With the empty term in the place of all but these."""
        terms = pa.array(["", *chosen], pa.string())
        numbers = pc.index_in(self.terms, terms).fill_null(0).to_numpy()
        return TokenLists(terms, numbers[self.codes], self.offsets, self.has_text)

    def bags(self) -> Bags:
        return Bags(self.terms, *count_codes(self.codes, self.offsets, len(self.terms)))

    def statuses(self, known_tokens: np.ndarray | None = None) -> pa.Array:
        known = self.lengths if known_tokens is None else known_tokens
        passed = self.has_text.astype(np.int8) + (self.lengths > 0) + (known > 0)
        return pa.array([NO_TEXT, NO_TOKENS, NO_KNOWN_TERMS, OK]).take(passed)


def is_written(texts: pa.Array) -> np.ndarray:
    """Whether each text holds more than white space."""
    return pc.match_substring_regex(texts, r"[^\s\pZ]").fill_null(False).to_numpy(zero_copy_only=False)


def _unpacked(data: Bytes) -> list[Any]:
    """The terms, and the arrays after them."""
    spellings, bounds, *arrays = unpack_arrays(data)
    return [strings_between(spellings, bounds).cast(pa.string()), *arrays]
