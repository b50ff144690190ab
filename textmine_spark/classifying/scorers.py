"""Fitted classifiers as plain arrays, which need no learning library to be applied.

The softmax of their `scores` gives the probabilities.
"""

from dataclasses import dataclass, field

import numpy as np
lazy from scipy import sparse

from textmine_spark.corpus.weighting import with_values


def softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis=1, keepdims=True)


@dataclass
class Linear:
    # Features by classes.
    weights: np.ndarray
    bias: np.ndarray
    # One number. Chances that were fitted apart are too timid once they must add up to 1.
    sharpness: np.ndarray = field(default_factory=lambda: np.array(1.0))

    def scores(self, features: sparse.csr_array) -> np.ndarray:
        """The logarithm of each class's chance against all others, sharpened."""
        return -float(self.sharpness) * np.logaddexp(0, -self.margins(features))

    def margins(self, features: sparse.csr_array) -> np.ndarray:
        return with_values(features, features.data.astype(np.float32)) @ self.weights + self.bias

    def evidence(self, features: int) -> np.ndarray:
        """How much each feature speaks for each class, against the others."""
        return self.weights


@dataclass
class Tree:
    """Node 0 is the root. A document goes to `above` if its feature exceeds the threshold. Leaves have -1."""

    feature: np.ndarray
    threshold: np.ndarray
    below: np.ndarray
    above: np.ndarray
    # Nodes by classes: the training documents that reach each.
    counts: np.ndarray

    def margins(self, features: sparse.csr_array) -> np.ndarray:
        return self.scores(features)

    def scores(self, features: sparse.csr_array) -> np.ndarray:
        features = features.astype(np.float32)
        nodes = np.zeros(features.shape[0], np.int64)
        while len(rows := np.flatnonzero(self.below[nodes] >= 0)):
            own = nodes[rows]
            is_above = features[rows, self.feature[own]] > self.threshold[own]
            nodes[rows] = np.where(is_above, self.above[own], self.below[own])
        # One more document of the whole's mixture keeps a small leaf from certainty.
        smoothed = self.counts[nodes] + self.counts[0] / self.counts[0].sum()
        return np.log(smoothed)

    def evidence(self, features: int) -> np.ndarray:
        """The documents of each class that a feature sets apart beyond their share, as a part of all."""
        forks = np.flatnonzero(self.below >= 0)
        before, after = self.counts[forks], self.counts[self.above[forks]]
        expected = before * (after.sum(axis=1) / before.sum(axis=1))[:, None]
        gains = np.zeros((features, self.counts.shape[1]))
        np.add.at(gains, self.feature[forks], (after - expected) / self.counts[0].sum())
        return gains


type Scorer = Linear | Tree
