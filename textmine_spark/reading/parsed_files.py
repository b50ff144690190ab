"""Files of any format but Parquet, as one table. Tasks parse them once, and keep the records on disk."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import Broadcast, TaskContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from textmine_spark.corpus.columns import PATH, ROW
from textmine_spark.errors import InputError, some_of
from textmine_spark.progress import stage
from textmine_spark.reading.column_types import FORMS, LIST, chosen_form, is_ambiguous, read_as
from textmine_spark.reading.files import CorpusFiles
from textmine_spark.reading.parsing import LARGEST_BYTES, TOO_LARGE, Parser, Source, Summary
from textmine_spark.reading.records import one_of
from textmine_spark.storage.computed import Batches
from textmine_spark.storage.frames import KeptFrame
from textmine_spark.storage.packing import pack_batch, packed_rows, unpack_batch
from textmine_spark.storage.paths import Entry, literally, local_path, shown

log = logging.getLogger(__name__)

_BYTES_PER_TASK, _BYTES_PER_FILE = 2**25, 2**12
_PACKED = pa.schema({"part": pa.int32(), "records": pa.binary(), "summary": pa.binary()})
_SPARK_PACKED = "part int, records binary, summary binary"
_NOTICES_SHOWN = 10
# Of one value, on its way through Spark into a Parquet file.
_COPIES_IN_HEAP = 12


def read_parsed(spark: SparkSession, found: CorpusFiles, parser: Parser, facts: dict[str, Any]) -> DataFrame:
    if large := [shown(file.uri) for file in found.files if file.size > LARGEST_BYTES]:
        raise InputError(f"{large[0]} {TOO_LARGE}.")
    if parser.format == "text":
        _require_heap(spark, max(found.files, key=lambda file: file.size))
    with stage("Reading the files", spark):
        kept, summary = KeptFrame(_packed(spark, found, parser)).frame, Summary()
        for (data,) in kept.where("summary is not null").select("summary").collect():
            summary.add(pickle.loads(data))
    _require_all_read(found, summary)
    if summary.textless and (text := one_of(summary.places, parser.expected)):
        raise InputError(
            f"These files lack the column '{text}', which others have: {some_of(sorted(summary.textless))}. "
            "Rename their column, or name only the other files."
        )
    forms = {
        key: _form(key, summary, parser) for key in sorted(summary.places, key=summary.places.__getitem__)
    }
    fields = [
        (summary.places[key][2], FORMS[form].type if form else pa.string()) for key, form in forms.items()
    ]
    facts |= _account(summary, fields) | {"spellings": {key: form for key, form in forms.items() if form}}
    if parser.with_places:
        forms |= {PATH: None, ROW: None}
        fields += [(PATH, pa.string()), (ROW, pa.int64())]
    schema = pa.schema(fields)
    records = kept.where("records is not null").select("records")
    return records.mapInArrow(
        partial(_typed, forms, schema), from_arrow_schema(schema, prefer_timestamp_ntz=True)
    )


def _require_heap(spark: SparkSession, file: Entry) -> None:
    """A local Spark that runs out of heap ends without a word."""
    context = spark.sparkContext
    setting = f"spark.{'driver' if str(context.master).partition('[')[0] == 'local' else 'executor'}.memory"
    heap = context._jsc.sc().conf().getSizeAsMb(setting, "1g") * 2**20
    if (needed := _COPIES_IN_HEAP * file.size) > heap:
        raise InputError(
            f"{shown(file.uri)} is one document of {file.size // 10**6:,} MB. Set {setting} to "
            f"{needed // 2**30 + 1}g or more, or read it with the format 'lines'."
        )


def _packed(spark: SparkSession, found: CorpusFiles, parser: Parser) -> DataFrame:
    """Tasks open local files themselves. Spark fetches the others, but would pass over empty ones."""
    context = spark.sparkContext
    weights = np.array([file.size + _BYTES_PER_FILE for file in found.files])
    parts = max(weights.sum() // _BYTES_PER_TASK, min(context.defaultParallelism, weights.sum() >> 19), 1)
    opened, fetched = defaultdict(list), {}
    for file, task in zip(found.files, (np.cumsum(weights) - weights) * parts // weights.sum(), strict=True):
        if local_path(file.uri) or not file.size:
            opened[task].append(Source(file.uri, found.name_of(file), None if file.size else b""))
        else:
            fetched[file.uri] = found.name_of(file)
    frames = []
    if opened:
        work = partial(_open, context.broadcast(list(opened.values())), parser, int(parts))
        frames.append(spark.range(len(opened), numPartitions=len(opened)).mapInArrow(work, _SPARK_PACKED))
    if fetched:
        reader = spark.read.options(
            ignoreCorruptFiles=False, ignoreMissingFiles=False, recursiveFileLookup=True
        )
        contents = reader.format("binaryFile").load(list(map(literally, fetched))).select("path", "content")
        work = partial(_receive, context.broadcast(fetched), parser, int(parts))
        frames.append(contents.mapInArrow(work, _SPARK_PACKED))
    packed = reduce(DataFrame.union, frames)
    # One large file is one task, but what follows need not be.
    is_uneven = parser.format != "text" and weights.max() > 2 * weights.sum() / parts - 1
    return packed.repartitionById(int(parts), F.col("part")) if is_uneven else packed


def _open(shares: Broadcast, parser: Parser, parts: int, batches: Batches) -> Batches:
    tasks = (task for batch in batches for task in batch[0].to_pylist())
    return _parse((source for task in tasks for source in shares.value[task]), parser, parts)


def _receive(names: Broadcast, parser: Parser, parts: int, batches: Batches) -> Batches:
    rows = (row.values() for batch in batches for row in batch.to_pylist())
    return _parse((Source(uri, names.value[uri], data) for uri, data in rows), parser, parts)


def _parse(sources: Iterable[Source], parser: Parser, parts: int) -> Batches:
    summary, task = Summary(), TaskContext.get()
    for part, batch in enumerate(parser.batches(sources, summary), task.partitionId() if task else 0):
        yield pa.record_batch([[part % parts], [pack_batch(batch, "lz4")], [None]], _PACKED)
    yield pa.record_batch([[0], [None], [pickle.dumps(summary)]], _PACKED)


def _typed(forms: dict[str, str | None], schema: pa.Schema, batches: Batches) -> Batches:
    for (data,) in packed_rows(batches):
        batch = unpack_batch(data)
        columns = [
            read_as(batch[key], form) if key in batch.schema.names else pa.nulls(len(batch), field.type)
            for (key, form), field in zip(forms.items(), schema, strict=True)
        ]
        yield pa.record_batch(columns, schema)


def _require_all_read(found: CorpusFiles, summary: Summary) -> None:
    if faults := sorted(summary.faults.items()):
        told = [f"Cannot read {shown(f'{found.base}/{name}')}: {fault}." for name, fault in faults]
        more = [f"{len(told) - _NOTICES_SHOWN:,} more files have faults."] * (len(told) > _NOTICES_SHOWN)
        raise InputError("\n".join(told[:_NOTICES_SHOWN] + more))
    if summary.files != len(found.files):
        raise RuntimeError(f"Spark read {summary.files:,} of the {len(found.files):,} files.")
    if not summary.places:
        raise InputError(f"There are no records in {some_of(found.roots, 3)}.")


def _form(key: str, summary: Summary, parser: Parser) -> str | None:
    forms = summary.forms[key]
    form = chosen_form(forms, parser.options.date_order)
    if key in parser.untyped:
        return form if form == LIST else None
    if not form and forms and forms != {*FORMS} and is_ambiguous(forms):
        log.warning(
            "The column '%s' stays text: its dates could have the day or the month first. "
            "Set the option 'date_order' to dmy or mdy.",
            summary.places[key][2],
        )
    return form


def _account(summary: Summary, fields: list[tuple[str, pa.DataType]]) -> dict[str, Any]:
    by_encoding = defaultdict(list)
    for name, encoding in sorted(summary.encodings.items()):
        by_encoding[encoding].append(name)
    for encoding, names in by_encoding.items():
        log.warning(
            "Not Unicode, and read as %s: %s. If that is wrong, set the option 'encoding'.",
            encoding,
            some_of(names, 50),
        )
    for name, notices in sorted(summary.notices.items())[:_NOTICES_SHOWN]:
        log.warning("%s: %s.", name, "; ".join(notices))
    if len(summary.notices) > _NOTICES_SHOWN:
        log.warning("There are notices on %s more files.", f"{len(summary.notices) - _NOTICES_SHOWN:,}")
    types = {
        field.name: field.dataType.simpleString() for field in from_arrow_schema(pa.schema(fields), True)
    }
    if typed := [f"{name} ({kind})" for name, kind in types.items() if kind != "string"]:
        log.info("Columns that are not text: %s.", some_of(typed, 50))
    return {
        "records": summary.records,
        "types": types,
        "encodings": summary.encodings,
        "notices": summary.notices,
    }
