"""Choosing the number of topics."""

import logging
import math
from statistics import fmean
from typing import Any

import pyarrow as pa

from textmine_spark.corpus.tokens import KeptTokens
from textmine_spark.errors import InputError
from textmine_spark.findings.goodness import dispersion, perplexity
from textmine_spark.findings.study import Findings, Study
from textmine_spark.findings.top_terms import exclusivities
from textmine_spark.options.topics import ChooseKOptions
from textmine_spark.topics.gibbs.checkpoints import Checkpoints
from textmine_spark.topics.lda import Training
from textmine_spark.topics.model import LDAModel

log = logging.getLogger(__name__)

_USUAL_SHARE, _ENOUGH_DOCUMENTS = 0.1, 20_000
# More topics are worth reading if twice as many lower the perplexity by this share.
_LEAST_GAIN = 0.03
# Nor may their mean coherence fall further than this below that of fewer topics.
_MOST_LOSS = 0.03
_LEAST_TOKENS = 50
_MEASURES = ("perplexity", "coherence", "exclusivity", "dispersion")
_SCHEMA = pa.schema(
    {
        "k": pa.int32(),
        **dict.fromkeys(_MEASURES, pa.float64()),
        "recommended": pa.bool_(),
        "reason": pa.string(),
    }
)
_BETTER = {"perplexity": "lower", "coherence": "higher", "exclusivity": "higher", "dispersion": "nearer 1"}


def compare_ks(
    tokens: KeptTokens, options: ChooseKOptions, checkpoints: Checkpoints | None = None
) -> tuple[Findings, LDAModel]:
    """The scores, and the recommended model."""
    share = options.hold_out or min(_USUAL_SHARE, _ENOUGH_DOCUMENTS / max(tokens.documents_with_tokens, 1))
    fits = [options.for_k(k, share) for k in sorted(set(options.k))]
    training, models, rows = Training(tokens, fits[-1]), {}, []
    for fit in fits:
        log.info("Fitting %d topics", fit.k)
        models[fit.k] = model = training.fit(fit, checkpoints)
        study = Study(model, tokens)
        held_out, scored = perplexity(study, share)
        if scored < _LEAST_TOKENS:
            raise InputError(
                f"Only {scored} held-out tokens can be scored: too few to choose k. Raise hold_out."
            )
        coherence = fmean([score for score in model.details["coherence"] if score is not None] or [-1])
        measures = held_out, coherence, fmean(exclusivities(model.weights)), dispersion(study, share)
        rows.append({"k": fit.k, **dict(zip(_MEASURES, measures, strict=True))})
        study.inference.destroy()
    k, reason = recommend(rows)
    log.warning("%s", reason)
    scores = [
        {**row, "recommended": row["k"] == k, "reason": reason if row["k"] == k else None} for row in rows
    ]
    facts = {
        "k": k,
        "reason": reason,
        "better": _BETTER,
        "held_out": {"share": share, "tokens_scored": scored},
    }
    return Findings({"scores": pa.Table.from_pylist(scores, _SCHEMA)}, facts), models[k]


def recommend(rows: list[dict[str, Any]]) -> tuple[int, str]:
    """The fewest topics on which no larger number improves enough. The rows ascend by `k`."""

    def predicts_better(more: dict[str, Any], fewer: dict[str, Any]) -> bool:
        doublings = math.log2(more["k"] / fewer["k"])
        return more["perplexity"] < fewer["perplexity"] * (1 - _LEAST_GAIN) ** doublings

    chosen = rows[0]
    for row in rows[1:]:
        if predicts_better(row, chosen) and row["coherence"] >= chosen["coherence"] - _MOST_LOSS:
            chosen = row
    k, larger = chosen["k"], [row for row in rows if row["k"] > chosen["k"]]
    if not larger:
        why = "the held-out perplexity is still falling. It is the largest tried, so try larger ones too"
    elif any(predicts_better(row, chosen) for row in larger):
        why = f"more topics predict held-out words better, but their coherence is over {_MOST_LOSS} lower"
    else:
        why = f"more topics lower the held-out perplexity by under {_LEAST_GAIN:.0%} for each doubling"
    edge = " It is the smallest tried, so try smaller ones too." * (chosen is rows[0] and k > 2)
    return k, f"K = {k} is recommended: {why}.{edge} Lower perplexity and higher coherence are better."
