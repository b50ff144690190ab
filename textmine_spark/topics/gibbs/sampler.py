"""The sweep loop, the same for both executors."""

import logging
import math
from dataclasses import replace
from itertools import product
from typing import Protocol

import numpy as np

from textmine_spark.kernels.priors import log_normalizers
from textmine_spark.options.topics import TopicOptions
from textmine_spark.progress import stage
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.checkpoints import Checkpoints, Saved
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

    def save(self, folder: HadoopPath) -> None:
        """Write every block with its topics."""

    def close(self) -> None: ...


class Sampler:
    def __init__(
        self,
        executor: Executor,
        term_counts: np.ndarray,
        options: TopicOptions,
        threads: Threads,
        seeds: Seeds = NO_SEEDS,
    ) -> None:
        self._executor, self._k, self._tokens = executor, options.k, int(term_counts.sum())
        self._groups, self._terms = refreshes_per_sweep(self._tokens), len(term_counts)
        self.schedule = Schedule(
            self._tokens, self._terms, options.k, options.iterations, options.optimize_interval
        )
        self._priors = Priors.of(options.starting_alpha, options.beta)
        self._seeded = SeedCounts(seeds, term_counts, options.k)
        room = self._seeded.room
        self._counts = WordTopicCounts(room, _table(self._tokens, room, options.k, options.seed), threads)
        self._summed: np.ndarray = np.zeros(
            self._counts.cells.shape, count_type(int(room.max()) * self.schedule.sweeps)
        )
        self._averaged = 0

    def run(
        self,
        start: Estimate | Saved | None = None,
        name: str = "Sampling topics",
        checkpoints: Checkpoints | None = None,
    ) -> Estimate:
        """Start from random topics, from those of a guide, or where a checkpoint was saved."""
        with stage(name) as progress:
            if isinstance(start, Saved):
                self._resume(start)
            else:
                self._start(start)
            schedule = self.schedule
            while (sweeps := len(schedule.trace)) < schedule.sweeps:
                self._sweep(sweeps)
                progress.report(sweeps + 1, schedule.expected_sweeps(), "sweeps")
                if checkpoints and checkpoints.is_due():
                    checkpoints.save(self._k, sweeps + 1, self._state(), self._executor.save)
        if schedule.converged is False and not is_small(self._tokens):
            log.warning(
                "The topics were still improving after %d sweeps. Set more iterations to go on.", sweeps
            )
        facts = {
            "sweeps": sweeps,
            "converged": schedule.converged,
            "trace": [round(fit, 4) for fit in schedule.trace],
        }
        seeded, priors = self._seeded, self._priors
        seeded.add_to(self._summed, -self._averaged)
        return Estimate(
            self._summed[:, seeded.first], self._averaged, priors.alpha[seeded.first], priors.beta, facts
        )

    def _start(self, guide: Estimate | None) -> None:
        self.schedule = replace(self.schedule, warm=guide is not None)
        self._seeded.add_to(self._counts.cells)
        self._lengths = self._executor.start(self._counts)
        if guide:
            self._counts.show(guide, self._priors.alpha, self.schedule.beta(0, self._priors.beta))
            for number, group in product(_GUIDED_SWEEPS, range(self._groups)):
                self._executor.sample(self._counts, Turn(number, group, wants_histogram=False))

    def _sweep(self, sweep: int) -> None:
        counts, schedule, priors, tally = self._counts, self.schedule, self._priors, Tally()
        counts.refresh(priors.alpha, schedule.beta(sweep, priors.beta), schedule.momentum(sweep))
        for group in range(self._groups):
            own, moves = self._executor.sample(counts, Turn(sweep, group, schedule.refits_priors(sweep)))
            tally.add(own)
            if group < self._groups - 1:
                counts.catch_up(moves)
        if schedule.is_averaged(sweep):
            counts.add_to(self._summed)
            self._averaged += 1
        elif sweep >= _SWEEPS_BEFORE_SEEDS_MOVE:
            self._seeded.follow(counts.cells)
        weighed = (tally.fit / self._tokens / _BITS_PER_DOUBLING - _BITS_OFFSET) * math.log(2)
        normalizer = log_normalizers(self._lengths, math.fsum(priors.alpha.tolist())) / self._tokens
        schedule.record(float(np.float32(weighed - normalizer)))
        if tally.histogram is not None:
            self._priors = priors.refitted(tally.histogram, *counts.histogram_and_totals(), self._terms)

    def _state(self) -> dict[str, np.ndarray]:
        """All that later sweeps depend on, but for the tokens' topics."""
        state = {
            "counts": self._counts.cells,
            "summed": self._summed[: len(self._summed) * bool(self._averaged)],
            "averaged": self._averaged,
            "lengths": self._lengths,
            "alpha": self._priors.alpha,
            "beta": self._priors.beta,
            "trace": self.schedule.trace,
            "warm": self.schedule.warm,
            "seeded": self._seeded.topics,
        }
        return {name: np.asarray(own) for name, own in state.items()} | self._counts.table.memory()

    def _resume(self, saved: Saved) -> None:
        with saved.arrays() as state:
            self._counts.cells[:], self._averaged = state["counts"], int(state["averaged"])
            if self._averaged:
                self._summed[:] = state["summed"]
            self._lengths, self._seeded.topics = state["lengths"], state["seeded"]
            self._priors = Priors(state["alpha"], float(state["beta"]))
            self._counts.table.recall(state)
            self.schedule = replace(self.schedule, warm=bool(state["warm"]))
            for fit in state["trace"].tolist():
                self.schedule.record(fit)
        log.info("Going on from a checkpoint, after %d sweeps.", len(self.schedule.trace))


def _table(tokens: int, term_counts: np.ndarray, k: int, seed: int) -> Table:
    """The two draw differently, so the choice rests on nothing but the corpus and k."""
    if is_small(tokens):
        return DenseTable(len(term_counts), k, seed, unroll=False)
    if k <= MOST_DENSE_TOPICS:
        return DenseTable(len(term_counts), k, seed, unroll=True)
    return SparseTable(term_counts, k, seed)
