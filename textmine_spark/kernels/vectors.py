"""Sixteen float32 lanes as one value, for kernels that LLVM would not vectorise by itself.

LLVM splits the lanes over narrower registers where it must. Every operation is plain IEEE
arithmetic in a fixed order, so each CPU gives the same bits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="float32x16")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = _VectorType()


def padded(count: int) -> int:
    """The next multiple of the vector width."""
    return -(-count // LANES) * LANES


def aligned_zeros(rows: int, columns: int, dtype: Any) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector straddles two."""
    size = rows * columns * np.dtype(dtype).itemsize
    room = np.zeros(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size].view(dtype).reshape(rows, columns)


def _emitting(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _address(builder: Any, pointer: Any, index: Any, of: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), of.as_pointer())


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """Rearrange lanes; lane number LANES stands for zero."""
    return builder.shuffle_vector(vector, _FLOATS([0.0] * LANES), _INTS(lanes))


def _splat(builder: Any, value: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0)), [0] * LANES)


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(LANES)), ir.IntType(64))


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """A contiguous array's cells, indexed flat, with no test for negative indexes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return (types.CPointer(array.dtype)(array), emit) if array.layout == "C" else None


@intrinsic
def prefetch(_: Any, cells: Any, index: Any) -> Any:
    def emit(builder: Any, cells: Any, index: Any) -> None:
        address = _address(builder, cells, index, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])

    return _emitting(types.void(cells, types.int64), emit)


@intrinsic
def load(_: Any, cells: Any, index: Any) -> Any:
    def emit(builder: Any, cells: Any, index: Any) -> Any:
        return builder.load(_address(builder, cells, index, _FLOATS), align=4)

    return _emitting(_VECTOR(cells, types.int64), emit)


@intrinsic
def eight_bytes(_: Any, cells: Any, index: Any) -> Any:
    def emit(builder: Any, cells: Any, index: Any) -> Any:
        return builder.load(_address(builder, cells, index, ir.IntType(64)), align=1)

    return _emitting(types.int64(cells, types.int64), emit)


@intrinsic
def store(_: Any, cells: Any, index: Any, vector: Any) -> Any:
    def emit(builder: Any, cells: Any, index: Any, vector: Any) -> None:
        builder.store(vector, _address(builder, cells, index, _FLOATS), align=4)

    return _emitting(types.void(cells, types.int64, _VECTOR), emit)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _emitting(_VECTOR(types.float32), _splat)


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _emitting(_VECTOR(_VECTOR, _VECTOR), ir.IRBuilder.fadd)


@intrinsic
def subtract(_: Any, left: Any, right: Any) -> Any:
    return _emitting(_VECTOR(_VECTOR, _VECTOR), ir.IRBuilder.fsub)


@intrinsic
def multiply(_: Any, left: Any, right: Any) -> Any:
    return _emitting(_VECTOR(_VECTOR, _VECTOR), ir.IRBuilder.fmul)


@intrinsic
def running_sums(_: Any, vector: Any) -> Any:
    """Lane i becomes the sum of lanes 0 to i."""

    def emit(builder: Any, vector: Any) -> Any:
        for step in (1, 2, 4, 8):
            moved = _shuffle(builder, vector, [LANES] * step + list(range(LANES - step)))
            vector = builder.fadd(vector, moved)
        return vector

    return _emitting(_VECTOR(_VECTOR), emit)


@intrinsic
def lane_sum(_: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        for step in (8, 4, 2, 1):
            vector = builder.fadd(vector, _shuffle(builder, vector, [lane ^ step for lane in range(LANES)]))
        return builder.extract_element(vector, _INT(0))

    return _emitting(types.float32(_VECTOR), emit)


@intrinsic
def lanes_at_most(_: Any, vector: Any, limit: Any) -> Any:
    """How many lanes do not exceed `limit`."""

    def emit(builder: Any, vector: Any, limit: Any) -> Any:
        return builder.ctpop(_bits(builder, builder.fcmp_ordered("<=", vector, _splat(builder, limit))))

    return _emitting(types.int64(_VECTOR, types.float32), emit)


@intrinsic
def float_bits(_: Any, value: Any) -> Any:
    return _emitting(types.int32(types.float32), lambda builder, value: builder.bitcast(value, _INT))


@intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice that stays free of branches, for conditions that the CPU cannot predict."""

    def emit(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
        chosen = builder.select(condition, if_true, if_false)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return _emitting(types.int64(types.boolean, types.int64, types.int64), emit)


@intrinsic
def gather(_: Any, cells: Any, places: Any) -> Any:
    """The cells at `places`, which are whole numbers."""

    def emit(builder: Any, cells: Any, places: Any) -> Any:
        pointers = ir.VectorType(cells.type, LANES)
        indexes = builder.fptosi(places, _INTS)
        addresses = builder.gep(cells, [indexes], source_etype=ir.FloatType())
        addresses.type = pointers
        everywhere = ir.VectorType(ir.IntType(1), LANES)([1] * LANES)
        kind = ir.FunctionType(_FLOATS, [pointers, _INT, everywhere.type, _FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.masked.gather.v16f32.v16p0")
        return builder.call(function, [addresses, _INT(4), everywhere, _FLOATS([0.0] * LANES)])

    return _emitting(_VECTOR(cells, _VECTOR), emit)


@intrinsic
def where_equal(_: Any, vector: Any, value: Any, if_equal: Any, otherwise: Any) -> Any:
    def emit(builder: Any, vector: Any, value: Any, if_equal: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", vector, _splat(builder, value)), if_equal, otherwise)

    return _emitting(_VECTOR(_VECTOR, types.float32, _VECTOR, _VECTOR), emit)


@intrinsic
def equal_lanes(_: Any, vector: Any, value: Any) -> Any:
    """A bit for each lane that holds `value`."""

    def emit(builder: Any, vector: Any, value: Any) -> Any:
        return _bits(builder, builder.fcmp_ordered("==", vector, _splat(builder, value)))

    return _emitting(types.int64(_VECTOR, types.float32), emit)


@intrinsic
def nonzero_lanes(_: Any, cells: Any, index: Any) -> Any:
    """A bit for each of the sixteen integers from `index` on that is not zero."""

    def emit(builder: Any, pointer: Any, index: Any) -> Any:
        integers = ir.VectorType(ir.IntType(cells.dtype.bitwidth), LANES)
        loaded = builder.load(_address(builder, pointer, index, integers), align=4)
        return _bits(builder, builder.icmp_signed("!=", loaded, integers([0] * LANES)))

    return _emitting(types.int64(cells, types.int64), emit)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return _emitting(types.int64(types.int64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
