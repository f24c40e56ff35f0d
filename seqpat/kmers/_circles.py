"""The kernel that gives every circle one start, wherever it was cut."""

from seqpat.compute.jit import kernel, piece
from seqpat.core import Array
from seqpat.core.rotations import least_rotation

_least_rotation = piece(least_rotation)


@kernel
def least_rotations(codes: Array, starts: Array, lengths: Array, out: Array) -> None:
    for k in range(len(out)):
        out[k] = _least_rotation(codes, starts[k], lengths[k])
