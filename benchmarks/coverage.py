"""How often the intervals of `effects` hold the truth, on corpora that are drawn from known topics."""

import logging

import click
import numpy as np
import pandas as pd

import textmine_spark as tm
from benchmarks.measure import MASTER, report

_K, _TERMS, _DOCUMENTS, _WORKS, _TOKENS = 3, 150, 240, 12, 60
# How closely a document follows its work's shares, and a work its group's.
_CONCENTRATION, _OF_WORKS = 3, 20


@click.command()
@click.option("--trials", default=500)
@click.option("--effect", default=0.0, help="What the treatment adds to the first topic's share.")
@click.option("--works", is_flag=True, help="Treat twelve works of twenty segments, not single documents.")
@click.option("--refit", is_flag=True, help="Fit a model in each trial, not one on a corpus of its own.")
def coverage(trials: int, effect: float, works: bool, refit: bool) -> None:
    """Each trial draws a corpus, infers its shares, and estimates the effect on the first topic."""
    spark, draw = tm.start_spark(MASTER, {"spark.sql.shuffle.partitions": 2}), np.random.default_rng(2027)
    logging.getLogger("textmine_spark").setLevel(logging.ERROR)
    phi, model, rows = draw.dirichlet(np.full(_TERMS, 0.1), _K), None, []
    for _ in range(trials):
        documents = spark.createDataFrame(_corpus(draw, phi, effect, works))
        if refit or not model:
            model = tm.LDA(k=_K, iterations=100).fit(documents)
            known = phi[0, [int(term) for term in model.vocabulary]]
            topic = np.argmax([row @ known / np.linalg.norm(row) for row in model.weights.rows()])
        table = tm.effects(documents, model, formula="treated", unit="work" if works else None)[
            "coefficients"
        ]
        rows.append(
            table.where(f"topic = {topic} and covariate = 'treated'")
            .select("estimate", "lower", "upper")
            .first()
        )
    estimates, lower, upper = np.array(rows).T
    figures = {
        "covered": np.mean((lower <= effect) & (effect <= upper)),
        "width": np.mean(upper - lower),
        "bias": estimates.mean() - effect,
    }
    report(
        "coverage",
        trials=trials,
        effect=effect,
        works=works,
        refit=refit,
        **{name: round(value, 4) for name, value in figures.items()},
    )


def _corpus(draw: np.random.Generator, phi: np.ndarray, effect: float, has_works: bool) -> pd.DataFrame:
    works = np.arange(_DOCUMENTS) % _WORKS
    centres = np.full((_WORKS, _K), 1 / _K) + np.outer(
        np.arange(_WORKS) % 2, [effect, -effect / 2, -effect / 2]
    )
    if has_works:
        centres = np.array([draw.dirichlet(_OF_WORKS * centre) for centre in centres])
    chances = (draw.dirichlet(_CONCENTRATION * centres[work]) @ phi for work in works)
    tokens = [draw.choice(_TERMS, _TOKENS, p=own).astype(str).tolist() for own in chances]
    return pd.DataFrame({"id": np.arange(_DOCUMENTS), "work": works, "treated": works % 2, "tokens": tokens})
