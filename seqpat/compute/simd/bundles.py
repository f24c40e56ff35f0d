"""Bundles: a small vector of doubles for each of LANES independent problems.

A bundle is a tuple of vectors, with entry j of problem k in lane k of vector j. A product with a
matrix then needs no shuffles and no padding. In memory, the vectors lie end to end.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from seqpat.compute.simd.matrices import emit_multiply_add, join_as_tree
from seqpat.compute.simd.memory import _address, _vector_address
from seqpat.compute.simd.vector import Vector, as_vector, operation, shuffle

LANES = 8
"""Doubles in the widest register. Narrower CPUs run several registers side by side."""
_PANEL = 4
"""Entries that are transposed at once."""
_VECTOR = Vector(types.float64, LANES)


def _vectors(builder: Any, value: Any, count: int) -> list[Any]:
    """The vectors of a bundle, or one vector as many times."""
    single = isinstance(value.type, ir.VectorType)
    return [value] * count if single else list(cgutils.unpack_tuple(builder, value))


def _place(context: Any, builder: Any, array: Any, args: Any, step: int, lanes: int) -> Any:
    offset = builder.add(args[1], args[1].type(step))
    return _vector_address(context, builder, array, (args[0], offset), lanes)


@operation
def load_bundle(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """As many vectors as the vector `like` has lanes."""
    bundle = types.UniTuple(_VECTOR, like.lanes)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        places = (
            _place(context, builder, array, args, j * LANES, LANES) for j in range(len(bundle))
        )
        return context.make_tuple(builder, bundle, [builder.load(p, align=1) for p in places])

    return bundle(array, types.intp, like), emit


@operation
def store_bundle(_: Any, array: Any, offset: Any, bundle: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        for j, vector in enumerate(cgutils.unpack_tuple(builder, args[2])):
            builder.store(vector, _place(context, builder, array, args, j * LANES, LANES), align=1)

    return types.void(array, types.intp, bundle), emit


def _entrywise(combine: Callable[..., Any]) -> Callable[..., Any]:
    def typer(_: Any, bundle: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            pairs = zip(*(_vectors(builder, arg, len(bundle)) for arg in args), strict=True)
            return context.make_tuple(builder, bundle, [combine(builder, *pair) for pair in pairs])

        return bundle(bundle, other), emit

    return operation(typer)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
        return join_as_tree(
            lambda a, b: combine(builder, a, b), cgutils.unpack_tuple(builder, args[0])
        )

    return operation(lambda _, bundle: (_VECTOR(bundle), emit))


times = _entrywise(lambda builder, left, right: builder.fmul(left, right))
"""A bundle times another, or times one vector."""
entry_sum = _reduction(lambda builder, left, right: builder.fadd(left, right))
least_entry = _reduction(
    lambda b, left, right: b.select(b.fcmp_ordered("<", left, right), left, right)
)


@operation
def choose(_: Any, lanes: Any, chosen: Any, other: Any) -> Any:
    """`chosen` for the problems whose bit is set in the integer `lanes`, and `other` elsewhere."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        mask = builder.bitcast(
            builder.trunc(args[0], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
        )
        pairs = zip(*(_vectors(builder, arg, len(other)) for arg in args[1:]), strict=True)
        return context.make_tuple(builder, other, [builder.select(mask, *pair) for pair in pairs])

    return other(types.intp, chosen, other), emit


@operation
def times_matrix(_: Any, bundle: Any, matrix: Any) -> Any:
    """`vector @ matrix` for every problem. The matrix is square, flat and not padded."""
    count = len(bundle)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums: list[Any] = [None] * count
        for i, vector in enumerate(cgutils.unpack_tuple(builder, args[0])):
            for j, summed in enumerate(sums):
                place = args[1], context.get_constant(types.intp, i * count + j)
                entry = builder.load(_address(context, builder, matrix, place, 1))
                entry = as_vector(context, builder, entry, types.float64, _VECTOR)
                sums[j] = (
                    emit_multiply_add(builder, vector, entry, summed)
                    if i
                    else builder.fmul(vector, entry)
                )
        return context.make_tuple(builder, bundle, sums)

    return bundle(bundle, matrix), emit


def _panels(count: int) -> list[tuple[int, int]]:
    """The first entry and the width, a power of two, of each part that is transposed at once."""
    return [(j, min(_PANEL, 1 << (count - j - 1).bit_length())) for j in range(0, count, _PANEL)]


def _deal(builder: Any, vectors: list[Any]) -> list[Any]:
    """From rows end to end in n vectors to their n columns, by dealing out odd and even lanes."""
    for _ in range(len(vectors).bit_length() - 1):
        pairs = list(zip(vectors[::2], vectors[1::2], strict=True))
        vectors = [shuffle(builder, *p, range(k, 2 * LANES, 2)) for k in (0, 1) for p in pairs]
    return vectors


def _riffle(builder: Any, vectors: list[Any]) -> list[Any]:
    """The inverse of `_deal`."""
    order, half = [k // 2 + k % 2 * LANES for k in range(2 * LANES)], len(vectors) // 2
    for _ in range(len(vectors).bit_length() - 1):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [shuffle(builder, *p, o) for p in pairs for o in (order[:LANES], order[LANES:])]
    return vectors


@operation
def load_rows(_: Any, array: Any, numbers: Any, mask: Any, stride: Any, like: Any) -> Any:
    """A bundle from a row for each problem, at `(numbers[k] & mask) * stride`.

    It reads up to one element past a row.
    """
    bundle = types.UniTuple(_VECTOR, like.lanes)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        def join(low: Any, high: Any) -> Any:
            return shuffle(builder, low, high, range(2 * low.type.count))

        vectors = []
        wanted = (
            context.cast(builder, n, numbers.dtype, types.intp)
            for n in cgutils.unpack_tuple(builder, args[1])
        )
        starts = [builder.mul(builder.and_(n, args[2]), args[3]) for n in wanted]
        for first, width in _panels(len(bundle)):
            places = (_place(context, builder, array, (args[0], s), first, width) for s in starts)
            rows, step = [builder.load(place, align=1) for place in places], LANES // width
            vectors += _deal(
                builder, [join_as_tree(join, rows[k : k + step]) for k in range(0, LANES, step)]
            )
        return context.make_tuple(builder, bundle, vectors[: len(bundle)])

    return bundle(array, numbers, types.intp, types.intp, like), emit


@operation
def store_rows(_: Any, array: Any, offset: Any, stride: Any, bundle: Any) -> Any:
    """Write each problem's entries as a row, the first at `offset` and the rest a stride apart."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        vectors = cgutils.unpack_tuple(builder, args[3])
        for first, width in _panels(len(bundle)):
            real = vectors[first : first + width]
            rows = _riffle(builder, real + [real[0].type(ir.Undefined)] * (width - len(real)))
            for k in range(LANES):
                number, lane = divmod(k * width, LANES)
                row = shuffle(builder, rows[number], rows[number], range(lane, lane + len(real)))
                start = builder.add(args[1], builder.mul(args[2], args[2].type(k)))
                builder.store(
                    row,
                    _place(context, builder, array, (args[0], start), first, len(real)),
                    align=1,
                )

    return types.void(array, types.intp, types.intp, bundle), emit
