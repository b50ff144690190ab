import csv
import gzip
import json
import zipfile
from collections import Counter

import numpy as np
import pytest

import textmine_spark as tm
from textmine_spark.exports import spreadsheets


def cells(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


@pytest.fixture(scope="module")
def out(spark, planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    planted.write.parquet(str(folder / "in"))
    studies = [
        {"step": "describe"},
        {"step": "effects", "formula": "C(topic)"},
        {"step": "compare", "by": "topic"},
        {"step": "export", "name": "documents", "table": "topics/documents"},
        {"step": "export", "name": "slopes", "table": "effects/coefficients", "wide": "estimate"},
        {"step": "export", "name": "wide", "table": "compare/shares", "wide": "share"},
        *({"step": "export", "name": name, "to": name} for name in ("mallet", "ldavis", "dfr-browser")),
    ]
    fit = {"step": "topics", "k": 3, "iterations": 100, "seed_words": "Tea: teaa teab"}
    tm.run(
        spark,
        {
            "input": folder / "in",
            "out": folder / "out",
            "steps": [fit, *({**step, "model": "topics"} for step in studies)],
        },
    )
    return folder / "out"


def test_case_16_the_tea_topic_has_one_number(spark, out):
    def table(name):
        return tm.read_table(spark, out / name)

    rows = [
        table("describe/terms").where("term = 'teaa'").orderBy("probability", ascending=False).first(),
        table("describe/top_documents").where("text like 'tea%'").first(),
        table("describe/map").where("share < 0.2").first(),
        table("effects/coefficients").where("covariate = 'Intercept' and estimate > 0.9").first(),
        table("compare/shares").where("input_topic = 0 and rank = 1").first(),
    ]
    assert {(row.topic, row.topic_label) for row in rows} == {(2, "Tea")}
    header, *documents = cells(out / "documents/topics-documents.csv")
    assert float(next(row for row in documents if row[0] == "0")[header.index("topic_2 Tea")]) > 0.9
    header, first, *_ = cells(out / "wide/compare-shares.csv")
    assert header == ["input_topic", "topic_0", "topic_1", "topic_2 Tea"]
    assert float(first[3]) > 0.9
    assert cells(out / "slopes/effects-coefficients.csv")[0] == ["covariate", *header[1:]]


def test_mallets_files(out):
    keys = cells(out / "mallet/topic-keys.txt", "\t")
    assert [(row[0], row[2][:3], row[2][-1]) for row in keys] == [
        ("0", "oak", " "),
        ("1", "cat", " "),
        ("2", "tea", " "),
    ]
    shares = cells(out / "mallet/doc-topics.txt", "\t")
    assert [row[:2] for row in shares] == [[str(number)] * 2 for number in range(300)]
    assert sum(map(float, shares[0][2:])) == pytest.approx(1)
    header, alpha, beta, *tokens = (
        gzip.decompress((out / "mallet/state.gz").read_bytes()).decode().splitlines()
    )
    assert (header, alpha[:9], beta[:8]) == ("#doc source pos typeindex type topic", "#alpha : ", "#beta : ")
    assert [line.split()[:3] for line in tokens[49:51]] == [["0", "0", "49"], ["1", "1", "0"]]
    counts = Counter(tuple(line.split()[:3:-1]) for line in tokens)
    weights = cells(out / "mallet/word-weights.txt", "\t")
    assert len(weights) == 180
    assert [float(weight) for *_, weight in weights] == pytest.approx(
        [counts[topic, term] for topic, term, _ in weights], abs=2
    )


def test_pyldavis_takes_its_five_inputs(out, gensim):
    prepared = gensim("ldavis", inputs_file=str(out / "ldavis/ldavis.npz"))
    assert prepared["Freq"] == pytest.approx([60, 30, 10], abs=0.5)


def test_dfr_browsers_files(out):
    data = out / "dfr-browser/data"
    counts = json.loads(zipfile.ZipFile(data / "dt.json.zip").read("dt.json"))
    matrix = np.zeros((300, 3))
    matrix[counts["i"], np.repeat(range(3), np.diff(counts["p"]))] = counts["x"]
    assert matrix.sum(1).tolist() == [50] * 300
    assert matrix.argmax(1).tolist() == [2] * 30 + [0] * 180 + [1] * 90
    meta = zipfile.ZipFile(data / "meta.csv.zip").read("meta.csv").decode().splitlines()
    assert next(csv.reader(meta[1:])) == ["1", "1", "", "", "", "", "1901-01-01", ""]
    assert json.loads((data / "info.json").read_text())["VIS"]["topic_labels"] == {"3": "Tea"}
    assert json.loads((data / "tw.json").read_text())["tw"][2]["words"][0].startswith("tea")


def test_text_stays_text_in_a_spreadsheet(spark, tmp_path):
    texts = ["=1+1", " @a", "-x", "007", 'caf\u00e9; "tea"\njam', None]
    table = spark.createDataFrame(
        [(text, -0.5, ["a", "b"]) for text in texts], "`=x` string, y double, z array<string>"
    )
    tm.export(table, tmp_path / "t.csv", decimal_comma=True)
    header, *rows = cells(tmp_path / "t.csv", ";")
    assert header == ["'=x", "y", "z"]
    assert rows == [[text, "-0,5", "a, b"] for text in ["'=1+1", "' @a", "'-x", "'007", texts[4], ""]]


def test_rows_past_a_sheets_limit_go_on_in_another_file(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "MOST_ROWS", 3)
    assert len(tm.export(spark.range(5), tmp_path / "t.csv")) == 2
    assert cells(tmp_path / "t.csv") == [["id"], ["0"], ["1"], ["2"]]
    assert cells(tmp_path / "t-textmine-2.csv") == [["id"], ["3"], ["4"]]
    tm.export(spark.range(2), tmp_path / "t.csv")
    assert not (tmp_path / "t-textmine-2.csv").exists()
