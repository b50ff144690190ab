"""A topic's terms by probability, FREX, lift and relevance, and the topics on a map."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
lazy from scipy.stats import rankdata

from textmine_spark.kernels.assignments import mixture_entropies
from textmine_spark.options.findings import DescribeOptions
from textmine_spark.topics.model import LDAModel
from textmine_spark.topics.weights import TopicWeights

# stm's exclusivity looks at so many terms, and gives their exclusivity this weight against frequency.
_EXCLUSIVE_TERMS, _EXCLUSIVITY_WEIGHT = 10, 0.7


def term_table(model: LDAModel, options: DescribeOptions) -> pa.Table:
    """FREX and lift are stm's, and relevance is LDAvis's. A term with no weight in a topic is not listed."""
    weights, uses = model.weights, model.terms["n"].to_numpy()
    sums, squares, expected = np.zeros((3, weights.terms))
    for size, phi in zip(weights.sizes / weights.sizes.sum(), weights.rows(), strict=True):
        sums += phi
        squares += phi * phi
        expected += size * phi
    shrinkage, parts = _shrinkage(squares / sums**2, uses, model.k), []
    for topic, (phi, words) in enumerate(zip(weights.rows(), weights.top_words(weights.terms), strict=True)):
        exclusivity = shrinkage / model.k + (1 - shrinkage) * phi / sums
        own = phi[words]
        measures = {
            "probability": own,
            "frex": _frex(phi, exclusivity, options.frex_weight)[words],
            "lift": np.log(own * uses.sum() / uses[words]),
            "relevance": np.log(own) - (1 - options.relevance_weight) * np.log(expected[words]),
        }
        ranks = {
            f"{name}_rank": rankdata(-values, "ordinal").astype(np.int32) for name, values in measures.items()
        }
        kept = np.min(list(ranks.values()), axis=0) <= options.top_terms
        named = {"topic": np.full(kept.sum(), topic, np.int32), "term": model.terms["term"].take(words[kept])}
        parts.append(pa.table(named | {name: values[kept] for name, values in (measures | ranks).items()}))
    return pa.concat_tables(parts)


def exclusivities(weights: TopicWeights) -> Iterator[float]:
    """stm's, from 0 to 10."""
    sums = weights.term_sums()
    for phi, words in zip(weights.rows(), weights.top_words(_EXCLUSIVE_TERMS), strict=True):
        yield _frex(phi, phi / sums, 1 - _EXCLUSIVITY_WEIGHT)[words].sum()


def map_table(weights: TopicWeights) -> pa.Table:
    """LDAvis's map: classical scaling of the Jensen-Shannon divergences between the topics."""
    order = np.argsort(weights.topics, kind="stable")
    bounds = np.searchsorted(weights.topics[order], np.arange(weights.k + 1))
    entries = weights.words[order], weights.probabilities[order]
    mixed = mixture_entropies(bounds, *entries, weights.floors, weights.terms)
    squared = (mixed - (mixed.diagonal() + mixed.diagonal()[:, None]) / 2) ** 2
    centred = squared - squared.mean(0) - squared.mean(1)[:, None] + squared.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    axes = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    # An eigenvector's sign is arbitrary.
    x, y = (axes * np.where(axes[0] > 0, -1, 1)).T
    shares = weights.sizes / weights.sizes.sum()
    return pa.table({"topic": np.arange(weights.k, dtype=np.int32), "share": shares, "x": x, "y": y})


def _frex(phi: np.ndarray, exclusivity: np.ndarray, frequency_weight: float) -> np.ndarray:
    by_frequency, by_exclusivity = rankdata(phi) / len(phi), rankdata(exclusivity) / len(phi)
    return 1 / (frequency_weight / by_frequency + (1 - frequency_weight) / by_exclusivity)


def _shrinkage(squares: np.ndarray, uses: np.ndarray, k: int) -> np.ndarray:
    """James and Stein's, from the sum of each term's squared exclusivities. A rare term is shrunk most."""
    spread = (uses - 1) * (squares - 1 / k)
    return np.divide(1 - squares, spread, np.ones(len(uses)), where=spread > 0).clip(0, 1)
