"""Every step through each interface, and a small run against Spark's own start."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml

from benchmarks.corpora import ROOT, SHARED
from benchmarks.measure import BIN, report, run_command
from textmine_spark.options.steps import STEP_OPTIONS

_RUN = "import sys, textmine_spark as tm; tm.run(tm.start_spark(), sys.argv[1])"
_LAUNCHERS = {
    "python": [sys.executable, "-c", _RUN],
    "command": [sys.executable, "-m", "textmine_spark", "run", "--quiet"],
    "spark-submit": [BIN / "spark-submit", ROOT / "jobs/pipeline.py", "--quiet"],
}
_SIZES = (2000, 20_000, 200_000)
_OPTIONS: dict[str, dict[str, Any]] = {
    "stop-words": {"by": "title"},
    "distinctive": {"by": "title"},
    "topics": {"k": 20},
    "choose-k": {"k": [10, 20], "iterations": 100},
    **{name: {"model": "topics"} for name in ("describe", "judge", "apply")},
    **{name: {"model": "topics", "by": "kind"} for name in ("wording", "compare")},
    "effects": {"model": "topics", "formula": "kind"},
    "export": {"table": "topics/documents"},
    "classify": {"label": "kind"},
    "embed": {"iterations": 5},
    "search": {"query": "roman empire"},
}
_COUNT = """import sys
from pyspark.sql import SparkSession
SparkSession.builder.config("spark.ui.enabled", False).getOrCreate().read.parquet(sys.argv[1]).count()
"""


@click.command()
@click.option(
    "--interface", "names", multiple=True, type=click.Choice(list(_LAUNCHERS)), default=list(_LAUNCHERS)
)
@click.option("--size", "sizes", multiple=True, default=_SIZES)
def interfaces(names: tuple[str, ...], sizes: tuple[int, ...]) -> None:
    """One pipeline of all steps, with its report, on the last paragraphs of `wikipedia_1m`."""
    paragraphs = pq.read_table(SHARED / "data/wikipedia_1m")
    steps = [{"step": kind, **_OPTIONS.get(kind, {})} for kind in STEP_OPTIONS if kind != "label"]
    # Under its own name, `tokenize` would give its options to the steps after it.
    steps[1]["name"] = "tokens"
    for size in sizes:
        some = paragraphs[-size:]
        some = some.append_column("kind", pc.bit_wise_and(pc.utf8_length(some["title"]), 3).cast("string"))
        for name in names:
            with TemporaryDirectory() as folder:
                pq.write_table(some, f"{folder}/in.parquet", row_group_size=max(size // 8, 5000))
                job = {"input": f"{folder}/in.parquet", "out": f"{folder}/out", "steps": steps}
                (file := Path(folder) / "job.yaml").write_text(yaml.dump(job))
                usage = run_command(*_LAUNCHERS[name], file)
                done = json.loads((Path(folder) / "out/run.json").read_text())["steps"]
            seconds = {step["step"]: round(step["seconds"], 1) for step in done}
            rest = round(usage.seconds - sum(seconds.values()), 1)
            report("interfaces", interface=name, size=size, **vars(usage), start_and_stop=rest, steps=seconds)


@click.command("small-run")
def small_run() -> None:
    """Topics and the report for 5,000 posts, against starting Spark and counting them. Medians of three."""
    file, times = SHARED / "data/poliblog5k/documents.parquet", []
    for _ in range(3):
        with TemporaryDirectory() as out:
            ours = run_command(
                sys.executable, "-m", "textmine_spark", "topics", file, "--out", out, "--quiet"
            )
        times.append((ours.seconds, run_command(sys.executable, "-c", _COUNT, file).seconds))
    ours, spark = map(median, zip(*times, strict=True))
    helped = median(run_command(sys.executable, "-m", "textmine_spark", "--help").seconds for _ in range(3))
    report("small-run", ours=ours, spark=spark, ratio=round(ours / spark, 2), help=helped)
