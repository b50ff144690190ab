"""The folder `data` that Andrew Goldstone's dfr-browser reads."""

import csv
import html
import io
import json
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import TextIO

import numpy as np
from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, IntegralType

from textmine_spark.corpus.columns import find_column, look_up
from textmine_spark.corpus.periods import day_of, is_dated
from textmine_spark.errors import SettingsError, some_of
from textmine_spark.exports.assigned import assigned_documents
from textmine_spark.exports.folder import Folder, Spooled
from textmine_spark.findings.study import Study
from textmine_spark.findings.top_terms import map_table
from textmine_spark.options.findings import ExportOptions

log = logging.getLogger(__name__)

# They follow the id, in this order.
_FIELDS = ("title", "author", "journal", "volume", "issue", "date", "pages")
_TOP_TERMS = 50


def write_dfr_browser(study: Study, options: ExportOptions, folder: Folder) -> None:
    model, named = study.model, _citation(study, options)
    rows = assigned_documents(study, options.seed, list(named.values()))
    cells = {field: F.col(f"key{place}") for place, field in enumerate(named, 1)}
    for field, name in named.items():
        if isinstance(study.tokens.fields[name].dataType, ArrayType):
            cells[field] = F.array_join(cells[field].cast("array<string>"), "\t")
    if "date" in cells:
        cells["date"] = _day(cells["date"], study.tokens.fields[named["date"]].dataType)
    cells = {"id": F.col("key0"), **dict.fromkeys(_FIELDS, F.lit("")), "title": F.col("key0"), **cells}
    documents = folder.spool(
        rows.select(*(own.cast("string").alias(name) for name, own in cells.items()), "topics")
    )
    labels = {str(topic + 1): label for topic, label in enumerate(model.labels) if label}
    info = {"title": "Topics", "meta_info": "<p>Made by textmine-spark.</p>", "VIS": {"topic_labels": labels}}
    tops = (
        {
            "words": model.terms["term"].take(words).to_pylist(),
            "weights": (phi[words] * total - model.beta).tolist(),
        }
        for words, phi, total in zip(
            model.weights.top_words(_TOP_TERMS), model.weights.rows(), model.weights.totals, strict=True
        )
    )
    for name, value in (("info.json", info), ("tw.json", {"alpha": model.alpha, "tw": list(tops)})):
        with folder.file(f"data/{name}") as path:
            path.write_text(json.dumps(value), "ascii")
    with folder.file("data/topic_scaled.csv") as path:
        path.write_text(
            "".join(f"{row['x']},{row['y']}\n" for row in map_table(model.weights).to_pylist()), "ascii"
        )
    with _zipped(folder, "meta.csv") as file:
        for batch in documents(*cells):
            # The browser puts these into its pages as markup.
            escaped = ([html.escape(cell or "") for cell in values] for values in batch.to_pydict().values())
            csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(zip(*escaped, strict=True))
    with _zipped(folder, "dt.json") as file:
        _write_counts(documents, model.k, file)


def _citation(study: Study, options: ExportOptions) -> dict[str, str]:
    fields = study.tokens.fields
    asked = {
        field.strip().lower(): name for field, name in (entry.split("=", 1) for entry in options.citation)
    }
    if unknown := asked.keys() - set(_FIELDS):
        raise SettingsError(f"Option 'citation': {some_of(sorted(unknown))} is none of {some_of(_FIELDS)}.")
    usual = {"date": look_up(fields.names, "year")}
    usual |= {field: name for field in _FIELDS if (name := look_up(fields.names, field))}
    named = {
        field: find_column(fields.names, name, "citation") for field, name in (usual | asked).items() if name
    }
    if "date" not in named:
        log.warning("The browser's plots over time need dates. Name their column with the option 'citation'.")
    return named


def _day(values: Column, kind: DataType) -> Column:
    if isinstance(kind, IntegralType):
        text = values.cast("string")
        year = F.concat(F.lpad(text, 4, "0"), F.lit("-01-01"))
        return F.when(values.between(0, 9999), year).otherwise(F.try_to_date(text, "yyyyMMdd").cast("string"))
    return day_of(values, kind) if is_dated(kind) else values


@contextmanager
def _zipped(folder: Folder, name: str) -> Iterator[TextIO]:
    with (
        folder.file(f"data/{name}.zip") as path,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        io.TextIOWrapper(archive.open(name, "w"), "utf-8", newline="") as file,
    ):
        yield file


def _write_counts(documents: Spooled, k: int, file: TextIO) -> None:
    """Topic by topic, though the documents come row by row. So each batch's entries wait on disk."""
    with TemporaryFile() as waiting:
        done, stored, bounds = 0, 0, []
        for (topics,) in (batch.columns for batch in documents("topics")):
            cells = (
                topics.flatten().to_numpy().astype(np.int64) * len(topics)
                + topics.value_parent_indices().to_numpy()
            )
            distinct, counts = np.unique(cells, return_counts=True)
            waiting.write(np.column_stack([distinct % len(topics) + done, counts]).astype(np.int64).tobytes())
            bounds.append(stored + np.searchsorted(distinct, np.arange(k + 1) * len(topics)))
            done, stored = done + len(topics), stored + len(distinct)

        def numbers(side: int) -> Iterator[str]:
            for start, end in chain.from_iterable(
                ((own[topic], own[topic + 1]) for own in bounds) for topic in range(k)
            ):
                waiting.seek(16 * start)
                if start < end:
                    yield str(np.frombuffer(waiting.read(16 * (end - start)), np.int64)[side::2].tolist())[
                        1:-1
                    ]

        file.write(f'{{"p": {np.sum([own - own[0] for own in bounds], axis=0).tolist()}')
        for side, name in enumerate("ix"):
            file.write(f', "{name}": [')
            file.writelines(", " * bool(place) + part for place, part in enumerate(numbers(side)))
            file.write("]")
        file.write("}")
