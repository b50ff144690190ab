"""The terms that set each group apart."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.types import DoubleType, IntegerType, LongType, StringType, StructField

from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.units import units_by
from textmine_spark.corpus.vocabulary import TermIndex
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.terms import DistinctiveOptions, TfIdfOptions
from textmine_spark.storage.computed import Computed
from textmine_spark.terms.log_odds import log_odds
from textmine_spark.terms.tf_idf import fit_tf_idf, weigh
from textmine_spark.text.token_lists import Bags

_RESULTS = [
    StructField("term", StringType()),
    StructField("n", LongType()),
    *(StructField(name, DoubleType()) for name in ("tf_idf", "log_odds", "z")),
    *(StructField(name, IntegerType()) for name in ("tf_idf_rank", "z_rank")),
]


@takes(DistinctiveOptions)
def distinctive(documents: DataFrame, **options: Any) -> DataFrame:
    """Returns the `by` columns, `term`, `n`, `tf_idf`, `log_odds`, its `z` score, and their ranks."""
    checked = DistinctiveOptions.check(options)
    return distinctive_table(tokens_of(documents, checked), checked).frame()


def distinctive_table(tokens: Tokens, options: DistinctiveOptions) -> Computed:
    units = units_by(tokens, options.by)
    model = fit_tf_idf(units, tokens, TfIdfOptions())
    if model.details["units"] < 2 or len(model.terms) < 2:
        raise InputError("Nothing can be distinctive, for there is only one group with tokens, or one term.")
    idfs, uses = (model.terms[name].to_numpy() for name in ("idf", "n"))
    shared = tokens.spark.sparkContext.broadcast(
        (TermIndex(model.terms["term"].combine_chunks()), idfs, uses)
    )
    return units.computed(lambda keys, bags: _ranked(keys, bags, options, *shared.value), _RESULTS)


def _ranked(
    keys: list[pa.Array],
    bags: Bags,
    options: DistinctiveOptions,
    index: TermIndex,
    idfs: np.ndarray,
    uses: np.ndarray,
) -> list[pa.Array]:
    terms, n, *_, tf_idf = weigh([], bags, index, idfs, "tidytext")
    owners, own_uses = bags.owners, uses[index.numbers(bags.terms)][bags.codes]
    odds = log_odds(n, own_uses, bags.sizes[owners], uses.sum(), options.prior)
    alphabet, ranks = np.argsort(pc.sort_indices(bags.terms))[bags.codes], np.empty((2, len(n)), np.int32)
    for own, values in zip(ranks, (tf_idf, odds["z"]), strict=True):
        entries = pa.record_batch({"bag": owners, "value": -values, "term": alphabet})
        order = pc.sort_indices(entries, [(name, "ascending") for name in entries.schema.names])
        own[order] = np.arange(1, len(n) + 1) - bags.offsets[owners]
    kept = np.flatnonzero(ranks.min(axis=0) <= (options.top or len(n)))
    numbers = (values[kept] for values in (n, tf_idf, odds["log_odds"], odds["z"], *ranks))
    return [*(key.take(owners[kept]) for key in keys), terms.take(kept), *numbers]
