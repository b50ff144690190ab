"""The terms that set each group apart."""

from typing import Any

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import names_beside
from textmine_spark.corpus.tokenize import tokens_of
from textmine_spark.corpus.tokens import Tokens
from textmine_spark.corpus.units import units_by
from textmine_spark.errors import InputError
from textmine_spark.options.base import takes
from textmine_spark.options.terms import DistinctiveOptions, TfIdfOptions
from textmine_spark.terms.log_odds import with_log_odds
from textmine_spark.terms.tf_idf import fit_tf_idf

_OURS = ["term", "n", "tf_idf", "log_odds", "z", "tf_idf_rank", "z_rank"]


@takes(DistinctiveOptions)
def distinctive(documents: DataFrame, **options: Any) -> DataFrame:
    """Returns the `by` columns, `term`, `n`, `tf_idf`, `log_odds`, its `z` score, and their ranks."""
    checked = DistinctiveOptions.check(options)
    return distinctive_table(tokens_of(documents, checked), checked)


def distinctive_table(tokens: Tokens, options: DistinctiveOptions) -> DataFrame:
    units = units_by(tokens, options.by)
    model, keys = fit_tf_idf(units, tokens, TfIdfOptions()), [key.name for key in units.keys]
    if model.details["units"] < 2 or len(model.terms) < 2:
        raise InputError("Nothing can be distinctive, for there is only one group with tokens, or one term.")
    total, group = int(model.terms["n"].to_numpy().sum()), Window.partitionBy(*keys)
    weights = model.weights_of(units, tokens).frame().toDF(*keys, "term", "n", "tf", "idf", "tf_idf")
    table = with_log_odds(weights, keys, F.lit(total), options.prior)
    for measure in ("tf_idf", "z"):
        table = table.withColumn(
            f"{measure}_rank", F.row_number().over(group.orderBy(F.desc(measure), "term"))
        )
    if options.top:
        table = table.where(F.least("tf_idf_rank", "z_rank") <= options.top)
    return table.select(*keys, *_OURS).toDF(*names_beside(units.names, _OURS), *_OURS)
