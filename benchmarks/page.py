"""The report's size, and how soon it can be used."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from playwright.sync_api import Browser, sync_playwright

import textmine_spark as tm
from benchmarks.corpora import ROOT, SHARED, WORK
from benchmarks.measure import BIN, MASTER, report, run_command

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_WIKIPEDIA = SHARED / "data" / "wikipedia_1m"


@contextmanager
def browsing() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@click.command()
def page() -> None:
    """The main job's report, and one of 1,000 topics and 5,000 groups with long names."""
    usual, crowded = WORK / "page", WORK / "crowded-page"
    usage = run_command(
        BIN / "textmine",
        "run",
        ROOT / "conf/wikipedia.yaml",
        "--input",
        _WIKIPEDIA,
        "--out",
        usual,
        "--force",
    )
    steps = json.loads((usual / "run.json").read_text())["steps"]
    views = round(sum(step["stages"]["Choosing what to show"] for step in steps), 1)
    report("page", case="main job", job=vars(usage), seconds_for_views=views, **_opened(usual))
    spark = tm.start_spark(MASTER)
    name = "concat(repeat('A very long name of a group, ', 6), pmod(hash(title), 5000)) name"
    rows = tm.read_corpus(spark, min(_WIKIPEDIA.glob("*.parquet"))).selectExpr("id", "text", name)
    rows.write.parquet(str(WORK / "crowded"), "overwrite")
    labels = {"A very long label of a topic " * 6: ["war"]}
    fit = {"step": "topics", "k": 1000, "iterations": 40, "seed_words": labels}
    grouped = [{"step": "compare", "model": "topics", "by": "name"}, {"step": "sentiment", "by": "name"}]
    tm.run(spark, {"input": WORK / "crowded", "out": crowded, "force": True, "steps": [fit, *grouped]})
    spark.stop()
    report("page", case="crowded", **_opened(crowded))


def _opened(out: Path) -> dict[str, float]:
    """From opening the file until the chosen topic's terms are drawn, and then until another's are."""
    with browsing() as browser:
        tab, file = browser.new_page(offline=True), out / "report.html"
        started = time.perf_counter()
        tab.goto(f"{file.as_uri()}#topic-topics-1")
        tab.locator("figure", has_text="Terms of topic 1:").locator(".point").first.wait_for(state="attached")
        drawn = time.perf_counter()
        tab.get_by_label("Topic", exact=True).first.select_option(index=2)
        tab.get_by_text("Terms of topic 2:").wait_for()
        times = {"seconds": drawn - started, "seconds_to_change_topic": time.perf_counter() - drawn}
    return {name: round(value, 2) for name, value in {"mb": file.stat().st_size / 1e6, **times}.items()}
