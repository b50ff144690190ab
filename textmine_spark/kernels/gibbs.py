"""The collapsed Gibbs sampler's inner loop.

A token of word w in document d takes topic k with weight

    (n_dk + alpha_k) * (n_wk + beta) / (n_k + V beta),

each count without the token itself. The document's counts are live. The word-topic table is
read-only, so no document's draws depend on another's.
"""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.draws import advance, start_stream, uniform
from textmine_spark.kernels.vectors import (
    LANES,
    add,
    aligned_zeros,
    choose,
    float_bits,
    lanes_at_most,
    load,
    multiply,
    pointer,
    prefetch,
    running_sums,
    splat,
    store,
)

# Each draw waits on the one before it, so documents take turns to keep the CPU busy: as many as leave
# room for the table's rows in the first-level cache. The best numbers are the same for AVX2 and AVX-512.
_SCRATCH_BYTES, _FEWEST_ABREAST, _MOST_ABREAST = 24 * 1024, 4, 32

# The rows of `per_topic`: alpha_k, 1 / (n_k + V beta), and 1 / (n_k - 1 + V beta). Padding is zero.
ALPHA, SCALE, OWN_SCALE = range(3)

# A document's scratch holds three rows of topics, then two vectors.
_COUNTS, _WEIGHTS, _SUMS = range(3)
_ONE = np.float32(1)
_ZERO = np.float32(0)


def sampler_scratch(width: int) -> tuple[np.ndarray, np.ndarray]:
    cells = 3 * width + 2 * LANES
    abreast = min(max(_SCRATCH_BYTES // (4 * cells), _FEWEST_ABREAST), _MOST_ABREAST)
    return aligned_zeros(abreast, cells, np.float32), np.zeros((3, abreast), np.int64)


@inlined
def pack_move(word: int, old: int, new: int) -> int:
    return np.int64(word) << 32 | np.int64(old) << 16 | np.int64(new)  # type: ignore[return-value]


@inlined
def _prefetch_row(table: np.ndarray, word: int, width: int) -> None:
    for vector in range(width // LANES):
        prefetch(table, np.int64(word) * width + vector * LANES)


@inlined
def _open_document(
    own: np.ndarray, at: int, topics: np.ndarray, start: int, end: int, per_topic: np.ndarray, width: int
) -> None:
    """Count a document's topics, all but the first token's, and weigh them."""
    for vector in range(width // LANES):
        store(own, at + vector * LANES, splat(_ZERO))
    for token in range(start + 1, end):
        own[at + topics[token]] += _ONE
    for vector in range(width // LANES):
        topic = vector * LANES
        smoothed = add(load(own, at + topic), load(per_topic, ALPHA * width + topic))
        store(own, at + _WEIGHTS * width + topic, multiply(smoothed, load(per_topic, SCALE * width + topic)))
    own[at + _WEIGHTS * width + topics[start]] = _ZERO


@inlined
def _weigh_topics(
    own: np.ndarray,
    at: int,
    table: np.ndarray,
    row: int,
    old: int,
    per_topic: np.ndarray,
    beta: np.float32,
    width: int,
) -> None:
    """Sum the other topics' weights down each lane, then across the lanes; weigh the old topic apart."""
    weights, lanes = at + _WEIGHTS * width, at + 3 * width
    total = multiply(load(own, weights), load(table, row))
    for vector in range(1, width // LANES):
        topic = vector * LANES
        store(own, at + _SUMS * width + topic - LANES, total)
        total = add(total, multiply(load(own, weights + topic), load(table, row + topic)))
    store(own, lanes + LANES, running_sums(total))
    smoothed = own[at + old] + per_topic[ALPHA * width + old]
    own[weights + old] = smoothed * per_topic[SCALE * width + old]
    own[lanes] = smoothed * max(table[row + old] - _ONE, beta) * per_topic[OWN_SCALE * width + old]


@inlined
def _find_topic(own: np.ndarray, at: int, point: np.float32, width: int) -> int:
    """The topic whose weight holds `point`: find the lane, then the vector. `width` means the old topic."""
    lanes = at + 3 * width + LANES
    lane = lanes_at_most(load(own, lanes), point)
    point -= own[lanes + lane - 1]
    vector = 0
    for earlier in range(width // LANES - 1):
        vector += own[at + _SUMS * width + earlier * LANES + lane] <= point
    return choose(lane == LANES, width, vector * LANES + lane)


@bare_kernel
def sample_documents(
    keys: np.ndarray,
    offsets: np.ndarray,
    word_array: np.ndarray,
    topic_array: np.ndarray,
    table_array: np.ndarray,
    per_topic_array: np.ndarray,
    beta: np.float32,
    k: int,
    seed: int,
    sweep: int,
    unrolled: tuple[int, ...],
    scratch: tuple[np.ndarray, np.ndarray],
    move_array: np.ndarray,
) -> tuple[int, int]:
    """Redraw every token's topic once, and list the changes in `move_array`.

    Documents come longest first and none is empty. The word and topic arrays end in one spare cell.
    The table holds n_wk + beta. A tuple's length is known when Numba compiles, so `unrolled` may
    have an item for each vector in a row of the table; if it is empty, the loops stay general.

    Returns the number of moves, and the sum of the bit patterns of each token's total weight:
    a fixed-point logarithm of its leave-one-out likelihood that adds up the same in any order.
    """
    width = len(unrolled) * LANES if len(unrolled) else table_array.shape[1]
    stride = 3 * width + 2 * LANES
    words, topics, moves = pointer(word_array), pointer(topic_array), pointer(move_array)
    table, per_topic, own = pointer(table_array), pointer(per_topic_array), pointer(scratch[0])
    starts, streams, drawn = pointer(scratch[1][0]), pointer(scratch[1][1]), pointer(scratch[1][2])
    moved = fit = 0
    abreast = len(scratch[0])
    for first in range(0, len(keys), abreast):
        active = min(abreast, len(keys) - first)
        for slot in range(active):
            start, end = offsets[first + slot], offsets[first + slot + 1]
            starts[slot], streams[slot] = start, start_stream(seed, sweep, keys[first + slot])
            _prefetch_row(table, words[start], width)
            _open_document(own, slot * stride, topics, start, end, per_topic, width)
        position = 0
        while active:
            if position == offsets[first + active] - offsets[first + active - 1]:
                active -= 1
                continue
            for slot in range(active):
                token = starts[slot] + position
                _prefetch_row(table, words[token + 1], width)
                row, old = int(np.int64(words[token])) * width, int(np.int64(topics[token]))
                _weigh_topics(own, slot * stride, table, row, old, per_topic, beta, width)
            for slot in range(active):
                at = slot * stride
                total = own[at + stride - 1] + own[at + 3 * width]
                fit += float_bits(total)
                streams[slot] = advance(streams[slot])
                drawn[slot] = _find_topic(own, at, uniform(streams[slot]) * total, width)
            for slot in range(active):
                at, token = slot * stride, starts[slot] + position
                old = int(np.int64(topics[token]))
                # Rounding can also land on the padding past the last topic.
                new = choose(drawn[slot] < k, drawn[slot], old)
                topics[token] = new
                moves[moved] = pack_move(words[token], old, new)
                moved += old != new
                own[at + new] += _ONE
                smoothed = own[at + new] + per_topic[ALPHA * width + new]
                own[at + _WEIGHTS * width + new] = smoothed * per_topic[SCALE * width + new]
                # The next token leaves now, so that these stores have landed when vectors read them.
                own[at + topics[token + 1]] -= _ONE
                own[at + _WEIGHTS * width + topics[token + 1]] = _ZERO
            position += 1
    return moved, fit
