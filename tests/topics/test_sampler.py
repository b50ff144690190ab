"""The kernels, against the formulas that they stand for."""

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from tests.conftest import ROOT
from textmine_spark.kernels import sparse_gibbs
from textmine_spark.kernels.priors import BINS, digamma_gain, tally_counts
from textmine_spark.topics.blocks import Block, arrange
from textmine_spark.topics.gibbs.counts import WordTopicCounts
from textmine_spark.topics.gibbs.dense_table import DenseTable
from textmine_spark.topics.gibbs.priors import Priors
from textmine_spark.topics.gibbs.schedule import MOST_SWEEPS, Schedule
from textmine_spark.topics.gibbs.sparse_table import SparseTable
from textmine_spark.topics.gibbs.table import Tally, Turn
from textmine_spark.topics.gibbs.threads import Threads


def histogram(counts):
    bins = np.zeros(BINS, np.int64)
    tally_counts(np.asarray(counts, np.int64).ravel(), bins)
    return bins


def counts_of(cells, kind, alpha, beta):
    k, sizes = cells.shape[1], cells.sum(axis=1)
    table = SparseTable(sizes, k, 1) if kind == "sparse" else DenseTable(len(cells), k, 1, kind == "unrolled")
    counts = WordTopicCounts(sizes, table, Threads(1))
    counts.cells[:, :k] = cells
    counts.refresh(alpha, beta, momentum=0)
    return counts


@pytest.mark.parametrize("kind", ["dense", "unrolled", "sparse"])
@pytest.mark.parametrize(("k", "length"), [(3, 4), (16, 40), (20, 4), (100, 60)])
def test_a_draw_follows_the_collapsed_conditional(k, length, kind):
    random, copies, beta = np.random.default_rng(k), 100_000, 0.3
    words = np.append(0, random.integers(1, 5, length - 1))
    old = np.append([k // 2, k // 2], random.integers(0, k, length - 2))
    alpha = random.uniform(0.05, 0.5, k).astype(np.float32)
    cells = random.poisson(1.5, (5, k))
    np.add.at(cells, (words, old), 1)
    counts = counts_of(cells, kind, alpha, beta)
    block = Block.of(np.arange(copies), np.full(copies, length), np.tile(words, copies))
    topics = np.append(np.tile(old, copies), 0).astype(np.uint16)
    counts.table.sample(block, topics, Turn(0, 0, False), Tally())

    cells[0, old[0]] -= 1
    weights = (np.bincount(old[1:], minlength=k) + alpha) * (cells[0] + beta) / (cells.sum(axis=0) + 5 * beta)
    drawn = np.bincount(topics[:-1:length], minlength=k)
    assert stats.chisquare(drawn, weights / weights.sum() * copies).pvalue > 1e-5


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_a_long_run_visits_a_documents_states_as_often_as_it_should(kind):
    """With counts so large that a token's own is nothing, the posterior can be written down."""
    random, k, copies, words = np.random.default_rng(0), 3, 50_000, np.array([1, 0, 1])
    cells, alpha = random.integers(10**5, 10**6, (2, k)), np.array([0.2, 0.5, 1], np.float32)
    table = counts_of(cells, kind, alpha, 0.01).table
    block = Block.of(np.arange(copies), np.full(copies, 3), np.tile(words, copies))
    topics = np.zeros(3 * copies + 1, np.uint16)
    for sweep in range(40):
        table.sample(block, topics, Turn(sweep, 0, False), Tally())
    phi = cells / cells.sum(axis=0)
    weights = np.array(
        [
            phi[words, state].prod() * special.gamma(np.bincount(state, minlength=k) + alpha).prod()
            for state in product(range(k), repeat=3)
        ]
    )
    visited = np.bincount(topics[:-1].reshape(-1, 3) @ [9, 3, 1], minlength=27)
    assert stats.chisquare(visited, weights / weights.sum() * copies).pvalue > 1e-5


@given(st.lists(st.integers(1, 70), min_size=1, max_size=8), st.integers(2, 50), st.integers(0, 99))
def test_the_sparse_kernels_slots_keep_count_of_each_documents_topics(lengths, k, seed):
    random = np.random.default_rng(seed)
    block = Block.of(np.arange(len(lengths)), np.array(lengths), random.integers(0, 4, sum(lengths)))
    topics = np.append(random.integers(0, 1 + seed % k, block.tokens), 0).astype(np.uint16)
    cells = np.zeros((4, k), np.int64)
    np.add.at(cells, (block.words[:-1], topics[:-1]), 1)
    table = counts_of(cells, "sparse", np.full(k, 5), 5).table
    slots = table.slots_for(block)
    records = sparse_gibbs.open_documents(block.keys, block.offsets, topics, k, 1, 0, slots)
    table.draw_opened(block, topics, records, slots, np.empty(block.tokens + 1, np.int64))
    for (start, end, *_), own in zip(records, np.split(topics, block.offsets[1:]), strict=False):
        held, counts = slots.ravel()[start:end].reshape(-1, 2, 16).transpose(1, 0, 2).reshape(2, -1)
        assert (
            np.bincount(held.astype(int), counts, k + 1).tolist()
            == np.bincount(own, minlength=k + 1).tolist()
        )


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


@given(st.integers(1, 3000), st.integers(1, 10**11), st.booleans())
def test_the_estimate_comes_from_plain_counts_and_priors(iterations, tokens, warm):
    schedule = Schedule(tokens, 10**4, 100, iterations, 10, warm)
    averaged = [sweep for sweep in range(iterations) if schedule.is_averaged(sweep)]
    assert averaged[-1] == iterations - 1
    assert {(schedule.beta(sweep, 0.01), schedule.momentum(sweep)) for sweep in averaged} == {(0.01, 0)}


def test_momentum_is_gentle_once_the_priors_are_refitted():
    schedule = Schedule(10**8, 10**4, 100, None, 10)
    first_refit = next(filter(schedule.refits_priors, range(MOST_SWEEPS)))
    assert [schedule.momentum(sweep) for sweep in (0, first_refit, first_refit + 1)] == [1.1, 1.1, 0.5]


@pytest.mark.parametrize(("gain", "converged"), [(0, True), (0.01, False)])
def test_a_fit_stops_when_it_stops_gaining(gain, converged):
    schedule = Schedule(10**8, 10**4, 100, None, 10)
    while len(schedule.trace) < schedule.sweeps:
        schedule.record(gain * len(schedule.trace))
    assert (schedule.converged, schedule.sweeps < MOST_SWEEPS) == (converged, converged)


def test_a_second_process_does_not_compile_again():
    script = """
from tests.topics.test_sampler import *
from textmine_spark.kernels.gibbs import sample_documents

block = Block.of(np.arange(1), np.array([1]), np.array([0]))
for kind in ("unrolled", "sparse"):
    table = counts_of(np.ones((1, 2), int), kind, np.ones(2), 1).table
    table.sample(block, np.zeros(2, np.uint16), Turn(0, 0, False), Tally())
print([len(kernel.stats.cache_misses) for kernel in (sample_documents, sparse_gibbs.sample_by_word)])
"""
    printed = [subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) for _ in range(2)]
    assert printed[1] == "[0, 0]\n"
