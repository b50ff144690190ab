"""Choosing documents: by a condition, or one of each text."""

import logging
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from textmine_spark.corpus.columns import PATH, ROW, column, holds_tokens, look_up
from textmine_spark.corpus.documents import as_input, text_field
from textmine_spark.errors import NothingSelected, SettingsError, some_of
from textmine_spark.options.text import ColumnOptions
from textmine_spark.progress import stage
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.storage.task_faults import first_line, naming_faults_in_tasks

log = logging.getLogger(__name__)

_MOST_BROADCAST = 10**6


def selected(rows: DataFrame, condition: str, facts: dict[str, Any]) -> DataFrame:
    try:
        chosen, test = rows.where(condition), F.expr(condition)
        with stage("Filtering", rows.sparkSession), naming_faults_in_tasks():
            read, kept, unknown = rows.agg(
                F.count("*"), F.count_if(test), F.count_if(test.isNull())
            ).collect()[0]
    except (PySparkException, Py4JJavaError) as error:
        names = some_of((name for name in rows.columns if name not in (PATH, ROW)), 50)
        raise SettingsError(f"Option 'where': {first_line(error)} The columns are: {names}.") from None
    if not kept:
        raise NothingSelected(f"None of the {read:,} rows meets the condition: {condition}")
    facts["where"] = {"rows": read, "kept": kept}
    nulls = f" For {unknown:,} of the others it is null." * bool(unknown)
    log.warning("The condition keeps %s of the %s rows.%s", f"{kept:,}", f"{read:,}", nulls)
    return chosen


def without_repeated_records(rows: DataFrame, columns: ColumnOptions, facts: dict[str, Any]) -> DataFrame:
    """Harvests that overlap repeat a record with its id. Ids are checked before other duplicates go."""
    name = look_up(rows.columns, columns.id or "id")
    if not name or rows.groupBy(column(name)).count().where("count > 1").isEmpty():
        return rows
    same = Window.partitionBy(column(name), as_input(text_field(rows, columns.text)))
    copy = F.row_number().over(same.orderBy(F.to_json(F.struct(*map(column, rows.columns)))))
    numbered = KeptFrame(rows.withColumn("textmine copy", copy)).frame
    facts["repeated_records"] = count = numbered.where(F.col("textmine copy") > 1).count()
    log.warning("Dropped %s rows that repeat another's id and text.", f"{count:,}")
    return numbered.where(F.col("textmine copy") == 1).drop("textmine copy")


def without_duplicates(documents: DataFrame, facts: dict[str, Any]) -> tuple[DataFrame, DataFrame]:
    """The documents that stay, and the others' `id` with the id that each is a `duplicate_of`."""
    text = text_field(documents)
    content = F.array_join(as_input(text), " ") if holds_tokens(text) else as_input(text)
    digests = documents.where(content.rlike(r"\S")).select(
        "id", F.unhex(F.sha2(content, 256)).alias("digest")
    )
    first = F.min("id").over(Window.partitionBy("digest")).alias("duplicate_of")
    duplicates = KeptFrame(digests.select("id", first).where("id != duplicate_of")).frame
    with stage("Finding duplicates", documents.sparkSession):
        facts["duplicates"] = count = duplicates.count()
    log.warning("Dropped %s documents that repeat another's text.", f"{count:,}")
    others = F.broadcast(duplicates) if count < _MOST_BROADCAST else duplicates
    return documents.join(others.select("id"), "id", "left_anti"), duplicates
