"""The whole main job on a million documents, against tomotopy's sampling alone."""

import json
import time

import click

from benchmarks.corpora import ROOT, SHARED, WORK, Corpus
from benchmarks.measure import BIN, THREADS, report, run_command
from benchmarks.peers import tomotopy_lda

_LAUNCHERS = {
    "textmine run": [BIN / "textmine", "run"],
    "spark-submit": [BIN / "spark-submit", ROOT / "jobs" / "pipeline.py"],
}


@click.command("main-job")
def main_job() -> None:
    """Run conf/wikipedia.yaml by the command and by spark-submit."""
    corpus, out = Corpus("wikipedia_1m"), WORK / "main-job"
    runs = {}
    for name, launcher in _LAUNCHERS.items():
        places = ["--input", SHARED / "data" / "wikipedia_1m", "--out", out, "--force"]
        usage = run_command(*launcher, ROOT / "conf" / "wikipedia.yaml", *places)
        record = json.loads((out / "run.json").read_text())
        stages = {"start and stop": round(usage.seconds - record["seconds"], 1), **record["stages"]}
        stages |= {step["name"]: step["stages"] for step in record["steps"]}
        runs[name] = {**vars(usage), "sweeps": record["steps"][-1]["sweeps"], "stages": stages}
    peer = tomotopy_lda.loaded(corpus, 100, seed=1)
    peer.train(0, workers=THREADS)
    started = time.perf_counter()
    peer.train(tomotopy_lda.MARK_SWEEPS, workers=THREADS)
    report("main-job", **runs, tomotopy_seconds=round(time.perf_counter() - started, 1))
