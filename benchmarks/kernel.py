"""The cost of a sweep on one core, against tomotopy's."""

import time

import click
import numba

from benchmarks import sampler_alone
from benchmarks.corpora import Corpus
from benchmarks.measure import report
from benchmarks.peers import tomotopy_lda
from textmine_spark.topics.gibbs.sampler import Sampler


@click.command()
@click.option("--corpus", "name", default="imdb_50k")
@click.option("--k", default=100)
@click.option("--sweeps", default=50)
def kernel(name: str, k: int, sweeps: int) -> None:
    """Nanoseconds a token on one core. Ours include refreshing the table."""
    corpus = Corpus(name)
    draws = len(corpus.numbered[0]) * sweeps
    # The first fit compiles the kernels.
    for iterations in (2, sweeps):
        with sampler_alone.resident(*corpus.numbered, 1) as (executor, term_counts, threads):
            started = time.perf_counter()
            Sampler(
                executor, term_counts, sampler_alone.fixed_priors(k, iterations=iterations), threads
            ).run()
            own = (time.perf_counter() - started) / draws * 1e9
    model = tomotopy_lda.loaded(corpus, k, seed=1)
    model.train(1, workers=1)
    started = time.perf_counter()
    model.train(sweeps, workers=1)
    peer = (time.perf_counter() - started) / draws * 1e9
    report(
        "kernel",
        corpus=name,
        k=k,
        compiled_for=[numba.config.CPU_NAME or "this CPU", tomotopy_lda.tomotopy.isa],
        ours_ns=round(own, 1),
        tomotopy_ns=round(peer, 1),
        ratio=round(peer / own, 2),
    )
