"""Numbering byte spans by their content. A short span is its own key, so most need no comparison of bytes."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel
from textmine_spark.kernels.draws import scramble
from textmine_spark.kernels.vectors import eight_bytes, pointer, prefetch

# A slot holds a key, and a span's length above its number. The table stays under half full.
_FIRST_SLOTS, _EMPTY, _LOW = 2**12, -1, 0xFFFFFFFF
_AHEAD = 12
_ODD = -7046029254386353131


@inlined
def _chunk(data: np.ndarray, at: int, end: int) -> int:
    """Up to eight bytes, the first lowest."""
    if at + 8 <= len(data):
        return eight_bytes(pointer(data), at) & ~(-2 << 8 * min(end - at, 8) - 1) if end > at else 0
    value = 0
    for place in range(end - 1, at - 1, -1):
        value = value << 8 | int(np.int64(data[place]))
    return value


@inlined
def _are_equal(data: np.ndarray, first: int, second: int, length: int) -> bool:
    differences = 0
    for step in range(0, length, 8):
        differences |= _chunk(data, first + step, first + length) ^ _chunk(
            data, second + step, second + length
        )
    return differences == 0


@inlined
def _home(key: int, slots: int) -> int:
    return (key ^ key >> 29) * _ODD >> 32 & slots - 1


@kernel
def _grown(table: np.ndarray) -> np.ndarray:
    larger = np.full((4 * len(table), 2), _EMPTY)
    for old in np.flatnonzero(table[:, 1] != _EMPTY):
        slot = _home(table[old, 0], len(larger))
        while larger[slot, 1] != _EMPTY:
            slot = slot + 1 & len(larger) - 1
        larger[slot, 0], larger[slot, 1] = table[old, 0], table[old, 1]
    return larger


@inlined
def _key(data: np.ndarray, start: int, end: int) -> int:
    key = _chunk(data, start, end)
    for at in range(start + 8, end, 8):
        key = scramble(key) ^ _chunk(data, at, end)
    return key


@inlined
def _slot(
    data: np.ndarray, edges: np.ndarray, table: np.ndarray, firsts: np.ndarray, span: int, key: int
) -> int:
    """The one that holds the span's content, or else the empty one for it."""
    start, length = edges[2 * span], edges[2 * span + 1] - edges[2 * span]
    slot = _home(key, len(table))
    while table[slot, 1] != _EMPTY:
        is_alike = table[slot, 0] == key and table[slot, 1] >> 32 == length
        if is_alike and (
            length <= 8 or _are_equal(data, start, edges[2 * firsts[table[slot, 1] & _LOW]], length)
        ):
            break
        slot = slot + 1 & len(table) - 1
    return slot


@bare_kernel
def _number_some(
    data: np.ndarray,
    edges: np.ndarray,
    table: np.ndarray,
    codes: np.ndarray,
    firsts: np.ndarray,
    done: np.ndarray,
) -> None:
    """Go on until the table is too full. `done` counts the spans, and the distinct ones."""
    for span in range(done[0], len(codes)):
        later = min(span + _AHEAD, len(codes) - 1)
        prefetch(pointer(table), 2 * _home(_chunk(data, edges[2 * later], edges[2 * later + 1]), len(table)))
        key = _key(data, edges[2 * span], edges[2 * span + 1])
        slot = _slot(data, edges, table, firsts, span, key)
        if table[slot, 1] == _EMPTY:
            if 2 * done[1] >= len(table):
                done[0] = span
                return
            table[slot, 0], table[slot, 1] = key, edges[2 * span + 1] - edges[2 * span] << 32 | done[1]
            firsts[done[1]] = span
            done[1] += 1
        codes[span] = table[slot, 1] & _LOW
    done[0] = len(codes)


@kernel
def number_spans(data: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each span's number, in the order of first appearance, and the first span with each number."""
    codes, firsts = np.empty(len(edges) // 2, np.int32), np.empty(len(edges) // 2, np.int32)
    table, done = np.full((_FIRST_SLOTS // 4, 2), _EMPTY), np.zeros(2, np.int64)
    while done[0] < len(codes):
        table = _grown(table)
        _number_some(data, edges, table, codes, firsts, done)
    return codes, firsts[: done[1]]
