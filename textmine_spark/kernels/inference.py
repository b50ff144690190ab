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
TOLERANCE = 2.5e-3
# Terms that share a topic can swap back and forth, in a short document or one that is slow to settle.
_DAMPING, _FEW_TERMS, _USUAL_ROUNDS = np.float32(0.15), 8, 16
# So many terms' weights stay in the cache until they are counted.
_TERMS_AT_ONCE = 16
_ZERO, _ONE = np.float32(0), np.float32(1)


@inlined
def _weigh(
    own: np.ndarray,
    at: int,
    scale: np.float32,
    keep: np.float32,
    phi: np.ndarray,
    row: int,
    sums: np.ndarray,
    width: int,
) -> np.float32:
    """Replace a term's weights with new ones, plus `keep` times its probabilities. Returns their total."""
    total = splat(_ZERO)
    for topic in range(0, width, LANES):
        probabilities = multiply(load(own, at + topic), splat(scale))
        others = add(subtract(load(sums, topic), probabilities), load(sums, 2 * width + topic))
        weights = multiply(others, load(phi, row + topic))
        if keep:
            weights = add(weights, multiply(probabilities, splat(keep)))
        store(own, at + topic, weights)
        total = add(total, weights)
    return lane_sum(total)


@inlined
def _count(own: np.ndarray, factors: np.ndarray, start: int, end: int, sums: np.ndarray, width: int) -> None:
    """Add some terms' weights, each times its factor, to the next round's counts."""
    for topic in range(0, width, LANES):
        total = load(sums, width + topic)
        for term in range(start, end):
            total = add(total, multiply(load(own, width * term + topic), splat(factors[term])))
        store(sums, width + topic, total)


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
    notes: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill a row of `shares` for each bag of words. `phi_array` is terms by topics, padded with zeros.

    `scratch` has one of its rows for each term of the largest bag, and three more. `notes` has three
    rows, with a column for each such term.
    """
    k, width = len(alpha), phi_array.shape[1]
    phi, sums, own = pointer(phi_array), pointer(scratch), pointer(scratch[3:])
    # A term's probabilities are its row of `own` times its scale, which is one over its total.
    totals, scales, factors = pointer(notes), pointer(notes[1:]), pointer(notes[2:])
    scratch[2, :k] = alpha
    for document in range(len(offsets) - 1):
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        bag, repeats = pointer(words[first:]), pointer(counts[first:])
        length = counts[first : first + size].sum()
        for term in range(size):
            totals[term] = scales[term] = _ZERO
            for topic in range(0, width, LANES):
                prefetch(phi, np.int64(bag[term]) * width + topic)
                store(own, width * term + topic, splat(_ZERO))
        scratch[0] = 0
        for round_number in range(MOST_ROUNDS):
            damping = _DAMPING if size <= _FEW_TERMS or round_number >= _USUAL_ROUNDS else _ZERO
            for start in range(0, size, _TERMS_AT_ONCE):
                end = min(start + _TERMS_AT_ONCE, size)
                for term in range(start, end):
                    row = np.int64(bag[term]) * width
                    # The last total stands in for the new one, so that one pass is enough.
                    keep = damping * totals[term]
                    totals[term] = _weigh(own, width * term, scales[term], keep, phi, row, sums, width)
                for term in range(start, end):
                    scales[term] = _ONE / totals[term]
                    factors[term] = scales[term] * np.float32(repeats[term])
                _count(own, factors, start, end, sums, width)
            if _next_round(sums, width) <= (TOLERANCE * length) ** 2:
                break
        total = 0.0
        for topic in range(k):
            total += sums[topic] + alpha[topic]
        for topic in range(k):
            shares[document, topic] = (sums[topic] + alpha[topic]) / total
