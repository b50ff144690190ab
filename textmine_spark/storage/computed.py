"""Tables that Python tasks compute. Arrow encodes them as Parquet four times as fast as Spark does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from textmine_spark.storage.paths import HadoopPath

Batches = Iterator[pa.RecordBatch]

# A file passes through the JVM as one value, so it must stay small beside the heap. This is before encoding.
_FILE_BYTES = 2**26
_ROWS_PER_BATCH = 2**17
_LAST_BYTES = "PAR1"


@dataclass
class Computed:
    schema: StructType
    # Runs the tasks, with their batches passed through a function that gives rows of a schema.
    # Strings in those batches may be dictionary arrays.
    run: Callable[[Callable[[Batches], Batches], StructType | str], DataFrame]

    def frame(self) -> DataFrame:
        return self.run(_as_rows, self.schema)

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


def _as_rows(batches: Batches) -> Batches:
    for batch in batches:
        for start in range(0, len(batch), _ROWS_PER_BATCH):
            columns = batch.slice(start, _ROWS_PER_BATCH).columns
            plain = [
                values.dictionary_decode() if isinstance(values, pa.DictionaryArray) else values
                for values in columns
            ]
            yield pa.record_batch(plain, batch.schema.names)


def _as_files(spark_schema: str, batches: Batches) -> Batches:
    for batch in batches:
        # Lists hold shares or scores, on which a dictionary and compression are wasted time.
        flat = [field.name for field in batch.schema if not pa.types.is_list(field.type)]
        packing = {"use_dictionary": flat, "compression": dict.fromkeys(flat, "snappy")}
        pieces = -(-batch.nbytes // _FILE_BYTES) if len(batch) else 0
        for start, end in pairwise(np.linspace(0, len(batch), pieces + 1, dtype=int)):
            sink = pa.BufferOutputStream()
            with pq.ParquetWriter(sink, batch.schema, store_schema=False, **packing) as writer:
                writer.write_batch(batch[start:end], row_group_size=end - start)
                writer.add_key_value_metadata({"org.apache.spark.sql.parquet.row.metadata": spark_schema})
            file = sink.getvalue()[: -len(_LAST_BYTES)]
            bounds = pa.py_buffer(np.array([0, len(file)], np.int32))
            yield pa.record_batch({"file": pa.Array.from_buffers(pa.binary(), 1, [None, bounds, file])})
