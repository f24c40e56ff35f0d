"""Move values between lanes."""

from typing import Any

from llvmlite import ir
from numba import types

from seqpat.compute.simd.vector import (
    I32,
    NEON,
    REGISTER_BYTES,
    Vector,
    as_vector,
    call,
    literal_operation,
    operation,
    shuffle,
)

_TABLE_REGISTERS = 4 if NEON else 1  # how many one instruction can pick from


def _shift(vector: Any, fill: Any, count: Any, *, up: bool) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    n, step = vector.lanes, min(count.literal_value, vector.lanes)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        filler = as_vector(context, builder, args[1], fill, vector)
        if up:
            return shuffle(builder, filler, args[0], range(n - step, 2 * n - step))
        return shuffle(builder, args[0], filler, range(step, n + step))

    return vector(vector, fill, count), emit


@literal_operation
def shift_in(_: Any, vector: Any, fill: Any, count: Any) -> Any:
    """Move the lanes up by a constant; the first ones take the last lanes of `fill`."""
    return _shift(vector, fill, count, up=True)


@literal_operation
def shift_out(_: Any, vector: Any, fill: Any, count: Any) -> Any:
    """Move the lanes down by a constant; the last ones take the first lanes of `fill`."""
    return _shift(vector, fill, count, up=False)


@operation
def reverse(_: Any, vector: Any) -> Any:
    """The lanes in the opposite order."""
    order = range(vector.lanes - 1, -1, -1)
    return vector(vector), lambda _c, b, _s, args: shuffle(b, args[0], args[0], order)


@operation
def running_maximum(_: Any, vector: Any) -> Any:
    """In each integer lane, the largest value up to it.

    Blocks double in size (Sklansky 1960), so the first steps stay inside 16 bytes and are quick.
    """

    def emit(_c: Any, builder: Any, _s: Any, args: Any) -> Any:
        value, compare = args[0], builder.icmp_signed if vector.is_signed else builder.icmp_unsigned
        for half in (1 << k for k in range(vector.lanes.bit_length() - 1)):
            order = (k // half * half - 1 if k & half else k for k in range(vector.lanes))
            before = shuffle(builder, value, value, order)
            value = builder.select(compare(">", value, before), value, before)
        return value

    return vector(vector), emit


@operation
def lane(_: Any, vector: Any, index: Any) -> Any:
    """The value of one lane."""
    return vector.dtype(vector, types.intp), lambda _c, b, _s, args: b.extract_element(*args)


def _part(builder: Any, value: Any, start: int, count: int) -> Any:
    return shuffle(builder, value, value, range(start, start + count))


def _permute(builder: Any, table: Any, indices: Any) -> Any:
    """LLVM folds this pattern into one instruction, if the table is no wider than a register."""
    result = ir.Constant(ir.VectorType(table.type.element, indices.type.count), ir.Undefined)
    for k in map(I32, range(indices.type.count)):
        index = builder.zext(builder.extract_element(indices, k), ir.IntType(64))
        result = builder.insert_element(result, builder.extract_element(table, index), k)
    return result


def _permute_neon(builder: Any, table: Any, indices: Any, register: int) -> Any:
    """NEON's TBL by name, on the lanes' bytes.

    Given the pattern of `_permute`, LLVM finds TBL only for bytes, and aborts on half a register.
    """
    element, count = table.type.element, indices.type.count
    width, octets = REGISTER_BYTES // register, ir.VectorType(ir.IntType(8), REGISTER_BYTES)

    def filled(value: Any, start: int) -> Any:
        order = (k % value.type.count for k in range(start, start + register))
        return shuffle(builder, value, value, order)

    kind = ir.VectorType(ir.IntType(8 * width), register)
    resize = builder.zext if indices.type.element.width < 8 * width else builder.trunc
    # Index i of lanes of two bytes becomes the bytes 2i and 2i + 1, and so on.
    spread, ramp = (int.from_bytes(bytes(b), "little") for b in ([width] * width, range(width)))
    places = builder.mul(resize(filled(indices, 0), kind), kind([spread] * register))
    places = builder.add(places, kind([ramp] * register))
    parts = [filled(table, start) for start in range(0, table.type.count, register)]
    args = [builder.bitcast(value, octets) for value in (*parts, places)]
    picked = call(builder, f"llvm.aarch64.neon.tbl{len(parts)}.v16i8", octets, args)
    return _part(builder, builder.bitcast(picked, ir.VectorType(element, register)), 0, count)


def _lookup(builder: Any, table: Any, indices: Any, register: int) -> Any:
    size, count = table.type.count, indices.type.count

    def constant(value: int) -> Any:
        return ir.Constant(indices.type, [value] * count)

    if size > (reach := 1 << indices.type.element.width):  # no index could tell the halves apart
        return _lookup(builder, _part(builder, table, 0, reach), indices, register)
    if count > register:
        halves = (_part(builder, indices, start, count // 2) for start in (0, count // 2))
        low, high = (_lookup(builder, table, half, register) for half in halves)
        return shuffle(builder, low, high, range(count))
    if size > register * _TABLE_REGISTERS:
        within = builder.and_(indices, constant(size // 2 - 1))
        halves = (_part(builder, table, start, size // 2) for start in (0, size // 2))
        low, high = (_lookup(builder, half, within, register) for half in halves)
        return builder.select(builder.icmp_unsigned("<", indices, constant(size // 2)), low, high)
    if NEON:
        return _permute_neon(builder, table, indices, register)
    return _permute(builder, table, indices)


@operation
def lookup(_: Any, table: Any, indices: Any) -> Any:
    """`table[indices[k]]` in lane k, for a table of any width. Indices must lie inside it."""
    vector, register = (
        Vector(table.dtype, indices.lanes),
        REGISTER_BYTES * 8 // table.dtype.bitwidth,
    )
    return vector(table, indices), lambda _c, b, _s, args: _lookup(b, args[0], args[1], register)
