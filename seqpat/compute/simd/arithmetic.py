"""Lane-by-lane arithmetic, comparisons, masks and reductions."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

from seqpat.compute.simd.vector import Vector, as_vector, call, operation

_Emit = Callable[..., Any]
"""From the builder, the vector type and the operands to the result."""


def _common(*operands: Any) -> Vector | None:
    """The operands' one vector type, if all the others are scalars."""
    vectors = {operand for operand in operands if isinstance(operand, Vector)}
    scalars = all(isinstance(o, Vector | types.Number | types.Boolean) for o in operands)
    return vectors.pop() if len(vectors) == 1 and scalars else None


def _broadcasting(emit: _Emit) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _common(*signature.args)
        assert vector is not None
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, vector, *(as_vector(context, builder, *p, vector) for p in pairs))

    return lower


def _named(builder: Any, name: str, vector: Vector, result: Any, *args: Any) -> Any:
    """Call an LLVM intrinsic; `{}` in its name stands for s or u, by the lanes' sign."""
    element = f"{'f' if vector.is_float else 'i'}{vector.dtype.bitwidth}"
    name = name.format("s" if vector.is_signed else "u")
    return call(builder, f"llvm.{name}.v{vector.lanes}{element}", result, args)


def _compare(symbol: str) -> _Emit:
    def emit(builder: Any, vector: Vector, left: Any, right: Any) -> Any:
        if vector.is_float:
            test = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        else:
            test = builder.icmp_signed if vector.is_signed else builder.icmp_unsigned
        return test(symbol, left, right)

    return emit


def _instruction(signed: str, unsigned: str, floating: str) -> _Emit:
    def emit(builder: Any, vector: Vector, left: Any, right: Any) -> Any:
        name = floating if vector.is_float else signed if vector.is_signed else unsigned
        return getattr(builder, name)(left, right)

    return emit


def _define_operator(function: Any, emit: _Emit, *, gives_mask: bool = False) -> None:
    def result(left: Any, right: Any) -> Vector | None:
        vector = _common(left, right)
        return Vector(types.boolean, vector.lanes) if vector and gives_mask else vector

    type_callable(function)(lambda _: result)
    for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(function, *operands)(_broadcasting(emit))


for _name, _instructions in {
    "add": ("add", "add", "fadd"),
    "sub": ("sub", "sub", "fsub"),
    "mul": ("mul", "mul", "fmul"),
    "truediv": ("sdiv", "udiv", "fdiv"),
    "and": ("and_",) * 3,
    "or": ("or_",) * 3,
    "xor": ("xor",) * 3,
    "lshift": ("shl",) * 3,
    "rshift": ("ashr", "lshr", "lshr"),
}.items():
    for _form in (f"__{_name}__", f"__i{_name}__"):
        _define_operator(getattr(operator, _form), _instruction(*_instructions))

for _name, _symbol in {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}.items():
    _define_operator(getattr(operator, _name), _compare(_symbol), gives_mask=True)

type_callable(operator.invert)(lambda _: lambda vector: _common(vector))
lower_builtin(operator.invert, Vector)(lambda _c, builder, _s, args: builder.not_(args[0]))


def _lanewise(emit: _Emit) -> Callable[..., Any]:
    def typer(_: Any, left: Any, right: Any) -> Any:
        vector = _common(left, right)
        return vector and (vector(left, right), _broadcasting(emit))

    return operation(typer)


def _extreme(symbol: str) -> _Emit:
    return lambda b, vector, left, right: b.select(
        _compare(symbol)(b, vector, left, right), left, right
    )


def _saturating(name: str) -> _Emit:
    return lambda b, vector, left, right: _named(b, name, vector, left.type, left, right)


maximum = _lanewise(_extreme(">"))
minimum = _lanewise(_extreme("<"))
add_saturating = _lanewise(_saturating("{}add.sat"))
sub_saturating = _lanewise(_saturating("{}sub.sat"))


@operation
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend` on floats, fused where the CPU can."""
    vector = _common(left, right, addend)
    emit = _broadcasting(lambda b, v, *args: _named(b, "fmuladd", v, args[0].type, *args))
    return vector and (vector(left, right, addend), emit)


@operation
def select(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes of the mask, and `other` in the rest."""
    vector = _common(chosen, other)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        assert vector is not None
        pairs = zip(args[1:], signature.args[1:], strict=True)
        return builder.select(args[0], *(as_vector(context, builder, *p, vector) for p in pairs))

    return vector and (vector(mask, chosen, other), emit)


@operation
def anywhere(_: Any, mask: Any) -> Any:
    """Whether any lane of the mask is set."""
    name = f"llvm.vector.reduce.or.v{mask.lanes}i1"
    return types.boolean(mask), lambda _c, b, _s, args: call(b, name, ir.IntType(1), args)


@operation
def bits(_: Any, mask: Any) -> Any:
    """A uint64 with bit k set where lane k of a mask of at most 64 lanes is."""

    def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.lanes)), ir.IntType(64))

    return (types.uint64(mask), emit) if mask.lanes <= 64 else None


def _reduction(integer: str, floating: str) -> Callable[..., Any]:
    def typer(_: Any, vector: Any) -> Any:
        def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
            element, name = args[0].type.element, floating if vector.is_float else integer
            start = [element(-0.0)] if name == "fadd" else []
            result = _named(builder, f"vector.reduce.{name}", vector, element, *start, *args)
            if vector.is_float:
                result.fastmath.update(("reassoc", "nnan"))  # or the lanes are taken one by one
            return result

        return vector.dtype(vector), emit

    return operation(typer)


largest = _reduction("{}max", "fmax")
smallest = _reduction("{}min", "fmin")
total = _reduction("add", "fadd")


@operation
def popcount(_: Any, value: Any) -> Any:
    """How many bits are set in a 64-bit integer, or in each lane of a vector."""
    if isinstance(value, Vector):
        return value(value), lambda _c, b, _s, args: _named(b, "ctpop", value, args[0].type, *args)
    return types.intp(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@operation
def trailing_zeros(_: Any, value: Any) -> Any:
    """The position of the lowest set bit of a 64-bit integer; 64 if there is none."""
    return types.intp(types.uint64), lambda _c, b, _s, args: b.cttz(args[0], ir.IntType(1)(0))


@operation
def leading_zeros(_: Any, value: Any) -> Any:
    """How many bits lie above the highest set bit of a 64-bit integer."""
    return types.intp(types.uint64), lambda _c, b, _s, args: b.ctlz(args[0], ir.IntType(1)(0))


@operation
def without_lowest(_: Any, value: Any) -> Any:
    """A 64-bit integer with its lowest set bit cleared."""

    def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
        return builder.and_(args[0], builder.sub(args[0], args[0].type(1)))

    return types.uint64(types.uint64), emit
