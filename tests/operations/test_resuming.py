"""A fit that is cut off, loses its executors, or starts from an earlier model."""

import numpy as np
import pyarrow as pa
import pytest

import textmine_spark as tm
from tests.operations.tables import all_tables, leftovers
from textmine_spark.topics.gibbs import schedule
from textmine_spark.topics.gibbs.sampler import Sampler

THEMES = [[f"{theme}{letter}" for letter in "abcdefghij"] for theme in ("tea", "oak", "cat")]


@pytest.fixture
def job(parquet, tmp_path):
    draw = np.random.default_rng(0)
    tokens = pa.array(draw.zipf(1.1, (300, 40)).__mod__(900).astype(str).tolist())
    base = {"input": parquet("in.parquet", tokens=tokens), "report": "none"}
    return lambda out, minutes=0, **step: {
        **base,
        "out": tmp_path / out,
        "checkpoint_minutes": minutes,
        "steps": [{"step": "topics", **step}],
    }


def before_sweep(monkeypatch, act):
    swept, sweep = [], Sampler._sweep
    monkeypatch.setattr(
        Sampler, "_sweep", lambda self, number: (swept.append(number), act(number), sweep(self, number))
    )
    return swept


@pytest.mark.parametrize(
    ("is_small", "options"),
    [
        (True, {"k": 4, "seed_words": "One: 1, 2"}),
        (False, {"k": 20}),
        (False, {"k": 260}),
    ],
)
def test_a_fit_goes_on_from_its_checkpoints_to_the_same_bits(
    spark, job, tmp_path, monkeypatch, is_small, options
):
    monkeypatch.setattr(schedule, "_SMALL_TOKENS", 10**6 * is_small)
    options |= {"iterations": 12, "optimize_interval": 2}
    tm.run(spark, job("whole", 5, **options))
    crashes = [11, 7]

    def crash(number):
        if crashes[-1:] == [number]:
            raise SystemExit(crashes.pop())

    swept = before_sweep(monkeypatch, crash)
    while crashes:
        with pytest.raises(SystemExit):
            tm.run(spark, job("cut", **options))
    tm.run(spark, job("cut", **options))
    assert swept == [*range(8), *range(7, 12), 11]
    assert (all_tables(tmp_path / "cut"), leftovers(tmp_path / "cut")) == (all_tables(tmp_path / "whole"), [])


def test_a_fit_that_loses_its_stored_blocks_goes_back_to_its_checkpoint(spark, job, tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_SMALL_TOKENS", 0)
    tm.run(spark, job("whole", 5, k=5, iterations=4))
    held, losses = set(spark.sparkContext._jsc.getPersistentRDDs()), [2]

    def lose(number):
        if losses == [number] and losses.pop():
            for key, rdd in spark.sparkContext._jsc.getPersistentRDDs().items():
                if key not in held:
                    rdd.unpersist(True)

    swept = before_sweep(monkeypatch, lose)
    (step,) = tm.run(spark, job("lost", k=5, iterations=4, executor="partitioned"))["steps"]
    assert (swept, "An executor was lost" in step["notices"][0]) == ([0, 1, 2, 2, 3], True)
    assert all_tables(tmp_path / "lost") == all_tables(tmp_path / "whole")


def test_a_refit_keeps_the_topics_numbers_and_labels(spark, parquet, tmp_path):
    def documents(name, sizes, new=()):
        draw = np.random.default_rng(1)
        themes = [[*theme, *new] if theme is THEMES[0] else theme for theme in THEMES]
        return parquet(
            name,
            text=[
                " ".join(draw.choice(theme, 30))
                for theme, size in zip(themes, sizes, strict=True)
                for _ in range(size)
            ],
        )

    def refit(file, force=False, **step):
        tm.run(
            spark,
            {
                "input": file,
                "out": tmp_path / "out",
                "force": force,
                "report": "none",
                "steps": [{"step": "topics", "iterations": 60, **step}],
            },
        )
        return tm.load_model(spark, tmp_path / "out/topics")

    own = tmp_path / "out/topics"
    first = refit(documents("old.parquet", (60, 30, 10)), k=3, start_from=own)
    assert refit(tmp_path / "old.parquet", force=True, k=3, start_from=own).fingerprint == first.fingerprint
    first.with_labels({0: "Tea"}).save(str(tmp_path / "labelled"))
    later = refit(documents("new.parquet", (10, 30, 60), ["scone"]), start_from=tmp_path / "labelled")
    summary = later.summary().collect()
    assert [row.top_terms[5][:3] for row in summary] == ["tea", "oak", "cat"]
    assert [row.share for row in summary] == pytest.approx([0.1, 0.3, 0.6], abs=0.01)
    assert (later.labels, "scone" in summary[0].top_terms[:11]) == (["Tea", None, None], True)
    with pytest.raises(tm.SettingsError, match="has 3 topics"):
        refit(tmp_path / "old.parquet", k=4, start_from=own)
