"""Splits, metrics and features, without Spark."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from textmine_spark.classifying import scores
from textmine_spark.classifying.learning import _fit
from textmine_spark.classifying.machines import fit_machines
from textmine_spark.classifying.splits import Strata
from textmine_spark.options.classifying import LearningOptions
from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.known_grams import KnownGrams
from textmine_spark.text.rules import TextRules
from textmine_spark.text.tokenizer import split_words

SEEDS = st.integers(0, 2**32)


@given(SEEDS, st.integers(3, 6))
def test_metrics_are_scikit_learns_ties_included(seed, classes):
    draw = np.random.default_rng(seed)
    labels = np.append(np.arange(classes), draw.integers(0, classes, 30))
    chances = draw.multinomial(8, np.full(classes, 1 / classes), len(labels)) / 8
    said = chances.argmax(1)
    assert scores.Tested(labels, chances, labels * 0, labels * 0).metrics() == pytest.approx(
        [
            metrics.accuracy_score(labels, said),
            metrics.f1_score(labels, said, average="macro"),
            metrics.roc_auc_score(labels, chances, multi_class="ovo"),
            np.mean(labels == 0),
        ]
    )


def test_the_auc_passes_over_labels_that_do_not_occur():
    chances = np.array([[0.5, 0.4, 0.1], [0.2, 0.2, 0.6], [0.3, 0.0, 0.7]])
    # Label 0 wins one of its two pairs, and label 2 both.
    assert scores.hand_till_auc(np.array([0, 0, 2]), chances) == 0.75
    assert np.isnan(scores.hand_till_auc(np.array([1, 1, 1]), chances))


@given(SEEDS, st.lists(st.integers(0, 20), min_size=1, max_size=80), st.floats(0.01, 0.99))
def test_a_split_keeps_units_whole_and_ignores_the_order_of_rows(seed, units, share):
    units = np.array(units)
    labels, order = units % 3, np.random.default_rng(seed).permutation(len(units))
    strata = Strata(units, labels, seed)
    test = strata.held_out(share)
    assert not set(units[test]) & set(units[~test])
    assert set(labels[~test]) == set(labels)
    assert Strata(units[order], labels[order], seed).held_out(share).tolist() == test[order].tolist()
    sizes = [len(set(units[strata.folds(4) == fold])) for fold in range(4)]
    assert sum(sizes) == len(set(units))
    assert max(sizes) - min(sizes) <= 1


def test_a_stored_tree_predicts_as_scikit_learns():
    draw = np.random.default_rng(1)
    features = sparse.random_array((400, 12), density=0.4, format="csr", rng=draw)
    labels = features[:, :3].toarray().argmax(1)
    own = _fit(features[:300], labels[:300], 1, LearningOptions(label="x", method="tree"))
    peer = DecisionTreeClassifier(random_state=1).fit(features[:300], labels[:300])
    assert own.scores(features).argmax(1).tolist() == peer.predict(features).tolist()


@given(
    st.lists(st.lists(st.sampled_from(["tea", "Jam,", "bun.", "the", "oak"])).map(" ".join), min_size=1),
    st.sampled_from([(1, 2), (2,), (1, 3), (2, 3, 5)]),
    st.integers(1, 3),
)
def test_known_ngrams_are_found_as_all_are(texts, sizes, one_in):
    rules = TextRules.from_options(TokenizeOptions(ngrams=sizes))
    spelled = split_words(pa.array(texts), rules).to_arrow().to_pylist()
    vocabulary = sorted({"elm ash", *(gram for grams in spelled for gram in grams)})[::one_in]
    found = split_words(pa.array(texts), rules, known=KnownGrams(pa.array(vocabulary))).to_arrow().to_pylist()
    assert found == [[gram if gram in vocabulary else "" for gram in grams] for grams in spelled]


@pytest.mark.parametrize(("classes", "cost", "is_weighted"), [(3, 0.25, False), (5, 4, True), (20, 1, False)])
def test_the_machines_are_liblinears(classes, cost, is_weighted):
    draw = np.random.default_rng(classes)
    features = sparse.random_array((200, 300), density=0.03, format="csr", rng=draw)
    labels, importance = np.arange(200) % classes, draw.uniform(0.2, 3, 200) if is_weighted else None
    peer = LinearSVC(C=cost, tol=1e-8, max_iter=10**5).fit(features, labels, importance)
    weights, biases = fit_machines(features, labels, importance, cost, 1)
    assert weights == pytest.approx(peer.coef_, abs=0.01)
    assert biases == pytest.approx(peer.intercept_, abs=0.01)
