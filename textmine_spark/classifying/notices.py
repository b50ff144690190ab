"""What a user should know before trusting a classifier or its scores."""

import logging

import numpy as np

from textmine_spark.classifying.labelled import Labelled
from textmine_spark.classifying.learning import Learnt
from textmine_spark.classifying.scores import Tested
from textmine_spark.errors import some_of
from textmine_spark.options.classifying import ClassifyOptions

log = logging.getLogger(__name__)

_RARE = 5


def tell_of_rare_labels(labelled: Labelled, learnt: Learnt) -> None:
    is_rare = (learnt.sizes > 0) & (learnt.sizes < _RARE)
    _name(labelled, is_rare, f"Labels with fewer than {_RARE} training documents are hard to learn")


def tell_of_test(labelled: Labelled, learnt: Learnt, tested: Tested, options: ClassifyOptions) -> None:
    is_tested = np.isin(np.arange(len(labelled.classes)), tested.labels)
    if not is_tested.any():
        if options.test_share:
            log.warning("There are no scores, because no document with a known term could be held out.")
        return
    _name(labelled, is_tested & (learnt.sizes == 0), "Labels that no training document has count as errors")
    _name(labelled, ~is_tested, "Labels that no tested document has are not in the AUC")
    folds_with = np.bincount(np.unique([tested.labels, tested.folds], axis=1)[0], minlength=len(is_tested))
    is_lacking = is_tested & (folds_with < len(np.unique(tested.folds)))
    _name(labelled, is_lacking, "Some folds lack these labels, which makes their macro F1 too low")


def tell_of_copies(labelled: Labelled, training: np.ndarray, folds: np.ndarray) -> None:
    texts, copies = labelled.rows["text"].to_numpy(), 0
    for fold in np.unique(folds[folds >= 0]):
        copies += int(np.isin(texts[folds == fold], texts[training & (folds != fold)]).sum())
    if copies:
        log.warning(
            "%s tested documents have the same text as a training one. If new documents will not, the scores "
            "are too high; see the option 'drop_duplicates'.",
            f"{copies:,}",
        )


def _name(labelled: Labelled, chosen: np.ndarray, notice: str) -> None:
    if names := labelled.classes.filter(chosen).to_pylist():
        log.warning("%s: %s.", notice, some_of(f"'{name}'" for name in names))
