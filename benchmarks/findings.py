"""The analyses of a fitted model: their time against the fit's, and coherence against gensim's."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import psutil

import textmine_spark as tm
from benchmarks.corpora import Corpus
from benchmarks.inputs import saved_as
from benchmarks.measure import MASTER, THREADS, report, watching
from benchmarks.peers import gensim_apart
from textmine_spark.findings.coherences import coherences
from textmine_spark.findings.functions import study_of
from textmine_spark.options.text import ColumnOptions

_ANALYSES: dict[str, dict[str, Any]] = {
    "describe": {"step": "describe", "token_topics": True},
    "judge": {"step": "judge", "coherence": "u_mass,c_npmi,c_v"},
    "effects": {"step": "effects", "formula": "initial + s(length)", "unit": "title"},
    "wording": {"step": "wording", "by": "initial"},
    "compare": {"step": "compare", "by": "title"},
    **{name: {"step": "export", "to": name} for name in ("mallet", "dfr-browser", "ldavis")},
}


@click.command()
@click.option(
    "--analysis", "names", multiple=True, type=click.Choice([*_ANALYSES, "csv"]), default=[*_ANALYSES, "csv"]
)
def analyses(names: tuple[str, ...]) -> None:
    """Each from raw text, at K=100, on a tenth of `wikipedia_1m` and on all of it."""
    spark = tm.start_spark(MASTER)
    with TemporaryDirectory() as work:
        folder = Path(work)
        for size in (100_000, 1_000_000):
            rows = spark.read.parquet(str(saved_as("parquet", size)))
            rows.selectExpr("*", "string(ascii(title) % 4) initial", "length(text) length").write.parquet(
                f"{work}/{size}"
            )
        fit = _timed(spark, folder / "1000000", folder / "fit", {"step": "topics", "k": 100})
        for name in names:
            step = {
                **_ANALYSES.get(name, {"step": "export", "table": folder / "fit/topics/documents"}),
                "model": folder / "fit/topics",
            }
            tenth, whole = (
                _timed(spark, folder / size, folder / "out", step) for size in ("100000", "1000000")
            )
            report("analyses", analysis=name, fit=fit, tenth=tenth, whole=whole)


def _timed(spark: Any, source: Path, out: Path, step: dict[str, Any]) -> dict[str, float]:
    with watching(os.getpid(), [psutil.Process()]) as usage:
        tm.run(spark, {"input": source, "out": out, "report": "none", "steps": [step]})
    return {"seconds": usage.seconds, "driver_python_gib": usage.peak_gib}


@click.command()
@click.option("--k", default=50)
def coherence(k: int) -> None:
    """From `imdb_50k`'s tokens in Parquet to each topic's score, with Spark already started and in use."""
    gensim_apart.install()
    spark, path = tm.start_spark(MASTER), Corpus("imdb_50k").training
    model = tm.LDA(k=k, iterations=50).fit(tm.read_corpus(spark, path))
    topics, words = [row.top_terms for row in model.summary().collect()], model.weights.top_words(20)

    def ours(measure: str) -> list[float | None]:
        tokens = study_of(tm.read_corpus(spark, path), model, ColumnOptions()).tokens
        return coherences(tokens, model.terms["term"].combine_chunks(), words, [measure])[measure]

    ours("u_mass")
    for measure in ("u_mass", "c_npmi", "c_v"):
        started = time.perf_counter()
        own, seconds = ours(measure), time.perf_counter() - started
        theirs, peer = gensim_apart.result_of(
            "coherence", tokens_file=str(path), topics=topics, coherence=measure, processes=THREADS
        )
        scores = {
            "ours": np.mean(own),
            "gensim": np.mean(theirs),
            "most_apart": np.abs(np.subtract(own, theirs)).max(),
        }
        times = {"ours": round(seconds, 2), "gensim": round(peer, 1), "ratio": round(peer / seconds, 1)}
        report(
            "coherence",
            measure=measure,
            **times,
            scores={name: round(value, 4) for name, value in scores.items()},
        )
