"""Lists of term codes: list i is `codes[offsets[i]:offsets[i + 1]]`."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, kernel

UNKNOWN = -1


@kernel
def renumber(codes: np.ndarray, offsets: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Replace each code with its number, and drop those whose number is UNKNOWN."""
    kept, bounds = np.empty(len(codes) + 1, np.int32), np.zeros(len(offsets), np.int64)
    found = 0
    for row in range(len(offsets) - 1):
        for code in codes[offsets[row] : offsets[row + 1]]:
            kept[found] = numbers[code]
            found += numbers[code] != UNKNOWN
        bounds[row + 1] = found
    return kept[:found], bounds


@kernel
def count_codes(
    codes: np.ndarray, offsets: np.ndarray, terms: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each list's distinct codes, in the order that they first appear, with their counts and offsets."""
    distinct, counts = np.empty(len(codes) + 1, np.int32), np.empty(len(codes), np.int64)
    bounds, seen = np.zeros(len(offsets), np.int64), np.zeros(terms, np.int32)
    found = 0
    for row in range(len(offsets) - 1):
        for code in codes[offsets[row] : offsets[row + 1]]:
            distinct[found] = code
            found += seen[code] == 0
            seen[code] += 1
        for entry in range(bounds[row], found):
            counts[entry] = seen[distinct[entry]]
            seen[distinct[entry]] = 0
        bounds[row + 1] = found
    return distinct[:found], counts[:found], bounds


@bare_kernel
def add_up_codes(codes: np.ndarray, counts: np.ndarray, totals: np.ndarray) -> None:
    """Add each code's count to `totals[code, 0]`, and its number of entries to `totals[code, 1]`."""
    for entry in range(len(codes)):
        totals[codes[entry], 0] += counts[entry]
        totals[codes[entry], 1] += 1


@kernel
def take_lists(codes: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bounds = np.zeros(len(rows) + 1, np.int64)
    for place, row in enumerate(rows):
        bounds[place + 1] = bounds[place] + offsets[row + 1] - offsets[row]
    taken = np.empty(bounds[-1], codes.dtype)
    for place, row in enumerate(rows):
        for step in range(bounds[place + 1] - bounds[place]):
            taken[bounds[place] + step] = codes[offsets[row] + step]
    return taken, bounds


@bare_kernel
def mark_lists(codes: np.ndarray, offsets: np.ndarray, bitmaps: np.ndarray) -> None:
    """Set bit i of `bitmaps[code]` where list i holds the code."""
    for row in range(len(offsets) - 1):
        for code in codes[offsets[row] : offsets[row + 1]]:
            bitmaps[code, row >> 6] |= np.uint64(1) << np.uint64(row & 63)
