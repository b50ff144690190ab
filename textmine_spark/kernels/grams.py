"""A tree of n-grams. Node w is the word w, and a hash table leads from a node and a word to the next."""

import numpy as np

from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.kernels.compiler import inlined, kernel
from textmine_spark.kernels.draws import scramble

# The columns of the table, whose length is a power of two.
_FROM, _WORD, _TO = range(3)


@inlined
def _slot(table: np.ndarray, node: int, word: int) -> int:
    """Where the step is, or the empty slot where it would go."""
    slot = scramble(node << 32 | word) & len(table) - 1
    while table[slot, _TO] != UNKNOWN and (table[slot, _FROM] != node or table[slot, _WORD] != word):
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def plant_grams(words: np.ndarray, offsets: np.ndarray, nodes: int, table: np.ndarray) -> np.ndarray:
    """Fill the table, and return each node's n-gram. `nodes` is at first the number of distinct words."""
    gram_of = np.full(nodes + len(words), len(offsets) - 1, np.int32)
    for gram in range(len(offsets) - 1):
        node = int(np.int64(words[offsets[gram]]))
        for word in words[offsets[gram] + 1 : offsets[gram + 1]]:
            slot = _slot(table, node, word)
            if table[slot, _TO] == UNKNOWN:
                table[slot, _FROM], table[slot, _WORD], table[slot, _TO] = node, word, nodes
                nodes += 1
            node = table[slot, _TO]
        gram_of[node] = gram
    return gram_of[:nodes]


@kernel
def find_grams(
    codes: np.ndarray,
    linked: np.ndarray,
    offsets: np.ndarray,
    word_of: np.ndarray,
    is_wanted: np.ndarray,
    table: np.ndarray,
    gram_of: np.ndarray,
    other: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each list's n-grams of the sizes that are wanted, with `other` for those that the tree lacks."""
    found, bounds = np.empty(len(codes) * is_wanted.sum(), np.int32), np.zeros(len(offsets), np.int64)
    count = 0
    for row in range(len(offsets) - 1):
        for start in range(offsets[row], offsets[row + 1]):
            node = UNKNOWN
            for at in range(start, min(start + len(is_wanted), offsets[row + 1])):
                if codes[at] == UNKNOWN or (at > start and not linked[at]):
                    break
                word = word_of[codes[at]]
                if at == start or word == UNKNOWN:
                    node = word
                elif node != UNKNOWN:
                    node = table[_slot(table, node, word), _TO]
                if is_wanted[at - start]:
                    found[count] = other if node == UNKNOWN else gram_of[node]
                    count += 1
        bounds[row + 1] = count
    return found[:count], bounds
