"""Documents packed into plain arrays, and the bytes in which they cross Spark."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

# About 8 MB with their topics: far below Spark's limits on one record.
BLOCK_TOKENS = 2**20


def pack_arrays(*arrays: np.ndarray) -> bytes:
    """Flat arrays as one value, each on an eight-byte boundary."""
    parts: list[bytes | memoryview] = []
    for array in arrays:
        header = np.array([ord(array.dtype.char), array.size], np.int64)
        parts += [header.data, np.ascontiguousarray(array).data, bytes(-array.nbytes % 8)]
    return b"".join(parts)


def unpack_arrays(data: bytes | bytearray | memoryview) -> list[np.ndarray]:
    """Writable copies of the arrays that `pack_arrays` joined."""
    arrays, at = [], 0
    while at < len(data):
        kind, size = np.frombuffer(data, np.int64, 2, at)
        arrays.append(np.frombuffer(data, chr(kind), size, at + 16).copy())
        at += 16 + -(-arrays[-1].nbytes // 8) * 8
    return arrays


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
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        return cls(*unpack_arrays(data))

    @classmethod
    def joining(cls, blocks: Sequence["Block"]) -> Self:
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

    def take(self, documents: np.ndarray) -> "Block":
        lengths = self.lengths[documents]
        shifts = self.offsets[documents] - (np.cumsum(lengths) - lengths)
        positions = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return Block.of(self.keys[documents], lengths, self.words[positions])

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
