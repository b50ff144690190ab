"""Each study in conf/studies, on a sample of its corpus and with short fits."""

import shutil

import pyarrow.parquet as pq
import pytest
import yaml

import textmine_spark as tm
from tests.conftest import ROOT
from textmine_spark.options.extras import is_installed

STUDIES = ROOT / "conf/studies"
# Each corpus, and one in how many of its rows to take.
SAMPLES = {
    "literature": ("austen.parquet", 1),
    "dialogue": ("appa.parquet", 4),
    "policy": ("uscongress.parquet", 10),
    "survey": ("gadarian.parquet", 1),
    "blogs": ("poliblog5k/documents.parquet", 20),
    "speeches": ("bundestag_speeches.parquet", 20),
    "reviews": ("imdb_50k.parquet", 100),
}


def sections_of(spark, name, out, **variables):
    study = yaml.safe_load((STUDIES / f"{name}.yaml").read_text())
    for step in study["steps"]:
        if isinstance(step, dict) and step["step"] in ("topics", "choose-k", "embed"):
            step["iterations"] = 10
    if not (is_installed("es_core_news_md") and is_installed("de_core_news_sm")):
        study.get("tokenize", {}).pop("pos", None)
    record = tm.run(spark, study, out=out, **variables)
    page = (out / "report.html").read_text()
    assert len(record["steps"]) == len(study["steps"]) == page.count('<section id="step-')
    return {step["name"]: step for step in record["steps"]}


def test_every_study_is_tested():
    assert {file.stem for file in STUDIES.iterdir()} == {*SAMPLES, "novels", "daily"}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_study_ends_in_a_report(spark, shared_data, tmp_path, name):
    file, one_in = SAMPLES[name]
    rows = pq.read_table(shared_data / file)
    rows = rows.filter(rows["line_number"].to_numpy() < 1000) if name == "literature" else rows[::one_in]
    pq.write_table(rows, tmp_path / "in.parquet")
    steps = sections_of(spark, name, tmp_path / "out", corpus=tmp_path / "in.parquet")
    assert all(step["views"] and step["documents"]["ok"] for step in steps.values())


def test_the_study_of_novels_finds_its_prototype(spark, shared_data, tmp_path):
    (novels := tmp_path / "novels").mkdir()
    shutil.copy(shared_data / "spanish_novels/metadata.csv", novels)
    for file in (shared_data / "spanish_novels").glob("*.txt"):
        (novels / file.name).write_text(file.read_text()[:12_000])
    sections_of(spark, "novels", tmp_path / "out", corpus=novels)
    nearest = tm.read_table(spark, tmp_path / "out/works/prototypes").orderBy("distance").first()
    assert (nearest.title, nearest.distance) == ("Los pazos de Ulloa", pytest.approx(0))


def test_the_daily_job_reports_drift(spark, corpus, parquet, tmp_path):
    tm.LDA(k=2, iterations=10).fit(corpus("tea jam", "oak elm")).save(str(tmp_path / "model"))
    parquet("lake/day=2027-01-01/part.parquet", text=["tea jam oak zebra"] * 10)
    steps = sections_of(spark, "daily", tmp_path / "out", lake=tmp_path / "lake", model=tmp_path / "model")
    assert steps["apply"]["drift"][0]["unknown_share"] == 0.25
