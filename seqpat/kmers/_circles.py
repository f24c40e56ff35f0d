"""The kernel that gives every circle one start, wherever it was cut."""

from seqpat.compute.jit import kernel, piece
from seqpat.core import Array
from seqpat.core.rotations import least_rotation

_least_rotation = piece(least_rotation)


@kernel
def least_rotations(codes: Array, offsets: Array, circular: Array, out: Array) -> None:
    for k in range(len(out)):
        if circular[k]:
            out[k] = _least_rotation(codes, offsets[k], offsets[k + 1] - offsets[k])
