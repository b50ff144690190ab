"""tf-idf weights, and the model that holds a vocabulary's idf."""

import logging
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, LongType, StringType, StructField

from textmine_spark.corpus.estimators import OptionsEstimator
from textmine_spark.corpus.models import TokenModel, fitted_settings
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import KeptTokens, Tokens
from textmine_spark.corpus.units import Units, units_by
from textmine_spark.corpus.vocabulary import TermIndex, Vocabulary, build_vocabulary, require_terms
from textmine_spark.kernels.bags import UNKNOWN
from textmine_spark.options.base import takes
from textmine_spark.options.steps import TransformOptions
from textmine_spark.options.terms import TfIdfOptions
from textmine_spark.storage.computed import Computed
from textmine_spark.text.token_lists import Bags

log = logging.getLogger(__name__)

_RESULTS = [
    StructField("term", StringType()),
    StructField("n", LongType()),
    *(StructField(name, DoubleType()) for name in ("tf", "idf", "tf_idf")),
]


class TfIdfModel(TokenModel):
    """A vocabulary with its idf. `transform` gives the weights of the terms that it knows."""

    kind = "tf-idf"

    def results_for(self, tokens: Tokens, options: TransformOptions) -> DataFrame:
        return self.weights_for(tokens, options).frame()

    def weights_for(self, tokens: Tokens, options: TransformOptions) -> Computed:
        return self.weights_of(units_by(tokens, options.by or self.details["settings"]["by"]), tokens)

    def weights_of(self, units: Units, tokens: Tokens) -> Computed:
        formula, index = self.details["settings"]["formula"], TermIndex(self.terms["term"].combine_chunks())
        shared = tokens.spark.sparkContext.broadcast((index, self.terms["idf"].to_numpy()))
        return units.computed(lambda keys, bags: weigh(keys, bags, *shared.value, formula), _RESULTS)


class TfIdf(OptionsEstimator, options=TfIdfOptions):
    """Learn a vocabulary and its idf, to weigh other documents with."""

    def _fit(self, dataset: DataFrame) -> TfIdfModel:
        options = self._options()
        tokens = tokens_of(dataset, options)
        return fit_tf_idf(units_by(tokens, options.by), tokens, options)


@takes(TfIdfOptions)
def tf_idf(documents: DataFrame, **options: Any) -> DataFrame:
    """Weigh each term. Returns `id` or the `by` columns, `term`, `n`, `tf`, `idf` and `tf_idf`."""
    checked = TfIdfOptions.check(options)
    tokens = tokens_of(documents, checked)
    units = units_by(tokens if checked.by else KeptTokens(tokens), checked.by)
    return fit_tf_idf(units, tokens, checked).weights_of(units, tokens).frame()


def fit_tf_idf(units: Units, tokens: Tokens, options: TfIdfOptions) -> TfIdfModel:
    vocabulary = require_terms(build_vocabulary(units, options))
    idf = _idf(vocabulary, options.formula)
    if not idf.any():
        unit, count = "document" if "id" in units.names else "group", vocabulary.units_with_tokens
        cause = f"there is only one {unit}" if count == 1 else f"every term is in all {count:,} {unit}s"
        log.warning("Every tf-idf weight is 0, because %s: idf is the logarithm of 1.", cause)
    details = {"settings": fitted_settings(options, tokens), "units": vocabulary.units_with_tokens}
    return TfIdfModel(vocabulary.table.append_column("idf", [idf]), tokens.source.rules, details)


def _idf(vocabulary: Vocabulary, formula: str) -> np.ndarray:
    holding = vocabulary.table["documents"].to_numpy()
    if formula in ("tidytext", "base10"):
        return (np.log if formula == "tidytext" else np.log10)(vocabulary.units_with_tokens / holding)
    return np.log((vocabulary.units + 1) / (holding + 1)) + (formula == "sklearn")


def weigh(keys: list[pa.Array], bags: Bags, index: TermIndex, idfs: np.ndarray, formula: str) -> list[Any]:
    """The keys, and the columns of `_RESULTS`."""
    owners, codes, counts, numbers = bags.owners, bags.codes, bags.counts, index.numbers(bags.terms)
    if (numbers == UNKNOWN).any():
        known = numbers[codes] != UNKNOWN
        owners, codes, counts = owners[known], codes[known], counts[known]
    tf = counts / bags.sizes[owners] if formula in ("tidytext", "base10") else counts.astype(np.float64)
    idf = idfs[numbers][codes]
    weights = tf * idf
    if formula == "sklearn":
        weights /= np.sqrt(np.bincount(owners, weights * weights))[owners]
    terms = pa.DictionaryArray.from_arrays(codes, bags.terms, safe=False)
    return [*(key.take(owners) for key in keys), terms, counts, tf, idf, weights]
