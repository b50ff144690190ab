"""An export's files, which the driver writes a batch of rows at a time."""

import hashlib
import json
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from textmine_spark.errors import InputError
from textmine_spark.storage.local import latest_of, without_java
from textmine_spark.storage.paths import HadoopPath
from textmine_spark.storage.published import staging_in
from textmine_spark.text.buffers import string_buffers

_ROWS_AT_ONCE, _WRITTEN = 4096, ".textmine-exports.json"

# Gives the rows' batches, in order, with the named columns.
Spooled = Callable[..., Iterator[pa.RecordBatch]]


class Folder:
    def __init__(self, staging: HadoopPath) -> None:
        self._staging, self.names = staging, list[str]()
        # A pattern for the names of an earlier export's files, which must not stay beside these.
        self.outdates = ""

    def file(self, name: str) -> AbstractContextManager[Path]:
        self.names.append(name)
        return (self._staging / name).writing()

    def spool(self, rows: DataFrame) -> Spooled:
        """Store the rows, so that they can be read often, and never all at once."""
        stored = self._staging / f"_rows-{uuid.uuid4().hex}"
        rows.write.option("parquet.block.size", 2**24).parquet(stored.uri)

        def batches(*columns: str) -> Iterator[pa.RecordBatch]:
            for entry in (entry for entry in stored.entries() if entry.name.startswith("part-")):
                with stored.at(entry.uri).reading() as copy, pq.ParquetFile(copy) as file:
                    for group in range(file.num_row_groups):
                        yield from file.iter_batches(_ROWS_AT_ONCE, [group], columns)

        return batches


@contextmanager
def exporting_to(target: HadoopPath) -> Iterator[Folder]:
    """No file replaces an earlier one until all are written."""
    with staging_in(target) as staging:
        yield (folder := Folder(staging))
        _replace_own(target, staging, folder)


def _replace_own(target: HadoopPath, staging: HadoopPath, folder: Folder) -> None:
    """A list beside the files has the digests that we gave them. Any other file is the user's, or edited."""
    known = (listed.read_json() or {}) if (listed := latest_of(target / _WRITTEN)).exists() else {}
    outdated = [entry.name for entry in target.entries() if re.fullmatch(folder.outdates, entry.name)]
    present = {
        name: _digest(target / name) for name in (*folder.names, *outdated) if (target / name).exists()
    }
    own = [name for name, digest in present.items() if digest in known.get(name, ())]
    if foreign := [name for name in folder.names if name in present and name not in own]:
        raise InputError(f"{target / foreign[0]} was not written by textmine, or was edited since. Move it.")
    for name in folder.names:
        known[name] = [_digest(staging / name), *([present[name]] if name in present else [])]
    (target / _WRITTEN).replace_with(json.dumps(known))
    for name in own:
        (target / name).delete()
    for name in folder.names:
        target.at((target / name).uri.rpartition("/")[0]).make_folder()
        (staging / name).move_to(target / name)


def _digest(path: HadoopPath) -> str:
    with without_java(path).reading() as file, file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def as_lines(separator: str, *columns: pa.Array | str, ending: str = "\n") -> memoryview:
    """Arrow spells numbers, and joins strings, far faster than Python does."""
    cells = [own if isinstance(own, str) else own.cast(pa.string()) for own in columns]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, separator), "", ending)
    data, bounds = string_buffers(lines)
    return data[bounds[0] : bounds[-1]].data
