import warnings
from functools import partial
from itertools import count

import numpy as np
import tomotopy

from benchmarks.corpora import Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM, BETA, Training

MARK_SWEEPS = 200
_STRETCH = 20

warnings.filterwarnings("ignore", "The training result may differ")


def loaded(corpus: Corpus, k: int, seed: int) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=k, alpha=ALPHA_SUM / k, eta=BETA, seed=seed)
    model.optim_interval = 0
    for tokens in corpus.token_lists():
        model.add_doc(tokens)
    return model


def probabilities(corpus: Corpus, model: tomotopy.LDAModel) -> np.ndarray:
    topics = [model.get_topic_word_dist(topic) for topic in range(model.k)]
    return corpus.in_order(topics, list(model.used_vocabs))


def train(corpus: Corpus, k: int, seed: int) -> Training:
    model = loaded(corpus, k, seed)
    for sweeps in count(_STRETCH, _STRETCH):
        model.train(_STRETCH, workers=THREADS)
        yield sweeps, partial(probabilities, corpus, model)
