"""Finding words in UTF-8 text.

The rules are those of Unicode's word boundaries (UAX 29), as ICU applies them: letters and digits
run together, and one joiner may stand between two letters (don't) or two digits (1,000).
"""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.utf8 import code_point_at

# What a code point does to a word. The kinds that a word may start with come first.
LETTER = 0
DIGIT = 1
CONNECTOR = 2
STANDS_ALONE = 3
MARK = 4
JOINS_LETTERS = 5
JOINS_DIGITS = 6
JOINS_EITHER = 7
JOINS_INITIALS = 8  # digits, or single letters: 3.14 and u.s.a, but not end.next
SEPARATOR = 9


@inlined
def _next_base(data: np.ndarray, at: int, end: int, kinds: np.ndarray) -> tuple[int, int]:
    """The kind of the first code point from `at` on that is not a mark, and where it ends."""
    while at < end:
        point, size = code_point_at(data, at, end)
        at += size
        if kinds[point] != MARK:
            return kinds[point], at
    return SEPARATOR, end


@inlined
def _word_end(data: np.ndarray, at: int, end: int, kinds: np.ndarray, last: int) -> int:
    run = 1
    while at < end:
        point, size = code_point_at(data, at, end)
        kind = kinds[point]
        if kind < STANDS_ALONE and last != STANDS_ALONE:
            last = kind
            run += 1
        elif kind != MARK:
            if kind <= STANDS_ALONE or kind == SEPARATOR:
                break
            following, after = _next_base(data, at + size, end, kinds)
            if last == DIGIT:
                joins = kind != JOINS_LETTERS
            elif kind == JOINS_INITIALS:
                joins = last == LETTER and run == 1 and _next_base(data, after, end, kinds)[0] > DIGIT
            else:
                joins = last == LETTER and kind != JOINS_DIGITS
            if not joins or following != last:
                break
            run = 0 if kind == JOINS_INITIALS else run
        at += size
    return at


@bare_kernel
def find_words(
    data: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, edges: np.ndarray, offsets: np.ndarray
) -> None:
    """Write each word's start and end into `edges`, and each text's first word number into `offsets`."""
    found = 0
    for text in range(len(bounds) - 1):
        offsets[text] = found
        at, end = bounds[text], bounds[text + 1]
        while at < end:
            point, size = code_point_at(data, at, end)
            if kinds[point] > STANDS_ALONE:
                at += size
                continue
            edges[2 * found] = at
            at = _word_end(data, at + size, end, kinds, kinds[point])
            edges[2 * found + 1] = at
            found += 1
    offsets[-1] = found
