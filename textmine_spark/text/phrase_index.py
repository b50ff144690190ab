"""Finding listed words and phrases among a batch's words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.kernels.gaps import without_overlaps


class PhraseIndex:
    """A trie. A step from a node by a word has the key `node * words + word`, and node 0 is the root."""

    def __init__(self, phrases: Sequence[str]) -> None:
        """Each phrase is its terms, with one space between them."""
        split = [phrase.split(" ") for phrase in phrases]
        numbers = {word: number for number, word in enumerate({word: 0 for words in split for word in words})}
        steps: dict[int, int] = {}
        ends = []
        for words in split:
            node = 0
            for word in words:
                node = steps.setdefault(node * len(numbers) + numbers[word], len(steps) + 1)
            ends.append(node)
        self._words = pa.array(list(numbers), pa.string())
        self._keys = np.array([*sorted(steps), np.iinfo(np.int64).max], np.int64)
        self._nodes = np.array([*(steps[key] for key in sorted(steps)), UNKNOWN], np.int64)
        self._phrase_at = np.full(len(steps) + 1, UNKNOWN, np.int32)
        self._phrase_at[ends] = np.arange(len(ends))

    def find(self, terms: pa.Array, codes: np.ndarray, linked: np.ndarray) -> tuple[np.ndarray, ...]:
        """The starts, lengths and numbers of the matches: from the left, and the longest at each start."""
        numbers = pc.index_in(terms, self._words).fill_null(UNKNOWN).to_numpy()
        first_nodes = self._step(np.zeros(len(numbers), np.int64), numbers)
        starts = np.flatnonzero((first_nodes != UNKNOWN)[codes])
        found, lengths = np.full(len(starts), UNKNOWN, np.int32), np.zeros(len(starts), np.int64)
        alive, nodes, length = np.arange(len(starts)), first_nodes[codes[starts]], 1
        linked = np.append(linked, False)
        while len(alive):
            is_whole = self._phrase_at[nodes] != UNKNOWN
            found[alive[is_whole]], lengths[alive[is_whole]] = self._phrase_at[nodes[is_whole]], length
            goes_on = linked[starts[alive] + length]
            alive = alive[goes_on]
            nodes = self._step(nodes[goes_on], numbers[codes[starts[alive] + length]])
            alive, nodes, length = alive[nodes != UNKNOWN], nodes[nodes != UNKNOWN], length + 1
        matched = lengths > 0
        starts, lengths, found = starts[matched], lengths[matched], found[matched]
        stays = without_overlaps(starts, lengths)
        return starts[stays], lengths[stays], found[stays]

    def _step(self, nodes: np.ndarray, words: np.ndarray) -> np.ndarray:
        keys = nodes * len(self._words) + words
        places = np.searchsorted(self._keys, keys)
        return np.where((self._keys[places] == keys) & (words != UNKNOWN), self._nodes[places], UNKNOWN)
