"""Keeping the word-topic counts, and the table that the sampler reads, up to date."""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel
from textmine_spark.kernels.vectors import LANES, lowest_bit, nonzero_lanes, pointer, prefetch

_LOOK_AHEAD = 16


@inlined
def _cells_of(move: int, width: int) -> tuple[int, int]:
    row = (move >> 32) * width
    return row + (move >> 16 & 0xFFFF), row + (move & 0xFFFF)


@bare_kernel
def count_tokens(words: np.ndarray, topics: np.ndarray, counts: np.ndarray) -> None:
    for token in range(len(words)):
        counts[words[token], topics[token]] += 1


@bare_kernel
def apply_moves(moves: np.ndarray, count_array: np.ndarray) -> None:
    counts, width = pointer(count_array), count_array.shape[1]
    for move in range(len(moves)):
        left, entered = _cells_of(moves[min(move + _LOOK_AHEAD, len(moves) - 1)], width)
        prefetch(counts, left)
        prefetch(counts, entered)
        left, entered = _cells_of(moves[move], width)
        counts[left] -= 1
        counts[entered] += 1


@bare_kernel
def select_moves(moves: np.ndarray, stripe: int, stripes: int, selected: np.ndarray) -> int:
    """Copy the moves of the words in one stripe; `stripes` is a power of two."""
    found = 0
    for move in moves:
        selected[found] = move
        found += (move >> 32) & (stripes - 1) == stripe
    return found


@bare_kernel
def fill_table(counts: np.ndarray, beta: np.float32, table: np.ndarray, totals: np.ndarray) -> None:
    """Set the table to n + beta, and add up each topic's tokens."""
    for word in range(len(counts)):
        for topic in range(counts.shape[1]):
            table[word, topic] = np.float32(counts[word, topic]) + beta
            totals[topic] += counts[word, topic]


@inlined
def _ahead(count: int, earlier: int, momentum: np.float32) -> np.float32:
    return max(np.float32(count) + momentum * np.float32(count - earlier), np.float32(min(count, 1)))


@bare_kernel
def fill_table_ahead(
    counts: np.ndarray,
    earlier: np.ndarray,
    momentum: np.float32,
    beta: np.float32,
    table: np.ndarray,
    totals: np.ndarray,
) -> None:
    """As `fill_table`, with each count carried on in the direction that it last moved."""
    for word in range(len(counts)):
        for topic in range(counts.shape[1]):
            count = counts[word, topic]
            table[word, topic] = _ahead(count, earlier[word, topic], momentum) + beta
            earlier[word, topic] = count
            totals[topic] += count


@kernel
def fill_entries(
    count_array: np.ndarray,
    table: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    plain: np.ndarray,
    momentum: np.float32,
    totals: np.ndarray,
) -> None:
    """As `fill_table_ahead`, for a sparse table without beta. `plain` keeps its entries' true counts."""
    starts, sizes, topics, values = table
    counts, width = pointer(count_array), count_array.shape[1]
    earlier, left = np.zeros(width, plain.dtype), np.empty(width, topics.dtype)
    for word in range(len(count_array)):
        entry, before = starts[word], sizes[word]
        for old in range(before):
            left[old] = topics[entry + old]
            earlier[left[old]] = plain[entry + old]
        for vector in range(0, width, LANES):
            lanes = nonzero_lanes(counts, word * width + vector)
            while lanes:
                topic = vector + lowest_bit(lanes)
                count = counts[word * width + topic]
                topics[entry], plain[entry], values[entry] = (
                    topic,
                    count,
                    _ahead(count, earlier[topic], momentum),
                )
                totals[topic] += count
                lanes &= lanes - 1
                entry += 1
        sizes[word] = entry - starts[word]
        for old in range(before):
            earlier[left[old]] = 0


@bare_kernel
def patch_table(
    moves: np.ndarray, count_array: np.ndarray, beta: np.float32, table_array: np.ndarray, totals: np.ndarray
) -> None:
    """What `fill_table` would give after `moves` were applied, at a cost that follows the moves."""
    counts, table = pointer(count_array), pointer(table_array)
    for move in moves:
        left, entered = _cells_of(move, count_array.shape[1])
        table[left] = np.float32(counts[left]) + beta
        table[entered] = np.float32(counts[entered]) + beta
        totals[move >> 16 & 0xFFFF] -= 1
        totals[move & 0xFFFF] += 1


@kernel
def cells_other_than(cells: np.ndarray, background: float) -> tuple[np.ndarray, np.ndarray]:
    """The positions and values of the cells that differ from `background`."""
    found = 0
    for cell in range(len(cells)):
        found += cells[cell] != background
    positions, values = np.empty(found + 1, np.uint32), np.empty(found + 1, cells.dtype)
    found = 0
    for cell in range(len(cells)):
        positions[found], values[found] = cell, cells[cell]
        found += cells[cell] != background
    return positions[:found], values[:found]


@bare_kernel
def add_cells(positions: np.ndarray, values: np.ndarray, cells: np.ndarray) -> None:
    for entry in range(len(positions)):
        cells[positions[entry]] += values[entry]
