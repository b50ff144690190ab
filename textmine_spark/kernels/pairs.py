"""Counting the windows that two terms share."""

import numpy as np

from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.kernels.compiler import kernel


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
            if step >= width and (term := own[step - width]) != UNKNOWN:
                inside[term] -= 1
                if not inside[term]:
                    size -= 1
                    present[place_of[term]], place_of[present[size]] = present[size], place_of[term]
                    singles[term] += now - since[term]
                    if term < len(pairs) or size < len(pairs):
                        for other in present[:size]:
                            if min(term, other) < len(pairs):
                                pairs[min(term, other), max(term, other)] += now - max(
                                    since[term], since[other]
                                )
                    else:
                        for other in range(len(pairs)):
                            if inside[other]:
                                pairs[other, term] += now - max(since[term], since[other])
            if step < len(own) and (term := own[step]) != UNKNOWN:
                if not inside[term]:
                    present[size], place_of[term], since[term] = term, size, now
                    size += 1
                inside[term] += 1
    return all_windows
