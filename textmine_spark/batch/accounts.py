"""Accounting for every document while a step's table is written, and the user's checks on that account."""

from typing import Any

from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from textmine_spark.batch.pipeline import Step
from textmine_spark.errors import InputError
from textmine_spark.options.runs import Checks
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


def unknown_share(account: dict[str, Any]) -> float | None:
    tokens = account.get("known_tokens", 0) + account.get("unknown_tokens", 0)
    return account["unknown_tokens"] / tokens if tokens else None


def require_passed(checks: Checks, step: Step, account: dict[str, Any]) -> None:
    if not (documents := account.get("documents")):
        return
    read, unknown = documents["read"], (step.kind == "apply" and unknown_share(account)) or 0
    empty = (read - documents[OK]) / max(read, 1)
    if read < (least := checks.min_documents or 0):
        fault = f"read {read:,} documents, and min_documents is {least:,}"
    elif (most := checks.max_empty_share) is not None and empty > most:
        fault = f"has no result for {empty:.1%} of the documents, and max_empty_share is {most}"
    elif (most := checks.max_unknown_share) is not None and unknown > most:
        fault = f"does not know {unknown:.1%} of the tokens, and max_unknown_share is {most}"
    else:
        return
    raise InputError(f"A check failed: the step '{step.name}' {fault}. Nothing of it is published.")
