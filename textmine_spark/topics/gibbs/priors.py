"""The Dirichlet priors, refitted from histograms of counts."""

import math
from dataclasses import dataclass

import numpy as np

from textmine_spark.kernels.priors import BINS, digamma_gain, tally_counts

_STEPS = 5
# A weak gamma prior keeps an unused topic's alpha above zero, and a tiny corpus's from running off.
_SHAPE, _RATE = 0.01, 1.0
_LEAST = 1e-6


@dataclass(frozen=True)
class Priors:
    """Both are rounded to float32, which hides the last bits in which CPUs' logarithms differ."""

    alpha: np.ndarray
    beta: float

    @classmethod
    def of(cls, alpha: list[float], beta: float) -> "Priors":
        return cls(np.array(alpha, np.float32), float(np.float32(beta)))

    def refitted(self, documents: np.ndarray, cells: np.ndarray, totals: np.ndarray, terms: int) -> "Priors":
        """Take Minka's fixed-point steps. `documents` and `cells` are histograms; `totals` is by topic."""
        *by_topic, lengths = np.ascontiguousarray(documents.T)
        sizes = np.zeros(BINS, np.int64)
        tally_counts(totals, sizes)
        alpha, beta = self.alpha.tolist(), self.beta
        for _ in range(_STEPS):
            whole = digamma_gain(lengths, math.fsum(alpha))
            alpha = [
                _step(old, digamma_gain(bins, old), whole) for old, bins in zip(alpha, by_topic, strict=True)
            ]
            beta = _step(beta, digamma_gain(cells, beta), terms * digamma_gain(sizes, terms * beta))
        return Priors.of(alpha, beta)


def _step(prior: float, gain: float, whole: float) -> float:
    return max((prior * gain + _SHAPE) / (whole + _RATE), _LEAST)
