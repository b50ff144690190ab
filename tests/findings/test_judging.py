"""Coherence, diagnostics, perplexity, stability, and the choice of k."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import textmine_spark as tm
from textmine_spark.findings.choosing import recommend
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.held_out import passages, without_passages


def overall(tables):
    return {row.measure: row.value for row in tables["overall"].collect()}


def test_case_13_three_topics_are_recommended(planted):
    table, model = tm.choose_k(planted, k=[2, 3, 6, 12], iterations=200)
    scores = {row.k: row for row in table.collect()}
    assert [k for k, row in scores.items() if row.recommended] == [model.k] == [3]
    assert scores[3].perplexity == pytest.approx(20, rel=0.05)
    assert scores[2].perplexity > 1.15 * scores[3].perplexity
    assert overall(tm.judge(planted, model))["perplexity"] == scores[3].perplexity
    assert "perplexity" not in overall(tm.judge(planted.withColumn("id", planted.id + 1000), model))


@pytest.mark.parametrize(
    ("perplexities", "coherences", "k", "told"),
    [
        ([100, 90, 80], [0.1, 0.1, 0.1], 40, "largest tried"),
        ([100, 99, 98], [0.1, 0.1, 0.1], 10, "smallest tried"),
        ([100, 90, 80], [0.1, 0.1, 0.0], 20, "coherence"),
    ],
)
def test_a_recommendation_has_its_reason(perplexities, coherences, k, told):
    rows = zip([10, 20, 40], perplexities, coherences, strict=True)
    chosen, reason = recommend(
        [dict(zip(("k", "perplexity", "coherence"), row, strict=True)) for row in rows]
    )
    assert chosen == k
    assert told in reason


@given(st.lists(st.integers(0, 700), min_size=1, max_size=6))
def test_each_token_is_either_held_out_or_fitted(lengths):
    codes, keys = np.arange(sum(lengths), dtype=np.int32), np.arange(len(lengths))
    lists = TokenLists(pa.array([]), codes, np.cumsum([0, *lengths]), np.ones(len(lengths), bool))
    held, fitted = passages(keys, lists, 0.5), without_passages(keys, lists, 0.5)
    assert sorted([*held.codes, *fitted.codes]) == codes.tolist()
    assert fitted.offsets.tolist() == np.searchsorted(fitted.codes, lists.offsets).tolist()


def test_coherence_is_gensims_where_its_quirk_cannot_show(spark, gensim, parquet):
    draw, words = np.random.default_rng(3), [f"w{number}" for number in range(300)]
    chances = draw.dirichlet(np.full(300, 0.5), 4)
    # No word repeats in a document, so none slides out of a window while a copy stays.
    texts = [draw.choice(words, draw.integers(3, 150), False, chances[n % 4]).tolist() for n in range(200)]
    documents = spark.createDataFrame(list(enumerate(texts)), "id long, tokens array<string>")
    model, measures = tm.LDA(k=4, iterations=30).fit(documents), ["u_mass", "c_npmi", "c_v"]
    own = tm.judge(documents, model, coherence=measures)["topics"].toPandas()
    topics = [row.top_terms for row in model.summary().collect()]
    file = str(parquet("tokens.parquet", tokens=texts))
    for measure in measures:
        scores, _ = gensim("coherence", tokens_file=file, topics=topics, coherence=measure, processes=1)
        assert list(own[measure]) == pytest.approx(scores, abs=1e-6)


def test_diagnostics_follow_from_the_tokens_topics(blogs, blog_model):
    assigned = tm.describe(blogs, blog_model, token_topics=True)["token_topics"].collect()
    counts = np.array(
        [np.bincount([t for t in row.topics if t is not None], minlength=10) for row in assigned]
    )
    own = tm.judge(blogs, blog_model)["topics"].toPandas()
    assert list(own.tokens) == counts.sum(0).tolist()
    assert list(own.document_entropy) == pytest.approx(entropy(counts), abs=1e-4)
    assert list(own.rank_1_docs) == pytest.approx(np.bincount(counts.argmax(1)) / (counts > 0).sum(0))
    assert list(own.coherence) == blog_model.details["coherence"]
    assert list(own.tokens / own.tokens.sum()) == pytest.approx(
        [row.share for row in blog_model.summary().collect()], abs=0.02
    )


def test_planted_topics_are_exclusive_stable_and_leave_plain_noise(planted, planted_model, caplog):
    tables = tm.judge(planted, planted_model, refits=2)
    topics = tables["topics"].toPandas()
    assert list(topics.stability) == [1, 1, 1]
    assert list(topics.eff_num_words) == pytest.approx([20] * 3, rel=0.03)
    assert list(topics.top_term_exclusivity) == pytest.approx([1] * 3, abs=0.01)
    assert tables["trace"].count() == 100
    assert "perplexity" not in overall(tables)
    assert "text that the model has not seen" in caplog.text


def test_dispersion_and_perplexity_by_hand(corpus, planted, planted_model):
    phi, terms = np.array(list(planted_model.weights.rows())), planted_model.vocabulary
    rows = planted_model.transform(planted).where("shares is not null").collect()
    chances = np.array([row.shares for row in rows]) @ phi
    seen = np.array([[Counter(row.text.split())[term] for term in terms] for row in rows])
    freedom = (50 * chances > 0.01).sum() - 60 - 300 * 2 - 3 * 59
    expected = ((seen - 50 * chances) ** 2 / (50 * chances * (1 - chances))).sum() / freedom
    assert overall(tm.judge(planted, planted_model))["dispersion"] == pytest.approx(expected, rel=1e-3)
    shares = planted_model.transform(corpus("teaa teac")).first().shares
    scored = shares @ phi[:, [terms.index("teab"), terms.index("tead")]]
    judged = tm.judge(corpus("teaa teab zebra teac tead"), planted_model, unseen=True)
    assert overall(judged)["perplexity"] == pytest.approx(scored.prod() ** -0.5, rel=1e-4)
