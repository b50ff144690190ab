"""How far new documents are from those that a topic model was fitted on."""

from typing import Any

import numpy as np

from textmine_spark.corpus.tokens import Batches
from textmine_spark.findings.goodness import perplexity
from textmine_spark.findings.study import Study
from textmine_spark.progress import stage
from textmine_spark.topics.inference import Inference


def topic_drift(study: Study) -> dict[str, Any]:
    """`shift` is the share of the tokens that would have to change topic to give the model's own shares."""
    k, sizes = study.model.k, study.model.weights.sizes

    def add(inference: Inference, batches: Batches) -> list[np.ndarray]:
        return [
            sum((np.diff(found.offsets) @ found.shares for _, found in inference.over(batches)), np.zeros(k))
        ]

    with stage("Measuring drift", study.spark):
        tokens = next(iter(study.totals(add)), np.zeros(k))
        if not tokens.any():
            return {}
        shares, (score, _) = tokens / tokens.sum(), perplexity(study, 1)
    shift = float(abs(shares - sizes / sizes.sum()).sum() / 2)
    return {"perplexity": score, "shift": shift, "shares": shares.round(6).tolist()}
