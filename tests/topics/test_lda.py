import numpy as np
import pytest
from pyspark.ml import Pipeline, PipelineModel
from scipy.optimize import linear_sum_assignment

import textmine_spark as tm
from tests.samples import FIVE_SENTENCES, TEA, TREES, planted, tea_and_trees

ALPHA = [0.5, 0.25, 0.12, 0.1, 0.06]


@pytest.fixture(scope="module")
def two_topics(spark):
    return spark.createDataFrame(list(enumerate(tea_and_trees())), "id long, text string")


@pytest.fixture(scope="module")
def model(two_topics):
    return tm.LDA(k=2, seed=7).fit(two_topics)


@pytest.fixture(scope="module")
def drawn(spark):
    tokens, topics, shares = planted(1500, 80, ALPHA, 300)
    return spark.createDataFrame(list(enumerate(tokens)), "id long, tokens array<string>"), topics, shares


def matched(model, topics):
    """For each planted topic, the nearest fitted one and their total variation distance."""
    fitted = np.zeros_like(topics)
    for row in model.topic_terms().collect():
        fitted[row.topic, int(row.term[1:])] = row.probability
    distances = np.abs(topics[:, None] - fitted).sum(axis=2) / 2
    rows, order = linear_sum_assignment(distances)
    return order, distances[rows, order]


def test_planted_topics_priors_and_shares_are_recovered(drawn):
    documents, topics, shares = drawn
    model = tm.LDA(k=5).fit(documents)
    order, distances = matched(model, topics)
    assert distances.max() < 0.05
    assert order.tolist() == [0, 1, 2, 3, 4]
    assert model.alpha == pytest.approx(ALPHA, rel=0.15)
    assert 0.03 < model.beta < 0.12
    found = np.array([row.shares for row in model.transform(documents).orderBy("id").collect()])
    assert np.abs(found - shares).mean() < 0.025
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("optimizer", "iterations"), [("online", 40), ("em", 50)])
def test_mllib_gives_the_same_tables(two_topics, model, optimizer, iterations):
    peer = tm.LDA(k=2, engine="mllib", optimizer=optimizer, iterations=iterations).fit(two_topics)
    assert peer.summary().schema == model.summary().schema
    assert [sorted(row.top_terms[:3]) for row in peer.summary().collect()] == [sorted(TEA), sorted(TREES)]
    assert [row.topic for row in peer.transform(two_topics).orderBy("id").collect()] == [0] * 20 + [1] * 20


def test_case_12_mllib_states_and_keeps_its_tolerance(drawn, caplog):
    lda = tm.LDA(k=5, engine="mllib", iterations=5, seed=7)
    first, second = (lda.fit(rows).weights.dense() for rows in (drawn[0], drawn[0].repartition(7)))
    assert "not to the bit" in caplog.text
    assert np.abs(first - second).max() < 1e-6


def test_the_summary_by_hand(model):
    tea, trees = model.summary().collect()
    assert (tea.topic, sorted(tea.top_terms[:3]), sorted(trees.top_terms[:3])) == (
        0,
        sorted(TEA),
        sorted(TREES),
    )
    assert (tea.share, trees.share) == pytest.approx((0.6, 0.4), abs=0.005)
    totals = model.topic_terms().groupBy("topic").sum("probability").collect()
    assert [total for _, total in totals] == pytest.approx([1, 1], abs=0.002)


def test_coherence_by_hand(corpus):
    model = tm.LDA(k=2).fit(corpus(*["tea jam"] * 30, *["tea tea"] * 10, *["oak elm"] * 20))
    npmi = np.log((30 / 60) / (40 / 60 * 30 / 60)) / -np.log(30 / 60)
    assert [row.coherence for row in model.summary().collect()] == pytest.approx([npmi, 1])


def test_case_14_a_saved_model_knows_its_terms_rules_and_numbers(spark, corpus, model, tmp_path):
    model.save(str(folder := tmp_path / "model"))
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    first, second = tm.apply(corpus("The TEA jam zebra", "zebra"), folder).orderBy("id").collect()
    assert (first.status, first.topic, first.known_tokens, first.unknown_tokens) == ("ok", 0, 2, 1)
    assert (second.status, second.topic, second.shares) == ("no_known_terms", None, None)
    assert before == {file: file.read_bytes() for file in before}
    assert tm.load_model(spark, folder).topic_terms_table() == model.topic_terms_table()


def test_a_model_outlives_its_stop_list(corpus, tmp_path):
    (stop_list := tmp_path / "stop.txt").write_text("bun")
    tm.LDA(k=2, stop_words=stop_list).fit(corpus("tea bun", "oak")).save(str(tmp_path / "model"))
    stop_list.unlink()
    assert tm.apply(corpus("bun tea the"), tmp_path / "model").first().unknown_tokens == 1


def test_spark_ml_pipelines_fit_save_and_load(two_topics, model, tmp_path):
    Pipeline(stages=[tm.LDA(k=3, seed=7, alpha=[0.1])]).save(str(tmp_path / "unfitted"))
    pipeline = Pipeline.load(str(tmp_path / "unfitted"))
    pipeline.fit(two_topics, {pipeline.getStages()[0].k: 2}).save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    assert loaded.transform(two_topics).collect() == model.transform(two_topics).collect()


def test_case_22_defaults_suit_five_sentences(corpus):
    documents, right = tm.tokenize(corpus(*FIVE_SENTENCES).coalesce(1)).cache(), 0
    for seed in range(10):
        topics = [row.topic for row in tm.LDA(k=2, seed=seed).fit(documents).transform(documents).collect()]
        right += topics[0] == topics[1] != topics[2] == topics[3]
    assert right >= 8


def test_priors_stay_as_set_without_optimisation(two_topics):
    model = tm.LDA(k=2, alpha_sum=5, beta=0.25, optimize_interval=0, top_terms=2, iterations=30).fit(
        two_topics
    )
    assert (model.alpha, model.beta) == ([2.5, 2.5], 0.25)
    assert [len(row.top_terms) for row in model.summary().collect()] == [2, 2]


def test_more_topics_than_terms_are_refused(two_topics):
    with pytest.raises(tm.InputError, match="only 6 terms"):
        tm.LDA(k=7).fit(two_topics)


def test_a_model_too_large_is_refused_with_its_size(drawn, monkeypatch):
    monkeypatch.setattr("textmine_spark.topics.resources.free_memory", lambda: 1000)
    with pytest.raises(tm.InputError, match=r"GiB.*Lower k or max_terms"):
        tm.LDA(k=100).fit(drawn[0])
