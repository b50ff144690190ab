"""Top terms and documents, labels and seed words."""

import numpy as np
import pytest
from scipy.stats import rankdata

import textmine_spark as tm


def test_relevance_and_the_map_are_pyldavis_s(blogs, blog_model, gensim, tmp_path):
    tables, weights = tm.describe(blogs, blog_model, top_terms=10, relevance_weight=0.6), blog_model.weights
    phi, size = np.array(list(weights.rows())), weights.sizes.sum()
    np.savez(
        tmp_path / "inputs.npz",
        topic_term_dists=phi,
        doc_topic_dists=[weights.sizes / size],
        doc_lengths=[size],
        vocab=blog_model.vocabulary,
        term_frequency=blog_model.terms["n"].to_numpy(),
    )
    peer = gensim("ldavis", inputs_file=str(tmp_path / "inputs.npz"), relevance_weight=0.6)
    terms = tables["terms"].where("relevance_rank <= 10").orderBy("relevance_rank").toPandas()
    for topic, own in terms.groupby("topic"):
        words, relevances = peer["terms"][topic]
        assert list(own.term) == words
        assert list(own.relevance) == pytest.approx(relevances, abs=2e-4)
    own = tables["map"].toPandas()[["x", "y"]].to_numpy()
    theirs = np.transpose([peer["x"], peer["y"]])
    assert own * np.sign(own[0] * theirs[0]) == pytest.approx(theirs, abs=1e-8)


def test_frex_and_lift_follow_stms_formulas(blogs, blog_model):
    phi, uses = np.array(list(blog_model.weights.rows())), blog_model.terms["n"].to_numpy()
    k, size = phi.shape
    exclusivity = phi / phi.sum(0)
    pull = ((exclusivity * (1 - exclusivity)).sum(0) / (uses - 1) / ((exclusivity - 1 / k) ** 2).sum(0)).clip(
        0, 1
    )
    shrunk = pull / k + (1 - pull) * exclusivity
    frex = 1 / (0.5 / (rankdata(phi, axis=1) / size) + 0.5 / (rankdata(shrunk, axis=1) / size))
    place = {term: number for number, term in enumerate(blog_model.vocabulary)}
    for row in tm.describe(blogs, blog_model)["terms"].collect():
        word = place[row.term]
        assert row.frex == pytest.approx(frex[row.topic, word], abs=1e-3)
        assert row.lift == pytest.approx(np.log(phi[row.topic, word] * uses.sum() / uses[word]))


def test_top_documents_are_those_with_the_largest_shares(planted, planted_model):
    rows = planted_model.transform(planted).where("shares is not null").collect()
    top = tm.describe(planted, planted_model, top_documents=2, characters=9)["top_documents"].collect()
    for topic in range(3):
        best = sorted(rows, key=lambda row: (-row.shares[topic], row.id))[:2]
        assert [(row.id, row.text, row.input_topic) for row in top if row.topic == topic] == [
            (row.id, row.text[:9], row.input_topic) for row in best
        ]
    above = tm.describe(planted, planted_model, min_share=0.9)["top_documents"]
    assert dict(above.groupBy("topic").count().collect()) == {0: 180, 1: 90, 2: 30}


def test_each_known_token_has_a_topic(corpus, planted_model):
    table = tm.describe(corpus("teaa zebra oakb", "zebra"), planted_model, token_topics=True)["token_topics"]
    assert table.collect() == [(0, ["teaa", "zebra", "oakb"], [2, None, 0])]


def test_labels_stay_with_the_model(spark, planted_model, saved, tmp_path):
    planted_model.save(str(tmp_path / "model"))
    labels = saved("labels.csv", "Topic;Share;Label\n2;0,1;Tea\n0;0,6;\n")
    tm.run(
        spark,
        {"input": labels, "out": tmp_path / "out", "steps": [{"step": "label", "model": tmp_path / "model"}]},
    )
    model = tm.load_model(spark, tmp_path / "out/label")
    assert model.labels == [row.topic_label for row in model.summary().collect()] == [None, None, "Tea"]
    with pytest.raises(tm.InputError, match="no topic '3'"):
        model.with_labels({3: "Jam"})


@pytest.fixture(scope="module")
def crossed(spark):
    """Two topics can part these by colour or by animal, and both ways fit equally well."""
    draw = np.random.default_rng(1)
    kinds = [(colour, animal) for colour in ("red", "blue") for animal in ("cat", "dog")] * 50
    texts = [" ".join(word + draw.choice(list("abcde")) for word in kind * 10) for kind in kinds]
    return spark.createDataFrame(list(enumerate(texts)), "id long, text string")


@pytest.mark.parametrize("names", [("red", "blue"), ("cat", "dog")])
def test_seed_words_decide_how_topics_part(crossed, names):
    seeds = {name: [f"{name}a", f"{name}b", "zebra"] for name in names}
    model = tm.LDA(k=2, iterations=100, seed_words=seeds, top_terms=5).fit(crossed)
    for row in model.summary().collect():
        assert {term[:-1] for term in row.top_terms} == {row.topic_label}
    assert model.weights.sizes.sum() == pytest.approx(4000)


def test_seeded_fits_are_the_same_in_both_executors(crossed, saved):
    seeds = saved("seeds.csv", "topic,word\nred,reda\nred,redb\n")
    fits = [
        tm.LDA(k=3, iterations=2, seed_words=seeds, executor=name).fit(crossed)
        for name in ("resident", "partitioned")
    ]
    assert fits[0].terms == fits[1].terms
    assert fits[0].details["settings"]["seed_words"] == {"red": ["reda", "redb"]}
