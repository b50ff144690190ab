"""Word2Vec with negative sampling (Mikolov, Sutskever, Chen, Corrado and Dean, 2013)."""

import math
from typing import Any, NamedTuple

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined
from textmine_spark.kernels.draws import advance, start_stream, uniform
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
)

_REACH, _STEPS = 6, 1024
# The logistic function from -_REACH to _REACH. Scalar maths, because NumPy's `exp` differs between CPUs.
LOGISTIC = np.array(
    [0, *(1 / (1 + math.exp(_REACH * (1 - 2 * step / _STEPS))) for step in range(1, _STEPS)), 1], np.float32
)


class Network(NamedTuple):
    # Terms by dimensions, padded to the vector width.
    inputs: np.ndarray
    outputs: np.ndarray
    # The chance that a token of each term is kept.
    keep: np.ndarray
    # Terms, each as often as it is to be drawn for a negative example.
    noise: np.ndarray
    logistic: np.ndarray
    window: int
    negatives: int
    skip_gram: bool


@bare_kernel
def draw_first_vectors(vectors: np.ndarray, dimensions: int, seed: int) -> None:
    for term in range(len(vectors)):
        stream = start_stream(seed, -1, term)
        for place in range(dimensions):
            stream = advance(stream)
            vectors[term, place] = (2 * uniform(stream) - 1) / dimensions


@bare_kernel
def train_sentences(
    network: Network,
    keys: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    seed: int,
    iteration: int,
    rate: float,
    kept: np.ndarray,
    targets: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """`kept` has room for the longest sentence, and `targets` two rows of the negatives and one more.

    `scratch` has three rows, each as long as a vector and as a row of `targets`.
    """
    stream, turn = start_stream(seed, iteration, keys[0]), 0
    stream = _draw_negatives(network, targets[turn], stream)
    for sentence in range(len(keys)):
        size = 0
        for word in words[offsets[sentence] : offsets[sentence + 1]]:
            stream = advance(stream)
            kept[size] = word
            size += uniform(stream) < network.keep[word]
        for centre in range(size if size > 1 else 0):
            stream = advance(stream)
            reach = 1 + ((stream >> 32 & 0xFFFFFFFF) * network.window >> 32)
            start, end = max(centre - reach, 0), min(centre + reach + 1, size)
            _fetch(network.outputs, kept[min(centre + 1, size - 1)])
            _fetch(network.inputs, kept[min(centre + network.window + 1, size - 1)])
            step = 1 if network.skip_gram else end - start
            for first in range(start, end, step):
                if step == 1 and first == centre:
                    continue
                # The next example's negatives reach the cache while this one is learnt.
                stream = _draw_negatives(network, targets[1 - turn], stream)
                targets[turn, 0] = kept[centre]
                _learn(network, kept, first, first + step, centre, targets[turn], np.float32(rate), scratch)
                turn = 1 - turn


@inlined
def _fetch(vectors: np.ndarray, term: int) -> None:
    for place in range(0, vectors.shape[1], LANES):
        prefetch(pointer(vectors), term * vectors.shape[1] + place)


@inlined
def _draw_negatives(network: Network, targets: np.ndarray, stream: int) -> int:
    for place in range(1, network.negatives + 1):
        stream = advance(stream)
        targets[place] = network.noise[(stream >> 33 & 0x7FFFFFFF) * len(network.noise) >> 31]
        _fetch(network.outputs, targets[place])
    return stream


@inlined
def _learn(
    network: Network,
    kept: np.ndarray,
    start: int,
    end: int,
    centre: int,
    targets: np.ndarray,
    rate: np.float32,
    scratch: np.ndarray,
) -> None:
    """One step of gradient descent: the mean of the context is to predict the first target, and no other."""
    inputs, outputs, width = pointer(network.inputs), pointer(network.outputs), network.inputs.shape[1]
    mean, errors, steps = pointer(scratch[0]), pointer(scratch[1]), pointer(scratch[2])
    nothing, share = splat(np.float32(0)), splat(np.float32(1) / np.float32(max(end - start - 1, 1)))
    for place in range(0, width, LANES):
        store(mean, place, nothing)
        store(errors, place, nothing)
    for neighbour in range(start, end):
        if neighbour != centre:
            _add_scaled(mean, 0, share, inputs, kept[neighbour] * width, width)
    for target in range(len(targets)):
        products, row = nothing, targets[target] * width
        for place in range(0, width, LANES):
            products = add(products, multiply(load(mean, place), load(outputs, row + place)))
        at = (lane_sum(products) + np.float32(_REACH)) * np.float32(_STEPS / 2 / _REACH) + np.float32(0.5)
        chance = pointer(network.logistic)[int(min(at, np.float32(_STEPS)) if at > 0 else np.float32(0))]
        # word2vec passes over only the true word. With few terms, that sets companions against each other.
        is_present = targets[target] == targets[0]
        for neighbour in range(start, end):
            is_present |= targets[target] == kept[neighbour]
        steps[target] = (np.float32(target == 0) - chance) * rate * np.float32((target == 0) | ~is_present)
    for target in range(len(targets)):
        step, row = splat(steps[target]), targets[target] * width
        for place in range(0, width, LANES):
            own = load(outputs, row + place)
            store(errors, place, add(load(errors, place), multiply(step, own)))
            store(outputs, row + place, add(own, multiply(step, load(mean, place))))
    for neighbour in range(start, end):
        if neighbour != centre:
            _add_scaled(inputs, kept[neighbour] * width, splat(np.float32(1)), errors, 0, width)


@inlined
def _add_scaled(sums: Any, to: int, factor: Any, cells: Any, start: int, width: int) -> None:
    for place in range(0, width, LANES):
        store(sums, to + place, add(load(sums, to + place), multiply(factor, load(cells, start + place))))
