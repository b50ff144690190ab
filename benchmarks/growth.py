"""Each reader and step on an input and on ten times that, with Spark already started and in use."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import textmine_spark as tm
from benchmarks.corpora import SHARED
from benchmarks.inputs import saved_as
from benchmarks.measure import MASTER, report, watching
from benchmarks.steps import our_step, seconds_of

_WARM_UP = 500
_MILLION, _FOR_200_MB = 1_000_000, 490_000
# Each case's kind of input, its paragraphs when large, and its step.
_CASES: dict[str, tuple[str, int, dict[str, Any]]] = {
    **{kind: (kind, _MILLION, {"step": "ingest"}) for kind in ("parquet", "csv", "jsonl", "mallet")},
    "xlsx": ("xlsx", 200_000, {"step": "ingest"}),
    "files": ("files", 50_000, {"step": "ingest"}),
    "text": ("text", _FOR_200_MB, {"step": "ingest"}),
    "text-count": ("text", _FOR_200_MB, {"step": "count"}),
    "text-segments": ("text", _FOR_200_MB, {"step": "ingest", "split_into": "segments"}),
    "text-pairs": ("text", _FOR_200_MB, {"step": "pairs", "window": 10}),
    **{
        name: ("parquet", _MILLION, step)
        for name, step in {
            "remove": {"step": "ingest", "remove": r"\(.*?\)"},
            "duplicates": {"step": "ingest", "drop_duplicates": True},
            "join": {"step": "ingest", "join_by": "title"},
            "sentences": {"step": "ingest", "split_into": "sentences"},
            "count": {"step": "count"},
            "bigrams": {"step": "count", "ngrams": 2},
            "phrases": {"step": "phrases"},
            "stop-words": {"step": "stop-words", "by": "title"},
            "distinctive": {"step": "distinctive", "by": "title", "top": 5},
            "pairs": {"step": "pairs"},
            "matrix": {"step": "matrix"},
            "afinn": {"step": "sentiment", "lexicon": "afinn"},
        }.items()
    },
}


@click.command()
@click.option("--case", "cases", multiple=True, type=click.Choice(list(_CASES)), default=list(_CASES))
def growth(cases: tuple[str, ...]) -> None:
    """Seconds and memory, from files to a Parquet table."""
    for case in cases:
        kind, large, step = _CASES[case]
        inputs = [saved_as(kind, size) for size in (_WARM_UP, large // 10, large)]
        pipeline = {"format": "mallet" if kind == "mallet" else None, "steps": [step]}
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            _, small, whole = process.submit(_measure, inputs, pipeline).result()
        report("growth", case=case, paragraphs=large, tenth=small, whole=whole)


def _measure(inputs: list[Path], pipeline: dict[str, Any]) -> list[dict[str, float]]:
    spark, figures = tm.start_spark(MASTER), []
    for source in inputs:
        with TemporaryDirectory() as out, watching(os.getpid()) as usage:
            started = time.perf_counter()
            record = tm.run(spark, {"input": source, "out": out, "report": "none", **pipeline})
            seconds = round(time.perf_counter() - started, 1)
        figures.append(
            {"mb": round(record["input"]["bytes"] / 1e6), "seconds": seconds, "gib": usage.peak_gib}
        )
    return figures


@click.command()
def forms() -> None:
    """What stems and lemmas add to tokenizing `wikipedia_1m`. Each starts with no word looked up."""
    times = {}
    for form in ("words", "stems", "lemmas"):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            times[form] = process.submit(_tokenize, {} if form == "words" else {form: True}).result()
    report("forms", **times, added={form: round(times[form] / times["words"] - 1, 2) for form in times})


def _tokenize(options: dict[str, bool]) -> float:
    spark = tm.start_spark(MASTER)
    plain = our_step(spark, step="tokenize")
    asked, corpus = our_step(spark, step="tokenize", **options), SHARED / "data" / "wikipedia_1m"
    return seconds_of(lambda source, out: (asked if source == corpus else plain)(source, out), corpus)
