"""What a classifier sees of a document: tf-idf weights, or topic shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from textmine_spark.classifying.labelled import Labelled
from textmine_spark.corpus.vocabulary import Vocabulary, require_terms, within_limits
from textmine_spark.corpus.weighting import per_word, smooth_idf, unit_tf_idf
from textmine_spark.options.classifying import LearningOptions

_MANY_DOCUMENTS = 10_000


@dataclass
class Features:
    """The `columns` of the labelled documents' matrix that a model uses. Topic shares have no `idf`."""

    labelled: Labelled
    columns: np.ndarray
    idf: np.ndarray | None

    @classmethod
    def learnt_from(cls, labelled: Labelled, rows: np.ndarray, options: LearningOptions) -> Self:
        """No other row has a say in the vocabulary or its idf."""
        size = len(labelled.terms)
        if not pa.types.is_string(labelled.terms.type):
            return cls(labelled, np.arange(size), None)
        counts = labelled.matrix[rows]
        holding, uses = (np.bincount(counts.indices, own, size) for own in (None, counts.data))
        # The terms are in alphabetical order, so their numbers can stand for them.
        table = pa.table({"term": np.arange(size), "n": uses, "documents": holding})
        least = options.min_docs or (1 if len(rows) < _MANY_DOCUMENTS else 2)
        table = within_limits(table.filter(holding >= least), len(rows), options)
        columns = require_terms(Vocabulary(table, len(rows), len(rows))).terms.to_numpy()
        return cls(labelled, columns, smooth_idf(holding[columns], len(rows)))

    def of(self, rows: np.ndarray) -> sparse.csr_array:
        chosen = self.labelled.matrix[rows][:, self.columns].astype(np.float64)
        if self.idf is None:
            return chosen.sqrt()
        return unit_tf_idf(chosen, per_word(self.idf, self.labelled.terms.take(self.columns)))
