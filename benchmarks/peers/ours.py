"""Our own `topics` step as a runner in the race. Each number of sweeps is a run of its own."""

from tempfile import TemporaryDirectory

import numpy as np

import textmine_spark as tm
from benchmarks.corpora import Corpus
from benchmarks.measure import MASTER
from benchmarks.peers import ALPHA_SUM, BETA, Training

FIXED_PRIORS = {"alpha_sum": ALPHA_SUM, "beta": BETA, "optimize_interval": 0}


def train(corpus: Corpus, k: int, seed: int, sweeps: int | None = None, **options: object) -> Training:
    """From Spark's start, unless it runs already, to a saved model."""
    documents = tm.read_corpus(tm.start_spark(MASTER), corpus.training)
    model = tm.LDA(k=k, seed=seed, iterations=sweeps, **options).fit(documents)
    with TemporaryDirectory() as folder:
        model.save(folder)
        yield model.details["fit"]["sweeps"], lambda: probabilities(corpus, model)


def probabilities(corpus: Corpus, model: tm.LDAModel) -> np.ndarray:
    return corpus.in_order(model.weights.dense()[:, : model.k].T, model.vocabulary)
