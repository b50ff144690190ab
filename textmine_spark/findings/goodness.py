"""How well a model predicts words: held-out perplexity, and the dispersion of its residuals."""

import math
from functools import partial

import numpy as np

from textmine_spark.corpus.tokens import KEY, Batches
from textmine_spark.findings.study import Study
from textmine_spark.kernels.assignments import are_drawn, token_probabilities
from textmine_spark.kernels.bags import count_codes, take_lists
from textmine_spark.progress import stage
from textmine_spark.topics.held_out import passages, without_passages
from textmine_spark.topics.inference import Inference

# Logarithms are summed as whole numbers of these, so that the order of summing cannot matter.
_PARTS = 2**20
# Residuals have a cell for each document and term, so a large corpus is sampled.
_DOCUMENTS_SAMPLED, _CELLS_AT_ONCE = 2000, 2**22
# stm counts a cell as an observation where it expects more than this.
_LEAST_EXPECTED = 0.01


def perplexity(study: Study, share: float) -> tuple[float | None, int]:
    """On that share of the passages, and the number of tokens scored."""
    with stage("Measuring perplexity", study.spark):
        logs, tokens = study.totals(partial(_complete, share), [KEY])[0].tolist()
    return math.exp(-logs / _PARTS / tokens) if tokens else None, tokens


def _complete(share: float, inference: Inference, batches: Batches) -> list[np.ndarray]:
    """A passage's first, third and further odd tokens give its shares, and the others are scored."""
    sums = np.zeros(2, np.int64)
    for (keys,), lists in batches:
        for _, part in passages(keys.to_numpy(), lists, share).numbered_slices():
            words, offsets = inference.index.known(part)
            words, offsets = take_lists(words, offsets, np.flatnonzero(np.diff(offsets) > 1))
            lengths = np.diff(offsets)
            is_scored = (np.arange(len(words)) - np.repeat(offsets[:-1], lengths)) % 2 == 1
            scored = np.append(0, np.cumsum(lengths // 2))
            shares = inference.shares_of(words[~is_scored], offsets - scored)
            chances = token_probabilities(words[is_scored], scored, inference.phi, shares)
            sums += np.array([np.rint(np.log(chances) * _PARTS).astype(np.int64).sum(), len(chances)])
    return [sums]


def dispersion(study: Study, held_out: float) -> float | None:
    """Taddy's, as stm's `checkResiduals` has it. None with more parameters than observations."""
    documents, k, terms = study.tokens.documents_with_tokens, study.model.k, len(study.model.terms)
    share = min(_DOCUMENTS_SAMPLED / documents, 1)
    with stage("Measuring residuals", study.spark):
        squares, cells, modelled = study.totals(partial(_residuals, k, share, held_out), [KEY])[0] / share
    freedom = cells - terms - modelled * (k - 1) - k * (terms - 1)
    return round(squares / freedom, 6) if freedom > 0 else None


def _residuals(
    k: int, share: float, held_out: float, inference: Inference, batches: Batches
) -> list[np.ndarray]:
    sums, phi = np.zeros(3), inference.phi[:, :k]
    for (column,), lists in batches:
        keys = column.to_numpy()
        words, offsets = inference.index.known(without_passages(keys, lists, held_out))
        chosen = np.flatnonzero(are_drawn(keys, np.full(len(keys), -1), share) & (np.diff(offsets) > 0))
        for rows in np.array_split(chosen, len(chosen) * len(phi) // _CELLS_AT_ONCE + 1):
            own, bounds = take_lists(words, offsets, rows)
            chances = (inference.shares_of(own, bounds) @ phi.T).astype(np.float64)
            distinct, counts, starts = count_codes(own, bounds, len(phi))
            expected = chances * np.diff(bounds)[:, None]
            residuals = -expected
            residuals[np.repeat(np.arange(len(rows)), np.diff(starts)), distinct] += counts
            squares = (residuals**2 / (expected * (1 - chances))).sum()
            sums += np.array([squares, np.count_nonzero(expected > _LEAST_EXPECTED), len(rows)])
    return [sums]
