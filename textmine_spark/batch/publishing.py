"""From a step's result to its published tables."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from textmine_spark.batch.accounts import Account, require_passed
from textmine_spark.batch.pipeline import Step
from textmine_spark.batch.results import LEFT_OUT, RESCUED_MODEL, Result
from textmine_spark.batch.steps import STEPS
from textmine_spark.options.runs import Checks
from textmine_spark.progress import stage
from textmine_spark.status import OK
from textmine_spark.storage.paths import HadoopPath, literally
from textmine_spark.storage.published import Publication, sealed, staging_in, withdraw, write_staged

log = logging.getLogger(__name__)


def publish_result(
    step: Step, result: Result, folder: HadoopPath, checks: Checks, before_commit: Callable[[], None]
) -> dict[str, Any]:
    """Write everything before anything replaces an earlier run's, so that a failure leaves that whole."""
    with staging_in(folder) as staging:
        try:
            account = stage_tables(result, staging)
        except BaseException:
            _rescue(result, folder)
            raise
        require_passed(checks, step, account)
        with stage("Publishing"):
            ready = {
                name: sealed(staging / name, folder / name) for name in (*result.tables, *result.derived)
            }
            if result.model:
                ready["model"] = result.model.to_stored().sealed(staging / "model", folder / "model")
            before_commit()
            published = commit(step, ready, folder)
    return account | {"results": [*(f"{step.name}/{name}" for name in result.files), *published]}


def commit(step: Step, ready: dict[str, Publication], folder: HadoopPath) -> list[str]:
    """Also takes away what the step no longer makes."""
    for publication in ready.values():
        publication.commit()
    for name in set(STEPS[step.kind].folders) - set(ready):
        withdraw(folder / name)
    return [f"{step.name}/{name}" for name in ready]


def stage_tables(result: Result, staging: HadoopPath) -> dict[str, Any]:
    """Returns the account of the documents, where the step has one."""
    tables, account, spark = dict(result.tables), None, staging.spark

    def staged_documents() -> DataFrame:
        # Without a schema, Spark would run a job to find it.
        written = result.tables["documents"]
        reader = spark.read if isinstance(written, pa.Table) else spark.read.schema(written.schema)
        return reader.parquet(literally((staging / "documents").uri))

    if LEFT_OUT in tables:
        account = Account(cast(DataFrame, tables[LEFT_OUT]), result.summed)
        tables[LEFT_OUT] = account.observed.where(F.col("status") != OK).select("id", "status")
    elif isinstance(documents := tables.get("documents"), DataFrame):
        account = Account(documents, result.summed)
        tables["documents"] = account.observed
    for name, table in tables.items():
        with stage(f"Writing {name}", None if isinstance(table, pa.Table) else spark):
            write_staged(table, staging / name)
    if not account and "documents" in tables:
        account = Account(staged_documents().select("status", *result.summed), result.summed)
        account.observed.write.format("noop").mode("append").save()
    for name, derive in result.derived.items():
        with stage(f"Writing {name}", spark):
            write_staged(derive(staged_documents()), staging / name)
    return account.to_json() if account else {}


def _rescue(result: Result, folder: HadoopPath) -> None:
    """On a full disk this fails too, and must not hide why the table did."""
    if result.model:
        with suppress(Exception):
            result.model.to_stored().publish_to(folder / RESCUED_MODEL)
            log.warning("A table failed, but the fitted model is saved at %s.", folder / RESCUED_MODEL)
