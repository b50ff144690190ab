"""Counting the windows that two terms share."""

import numpy as np

from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.kernels.compiler import kernel

# A window that no list fills.
WHOLE_LIST = 2**62


@kernel
def count_pairs(
    codes: np.ndarray, offsets: np.ndarray, window: int, pairs: np.ndarray, singles: np.ndarray
) -> int:
    """Add to `pairs[a, b]`, for a < b, the windows that hold both, and to `singles[a]` those that hold a.

    A window moves a token at a time, and a shorter list is one window. Returns the number of windows.
    Terms are paired only when one leaves, so a list costs its distinct terms times those in a window.
    """
    inside, since = np.zeros(len(singles), np.int64), np.zeros(len(singles), np.int64)
    present, place_of = np.empty(len(singles), np.int32), np.empty(len(singles), np.int32)
    all_windows = size = 0
    for row in range(len(offsets) - 1):
        own = codes[offsets[row] : offsets[row + 1]]
        width = min(window, len(own))
        windows = len(own) - width + 1
        all_windows += windows * (width > 0)
        for step in range(len(own) + width):
            now = min(max(step - width + 1, 0), windows)
            leaving = own[step - width] if step >= width else UNKNOWN
            if leaving != UNKNOWN:
                inside[leaving] -= 1
                if not inside[leaving]:
                    size -= 1
                    last = present[size]
                    present[place_of[leaving]] = last
                    place_of[last] = place_of[leaving]
                    singles[leaving] += now - since[leaving]
                    _pair_with_present(leaving, present[:size], inside, since, now, pairs)
            entering = own[step] if step < len(own) else UNKNOWN
            if entering != UNKNOWN:
                if not inside[entering]:
                    present[size], place_of[entering], since[entering] = entering, size, now
                    size += 1
                inside[entering] += 1
    return all_windows


@kernel
def _pair_with_present(
    term: int, present: np.ndarray, inside: np.ndarray, since: np.ndarray, now: int, pairs: np.ndarray
) -> None:
    if term < len(pairs) or len(present) < len(pairs):
        for other in present:
            if min(term, other) < len(pairs):
                pairs[min(term, other), max(term, other)] += now - max(since[term], since[other])
    else:
        for chosen in range(len(pairs)):
            if inside[chosen]:
                pairs[chosen, term] += now - max(since[term], since[chosen])
