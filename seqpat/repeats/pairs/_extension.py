"""Read alignments as pairs that are long and similar enough."""

from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.repeats.pairs.rows import A_END, A_START, B_END, B_START, COLUMNS, IDENTICAL


@piece
def _report(kinds: Array, first: int, end: int, a_start: int, b_start: int, row: Array) -> None:
    """Fill in the row of the columns from `first` to `end`, which begin at these positions."""
    in_a = in_b = same = 0
    for k in range(first, end):
        in_a += kinds[k] != ONLY_B
        in_b += kinds[k] != ONLY_A
        same += kinds[k] == SAME
    row[A_START], row[A_END] = a_start, a_start + in_a
    row[B_START], row[B_END] = b_start, b_start + in_b
    row[IDENTICAL], row[COLUMNS] = same, end - first


@piece
def _next_part(kinds: Array, first: int, end: int, identity: float, least: int) -> tuple[int, int]:
    """The next stretch with a surplus of identical columns, up to where that is highest.

    One that would be shorter than `least` goes on for as long as it has any.
    """
    while first < end and kinds[first] != SAME:
        first += 1
    surplus, best, peak, last = 0.0, 0.0, first, first
    for k in range(first, end):
        surplus += (kinds[k] == SAME) - identity
        if surplus < 0:
            break
        if surplus > best:
            best, peak = surplus, k + 1
        if kinds[k] == SAME:
            last = k + 1
    return first, peak if peak - first >= least else last


@piece
def _after(kinds: Array, first: int, end: int, most_a: int, most_b: int, most: int) -> int:
    """The column at which so many symbols of A, of B, or of both together have been passed."""
    in_a = in_b = 0
    while first < end and in_a < most_a and in_b < most_b and in_a + in_b < most:
        in_a += kinds[first] != ONLY_B
        in_b += kinds[first] != ONLY_A
        first += 1
    return first


@piece
def _spell(a: Array, b: Array, segments: Array, known: int, kinds: Array) -> int:
    """Write the kind of each column of an alignment, and return their number."""
    size, i, j = 0, segments[0, 0], segments[0, 1]
    for row in range(len(segments)):
        in_a, in_b = segments[row, 0] - i, segments[row, 1] - j
        both, indel = min(in_a, in_b), abs(in_a - in_b)  # what did not align is paired as it lies
        for k in range(indel):
            kinds[size + k] = ONLY_A if in_a > in_b else ONLY_B
        size, i, j, length = size + indel, i + in_a - both, j + in_b - both, both + segments[row, 2]
        for k in range(length):
            put(kinds, size + k, SAME if at(a, i + k) == at(b, j + k) < known else DIFFERENT)
        size, i, j = size + length, i + length, j + length
    return size


@bare_kernel
def read_pairs(
    a: Array,
    b: Array,
    segments: Array,
    offsets: Array,
    laps: Array,
    known: int,
    min_length: int,
    min_identity: float,
    kinds: Array,
    out: Array,
) -> int:
    """Report each alignment that is similar enough, or else the parts of it that are.

    Its row of `laps` has the symbols of both copies to pass over first, and the most of each in
    one pair. `kinds` is scratch.
    """
    count = 0
    for chain in range(len(offsets) - 1):
        own = segments[offsets[chain] : offsets[chain + 1]]
        size, i, j = _spell(a, b, own, known, kinds), own[0, 0], own[0, 1]
        passed, most_a, most_b = laps[chain, 0], laps[chain, 1], laps[chain, 2]
        done, row = _after(kinds, 0, size, size, size, passed), out[count]
        _report(kinds, 0, done, i, j, row)
        i, j = row[A_END], row[B_END]
        while done < size:
            last = size
            if size - done > min(most_a, most_b):
                last = _after(kinds, done, size, most_a, most_b, 2 * size)
            _report(kinds, done, last, i, j, out[count])
            whole = out[count, IDENTICAL] >= min_identity * (last - done)
            while done < last:
                row, first, end = out[count], done, last
                if not whole:
                    first, end = _next_part(kinds, done, last, min_identity, min_length)
                _report(kinds, done, first, i, j, row)
                _report(kinds, first, end, row[A_END], row[B_END], row)
                i, j, done = row[A_END], row[B_END], end
                count += min(i - row[A_START], j - row[B_START]) >= min_length
    return count
