"""Documents as the rows of a sparse matrix, for the analyses that multiply them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from scipy import sparse

from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.kernels.bags import count_codes
from textmine_spark.text.token_lists import TokenLists


def count_matrix(lists: TokenLists, index: TermIndex) -> sparse.csr_array:
    """A column for each known term."""
    terms = len(index.terms)
    codes, counts, offsets = count_codes(*index.known(lists), terms)
    return sparse.csr_array((counts, codes, offsets), (len(lists.has_text), terms))


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def per_entry(matrix: sparse.csr_array, of_rows: np.ndarray) -> np.ndarray:
    return np.repeat(of_rows, np.diff(matrix.indptr))


def smooth_idf(holding: np.ndarray, documents: int) -> np.ndarray:
    return np.log((documents + 1) / (holding + 1)) + 1


def per_word(idf: np.ndarray, terms: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A run of words is rare only because it is long, and would drown out the single words."""
    return idf / np.sqrt(1 + np.asarray(pc.count_substring(terms, " ")))


def unit_tf_idf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    """scikit-learn's weights with `sublinear_tf`: (1 + ln n) times idf, in rows of length 1."""
    weights = (1 + np.log(counts.data)) * idf[counts.indices]
    lengths = np.sqrt(with_values(counts, weights * weights).sum(axis=1))
    return with_values(counts, weights / per_entry(counts, lengths))
