import numpy as np
import pytest

from seqpat.core.rotations import least_rotation


@pytest.mark.kernel
def test_python_and_kernels_find_the_earliest_least_rotation(rng):
    import numba

    from seqpat.compute.jit import piece

    inlined = piece(least_rotation)
    compiled = numba.njit(lambda codes, start, length: inlined(codes, start, length))
    for _ in range(300):
        unit = rng.integers(0, 3, rng.integers(1, 9)).tolist() * rng.integers(1, 4)
        least = min(range(len(unit)), key=lambda k: unit[k:] + unit[:k])
        assert least_rotation(unit, 0, len(unit)) == least
        assert compiled(np.array([0, 0, *unit, 0], np.uint8), 2, len(unit)) == least
