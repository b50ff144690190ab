import json
import signal
import subprocess
import sys
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textmine_spark as tm
from tests.samples import tea_and_trees
from textmine_spark.batch import publishing

pytestmark = pytest.mark.usefixtures("spark")


@pytest.fixture
def four(parquet):
    texts = ["tea jam", None, "the of", "oak elm"]
    return parquet("in.parquet", id=list("abcd"), text=texts, year=[1901, 1902, 1903, 1904])


def rows(table):
    return sorted(pq.read_table(table).to_pylist(), key=str)


def record_in(out):
    return json.loads((out / "run.json").read_text())


def test_case_3_every_document_is_accounted_for(textmine, four, tmp_path):
    (job := tmp_path / "job.yaml").write_text(
        "input: ${file}\nout: x\nsteps: [tokenize, count, tf-idf, sentiment, {step: topics, k: 2}]"
    )
    status, told = textmine("run", job, "--set", f"file={four}", "--out", out := tmp_path / "out")
    assert status == 0
    assert "topics: 4 documents read, 2 with a result, 1 no_text, 1 no_tokens" in told
    assert told.count("Tokenizing") == 1
    accounts = {step["name"]: step["documents"] for step in record_in(out)["steps"]}
    assert accounts.pop("sentiment") == {"read": 4, "ok": 3, "left_out": {"no_text": 1}}
    assert list(accounts.values()) == [{"read": 4, "ok": 2, "left_out": {"no_text": 1, "no_tokens": 1}}] * 4
    assert rows(out / "tf-idf/left_out") == [
        {"id": "b", "status": "no_text"},
        {"id": "c", "status": "no_tokens"},
    ]
    assert [(row["id"], row["year"], row["topic"] is None) for row in rows(out / "topics/documents")] == [
        ("a", 1901, False),
        ("b", 1902, True),
        ("c", 1903, True),
        ("d", 1904, False),
    ]


def test_the_command_and_python_agree(spark, textmine, parquet, tmp_path):
    file = parquet("in.parquet", text=tea_and_trees())
    assert textmine("topics", file, "--k", 2, "--seed", 7, "--out", tmp_path / "fit")[0] == 0
    model = tm.LDA(k=2, seed=7).fit(tm.read_corpus(spark, file))
    assert pq.read_table(tmp_path / "fit/topics/topic_terms") == model.topic_terms_table()
    assert (
        textmine("apply", file, "--model", tmp_path / "fit/topics/model", "--out", tmp_path / "new")[0] == 0
    )
    assert rows(tmp_path / "new/apply/documents") == rows(tmp_path / "fit/topics/documents")


def test_case_15_the_documents_table_is_never_collected(spark, parquet, tmp_path, monkeypatch):
    fetched, frames = [], type(spark.range(1))
    for name in ("collect", "toArrow", "toPandas", "toLocalIterator"):

        def spy(frame, *arguments, original=getattr(frames, name)):  # noqa: B008
            fetched.extend(frame.columns)
            return original(frame, *arguments)

        monkeypatch.setattr(frames, name, spy)
    file = parquet("in.parquet", text=tea_and_trees())
    tm.run(spark, {"input": file, "out": tmp_path, "steps": [{"step": "topics", "k": 2}]})
    assert fetched
    assert not [name for name in fetched if "shares" in name]
    assert len(rows(tmp_path / "topics/documents")) == 40


def test_case_15_a_failed_export_loses_neither_the_fit_nor_the_last_result(
    spark, four, tmp_path, monkeypatch
):
    def job(k):
        return {"input": four, "out": tmp_path / "out", "steps": [{"step": "topics", "k": k}]}

    def write_small_tables(table, staged, write=publishing.write_staged):
        if not isinstance(table, pa.Table):
            raise OSError("The disk is full.")
        write(table, staged)

    tm.run(spark, job(2))
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "write_staged", write_small_tables)
        with pytest.raises(OSError, match="full"):
            tm.run(spark, job(3))
    assert tm.load_model(spark, tmp_path / "out/topics/rescued-model").k == 3
    assert len(rows(tmp_path / "out/topics/summary")) == 2
    assert record_in(tmp_path / "out")["outcome"] == "failed"


def test_a_rerun_replaces_its_step_and_keeps_the_others(textmine, four, tmp_path):
    for words in (["count"], ["sentiment"], ["count", "--by", "year"]):
        assert textmine(*words, four, "--out", out := tmp_path / "out")[0] == 0
    assert [(row["year"], row["term"]) for row in rows(out / "count/counts")] == [
        (1901, "jam"),
        (1901, "tea"),
        (1904, "elm"),
        (1904, "oak"),
    ]
    assert [step["name"] for step in record_in(out)["earlier_steps"]] == ["sentiment"]


def test_a_missing_column_stops_the_run_before_its_first_step(spark, four, tmp_path):
    with pytest.raises(tm.InputError, match="Did you mean 'year'"):
        tm.run(
            spark, {"input": four, "out": tmp_path, "steps": ["sentiment", {"step": "count", "by": "yaer"}]}
        )
    assert not (tmp_path / "sentiment").exists()


@pytest.mark.parametrize("name", ["count/counts/thesis.txt", "run.json"])
def test_the_users_files_are_never_replaced(textmine, four, tmp_path, name):
    (own := tmp_path / "out" / name).parent.mkdir(parents=True)
    own.write_text("mine")
    status, told = textmine("count", four, "--out", tmp_path / "out")
    assert (status, own.read_text()) == (2, "mine")
    assert own.name in told


def test_results_may_not_go_inside_the_input(textmine, four):
    status, told = textmine("count", four.parent, "--out", four.parent / "out")
    assert status == 2
    assert "overlaps the input" in told


@pytest.mark.parametrize("setting", ["spark.driver.memory: 400m", "spark.sql.shuffle.partitions: many"])
def test_a_bad_spark_setting_is_the_users_fault(four, tmp_path, setting):
    (job := tmp_path / "job.yaml").write_text(
        f"input: {four}\nout: {tmp_path}\nspark: {{{setting}}}\nsteps: [count]"
    )
    ended = subprocess.run(
        [sys.executable, "-m", "textmine_spark", "run", job], capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)


def test_ctrl_c_stops_without_a_traceback_or_leftovers(parquet, tmp_path):
    file = parquet("in.parquet", text=["The soup was good. " * 20] * 300_000)
    process = subprocess.Popen(
        [sys.executable, "-m", "textmine_spark", "sentiment", file, "--out", tmp_path / "out"],
        stderr=subprocess.PIPE,
        text=True,
    )
    while process.poll() is None and not list(tmp_path.glob("out/sentiment/_staging*/documents")):
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1].split()[-3:] == ["Step", "sentiment", "Aborted!"]
    assert list((tmp_path / "out/sentiment").iterdir()) == []


def test_a_fresh_process_prints_only_our_own_lines(four, tmp_path):
    command = [sys.executable, "-m", "textmine_spark", "count", four, "--out", tmp_path / "out", "--quiet"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ended.stdout + ended.stderr == ""
    assert len(rows(tmp_path / "out/count/counts")) == 4
