"""The plain command, with its own priors and its own stopping rule, against MALLET's 1,000 sweeps."""

from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.corpora import Corpus
from benchmarks.measure import BIN, MASTER, report, run_command
from benchmarks.peers import mallet
from benchmarks.runner import running

_SWEEPS, _INTERVAL = 1000, 10


@click.command()
@click.option("--corpus", "name", default="imdb_50k")
@click.option("--k", default=50)
@click.option("--seed", default=2027)
def plain(name: str, k: int, seed: int) -> None:
    """Our time is the whole command's. MALLET optimises its priors, after its usual burn-in."""
    mallet.install()
    corpus = Corpus(name)
    with TemporaryDirectory() as out:
        flags = [f"--k={k}", f"--seed={seed}", f"--master={MASTER}", f"--out={out}"]
        usage = run_command(BIN / "textmine", "topics", corpus.training, *flags)
        own = {**vars(usage), **corpus.score(corpus.read_topic_terms(f"{out}/topics/topic_terms"))}
    with running("MALLET", corpus, k=k, seed=seed, stretch=_SWEEPS, optimize_interval=_INTERVAL) as run:
        scores = corpus.score(run.go_on(0, np.inf)[1])
    peer = {"seconds": round(run.seconds, 1), "peak_gib": run.usage.peak_gib, **scores}
    report("plain", corpus=name, k=k, ours=own, MALLET=peer, ratio=round(peer["seconds"] / own["seconds"], 2))
