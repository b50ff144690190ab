"""Exports, for the step and from Python."""

import re
from pathlib import Path
from typing import Any

from pyspark.sql import DataFrame

from textmine_spark.corpus.documents import require_frame
from textmine_spark.errors import SettingsError
from textmine_spark.exports.dfr_browser import write_dfr_browser
from textmine_spark.exports.folder import exporting_to
from textmine_spark.exports.ldavis import write_ldavis
from textmine_spark.exports.mallet import write_mallet
from textmine_spark.exports.spreadsheets import write_csv
from textmine_spark.exports.word2vec import write_word2vec
from textmine_spark.findings.functions import Model, study_of
from textmine_spark.findings.study import Study
from textmine_spark.options.base import checked_beside_model, takes
from textmine_spark.options.findings import TABLE_ENDINGS, ExportOptions
from textmine_spark.progress import stage
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.topics.model import LDAModel


@takes(ExportOptions)
def export(rows: DataFrame, path: str | Path, model: Model | None = None, **options: Any) -> list[str]:
    """Write a table to a file, or documents and their model to a folder. Returns the files' paths."""
    given = checked_beside_model(ExportOptions, model, options)
    require_frame(rows)
    target = HadoopPath.of(rows.sparkSession, path)
    ending = TABLE_ENDINGS.get(given.to)
    if model is not None and not ending:
        names = export_model(study_of(rows, model, given), given, target)
    elif given.table or not (parts := re.fullmatch(rf"(?i)(.*)/([^/]+)\.{ending}", target.uri)):
        raise SettingsError(f"Give the table as a DataFrame, and a path that ends in .{ending}.")
    else:
        target = target.at(parts[1])
        names = export_table(rows, parts[2], None if model is None else LDAModel.given(model), given, target)
    return [str(target / name) for name in names]


def export_table(
    table: DataFrame, name: str, model: LDAModel | None, options: ExportOptions, target: HadoopPath
) -> list[str]:
    with stage("Exporting", target.spark), exporting_to(target) as folder:
        if options.to == "word2vec":
            write_word2vec(table, name, folder)
        else:
            write_csv(table, name, model.labels if model else [], options, folder)
    return folder.names


def export_model(study: Study, options: ExportOptions, target: HadoopPath) -> list[str]:
    with exporting_to(target) as folder:
        if options.to == "mallet":
            write_mallet(study, options.seed, folder)
        elif options.to == "ldavis":
            write_ldavis(study, folder)
        else:
            write_dfr_browser(study, options, folder)
    return folder.names
