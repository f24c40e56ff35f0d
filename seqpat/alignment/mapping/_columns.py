"""Read the columns of segments `(a, b, length)`, where b goes on into its reverse complement."""

from typing import Any

import numpy as np

from seqpat.alignment._band import write_segment
from seqpat.alignment._walk import add_run
from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.scalars import signed
from seqpat.compute.simd import at, lanes, load, put
from seqpat.core import DNA, Array

_KNOWN = DNA.known


@piece
def _symbol(b: Array, complement: Array, j: int) -> Any:
    return at(b, j) if j < len(b) else at(complement, at(b, 2 * len(b) - 1 - j))


@piece
def _differences(a: Array, b: Array, complement: Array, i: int, j: int, left: int) -> Any:
    """A bit for each pair that is not identical, and one for each that has an unknown base.

    They are of the next `left` pairs, or as many as a register holds.
    """
    count, mirrored = lanes(a), 2 * len(b) - 1 - j
    if i + count <= len(a) and (j + count <= len(b) or count - 1 <= mirrored < len(b)):
        x = load(a, i, a)
        if j < len(b):
            y = load(b, j, x)
        else:
            y = simd.lookup(load(complement, 0, x), simd.reverse(load(b, mirrored + 1 - count, x)))
        inside, unknown = simd.iota(x) < min(left, count), simd.maximum(x, y) >= _KNOWN
        return simd.bits(((x != y) | unknown) & inside), simd.bits(unknown & inside)
    different = unsure = np.uint64(0)
    for k in range(min(left, count)):
        one, other = at(a, i + k), _symbol(b, complement, j + k)
        different |= np.uint64(one != other) << np.uint64(k)
        unsure |= np.uint64(max(one, other) >= _KNOWN) << np.uint64(k)
    return different | unsure, unsure


@bare_kernel
def count_differences(a: Array, b: Array, complement: Array, segments: Array, out: Array) -> None:
    """For each segment, a row of how many of each kind `_differences` finds."""
    for row in range(len(segments)):
        i, j, length = segments[row, 0], segments[row, 1], segments[row, 2]
        count = unknown = 0
        for k in range(0, length, lanes(a)):
            different, unsure = _differences(a, b, complement, i + k, j + k, length - k)
            count += signed(simd.popcount(different))
            unknown += signed(simd.popcount(unsure))
        out[row, 0], out[row, 1] = count, unknown


@bare_kernel
def spell(
    a: Array, b: Array, complement: Array, segments: Array, offsets: Array, runs: Array, ends: Array
) -> None:
    """Write each chain's path into `runs`, and where it ends there into `ends`."""
    start = 0
    for chain in range(len(offsets) - 1):
        path, used = runs[start:], signed(0)
        for row in range(offsets[chain], offsets[chain + 1]):
            i, j, length, done = segments[row, 0], segments[row, 1], segments[row, 2], 0
            if row > offsets[chain]:
                before = segments[row - 1]
                used = add_run(path, used, ONLY_A, i - before[0] - before[2])
                used = add_run(path, used, ONLY_B, j - before[1] - before[2])
            for k in range(0, length, lanes(a)):
                different = _differences(a, b, complement, i + k, j + k, length - k)[0]
                while different:
                    column = k + signed(simd.trailing_zeros(different))
                    used = add_run(path, add_run(path, used, SAME, column - done), DIFFERENT, 1)
                    done, different = column + 1, simd.without_lowest(different)
            used = add_run(path, used, SAME, length - done)
        start += used
        put(ends, chain, start)


@bare_kernel
def left_align(a: Array, b: Array, complement: Array, segments: Array, offsets: Array) -> None:
    """Move each gap as far back along A as it goes, as VCF asks. Those that meet become one.

    It works in place, and `offsets` then says which segments are left.
    """
    used = end = signed(0)
    for chain in range(len(offsets) - 1):
        first, start, end = used, end, offsets[chain + 1]
        for row in range(start, end):
            i, j, length = segments[row, 0], segments[row, 1], segments[row, 2]
            while used > first:
                before = segments[used - 1, 2]
                x, y = segments[used - 1, 0] + before, segments[used - 1, 1] + before
                last = at(a, x - 1) if j == y else _symbol(b, complement, j - 1)
                if i - x == j - y <= 1:
                    length += before + i - x
                    i, j, used = x - before, y - before, used - 1
                elif i > x and j > y and at(a, x) == _symbol(b, complement, y):
                    segments[used - 1, 2] += 1
                elif last != at(a, i - 1) or (before == 1 and used == first + 1):
                    break
                else:
                    if i == x or j == y:
                        segments[used - 1, 2] -= 1
                        used -= before == 1
                    i, j, length = i - 1, j - 1, length + 1
            write_segment(segments, used, i, j, length)
            used += 1
        offsets[chain + 1] = used
