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
