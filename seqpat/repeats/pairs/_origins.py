"""Follow exact pairs through the origins of circles."""

from seqpat.compute.jit import bare_kernel
from seqpat.core import Array


@bare_kernel
def count_identical(codes: Array, seen: Array, walks: Array, limits: Array, out: Array) -> None:
    """For how many steps, up to a limit, the two walkers of each row read the same symbols.

    A walker is a position, a step, and the start and end of the record that it goes round. The
    second reads a symbol as `seen` says, which is -1 for an unknown one.
    """
    for row in range(len(out)):
        i, i_step, i_low, i_high = walks[row, 0], walks[row, 1], walks[row, 2], walks[row, 3]
        j, j_step, j_low, j_high = walks[row, 4], walks[row, 5], walks[row, 6], walks[row, 7]
        count = 0
        while count < limits[row] and codes[i] == seen[codes[j]]:
            i, j, count = i + i_step, j + j_step, count + 1
            i = i_low if i == i_high else i_high - 1 if i < i_low else i
            j = j_low if j == j_high else j_high - 1 if j < j_low else j
        out[row] = count
