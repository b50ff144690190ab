"""Distances between groups' shares, and clusters of the groups."""

import numpy as np
import pyarrow as pa
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, squareform

from textmine_spark.findings.study import Tables

_MOST_TRIED = 20


def distances(some: np.ndarray, others: np.ndarray, metric: str) -> np.ndarray:
    if metric == "hellinger":
        return cdist(np.sqrt(some / 2), np.sqrt(others / 2))
    # Rounding can leave the divergence of a row from itself just below zero, and its root undefined.
    return np.nan_to_num(cdist(some, others, metric)).clip(0)


def cluster_tables(names: pa.Array, shares: np.ndarray, metric: str, clusters: int | None) -> Tables:
    """Ward's method where the metric is Euclidean, and else the mean distance between two clusters."""
    between = squareform(distances(shares, shares, metric), checks=False)
    tree = hierarchy.linkage(between, "ward" if metric in ("hellinger", "euclidean") else "average")
    counts = (
        [min(clusters, len(names))] if clusters else range(2, min(len(names) - 1, _MOST_TRIED) + 1) or [1]
    )
    square, cuts = squareform(between), (hierarchy.fcluster(tree, count, "maxclust") - 1 for count in counts)
    members, order = max(cuts, key=lambda cut: _silhouette(square, cut)), hierarchy.leaves_list(tree)
    first, second = np.triu_indices(len(names), 1)
    left, right, heights, sizes = tree.T
    return {
        "distances": pa.table(
            {"group_a": names.take(first), "group_b": names.take(second), "distance": between}
        ),
        "clusters": pa.table({"group": names.take(order), "cluster": members[order], "node": order}),
        "merges": pa.table(
            {
                "node": np.arange(len(tree)) + len(names),
                "left": left.astype(int),
                "right": right.astype(int),
                "distance": heights,
                "groups": sizes.astype(int),
            }
        ),
    }


def _silhouette(between: np.ndarray, members: np.ndarray) -> float:
    """Rousseeuw's mean: how much nearer each group is to its own cluster than to the next."""
    belongs = members[:, None] == np.unique(members)
    if belongs.shape[1] < 2:
        return -1
    sums, sizes = between @ belongs, belongs.sum(0)
    company = sizes[belongs.argmax(1)] - 1
    own, nearest = sums[belongs] / company.clip(1), np.where(belongs, np.inf, sums / sizes).min(1)
    return float(np.mean((company > 0) * (nearest - own) / np.maximum(own, nearest).clip(1e-300)))
