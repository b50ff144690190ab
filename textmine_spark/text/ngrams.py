"""Runs of neighbouring terms."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.kernels.bags import UNKNOWN


def ngrams_of(
    terms: pa.Array,
    codes: np.ndarray,
    linked: np.ndarray,
    sizes: Sequence[int],
    at_ends: np.ndarray | None = None,
) -> tuple[pa.Array, np.ndarray]:
    """The distinct n-grams, and for each word and size the code of the one that starts there, or UNKNOWN.

    A word whose code is UNKNOWN is in none. Only terms that are `at_ends` may come first and last.
    """
    may_end = np.append(np.ones(len(terms), bool) if at_ends is None else at_ends, False)
    follows = np.append(linked & (codes != UNKNOWN), False)
    starts = np.flatnonzero(may_end[codes])
    grams, gram_codes = terms, codes[starts]
    found, table = [terms[:0]], np.full((len(codes), len(sizes)), UNKNOWN, np.int32)
    for size in range(1, max(sizes) + 1):
        if size > 1:
            goes_on = follows[starts + size - 1]
            starts = starts[goes_on]
            pairs = gram_codes[goes_on].astype(np.int64) * len(terms) + codes[starts + size - 1]
            distinct = pa.array(pairs).dictionary_encode()
            earlier, last = np.divmod(distinct.dictionary.to_numpy(), max(len(terms), 1))
            grams = pc.binary_join_element_wise(grams.take(earlier), terms.take(last), " ")
            gram_codes = distinct.indices.to_numpy()
        if size in sizes:
            is_whole = may_end[codes[starts + size - 1]]
            is_used = np.bincount(gram_codes[is_whole], minlength=len(grams)) > 0
            numbers = np.cumsum(is_used) - 1 + sum(map(len, found))
            table[starts[is_whole], sizes.index(size)] = numbers[gram_codes[is_whole]]
            found.append(grams.filter(is_used))
    return pa.concat_arrays(found), table
