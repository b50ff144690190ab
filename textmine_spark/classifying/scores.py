"""How well predictions match the labels."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.stats import rankdata

METRICS = ("accuracy", "macro_f1", "auc", "baseline")


@dataclass
class Tested:
    """Held-out documents that have a prediction."""

    labels: np.ndarray
    # Documents by all labels.
    probabilities: np.ndarray
    # For each document, the commonest label of the side that its model learnt from.
    majority: np.ndarray
    folds: np.ndarray

    @property
    def confusion(self) -> np.ndarray:
        size = self.probabilities.shape[1]
        cells = self.labels * size + self.probabilities.argmax(axis=1)
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def in_fold(self, fold: int) -> Tested:
        own = self.folds == fold
        return Tested(self.labels[own], self.probabilities[own], self.majority[own], self.folds[own])

    def by_class(self) -> dict[str, np.ndarray]:
        """NaN stands where there is nothing to divide by."""
        confusion = self.confusion
        right, true, said = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
        with np.errstate(invalid="ignore"):
            return {"precision": right / said, "recall": right / true, "f1": 2 * right / (true + said)}

    def metrics(self) -> list[float]:
        return [
            self.confusion.trace() / len(self.labels),
            float(np.nanmean(self.by_class()["f1"])),
            hand_till_auc(self.labels, self.probabilities),
            float(np.mean(self.labels == self.majority)),
        ]


def hand_till_auc(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """The mean, over ordered pairs of the labels that occur, of the chance that the first's document wins.

    scikit-learn refuses labels that do not occur, and sorts the documents again for every pair.
    """
    present, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(present) < 2:
        return np.nan
    total = 0.0
    for code, label in enumerate(present):
        scores, others = probabilities[:, label], codes != code
        # A document's rank among all, less that among the others, counts the label's documents below it.
        below = rankdata(scores)[others] - rankdata(scores[others])
        total += ((1 - below / sizes[code]) / sizes[codes[others]]).sum()
    return total / (len(present) * (len(present) - 1))


def score_tables(tested: Tested, classes: pa.Array) -> dict[str, pa.Table]:
    """With several folds, each metric is their mean, and has a standard error."""
    folds = np.unique(tested.folds)
    values = np.array([tested.in_fold(fold).metrics() for fold in folds])
    known = np.ma.masked_invalid(values)
    errors = known.std(axis=0, ddof=1) / np.ma.sqrt(known.count(axis=0)) if len(folds) > 1 else None
    true, said = np.nonzero(confusion := tested.confusion)
    tables = {
        "metrics": {
            "metric": METRICS,
            "value": known.mean(axis=0),
            "std_error": pa.nulls(len(METRICS), pa.float64()) if errors is None else errors,
        },
        "confusion": {
            "label": classes.take(true),
            "predicted": classes.take(said),
            "n": confusion[true, said],
        },
    }
    if len(folds) > 1:
        tables["folds"] = {"fold": folds.astype(np.int32), **dict(zip(METRICS, known.T, strict=True))}
    return {name: pa.table(columns) for name, columns in tables.items()}
