"""The same bits on real corpora, however the work is divided and whichever CPU Numba compiles for."""

import hashlib
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import numpy as np
import pyarrow.parquet as pq

from benchmarks.corpora import FILES, SHARED
from benchmarks.measure import BIN, cpu_named, report, run_command

# Flags, the number of files that shuffled rows are cut into, and the CPU.
_WAYS = {
    "one thread": (["--master=local[1]"], 0, None),
    "two threads, shuffled, 7 files": (["--master=local[2]"], 7, None),
    "partitioned, shuffled, 3 files": (["--master=local[2]", "--executor=partitioned"], 3, None),
    "local-cluster": (["--master=local-cluster[2,1,1024]", "--executor=partitioned"], 0, None),
    "AVX2": (["--master=local[2]"], 0, "haswell"),
    "SSE2": (["--master=local[2]"], 0, "x86-64"),
}


@click.command()
@click.option("--corpus", "name", default="imdb_50k", type=click.Choice(list(FILES)))
@click.option("--k", default=100)
@click.option("--sweeps", default=6)
def repeatable(name: str, k: int, sweeps: int) -> None:
    """Fit one model in six ways, and compare all three tables."""
    digests = {}
    for way, (flags, files, cpu) in _WAYS.items():
        with TemporaryDirectory() as folder, patch.dict(os.environ, cpu_named(cpu)):
            corpus = SHARED / "data" / FILES[name]
            source = _shuffled(corpus, files, Path(folder) / "in") if files else corpus
            settings = [f"--k={k}", f"--iterations={sweeps}", "--optimize-interval=2", "--quiet"]
            run_command(BIN / "textmine", "topics", source, *settings, *flags, f"--out={folder}/out")
            digests[way] = _digest(Path(folder) / "out" / "topics")
    report("repeatable", corpus=name, k=k, digests=digests, identical=len(set(digests.values())) == 1)


def _shuffled(corpus: Path, files: int, folder: Path) -> Path:
    rows = pq.read_table(corpus)
    folder.mkdir()
    for number, part in enumerate(np.array_split(np.random.default_rng(files).permutation(len(rows)), files)):
        pq.write_table(rows.take(part), folder / f"{number}.parquet")
    return folder


def _digest(step: Path) -> str:
    documents = pq.read_table(step / "documents").sort_by("id")
    digest = hashlib.sha256(documents["shares"].combine_chunks().flatten().to_numpy())
    for table in (
        pq.read_table(step / "summary"),
        pq.read_table(step / "topic_terms"),
        documents.drop("shares"),
    ):
        digest.update(repr(table.to_pydict()).encode())
    return digest.hexdigest()[:12]
