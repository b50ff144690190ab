"""Online variational Bayes, by gensim and by scikit-learn. A step is a stretch of documents."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
from gensim.matutils import Sparse2Corpus
from gensim.models import LdaMulticore
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

from benchmarks.corpora import Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM, BETA, ONLINE_OFFSET, Training

_STRETCH = 50_000
_MINIBATCH = 4000


def _stretches(counts: sparse.csr_matrix) -> Iterator[tuple[int, sparse.csr_matrix]]:
    seen = 0
    for start in cycle(range(0, counts.shape[0], _STRETCH)):
        stretch = counts[start : start + _STRETCH]
        seen += stretch.shape[0]
        yield seen, stretch


def train_gensim(corpus: Corpus, k: int, seed: int) -> Training:
    counts, terms = corpus.counts(), corpus.terms.to_pylist()
    model = LdaMulticore(
        num_topics=k,
        id2word=dict(enumerate(terms)),
        workers=THREADS,
        chunksize=_MINIBATCH // THREADS,
        alpha=ALPHA_SUM / k,
        eta=BETA,
        offset=ONLINE_OFFSET,
        eval_every=None,
        dtype=np.float64,
        random_state=seed,
    )
    for seen, stretch in _stretches(counts):
        # update() adds the stretch to the corpus's size, which must stay the true one.
        model.state.numdocs = counts.shape[0] - stretch.shape[0]
        model.update(Sparse2Corpus(stretch, documents_columns=False))
        yield seen, lambda: corpus.in_order(model.get_topics(), terms)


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
