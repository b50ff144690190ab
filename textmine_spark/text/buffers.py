"""Arrow strings and lists as the plain arrays that kernels take, and back."""

import numpy as np
import pyarrow as pa

from textmine_spark.kernels.spellings import number_spans


def string_buffers(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Return read-only UTF-8 bytes and the int64 offsets that bound each string. A null is empty."""
    strings = strings.cast(pa.large_string())
    if strings.null_count:
        strings = strings.fill_null("")
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset).copy()
    # Numba compiles once per writability, and Arrow's buffers come in both kinds.
    return np.frombuffer(memoryview(data or b"").toreadonly(), np.uint8), bounds


def distinct_spans(data: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, pa.Array]:
    """Number the byte spans `edges[2i]:edges[2i+1]`, which ascend, by their content.

    Returns each span's int32 code, and the distinct contents as binary values.
    """
    count = len(edges) // 2
    if count == 0:
        return np.empty(0, np.int32), pa.array([], pa.large_binary())
    codes, firsts = number_spans(data, edges)
    spans_and_gaps = pa.Array.from_buffers(
        pa.large_binary(), 2 * count - 1, [None, *map(pa.py_buffer, (edges, data))]
    )
    return codes, spans_and_gaps.take(2 * firsts.astype(np.int64))


def byte_places(data: np.ndarray, bounds: np.ndarray, places: list[np.ndarray]) -> np.ndarray:
    """Turn each text's places in characters into places in `data`, which is valid UTF-8."""
    owners = np.repeat(np.arange(len(places)), [part.size for part in places])
    characters = np.concatenate([np.empty(0, np.int64), *(part.ravel() for part in places)])
    followers = np.flatnonzero(data[: bounds[-1]] & 0xC0 == 0x80)
    characters += (bounds - np.searchsorted(followers, bounds))[owners]
    # A character's place grows by the followers of the characters before it.
    return characters + np.searchsorted(followers - np.arange(len(followers)), characters, "right")


def strings_between(data: np.ndarray, cuts: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), pa.py_buffer(data))
