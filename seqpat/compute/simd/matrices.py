"""A vector of floats against a small matrix, unrolled so that the vector stays in registers.

A matrix is a flat array with rows as wide as the vector, which has a power of two of lanes. `rows`
is any vector with a lane for each row in use; registers wholly past as many columns come out zero.
These products feed themselves in a loop, so they are arranged for latency: sums are trees, and a
factor is moved onto the matrix where that is cheaper than waiting for it.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from seqpat.compute.simd.memory import _vector_address
from seqpat.compute.simd.vector import I32, REGISTER_BYTES, call, operation, shuffle

_FEW_ROWS = 4
"""Up to here the multipliers are idle, so factors go onto the rows and off the critical path."""
_CHAINS = 8
"""Independent sums that keep the multipliers busy: two of them, of four cycles each."""


def emit_multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    name = f"llvm.fmuladd.v{left.type.count}{left.type.element.intrinsic_name}"
    return call(builder, name, left.type, [left, right, addend])


def join_as_tree(join: Callable[[Any, Any], Any], parts: list[Any]) -> Any:
    half = len(parts) // 2
    return (
        join(join_as_tree(join, parts[:half]), join_as_tree(join, parts[half:]))
        if half
        else parts[0]
    )


class _Square:
    """Emits reads of the used corner of a matrix, one register of columns at a time."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.matrix = context, builder, args[-2]
        vector, *_, self.kind, rows = signature.args
        self.width, self.rows = vector.lanes, rows.lanes
        self.lanes = min(vector.lanes, 8 * REGISTER_BYTES // vector.dtype.bitwidth)
        self.columns = range(0, self.rows, self.lanes)
        self.chains = min(self.rows, -(-_CHAINS // len(self.columns)))

    def lane(self, vector: Any, index: int) -> Any:
        return shuffle(self.builder, vector, vector, [index] * self.lanes)

    def part(self, vector: Any, column: int) -> Any:
        return shuffle(self.builder, vector, vector, range(column, column + self.lanes))

    def read(self, row: int, column: int) -> Any:
        place = self.matrix, self.context.get_constant(types.intp, row * self.width + column)
        address = _vector_address(self.context, self.builder, self.kind, place, self.lanes)
        return self.builder.load(address, align=1)

    def join(self, parts: list[Any]) -> Any:
        """The registers as one vector, with zeros past them."""
        zeros = [parts[0].type(None)] * (self.width // self.lanes - len(parts))
        return join_as_tree(
            lambda a, b: shuffle(self.builder, a, b, range(2 * a.type.count)), parts + zeros
        )


def _product(*, factors_first: bool) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        square, (values, factors) = _Square(context, builder, signature, args), args[:2]
        few = square.rows <= _FEW_ROWS
        if factors_first and not few:
            values = builder.fmul(values, factors)
        sums: dict[int, list[Any]] = {j: [] for j in square.columns}
        for i in range(square.rows):
            value = square.lane(values, i)
            for j, chains in sums.items():
                row = square.read(i, j)
                if few:
                    factor = square.lane(factors, i) if factors_first else square.part(factors, j)
                    row = builder.fmul(row, factor)
                if i < square.chains:
                    chains.append(builder.fmul(value, row))
                else:
                    chains.append(emit_multiply_add(builder, value, row, chains.pop(0)))
        result = square.join([join_as_tree(builder.fadd, chains) for chains in sums.values()])
        return result if few or factors_first else builder.fmul(result, factors)

    def typer(_: Any, vector: Any, factors: Any, matrix: Any, rows: Any) -> Any:
        return vector(vector, factors, matrix, rows), emit

    return operation(typer)


scale_then_multiply = _product(factors_first=True)
"""Of `(vector, factors, matrix, rows)`: `(vector * factors) @ matrix`."""
multiply_then_scale = _product(factors_first=False)
"""Of `(vector, factors, matrix, rows)`: `(vector @ matrix) * factors`."""


@operation
def max_plus(_: Any, vector: Any, matrix: Any, rows: Any) -> Any:
    """For each column j, the largest `vector[i] + matrix[i, j]` and the last i that gives it.

    The i is a float. As an integer, LLVM would narrow it and spill every comparison.
    """
    result = types.Tuple([vector, vector])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def better(low: Any, high: Any) -> Any:
            # The winner is a separate maximum, so that the next step need not wait for a mask.
            best = builder.select(builder.fcmp_ordered(">", low[0], high[0]), low[0], high[0])
            return best, builder.select(builder.fcmp_ordered("==", best, high[0]), high[1], low[1])

        square = _Square(context, builder, signature, args)
        length = -(-square.rows // -(-square.chains // 2))
        runs: dict[int, list[Any]] = {j: [] for j in square.columns}
        for i in range(square.rows):
            value = square.lane(args[0], i)
            index = value.type([float(i)] * square.lanes)
            for j, chains in runs.items():
                term = builder.fadd(value, square.read(i, j)), index
                chains.append(better(chains.pop(), term) if i % length else term)
        winners = zip(*(join_as_tree(better, chains) for chains in runs.values()), strict=True)
        return context.make_tuple(builder, result, [square.join(list(w)) for w in winners])

    return result(vector, matrix, rows), emit


@operation
def seldom(_: Any, condition: Any) -> Any:
    """The condition, marked as rarely true, so that it is a branch and nothing waits for it."""
    bit = ir.IntType(1)
    return types.boolean(types.boolean), lambda _c, b, _s, args: call(
        b, "llvm.expect.i1", bit, [args[0], bit(0)]
    )


@operation
def add_outer(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """`sums` plus `left[i] * right[j]` in lane `i * lanes(right) + j`."""

    def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
        pairs = [divmod(k, right.lanes) for k in range(sums.lanes)]
        first = shuffle(builder, args[1], args[1], (i for i, _ in pairs))
        second = shuffle(builder, args[2], args[2], (j for _, j in pairs))
        return emit_multiply_add(builder, first, second, args[0])

    return sums(sums, left, right), emit


@operation
def store_where(_: Any, array: Any, offset: Any, vector: Any, mask: Any) -> Any:
    """Write the lanes of the mask from `offset` on. The others may lie outside the array."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        start = _vector_address(context, builder, array, args, 1)
        address = builder.bitcast(start, args[2].type.as_pointer())
        name = f"llvm.masked.store.v{vector.lanes}{args[2].type.element.intrinsic_name}.p0"
        call(builder, name, ir.VoidType(), [args[2], address, I32(1), args[3]])

    return types.void(array, types.intp, vector, mask), emit
