"""Operations on a tile of 64 database items at once, which `hamming` builds its kernels from.

Numba compiles a loop over the items into one comparison an item. It has no way to say "compare
all 64 and give me the answers as the bits of one integer", which a CPU does in a few instructions
and which makes scoring several times faster. So each operation here writes those instructions
itself, as code for LLVM, the compiler beneath numba. LLVM turns that into whatever the CPU has,
from AVX-512 down to plain integers.

To read an `@intrinsic`: its docstring says what it does when a kernel calls it. Its body runs once,
while the kernel is compiled, and returns the argument types and `emit`, which writes the
instructions. A mask is such an integer, with bit i set for item i of the tile.

`_Emitter` reaches arrays through `numba.core.cgutils`, which numba may change in any release. Hence
numba's upper bound in `pyproject.toml`: raise it once `tests/metrics` passes on the new version.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

TILE = 64
GROUP = 8
"""`count_distances` updates this many neighbouring counts at once."""

_MASK = ir.IntType(TILE)
_WORDS = ir.VectorType(ir.IntType(32), TILE)
_DISTANCES = ir.VectorType(ir.IntType(16), TILE)
_COUNTS = ir.VectorType(_MASK, GROUP)


class _Emitter:
    """Short names for the instructions that the operations below share."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder = context, builder
        self.types, self.arguments = signature.args, arguments

    def _array(self, argument: int) -> Any:
        structure = self.context.make_array(self.types[argument])
        return structure(self.context, self.builder, self.arguments[argument])

    def length(self, argument: int) -> Any:
        return self.builder.extract_value(self._array(argument).shape, 0)

    def address(self, argument: int, indices: list[Any], kind: Any) -> Any:
        item = cgutils.get_item_pointer(
            self.context, self.builder, self.types[argument], self._array(argument), indices
        )
        return self.builder.bitcast(item, kind.as_pointer())

    def load(self, argument: int, indices: list[Any], kind: Any) -> Any:
        return self.builder.load(self.address(argument, indices, kind), align=1)

    def store(self, value: Any, argument: int, indices: list[Any]) -> None:
        self.builder.store(value, self.address(argument, indices, value.type), align=1)

    def broadcast(self, value: Any, kind: Any) -> Any:
        first = self.builder.insert_element(kind(None), value, ir.IntType(32)(0))
        everywhere = ir.VectorType(ir.IntType(32), kind.count)(None)
        return self.builder.shuffle_vector(first, first, everywhere)

    def popcount(self, vector: Any) -> Any:
        kind = vector.type
        function = cgutils.get_or_insert_function(
            self.builder.module,
            ir.FunctionType(kind, [kind]),
            f"llvm.ctpop.v{kind.count}{kind.element}",
        )
        return self.builder.call(function, [vector])

    def mask(self, vector: Any, relation: str, value: Any) -> Any:
        lanes = self.builder.icmp_unsigned(relation, vector, self.broadcast(value, vector.type))
        return self.builder.bitcast(lanes, _MASK)

    def hamming_distances(self) -> Any:
        """For the first four arguments: database, start of the tile, queries, row of the query."""
        builder, start, query = self.builder, self.arguments[1], self.arguments[3]
        total = cgutils.alloca_once_value(builder, _WORDS(None))
        with cgutils.for_range(builder, self.length(0)) as word:
            own = self.broadcast(self.load(2, [query, word.index], _WORDS.element), _WORDS)
            differing = builder.xor(self.load(0, [word.index, start], _WORDS), own)
            builder.store(builder.add(builder.load(total), self.popcount(differing)), total)
        return builder.load(total)


_FIRST = [ir.IntType(types.intp.bitwidth)(0)]


@intrinsic
def closer(_: Any, database: Any, start: Any, queries: Any, query: Any, limit: Any) -> Any:
    """The mask of the items that are closer to the query than `limit`."""

    def emit(*call: Any) -> Any:
        code = _Emitter(*call)
        return code.mask(code.hamming_distances(), "<", code.arguments[4])

    return types.uint64(database, types.intp, queries, types.intp, types.uint32), emit


@intrinsic
def store_distances(_: Any, database: Any, start: Any, queries: Any, query: Any, out: Any) -> Any:
    """Write the items' distances from the query to `out`, 64 uint16 values."""

    def emit(*call: Any) -> None:
        code = _Emitter(*call)
        code.store(code.builder.trunc(code.hamming_distances(), _DISTANCES), 4, _FIRST)

    return types.void(database, types.intp, queries, types.intp, out), emit


@intrinsic
def equal_to(_: Any, distances: Any, value: Any) -> Any:
    """The mask of the stored distances that equal `value`."""

    def emit(*call: Any) -> Any:
        code = _Emitter(*call)
        return code.mask(code.load(0, _FIRST, _DISTANCES), "==", code.arguments[1])

    return types.uint64(distances, types.uint16), emit


@intrinsic
def count_distances(_: Any, distances: Any, items: Any, counts: Any) -> Any:
    """Add the stored distances of the masked `items` to the int64 histogram `counts`.

    A distance is 8g + j. The masks of the eight values of j fill one vector, so a group g takes one
    AND and one popcount: several times faster than 64 increments that wait on each other.
    """

    def emit(*call: Any) -> None:
        code = _Emitter(*call)
        builder, short = code.builder, _DISTANCES.element
        stored = code.load(0, _FIRST, _DISTANCES)
        by_remainder = code.broadcast(code.arguments[1], _COUNTS)
        for bit in (1, 2, 4):
            is_set = code.mask(builder.and_(stored, _DISTANCES([bit] * TILE)), "!=", short(0))
            invert = _COUNTS([0 if j & bit else -1 for j in range(GROUP)])
            by_remainder = builder.and_(
                by_remainder, builder.xor(code.broadcast(is_set, _COUNTS), invert)
            )
        group_starts = builder.and_(stored, _DISTANCES([-GROUP] * TILE))
        step = _FIRST[0].type(GROUP)
        with cgutils.for_range_slice(builder, _FIRST[0], code.length(2), step) as (first, _):
            in_group = code.mask(group_starts, "==", builder.trunc(first, short))
            found = code.popcount(builder.and_(by_remainder, code.broadcast(in_group, _COUNTS)))
            code.store(builder.add(code.load(2, [first], _COUNTS), found), 2, [first])

    return types.void(distances, types.uint64, counts), emit


@intrinsic
def popcount(_: Any, mask: Any) -> Any:
    """The number of items in a mask."""
    return types.int64(types.uint64), lambda context, builder, _, values: builder.ctpop(values[0])
