"""Which topics come back when the model is fitted with other seeds."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from textmine_spark.findings.study import Study
from textmine_spark.options.text import TokenOptions
from textmine_spark.options.topics import TopicOptions
from textmine_spark.topics.lda import fit_topics
from textmine_spark.topics.model import LDAModel

log = logging.getLogger(__name__)

# Two topics with this cosine between their terms' weights read as one.
_SAME_TOPIC = 0.8


def stability(study: Study, refits: int) -> dict[str, np.ndarray]:
    settings = study.model.details["settings"]
    own = TopicOptions.model_fields.keys() - TokenOptions.model_fields.keys()
    options = TopicOptions.check({name: settings[name] for name in own & settings.keys()})
    cosines = []
    for number in range(1, refits + 1):
        log.info("Refit %d of %d", number, refits)
        other = fit_topics(study.tokens, options.model_copy(update={"seed": options.seed ^ number << 32}))
        cosines.append(matched_cosines(study.model, other))
    return {"stability": np.mean(np.array(cosines) >= _SAME_TOPIC, 0), "similarity": np.mean(cosines, 0)}


def matched_cosines(model: LDAModel, other: LDAModel) -> np.ndarray:
    """Each topic's cosine with its partner, where the topics are paired off as well as they can be."""
    terms = pc.unique(pa.chunked_array([*model.terms["term"].chunks, *other.terms["term"].chunks]))
    cosines = (_directions(model, terms) @ _directions(other, terms).T).toarray()
    return cosines[linear_sum_assignment(cosines, maximize=True)]


def _directions(model: LDAModel, terms: pa.Array) -> sparse.csr_array:
    weights, places = model.weights, pc.index_in(model.terms["term"], terms).to_numpy()
    lengths = np.sqrt(np.bincount(weights.topics, weights.weights**2))
    entries = weights.weights / lengths[weights.topics], (weights.topics, places[weights.words])
    return sparse.csr_array(entries, shape=(model.k, len(terms)))
