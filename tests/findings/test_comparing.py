"""Groups' shares and wording."""

import numpy as np
import pandas as pd
import pytest

import textmine_spark as tm


@pytest.fixture(scope="module")
def shares():
    draw = np.random.default_rng(2)
    leanings = [[9, 1, 1], [9, 1, 1], [1, 1, 9], [1, 1, 9]] * 25
    return pd.DataFrame(
        {
            "shares": [draw.dirichlet(own).tolist() for own in leanings],
            "work": list("abcd") * 25,
            "year": [1901, 1902] * 50,
        }
    )


def test_groups_are_compared_as_by_pandas(spark, shares):
    tables = tm.compare(
        spark.createDataFrame(shares).repartition(3), by="work", over="year", prototypes=["A", "b"]
    )
    matrix = pd.DataFrame(shares.shares.tolist())
    means, own = matrix.groupby(shares.work).mean(), tables["shares"].toPandas()
    for name, expected in {
        "share": means,
        "normalized": means / means.mean(),
        "z": (means - means.mean()) / means.std(),
    }.items():
        assert own.pivot(index="work", columns="topic", values=name).to_numpy() == pytest.approx(
            expected.to_numpy(), abs=1e-6
        )
    assert [row.explained for row in tables["topics"].collect()] == pytest.approx(
        list(means.var(ddof=0) / matrix.var(ddof=0)), abs=1e-6
    )
    for row in tables["correlations"].collect():
        assert row.correlation == pytest.approx(matrix[row.topic_a].corr(matrix[row.topic_b]))
    assert tables["trends"].where("work = 'b' and topic = 0").select("period", "share").collect() == [
        (1902, pytest.approx(means[0]["b"]))
    ]
    clusters = {row.group: row.cluster for row in tables["clusters"].collect()}
    assert clusters["a"] == clusters["b"] != clusters["c"] == clusters["d"]
    distance = np.linalg.norm(np.sqrt(means.loc["c"]) - np.sqrt(means[:2].mean())) / np.sqrt(2)
    assert tables["prototypes"].where("work = 'c'").first().distance == pytest.approx(distance)


def test_shares_follow_a_works_progress(corpus, planted_model):
    pieces = tm.prepare(corpus("teaa teab\n\noaka oakb", "teac tead\n\noakc oakd"), split_into="paragraphs")
    trends = tm.compare(pieces, planted_model, bins=2)["trends"].where("share > 0.5")
    assert sorted(map(tuple, trends.select("work_id", "bin", "topic").collect())) == [
        (0, 1, 2),
        (0, 2, 0),
        (1, 1, 2),
        (1, 2, 0),
    ]


def test_wording_by_hand(corpus, planted_model):
    table = tm.wording(corpus("teaa teaa teaa teab", "teaa teab teab teac"), planted_model, by="id", prior=4)[
        "terms"
    ]
    row = table.where("id = 0 and rank = 1").first()
    # Half of the topic's tokens are teaa, so each side starts with 2 of it among 4.
    assert (row.topic, row.term, row.n, row.probability) == (2, "teaa", 3, 5 / 8)
    assert row.log_odds == pytest.approx(np.log(5 / 3) - np.log(3 / 5))


def test_conservative_and_liberal_blogs_differ_in_share_and_wording(blogs, blog_model):
    effects = tm.effects(blogs, blog_model, formula="rating + s(day)")["coefficients"]
    assert effects.where("covariate = 'rating[Liberal]' and q_value < 0.001").count() >= 5
    assert (
        tm.wording(blogs, blog_model, by="rating")["terms"].where("z > 5").select("topic").distinct().count()
        >= 5
    )


def test_the_novels_cluster_by_author(spark, shared_data):
    folder = shared_data / "spanish_novels"
    segments = tm.read_corpus(
        spark, folder, metadata=folder / "metadata.csv", language="es", split_into="segments"
    )
    model = tm.LDA(k=20, language="es", iterations=200).fit(segments)
    rows = tm.compare(segments, model, by="author,title", clusters=4)["clusters"].collect()
    assert (
        len({(row.group.partition("/")[0], row.cluster) for row in rows})
        == 4
        == len({row.cluster for row in rows})
    )
