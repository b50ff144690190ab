"""VADER's rule for "but", with the quirk that vaderSentiment gives it.

It takes the values from left to right, but scales the earliest position that now holds an equal
value. A hash table of values, each with a skew heap of positions, finds that one in logarithmic time.
"""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined

_BEFORE_BUT = 0.5
_AFTER_BUT = 1.5

# Each value is filed at most twice, and the table stays half empty.
SLOTS_PER_VALUE = 4
_EMPTY = -1


@inlined
def _slot_for(value: float, keys: np.ndarray) -> int:
    """Find or claim the value's slot. No value is zero, so zero marks a free one."""
    slot = (np.float64(value).view(np.int64) * 0x61C8864680B583EB >> 24) % len(keys)
    while keys[slot] != 0 and keys[slot] != value:
        slot = (slot + 1) % len(keys)
    keys[slot] = value
    return int(slot)


@inlined
def _merge(one: int, other: int, children: np.ndarray) -> int:
    if one == _EMPTY or other == _EMPTY:
        return max(one, other)
    root = parent = min(one, other)
    other = max(one, other)
    while other != _EMPTY:
        one = children[parent, 1]
        children[parent, 1] = children[parent, 0]
        if one == _EMPTY or other < one:
            one, other = other, one
        children[parent, 0] = one
        parent = one
    return root


@inlined
def _file(position: int, slot: int, roots: np.ndarray, children: np.ndarray) -> None:
    children[position, 0] = children[position, 1] = _EMPTY
    roots[slot] = _merge(roots[slot], position, children)


@bare_kernel
def weigh_contrast(
    values: np.ndarray, before: int, keys: np.ndarray, roots: np.ndarray, children: np.ndarray
) -> None:
    """Scale a sentence's non-zero values, of which `before` precede its first "but". The rest is scratch."""
    keys = keys[: SLOTS_PER_VALUE * len(values)]
    for slot in range(len(keys)):
        keys[slot], roots[slot] = 0, _EMPTY
    for position in range(len(values)):
        slot = _slot_for(values[position], keys)
        _file(position, slot, roots, children)
        earliest = roots[slot]
        roots[slot] = _merge(children[earliest, 0], children[earliest, 1], children)
        values[earliest] *= _BEFORE_BUT if earliest < before else _AFTER_BUT
        _file(earliest, _slot_for(values[earliest], keys), roots, children)
