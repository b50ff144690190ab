"""The whole of `classify`: split, learn, test, and code the documents without a label."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame

from textmine_spark.classifying.labelled import Labelled, fetch_labelled, label_of
from textmine_spark.classifying.learning import Learnt, learn
from textmine_spark.classifying.model import ClassifierModel, predictions
from textmine_spark.classifying.notices import tell_of_copies, tell_of_rare_labels, tell_of_test
from textmine_spark.classifying.scorers import softmax
from textmine_spark.classifying.scores import Tested, score_tables
from textmine_spark.classifying.splits import Strata, own_split
from textmine_spark.corpus.columns import beside, find_column
from textmine_spark.corpus.models import fitted_settings
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.errors import InputError
from textmine_spark.options.classifying import ClassifyOptions, LearningOptions
from textmine_spark.options.steps import TransformOptions
from textmine_spark.progress import stage
from textmine_spark.status import NO_KNOWN_TERMS, OK
from textmine_spark.topics.model import LDAModel

log = logging.getLogger(__name__)

_RESULTS = ["predicted", "probability", "probabilities"]
_NEVER_HELD_OUT = -1


@dataclass
class Coded:
    model: ClassifierModel
    tables: dict[str, DataFrame | pa.Table]
    # Every document's `id` and `status`.
    statuses: DataFrame
    facts: dict[str, Any]


def fit_classifier(tokens: Tokens, options: LearningOptions) -> ClassifierModel:
    labelled = fetch_labelled(tokens, options.label, options.unit, None, None)
    with stage("Learning"):
        learnt = learn(labelled, np.arange(len(labelled.labels)), options)
    tell_of_rare_labels(labelled, learnt)
    return _model(learnt, tokens, options, None)


def classify_documents(tokens: Tokens, options: ClassifyOptions, topics: LDAModel | None) -> Coded:
    labelled = fetch_labelled(tokens, options.label, options.unit, options.split, topics)
    training, folds = _sides(labelled, options)
    with stage("Learning"):
        learnt = learn(labelled, np.flatnonzero(training), options)
    model, held_out = _model(learnt, tokens, options, topics), np.flatnonzero(folds != _NEVER_HELD_OUT)
    tested, has_result = _test(labelled, folds, learnt, options)
    scored = Tested(*(values[has_result] for values in vars(tested).values()))
    tell_of_rare_labels(labelled, learnt)
    tell_of_test(labelled, learnt, scored, options)
    tell_of_copies(labelled, training, folds)
    sides = pa.array(np.where(folds == _NEVER_HELD_OUT, "train", "test"), mask=~training & (folds < 0))
    split = {"fold": pa.array(folds, pa.int32(), mask=folds < 0)} if options.folds else {"side": sides}
    tables: dict[str, DataFrame | pa.Table] = {
        **(score_tables(scored, labelled.classes) if has_result.any() else {}),
        "classes": _class_table(labelled, learnt, scored),
        "terms": model.telling_terms_table(options.top_terms),
        "split": pa.table({"id": labelled.rows["id"], "label": labelled.rows["label"], **split}),
    }
    status = pa.array(np.where(has_result, OK, NO_KNOWN_TERMS), pa.string())
    results = predictions(
        tested.probabilities[:, learnt.classes], has_result, labelled.classes.take(learnt.classes)
    )
    names = ["id", "label", "status", *_RESULTS]
    own = pa.table([*labelled.rows.take(held_out).columns[:2], status, *results], names)
    tables["predictions"], statuses = _with_the_unlabelled(
        own, labelled.statuses, tokens, model, options.label
    )
    facts = {
        "labelled": len(labelled.statuses),
        "training": int(learnt.sizes.sum()),
        "tested": len(scored.labels),
        "features": len(learnt.features.columns),
        "regularization": learnt.regularization,
    }
    return Coded(model, tables, statuses, facts)


def _sides(labelled: Labelled, options: ClassifyOptions) -> tuple[np.ndarray, np.ndarray]:
    """Which documents the saved model learns from, and the fold in which each is held out."""
    units = labelled.rows["unit"].to_numpy()
    if options.split:
        training, test = own_split(labelled.rows["side"], options.split)
        if both := len(np.intersect1d(units[training], units[test])):
            log.warning("The split puts %s units on both sides, so the scores may be too high.", f"{both:,}")
        if neither := np.count_nonzero(~training & ~test):
            log.warning("%s labelled documents are on neither side, and are not used.", f"{neither:,}")
        return training, np.where(test, 0, _NEVER_HELD_OUT)
    strata = Strata(units, labelled.labels, options.seed)
    if not options.folds:
        test = strata.held_out(options.test_share)
        return ~test, np.where(test, 0, _NEVER_HELD_OUT)
    # A label with one unit could not be learnt while that is held out.
    testable = strata.size > 1
    if (count := len(np.unique(units[testable]))) < options.folds:
        raise InputError(
            f"{count} documents or units of labels with several are too few for {options.folds} folds."
        )
    folds = np.full(len(units), _NEVER_HELD_OUT)
    folds[testable] = Strata(units[testable], labelled.labels[testable], options.seed).folds(options.folds)
    return np.ones(len(units), bool), folds


def _test(
    labelled: Labelled, folds: np.ndarray, learnt: Learnt, options: ClassifyOptions
) -> tuple[Tested, np.ndarray]:
    """All held-out documents, and which of them have a term that their model knows."""
    held_out = np.flatnonzero(folds != _NEVER_HELD_OUT)
    probabilities = np.zeros((len(held_out), len(labelled.classes)), np.float32)
    majority, has_result = np.zeros(len(held_out), np.int64), np.zeros(len(held_out), bool)
    with stage("Testing") as progress:
        for fold in np.unique(folds[held_out]):
            places, others = np.flatnonzero(folds[held_out] == fold), np.flatnonzero(folds != fold)
            model = learn(labelled, others, options) if options.folds else learnt
            features = model.features.of(held_out[places])
            probabilities[np.ix_(places, model.classes)] = softmax(model.scorer.scores(features))
            majority[places], has_result[places] = model.majority, np.diff(features.indptr) > 0
            progress.report(fold + 1, options.folds or 1, "folds")
    return Tested(labelled.labels[held_out], probabilities, majority, folds[held_out]), has_result


def _model(
    learnt: Learnt, tokens: Tokens, options: LearningOptions, topics: LDAModel | None
) -> ClassifierModel:
    features = learnt.features
    classes = features.labelled.classes.take(learnt.classes)
    details = {
        "settings": fitted_settings(options, tokens)
        | {"model": None, "regularization": learnt.regularization},
        "classes": classes.to_pylist(),
        "label_type": str(classes.type),
    }
    if topics:
        details["settings"]["remove"] = topics.removes
        return ClassifierModel.of(
            learnt.scorer, topics.terms, topics.rules, details | {"topics": topics.details}
        )
    terms = pa.table({"term": features.labelled.terms.take(features.columns), "idf": features.idf})
    return ClassifierModel.of(learnt.scorer, terms, tokens.source.rules, details)


def _class_table(labelled: Labelled, learnt: Learnt, tested: Tested) -> pa.Table:
    size = len(labelled.classes)
    is_learnt = np.isin(np.arange(size), learnt.classes)
    return pa.table(
        {
            "label": labelled.classes,
            "index": pa.array(np.cumsum(is_learnt) - 1, pa.int32(), mask=~is_learnt),
            "training": learnt.sizes,
            "tested": np.bincount(tested.labels, minlength=size),
            **{name: pa.array(values, from_pandas=True) for name, values in tested.by_class().items()},
        }
    )


def _with_the_unlabelled(
    held_out: pa.Table, labelled: pa.Table, tokens: Tokens, model: ClassifierModel, name: str
) -> tuple[DataFrame, DataFrame]:
    """The predictions, and every document's status."""
    spark, documents = tokens.spark, tokens.documents
    unlabelled = documents.where(label_of(documents, name).isNull())
    with stage("Coding the documents without a label", spark):
        coded = model.results_for(Tokens(unlabelled, tokens.source), TransformOptions())
        coded = coded.select("id", "status", *_RESULTS).localCheckpoint(storageLevel=StorageLevel.DISK_ONLY)
    tested = spark.createDataFrame(held_out)
    results, label = (
        tested.unionByName(coded, allowMissingColumns=True),
        find_column(documents.columns, name, "label"),
    )
    others = (field for field in tokens.fields if field.name != label or field.name == "id")
    table = documents.select(beside(others, results.columns[1:])).join(results, "id")
    untested = spark.createDataFrame(labelled).join(tested, "id", "anti")
    return table, untested.unionByName(results.select("id", "status"))
