"""Topic shares of documents under fixed topics, without random numbers.

This is the zero-order collapsed variational method (CVB0; Asuncion, Welling, Smyth and Teh, 2009).
Where the sampler draws a topic, a token keeps a probability for each:

    p_k proportional to (n_k - its own p_k + alpha_k) * phi_wk,    n_k = the sum of all tokens' p_k.

A round updates all terms from the previous round's n, so that no term waits for another.
"""

import numpy as np

from textmine_spark.kernels.compiler import inlined, kernel
from textmine_spark.kernels.vectors import (
    LANES,
    add,
    lane_sum,
    load,
    multiply,
    pointer,
    prefetch,
    splat,
    store,
    subtract,
)

MOST_ROUNDS = 200
# A document is done when less than this share of it changes topic in a round.
TOLERANCE = 2e-3
# Terms that share a topic would otherwise swap back and forth in a document of two or three.
_STEP = np.float32(0.85)
_ZERO = np.float32(0)


@inlined
def _weigh(own: np.ndarray, at: int, phi: np.ndarray, row: int, sums: np.ndarray, width: int) -> np.float32:
    """Write a term's new weights after its probabilities, and return their total."""
    total = splat(_ZERO)
    for topic in range(0, width, LANES):
        others = subtract(load(sums, topic), load(own, at + topic))
        weights = multiply(add(others, load(sums, 2 * width + topic)), load(phi, row + topic))
        store(own, at + width + topic, weights)
        total = add(total, weights)
    return lane_sum(total)


@inlined
def _move(
    own: np.ndarray,
    at: int,
    scale: np.float32,
    keep: np.float32,
    count: np.float32,
    sums: np.ndarray,
    width: int,
) -> None:
    """Step a term's probabilities towards its new weights, and add them to the next round's counts."""
    for topic in range(0, width, LANES):
        kept = multiply(load(own, at + topic), splat(keep))
        moved = add(kept, multiply(load(own, at + width + topic), splat(scale)))
        store(own, at + topic, moved)
        store(sums, width + topic, add(load(sums, width + topic), multiply(moved, splat(count))))


@inlined
def _next_round(sums: np.ndarray, width: int) -> np.float32:
    """Make the next round's counts current, and return their squared distance from the last."""
    distance = splat(_ZERO)
    for topic in range(0, width, LANES):
        change = subtract(load(sums, width + topic), load(sums, topic))
        distance = add(distance, multiply(change, change))
        store(sums, topic, load(sums, width + topic))
        store(sums, width + topic, splat(_ZERO))
    return lane_sum(distance)


@kernel
def infer_shares(
    words: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray,
    phi_array: np.ndarray,
    alpha: np.ndarray,
    scratch: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill a row of `shares` for each bag of words. `phi_array` is terms by topics, padded with zeros.

    `scratch` has two of its rows for each term of the largest bag, and three more.
    """
    k, width = len(alpha), phi_array.shape[1]
    phi, sums, own = pointer(phi_array), pointer(scratch), pointer(scratch[3:])
    scales = np.empty(len(scratch), np.float32)
    scratch[2, :k] = alpha
    for document in range(len(offsets) - 1):
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        length = counts[first : first + size].sum()
        for term in range(size):
            for topic in range(0, width, LANES):
                prefetch(phi, np.int64(words[first + term]) * width + topic)
                store(own, 2 * width * term + topic, splat(_ZERO))
        scratch[0] = 0
        for round_number in range(MOST_ROUNDS):
            step = _STEP if round_number else np.float32(1)
            for term in range(size):
                row = np.int64(words[first + term]) * width
                scales[term] = step / _weigh(own, 2 * width * term, phi, row, sums, width)
            for term in range(size):
                count = np.float32(counts[first + term])
                _move(own, 2 * width * term, scales[term], np.float32(1) - step, count, sums, width)
            if _next_round(sums, width) <= (TOLERANCE * length) ** 2:
                break
        total = 0.0
        for topic in range(k):
            total += sums[topic] + alpha[topic]
        for topic in range(k):
            shares[document, topic] = (sums[topic] + alpha[topic]) / total
