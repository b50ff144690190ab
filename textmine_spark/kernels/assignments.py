"""Single tokens under a fitted model. `phi` is terms by topics, and `shares` has a row for each document."""

import numpy as np

from textmine_spark.kernels.compiler import kernel
from textmine_spark.kernels.draws import advance, start_stream, uniform

# The sampler's own sweeps are numbered from -3.
_ASSIGNING, _HOLDING_OUT = -4, -5


@kernel
def draw_topics(
    keys: np.ndarray, words: np.ndarray, offsets: np.ndarray, phi: np.ndarray, shares: np.ndarray, seed: int
) -> np.ndarray:
    """Each token takes topic k with a weight of its document's share of k, times k's probability of it."""
    k = shares.shape[1]
    topics, sums = np.empty(len(words), np.int32), np.empty(k, np.float32)
    for document in range(len(keys)):
        stream = start_stream(seed, _ASSIGNING, keys[document])
        for token in range(offsets[document], offsets[document + 1]):
            total, word = np.float32(0), words[token]
            for topic in range(k):
                total += shares[document, topic] * phi[word, topic]
                sums[topic] = total
            stream = advance(stream)
            point, passed = uniform(stream) * total, 0
            for topic in range(k - 1):
                passed += sums[topic] <= point
            topics[token] = passed
    return topics


@kernel
def token_probabilities(
    words: np.ndarray, offsets: np.ndarray, phi: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    probabilities = np.zeros(len(words))
    for document in range(len(shares)):
        for token in range(offsets[document], offsets[document + 1]):
            total = 0.0
            for topic in range(shares.shape[1]):
                total += shares[document, topic] * phi[words[token], topic]
            probabilities[token] = total
    return probabilities


@kernel
def are_drawn(keys: np.ndarray, places: np.ndarray, share: float) -> np.ndarray:
    """Chooses about that share of the pairs of a document's key and a place in it, under any seed."""
    drawn = np.empty(len(keys), np.bool_)
    for pair in range(len(keys)):
        drawn[pair] = uniform(start_stream(places[pair], _HOLDING_OUT, keys[pair])) < share
    return drawn


@kernel
def mixture_entropies(
    bounds: np.ndarray, words: np.ndarray, chances: np.ndarray, floors: np.ndarray, terms: int
) -> np.ndarray:
    """The entropy of the even mixture of each two topics.

    Topic k gives `chances[bounds[k]:bounds[k + 1]]` to those ascending `words`, and `floors[k]` to others.
    """
    k = len(floors)
    entropies = np.empty((k, k))
    for a in range(k):
        for b in range(a, k):
            left, right, listed, total = bounds[a], bounds[b], 0, 0.0
            while left < bounds[a + 1] or right < bounds[b + 1]:
                one = words[left] if left < bounds[a + 1] else terms
                other = words[right] if right < bounds[b + 1] else terms
                mean = (chances[left] if one <= other else floors[a]) / 2
                mean += (chances[right] if other <= one else floors[b]) / 2
                total -= mean * np.log(mean)
                left += one <= other
                right += other <= one
                listed += 1
            mean = (floors[a] + floors[b]) / 2
            entropies[a, b] = entropies[b, a] = total - (terms - listed) * mean * np.log(mean)
    return entropies
