"""Read a chain's alignment as pairs that are long and similar enough."""

from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.compute.jit import bare_kernel, piece
from seqpat.core import Array
from seqpat.repeats.pairs.rows import A_END, A_START, B_END, B_START, COLUMNS, IDENTICAL

_DROP = 0.2  # of the least length: a part ends where its surplus has fallen by so many columns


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
def _best_part(kinds: Array, first: int, end: int, identity: float, drop: float) -> tuple[int, int]:
    """The next stretch whose surplus of identical columns peaks before it falls by `drop`."""
    while first < end and kinds[first] != SAME:
        first += 1
    surplus, best, last = 0.0, 0.0, first
    for k in range(first, end):
        surplus += (kinds[k] == SAME) - identity
        if surplus > best:
            best, last = surplus, k + 1
        elif surplus < max(0.0, best - drop):
            break
    return first, last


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
def _spell_anchor(a: Array, b: Array, anchor: Array, known: int, kinds: Array, size: int) -> int:
    """Add the kind of each column to the first `size` of `kinds`. Returns the new size."""
    i, j, length = anchor[0], anchor[1], int(anchor[2])
    for k in range(length):
        kinds[size + k] = SAME if a[i + k] == b[j + k] < known else DIFFERENT
    return size + length


@piece
def _spell_path(runs: Array, kinds: Array, size: int) -> int:
    for run in runs:
        for k in range(run >> 2):
            kinds[size + k] = run & 3
        size += run >> 2
    return size


@bare_kernel
def read_chains(
    a: Array,
    b: Array,
    anchors: Array,
    offsets: Array,
    runs: Array,
    run_offsets: Array,
    bounds: Array,
    known: int,
    min_length: int,
    min_identity: float,
    kinds: Array,
    out: Array,
) -> int:
    """Report each chain that is similar enough, or else the parts of it that are.

    `runs` holds a path between each two anchors of a chain. A chain's `bounds` are the symbols of
    both copies to pass over first, and the most of each in one pair. `kinds` is scratch.
    """
    count = 0
    for chain in range(len(offsets) - 1):
        size = 0
        for k in range(offsets[chain], offsets[chain + 1]):
            size = _spell_anchor(a, b, anchors[k], known, kinds, size)
            if k + 1 < offsets[chain + 1]:
                path = runs[run_offsets[k - chain] : run_offsets[k - chain + 1]]
                size = _spell_path(path, kinds, size)
        i, j = anchors[offsets[chain], 0], anchors[offsets[chain], 1]
        passed, most_a, most_b = bounds[chain, 0], bounds[chain, 1], bounds[chain, 2]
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
                row, drop = out[count], _DROP * min_length
                first, end = (
                    (done, last) if whole else _best_part(kinds, done, last, min_identity, drop)
                )
                _report(kinds, done, first, i, j, row)
                _report(kinds, first, end, row[A_END], row[B_END], row)
                i, j, done = row[A_END], row[B_END], end
                count += min(i - row[A_START], j - row[B_START]) >= min_length
    return count
