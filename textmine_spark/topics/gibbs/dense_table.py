"""The table for few topics: a cell for every word and topic."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from textmine_spark.kernels import gibbs
from textmine_spark.kernels.counts import cells_other_than, fill_table, fill_table_ahead
from textmine_spark.kernels.vectors import LANES, aligned_zeros
from textmine_spark.topics.blocks import Block
from textmine_spark.topics.gibbs.table import Table


class DenseTable(Table):
    # So that a block's moves stay in the cache.
    block_tokens = 2**16

    def __init__(self, terms: int, k: int, seed: int, unroll: bool) -> None:
        """Unrolling compiles once for each width of a row, which pays only on a large corpus."""
        super().__init__(terms, k, seed)
        self.cells = aligned_zeros(*self.shape, np.float32)
        self._unrolled = (0,) * (self.shape[1] // LANES * unroll)
        self._earlier: np.ndarray | None = None

    def filler(self, counts: np.ndarray, momentum: float) -> Callable[[slice, np.ndarray], None]:
        if not momentum:
            self._earlier = None
            return lambda rows, totals: fill_table(counts[rows], self.beta, self.cells[rows], totals)
        self._earlier = earlier = counts.copy() if self._earlier is None else self._earlier
        return lambda rows, totals: fill_table_ahead(
            counts[rows], earlier[rows], np.float32(momentum), self.beta, self.cells[rows], totals
        )

    def memory(self) -> dict[str, np.ndarray]:
        return {} if self._earlier is None else {"earlier": self._earlier}

    def recall(self, memory: Mapping[str, np.ndarray]) -> None:
        self._earlier = memory.get("earlier")

    def _draw(self, block: Block, topics: np.ndarray, sweep: int, moves: np.ndarray) -> tuple[int, int]:
        return gibbs.sample_documents(
            block.keys,
            block.offsets,
            block.words,
            topics,
            self.cells,
            self.per_topic,
            self.beta,
            self.k,
            self.seed,
            sweep,
            self._unrolled,
            gibbs.sampler_scratch(self.shape[1]),
            moves,
        )

    def __getstate__(self) -> dict[str, Any]:
        """Most cells hold only beta."""
        return {
            **vars(self),
            "cells": cells_other_than(self.cells.ravel(), float(self.beta)),
            "_earlier": None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        places, values = state["cells"]
        self.cells = aligned_zeros(*self.shape, np.float32)
        self.cells.fill(self.beta)
        self.cells.ravel()[places] = values
