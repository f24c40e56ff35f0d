"""Move vectors between registers and arrays."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from seqpat.compute.simd.vector import I32, Vector, as_vector, call, operation, shape_of


def aligned(size: int, dtype: DTypeLike, fill: float = 0) -> NDArray[Any]:
    """A new array that starts on a cache line, so that no register straddles two."""
    length = size * np.dtype(dtype).itemsize
    raw = np.empty(length + 64, np.uint8)
    array = raw[-raw.ctypes.data % 64 :][:length].view(dtype)
    array.fill(fill)
    return array


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C"


def _address(context: Any, builder: Any, array: Any, args: Any, count: int) -> Any:
    """The address of `count` elements, where `args` begins with the array and the offset."""
    memory, offset = context.make_array(array)(context, builder, args[0]), args[1]
    if config.BOUNDSCHECK and count:
        last = builder.sub(memory.nitems, offset.type(count))
        below = builder.icmp_signed("<", offset, offset.type(0))
        with cgutils.if_unlikely(
            builder, builder.or_(below, builder.icmp_signed(">", offset, last))
        ):
            context.call_conv.return_user_exc(builder, IndexError, ("vector is out of bounds",))
    return builder.gep(memory.data, [offset], inbounds=bool(count))


def _vector_address(context: Any, builder: Any, array: Any, args: Any, lanes: int) -> Any:
    kind = context.get_value_type(Vector(array.dtype, lanes))
    return builder.bitcast(_address(context, builder, array, args, lanes), kind.as_pointer())


@operation
def load(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """The elements from `offset` on, converted to the lanes and type of `like`."""
    if not _is_flat(array):
        return None
    vector = shape_of(like)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        value = builder.load(_vector_address(context, builder, array, args, vector.lanes), align=1)
        return as_vector(context, builder, value, Vector(array.dtype, vector.lanes), vector)

    return vector(array, types.intp, like), emit


@operation
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the lanes from `offset` on, converted to the array's type."""
    if not (_is_flat(array) and array.mutable):
        return None

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        value = as_vector(context, builder, args[2], vector, Vector(array.dtype, vector.lanes))
        builder.store(value, _vector_address(context, builder, array, args, vector.lanes), align=1)

    return types.void(array, types.intp, vector), emit


@operation
def at(_: Any, array: Any, offset: Any) -> Any:
    """One element at a flat offset, without Numba's test for a negative index."""
    if not _is_flat(array):
        return None

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.unpack_value(
            builder, array.dtype, _address(context, builder, array, args, 1)
        )

    return array.dtype(array, types.intp), emit


@operation
def put(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write one element at a flat offset: the counterpart of `at`."""
    if not (_is_flat(array) and array.mutable):
        return None

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, args, 1)
        element = context.cast(builder, args[2], value, array.dtype)
        context.pack_value(builder, array.dtype, element, address)

    return types.void(array, types.intp, value), emit


@operation
def gather_lanes(_: Any, array: Any, offsets: Any) -> Any:
    """`array[offsets[k]]` in lane k. It costs a load a lane; `lookup` is for small tables."""
    if not _is_flat(array):
        return None
    vector = Vector(array.dtype, offsets.lanes)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        result = ir.Constant(context.get_value_type(vector), ir.Undefined)
        for k in map(I32, range(vector.lanes)):
            offset = builder.extract_element(args[1], k)
            place = args[0], context.cast(builder, offset, offsets.dtype, types.intp)
            element = builder.load(_address(context, builder, array, place, 1))
            result = builder.insert_element(result, element, k)
        return result

    return vector(array, offsets), emit


@operation
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching the cache line of an element. Any offset is safe."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, args, 0), cgutils.voidptr_t)
        call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, I32(0), I32(3), I32(1)])

    return types.void(array, types.intp), emit
