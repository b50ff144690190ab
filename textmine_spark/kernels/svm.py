"""Dual coordinate descent for linear support vector machines with the squared hinge loss.

Hsieh, Chang, Lin, Keerthi and Sundararajan, ICML 2008. Each label has a lane of the vectors, so one visit to
a term's row serves all labels, where liblinear makes a pass for each.
"""

import numpy as np

from textmine_spark.kernels.compiler import kernel
from textmine_spark.kernels.vectors import LANES, add, load, multiply, pointer, splat, store


@kernel
def descend(
    order: np.ndarray,
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    labels: np.ndarray,
    slack: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
) -> float:
    """One pass over the sparse `rows`. `slack` is 1 / 2C for each, and the last row of `weights` is the bias.

    Returns the largest projected gradient that it met.
    """
    (values, terms, offsets), width, worst = rows, weights.shape[1], 0.0
    margins, steps = scratch[0], scratch[1]
    cells, bias = pointer(weights), (len(weights) - 1) * width
    for row in order:
        entries, length = range(offsets[row], offsets[row + 1]), 1.0
        for entry in entries:
            length += values[entry] * values[entry]
        for lane in range(0, width, LANES):
            sums = load(cells, bias + lane)
            for entry in entries:
                sums = add(sums, multiply(splat(values[entry]), load(cells, terms[entry] * width + lane)))
            store(pointer(margins), lane, sums)
        for label in range(duals.shape[1]):
            sign, dual = 1.0 if labels[row] == label else -1.0, duals[row, label]
            gradient = sign * margins[label] - 1 + slack[row] * dual
            worst = max(worst, abs(gradient) if dual > 0 else -gradient)
            duals[row, label] = max(dual - gradient / (length + slack[row]), 0.0)
            steps[label] = sign * (duals[row, label] - dual)
        for lane in range(0, width, LANES):
            if steps[lane : lane + LANES].any():
                step = load(pointer(steps), lane)
                store(cells, bias + lane, add(load(cells, bias + lane), step))
                for entry in entries:
                    place = terms[entry] * width + lane
                    store(cells, place, add(load(cells, place), multiply(splat(values[entry]), step)))
    return worst
