"""Our sampler without Spark, for measures that concern only the sampler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from benchmarks.peers.ours import FIXED_PRIORS
from textmine_spark.options.topics import TopicOptions
from textmine_spark.topics.blocks import Block
from textmine_spark.topics.gibbs.resident import ResidentExecutor
from textmine_spark.topics.gibbs.schedule import refreshes_per_sweep
from textmine_spark.topics.gibbs.threads import Threads


@contextmanager
def resident(
    words: np.ndarray, offsets: np.ndarray, thread_count: int
) -> Iterator[tuple[ResidentExecutor, np.ndarray, Threads]]:
    keys = np.random.default_rng(0).integers(2**63, size=len(offsets) - 1)
    with Threads(thread_count) as threads:
        block = Block.of(keys, np.diff(offsets), words)
        yield (
            ResidentExecutor([block], len(words), refreshes_per_sweep(len(words)), threads),
            np.bincount(words),
            threads,
        )


def fixed_priors(k: int, **others: Any) -> TopicOptions:
    return TopicOptions(k=k, **FIXED_PRIORS, **others)
