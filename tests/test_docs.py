import re
import shlex
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

import textmine_spark as tm
from scripts import write_reference
from tests.conftest import ROOT
from textmine_spark.cli import commands


def test_the_reference_is_what_the_options_say():
    assert write_reference.PAGE.read_text("utf-8") == write_reference.page(), "Run scripts/write_reference.py"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def blocks_in(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text("utf-8"))


def commands_in(text):
    lines = re.findall(r"(?m)^(?:#.*? )?textmine ((?!report ).*)", text)
    return [shlex.split(line, comments=True) for line in lines]


def test_every_command_in_the_docs_has_valid_settings(textmine, monkeypatch):
    """Their corpora are the reader's own, so each goes as far as Spark's start."""
    pages = [page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if page.name != "tutorial.md"]
    texts = [text for page in pages for kind, text in blocks_in(page) if kind == "sh"]
    listed = [
        words
        for text in (*texts, *map(Path.read_text, ROOT.glob("conf/**/*.yaml")))
        for words in commands_in(text)
    ]
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(commands, "_execute", lambda *_: None)
    assert len(listed) > 40
    assert [(words, ended) for words in listed if (ended := textmine(*words))[0]] == []


def test_the_tutorial_runs(spark, textmine, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, ROOT / "scripts/save_sotu.py", "results/sotu.parquet"], check=True)
    names = {}
    for kind, text in blocks_in(ROOT / "docs/tutorial.md"):
        if kind == "yaml":
            Path("results/tutorial.yaml").write_text(text)
        elif kind == "python":
            exec(text, names)
        else:
            assert [textmine(*words)[0] for words in commands_in(text)] == [0]
    topic = names["model"].transform(names["new"]).first().topic
    assert {"school", "child"} & set(names["model"].summary().collect()[topic].top_terms)


@pytest.mark.parametrize("page", ["README.md", "docs/running.md", "docs/input.md"])
def test_the_python_examples_run(spark, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("reviews", "lyrics/first"):
        Path(folder).mkdir(parents=True)
    Path("lyrics/first/one.txt").write_text("[Chorus] tea and oaks")
    rows = (f"{row % 2},{' '.join(map(''.join, permutations('teak'[row % 2 :] + 's')))}" for row in range(12))
    Path("reviews/all.csv").write_text("\n".join(["label,text", *rows]))
    names = {"tm": tm, "spark": spark}
    for text in (text for kind, text in blocks_in(ROOT / page) if kind == "python"):
        exec(text, names)
    assert names["docs"].count() == (1 if "input" in page else 12)
