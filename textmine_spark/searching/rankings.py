"""Ways to score documents. Each makes rows of documents and of queries, and a score is their product."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from textmine_spark.corpus.sums import ARRAYS, packed_result, totals_of
from textmine_spark.corpus.tokens import Batches, Tokens
from textmine_spark.corpus.units import document_units
from textmine_spark.corpus.vocabulary import TermIndex, build_vocabulary
from textmine_spark.corpus.weighting import count_matrix, per_entry, smooth_idf, unit_tf_idf, with_values
from textmine_spark.errors import InputError
from textmine_spark.options.terms import VocabularyOptions
from textmine_spark.progress import stage
from textmine_spark.searching.queries import Queries
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.model import LDAModel

# Lucene's defaults.
_K1, _B = 1.2, 0.75

type Rows = sparse.csr_array | np.ndarray


@dataclass
class Ranking:
    weigh: Callable[[TokenLists], Rows]
    queries: Rows


def by_bm25(tokens: Tokens, queries: Queries) -> Ranking:
    index = TermIndex(queries.lists.terms)

    def count(batches: Batches) -> list[np.ndarray]:
        holding, sizes = np.zeros(len(index.terms), np.int64), np.zeros(2, np.int64)
        for _, lists in batches:
            holding += np.bincount(count_matrix(lists, index).indices, minlength=len(holding))
            sizes += np.array([np.count_nonzero(lists.lengths), len(lists.codes)])
        return [holding, sizes]

    with stage("Counting terms", tokens.spark):
        holding, (documents, words) = totals_of(tokens.map(lambda own: packed_result(count(own)), ARRAYS))
    idf = np.log1p((documents - holding + 0.5) / (holding + 0.5)) * (holding > 0)
    asked = count_matrix(queries.lists, index)
    weigh = partial(_saturated, index, words / max(documents, 1))
    return Ranking(weigh, with_values(asked, asked.data * idf[asked.indices]))


def _saturated(index: TermIndex, usual_length: float, lists: TokenLists) -> Rows:
    counts = count_matrix(lists, index)
    damping = _K1 * (1 - _B + _B * per_entry(counts, lists.lengths) / usual_length)
    return with_values(counts, counts.data * (_K1 + 1) / (counts.data + damping))


def by_tf_idf(tokens: Tokens, queries: Queries) -> Ranking:
    vocabulary = build_vocabulary(document_units(tokens), VocabularyOptions())
    idf = smooth_idf(vocabulary.table["documents"].to_numpy(), vocabulary.units_with_tokens)
    weigh = partial(_unit_weights, TermIndex(vocabulary.terms), idf)
    return Ranking(weigh, weigh(queries.lists))


def _unit_weights(index: TermIndex, idf: np.ndarray, lists: TokenLists) -> Rows:
    return unit_tf_idf(count_matrix(lists, index), idf)


def by_topics(model: LDAModel, queries: Queries, theme: tuple[int, ...]) -> Ranking:
    """A `theme` is one more query, after the others."""
    if theme and max(theme) >= model.k:
        raise InputError(f"There is no topic {max(theme)}. They are numbered 0 to {model.k - 1}.")
    index, weights = TermIndex(model.terms["term"].combine_chunks()), model.weights
    # The prior would outweigh a few words, so a query's shares are the mean of its words' own.
    of_terms = sparse.csr_array((weights.weights, (weights.words, weights.topics)), (weights.terms, model.k))
    of_terms = with_values(of_terms, of_terms.data / per_entry(of_terms, of_terms.sum(axis=1)))
    shares = (count_matrix(queries.lists, index) @ of_terms).toarray()
    if (is_document := np.asarray(queries.ids.is_valid())).any():
        shares[is_document] = Inference(index, replace(weights)).share_rows(queries.lists)[1][is_document]
    if theme:
        shares = np.vstack([shares, np.isin(np.arange(model.k), theme)])
    return Ranking(partial(_unit_shares, Inference(index, replace(weights))), _of_length_one(shares))


def _unit_shares(inference: Inference, lists: TokenLists) -> Rows:
    return _of_length_one(inference.share_rows(lists)[1].astype(np.float64))


def _of_length_one(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300)
