"""`Lanes`: 64 bytes of numbers as one value in a kernel, with the usual operators on all at once.

Numba turns a simple loop into vector instructions, but cannot keep a vector in a variable. The
fastest kernels need that, so this file gives numba such a type. Each operation writes its own
instruction for LLVM, the compiler beneath numba, which turns it into whatever the CPU has, from
AVX-512 down to plain integers.

To read an `@intrinsic`: its docstring says what it does when a kernel calls it. Its body runs once,
while the kernel is compiled, and returns the types and `emit`, which writes the instructions.

`numba.core.cgutils` may change in any release. Hence numba's upper bound in `pyproject.toml`: raise
it once the tests pass on the new version.
"""

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

BYTES = 64
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    if TYPE_CHECKING:

        def __xor__(self, other: Any) -> "Lanes": ...

    def __init__(self, dtype: Any, n_bytes: int = BYTES) -> None:
        self.dtype, self.count = dtype, 8 * n_bytes // dtype.bitwidth
        super().__init__(f"Lanes({self.count} {dtype})")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, where a load of lanes is twice as fast."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + BYTES, dtype=np.uint8)
    return memory[-memory.ctypes.data % BYTES :][:size].view(dtype).reshape(shape)


def _address(context: Any, builder: Any, kinds: Any, values: Any, lanes: Lanes) -> Any:
    """Return the address of `matrix[row, column]`, from the first three arguments."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    item = cgutils.get_item_pointer(context, builder, kinds[0], array, list(values[1:3]))
    return builder.bitcast(item, context.get_value_type(lanes).as_pointer())


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, wanted: Lanes) -> Any:
    """Return the value as lanes. A single number is repeated in every lane."""
    if isinstance(kind, Lanes):
        return value
    number = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, wanted.count)(None))


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The lanes that start at `matrix[row, column]`. No bound is checked."""
    kind = Lanes(matrix.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values, kind), align=1)

    return kind(matrix, types.intp, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write the lanes from `matrix[row, column]` on. No bound is checked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature.args, values, lanes), align=1)

    assert lanes.dtype == matrix.dtype
    return types.void(matrix, types.intp, types.intp, lanes), emit


@intrinsic
def zeros_for(_: Any, matrix: Any) -> Any:
    """Lanes of the matrix's type, all 0."""
    kind = Lanes(matrix.dtype)
    return kind(matrix), lambda context, *_: context.get_value_type(kind)(None)


@intrinsic
def lane_count(_: Any, matrix: Any) -> Any:
    """Return how many of the matrix's numbers fit in 64 bytes, as a compile-time constant."""
    count = Lanes(matrix.dtype).count
    return types.intp(matrix), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, half by half."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        add = builder.fadd if isinstance(lanes.dtype, types.Float) else builder.add
        vector, count = values[0], lanes.count
        while count := count // 2:
            places = (ir.VectorType(_INDEX, count)([*range(i, i + count)]) for i in (0, count))
            vector = add(*(builder.shuffle_vector(vector, vector, half) for half in places))
        return builder.extract_element(vector, _INDEX(0))

    return lanes.dtype(lanes), emit


@intrinsic
def count_bits(_: Any, lanes: Any) -> Any:
    """The number of bits that are set, in each lane or in one integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = values[0].type
        name = f"v{kind.count}{kind.element}" if isinstance(lanes, Lanes) else kind
        declared = builder.module, ir.FunctionType(kind, [kind]), f"llvm.ctpop.{name}"
        return builder.call(cgutils.get_or_insert_function(*declared), values)

    return lanes(lanes), emit


@intrinsic
def widen(_: Any, lanes: Any) -> Any:
    """Bytes as uint16."""
    kind = Lanes(types.uint16, 2 * lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(values[0], context.get_value_type(kind))

    return kind(lanes), emit


@intrinsic
def below(_: Any, lanes: Any, limit: Any) -> Any:
    """For unsigned integers, a mask with bit i set if lane i is less than `limit`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        limits = _as_lanes(context, builder, values[1], signature.args[1], lanes)
        mask = builder.bitcast(
            builder.icmp_unsigned("<", values[0], limits), ir.IntType(lanes.count)
        )
        return builder.zext(mask, ir.IntType(64))

    return types.uint64(lanes, lanes.dtype), emit


@intrinsic
def clip(_: Any, lanes: Any, limit: Any) -> Any:
    """Floats, kept within ±`limit`. NaN stays."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, high = values[0], _as_lanes(context, builder, values[1], lanes.dtype, lanes)
        for relation, bound in ((">", high), ("<", builder.fneg(high))):
            vector = builder.select(builder.fcmp_ordered(relation, vector, bound), bound, vector)
        return vector

    return lanes(lanes, lanes.dtype), emit


def _define(operation: Any, for_integers: str, for_floats: str) -> None:
    """Define an operator with lanes on its left, and lanes or one number on its right."""

    def result_type(left: Any, right: Any) -> Any:
        fits = isinstance(left, Lanes) and (right == left or isinstance(right, types.Number))
        return left if fits else None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.return_type
        right = _as_lanes(context, builder, values[1], signature.args[1], kind)
        if isinstance(kind.dtype, types.Float):
            return getattr(builder, for_floats)(values[0], right, flags=["contract"])
        return getattr(builder, for_integers)(values[0], right)

    type_callable(operation)(lambda _: result_type)
    for right in (Lanes, types.Number):
        lower_builtin(operation, Lanes, right)(emit)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "udiv", "fdiv")
_define(operator.and_, "and_", "")
_define(operator.or_, "or_", "")
_define(operator.xor, "xor", "")
