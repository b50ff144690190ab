"""Long fits, daily runs, and input at the limits."""

import os
import subprocess
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

import textmine_spark as tm
from benchmarks.corpora import ROOT, SHARED, Corpus
from benchmarks.measure import BIN, MASTER, report, watching
from textmine_spark.topics.gibbs.sampler import Sampler

_WIKIPEDIA = SHARED / "data" / "wikipedia_1m"
_MOST_GIB, _MOST_SECONDS = 10, 400


@click.command()
@click.option("--sweeps", default=500)
def endurance(sweeps: int) -> None:
    """The partitioned executor on `imdb_50k`, with checkpoints. Medians of each fifth."""
    source, samples, sweep = Corpus("imdb_50k").training, [], Sampler._sweep
    with TemporaryDirectory() as folder:
        spark = tm.start_spark(MASTER, {"spark.local.dir": folder, "spark.driver.memory": "1g"})

        def measured(sampler: Sampler, number: int) -> None:
            started = time.perf_counter()
            sweep(sampler, number)
            seconds, family = time.perf_counter() - started, [own := psutil.Process(), *own.children(True)]
            disk = subprocess.run(["du", "-sm", folder], capture_output=True, text=True).stdout.split()[0]
            samples.append(
                (
                    seconds,
                    sum(member.memory_info().rss for member in family if member.is_running()) / 2**30,
                    int(disk),
                )
            )

        step = {"step": "topics", "k": 50, "iterations": sweeps, "executor": "partitioned"}
        with patch.object(Sampler, "_sweep", measured):
            tm.run(
                spark,
                {
                    "input": source,
                    "out": f"{folder}/out",
                    "checkpoint_minutes": 1,
                    "report": "none",
                    "steps": [step],
                },
            )
        spark.stop()
    fifths = [samples[start : start + sweeps // 5] for start in range(0, sweeps, sweeps // 5)]
    columns = enumerate(("seconds", "gib", "disk_mb"))
    report(
        "endurance",
        **{name: [round(median(row[place] for row in own), 2) for own in fifths] for place, name in columns},
    )


@click.command()
def daily() -> None:
    """conf/studies/daily.yaml on thirty days of 20,000 paragraphs each, with Spark already started."""
    spark, paragraphs = tm.start_spark(MASTER), pq.read_table(_WIKIPEDIA)
    with TemporaryDirectory() as work:
        folder = Path(work)

        def put(day: int, part: int, size: int = 20_000) -> None:
            (own := folder / f"lake/day=2027-01-{day:02}").mkdir(parents=True, exist_ok=True)
            pq.write_table(paragraphs.slice(20_000 * part, size), own / "part.parquet")

        def timed(case: str) -> None:
            spark.sparkContext.setJobGroup(case, case)
            names = {"lake": folder / "lake", "model": folder / "model", "out": folder / "daily"}
            record = tm.run(spark, ROOT / "conf/studies/daily.yaml", **names)
            jobs = len(spark.sparkContext.statusTracker().getJobIdsForGroup(case))
            report("daily", case=case, seconds=record["seconds"], spark_jobs=jobs)

        put(1, 1)
        tm.LDA(k=20, iterations=50).fit(tm.read_corpus(spark, folder / "lake")).save(f"{work}/model")
        timed("day 1")
        put(2, 2), timed("day 2")
        for day in (*range(3, 15), *range(16, 30)):
            put(day, day)
        timed("26 days at once")
        put(30, 30), timed("day 30")
        put(15, 15), timed("day 15, late")
        put(7, 31, 100_000), timed("day 7, rewritten five times as large")
        timed("unchanged")
        steps = ["tokenize", "sentiment", {"step": "apply", "model": folder / "model"}]
        whole = tm.run(spark, {"input": folder / "lake", "out": folder / "whole", "steps": steps})
        tables = [
            [pq.read_table(folder / out / step["name"] / "documents") for out in ("daily", "whole")]
            for step in whole["steps"]
        ]
        are_equal = all(
            own.sort_by("id").equals(other.cast(own.schema).sort_by("id")) for own, other in tables
        )
        report("daily", case="everything at once", seconds=whole["seconds"], tables_are_equal=are_equal)


@click.command()
def limits() -> None:
    """Each by the command, which is killed at 10 GiB or 400 seconds."""
    texts = pq.read_table(_WIKIPEDIA)["text"][:300_000].to_pylist()
    aliases = "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 15)
    )
    cases: dict[str, list[Any] | str] = {
        "a document of 100 MB": ["\n\n".join(texts)[:100_000_000], *texts[:2000]],
        "a million empty documents": [""] * 1_000_000,
        "the same, beside others": [*[""] * 1_000_000, *texts[:2000]],
        "a word of 10 MB": ["x" * 10**7, *texts[:2000]],
        "an empty corpus": [],
        "K above the vocabulary": ["tea jam", "oak elm"],
        "nested aliases": aliases,
    }
    for name, content in cases.items():
        with TemporaryDirectory() as folder:
            job = ROOT / "conf/wikipedia.yaml"
            if isinstance(content, str):
                (job := Path(folder) / "job.yaml").write_text(content)
            else:
                pq.write_table(pa.table({"text": pa.array(content, pa.string())}), f"{folder}/in.parquet")
            report(
                "limits",
                case=name,
                **_capped("run", job, "--input", f"{folder}/in.parquet", "--out", f"{folder}/out", "--quiet"),
            )


def _capped(*words: object) -> dict[str, Any]:
    command, started = [BIN / "python", "-m", "textmine_spark", *map(str, words)], time.monotonic()
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    with watching(process.pid) as usage:
        while process.poll() is None:
            if usage.peak_gib > _MOST_GIB or time.monotonic() - started > _MOST_SECONDS:
                os.killpg(process.pid, 9)
            time.sleep(0.2)
    return {"status": process.returncode, **vars(usage), "told": process.communicate()[1][-300:]}
