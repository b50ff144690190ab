"""Arrays as single binary values, which Spark moves far faster than rows."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

type Bytes = bytes | memoryview | pa.Buffer


def pack_arrays(*arrays: np.ndarray) -> bytes:
    """Flat arrays as one value, each on an eight-byte boundary."""
    parts: list[bytes | memoryview] = []
    for array in arrays:
        header = np.array([ord(array.dtype.char), array.size], np.int64)
        parts += [header.data, np.ascontiguousarray(array).data, bytes(-array.nbytes % 8)]
    return b"".join(parts)


def unpack_arrays(data: Bytes) -> list[np.ndarray]:
    """Writable copies of the arrays that `pack_arrays` joined."""
    arrays, at = [], 0
    while at < len(data):
        kind, size = np.frombuffer(data, np.int64, 2, at)
        arrays.append(np.frombuffer(data, chr(kind), size, at + 16).copy())
        at += 16 + -(-arrays[-1].nbytes // 8) * 8
    return arrays


def pack_batch(batch: pa.RecordBatch, compression: str | None = None) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(
        sink, batch.schema, options=pa.ipc.IpcWriteOptions(compression=compression)
    ) as writer:
        writer.write_batch(batch)
    return sink.getvalue().to_pybytes()


def unpack_batch(data: Bytes) -> pa.RecordBatch:
    # The copy starts on a boundary, as Arrow's kernels expect.
    return pa.ipc.open_stream(bytes(data)).read_next_batch()


def one_row(**cells: object) -> pa.RecordBatch:
    return pa.record_batch({name: [cell] for name, cell in cells.items()})


def packed_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[pa.Buffer, ...]]:
    """The rows of batches whose columns are all binary, without copying."""
    for batch in batches:
        for cells in zip(*batch.columns, strict=True):
            yield tuple(cell.as_buffer() for cell in cells)


def list_rows(matrix: np.ndarray, present: np.ndarray | None = None) -> pa.ListArray:
    """A list for each row of the matrix, with a null in between wherever `present` is false."""
    present = np.ones(len(matrix), bool) if present is None else present
    bounds = pa.array(np.append(0, np.cumsum(present) * matrix.shape[1]), pa.int32())
    return pa.ListArray.from_arrays(bounds, matrix.ravel(), mask=pa.array(~present))


def rows_of_lists(lists: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    return np.asarray(pc.list_flatten(lists)).reshape(-1, width)
