"""A large corpus starts from topics that were found in a sample."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyspark.sql import functions as F

import textmine_spark as tm
from textmine_spark.errors import InputError
from textmine_spark.options.topics import TopicOptions
from textmine_spark.topics.blocks import Block
from textmine_spark.topics.coherence import npmi_in_blocks
from textmine_spark.topics.gibbs import warm_start as warm
from textmine_spark.topics.gibbs.threads import Threads

K, TERMS, LENGTH = 12, 1000, 40


def planted(documents):
    """True topics, and each document's words."""
    random = np.random.default_rng(0)
    truth = random.dirichlet(np.full(TERMS, 0.02), K)
    counts = random.multinomial(LENGTH, random.dirichlet(np.full(K, 0.1), documents))
    topics = np.repeat(np.tile(np.arange(K), documents), counts.ravel())
    words = np.empty_like(topics)
    for topic, probabilities in enumerate(truth):
        words[topics == topic] = random.choice(TERMS, np.sum(topics == topic), p=probabilities)
    return truth, words


def worst_match(truth, weights):
    """The Bhattacharyya coefficient of the true topic that is furthest from any fitted one."""
    return (np.sqrt(truth) @ np.sqrt(weights / weights.sum(axis=0))).max(axis=1).min()


@pytest.fixture(scope="module")
def documents(spark):
    truth, words = planted(12_000)
    tokens = pa.ListArray.from_arrays(np.arange(0, len(words) + 1, LENGTH), pa.array(words).cast(pa.string()))
    return truth, spark.createDataFrame(pa.table({"id": np.arange(len(tokens)), "tokens": tokens}))


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(warm, "_LEAST_TOKENS", 100_000)
    monkeypatch.setattr(warm, "_TOKENS_PER_TOPIC", 1)


@pytest.mark.parametrize(
    ("tokens", "documents", "k", "one_in"),
    [
        (36_000_000, 1_000_000, 100, 9),
        (36_000_000, 1_000_000, 200, 4),
        (15_000_000, 1_000_000, 10, None),
        (36_000_000, 1_000, 10, None),
        (10**10, 10**8, 257, None),
        (33 * 10**9, 1_200_000, 100, None),
    ],
)
def test_which_corpora_are_sampled(tokens, documents, k, one_in):
    assert warm.sample_one_in(tokens, documents, k) == one_in


@given(st.lists(st.integers(-(2**63), 2**63 - 1), max_size=40), st.integers(1, 5), st.integers(0, 40))
def test_an_excerpt_does_not_depend_on_the_blocks(keys, one_in, cut):
    def excerpt(some):
        return Block.of(some, np.ones(len(some), int), np.zeros(len(some))).excerpt(one_in).keys.tolist()

    assert excerpt(keys[:cut]) + excerpt(keys[cut:]) == [key for key in keys if key // 2**32 % one_in == 0]


def test_coherence_in_blocks_by_hand():
    blocks = [
        Block.of([0, 1], np.array([3, 2]), np.array([0, 1, 4, 0, 0])),
        Block.of([2, 3], np.array([2, 1]), np.array([2, 3, 4])),
    ]
    top_words = [np.array(words) for words in ([0, 1], [3, 2], [1, 2], [0])]
    assert npmi_in_blocks(blocks, 5, top_words) == pytest.approx([0.5, 1, -1, None])


def test_a_repeated_topic_ranks_last_however_coherent():
    top_words = [np.arange(10), np.arange(6, 16), np.arange(13, 23), np.arange(30, 40), np.array([50])]
    assert warm.rank_topics(top_words, [0.4, 0.5, 0.1, -0.2, None]) == [1, 2, 3, 4, 0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_sample_yields_every_planted_topic(seed):
    truth, words = planted(55_000)
    block = Block.of(np.arange(55_000), np.full(55_000, LENGTH), words)
    with Threads(2) as threads:
        guide = warm.warm_start([block], TERMS, TopicOptions(k=K, seed=seed), threads)
    assert worst_match(truth, guide.weights) > 0.97


def test_an_empty_sample_gives_no_guide():
    empty = Block.of([1], np.array([0]), np.array([]))
    assert warm.warm_start([empty], TERMS, TopicOptions(), Threads(1)) is None


def test_the_whole_corpus_takes_up_the_samples_topics(documents, small_samples, monkeypatch):
    truth, rows = documents
    monkeypatch.setattr(warm, "_SWEEPS_PER_ITERATION", 80)
    model = tm.LDA(k=K, iterations=2).fit(rows)
    assert model.details["fit"]["sample_one_in"] == 4
    # Each token counts once, the sample's too.
    assert model.weights.sizes.sum() == pytest.approx(12_000 * LENGTH, rel=0.002)
    assert worst_match(truth[:, list(map(int, model.vocabulary))], model.weights.dense()[:, :K]) > 0.9


def test_a_warm_fit_repeats_to_the_bit(documents, small_samples):
    _, rows = documents

    def topics(frame, **how):
        return tm.LDA(k=K, iterations=1, **how).fit(frame).topic_terms_table()

    expected, shuffled = topics(rows.coalesce(1), threads=1), rows.orderBy(F.rand(1)).repartition(5)
    assert topics(shuffled, threads=2) == expected
    assert topics(shuffled, executor="partitioned") == expected


def test_the_refusal_counts_the_surplus_topics(documents, small_samples, monkeypatch):
    # Twelve topics take one vector of sixteen a term, and their twenty candidates two.
    monkeypatch.setattr("textmine_spark.topics.resources.free_memory", lambda: TERMS * 16 * 16)
    with pytest.raises(InputError, match=r"12 topics over .* Lower k"):
        tm.LDA(k=K).fit(documents[1])
