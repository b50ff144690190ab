"""Starting a fit from an earlier model, whose topics keep their numbers."""

import logging

import numpy as np

from textmine_spark.corpus.vocabulary import TermIndex, Vocabulary
from textmine_spark.errors import InputError, SettingsError
from textmine_spark.options.topics import TopicOptions
from textmine_spark.topics.estimate import Estimate
from textmine_spark.topics.gibbs.counts import count_type
from textmine_spark.topics.model import LDAModel

log = logging.getLogger(__name__)

_LEAST_KNOWN, _USUALLY_KNOWN = 0.1, 0.7


def continuing(earlier: LDAModel, options: TopicOptions) -> TopicOptions:
    """With the earlier model's k and alpha, unless others are given."""
    given = options.model_dump(exclude_unset=True)
    if given.get("k", earlier.k) != earlier.k:
        raise SettingsError(f"The model to start from has {earlier.k} topics, so k cannot be {options.k}.")
    alpha = {} if options.alpha or options.alpha_sum else {"alpha": earlier.alpha}
    return TopicOptions.check(given | {"k": earlier.k} | alpha)


def guide_from(earlier: LDAModel, vocabulary: Vocabulary) -> Estimate:
    """Each term's tokens, shared out among the topics as they were in the earlier model."""
    weights, counts = earlier.weights, vocabulary.table["n"].to_numpy()
    words = TermIndex(vocabulary.terms).numbers(earlier.terms["term"].combine_chunks())[weights.words]
    known = words >= 0
    words, topics, own = words[known], weights.topics[known], weights.weights[known]
    totals = np.bincount(words, own, len(counts))
    if (share := counts[totals > 0].sum() / counts.sum()) < _USUALLY_KNOWN:
        told = f"The model to start from knows {share:.0%} of the tokens. Cut the text by the same options."
        if share < _LEAST_KNOWN:
            raise InputError(told)
        log.warning("%s", told)
    cells: np.ndarray = np.zeros((len(counts), earlier.k), count_type(counts.max()))
    # Rounded down, so that no term is in more topics than it has tokens. Its main topic takes the rest.
    cells[words, topics] = own / totals[words] * counts[words]
    order = np.lexsort((topics, -own, words))
    main = order[np.diff(words[order], prepend=-1) > 0]
    cells[words[main], topics[main]] += (counts - cells.sum(axis=1))[words[main]]
    return Estimate(cells, 1, weights.alpha, weights.beta, {})
