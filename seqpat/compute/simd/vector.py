"""The vector type, and the ways to make one without touching memory."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from seqpat.compute.jit import cpu_features

REGISTER_BYTES = 64 if "+avx512bw" in cpu_features() else 32 if "+avx2" in cpu_features() else 16
NEON = binding.get_process_triple().startswith(("aarch64", "arm64"))

I32 = ir.IntType(32)


class Vector(types.Type):  # type: ignore[misc]
    """`lanes` elements of `dtype`. A vector of booleans is a mask."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype} x {lanes})")

    @property
    def is_float(self) -> bool:
        return isinstance(self.dtype, types.Float)

    @property
    def is_signed(self) -> bool:
        return bool(getattr(self.dtype, "signed", False))


def _model(manager: Any, vector: Vector) -> Any:
    element = manager.lookup(vector.dtype).get_value_type()
    return models.PrimitiveModel(manager, vector, ir.VectorType(element, vector.lanes))


register_model(Vector)(_model)


def operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by a function from its arguments' types to (signature, emitter)."""
    return cast(Callable[..., Any], intrinsic(typer))


def literal_operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """An operation with an argument that must be known when compiling."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(typer))


def shape_of(like: Any) -> Vector:
    """The type of a vector, or one register of an array's elements or of a scalar type."""
    if isinstance(like, Vector):
        return like
    dtype = like.instance_type if isinstance(like, types.NumberClass) else like.dtype
    return Vector(dtype, REGISTER_BYTES * 8 // dtype.bitwidth)


def shuffle(builder: Any, left: Any, right: Any, order: Iterable[int]) -> Any:
    picks = list(order)
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(I32, len(picks)), picks))


def call(builder: Any, name: str, result: Any, args: Iterable[Any]) -> Any:
    args = list(args)
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def as_vector(context: Any, builder: Any, value: Any, old: Any, new: Vector) -> Any:
    """A scalar broadcast, or a vector of as many lanes converted, to the type `new`."""
    kind = context.get_value_type(new)
    if not isinstance(old, Vector):
        empty = ir.Constant(kind, ir.Undefined)
        first = builder.insert_element(empty, context.cast(builder, value, old, new.dtype), I32(0))
        return shuffle(builder, first, empty, [0] * new.lanes)
    if value.type == kind:
        return value
    grows = getattr(old.dtype, "bitwidth", 1) < new.dtype.bitwidth
    if old.is_float and new.is_float:
        instruction = "fpext" if grows else "fptrunc"
    elif old.is_float:
        instruction = "fptosi" if new.is_signed else "fptoui"
    elif new.is_float:
        instruction = "sitofp" if old.is_signed else "uitofp"
    else:
        instruction = ("sext" if old.is_signed else "zext") if grows else "trunc"
    return getattr(builder, instruction)(value, kind)


@operation
def lanes(_: Any, like: Any) -> Any:
    """How many lanes there are: a constant to the compiler."""
    count = shape_of(like).lanes
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, count)


@operation
def splat(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane."""
    vector = shape_of(like)
    return vector(like, value), lambda c, b, _, args: as_vector(c, b, args[1], value, vector)


@operation
def iota(_: Any, like: Any) -> Any:
    """0, 1, 2, ... across the lanes."""
    vector = shape_of(like)
    values = list(range(vector.lanes))
    return vector(like), lambda context, *_: ir.Constant(context.get_value_type(vector), values)


@literal_operation
def wide(_: Any, like: Any, factor: Any) -> Any:
    """Zeros in `factor` times as many lanes; a negative factor divides them."""
    if not isinstance(factor, types.IntegerLiteral):
        return None
    shape, times = shape_of(like), factor.literal_value
    vector = Vector(shape.dtype, shape.lanes * times if times > 0 else shape.lanes // -times)
    return vector(like, factor), lambda context, *_: context.get_value_type(vector)(None)


@operation
def convert(_: Any, vector: Any, like: Any) -> Any:
    """The same lanes widened, truncated or rounded towards zero to the element type of `like`."""
    new = Vector(shape_of(like).dtype, vector.lanes)
    return new(vector, like), lambda c, b, _, args: as_vector(c, b, args[0], vector, new)


@operation
def reinterpret(_: Any, vector: Any, like: Any) -> Any:
    """The same bits as elements of the type of `like`."""
    dtype = shape_of(like).dtype
    new = Vector(dtype, vector.lanes * vector.dtype.bitwidth // dtype.bitwidth)
    return new(vector, like), lambda c, b, _, args: b.bitcast(args[0], c.get_value_type(new))
