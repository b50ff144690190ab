import datetime

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import textmine_spark as tm


def with_shares(spark, shares, **columns):
    return spark.createDataFrame(
        pd.DataFrame({"shares": [[share, 1 - share] for share in shares], **columns})
    )


def of_topic(table, topic=0):
    return table.where(f"topic = {topic}").toPandas().set_index("covariate")


@pytest.fixture(scope="module")
def survey(shared_data):
    folder = shared_data / "gadarian_fit"
    theta = pd.read_parquet(folder / "theta.parquet").pivot(index="id", columns="topic", values="theta")
    rows = pd.read_parquet(folder / "metadata.parquet").set_index("id")[["treatment", "pid_rep"]]
    rows = rows.assign(shares=pd.Series(theta.to_numpy().tolist(), theta.index))
    return rows.assign(block=np.arange(len(rows)) % 23, smooth=np.sin(np.arange(len(rows)))).reset_index()


@pytest.mark.parametrize("unit", [None, "block"])
@pytest.mark.parametrize(
    ("formula", "theirs"),
    [
        ("treatment * pid_rep", "treatment * pid_rep"),
        ("share ~ C(treatment) + s(smooth, df=5)", "C(treatment) + bs(smooth, df=5)"),
    ],
)
def test_coefficients_and_errors_are_statsmodels(spark, survey, formula, theirs, unit):
    table = tm.effects(spark.createDataFrame(survey).repartition(3), formula=formula, unit=unit)[
        "coefficients"
    ]
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": survey.block}} if unit else {}
    for topic in range(3):
        peer = smf.ols(f"y ~ {theirs}", survey.assign(y=survey.shares.str[topic])).fit(**clustered)
        own = of_topic(table, topic)
        assert list(own.estimate) == pytest.approx(list(peer.params), rel=1e-8)
        assert list(own.std_error) == pytest.approx(list(peer.bse), rel=1e-8)


def test_case_18_a_missing_covariate_is_left_out(spark, parquet, tmp_path):
    shares = [[share, 1 - share] for share in (0.1, 0.3, 0.9, 0.5, 0.7)]
    file = parquet("in.parquet", id=range(5), shares=shares, **{"the party": ["A", "A", None, "B", "B"]})
    steps = [{"step": "effects", "formula": "`the party`"}]
    [step] = tm.run(spark, {"input": file, "out": tmp_path / "out", "steps": steps})["steps"]
    assert step["documents"] == {"read": 5, "ok": 4, "left_out": {"missing_covariate": 1}}
    assert step["references"] == {"the party": "A"}
    own = of_topic(tm.read_table(spark, tmp_path / "out/effects/coefficients"))
    assert own.estimate["the party[B]"] == pytest.approx(0.4)
    predicted = of_topic(tm.read_table(spark, tmp_path / "out/effects/predictions"))
    assert dict(zip(predicted["the party"], predicted.share, strict=True)) == pytest.approx(
        {"A": 0.2, "B": 0.6}
    )


def test_case_19_segments_add_no_evidence(spark, caplog):
    works = with_shares(spark, [0.2, 0.4, 0.3, 0.5], group=list("AABB"), text=["tea\n\n" * 50] * 4)
    segments = tm.prepare(works, split_into="paragraphs")
    effect = of_topic(tm.effects(segments, formula="group")["coefficients"]).loc["group[B]"]
    assert effect.estimate == pytest.approx(0.1)
    assert 0.1 <= effect.std_error <= 0.14
    assert effect.p_value > 0.3
    assert "rests on 4 independent units" in caplog.text
    wrongly = of_topic(tm.effects(segments, formula="group", unit="none")["coefficients"])
    assert wrongly.std_error["group[B]"] == pytest.approx(0.014, abs=5e-4)


def test_uncertainty_is_that_of_many_posterior_draws(spark):
    draw = np.random.default_rng(5)
    x, tokens, shares = draw.normal(size=40), draw.integers(2, 9, 40), draw.beta(8, 8, 40)
    own = of_topic(
        tm.effects(with_shares(spark, shares, x=x, known_tokens=tokens), formula="x")["coefficients"]
    )
    design, draws = (
        np.column_stack([np.ones(40), x]),
        draw.beta(shares * tokens, (1 - shares) * tokens, (50_000, 40)),
    )
    estimates, squares = np.linalg.lstsq(design, draws.T)[:2]
    within = squares.mean() / 38 * np.linalg.inv(design.T @ design).diagonal()
    assert list(own.std_error) == pytest.approx(np.sqrt(within + estimates.var(axis=1)), rel=0.01)


def test_a_date_counts_in_years(spark):
    days = [datetime.date(year, 1, 1) for year in range(2000, 2005)]
    tables = tm.effects(with_shares(spark, [0.1, 0.2, 0.3, 0.4, 0.5], day=days), formula="day")
    assert of_topic(tables["coefficients"]).estimate["day"] == pytest.approx(0.1, rel=1e-3)
    assert list(of_topic(tables["predictions"]).day) == days


@pytest.mark.parametrize(
    ("formula", "told"),
    [
        ("x + double", "'double' follows from 'x'"),
        ("x + constant", "'constant' is always a"),
        ("C(x, ref=9)", "no level '9'"),
        ("y", "no column 'y'"),
    ],
)
def test_a_design_that_cannot_be_fitted_names_its_covariate(spark, formula, told):
    rows = with_shares(spark, [0.1, 0.4, 0.2, 0.3, 0.6], x=range(5), double=range(0, 10, 2), constant="a")
    with pytest.raises(tm.InputError, match=told):
        tm.effects(rows, formula=formula)


@pytest.mark.parametrize(
    "formula", ["open('{}', 'w')", "s(open('{}', 'w'))", "{{open('{}', 'w')}}", "C(x, open('{}', 'w'))"]
)
def test_a_formula_runs_no_code(spark, tmp_path, formula):
    with pytest.raises(tm.SettingsError, match="A formula may hold"):
        tm.effects(spark.range(1), formula=formula.format(tmp_path / "made"))
    assert not (tmp_path / "made").exists()


def test_worry_about_immigration_follows_the_treatment(spark, shared_data):
    answers = tm.read_corpus(spark, shared_data / "gadarian.parquet")
    model = tm.LDA(k=3, stems=True).fit(answers)
    # Ours that is most like the published topic of worry: jobs, taxes, welfare, crime.
    published = pd.read_parquet(shared_data / "gadarian_fit/beta.parquet").pivot(
        index="term", columns="topic", values="beta"
    )
    own = model.topic_terms().toPandas().pivot(index="term", columns="topic", values="probability")
    worry = np.sqrt(own.mul(published[published.loc["crime"].idxmax()], axis=0)).sum().idxmax()
    effect = of_topic(tm.effects(answers, model, formula="treatment")["coefficients"], worry).loc["treatment"]
    assert effect.lower > 0
    assert effect.p_value < 0.001


def test_a_level_with_one_unit_has_no_interval(spark):
    works = np.repeat([0, 1, 2, 3, 4], 10)
    rows = with_shares(
        spark,
        np.array([0.1, 0.3, 0.4, 0.5, 0.9])[works],
        work=works,
        **{"class": np.array([1, 1, 2, 2, 3])[works]},
    )
    table = of_topic(tm.effects(rows, formula="C(class)", unit="work")["coefficients"], 0)
    assert list(table.estimate) == pytest.approx([0.2, 0.25, 0.7])
    assert list(table.std_error.isna()) == list(table.p_value.isna()) == [False, False, True]


def test_compare_leaves_out_documents_without_a_group(spark):
    rows = with_shares(spark, [0.1, 0.3, 0.9, 0.5, 0.7], party=["A", "A", None, "B", "B"])
    tables = tm.compare(rows, by="party")
    assert tables["shares"].where("topic = 0 and party = 'B'").first().difference == pytest.approx(0.2)
    assert [row.status for row in tables["left_out"].collect()] == ["missing_covariate"]
