"""Stratified splits that keep each unit whole, and depend only on the seed and the units' names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from textmine_spark.errors import InputError, some_of
from textmine_spark.kernels.draws import shuffled_keys

_TRAINING, _TEST = ["train", "training"], ["test", "testing"]


class Strata:
    """A unit belongs to the stratum of its commonest label, and has a random `rank` there."""

    def __init__(self, units: np.ndarray, labels: np.ndarray, seed: int) -> None:
        names, unit_of = np.unique(units, return_inverse=True)
        uses = sparse.csr_array((np.ones(len(units)), (unit_of, labels))).tocoo()
        # SciPy's own argmax takes a row at a time.
        order = np.lexsort((uses.col, -uses.data, uses.row))
        stratum = uses.col[order[np.diff(uses.row[order], prepend=-1) > 0]]
        place = np.argsort(np.lexsort((shuffled_keys(names, seed), stratum)))
        sizes = np.bincount(stratum)
        self.units = len(names)
        # All three have a value for each document.
        self.place, self.size = place[unit_of], sizes[stratum][unit_of]
        self.rank = (place - (np.cumsum(sizes) - sizes)[stratum])[unit_of]

    def held_out(self, share: float) -> np.ndarray:
        """At least one unit of each stratum, and never all: so none of a stratum of one."""
        return self.rank < np.minimum(np.maximum(np.rint(share * self.size), share > 0), self.size - 1)

    def folds(self, count: int) -> np.ndarray:
        return self.place % count


def own_split(sides: pa.ChunkedArray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are for training, and which for the test."""
    if others := [
        f"'{side}'" for side in sides.unique().to_pylist() if side not in (*_TRAINING, *_TEST, None)
    ]:
        raise InputError(f"The column '{name}' may hold train, test or nothing, but holds {some_of(others)}.")
    training, test = (pc.is_in(sides, pa.array(names)).to_numpy() for names in (_TRAINING, _TEST))
    if not training.any():
        raise InputError(f"No labelled document has 'train' in the column '{name}'.")
    return training, test
