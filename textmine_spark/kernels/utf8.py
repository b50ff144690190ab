"""Reading code points out of UTF-8 bytes."""

import numpy as np

from textmine_spark.kernels.compiler import inlined

CODE_POINTS = 0x110000
REPLACEMENT = 0xFFFD


@inlined
def code_point_at(data: np.ndarray, at: int, end: int) -> tuple[int, int]:
    """Return the code point that starts at `at`, and its length in bytes.

    Spark does not validate strings, so a malformed byte reads as one REPLACEMENT.
    """
    lead = np.int64(data[at])
    if lead < 0x80:
        return int(lead), 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if lead < 0xC2 or lead > 0xF4 or at + size > end:
        return REPLACEMENT, 1
    point = lead & (0x7F >> size)
    for follower in range(at + 1, at + size):
        if data[follower] & 0xC0 != 0x80:
            return REPLACEMENT, 1
        point = point << 6 | np.int64(data[follower] & 0x3F)
    overlong = point < (0x80 if size == 2 else 0x800 if size == 3 else 0x10000)
    if overlong or point >= CODE_POINTS or 0xD800 <= point < 0xE000:
        return REPLACEMENT, 1
    return int(point), size
