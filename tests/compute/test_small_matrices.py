import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from seqpat.compute.simd import REGISTER_BYTES, bundles, iota, load, matrices, store, wide

pytestmark = pytest.mark.kernel
ONE = -(REGISTER_BYTES // 8)


@pytest.mark.parametrize(("rows", "width"), [(3, 4), (11, 16)])
def test_a_vector_against_a_matrix(rows, width, rng):
    square = width * width

    @numba.njit
    def run(values, matrix, out, outer, some):
        like, used = wide(wide(values, ONE), width), wide(wide(values, ONE), rows)
        vector, factors = load(values, 0, like), load(values, width, like)
        store(out, 0, matrices.scale_then_multiply(vector, factors, matrix, used))
        store(out, width, matrices.multiply_then_scale(vector, factors, matrix, used))
        best, sources = matrices.max_plus(vector, matrix, used)
        store(out, 2 * width, best)
        store(out, 3 * width, sources)
        store(outer, 0, matrices.add_outer(wide(wide(values, ONE), square) + 1, vector, factors))
        if matrices.seldom(rows > 0):
            matrices.store_where(some, 1, vector, iota(like) < 2)

    vector, factors = values = rng.integers(0, 3, (2, width)).astype(float)
    matrix = rng.integers(0, 3, (width, width)).astype(float)
    out, outer, some = np.zeros((4, width)), np.zeros((width, width)), np.full(4, -1.0)
    run(values, matrix, out, outer, some)
    x, f, m = vector[:rows], factors[:rows], matrix[:rows, :rows]
    sums = x[:, None] + m
    wanted = (x * f) @ m, (x @ m) * f, sums.max(axis=0), rows - 1 - sums[::-1].argmax(axis=0)
    assert_array_equal(out[:, :rows], wanted)
    assert_array_equal(outer, 1 + np.outer(vector, factors))
    assert some.tolist() == [-1, *vector[:2], -1]


@pytest.mark.parametrize("count", [2, 7, 9])
def test_bundles(count, rng):
    @numba.njit
    def run(table, numbers, matrix, kept, out, sums):
        like = wide(wide(table, ONE), count)
        rows = bundles.load_rows(table, numbers, 15, count + 1, like)
        bundles.store_bundle(kept, 0, rows)
        product = bundles.times(
            bundles.times_matrix(rows, matrix), bundles.load_bundle(kept, 0, like)
        )
        bundles.store_rows(out, 0, count, bundles.choose(0b101, rows, product))
        store(sums, 0, bundles.entry_sum(rows))
        store(sums, 8, bundles.least_entry(rows))

    table, matrix, numbers = (
        rng.random((16, count + 1)),
        rng.random((count, count)),
        rng.integers(0, 99, 8),
    )
    kept, out, sums = np.zeros((count, 8)), np.zeros((8, count)), np.zeros((2, 8))
    run(table, tuple(numbers.tolist()), matrix, kept, out, sums)
    rows = table[numbers % 16, :count]
    wanted = (rows @ matrix) * rows
    wanted[[0, 2]] = rows[[0, 2]]
    assert_array_equal(kept, rows.T)
    assert_allclose(out, wanted)
    assert_allclose(sums, [rows.sum(axis=1), rows.min(axis=1)])
