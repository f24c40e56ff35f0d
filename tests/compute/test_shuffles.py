import numpy as np
import pytest

from seqpat.compute.jit import kernel
from seqpat.compute.simd import REGISTER_BYTES, load, running_maximum, store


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
