"""Splitting works into pieces, each a document that knows its work and its position."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

from textmine_spark.corpus.columns import POSITION, REMOVED, WORK, beside, column, move_mark
from textmine_spark.corpus.documents import as_input, removed_from, text_field, with_text
from textmine_spark.corpus.ids import id_as_text, trust_ids
from textmine_spark.options.reading import Preparation
from textmine_spark.progress import stage
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.text.pieces import Pieces, split_chapters, split_lines, split_texts

log = logging.getLogger(__name__)

_USUAL_WORDS = 1000
_BATCH_BYTES = 2**23
# Fewer pieces are not worth a shuffle to use all cores.
_LEAST_SPREAD = 5000
_OURS = ["work_id", "position", "pieces"]
_PIECE = StructType(
    [
        StructField("textmine piece", StringType()),
        *(StructField(f"textmine {name}", IntegerType()) for name in ("position", "pieces")),
        StructField("textmine first", IntegerType()),
    ]
)


def split(documents: DataFrame, options: Preparation, facts: dict[str, Any]) -> DataFrame:
    spark, text = documents.sparkSession, text_field(documents)
    others = [field for field in documents.schema if field.name != text.name]
    schema = StructType([*(StructField(f.name, f.dataType, True, f.metadata) for f in others), *_PIECE])

    def cut(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from _rows(batch.columns[1:], _pieces(batch[0], options), schema.names)

    numbered = [as_input(text), *(column(field.name) for field in others)]
    source = documents.select(*(value.alias(f"c{place}") for place, value in enumerate(numbered)))
    kept = KeptFrame(source.mapInArrow(cut, schema))
    with stage(f"Splitting into {options.unit}", spark):
        is_whole = (F.col("textmine pieces") == 1) & (F.col("textmine position") == 0)
        pieces, works, whole = kept.frame.agg(
            F.count("*"), F.sum("textmine first"), F.count_if(is_whole)
        ).collect()[0]
    facts["split"] = {"unit": options.unit, "works": works or 0, "pieces": pieces}
    log.info("Split %s works into %s %s.", f"{works or 0:,}", f"{pieces:,}", options.unit)
    if whole:
        log.warning(
            "%s works have no chapter heading, and stay whole. See the option 'chapter_pattern'.",
            f"{whole:,}",
        )
    rows, cores = kept.frame, spark.sparkContext.defaultParallelism
    if kept.partitions < cores and pieces > _LEAST_SPREAD:
        rows = rows.repartition(cores, "id", "textmine position")
    own = [field for field in others if field.name != "id"]
    table = rows.select(
        F.concat_ws("#", id_as_text(rows), "textmine position").alias("id"),
        F.col("id").alias("work_id", metadata={}),
        *(F.col(f"textmine {name}").alias(name) for name in _OURS[1:]),
        *beside(own, _OURS),
        F.col("textmine piece").alias(text.name, metadata={REMOVED: removed_from(documents)}),
    )
    table = with_text(move_mark(move_mark(table, WORK, "work_id"), POSITION, "position"), text.name)
    trust_ids(table)
    return table


def _pieces(texts: pa.Array, options: Preparation) -> Pieces:
    if options.unit == "lines":
        return split_lines(texts)
    if options.unit == "chapters":
        # A user's pattern may well match line after line, as the speakers of a play do.
        return split_chapters(texts, options.heading, has_contents=not options.chapter_pattern)
    return split_texts(texts, str(options.unit), options.language, options.segment_words or _USUAL_WORDS)


def _rows(columns: list[pa.Array], pieces: Pieces, names: list[str]) -> Iterator[pa.RecordBatch]:
    """In batches of a bounded size, though each piece repeats its work's columns."""
    owners, carried = pieces.owners, sum(values.nbytes // max(len(values), 1) for values in columns)
    numbers = [pieces.positions, np.bincount(owners)[owners], np.diff(owners, prepend=-1)]
    filled = np.cumsum(pc.binary_length(pieces.texts).fill_null(0).to_numpy() + carried, dtype=np.int64)
    for rows in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(filled // _BATCH_BYTES)) + 1):
        own = (values[rows].astype(np.int32) for values in numbers)
        yield pa.record_batch(
            [*(values.take(owners[rows]) for values in columns), pieces.texts.take(rows), *own], names
        )
