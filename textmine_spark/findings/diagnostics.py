"""MALLET's diagnostics of each topic."""

from functools import partial

import numpy as np
import pyarrow.compute as pc
from scipy.spatial.distance import jensenshannon
from scipy.special import xlogy

from textmine_spark.corpus.tokens import KEY, Batches
from textmine_spark.findings.study import Study
from textmine_spark.progress import stage
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.model import LDAModel

# The shares that MALLET counts documents at.
_SLIGHT, _CLEAR, _DOMINANT = 0.02, 0.3, 0.5
# Logarithms are summed as whole numbers of these, so that the order of summing cannot matter.
_PARTS = 2**16


def diagnostics(study: Study, top_words: list[np.ndarray], seed: int) -> dict[str, np.ndarray]:
    k, sizes = study.model.k, np.array(list(map(len, top_words)))
    cells = np.concatenate(top_words).astype(np.int64) * k + np.repeat(np.arange(k), sizes)
    with stage("Assigning tokens to topics", study.spark):
        by_topic, by_cell = study.totals(partial(_count, k, np.sort(cells), seed), [KEY])
    tokens, logs, holders, leads, slight, clear, dominant = by_topic.reshape(-1, k)
    uses, users = by_cell.reshape(2, -1)[:, np.argsort(np.argsort(cells))]
    tops = zip(*(np.split(counts, np.cumsum(sizes)[:-1]) for counts in (uses, users)), strict=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "tokens": tokens,
            "document_entropy": np.log(tokens) - logs / _PARTS / tokens,
            "rank_1_docs": leads / holders,
            "allocation_count": clear / holders,
            "allocation_ratio": dominant / slight,
            "token_doc_diff": np.array([jensenshannon(*counts) ** 2 for counts in tops]),
            **_of_terms(study.model, top_words),
        }


def _count(k: int, cells: np.ndarray, seed: int, inference: Inference, batches: Batches) -> list[np.ndarray]:
    """`cells` ascend, and each is a top word times k, plus its topic."""
    by_topic, by_cell = np.zeros((7, k), np.int64), np.zeros((2, len(cells)), np.int64)
    is_top = np.zeros(len(inference.index.terms), bool)
    is_top[cells // k] = True
    for (keys,), found in inference.over(batches):
        topics, owners, shares = found.draw_topics(keys, seed), found.owners, found.shares
        counts = np.bincount(owners * k + topics, minlength=shares.size).reshape(-1, k)
        holds = counts > 0
        rows, held = np.nonzero(holds)
        own = counts[rows, held]
        by_topic += [
            counts.sum(0),
            np.bincount(held, np.rint(xlogy(own, own) * _PARTS), k).astype(np.int64),
            holds.sum(0),
            np.bincount(counts.argmax(1), minlength=k),
            *((holds & (shares >= least)).sum(0) for least in (_SLIGHT, _CLEAR, _DOMINANT)),
        ]
        likely = np.flatnonzero(is_top[found.words])
        wanted = found.words[likely].astype(np.int64) * k + topics[likely]
        places = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
        matched = cells[places] == wanted
        pairs = np.unique(owners[likely[matched]] * len(cells) + places[matched])
        by_cell += [np.bincount(some, minlength=len(cells)) for some in (places[matched], pairs % len(cells))]
    return [by_topic, by_cell]


def _of_terms(model: LDAModel, top_words: list[np.ndarray]) -> dict[str, np.ndarray]:
    weights, uses = model.weights, model.terms["n"].to_numpy()
    chances, sums = weights.weights / weights.sizes[weights.topics], weights.term_sums()
    letters = pc.utf8_length(model.terms["term"]).to_numpy()

    def mean_of(values: np.ndarray) -> np.ndarray:
        return np.bincount(weights.topics, chances * values, model.k)

    def over_top(values: np.ndarray, words: np.ndarray) -> float:
        return values[words].sum() / np.float64(len(words))

    return {
        "word_length": np.array([over_top(letters, words) for words in top_words]),
        "uniform_dist": mean_of(np.log(chances * weights.terms)),
        "corpus_dist": mean_of(np.log(chances * uses.sum() / uses[weights.words])),
        "eff_num_words": 1 / mean_of(chances),
        "top_term_exclusivity": np.array(
            [over_top(phi / sums, words) for phi, words in zip(weights.rows(), top_words, strict=True)]
        ),
    }
