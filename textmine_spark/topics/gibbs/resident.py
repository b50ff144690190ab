"""The executor that keeps every token in the driver's memory, for threads to sample."""

from collections import deque
from collections.abc import Iterable
from itertools import batched, chain
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from textmine_spark.kernels.counts import apply_moves, select_moves
from textmine_spark.kernels.priors import BINS
from textmine_spark.storage.packing import one_row, pack_arrays, packed_rows, unpack_arrays
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.table import Tally, Turn, first_topics
from textmine_spark.topics.gibbs.threads import Threads

# Below this, waking a thread costs more than it saves.
_LEAST_TOKENS = 2**13
_THREADS_PER_LOCK = 4
_BLOCKS_PER_FILE, _SAVED = 256, pa.schema({"block": pa.binary(), "topics": pa.binary()})


class ResidentExecutor:
    def __init__(self, blocks: Iterable[Block], tokens: int, groups: int, threads: Threads) -> None:
        self._unarranged = deque(blocks)
        self._share = max(tokens // (groups * threads.count), _LEAST_TOKENS)
        self._groups: list[list[tuple[Block, np.ndarray]]] = [[] for _ in range(groups)]
        self._threads = threads
        stripes = 1 << max((threads.count // _THREADS_PER_LOCK).bit_length() - 1, 0)
        self._locks = [Lock() for _ in range(stripes)]

    def excerpt(self, one_in: int) -> list[Block]:
        """A sample of the documents, before `start`."""
        return [block.excerpt(one_in) for block in self._unarranged]

    def start(self, counts: WordTopicCounts) -> np.ndarray:
        lengths = np.zeros(BINS, np.int64)
        loaded = (self._unarranged.popleft() for _ in range(len(self._unarranged)))
        for block in arrange(loaded, len(self._groups), min(self._share, counts.table.block_tokens)):
            topics = first_topics(block, counts.table.k, counts.table.seed, counts.cells, lengths)
            self._groups[block.group(len(self._groups))].append((block, topics))
        return lengths

    def sample(self, counts: WordTopicCounts, turn: Turn) -> tuple[Tally, list[np.ndarray] | None]:
        kept: list[np.ndarray] | None = [] if len(self._groups) > 1 else None

        def work(pieces: Iterable[tuple[Block, np.ndarray]]) -> Tally:
            tally = Tally()
            for block, topics in pieces:
                moves = counts.table.sample(block, topics, turn, tally)
                self._apply(moves, counts.cells)
                if kept is not None:
                    kept.append(moves)
            return tally

        total = Tally()
        for tally in self._threads.share(work, self._groups[turn.group]):
            total.add(tally)
        return total, kept

    def save(self, folder: HadoopPath) -> None:
        for number, pieces in enumerate(batched(chain(*self._groups), _BLOCKS_PER_FILE, strict=False)):
            with (
                (folder / f"part-{number}.parquet").writing() as file,
                pq.ParquetWriter(file, _SAVED, use_dictionary=False, write_statistics=False) as writer,
            ):
                for block, topics in pieces:
                    writer.write_batch(one_row(block=block.to_bytes(), topics=pack_arrays(topics)))

    def load(self, folder: HadoopPath) -> None:
        """In place of `start`."""
        for entry in (entry for entry in folder.entries() if entry.name.startswith("part-")):
            with (folder / entry.name).reading() as copy, pq.ParquetFile(copy) as file:
                for packed, topics in packed_rows(file.iter_batches(1)):
                    block = Block.from_bytes(packed)
                    self._groups[block.group(len(self._groups))].append((block, unpack_arrays(topics)[0]))

    def close(self) -> None:
        self._groups = []

    def _apply(self, moves: np.ndarray, cells: np.ndarray) -> None:
        """Each lock guards a stripe of the words, so that many threads seldom wait."""
        stripes = len(self._locks)
        for stripe, lock in enumerate(self._locks):
            some = moves
            if stripes > 1:
                room = np.empty_like(moves)
                some = room[: select_moves(moves, stripe, stripes, room)]
            with lock:
                apply_moves(some, cells)
