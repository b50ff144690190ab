"""What an engine hands back."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass
class Estimate:
    """Topic k gives term w a probability proportional to `weights[w, k] / scale + beta`."""

    weights: np.ndarray
    scale: int
    alpha: np.ndarray
    beta: float
    # For the run record: sweeps, convergence and the like.
    facts: dict[str, Any]

    def order_by_size(self) -> np.ndarray:
        """The topics, largest first, and those of one size by their leading term."""
        sizes = self.weights.sum(axis=0)
        tied = len(np.unique(sizes)) < len(sizes)
        return np.lexsort((self.weights.argmax(axis=0) if tied else sizes, -sizes))
