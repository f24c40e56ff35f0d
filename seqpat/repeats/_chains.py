"""Chain runs of dots, read a chain's alignment, and group the pairs' intervals into families."""

from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.compute.jit import bare_kernel, piece
from seqpat.core import Array

DRIFT = 64
"""The longest indel between two runs of a chain."""


@bare_kernel
def link(blocks: Array, records: Array, reach: Array, latest: Array, chains: Array) -> None:
    """Give each block `(a, b, length)`, in order of a, the first block of its chain, or -1.

    A block joins the nearest chain that ended within its `reach`, and is clipped to lie after it.
    `latest`, all -1, keeps the last block seen in each band of diagonals.
    """
    for k in range(len(blocks)):
        a, b, length = blocks[k, 0], blocks[k, 1], blocks[k, 2]
        band = (b - a) // DRIFT + len(latest) // 2
        best, least, overlap = -1, 1 << 62, 0
        for near in range(band - 1, band + 2):
            last = latest[near]
            if last >= 0 and records[last] == records[k]:
                in_a = a - blocks[last, 0] - blocks[last, 2]
                in_b = b - blocks[last, 1] - blocks[last, 2]
                drift, gap = abs(in_a - in_b), min(in_a, in_b)
                cost = 4 * drift + max(gap, 0)
                if drift <= min(DRIFT, reach[k]) and gap <= reach[k] and cost < least:
                    best, least, overlap = last, cost, max(-gap, 0)
        chains[k] = k if best < 0 else -1 if overlap > length else chains[best]
        if chains[k] >= 0:
            blocks[k, 0], blocks[k, 1], blocks[k, 2] = a + overlap, b + overlap, length - overlap
            for near in range(band - 1, band + 2):
                latest[near] = -1 if latest[near] == best else latest[near]
            latest[band] = k


@piece
def _report(kinds: Array, span: tuple[int, int], origin: tuple[int, int], row: Array) -> None:
    """Fill in the starts, ends, identical columns and columns of a part that begins at `origin`."""
    in_a = in_b = same = 0
    for k in range(span[0], span[1]):
        in_a += kinds[k] != ONLY_B
        in_b += kinds[k] != ONLY_A
        same += kinds[k] == SAME
    row[0], row[1], row[2], row[3] = origin[0], origin[0] + in_a, origin[1], origin[1] + in_b
    row[4], row[5] = same, span[1] - span[0]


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


@bare_kernel
def read_chains(
    a: Array,
    b: Array,
    blocks: Array,
    borders: Array,
    paths: tuple[Array, Array],
    rules: tuple[int, int, float],
    kinds: Array,
    out: Array,
) -> int:
    """Report each chain that is similar enough, or else the parts of it that are.

    Chain k is the blocks from `borders[k]` to the next border, with a path between each two.
    """
    (runs, offsets), (known, min_length, identity), count = paths, rules, 0
    for chain in range(len(borders) - 1):
        size = 0
        for block in range(borders[chain], borders[chain + 1]):
            i, j = blocks[block, 0], blocks[block, 1]
            for k in range(blocks[block, 2]):
                kinds[size + k] = SAME if a[i + k] == b[j + k] < known else DIFFERENT
            size += blocks[block, 2]
            if block + 1 < borders[chain + 1]:
                for run in runs[offsets[block - chain] : offsets[block - chain + 1]]:
                    for k in range(run >> 2):
                        kinds[size + k] = run & 3
                    size += run >> 2
        row, origin = out[count], (blocks[borders[chain], 0], blocks[borders[chain], 1])
        _report(kinds, (0, size), origin, row)
        whole, done = row[4] >= identity * size, 0
        while done < size:
            span = (0, size) if whole else _best_part(kinds, done, size, identity, 0.2 * min_length)
            row = out[count]
            _report(kinds, (done, span[0]), origin, row)
            _report(kinds, span, (row[1], row[3]), row)
            origin, done = (row[1], row[3]), span[1]
            count += min(row[1] - row[0], row[3] - row[2]) >= min_length
    return count


@piece
def _root(parents: Array, k: int) -> int:
    while parents[k] != k:
        parents[k] = parents[parents[k]]
        k = parents[k]
    return k


@bare_kernel
def unite(starts: Array, ends: Array, pairs: Array, loci: Array, parents: Array) -> None:
    """Join the pairs whose intervals, in order of start, share half of the longer one.

    An interval that joins none of those open founds a locus, which the later ones are held to.
    """
    count = 0
    for k in range(len(starts)):
        kept, founds = 0, True
        for slot in range(count):
            locus = loci[slot]
            if ends[locus] > starts[k]:
                loci[kept], kept = locus, kept + 1
                shared = min(ends[locus], ends[k]) - starts[k]
                if 2 * shared >= max(ends[locus] - starts[locus], ends[k] - starts[k]):
                    parents[_root(parents, pairs[k])] = _root(parents, pairs[locus])
                    founds = False
        loci[kept], count = k, kept + founds
    for k in range(len(parents)):
        parents[k] = _root(parents, k)
