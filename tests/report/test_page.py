"""The report of a run with every kind of step, in a real browser."""

import csv
import datetime
import json
import os
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import textmine_spark as tm

THEMES = [[f"{theme}{letter}" for letter in "abcdefghijklmnopqrst"] for theme in ("tea", "oak", "cat")]
SCRIPT = "</script><img src=x onerror=alert(1)>"
GROUPS = ["<b>b</b> &amp; 'c'", '=1+"2"', '<a href="//x">%{y}</a>']
COLUMN = '<i>"kind"</i>'
LABEL = "Tea <script>alert(2)</script>"
SECRET = "very good, in confidence"


@pytest.fixture(scope="module")
def out(spark, tmp_path_factory):
    """Case 16's corpus: the shares are 0.1, 0.6 and 0.3, and `tea` leads the first."""
    folder, draw = tmp_path_factory.mktemp("report"), np.random.default_rng(7)
    themes = [0] * 30 + [1] * 180 + [2] * 90
    texts = [" ".join(draw.choice(THEMES[theme], 50)) for theme in themes]
    texts[0], texts[40] = f"[Chorus] {SCRIPT} {SECRET} {texts[0]}", f"bad {texts[40]}"
    columns = {
        "id": [f"{SCRIPT}{number}" for number in range(300)],
        "text": texts,
        COLUMN: [GROUPS[theme] for theme in themes],
        "day": [datetime.date(2020, 1 + number % 12, 1) for number in range(300)],
        "theme": themes,
    }
    pq.write_table(pa.table(columns), folder / "in.parquet")
    grouped = [{"step": name, "by": COLUMN} for name in ("count", "tf-idf", "distinctive")]
    studies = [
        {"step": "describe"},
        {"step": "judge"},
        {"step": "effects", "formula": "C(theme) + day"},
        {"step": "wording", "by": COLUMN},
        {"step": "compare", "by": COLUMN, "over": "day"},
    ]
    steps = [
        *grouped,
        {"step": "pairs"},
        {"step": "sentiment", "by": COLUMN, "over": "day"},
        {"step": "topics", "k": 3, "iterations": 100, "seed_words": {LABEL: ["teaa", "teab"]}},
        *({**step, "model": "topics"} for step in studies),
        {"step": "classify", "label": COLUMN},
        {"step": "embed", "dimensions": 16},
        {"step": "search", "query": ["confidence", SCRIPT + " teaa"]},
    ]
    tm.run(
        spark,
        {"input": folder / "in.parquet", "out": folder / "out", "remove": r"\[Chorus\]", "steps": steps},
    )
    return folder / "out"


def card(page, title):
    return page.locator("figure", has=page.locator("h3", has_text=title)).first


def names_in(figure):
    return [name.strip() for name in figure.locator(".ytick text").all_text_contents()]


def click(page, mark):
    """Plotly listens on a layer above its marks."""
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
    page.wait_for_selector(".hovertext", state="attached")
    page.mouse.down()
    page.mouse.up()


def shows(page, title):
    page.locator("h3", has_text=title).first.wait_for()


def test_case_17_every_chart_draws_without_a_network(out, opened):
    with opened(out / "report.html") as page:
        assert page.locator("section").count() == 15
        assert page.locator(".chart .main-svg").count() >= 35
        assert all(page.locator(".guide").all_text_contents())
        assert "3 topics over 60 terms" in page.locator(".methods").text_content()


def test_case_16_the_tea_topic_has_one_number_label_and_colour(spark, out, opened):
    assert tm.read_table(spark, out / "topics/summary").where("top_terms[0] like 'tea%'").first().topic == 2
    with opened(out / "report.html", "#topic-topics-2") as page:
        terms = card(page, f"Terms of topic 2: {LABEL}")
        assert {name[:3] for name in names_in(terms)} == {"tea"}
        for title in ("Effects, with intervals", "Topics by group"):
            assert [name[:6] for name in names_in(card(page, title)) if "Tea" in name] == ["2: Tea"]
        shows(page, f"Predicted share of topic 2: {LABEL}")
        assert {mark[:3] for mark in page.locator("mark").all_text_contents()} == {"tea"}
        marks = [terms.locator(".point path").last, card(page, "Map of topics").locator(".point").nth(2)]
        assert {mark.evaluate("own => own.style.fill") for mark in marks} == {"rgb(0, 158, 115)"}


def test_clicks_and_the_slider_work(out, opened):
    with opened(out / "report.html") as page:
        click(page, card(page, "Map of topics").locator(".point").nth(1))
        shows(page, "Terms of topic 1: cat")
        assert page.url.endswith("#topic-topics-1")
        terms = card(page, "Terms of topic 1")
        page.get_by_label("Relevance").fill("1")
        terms.get_by_text("λ = 1").wait_for()
        stored = pq.read_table(out / "topics/report/terms").to_pandas().query("topic == 1").set_index("term")
        counts = list(stored.in_topic[names_in(terms)].round(1))
        assert counts == sorted(counts, reverse=True)
        first = names_in(terms)[0]
        click(page, terms.locator(".trace").last.locator(".point path").first)
        shows(page, f"The topics of “{first}”")
        page.locator("#step-embed").get_by_label("Term", exact=True).fill("Oakb")
        shows(page, "Neighbours of “oakb”")
        assert {name[:3] for name in names_in(card(page, "Neighbours of"))} == {"oak"}


def test_users_text_stays_text_and_charts_save(out, opened):
    with opened(out / "report.html") as page:
        assert page.locator("main img, main script, main i, .chart a, .chart tspan[style]").count() == 0
        assert page.locator(".stages blockquote").first.text_content().startswith(f"Raw[Chorus] {SCRIPT}")
        assert "Chorus" not in page.locator(".stages blockquote").nth(1).text_content()
        groups = card(page, "Mean score by group")
        assert sorted(names_in(groups)) == sorted(GROUPS)
        files = {}
        for kind in ("SVG", "PNG", "CSV"):
            with page.expect_download() as download:
                groups.get_by_role("button", name=kind).click()
            files[kind] = download.value.path().read_bytes()
    assert (files["SVG"][:4], files["PNG"][1:4]) == (b"<svg", b"PNG")
    assert sorted(
        row["group"] for row in csv.DictReader(files["CSV"].decode("utf-8-sig").splitlines())
    ) == sorted([GROUPS[0], f"'{GROUPS[1]}", GROUPS[2]])


def test_the_command_rebuilds_it_without_java_and_can_leave_out_the_text(out, opened):
    def rebuilt(*flags):
        words = [sys.executable, "-m", "textmine_spark", "report", out, *flags]
        subprocess.run(words, check=True, env={**os.environ, "JAVA_HOME": "/nowhere"})
        return (out / "report.html").read_text()

    first = (out / "report.html").read_text()
    assert SECRET in first
    assert SECRET not in rebuilt("--no-text")
    with opened(out / "report.html") as page:
        assert page.locator("mark").count() == 0
    assert rebuilt() == first


def test_a_model_and_a_report_show_themselves(spark, out, opened, tmp_path):
    shown = tm.load_model(spark, out / "topics")._repr_html_()
    assert "Tea &lt;script&gt;" in shown
    assert "&lt;b&gt;" in tm.load_model(spark, out / "classify")._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{tm.build_report(out)._repr_html_()}")
    with opened(tmp_path / "notebook.html") as page:
        page.frame_locator("iframe").locator(".chart .main-svg").first.wait_for()


def test_a_single_document_without_its_text(saved, textmine, opened, tmp_path):
    file, out = saved("one.txt", f"Tea and jam, {SECRET}."), tmp_path / "out"
    for step in ("sentiment", "topics"):
        assert (
            textmine(step, file, "--out", out, "--report", "no-text", *["--k", 2] * (step == "topics"))[0]
            == 0
        )
    assert SECRET not in (out / "report.html").read_text()
    assert not list(out.glob("*/report/sample"))
    with opened(out / "report.html") as page:
        assert page.locator("h2").all_text_contents() == ["Overview", "sentiment", "topics"]
    assert textmine("count", file, "--out", out, "--report", "none")[0] == 0
    assert not (out / "report.html").exists()
    assert json.loads((out / "run.json").read_text())["report"] == "none"


def test_later_runs_are_tied_to_their_model_or_marked(spark, parquet, tmp_path):
    file = parquet("in.parquet", text=["tea jam", "oak elm", "tea bun", "oak ash", "x"], kind=[1, 2, 1, 2, 3])

    def page_after(source, **step):
        record = tm.run(spark, {"input": source, "out": tmp_path / "out", "steps": [step]})
        return record["steps"][0]["topic_model"], (tmp_path / "out/report.html").read_text()

    fitted, page = page_after(file, step="topics", k=2, iterations=20, where="kind < 3")
    assert "1 rows did not meet" in page
    used, page = page_after(tmp_path / "out/topics/documents", step="compare", by="kind")
    assert (used, "<h1>in.parquet" in page, "since been replaced" in page) == (fitted, True, False)
    assert "since been replaced" in page_after(file, step="topics", k=3, iterations=20)[1]


def test_somebody_elses_report_is_left_alone(saved, textmine, tmp_path):
    theirs = saved("out/report.html", "<p>Mine</p>")
    status, told = textmine("count", saved("one.txt", "Tea"), "--out", tmp_path / "out")
    assert (status, "not written by textmine" in told, theirs.read_text()) == (2, True, "<p>Mine</p>")
    assert textmine("report", tmp_path / "nothing")[0] == 2
