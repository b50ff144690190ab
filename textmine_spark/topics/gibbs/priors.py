"""The Dirichlet priors, refitted from histograms of counts."""

import math
from dataclasses import dataclass

import numpy as np

from textmine_spark.kernels.priors import BINS, digamma_gain, tally_counts
from textmine_spark.options.topics import DEFAULT_BETA, default_alpha

_STEPS = 5
# Each prior leans towards its default, with the weight of so many observations. That is nothing to a
# real corpus. Without it, a few sentences are best explained by one topic, and the others die.
_LEANING = 5
_LEAST = 1e-6


@dataclass(frozen=True)
class Priors:
    """Both are rounded to float32, which hides the last bits in which CPUs' logarithms differ."""

    alpha: np.ndarray
    beta: float

    @classmethod
    def of(cls, alpha: list[float], beta: float) -> Priors:
        return cls(np.array(alpha, np.float32), float(np.float32(beta)))

    def refitted(self, documents: np.ndarray, cells: np.ndarray, totals: np.ndarray, terms: int) -> Priors:
        """Take Minka's fixed-point steps. `documents` and `cells` are histograms; `totals` is by topic."""
        *by_topic, lengths = np.ascontiguousarray(documents.T)
        sizes = np.zeros(BINS, np.int64)
        tally_counts(totals, sizes)
        alpha, beta = self.alpha.tolist(), self.beta
        for _ in range(_STEPS):
            whole = digamma_gain(lengths, math.fsum(alpha))
            alpha = [
                _step(old, digamma_gain(bins, old), whole, default_alpha(len(alpha)))
                for old, bins in zip(alpha, by_topic, strict=True)
            ]
            beta = _step(
                beta, digamma_gain(cells, beta), terms * digamma_gain(sizes, terms * beta), DEFAULT_BETA
            )
        return Priors.of(alpha, beta)


def _step(prior: float, gain: float, whole: float, default: float) -> float:
    return max((prior * gain + _LEANING) / (whole + 2 * _LEANING / (prior + default)), _LEAST)
