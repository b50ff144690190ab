"""Reading a corpus from Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from textmine_spark.options.base import takes
from textmine_spark.options.reading import CorpusOptions
from textmine_spark.preparing.documents import prepared
from textmine_spark.reading.inputs import Input
from textmine_spark.storage.task_faults import naming_faults_in_tasks


@takes(CorpusOptions)
def read_corpus(spark: SparkSession, path: str | Path | Sequence[str | Path], **options: Any) -> DataFrame:
    """Read files, folders, patterns or `table:NAME` as documents, each with a unique `id`."""
    checked = CorpusOptions.check(options)
    with naming_faults_in_tasks():
        source = Input(spark, [path] if isinstance(path, str | Path) else path, checked)
        return prepared(source.rows([checked.text], [checked.id], bool(checked.join_by)), checked).documents
