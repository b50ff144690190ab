"""Tables that Python tasks compute. Arrow encodes them as Parquet four times as fast as Spark does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from textmine_spark.storage.paths import HadoopPath

Batches = Iterator[pa.RecordBatch]

# A file passes through the JVM as one value, so it must stay small beside the heap.
_FILE_BYTES = 2**24
_ROWS_PER_BATCH = 2**19
_LAST_BYTES = "PAR1"


@dataclass
class Computed:
    schema: StructType
    # Runs the tasks, with their batches passed through a function that gives rows of a schema.
    run: Callable[[Callable[[Batches], Batches], StructType | str], DataFrame]

    def frame(self) -> DataFrame:
        return self.run(_in_slices, self.schema)

    def write(self, folder: HadoopPath) -> None:
        """Spark stores the files, so that any file system serves and a retried task leaves no trace.

        Its text writer copies a value's bytes and then a separator, which here ends a Parquet file.
        """
        made = Observation()
        files = self.run(partial(_as_files, self.schema.json()), "file binary")
        lines = files.observe(made, F.sum(F.octet_length("file") + len(_LAST_BYTES)).alias("bytes"))
        lines.select(F.col("file").cast("string")).write.option("maxRecordsPerFile", 1).text(
            folder.uri, compression="none", lineSep=_LAST_BYTES
        )
        parts = [entry for entry in folder.entries() if entry.name.startswith("part-")]
        if sum(part.size for part in parts) != (made.get["bytes"] or 0):
            raise RuntimeError(f"Spark changed the bytes of the files in {folder}.")
        for empty in (part for part in parts if not part.size):
            folder.at(empty.uri).delete()
        if not made.get["bytes"]:
            folder.spark.createDataFrame([], self.schema).write.mode("append").parquet(folder.uri)


def _in_slices(batches: Batches) -> Batches:
    for batch in batches:
        yield from (batch.slice(start, _ROWS_PER_BATCH) for start in range(0, len(batch), _ROWS_PER_BATCH))


def _as_files(spark_schema: str, batches: Batches) -> Batches:
    slices = _in_slices(batches)
    for first in slices:
        sink = pa.BufferOutputStream()
        schema = first.schema.with_metadata({"org.apache.spark.sql.parquet.row.metadata": spark_schema})
        with pq.ParquetWriter(sink, schema) as writer:
            writer.write_batch(first)
            while sink.tell() < _FILE_BYTES and (batch := next(slices, None)) is not None:
                writer.write_batch(batch)
        yield pa.record_batch({"file": [memoryview(sink.getvalue())[: -len(_LAST_BYTES)].tobytes()]})
