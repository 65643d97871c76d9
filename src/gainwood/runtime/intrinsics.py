"""The compiled forms of the primitives in memory.py, a few instructions each."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

_INT64, _INT32 = ir.IntType(64), ir.IntType(32)
_POINTER = ir.IntType(8).as_pointer()


def define(function: Callable[..., Any]) -> None:
    """Teach numba the compiled form of one of memory.py's primitives."""
    if function.__name__ in _OF_SEVERAL_ARGUMENTS:
        argument_types, build = _OF_SEVERAL_ARGUMENTS[function.__name__]
        type_callable(function)(lambda context: wraps(function)(lambda *given: types.none))
        lower_builtin(function, *argument_types)(build)
        return
    takes, gives, emit = _OF_ONE_ARGUMENT[function.__name__]
    type_callable(function)(lambda context: lambda value: gives)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if takes is types.Array:
            return emit(
                builder, context.make_array(signature.args[0])(context, builder, *arguments)
            )
        result = emit(builder, context.cast(builder, arguments[0], signature.args[0], takes))
        return context.get_dummy_value() if gives is types.none else result

    lower_builtin(function, types.Any)(lower)


def _loader(stored: Any) -> Callable[[Any, Any], Any]:
    def load(builder: Any, at: Any) -> Any:
        value = builder.load(builder.inttoptr(at, stored.as_pointer()), align=1)
        if isinstance(stored, ir.IntType):
            return builder.sext(value, _INT64)
        return builder.fpext(value, ir.DoubleType())

    return load


def _prefetch(builder: Any, at: Any) -> None:
    signature = ir.FunctionType(ir.VoidType(), [_POINTER, _INT32, _INT32, _INT32])
    function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=signature)
    for_reading, keep_close, as_data = _INT32(0), _INT32(3), _INT32(1)
    pointer = builder.inttoptr(at, _POINTER)
    builder.call(function, [pointer, for_reading, keep_close, as_data])


# What each takes, what it gives, and how its instructions are built.
_OF_ONE_ARGUMENT: dict[str, tuple[Any, Any, Callable[[Any, Any], Any]]] = {
    "load_float32": (types.int64, types.float64, _loader(ir.FloatType())),
    "load_float64": (types.int64, types.float64, _loader(ir.DoubleType())),
    "load_int8": (types.int64, types.int64, _loader(ir.IntType(8))),
    "load_int16": (types.int64, types.int64, _loader(ir.IntType(16))),
    "load_int32": (types.int64, types.int64, _loader(_INT32)),
    "load_int64": (types.int64, types.int64, _loader(_INT64)),
    "float_bits": (types.float64, types.int64, lambda b, value: b.bitcast(value, _INT64)),
    "bits_float": (types.int64, types.float64, lambda b, bits: b.bitcast(bits, ir.DoubleType())),
    "unsigned": (types.int64, types.uint64, lambda b, value: value),
    "wide": (types.int64, types.int64, lambda b, value: value),
    "prefetch": (types.int64, types.none, _prefetch),
    "address_of": (types.Array, types.int64, lambda b, array: b.ptrtoint(array.data, _INT64)),
    "bit_length": (
        types.int64,
        types.int64,
        lambda b, value: b.sub(_INT64(64), b.ctlz(value, ir.IntType(1)(0))),
    ),
}


def _transpose(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    source, source_stride, target, target_stride = arguments

    def row_at(start: Any, stride: Any, row: int) -> Any:
        address = builder.add(start, builder.mul(stride, _INT64(row)))
        return builder.inttoptr(address, ir.VectorType(ir.IntType(8), 8).as_pointer())

    def shuffle(one: Any, other: Any, lanes: list[int]) -> Any:
        return builder.shuffle_vector(one, other, ir.VectorType(_INT32, len(lanes))(lanes))

    # Interleave rows by bytes, then by pairs, then by fours: each round is one instruction.
    rows = [builder.load(row_at(source, source_stride, row), align=1) for row in range(8)]
    for run in (1, 2, 4):
        size = 8 * run
        lanes = [
            first + side + lane
            for first in range(0, size, run)
            for side in (0, size)
            for lane in range(run)
        ]
        rows = [
            shuffle(one, other, lanes) for one, other in zip(rows[::2], rows[1::2], strict=True)
        ]
    for row in range(8):
        column = shuffle(rows[0], rows[0], list(range(8 * row, 8 * row + 8)))
        builder.store(column, row_at(target, target_stride, row), align=1)
    return context.get_dummy_value()


def _add_pair(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    at, *terms = arguments
    pair = ir.VectorType(ir.DoubleType(), 2)(ir.Undefined)
    pointer = builder.inttoptr(at, pair.type.as_pointer())
    for lane, term in enumerate(terms):
        pair = builder.insert_element(pair, term, _INT32(lane))
    builder.store(builder.fadd(builder.load(pointer, align=8), pair), pointer, align=8)
    return context.get_dummy_value()


# What each takes, and how its instructions are built. They give nothing.
_OF_SEVERAL_ARGUMENTS: dict[str, tuple[list[Any], Callable[..., Any]]] = {
    "transpose_bytes": ([types.int64] * 4, _transpose),
    "add_pair": ([types.int64, types.float64, types.float64], _add_pair),
}
