import numpy as np
import pytest
from numba import config

from seqpat.compute import simd
from seqpat.compute.jit import kernel
from seqpat.compute.simd import at, lanes, load, put, store, wide

pytestmark = pytest.mark.kernel

N = 256


def draw(rng, dtype, size=N):
    if np.issubdtype(dtype, np.floating):
        return rng.normal(size=size).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, size, dtype, endpoint=True)


@kernel
def arithmetic(a, b, out):
    like = wide(a, 2)
    for k in range(0, N, lanes(like)):
        x, y = load(a, k, like), load(b, k, like)
        z = x
        z += y
        results = (z, 3 - x, x * y, simd.maximum(x, y), simd.minimum(x, 1))
        for row, result in enumerate(results):
            store(out, row * N + k, result)
        store(out, 5 * N + k, simd.select((x > y) | ~(x != 0), x, 7))
        store(out, 6 * N + k, simd.select((x <= y) & (y >= 1) ^ (x == y), 2, y))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint32, np.float32, np.float64])
def test_arithmetic_and_masks(rng, dtype):
    a, b, out = draw(rng, dtype), draw(rng, dtype), np.zeros((7, N), dtype)
    a[::5], a[::7] = b[::5], 0
    arithmetic(a, b, out)
    expected = [a + b, 3 - a, a * b, np.maximum(a, b), np.minimum(a, 1)]
    expected += [np.where((a > b) | (a == 0), a, 7), np.where((a <= b) & (b >= 1) ^ (a == b), 2, b)]
    np.testing.assert_array_equal(out, expected)


@kernel
def integer_work(a, b, out):
    for k in range(0, N, lanes(a)):
        x, y = load(a, k, a), load(b, k, b)
        results = simd.add_saturating(x, y), simd.sub_saturating(x, y), x >> 2, x << 1, x ^ ~y
        for row, result in enumerate(results):
            store(out, row * N + k, result)
        store(out, 5 * N + k, simd.popcount(x))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])
def test_saturation_shifts_and_bit_counts(rng, dtype):
    a, b, out = draw(rng, dtype), draw(rng, dtype), np.zeros((6, N), dtype)
    integer_work(a, b, out)
    limits = np.iinfo(dtype)
    sums = np.clip([a.astype(int) + b, a.astype(int) - b], limits.min, limits.max)
    counts = np.bitwise_count(a.view(f"u{a.itemsize}"))
    np.testing.assert_array_equal(out, [*sums, a >> 2, a << 1, a ^ ~b, counts])


@kernel
def reductions(a):
    x = load(a, 0, a)
    extremes = simd.largest(x), simd.smallest(x), simd.total(x), simd.lane(x, 1)
    return extremes, simd.bits(x > 0), simd.anywhere(x > 0), simd.anywhere(x != x)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.float64])
def test_reductions(rng, dtype):
    a = draw(rng, dtype, simd.REGISTER_BYTES // np.dtype(dtype).itemsize)
    extremes, bits, positive, impossible = reductions(a)
    assert extremes == pytest.approx((a.max(), a.min(), a.sum(dtype=dtype), a[1]))
    assert bits == sum(1 << int(k) for k in np.flatnonzero(a > 0))
    assert (positive, impossible) == (bool(bits), False)


@kernel
def moves(a, out):
    n, x = lanes(a), load(a, 0, a)
    y = load(a, n, a)
    results = simd.shift_in(x, y, 1), simd.shift_out(x, y, 2), simd.shift_in(x, 9, 4)
    for row, result in enumerate((*results, simd.reverse(x), simd.iota(x) + simd.splat(a, 5))):
        store(out, row * n, result)


def test_moves_between_lanes(rng):
    n = simd.REGISTER_BYTES // 2
    x, y = a = draw(rng, np.int16, (2, n))
    out = np.zeros((5, n), np.int16)
    moves(a, out)
    expected = [[y[-1], *x[:-1]], [*x[2:], *y[:2]], [9] * 4 + [*x[:-4]], x[::-1], np.arange(n) + 5]
    np.testing.assert_array_equal(out, expected)


@kernel
def lookups(table, indices, out):
    picks = load(indices, 0, wide(indices, 2))
    store(out, 0, simd.lookup(load(table, 0, wide(table, 2)), picks))
    store(out, lanes(picks), simd.gather_lanes(table, picks))


def test_lookup_in_a_table_wider_than_a_register(rng):
    n = 2 * simd.REGISTER_BYTES
    table, indices = draw(rng, np.int8, n), rng.integers(0, n, n, np.uint8)
    out = np.zeros((2, n), np.int8)
    lookups(table, indices, out)
    np.testing.assert_array_equal(out, [table[indices]] * 2)


@kernel
def conversions(narrow, floats, words):
    x = load(narrow, 0, floats)
    store(floats, 0, simd.multiply_add(x, 0.5, x / 4))
    store(words, 0, simd.convert(load(narrow, 0, narrow), np.int32))
    simd.prefetch(words, 10**9)
    put(words, 0, at(words, 0) + simd.trailing_zeros(8) + simd.leading_zeros(1) + simd.popcount(7))
    return simd.lane(simd.reinterpret(load(narrow, 0, wide(narrow, -2)), np.uint32), 0)


def test_conversions(rng):
    narrow = draw(rng, np.int8, simd.REGISTER_BYTES)
    floats, words = np.zeros(len(narrow) // 4, np.float32), np.zeros(len(narrow), np.int32)
    assert conversions(narrow, floats, words) == narrow.view(np.uint32)[0]
    np.testing.assert_array_equal(floats, narrow[: len(floats)] * 0.75)
    np.testing.assert_array_equal(words, [int(narrow[0]) + 3 + 63 + 3, *narrow[1:]])


@kernel
def copy_register(a, source, target):
    store(a, target, load(a, source, a))


def test_the_last_register_is_in_bounds_and_the_next_is_not():
    a = simd.aligned(3 * simd.REGISTER_BYTES, np.uint8)
    assert a.ctypes.data % 64 == 0
    a[: simd.REGISTER_BYTES] = 1
    last = 2 * simd.REGISTER_BYTES
    copy_register(a, 0, last)
    assert a[last:].all()
    if config.BOUNDSCHECK:
        for places in ((last + 1, 0), (0, last + 1), (-1, 0)):
            with pytest.raises(IndexError):
                copy_register(a, *places)
