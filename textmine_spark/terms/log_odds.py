"""Log-odds of a group against all others, under an informative Dirichlet prior.

Monroe, Colaresi and Quinn, "Fightin' Words", Political Analysis 16(4), 2008.
"""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F


def with_log_odds(
    counts: DataFrame, keys: Sequence[str], total: Column, prior: float, within: Sequence[str] = ()
) -> DataFrame:
    """From each group's `term` and `n`, among the `total` tokens that agree in the columns `within`.

    Adds `log_odds`, `z`, and the term's `probability` in the group, shrunk towards that in all groups.
    """
    table = counts.withColumn("uses", F.sum("n").over(Window.partitionBy(*within, "term")))
    table = table.withColumn("size", F.sum("n").over(Window.partitionBy(*keys, *within)))
    start, size = F.col("uses") * (prior / total), F.col("size")
    inside, outside = F.col("n") + start, F.col("uses") - F.col("n") + start
    odds_inside = F.try_divide(inside, size + prior - inside)
    odds_outside = F.try_divide(outside, total - size + prior - outside)
    table = table.withColumn("log_odds", F.log(odds_inside / odds_outside))
    z = F.col("log_odds") / F.sqrt(1 / inside + 1 / outside)
    return table.withColumns({"z": z, "probability": inside / (size + prior)})
