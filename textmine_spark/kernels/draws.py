"""Random numbers that depend only on the seed, the sweep, a document's key and a token's position."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel


@inlined
def scramble(value: int) -> int:
    """SplitMix64's finaliser."""
    bits = np.uint64(value)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits ^ bits >> np.uint64(31)))


@inlined
def start_stream(seed: int, sweep: int, key: int) -> int:
    return scramble(scramble(scramble(seed) ^ sweep) ^ key)


@inlined
def advance(stream: int) -> int:
    """One step of Knuth's 64-bit linear congruential generator."""
    return int(np.int64(np.uint64(stream) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)))


@inlined
def uniform(stream: int) -> np.float32:
    """A number in [0, 1) from the stream's top bits, the only good ones."""
    return np.float32(stream >> 40 & 0xFFFFFF) * np.float32(2.0**-24)


@kernel
def shuffled_keys(keys: np.ndarray, seed: int) -> np.ndarray:
    """Sorting by these gives a random order, in which each key's place does not depend on the others."""
    mixed = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        mixed[place] = start_stream(seed, -2, keys[place])
    return mixed


@bare_kernel
def draw_first_topics(keys: np.ndarray, offsets: np.ndarray, topics: np.ndarray, k: int, seed: int) -> None:
    """Give every token a uniformly random topic."""
    for document in range(len(keys)):
        stream = start_stream(seed, -1, keys[document])
        for token in range(offsets[document], offsets[document + 1]):
            stream = advance(stream)
            topics[token] = (stream >> 32 & 0xFFFFFFFF) * k >> 32
