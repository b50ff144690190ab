"""Fitting a classifier, and tuning it by validation within the training side."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from textmine_spark.classifying.features import Features
from textmine_spark.classifying.labelled import Labelled
from textmine_spark.classifying.machines import fit_machines
from textmine_spark.classifying.scaling import Scaling, fit_scaling
from textmine_spark.classifying.scorers import Linear, Scorer, Tree, softmax
from textmine_spark.classifying.scores import hand_till_auc
from textmine_spark.classifying.splits import Strata
from textmine_spark.errors import InputError
from textmine_spark.options.classifying import LearningOptions
from textmine_spark.topics.resources import free_memory

# From the simplest model on. The second serves where there is too little to validate on.
_CANDIDATES = {"linear": (4, 1, 0.25), "naive-bayes": (1, 0.1, 0.01, 0.001), "tree": (16, 4, 1)}
_FOLDS = 3
# So many validation documents are enough, and no further fold is fitted.
_ENOUGH = 5000
_BYTES_PER_WEIGHT = 40


@dataclass
class Learnt:
    features: Features
    # The places, among all labels, of those that the training side has.
    classes: np.ndarray
    scorer: Scorer
    regularization: float
    # The commonest label on the training side.
    majority: int
    # The documents of each of all labels that it learnt from.
    sizes: np.ndarray


def learn(labelled: Labelled, rows: np.ndarray, options: LearningOptions) -> Learnt:
    majority = int(np.bincount(labelled.labels[rows]).argmax())
    if options.balance == "downsample":
        rows = _downsampled(labelled, rows, options.seed)
    classes, labels = np.unique(labelled.labels[rows], return_inverse=True)
    if len(classes) < 2:
        only = labelled.classes[classes[0]]
        raise InputError(f"Learning needs two labels, and the training documents have only '{only}'.")
    features = Features.learnt_from(labelled, rows, options)
    if len(features.columns) * len(classes) * _BYTES_PER_WEIGHT > free_memory():
        raise InputError(
            f"{len(classes):,} labels by {len(features.columns):,} terms do not fit in the driver's memory. "
            "Lower max_terms."
        )
    regularization, scaling = _tuned(labelled, rows, labels, options)
    scorer = _fit(features.of(rows), labels, regularization, options)
    if isinstance(scorer, Linear):
        scorer = scaling.applied_to(scorer)
    return Learnt(
        features,
        classes,
        scorer,
        regularization,
        majority,
        np.bincount(labelled.labels[rows], minlength=len(labelled.classes)),
    )


def _downsampled(labelled: Labelled, rows: np.ndarray, seed: int) -> np.ndarray:
    strata = Strata(np.arange(len(rows)), labelled.labels[rows], seed)
    rarest = strata.size.argmin()
    if (size := strata.size[rarest]) < _FOLDS <= strata.size.max():
        label = labelled.classes[labelled.labels[rows[rarest]]]
        raise InputError(
            f"Downsampling would leave each label only the {size} of '{label}'. Balance by weights."
        )
    return rows[strata.rank < size]


def _tuned(
    labelled: Labelled, rows: np.ndarray, labels: np.ndarray, options: LearningOptions
) -> tuple[float, Scaling]:
    """The regularization with the highest AUC, and what calibrates its margins."""
    candidates = [options.regularization] if options.regularization else _CANDIDATES[options.method]
    if not (folds := _validation_folds(labelled, rows, labels, options)):
        return candidates[min(1, len(candidates) - 1)], Scaling()
    truth, judged = np.concatenate([labels[held] for held, *_ in folds]), []
    for candidate in candidates:
        margins = [
            _fit(training, labels[~held], candidate, options).margins(validation)
            for held, training, validation in folds
        ]
        judged.append(_judged(np.vstack(margins, dtype=np.float64), truth, options))
        # Past the peak, weaker regularization only overfits, and takes longest.
        if len(judged) > 1 and judged[-1][0] < judged[-2][0]:
            break
    best = int(np.argmax([auc for auc, _ in judged]))
    return candidates[best], judged[best][1]


def _validation_folds(
    labelled: Labelled, rows: np.ndarray, labels: np.ndarray, options: LearningOptions
) -> list[tuple[np.ndarray, sparse.csr_array, sparse.csr_array]]:
    """Which rows each holds out, and the features of the others and of those."""
    strata = Strata(labelled.rows["unit"].to_numpy()[rows], labels, ~options.seed)
    numbers, folds, validated = strata.folds(_FOLDS), [], 0
    for fold in range(_FOLDS):
        held = (numbers == fold) & (strata.size > 1)
        # A label that would be left without training documents keeps their units.
        lacking = np.bincount(labels[~held], minlength=labels.max() + 1) == 0
        held &= ~np.isin(strata.place, strata.place[lacking[labels]])
        if validated >= _ENOUGH or not held.any():
            continue
        # Limits that suit the whole training side may leave nothing of a part.
        with suppress(InputError):
            features = Features.learnt_from(labelled, rows[~held], options)
            folds.append((held, features.of(rows[~held]), features.of(rows[held])))
            validated += int(held.sum())
    return folds


def _judged(margins: np.ndarray, truth: np.ndarray, options: LearningOptions) -> tuple[float, Scaling]:
    if options.method == "tree":
        return hand_till_auc(truth, softmax(margins)), Scaling()
    scaling = fit_scaling(margins, truth, _weights(truth, options))
    return hand_till_auc(
        truth, softmax(special.log_expit(margins * scaling.slopes + scaling.shifts))
    ), scaling


def _weights(labels: np.ndarray, options: LearningOptions) -> np.ndarray | None:
    return compute_sample_weight("balanced", labels) if options.balance == "weights" else None


def _fit(features: sparse.csr_array, labels: np.ndarray, strength: float, options: LearningOptions) -> Scorer:
    examples, seed = (features, labels, _weights(labels, options)), options.seed % 2**32
    if options.method == "tree":
        learner = DecisionTreeClassifier(min_samples_leaf=max(round(strength), 1), random_state=seed)
        tree = learner.fit(*examples).tree_
        counts = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
        return Tree(tree.feature, tree.threshold, tree.children_left, tree.children_right, counts)
    if options.method == "naive-bayes":
        bayes = MultinomialNB(alpha=strength).fit(*examples)
        weights, bias = (own - own.mean(axis=0) for own in (bayes.feature_log_prob_, bayes.class_log_prior_))
    else:
        weights, bias = fit_machines(*examples, 1 / strength, seed)
    if len(weights) == 1:
        weights, bias = np.vstack([-weights, weights]), np.hstack([-bias, bias])
    return Linear(np.ascontiguousarray(weights.T, np.float32), bias.astype(np.float32))
