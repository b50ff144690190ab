"""Linear support vector machines, one for each label against the rest."""

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from textmine_spark.kernels.draws import shuffled_keys
from textmine_spark.kernels.svm import descend
from textmine_spark.kernels.vectors import aligned_zeros, padded

_TOLERANCE, _MOST_PASSES = 0.01, 10_000


def fit_machines(
    features: sparse.csr_array, labels: np.ndarray, importance: np.ndarray | None, cost: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, as labels by features, and the biases. Two labels have one machine, the second's."""
    (size, terms), classes = features.shape, labels.max() + 1
    # With few features, as topic shares are, the dual problem converges slowly.
    if classes == 2 or size > terms:
        machine = LinearSVC(C=cost, tol=_TOLERANCE, max_iter=_MOST_PASSES, random_state=seed)
        return machine.fit(features, labels, importance).coef_, machine.intercept_
    rows = features.data.astype(np.float32), features.indices.astype(np.int32), features.indptr.astype(int)
    slack = 1 / (2 * cost * (np.ones(size) if importance is None else importance))
    weights, scratch = (aligned_zeros(count, padded(classes), np.float32) for count in (terms + 1, 2))
    duals = np.zeros((size, classes), np.float32)
    for done in range(_MOST_PASSES):
        order = np.argsort(shuffled_keys(np.arange(size) + done * size, seed))
        if 2 * descend(order, rows, labels, slack, duals, weights, scratch) < _TOLERANCE:
            break
    return weights[:-1, :classes].T, weights[-1, :classes]
