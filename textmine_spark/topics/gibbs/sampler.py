"""The sweep loop, the same for both executors."""

import logging
import math
from itertools import product
from typing import Protocol

import numpy as np

from textmine_spark.kernels.priors import log_normalizers
from textmine_spark.options.topics import TopicOptions
from textmine_spark.progress import stage
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.counts import WordTopicCounts, count_type
from textmine_spark.topics.gibbs.dense_table import DenseTable
from textmine_spark.topics.gibbs.priors import Priors
from textmine_spark.topics.gibbs.schedule import Schedule, is_small, refreshes_per_sweep
from textmine_spark.topics.gibbs.sparse_table import SparseTable
from textmine_spark.topics.gibbs.table import Table, Tally, Turn
from textmine_spark.topics.gibbs.threads import Threads
from textmine_spark.topics.seeds import NO_SEEDS, SeedCounts, Seeds

log = logging.getLogger(__name__)

# A float32's bits, read as a fixed-point number, lie this far above its base-2 logarithm on average.
_BITS_PER_DOUBLING, _BITS_OFFSET = 2**23, 127 - 0.0573
MOST_DENSE_TOPICS = 256
# The numbers of the sweeps in which tokens take their topics from a guide. The first draw has -1.
_GUIDED_SWEEPS = (-3, -2)
_SWEEPS_BEFORE_SEEDS_MOVE = 5


class Executor(Protocol):
    def start(self, counts: WordTopicCounts) -> np.ndarray:
        """Draw and count every token's first topic. Returns a histogram of the documents' lengths."""

    def sample(self, counts: WordTopicCounts, turn: Turn) -> tuple[Tally, list[np.ndarray] | None]:
        """Redraw one group's topics against `counts.table`, and update the counts. May return the moves."""

    def close(self) -> None: ...


def run_sampler(
    executor: Executor,
    term_counts: np.ndarray,
    options: TopicOptions,
    threads: Threads,
    guide: Estimate | None = None,
    seeds: Seeds = NO_SEEDS,
    name: str = "Sampling topics",
) -> Estimate:
    """Start from random topics, or from those of a `guide`, which may have up to MOST_DENSE_TOPICS."""
    tokens, k = int(term_counts.sum()), options.k
    schedule = Schedule(
        tokens, len(term_counts) * k, options.iterations, options.optimize_interval, warm=guide is not None
    )
    groups = refreshes_per_sweep(tokens)
    priors = Priors.of(options.starting_alpha, options.beta)
    room = (seeded := SeedCounts(seeds, term_counts, k)).room
    counts = WordTopicCounts(room, _table(tokens, room, k, options.seed), threads)
    seeded.add_to(counts.cells)
    summed: np.ndarray = np.zeros(counts.cells.shape, count_type(int(room.max()) * schedule.sweeps))
    sweep = averaged = 0
    with stage(name) as progress:
        lengths = executor.start(counts)
        if guide:
            counts.show(guide, priors.alpha, schedule.beta(0, priors.beta))
            for number, group in product(_GUIDED_SWEEPS, range(groups)):
                executor.sample(counts, Turn(number, group, wants_histogram=False))
        while sweep < schedule.sweeps:
            counts.refresh(priors.alpha, schedule.beta(sweep, priors.beta), schedule.momentum(sweep))
            tally = _sweep(executor, counts, sweep, groups, schedule.refits_priors(sweep))
            if schedule.is_averaged(sweep):
                counts.add_to(summed)
                averaged += 1
            elif sweep >= _SWEEPS_BEFORE_SEEDS_MOVE:
                seeded.follow(counts.cells)
            weighed = (tally.fit / tokens / _BITS_PER_DOUBLING - _BITS_OFFSET) * math.log(2)
            normalizer = log_normalizers(lengths, math.fsum(priors.alpha.tolist())) / tokens
            schedule.record(float(np.float32(weighed - normalizer)))
            if tally.histogram is not None:
                priors = priors.refitted(tally.histogram, *counts.histogram_and_totals(), len(term_counts))
            sweep += 1
            progress.report(sweep, schedule.expected_sweeps(), "sweeps")
    if schedule.converged is False and not is_small(tokens):
        log.warning("The topics were still improving after %d sweeps. Set more iterations to go on.", sweep)
    facts = {
        "sweeps": sweep,
        "converged": schedule.converged,
        "trace": [round(fit, 4) for fit in schedule.trace],
    }
    seeded.add_to(summed, -averaged)
    return Estimate(summed[:, seeded.first], averaged, priors.alpha[seeded.first], priors.beta, facts)


def _table(tokens: int, term_counts: np.ndarray, k: int, seed: int) -> Table:
    """The two draw differently, so the choice rests on nothing but the corpus and k."""
    if is_small(tokens):
        return DenseTable(len(term_counts), k, seed, unroll=False)
    if k <= MOST_DENSE_TOPICS:
        return DenseTable(len(term_counts), k, seed, unroll=True)
    return SparseTable(term_counts, k, seed)


def _sweep(
    executor: Executor, counts: WordTopicCounts, sweep: int, groups: int, wants_histogram: bool
) -> Tally:
    total = Tally()
    for group in range(groups):
        tally, moves = executor.sample(counts, Turn(sweep, group, wants_histogram))
        total.add(tally)
        if group < groups - 1:
            counts.catch_up(moves)
    return total
