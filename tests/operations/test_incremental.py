import shutil

import pytest

import textmine_spark as tm
from tests.operations.tables import all_tables, rows_in
from tests.samples import tea_and_trees


def test_the_tables_equal_those_of_one_run_on_everything(spark, corpus, parquet, tmp_path):
    model = tm.LDA(k=2, iterations=50).fit(corpus(*tea_and_trees()))
    model.save(str(tmp_path / "model"))
    tea = " ".join(model.summary().first().top_terms[:3])

    def put(day, *texts, **columns):
        parquet(f"lake/day=2027-01-0{day}/part.parquet", text=list(texts), **columns)

    def run(out, **settings):
        steps = ["sentiment", {"step": "apply", "model": tmp_path / "model"}]
        return tm.run(spark, {"input": tmp_path / "lake", "out": tmp_path / out, "steps": steps, **settings})[
            "steps"
        ]

    put(1, tea, "good " + tea, stars=[1, 2])
    put(2, "bad", None, stars=[3, 4])
    put(4, tea, stars=[5])
    run("daily", incremental=True, report="none")
    untouched = {file.name for file in (tmp_path / "daily/apply/documents").glob("part-00000*")}
    put(3, f"{tea} zebra", "fine")
    put(4, "awful", tea, stars=[None, None])
    shutil.rmtree(tmp_path / "lake/day=2027-01-02")
    steps, whole = run("daily", incremental=True), run("whole", report="none")
    assert steps[1]["partitions"] == {
        "all": 3,
        "changed": ["day=2027-01-03", "day=2027-01-04"],
        "removed": ["day=2027-01-02"],
    }
    assert untouched < {file.name for file in (tmp_path / "daily/apply/documents").iterdir()}
    tables = all_tables(tmp_path / "daily")
    drift = {row["partition"][-1]: row for row in tables.pop("apply/drift")}
    assert tables == all_tables(tmp_path / "whole")
    assert [step["documents"] for step in steps] == [step["documents"] for step in whole]
    assert [drift[day]["unknown_share"] for day in "134"] == pytest.approx([1 / 7, 2 / 5, 1 / 4])
    assert (drift["1"]["shift"], drift["1"]["perplexity"]) == pytest.approx((0.5, 3), abs=0.3)
    assert [step.get("skipped") for step in run("daily", incremental=True)] == [True, True]


def test_a_partition_that_changes_a_columns_type_redoes_the_others(spark, saved, tmp_path):
    job = {
        "input": tmp_path / "lake",
        "out": tmp_path / "out",
        "incremental": True,
        "report": "none",
        "steps": ["ingest"],
    }
    saved("lake/a.csv", "id,text,code\n1,tea,7\n")
    saved("lake/b.csv", "id,text,code\n2,skip,8\n")
    tm.run(spark, job | {"where": "text != 'skip'"})
    saved("lake/empty.csv", "")
    saved("lake/c.csv", "id,text,code\n3,jam,007\n")
    tm.run(spark, job | {"where": "text != 'skip'"})
    assert [row["code"] for row in rows_in(tmp_path / "out/ingest/documents")] == ["7", "007"]
    shutil.rmtree(tmp_path / "out/ingest/left_out")
    (step,) = tm.run(spark, job | {"where": "text != 'skip'"})["steps"]
    assert len(step["partitions"]["changed"]) == 4


@pytest.mark.parametrize(
    "step", ["topics", {"step": "sentiment", "by": "day"}, {"step": "tokenize", "phrases": "auto"}]
)
def test_what_spans_partitions_is_refused(step):
    with pytest.raises(tm.SettingsError, match="cannot be incremental"):
        tm.run(None, {"input": "in", "out": "out", "incremental": True, "steps": [step]})
