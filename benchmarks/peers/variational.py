"""Online variational Bayes, by gensim and by scikit-learn. A step is a stretch of documents."""

from collections.abc import Iterator
from itertools import cycle
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from benchmarks.corpora import Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM, BETA, ONLINE_OFFSET, Training, gensim_apart

_STRETCH = 50_000
_MINIBATCH = 4000


def _stretches(counts: sparse.csr_matrix) -> Iterator[tuple[int, sparse.csr_matrix]]:
    seen = 0
    for start in cycle(range(0, counts.shape[0], _STRETCH)):
        stretch = counts[start : start + _STRETCH]
        seen += stretch.shape[0]
        yield seen, stretch


def train_gensim(corpus: Corpus, k: int, seed: int) -> Training:
    with TemporaryDirectory() as folder:
        files = {"counts_file": f"{folder}/counts.npz", "topics_file": f"{folder}/topics.npy"}
        sparse.save_npz(files["counts_file"], corpus.counts(), compressed=False)
        with gensim_apart.started(
            "lda",
            **files,
            stretch=_STRETCH,
            num_topics=k,
            workers=THREADS,
            chunksize=_MINIBATCH // THREADS,
            alpha=ALPHA_SUM / k,
            eta=BETA,
            offset=ONLINE_OFFSET,
            random_state=seed,
        ) as channel:

            def ask(order: str) -> int:
                channel.send(order)
                return channel.receive()

            def topics() -> np.ndarray:
                ask("save")
                return corpus.in_order(np.load(files["topics_file"]), corpus.terms.to_pylist())

            while True:
                yield ask("train"), topics


def train_sklearn(corpus: Corpus, k: int, seed: int) -> Training:
    counts, terms = corpus.counts(), corpus.terms.to_pylist()
    model = LatentDirichletAllocation(
        k,
        doc_topic_prior=ALPHA_SUM / k,
        topic_word_prior=BETA,
        batch_size=_MINIBATCH,
        learning_offset=ONLINE_OFFSET,
        learning_decay=0.51,
        total_samples=counts.shape[0],
        n_jobs=THREADS,
        random_state=seed,
    )
    for seen, stretch in _stretches(counts):
        model.partial_fit(stretch)
        yield seen, lambda: corpus.in_order(model.components_, terms)
