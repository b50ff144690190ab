"""Platt's scaling, which turns each class's margin into its chance against the others."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize, special

from textmine_spark.classifying.scorers import Linear

# With little to validate on, the slopes stay near the usual one, and the classes near each other.
_USUAL_SLOPE, _PULL = 3.0, 0.3


@dataclass
class Scaling:
    slopes: np.ndarray | float = _USUAL_SLOPE
    shifts: np.ndarray | float = 0.0
    sharpness: float = 1.0

    def applied_to(self, model: Linear) -> Linear:
        weights, bias = model.weights * self.slopes, model.bias * self.slopes + self.shifts
        return Linear(weights.astype(np.float32), bias.astype(np.float32), np.array(self.sharpness))


def fit_scaling(margins: np.ndarray, truth: np.ndarray, weights: np.ndarray | None) -> Scaling:
    """The parameters are the slopes' logarithms and the shifts: a common one, then each class's own."""
    size, classes = margins.shape
    targets, weights = np.eye(classes)[truth], np.ones(size) if weights is None else weights

    def scaling(flat: np.ndarray) -> Scaling:
        logs, shifts = (own[0] + own[1:] for own in flat.reshape(2, -1))
        return Scaling(_USUAL_SLOPE * np.exp(logs), shifts)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        own = scaling(flat)
        odds = margins * own.slopes + own.shifts
        errors = (special.expit(odds) - targets) * weights[:, None]
        slopes = [(errors * margins).sum(axis=0) * own.slopes, errors.sum(axis=0)]
        gradient = np.concatenate([[part.sum(), *part] for part in slopes])
        misfit = weights @ (np.logaddexp(0, odds) - targets * odds).sum(axis=1)
        return misfit + _PULL * flat @ flat, gradient + 2 * _PULL * flat

    # A slope stays near half the usual or more, or a chance miss in a tiny validation would mute the text.
    bounds = [(-0.8, 3)] * (classes + 1) + [(-20, 20)] * (classes + 1)
    fitted = scaling(optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x)
    logs = special.log_expit(margins * fitted.slopes + fitted.shifts)

    def misfit_of(sharpness: float) -> float:
        chances = special.log_softmax(sharpness * logs, axis=1)[np.arange(size), truth]
        return _PULL * (sharpness - 1) ** 2 - weights @ chances

    return replace(fitted, sharpness=float(optimize.minimize_scalar(misfit_of, bounds=(0.5, 3)).x))
