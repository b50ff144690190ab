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
import numpy as np
import psutil
import pyarrow.parquet as pq

import textmine_spark as tm
from benchmarks import sampler_alone
from benchmarks.generated import generated
from benchmarks.measure import THREADS, report, watching
from benchmarks.peers.ours import FIXED_PRIORS
from textmine_spark.corpus.sums import spans_of
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.gibbs import partitioned
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.sampler import Sampler
from textmine_spark.topics.gibbs.sparse_table import SparseTable
from textmine_spark.topics.gibbs.threads import Threads

# Separate executors, so that the driver can be measured by itself. The heaps are the memory cap.
_MASTER = "local-cluster[2,1,2048]"
_HEAPS = {"spark.driver.memory": "1g", "spark.executor.memory": "2g"}
# Each case's documents, their length, and K.
_CASES = {"1m": (1_000_000, None, 100), "10m": (10_000_000, None, 100), "books": (1330, 27_500, 2000)}


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(part.cpu_times()[:2]) for part in processes)


def _fit(corpus: Path, k: int, sweeps: int) -> dict[str, Any]:
    spark, process = tm.start_spark(_MASTER, _HEAPS), psutil.Process()
    driver = [process, *process.children()]
    sample, unpack, rounds = partitioned.PartitionedExecutor.sample, partitioned.unpack_arrays, []
    fetched = [0]

    def counting(data: bytes) -> Any:
        fetched[0] += len(data)
        return unpack(data)

    def clocks() -> dict[str, float]:
        cpu = _cpu_seconds(driver)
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


@click.command()
@click.option("--books", default=170)
@click.option("--sweeps", default=120)
def settling(books: int, sweeps: int) -> None:
    """What a token of a book costs as 2,000 topics settle, without Spark or the table's refresh."""
    _, length, k = _CASES["books"]
    lists = TokenLists.from_arrow(pq.read_table(generated(books, length))["tokens"].combine_chunks())
    cpu_seconds = np.zeros(sweeps)
    with sampler_alone.resident(lists.codes, lists.offsets, THREADS) as (executor, term_counts, threads):
        sample = executor.sample

        def measuring(counts: Any, turn: Any) -> Any:
            started = time.process_time()
            result = sample(counts, turn)
            cpu_seconds[turn.sweep] += time.process_time() - started
            return result

        with patch.object(executor, "sample", measuring):
            Sampler(executor, term_counts, sampler_alone.fixed_priors(k, iterations=sweeps), threads).run()
    tenths = [round(median(some) / len(lists.codes) * 1e9) for some in np.array_split(cpu_seconds, 10)]
    report("settling", books=books, k=k, sweeps=sweeps, ns_by_tenth=tenths)


@click.command("full-table")
@click.option("--terms", default=100_000)
@click.option("--k", default=2000)
def full_table(terms: int, k: int) -> None:
    """The driver's dearest sweep: every term is in every topic, and every count changes. Nothing samples."""
    spark = tm.start_spark(
        "local-cluster[1,1,4096]", {"spark.driver.memory": "5g", "spark.executor.memory": "4g"}
    )
    driver, term_counts = [psutil.Process(), *psutil.Process().children()], np.full(terms, 2**20)
    blocks = spark.range(0, 1, 1, 1).selectExpr("x'00' as block", "x'00' as topics")
    rounds = []
    with Threads(1) as threads:
        counts = WordTopicCounts(term_counts, SparseTable(term_counts, k, 0), threads)
        counts.cells[:, :k], shape = 1, counts.cells.shape
        # The first round compiles.
        for _ in range(2):
            executor, started = partitioned.PartitionedExecutor(blocks, 1, 1, 1), _cpu_seconds(driver)
            counts.refresh(np.full(k, 0.01, np.float32), 0.01, 0.5)
            shared = spark.sparkContext.broadcast(counts.table)
            sent = _cpu_seconds(driver)
            # Spark fetches a broadcast for any task that names it.
            executor._round(lambda _, shared=shared: spans_of(np.ones(shape, np.int32)), counts, 0)
            rounds.append([round(sent - started, 1), round(_cpu_seconds(driver) - sent, 1)])
            shared.destroy()
            executor.close()
    if counts.cells[:, :k].min() != 3:
        raise click.ClickException("Some changes did not reach the driver.")
    report("full-table", terms=terms, k=k, send_and_fetch_cpu_seconds=rounds[-1], first=rounds[0])
