"""Portable vectors for kernels.

A vector is one LLVM `<lanes x T>` value of integers or floats. One kernel compiles to AVX-512,
AVX2, SSE or NEON: but for `lookup` on NEON, only target-independent operations are emitted.

Operations that make a vector take a `like` argument for its shape: an array means one register
of its elements, and a vector means its own type. `wide(like, 4)` spans four registers, which
unrolls a loop without any change to its body.

    total = wide(scores, 4)
    for at in range(0, len(scores), lanes(total)):
        total = maximum(total, load(scores, at, total))

`+ - * / & | ^ ~ << >>` work lane by lane and wrap; a scalar on either side is broadcast.
Comparisons give a mask, for `select`, `anywhere`, `bits` and the logical operators.

Loads and stores take a flat element offset and are unchecked, so pad the arrays.
NUMBA_BOUNDSCHECK=1 checks them.
"""

from seqpat.compute.simd.arithmetic import (
    add_saturating,
    anywhere,
    bits,
    largest,
    leading_zeros,
    maximum,
    minimum,
    multiply_add,
    popcount,
    select,
    smallest,
    sub_saturating,
    total,
    trailing_zeros,
    without_lowest,
)
from seqpat.compute.simd.memory import aligned, at, gather_lanes, load, prefetch, put, store
from seqpat.compute.simd.shuffles import lane, lookup, reverse, running_maximum, shift_in, shift_out
from seqpat.compute.simd.vector import (
    REGISTER_BYTES,
    Vector,
    convert,
    iota,
    lanes,
    reinterpret,
    splat,
    wide,
)

__all__ = [
    "REGISTER_BYTES",
    "Vector",
    "add_saturating",
    "aligned",
    "anywhere",
    "at",
    "bits",
    "convert",
    "gather_lanes",
    "iota",
    "lane",
    "lanes",
    "largest",
    "leading_zeros",
    "load",
    "lookup",
    "maximum",
    "minimum",
    "multiply_add",
    "popcount",
    "prefetch",
    "put",
    "reinterpret",
    "reverse",
    "running_maximum",
    "select",
    "shift_in",
    "shift_out",
    "smallest",
    "splat",
    "store",
    "sub_saturating",
    "total",
    "trailing_zeros",
    "wide",
    "without_lowest",
]
