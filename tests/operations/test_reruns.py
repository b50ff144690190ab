import subprocess

import pytest

import textmine_spark as tm
from tests.operations.tables import all_tables, leftovers, record_in
from textmine_spark.storage.local import LocalPath
from textmine_spark.storage.lock import locked
from textmine_spark.storage.paths import HadoopPath

TEXTS = ["good tea jam", "bad oak elm", None, "tea bun"]


def ran(record):
    return [step["name"] for step in record["steps"] if not step.get("skipped")]


def test_only_what_has_changed_runs_again(spark, parquet, saved, tmp_path):
    file, stops, out = parquet("in.parquet", text=TEXTS), saved("stop.txt", "bun"), tmp_path / "out"

    def run(formula="tidytext", **settings):
        steps = [
            {"step": "count", "stop_words": stops},
            {"step": "tf-idf", "formula": formula},
            {"step": "apply", "model": "tf-idf"},
        ]
        return tm.run(spark, {"input": file, "out": out, "report": "none", "steps": steps, **settings})

    assert ran(run()) == ["count", "tf-idf", "apply"]
    spark.sparkContext.setJobGroup("rerun", "")
    assert ran(run()) == []
    assert spark.sparkContext.statusTracker().getJobIdsForGroup("rerun") == []
    stops.write_text("jam")
    assert ran(run()) == ["count"]
    assert ran(run("spark")) == ["tf-idf", "apply"]
    next(out.glob("apply/documents/part-*")).unlink()
    assert ran(run("spark")) == ["apply"]
    before = all_tables(out), record_in(out)
    for change, reason in (({"force": True}, "forced"), ({"where": "rand() < 2"}, "settings"), ({}, "input")):
        parquet("in.parquet", text=TEXTS[:2])
        assert [reason in step["reason"] for step in run("spark", dry_run=True, **change)["steps"]][:2] == [
            True
        ] * 2
    assert (all_tables(out), record_in(out)) == before


def test_the_command_shows_a_dry_run_and_writes_nothing(spark, textmine, parquet, saved, tmp_path):
    job = saved(
        "job.yaml", f"input: {parquet('in.parquet', text=TEXTS)}\nout: {tmp_path / 'out'}\nsteps: [count]"
    )
    assert textmine("run", job, "--dry-run")[1].startswith("count: would run, since it has no result yet\n")
    assert not (tmp_path / "out").exists()
    assert textmine("run", job, "--report", "none")[0] == 0
    assert "count: unchanged" in textmine("run", job, "--report", "none")[1]


@pytest.mark.parametrize(
    ("check", "told"), [({"min_documents": 5}, "read 4"), ({"max_empty_share": 0.2}, "25.0%")]
)
def test_a_failed_check_publishes_nothing(spark, parquet, tmp_path, check, told):
    job = {"out": (out := tmp_path / "out"), "report": "none", "steps": ["tokenize"], **check}
    tm.run(spark, {"input": parquet("good.parquet", text=["tea"] * 5), **job})
    before = all_tables(out)
    with pytest.raises(tm.InputError, match=told):
        tm.run(spark, {"input": parquet("bad.parquet", text=TEXTS), **job})
    assert (all_tables(out), leftovers(out), record_in(out)["outcome"]) == (before, [], "failed")
    assert ran(tm.run(spark, {"input": tmp_path / "good.parquet", **job})) == []


def test_a_run_without_its_input_is_on_record_without_secrets(spark, tmp_path):
    with pytest.raises(tm.InputError):
        tm.run(
            spark, {"input": "nofs://me:a/hunter2@lake/x?sig=hunter2", "out": tmp_path, "steps": ["count"]}
        )
    assert record_in(tmp_path)["outcome"] == "failed"
    assert "hunter2" not in (tmp_path / "run.json").read_text()


def test_a_second_run_is_turned_away(spark, textmine, parquet, tmp_path):
    (out := tmp_path / "out").mkdir()
    with locked(LocalPath(out)):
        status, told = textmine("count", parquet("in.parquet", text=TEXTS), "--out", out)
    assert (status, "Another run is writing" in told, list(out.iterdir())) == (1, True, [])


def test_an_export_replaces_only_its_own_files(spark, saved):
    mine = saved("t.csv", "mine")
    with pytest.raises(tm.InputError, match="not written by textmine"):
        tm.export(spark.range(1), mine)
    assert mine.read_text() == "mine"


def test_spark_connect_is_named(textmine, monkeypatch):
    frame = type("DataFrame", (), {"__module__": "pyspark.sql.connect.dataframe"})()
    with pytest.raises(tm.SettingsError, match="Spark Connect"):
        tm.tokenize(frame)
    monkeypatch.setenv("SPARK_REMOTE", "local")
    status, told = textmine("count", "in", "--out", "out")
    assert (status, "Spark Connect" in told) == (2, True)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("this user cannot mount a small disk")
    yield disk
    while disk.is_mount():
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_or_unwritable_disk_keeps_the_earlier_result(spark, textmine, parquet, small_disk):
    out, many = (
        small_disk / "out",
        parquet("many.parquet", text=[f"tea{number**5}" for number in range(100_000)]),
    )
    assert textmine("tokenize", parquet("few.parquet", text=TEXTS), "--out", out, "--report", "none")[0] == 0
    before = all_tables(out)
    status, told = textmine("tokenize", many, "--out", out, "--report", "none")
    assert (status, "A disk is full" in told, leftovers(out)) == (1, True, [])
    assert "A disk is full" in record_in(out)["error"]
    subprocess.run(["mount", "--bind", "-o", "ro", small_disk, small_disk], check=True)
    status, told = textmine("tokenize", many, "--out", out, "--report", "none")
    assert (status, "read-only" in told.lower(), all_tables(out)) == (1, True, before)


def test_a_path_to_an_earlier_steps_result_is_refused(spark, parquet, tmp_path):
    steps = ["tf-idf", {"step": "apply", "model": tmp_path / "out/tf-idf/model"}]
    with pytest.raises(tm.SettingsError, match="Write model: tf-idf"):
        tm.run(spark, {"input": parquet("in.parquet", text=TEXTS), "out": tmp_path / "out", "steps": steps})


def test_half_of_a_first_table_is_no_input(spark, parquet, tmp_path, monkeypatch):
    def move_only_parts(path, target, move=HadoopPath.move_to):
        if "_manifest" in target.uri:
            raise SystemExit
        move(path, target)

    monkeypatch.setattr(HadoopPath, "move_to", move_only_parts)
    with pytest.raises(SystemExit):
        tm.run(
            spark, {"input": parquet("in.parquet", text=TEXTS), "out": tmp_path / "out", "steps": ["ingest"]}
        )
    with pytest.raises(tm.InputError, match="did not finish"):
        tm.read_corpus(spark, tmp_path / "out/ingest/documents")
