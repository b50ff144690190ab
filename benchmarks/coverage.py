"""How often the intervals of `effects` hold the truth, on corpora that are drawn from known topics."""

import logging
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context

import click
import numpy as np
import pandas as pd
import pyarrow as pa

import textmine_spark as tm
from benchmarks.measure import MASTER, THREADS, report
from benchmarks.sampler_alone import resident
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.findings.effects import estimate_effects
from textmine_spark.findings.study import SHARES, STATUS, TOKENS, Shares
from textmine_spark.options.findings import EffectOptions
from textmine_spark.options.topics import TopicOptions
from textmine_spark.status import OK
from textmine_spark.topics.gibbs.sampler import Sampler
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.weights import TopicWeights

_K, _TERMS, _DOCUMENTS, _WORKS, _TOKENS, _SWEEPS = 3, 150, 240, 12, 60, 100
# How closely a document follows its work's shares, and a work its group's.
_CONCENTRATION, _OF_WORKS = 3, 20
_WORK_OF = np.arange(_DOCUMENTS) % _WORKS


@click.command()
@click.option("--trials", default=500)
@click.option("--effect", default=0.1, help="What the treatment adds to the first topic's share.")
def coverage(trials: int, effect: float) -> None:
    """Each trial draws a corpus, fits its own model, and estimates the effect on the first topic."""
    logging.getLogger("textmine_spark").setLevel(logging.ERROR)
    with ProcessPoolExecutor(THREADS, get_context("spawn")) as processes:
        for truth, unit in product((0, effect), ("none", "work")):
            fits = processes.map(partial(_trial, truth, unit == "work"), range(trials), chunksize=10)
            table = _effects(*zip(*fits, strict=True), unit)
            figures = {
                "covered": ((table.lower <= truth) & (truth <= table.upper)).mean(),
                "width": (table.upper - table.lower).mean(),
                "bias": table.estimate.mean() - truth,
            }
            rounded = {name: round(value, 4) for name, value in figures.items()}
            report("coverage", trials=trials, effect=truth, unit=unit, **rounded)


def _effects(shares: tuple[np.ndarray, ...], priors: tuple[float, ...], unit: str) -> pd.DataFrame:
    """Topics are regressed apart, so each trial can stand as one. The largest prior is the least cautious."""
    columns = {"id": range(_DOCUMENTS), "work": _WORK_OF, "treated": _WORK_OF % 2}
    rows = pd.DataFrame({**columns, STATUS: OK, SHARES: np.transpose(shares).tolist(), TOKENS: _TOKENS})
    together = Shares(tm.start_spark(MASTER).createDataFrame(rows), len(shares), max(priors))
    found = estimate_effects(together, EffectOptions(formula="treated", unit=unit))
    return found.tables["coefficients"].to_pandas().query("covariate == 'treated'")


def _trial(effect: float, has_works: bool, seed: int) -> tuple[np.ndarray, float]:
    """Each document's share of the fitted topic that is most like the first true one, and alpha's sum."""
    draw = np.random.default_rng(seed)
    phi = draw.dirichlet(np.full(_TERMS, 0.1), _K)
    centres = 1 / _K + np.outer(np.arange(_WORKS) % 2, [effect, -effect / 2, -effect / 2])
    if has_works:
        centres = np.array([draw.dirichlet(_OF_WORKS * centre) for centre in centres])
    chances = (draw.dirichlet(_CONCENTRATION * centres[work]) @ phi for work in _WORK_OF)
    drawn = np.concatenate([draw.choice(_TERMS, _TOKENS, p=own) for own in chances])
    terms, words = np.unique(drawn, return_inverse=True)
    words, offsets = words.astype(np.int32), np.arange(_DOCUMENTS + 1) * _TOKENS
    options = TopicOptions(k=_K, iterations=_SWEEPS, seed=seed)
    with resident(words, offsets, 1) as (executor, term_counts, threads):
        weights = TopicWeights.largest_first(Sampler(executor, term_counts, options, threads).run())
    topic = np.argmax([row @ phi[0, terms] / np.linalg.norm(row) for row in weights.rows()])
    shares = Inference(TermIndex(pa.array(terms)), weights).shares_of(words, offsets)
    return shares[:, topic], float(weights.alpha.sum())
