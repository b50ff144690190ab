"""Replacing every character beyond ASCII, so that VADER's loops read one byte per character."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.utf8 import code_point_at

_BLOCK = 64


@inlined
def _ascii_end(data: np.ndarray, at: int, end: int) -> int:
    while at + _BLOCK <= end:
        block, bits = data[at : at + _BLOCK], 0
        for index in range(_BLOCK):
            bits |= block[index]
        if bits >= 0x80:
            break
        at += _BLOCK
    while at < end and data[at] < 0x80:
        at += 1
    return at


@inlined
def _append(piece: np.ndarray, out: np.ndarray, written: int) -> int:
    room = out[written:]
    for index in range(len(piece)):
        room[index] = piece[index]
    return written + len(piece)


@bare_kernel
def count_characters(data: np.ndarray, bounds: np.ndarray, counts: np.ndarray) -> None:
    """Count each code point beyond ASCII."""
    for text in range(len(bounds) - 1):
        end = bounds[text + 1]
        at = _ascii_end(data, bounds[text], end)
        while at < end:
            point, size = code_point_at(data, at, end)
            counts[point] += 1
            at = _ascii_end(data, at + size, end)


@bare_kernel
def replace_characters(
    data: np.ndarray,
    bounds: np.ndarray,
    numbers: np.ndarray,
    spellings: np.ndarray,
    spelling_bounds: np.ndarray,
    out: np.ndarray,
    out_bounds: np.ndarray,
) -> None:
    """Copy the texts to `out`, with spelling `numbers[point]` for each code point beyond ASCII."""
    written = 0
    for text in range(len(bounds) - 1):
        out_bounds[text] = written
        at, end = bounds[text], bounds[text + 1]
        while at < end:
            if data[at] < 0x80:
                size = _ascii_end(data, at, end) - at
                piece = data[at : at + size]
            else:
                point, size = code_point_at(data, at, end)
                piece = spellings[spelling_bounds[numbers[point]] : spelling_bounds[numbers[point] + 1]]
            written = _append(piece, out, written)
            at += size
    out_bounds[-1] = written
