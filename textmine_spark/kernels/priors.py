"""Fitting Dirichlet priors to histograms of counts, by Minka's fixed-point iteration.

A histogram's bins are exact below 256 and keep eight significant bits above, so its size does not
depend on the longest document.
"""

import math
from typing import Any

import numpy as np

from textmine_spark.kernels.compiler import bare_kernel, inlined, kernel

_EXACT = 256
_PER_DOUBLING = _EXACT // 2
BINS = _EXACT + 32 * _PER_DOUBLING


@inlined
def _bin_of(count: Any) -> int:
    doublings = 0
    while count >> doublings >= _EXACT:
        doublings += 1
    return doublings * _PER_DOUBLING + (count >> doublings)


@inlined
def _middle_of(bin_number: int) -> float:
    doublings = max(bin_number // _PER_DOUBLING - 1, 0)
    return ((bin_number - doublings * _PER_DOUBLING) << doublings) + ((1 << doublings) - 1) / 2


@bare_kernel
def tally_counts(counts: np.ndarray, histogram: np.ndarray) -> None:
    for count in counts:
        if count:
            histogram[_bin_of(np.int64(count))] += 1


@kernel
def tally_documents(offsets: np.ndarray, topics: np.ndarray, histogram: np.ndarray) -> None:
    """Add to `histogram[bin, k]` the documents' counts of topic k; the last column takes their lengths."""
    counts = np.zeros(histogram.shape[1], np.int64)
    for document in range(len(offsets) - 1):
        tokens = topics[offsets[document] : offsets[document + 1]]
        for topic in tokens:
            counts[topic] += 1
        # A topic's later tokens land in bin 0, which nothing reads.
        for topic in tokens:
            histogram[_bin_of(counts[topic]), topic] += 1
            counts[topic] = 0
        histogram[_bin_of(len(tokens)), -1] += 1


@inlined
def _digamma(x: float) -> float:
    shift = 0.0
    while x < 8:
        shift += 1 / x
        x += 1
    square = 1 / (x * x)
    return math.log(x) - 0.5 / x - square * (1 / 12 - square * (1 / 120 - square / 252)) - shift


@bare_kernel
def log_normalizers(lengths: np.ndarray, alpha_sum: float) -> float:
    """Sum log(the document's other tokens + alpha_sum) over all tokens, from a histogram of lengths."""
    total = 0.0
    for bin_number in range(1, len(lengths)):
        if lengths[bin_number]:
            length = _middle_of(bin_number)
            total += lengths[bin_number] * length * math.log(length - 1 + alpha_sum)
    return total


@bare_kernel
def digamma_gain(histogram: np.ndarray, prior: float) -> float:
    """The sum of digamma(n + prior) - digamma(prior) over the counts n in a histogram."""
    gain, base = 0.0, _digamma(prior)
    for bin_number in range(1, len(histogram)):
        if histogram[bin_number]:
            gain += histogram[bin_number] * (_digamma(_middle_of(bin_number) + prior) - base)
    return gain
