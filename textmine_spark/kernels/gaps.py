"""What lies between two words: a space, a pause, the end of a sentence or of a paragraph."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel
from textmine_spark.kernels.utf8 import code_point_at

# Signs in a gap.
OTHER, BLANK, LINE_BREAK, HYPHEN, CLOSER, TERMINAL, DOT, ELLIPSIS, TAG = range(9)

# Traits of a word.
ABBREVIATED, SMALL, CAPITAL = 1, 2, 4

# Flags of a gap. A STOP may end a sentence, and a SENTENCE does.
SPACE, PAUSE, STOP, SENTENCE, PARAGRAPH = 1, 2, 4, 8, 16
_ONE_LINE_BREAK = 32
_FULL_BREAK = SPACE | STOP | SENTENCE | PARAGRAPH

# No text that is wrapped to fit a page has lines of more bytes.
_LONG_LINE = 250


@inlined
def _flags(data: np.ndarray, start: int, end: int, signs: np.ndarray, before: int, after: int) -> int:
    flags = dots = line_breaks = 0
    is_stopped = is_closed = False
    at = start + 1 if before & ABBREVIATED and start < end and data[start] == ord(".") else start
    while at < end:
        point, size = code_point_at(data, at, end)
        sign = signs[point]
        if sign in (BLANK, LINE_BREAK, TAG):
            flags |= SPACE
            line_breaks += sign == LINE_BREAK
        elif sign == TERMINAL:
            is_stopped = True
            # Scripts with stops of their own may put no space after them.
            flags |= SPACE * (size > 1)
        elif sign in (DOT, ELLIPSIS):
            dots += 1 if sign == DOT else 3
        else:
            is_closed |= is_stopped or dots > 0
            flags |= PAUSE * (sign != HYPHEN or end - start > size)
        at += size
    if line_breaks > 1:
        return _FULL_BREAK
    if is_stopped or dots:
        # "Is it?" she asked.
        goes_on = after & SMALL and (is_closed or dots > 1)
        flags |= STOP | SENTENCE * (not goes_on and (flags & SPACE != 0 or after & CAPITAL != 0))
    return flags | _ONE_LINE_BREAK * line_breaks


@bare_kernel
def describe_gaps(
    data: np.ndarray,
    edges: np.ndarray,
    offsets: np.ndarray,
    traits: np.ndarray,
    signs: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Write the flags of the gap before each word. `traits` has a value for each word."""
    for text in range(len(offsets) - 1):
        first, last = offsets[text], offsets[text + 1]
        if first == last:
            continue
        gaps[first], line_start = _FULL_BREAK, edges[2 * first]
        in_long_lines = blank_lines = 0
        for word in range(first + 1, last + 1):
            start, flags = edges[2 * word - 1], _ONE_LINE_BREAK
            if word < last:
                end = edges[2 * word]
                if end == start + 1 and data[start] == ord(" "):
                    gaps[word] = SPACE
                    continue
                gaps[word] = flags = _flags(data, start, end, signs, traits[word - 1], traits[word])
            if flags & (PARAGRAPH | _ONE_LINE_BREAK):
                blank_lines += flags & PARAGRAPH != 0
                in_long_lines += start - line_start if start - line_start > _LONG_LINE else 0
                line_start = start
        is_wrapped = 2 * in_long_lines < edges[2 * last - 1] - edges[2 * first]
        line_break = _FULL_BREAK if not is_wrapped else 0 if blank_lines else PARAGRAPH
        for word in range(first + 1, last):
            if gaps[word] & _ONE_LINE_BREAK:
                gaps[word] = gaps[word] ^ _ONE_LINE_BREAK | line_break


@inlined
def _strength(flags: int) -> int:
    return 3 if flags & PARAGRAPH else 2 if flags & SENTENCE else 1 if flags & SPACE else 0


@kernel
def segment_starts(gaps: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    """The words that start a text's later segments: at the strongest gap near each even share."""
    starts, found = np.empty(len(gaps) // size + len(offsets), np.int64), 0
    for text in range(len(offsets) - 1):
        first, words = offsets[text], offsets[text + 1] - offsets[text]
        segments = (2 * words + size) // (2 * size)
        for segment in range(1, segments):
            best = even = first + segment * words // segments
            for distance in range(1, words // segments // 4 + 1):
                for word in (even - distance, even + distance):
                    if _strength(gaps[word]) > _strength(gaps[best]):
                        best = word
            starts[found] = best
            found += 1
    return starts[:found]


@kernel
def cut_points(data: np.ndarray, edges: np.ndarray, words: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Where to cut before each of these words, so that quotes stay with what they open or close."""
    cuts = np.empty(len(words), np.int64)
    for place, word in enumerate(words):
        at, end = edges[2 * word - 1], edges[2 * word]
        cut, is_settled = end, False
        while at < end:
            point, size = code_point_at(data, at, end)
            sign = signs[point]
            if sign == LINE_BREAK:
                cut = at
                break
            if sign in (TERMINAL, DOT, ELLIPSIS) or (sign == CLOSER and cut == at):
                cut, is_settled = at + size, False
            elif sign in (BLANK, TAG) and not is_settled:
                cut, is_settled = at, True
            at += size
        cuts[place] = cut
    return cuts


@kernel
def without_overlaps(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Which of the ascending spans stay, if each that stays hides those that start inside it."""
    stays, free = np.zeros(len(starts), np.bool_), 0
    for span in range(len(starts)):
        if starts[span] >= free:
            stays[span], free = True, starts[span] + lengths[span]
    return stays
