"""Accounting for every document while a step's table is written."""

from typing import Any

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from textmine_spark.status import OK, STATUSES


class Account:
    def __init__(self, documents: DataFrame, summed: tuple[str, ...]) -> None:
        """`documents` has a row for each document, with its `status`. Write `observed` in its place."""
        self._observation, self._summed = Observation(), summed
        sums = [F.count_if(F.col("status") == status).alias(status) for status in STATUSES]
        sums += [F.coalesce(F.sum(name), F.lit(0)).alias(name) for name in summed]
        self.observed = documents.observe(self._observation, *sums)

    def to_json(self) -> dict[str, Any]:
        sums = self._observation.get
        left_out = {status: sums[status] for status in STATUSES if status != OK and sums.get(status)}
        with_result = sums.get(OK, 0)
        return {
            "documents": {
                "read": with_result + sum(left_out.values()),
                OK: with_result,
                "left_out": left_out,
            },
            **{name: sums[name] for name in self._summed if name in sums},
        }
