"""Documents as the sampler holds them: word numbers in plain arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from textmine_spark.kernels.bags import take_lists
from textmine_spark.storage.packing import Bytes, pack_arrays, unpack_arrays

# About 8 MB with their topics: far below Spark's limits on one record.
BLOCK_TOKENS = 2**20


@dataclass
class Block:
    """Document d has the key `keys[d]` and the word numbers `words[offsets[d]:offsets[d + 1]]`.

    `words` ends in one spare cell, because the kernels look one token ahead.
    """

    keys: np.ndarray
    offsets: np.ndarray
    words: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, lengths: np.ndarray, words: np.ndarray) -> Self:
        offsets = np.concatenate([[0], np.cumsum(lengths)], dtype=np.int64)
        return cls(np.array(keys, np.int64), offsets, np.append(words.astype(np.uint32), np.uint32(0)))

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        return cls(*unpack_arrays(data))

    @classmethod
    def joining(cls, blocks: Sequence[Block]) -> Self:
        parts = zip(*((block.keys, block.lengths, block.words[:-1]) for block in blocks), strict=True)
        return cls.of(*map(np.concatenate, parts))

    @property
    def tokens(self) -> int:
        return int(self.offsets[-1])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def to_bytes(self) -> bytes:
        return pack_arrays(self.keys, self.offsets, self.words)

    def take(self, documents: np.ndarray) -> Block:
        words, offsets = take_lists(self.words, self.offsets, documents)
        return Block.of(self.keys[documents], np.diff(offsets), words)

    def excerpt(self, one_in: int) -> Block:
        """About one in so many documents, chosen by other bits of their keys than their groups are."""
        return self.take(np.flatnonzero((self.keys >> 32) % one_in == 0))

    def group(self, groups: int) -> int:
        """Which refresh of a sweep samples this block. `arrange` gives its documents the same one."""
        return int(self.keys[0] % groups)


def arrange(blocks: Iterable[Block], groups: int, tokens: int = BLOCK_TOKENS) -> Iterator[Block]:
    """Repack documents as the sampler needs them.

    Each new block has about `tokens` tokens, from one group, longest document first, and no empty one.
    """
    for pool in _pooled(blocks):
        lengths = pool.lengths
        for group in range(groups):
            members = np.flatnonzero((pool.keys % groups == group) & (lengths > 0))
            members = members[np.argsort(-lengths[members], kind="stable")]
            ends = np.cumsum(lengths[members])
            pieces = max(round(lengths[members].sum() / tokens), 1)
            cuts = np.searchsorted(ends, np.linspace(0, lengths[members].sum(), pieces + 1), side="right")
            yield from (pool.take(members[start:end]) for start, end in pairwise(np.unique(cuts)))


def _pooled(blocks: Iterable[Block]) -> Iterator[Block]:
    waiting: list[Block] = []
    tokens = 0
    for block in blocks:
        waiting.append(block)
        tokens += block.tokens
        if tokens >= BLOCK_TOKENS:
            yield Block.joining(waiting)
            waiting, tokens = [], 0
    if waiting:
        yield Block.joining(waiting)
