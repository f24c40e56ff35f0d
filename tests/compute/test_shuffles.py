import numpy as np
import pytest

from seqpat.compute.jit import kernel
from seqpat.compute.simd import REGISTER_BYTES, load, lookup, running_maximum, store, wide


@kernel
def _running(values):
    store(values, 0, running_maximum(load(values, 0, values)))


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64])
def test_running_maximum(rng, dtype):
    for _ in range(20):
        values = np.frombuffer(rng.bytes(REGISTER_BYTES), dtype).copy()
        expected = np.maximum.accumulate(values)
        _running(values)
        assert values.tolist() == expected.tolist()


def _looking_up(table_registers, index_registers):
    @kernel
    def look_up(table, indices, out):
        choices = load(table, 0, wide(table, table_registers))
        store(out, 0, lookup(choices, load(indices, 0, wide(indices, index_registers))))

    return look_up


@pytest.mark.kernel
@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.uint64])
@pytest.mark.parametrize(("table_registers", "index_registers"), [(2, -2), (-2, 2), (8, 1)])
def test_lookup_at_any_widths(rng, dtype, table_registers, index_registers):
    """Half a register of indices is what LLVM's own lowering aborts on, on Arm."""
    lanes = REGISTER_BYTES // np.dtype(dtype).itemsize
    size, count = (lanes * n if n > 0 else lanes // -n for n in (table_registers, index_registers))
    table = np.frombuffer(rng.bytes(8 * REGISTER_BYTES), dtype).copy()
    indices, out = rng.integers(0, min(size, 128), count).astype(dtype), np.zeros(count, dtype)
    _looking_up(table_registers, index_registers)(table, indices, out)
    assert out.tolist() == table[indices].tolist()
