"""The sampler's inner loop for many topics. It draws from the same distribution as `gibbs`.

With phi_k = (n_wk + beta) / (n_k + V beta), a topic's weight (n_dk + alpha_k) * phi_k has three parts:

    n_dk * phi_k                       for the few topics of the document,
    alpha_k * n_wk / (n_k + V beta)    for the few topics of the word,
    alpha_k * beta / (n_k + V beta)    for all topics, the same for every token.

Tokens are visited word by word. So a word's phi is laid out once and stays in the cache, and only the
first part costs anything for each token.
"""

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel
from textmine_spark.kernels.draws import advance, start_stream, uniform
from textmine_spark.kernels.gibbs import ALPHA, OWN_SCALE, SCALE, pack_move
from textmine_spark.kernels.vectors import (
    LANES,
    add,
    choose,
    equal_lanes,
    float_bits,
    gather,
    lanes_at_most,
    load,
    lowest_bit,
    multiply,
    pointer,
    prefetch,
    running_sums,
    splat,
    store,
    subtract,
    where_equal,
)

# A document's slots come in pairs of vectors: sixteen topics, then their counts. An unused slot has the
# topic k and no count. Its record holds where the slots start, where those in use end, and its random stream.
_PAIR = 2 * LANES
_START, _END, _STREAM, _RECORD = 0, 1, 2, 4

# The rows of the scratch, each with a cell for every topic and a vector to spare.
_PHI, _COUNT, _BEFORE, _WORD_SUMS, _SMOOTHING_SUMS, _DOCUMENT_SUMS, _LANE_SUMS = range(7)
SCRATCH_ROWS = 7

_AHEAD = 8
_ONE = np.float32(1)
_ZERO = np.float32(0)


@kernel
def list_by_word(offsets: np.ndarray, words: np.ndarray, terms: int) -> tuple[np.ndarray, np.ndarray]:
    """Each token as its document << 32 | its place, word by word; and where each word's tokens end."""
    ends = np.zeros(terms + 1, np.uint32)
    for token in range(offsets[-1]):
        ends[words[token] + 1] += 1
    for word in range(terms):
        ends[word + 1] += ends[word]
    visits = np.empty(offsets[-1] + 2 * _AHEAD, np.int64)
    visits[offsets[-1] :] = 0
    for document in range(len(offsets) - 1):
        for token in range(offsets[document], offsets[document + 1]):
            visits[ends[words[token]]] = document << 32 | token
            ends[words[token]] += 1
    return visits, ends[:terms]


@kernel
def open_documents(
    keys: np.ndarray,
    offsets: np.ndarray,
    topics: np.ndarray,
    k: int,
    seed: int,
    sweep: int,
    slots: np.ndarray,
) -> np.ndarray:
    """Count each document's topics into its slots, and return the documents' records."""
    records, counts = np.empty((len(keys), _RECORD), np.int64), np.zeros(k, np.float32)
    cells, start = pointer(slots), 0
    for document in range(len(keys)):
        first, last = offsets[document], offsets[document + 1]
        room = -(-min(last - first, k) // LANES) * _PAIR
        for at in range(start, start + room, _PAIR):
            store(cells, at, splat(np.float32(k)))
            store(cells, at + LANES, splat(_ZERO))
        for token in range(first, last):
            counts[topics[token]] += _ONE
        used = 0
        for token in range(first, last):
            at, count = start + (used >> 4) * _PAIR + (used & 15), counts[topics[token]]
            # Past the last topic this writes an unused slot, or the next document's, which is filled later.
            cells[at], cells[at + LANES] = np.float32(choose(count > 0, topics[token], k)), count
            used += count > 0
            counts[topics[token]] = _ZERO
        records[document, _START], records[document, _END] = start, start + -(-used // LANES) * _PAIR
        records[document, _STREAM] = start_stream(seed, sweep, keys[document])
        start += room
    return records


@inlined
def _search(sums: np.ndarray, at: int, size: int, point: np.float32) -> int:
    """The first of the running sums that exceeds `point`, or else the last."""
    found = 0
    while size > 1:
        half = size >> 1
        found = choose(sums[at + found + half - 1] <= point, found + half, found)
        size -= half
    return found


@inlined
def _weigh_document(
    slots: np.ndarray, start: int, end: int, old: np.float32, old_phi: np.float32, own: np.ndarray, row: int
) -> np.float32:
    """Take the token out of its document, and sum n_dk * phi_k down each lane, then across the lanes."""
    total = splat(_ZERO)
    for at in range(start, end, _PAIR):
        topics, counts = load(slots, at), load(slots, at + LANES)
        counts = where_equal(topics, old, subtract(counts, splat(_ONE)), counts)
        store(slots, at + LANES, counts)
        total = add(total, multiply(counts, where_equal(topics, old, splat(old_phi), gather(own, topics))))
        store(own, _DOCUMENT_SUMS * row + (at - start >> 1), total)
    store(own, _LANE_SUMS * row + LANES, running_sums(total))
    return own[_LANE_SUMS * row + _PAIR - 1]


@inlined
def _find_slot(start: int, end: int, point: np.float32, own: np.ndarray, row: int) -> int:
    lanes = _LANE_SUMS * row + LANES
    lane = min(lanes_at_most(load(own, lanes), point), LANES - 1)
    point -= own[lanes + lane - 1]
    at = start
    for earlier in range(0, (end - start >> 1) - LANES, LANES):
        at += _PAIR * (own[_DOCUMENT_SUMS * row + earlier + lane] <= point)
    return at + lane


@inlined
def _enter(slots: np.ndarray, start: int, end: int, topic: np.float32) -> int:
    """Count a token in its topic's slot, or in a free one. Returns the new end of the slots in use."""
    for at in range(start, end, _PAIR):
        holding = equal_lanes(load(slots, at), topic)
        if holding:
            slots[at + LANES + lowest_bit(holding)] += _ONE
            return end
    at = start
    while not equal_lanes(load(slots, at + LANES), _ZERO):
        at += _PAIR
    slot = at + lowest_bit(equal_lanes(load(slots, at + LANES), _ZERO))
    slots[slot], slots[slot + LANES] = topic, _ONE
    return max(end, at + _PAIR)


@bare_kernel
def sample_by_word(
    listed: tuple[np.ndarray, np.ndarray],
    record_array: np.ndarray,
    slot_array: np.ndarray,
    topic_array: np.ndarray,
    table: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    per_topic_array: np.ndarray,
    beta: np.float32,
    k: int,
    scratch: np.ndarray,
    move_array: np.ndarray,
) -> tuple[int, int]:
    """Redraw every token's topic once. Returns what `gibbs.sample_documents` does.

    The table has each word's start and size, and its entries' topics and counts. A token's own topic must
    be among its word's entries.
    """
    visits, ends, records = pointer(listed[0]), listed[1], pointer(record_array)
    slots, topics, moves, own = (
        pointer(slot_array),
        pointer(topic_array),
        pointer(move_array),
        pointer(scratch),
    )
    starts, sizes, entry_topics, entry_counts = table[0], table[1], pointer(table[2]), pointer(table[3])
    per_topic, width, row = pointer(per_topic_array), per_topic_array.shape[1], scratch.shape[1]
    smoothing = _ZERO
    for topic in range(k):
        own[topic] = beta * per_topic[SCALE * width + topic]
        smoothing += per_topic[ALPHA * width + topic] * own[topic]
        own[_SMOOTHING_SUMS * row + topic] = smoothing
    moved = fit = visit = 0
    for word in range(len(ends)):
        if visit == ends[word]:
            continue
        first, size, word_total = starts[word], sizes[word], _ZERO
        for entry in range(size):
            topic, count = int(np.int64(entry_topics[first + entry])), entry_counts[first + entry]
            scale = per_topic[SCALE * width + topic]
            own[topic], own[_COUNT * row + topic] = (count + beta) * scale, count
            own[_BEFORE * row + topic] = word_total
            word_total += per_topic[ALPHA * width + topic] * count * scale
            own[_WORD_SUMS * row + entry] = word_total
        while visit < ends[word]:
            prefetch(records, (visits[visit + 2 * _AHEAD] >> 32) * _RECORD)
            coming = visits[visit + _AHEAD]
            prefetch(topics, coming & 0xFFFFFFFF)
            for vector in range(4):
                prefetch(slots, records[(coming >> 32) * _RECORD + _START] + vector * LANES)
            record, token = (visits[visit] >> 32) * _RECORD, visits[visit] & 0xFFFFFFFF
            start, end, old = records[record + _START], records[record + _END], int(np.int64(topics[token]))
            alpha, count, scale = (
                per_topic[ALPHA * width + old],
                own[_COUNT * row + old],
                per_topic[SCALE * width + old],
            )
            old_phi = (count - _ONE + beta) * per_topic[OWN_SCALE * width + old]
            # The word's part skips the old topic, which gets a part of its own without the token.
            skipped = alpha * count * scale
            in_document = _weigh_document(slots, start, end, np.float32(old), old_phi, own, row)
            in_word, in_old = max(word_total - skipped, _ZERO), max(alpha * (old_phi - beta * scale), _ZERO)
            total = in_document + (in_word + in_old + smoothing)
            fit += float_bits(total)
            records[record + _STREAM] = stream = advance(records[record + _STREAM])
            point = uniform(stream) * total
            if point < in_document:
                slot = _find_slot(start, end, point, own, row)
                new = int(slots[slot])
                # Rounding can land on an unused slot.
                if new < k:
                    slots[slot + LANES] += _ONE
                else:
                    new = old
                    _enter(slots, start, end, np.float32(old))
            else:
                point -= in_document
                if point < in_word:
                    point += skipped * np.float32(point >= own[_BEFORE * row + old])
                    new = int(np.int64(entry_topics[first + _search(own, _WORD_SUMS * row, size, point)]))
                elif point < in_word + smoothing:
                    new = _search(own, _SMOOTHING_SUMS * row, k, point - in_word)
                else:
                    new = old
                records[record + _END] = _enter(slots, start, end, np.float32(new))
            topics[token] = new
            moves[moved] = pack_move(word, old, new)
            moved += old != new
            visit += 1
        for entry in range(size):
            topic = int(np.int64(entry_topics[first + entry]))
            own[topic] = beta * per_topic[SCALE * width + topic]
    return moved, fit
