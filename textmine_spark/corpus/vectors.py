"""Documents' term counts as Spark ML's sparse vectors."""

import numpy as np
import pyarrow as pa

from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.text.token_lists import TokenLists


def count_vectors(lists: TokenLists, index: TermIndex) -> tuple[pa.Array, np.ndarray]:
    """The vectors, and each one's number of known tokens."""
    (codes, offsets), size, rows = index.known(lists), len(index.terms), len(lists.has_text)
    cells, counts = np.unique(np.repeat(np.arange(rows), np.diff(offsets)) * size + codes, return_counts=True)
    bounds = np.searchsorted(cells, np.arange(rows + 1) * size).astype(np.int32)
    # VectorUDT's own layout, in which the type 0 is sparse.
    parts = {
        "type": np.zeros(rows, np.int8),
        "size": np.full(rows, size, np.int32),
        "indices": pa.ListArray.from_arrays(bounds, (cells % size).astype(np.int32)),
        "values": pa.ListArray.from_arrays(bounds, counts.astype(np.float64)),
    }
    return pa.StructArray.from_arrays(list(parts.values()), list(parts)), np.diff(offsets)
