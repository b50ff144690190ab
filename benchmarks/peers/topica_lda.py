"""topica cannot go on from a fit, so each number of sweeps is a run of its own."""

import topica

from benchmarks.corpora import Corpus
from benchmarks.measure import THREADS
from benchmarks.peers import ALPHA_SUM, BETA, Training

# Its estimate is a mean of snapshots after the main sweeps, which lowers perplexity.
_SAMPLES, _INTERVAL = 5, 2


def train(corpus: Corpus, k: int, seed: int, sampler: str, sweeps: int) -> Training:
    model = topica.LDA(
        k,
        alpha_sum=ALPHA_SUM,
        beta=BETA,
        optimize_interval=0,
        seed=seed,
        num_threads=THREADS,
        sampler=sampler,
    )
    model.fit(
        corpus.token_lists(),
        iters=max(sweeps - _SAMPLES * _INTERVAL, 1),
        num_samples=_SAMPLES,
        sample_interval=_INTERVAL,
        progress=False,
        keep_theta_draws=False,
        check_every=sweeps,
    )
    yield sweeps, lambda: corpus.in_order(model.topic_word, model.vocabulary)
