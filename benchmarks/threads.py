"""What a second thread gains, against what the machine gives two separate processes."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager
from threading import Barrier

import click

from benchmarks import sampler_alone
from benchmarks.corpora import Corpus
from benchmarks.measure import report
from textmine_spark.topics.gibbs.sampler import Sampler


def _seconds(name: str, k: int, sweeps: int, thread_count: int, together: Barrier) -> float:
    corpus = Corpus(name)
    # The first fit loads the kernels.
    for iterations in (2, sweeps):
        with sampler_alone.resident(*corpus.numbered, thread_count) as (executor, term_counts, threads):
            together.wait()
            started = time.perf_counter()
            Sampler(
                executor, term_counts, sampler_alone.fixed_priors(k, iterations=iterations), threads
            ).run()
    return time.perf_counter() - started


@click.command()
@click.option("--corpus", "name", default="wikipedia_200k")
@click.option("--k", default=100)
@click.option("--sweeps", default=100)
def threads(name: str, k: int, sweeps: int) -> None:
    """Speed-ups of the whole sweep loop, over one thread."""

    def timed(processes: int, thread_count: int) -> float:
        with Manager() as manager, ProcessPoolExecutor(processes) as pool:
            barrier = manager.Barrier(processes)
            fits = [pool.submit(_seconds, name, k, sweeps, thread_count, barrier) for _ in range(processes)]
            return max(fit.result() for fit in fits) / processes

    one = timed(1, 1)
    speed_ups = {"two_threads": round(one / timed(1, 2), 2), "two_processes": round(one / timed(2, 1), 2)}
    report("threads", corpus=name, k=k, one_thread_seconds=round(one, 1), **speed_ups)
