"""What a sweep of the partitioned executor costs as the corpus grows, and what it costs the driver."""

import os
import pickle
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

import click
import psutil

import textmine_spark as tm
from benchmarks.generated import generated
from benchmarks.measure import report, watching
from benchmarks.peers.ours import FIXED_PRIORS
from textmine_spark.topics.gibbs import partitioned

# Separate executors, so that the driver can be measured by itself. The heaps are the memory cap.
_MASTER = "local-cluster[2,1,2048]"
_HEAPS = {"spark.driver.memory": "1g", "spark.executor.memory": "2g"}
# Each case's documents, their length, and K.
_CASES = {"1m": (1_000_000, None, 100), "10m": (10_000_000, None, 100), "books": (1330, 27_500, 2000)}


def _fit(corpus: Path, k: int, sweeps: int) -> dict[str, Any]:
    spark, process = tm.start_spark(_MASTER, _HEAPS), psutil.Process()
    driver = [process, *process.children()]
    sample, unpack, rounds = partitioned.PartitionedExecutor.sample, partitioned.unpack_arrays, []
    fetched = [0]

    def counting(data: bytes) -> Any:
        fetched[0] += len(data)
        return unpack(data)

    def clocks() -> dict[str, float]:
        cpu = sum(sum(part.cpu_times()[:2]) for part in driver)
        return {"seconds": time.perf_counter(), "driver_cpu_seconds": cpu, "fetched_mb": fetched[0] / 1e6}

    def measuring(executor: Any, counts: Any, turn: Any) -> Any:
        """From one call to the next is a whole sweep, with the driver's share."""
        ended, size = clocks(), len(pickle.dumps(counts.table, 5))
        rounds.append((ended, clocks(), size))
        return sample(executor, counts, turn)

    with (
        patch.object(partitioned.PartitionedExecutor, "sample", measuring),
        patch.object(partitioned, "unpack_arrays", counting),
        watching(os.getpid()) as everything,
        watching(os.getpid(), driver[:1]) as python,
        watching(os.getpid(), driver[1:]) as java,
    ):
        tm.LDA(k=k, iterations=sweeps, executor="partitioned", **FIXED_PRIORS).fit(
            tm.read_corpus(spark, corpus)
        )
    spark.stop()
    spans = list(pairwise(rounds[1:]))
    sweep = {
        name: round(median(end[0][name] - start[1][name] for start, end in spans), 2) for name in rounds[0][0]
    }
    peaks = {"all": everything.peak_gib, "driver_python": python.peak_gib, "driver_java": java.peak_gib}
    return {
        **sweep,
        "broadcast_mb": round(median(start[2] for start, _ in spans) / 1e6, 1),
        "peak_gib": peaks,
    }


@click.command()
@click.option("--case", "cases", multiple=True, type=click.Choice(list(_CASES)), default=list(_CASES))
@click.option("--sweeps", default=6)
def scale(cases: tuple[str, ...], sweeps: int) -> None:
    """Medians of the sweeps after the first, on generated corpora."""
    for case in cases:
        documents, length, k = _CASES[case]
        corpus = generated(documents, length)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            report("scale", case=case, k=k, **process.submit(_fit, corpus, k, sweeps).result())
