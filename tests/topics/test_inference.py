import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.topics.inference import Inference
from textmine_spark.topics.weights import TopicWeights

TERMS = 200


def inference_of(k, alpha):
    """Each term has a home topic, and some weight in a second."""
    random = np.random.default_rng(k)
    words = np.arange(TERMS).repeat(2)
    topics = (words + np.tile([0, 1], TERMS)) % k
    weights = random.uniform(1, 2, 2 * TERMS) * np.tile([50, 3], TERMS)
    index = TermIndex(pa.array(map(str, range(TERMS))))
    return Inference(index, TopicWeights(words, topics, weights, TERMS, np.full(k, alpha, np.float32), 0.1))


def token_by_token(phi, alpha):
    """CVB0 as published, in double precision."""
    own = np.zeros_like(phi)
    for _ in range(100):
        for token, row in enumerate(phi):
            weights = (own.sum(axis=0) - own[token] + alpha) * row
            own[token] = weights / weights.sum()
    return (own.sum(axis=0) + alpha) / (len(own) + alpha * phi.shape[1])


@pytest.mark.parametrize("k", [2, 16, 37])
@pytest.mark.parametrize("length", [1, 2, 3, 9, 17, 40, 150])
def test_shares_equal_the_published_method(k, length):
    inference, words = inference_of(k, 0.5), np.random.default_rng(length).integers(TERMS, size=length)
    [found] = inference.shares_of(words.astype(np.int32), np.array([0, length]))
    expected = token_by_token(inference.phi[words, :k].astype(float), 0.5)
    assert found == pytest.approx(expected, abs=0.005)


@given(
    st.lists(st.lists(st.integers(0, TERMS - 1), min_size=1, max_size=50), min_size=2, max_size=4),
    st.sampled_from([1e-6, 0.01, 5]),
)
def test_shares_do_not_depend_on_the_documents_before(documents, alpha):
    inference = inference_of(20, alpha)

    def shares(some):
        return inference.shares_of(np.concatenate(some, dtype=np.int32), np.cumsum([0, *map(len, some)]))

    together = shares(documents)
    assert together[-1].tobytes() == shares(documents[-1:]).tobytes()
    assert together.min() > 0
    assert together.sum(axis=1) == pytest.approx(1, abs=1e-5)
