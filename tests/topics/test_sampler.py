"""The kernels, against the formulas that they stand for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from textmine_spark.kernels.priors import BINS, digamma_gain, tally_counts
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.priors import Priors
from textmine_spark.topics.gibbs.schedule import MOST_SWEEPS, Schedule
from textmine_spark.topics.gibbs.table import Tally, Turn
from textmine_spark.topics.gibbs.threads import Threads


def histogram(counts):
    bins = np.zeros(BINS, np.int64)
    tally_counts(np.asarray(counts, np.int64).ravel(), bins)
    return bins


@pytest.mark.parametrize(("k", "unroll"), [(3, False), (16, False), (20, True), (100, True), (300, False)])
def test_a_draw_follows_the_collapsed_conditional(k, unroll):
    random, copies, beta = np.random.default_rng(k), 500_000, 0.3
    words, old = np.array([0, 1, 2, 1]), np.array([k - 1, k - 1, 0, 1])
    alpha = random.uniform(0.05, 0.5, k).astype(np.float32)
    cells = random.poisson(1.5, (5, k))
    np.add.at(cells, (words, old), 1)
    with Threads(1) as threads:
        counts = WordTopicCounts(cells.sum(axis=1), k, 1, unroll, threads)
        counts.cells[:, :k] = cells
        counts.refresh(alpha, beta, momentum=0)
    block = Block.of(np.arange(copies), np.full(copies, 4), np.tile(words, copies))
    topics = np.append(np.tile(old, copies), 0).astype(np.uint16)
    counts.table.sample(block, topics, Turn(0, 0, False), Tally())

    cells[0, old[0]] -= 1
    weights = (np.bincount(old[1:], minlength=k) + alpha) * (cells[0] + beta) / (cells.sum(axis=0) + 5 * beta)
    drawn = np.bincount(topics[:-1:4], minlength=k)
    assert stats.chisquare(drawn, weights / weights.sum() * copies).pvalue > 1e-5


@given(st.lists(st.integers(0, 10**10), max_size=20), st.floats(1e-4, 100))
def test_histograms_give_scipys_digamma_sums(counts, prior):
    expected = sum(special.digamma(count + prior) - special.digamma(prior) for count in counts)
    assert digamma_gain(histogram(counts), prior) == pytest.approx(expected, rel=2e-3)


def test_refitting_finds_the_most_likely_priors():
    random = np.random.default_rng(0)
    documents = random.multinomial(40, random.dirichlet([1, 0.3, 0.1], 3000))
    cells = random.multinomial(5000, random.dirichlet([0.05] * 2000, 3))
    by_topic = np.stack([*map(histogram, documents.T), histogram(documents.sum(axis=1))], axis=1)
    priors = Priors.of([0.1] * 3, 0.01)
    for _ in range(30):
        priors = priors.refitted(by_topic, histogram(cells), cells.sum(axis=1), 2000)

    def most_likely(counts, size):
        def cost(logs):
            prior = np.exp(logs) * np.ones(counts.shape[1])
            return -stats.dirichlet_multinomial.logpmf(counts, prior, counts.sum(axis=1)).sum()

        return np.exp(optimize.minimize(cost, np.full(size, -1.0)).x)

    assert priors.alpha == pytest.approx(most_likely(documents, 3), rel=0.01)
    assert priors.beta == pytest.approx(most_likely(cells, 1)[0], rel=0.01)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=60), st.integers(1, 8), st.integers(1, 200))
def test_arranging_keeps_every_document_whole(lengths, groups, size):
    keys = np.arange(len(lengths)) - 20
    found = {}
    for block in arrange([Block.of(keys, np.array(lengths), np.repeat(keys + 20, lengths))], groups, size):
        assert (np.diff(block.lengths) <= 0).all()
        assert set(block.keys % groups) == {block.group(groups)}
        assert (block.words[:-1] == np.repeat(block.keys + 20, block.lengths)).all()
        found |= dict(zip(block.keys, block.lengths, strict=True))
    assert found == {key: length for key, length in zip(keys, lengths, strict=True) if length}


@given(st.integers(1, 3000), st.integers(1, 10**11))
def test_the_estimate_comes_from_plain_counts_and_priors(iterations, tokens):
    schedule = Schedule(tokens, iterations, 10)
    averaged = [sweep for sweep in range(iterations) if schedule.is_averaged(sweep)]
    assert averaged[-1] == iterations - 1
    assert {(schedule.beta(sweep, 0.01), schedule.momentum(sweep)) for sweep in averaged} == {(0.01, 0)}


@pytest.mark.parametrize(("gain", "converged"), [(0, True), (0.01, False)])
def test_a_fit_stops_when_it_stops_gaining(gain, converged):
    schedule = Schedule(10**8, None, 10)
    while len(schedule.trace) < schedule.sweeps:
        schedule.record(gain * len(schedule.trace))
    assert (schedule.converged, schedule.sweeps < MOST_SWEEPS) == (converged, converged)
