"""tomotopy, with the benchmarks' priors: alpha sum 5, beta 0.01, no optimisation."""

import warnings

import numpy as np
import tomotopy

from benchmarks.corpora import Corpus

MARK_SWEEPS = 200

warnings.filterwarnings("ignore", "The training result may differ")


def loaded(corpus: Corpus, k: int, seed: int) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=k, alpha=5 / k, eta=0.01, seed=seed)
    model.optim_interval = 0
    for tokens in corpus.token_lists():
        model.add_doc(tokens)
    return model


def probabilities(corpus: Corpus, model: tomotopy.LDAModel) -> np.ndarray:
    return corpus.in_order(
        [model.get_topic_word_dist(topic) for topic in range(model.k)], list(model.used_vocabs)
    )
