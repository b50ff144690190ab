"""Held-out perplexity against tomotopy's, with the same priors and the same number of sweeps."""

from statistics import mean

import click

import textmine_spark as tm
from benchmarks.corpora import Corpus
from benchmarks.measure import MASTER, THREADS, report
from benchmarks.peers import ours, tomotopy_lda

# Each corpus's K and sweeps.
CASES = {"gadarian": (3, 1000), "novels": (20, 1000), "poliblog5k": (20, 1000), "imdb_50k": (50, 200)}


@click.command()
@click.option("--corpus", "names", multiple=True, default=list(CASES))
@click.option("--seeds", default="1,2,3")
def quality(names: tuple[str, ...], seeds: str) -> None:
    """Means over the seeds, by the referee."""
    spark = tm.start_spark(MASTER)
    for name in names:
        corpus, (k, sweeps) = Corpus(name), CASES[name]
        documents = tm.read_corpus(spark, corpus.training)
        scores = {"ours": [], "tomotopy": []}
        for seed in map(int, seeds.split(",")):
            model = tm.LDA(k=k, iterations=sweeps, seed=seed, **ours.FIXED_PRIORS).fit(documents)
            scores["ours"].append(corpus.score(ours.probabilities(corpus, model)))
            peer = tomotopy_lda.loaded(corpus, k, seed)
            # One worker is the exact sequential sampler, and slow only for the large corpus.
            peer.train(sweeps, workers=THREADS if name == "imdb_50k" else 1)
            scores["tomotopy"].append(corpus.score(tomotopy_lda.probabilities(corpus, peer)))
        means = {
            tool: {measure: round(mean(run[measure] for run in runs), 4) for measure in runs[0]}
            for tool, runs in scores.items()
        }
        ratio = round(means["ours"]["perplexity"] / means["tomotopy"]["perplexity"], 4)
        report("quality", corpus=name, k=k, sweeps=sweeps, **means, perplexity_ratio=ratio)
