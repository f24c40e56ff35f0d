"""From all alignments to one-to-one blocks.

An alignment ranks by the whole collinear chain that it is in, so of two copies of a repeat the one
in its place wins. Each takes what those above it left free in both genomes. Neighbours in both
are then joined.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.chaining import Chains, link_boxes
from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import LONG_GAP, Blocks
from seqpat.alignment.mapping.passes import REACH, gathered
from seqpat.alignment.ranges import align_ranges
from seqpat.core import Array, Scoring
from seqpat.core.arrays import offsets_of

LONGEST_COPY = 10_000
"""Of a repeat: transposons are shorter."""

_OPENING = 20  # for a change of diagonal in a chain: less than any alignment scores
_SHORTEST_GAP = 25  # in both genomes, that could hold an alignment of its own
_SHORTEST_PART = 30  # of an alignment that has lost the rest
_LONGEST_GAP = 20_000  # within a block; a longer one would show in a picture of two bacteria
_LONGEST_REPLACED = 1000  # bases that a block may pass over in both genomes at once
_LONGEST_EXACT = 500  # gap that is aligned in full


def _collinear(blocks: Blocks) -> tuple[Array, Array, Array]:
    corners = np.hstack([blocks.chains.starts, blocks.chains.ends])
    reach = {"max_gap": REACH, "max_indel": REACH, "opening": _OPENING}
    return link_boxes(corners, blocks.chains.scores, groups=blocks.groups, **reach)


def gaps_between(blocks: Blocks) -> tuple[Array, Array]:
    """Rows `(a_start, a_end, b_start, b_end)` of what lies between neighbours in a chain, and the
    mean identity of the two."""
    rows, offsets, _ = _collinear(blocks)
    before, after = (np.delete(side, offsets[1:-1] - 1) for side in (rows[:-1], rows[1:]))
    (a_starts, a_ends), (b_starts, b_ends) = blocks.in_a, blocks.in_b
    lower, upper = np.where(blocks.reverse[before], (after, before), (before, after))
    gaps = np.column_stack([a_ends[before], a_starts[after], b_ends[lower], b_starts[upper]])
    roomy = (gaps[:, 1::2] - gaps[:, ::2]).min(axis=1) >= _SHORTEST_GAP
    return gaps[roomy], blocks.identity[np.array([before, after])[:, roomy]].mean(axis=0)


class _Taken:
    """Disjoint intervals of one record, as their starts and ends by turns."""

    def __init__(self) -> None:
        self.edges: list[int] = []

    def meeting(self, start: int, end: int) -> list[int]:
        low, high = bisect_right(self.edges, start), bisect_left(self.edges, end)
        return self.edges[low - low % 2 : high + high % 2]

    def add(self, start: int, end: int) -> None:
        place = bisect_right(self.edges, start)
        self.edges[place:place] = start, end


def _free_parts(
    segments: Array, taken: list[list[int]], turn: int, shortest: int
) -> list[list[int]]:
    """What intervals of A and of B leave of a block: rows of the first and last pair's numbers,
    and then of those pairs' places in A and on B's axis."""
    before = offsets_of(segments[:, 2])
    if segments[0, 1] >= turn:
        taken = [taken[0], [2 * turn - edge for edge in reversed(taken[1])]]
    lost = [(int(before[-1]),) * 2]
    for side, edges in enumerate(taken):
        rows = np.maximum(segments[:, side].searchsorted(edges, "right") - 1, 0)
        pairs = before[rows] + np.maximum(
            np.minimum(edges - segments[rows, side], segments[rows, 2]), 0
        )
        lost += zip(pairs[::2].tolist(), pairs[1::2].tolist(), strict=True)
    parts, done = [], 0
    for start, end in sorted(lost):
        if start - done >= shortest:
            ends = np.array([done, start - 1])
            rows = before.searchsorted(ends, "right") - 1
            places = segments[rows, :2] + (ends - before[rows])[:, None]
            parts.append([done, start - 1, *places.T.ravel().tolist()])
        done = max(done, end)
    return parts


def one_to_one(blocks: Blocks, wrapped: Array) -> Blocks:
    """The blocks cut into the parts that are primary, and those of some length that are not.

    Of those that have `wrapped` round an origin, even one base is worth keeping.
    """
    chains, turn = blocks.chains, len(blocks.b.codes)
    rows, offsets, totals = _collinear(blocks)
    ranks = np.empty(len(blocks))
    ranks[rows] = totals.repeat(np.diff(offsets))
    firsts, alone = offsets_of(chains.pairs), (ranks < 2 * chains.scores) & ~wrapped
    table = np.column_stack(
        [blocks.a_records, blocks.b_records, *blocks.in_a, *blocks.in_b, firsts[:-1], chains.pairs]
    )
    in_a, in_b = defaultdict[int, _Taken](_Taken), defaultdict[int, _Taken](_Taken)
    won: list[int] = []
    order = np.lexsort((-chains.scores, -ranks))
    for k, (i, j, *spans, first, size) in zip(order.tolist(), table[order].tolist(), strict=True):
        taken = [in_a[i].meeting(*spans[:2]), in_b[j].meeting(*spans[2:])]
        parts = [[0, size - 1, spans[0], spans[1] - 1, spans[2], spans[3] - 1]]
        if any(taken):
            if any(
                e and e[0] <= spans[s] and spans[s + 1] <= e[1]
                for e, s in zip(taken, (0, 2), strict=True)
            ):
                continue
            segments = chains.anchors[slice(*chains.offsets[k : k + 2])]
            parts = _free_parts(segments, taken, turn, 1 if wrapped[k] else _SHORTEST_PART)
            # What is left of a lone copy of a repeat is a repeat too, and only happens to be free.
            if alone[k] and sum(p[1] - p[0] for p in parts) < min(size / 2, LONGEST_COPY):
                continue
        for low, high, a_low, a_high, b_low, b_high in parts:
            if b_low >= turn:
                b_low, b_high = 2 * turn - 1 - b_high, 2 * turn - 1 - b_low
            in_a[i].add(a_low, a_high + 1)
            in_b[j].add(b_low, b_high + 1)
            won += first + low, first + high + 1
    edges = np.sort(np.concatenate([firsts, np.array(won, np.int64)]))
    starts, ends = edges[:-1], edges[1:]
    primary = np.sort(won).searchsorted(starts, "right") % 2 == 1
    kept = ends - starts >= np.where(primary, 1, LONG_GAP)
    return replace(blocks, chains=chains.cut(starts[kept], ends[kept]), primary=primary[kept])


def _filled(blocks: Blocks, gaps: Array, scoring: Scoring) -> Chains:
    """The best path through each row of starts and ends in A and on B's axis, as its segments."""
    a = gathered(blocks.a.codes, gaps[:, :2])
    b = blocks.b_codes(gaps[:, 2], gaps[:, 3])
    offsets = offsets_of(gaps[:, 3] - gaps[:, 2])
    ranges = np.column_stack([a.offsets[:-1], a.offsets[1:], offsets[:-1], offsets[1:]])
    found = align_ranges(a.codes, b, ranges, scoring, threads=1)
    return Chains(*paths.segments(found.runs, found.run_offsets), found.score).shifted(gaps[:, ::2])


def _off_the_path(others: Blocks, primary: Blocks) -> Blocks:
    """Without those whose middle is on a primary block, as two passes may find one alignment."""
    if not len(primary):
        return others
    chains, segments = others.chains, primary.chains.anchors
    middles = chains.pairs_before[chains.offsets[:-1]] + chains.pairs // 2
    a, b = chains.cut(middles, middles + 1).starts.T
    x, y, length = segments[segments[:, 0].searchsorted(a, "right") - 1].T
    beyond = abs(a - x - length // 2) >= length + LONG_GAP
    return others.select(beyond | (abs(b - a - y + x) >= LONG_GAP))


def with_secondary(primary: Blocks, others: Blocks) -> Blocks:
    """Primary blocks in the order of A, and then those of the others that are not the same."""
    chains = Chains.joined([primary.chains, _off_the_path(others, primary).chains])
    return replace(primary, chains=chains, primary=np.arange(len(chains)) < len(primary))


def _neighbours(blocks: Blocks) -> tuple[Blocks, Array]:
    """The blocks in their final order, and those that the next one goes on from.

    Primary ones must have no other between them in either genome. The rest need only be chained.
    """
    primary, others = blocks.select(blocks.primary), blocks.select(~blocks.primary)
    primary = primary.select(np.argsort(primary.in_a[0]))
    others = _off_the_path(others, primary)
    steps = np.diff(np.argsort(np.argsort(primary.in_b[0])))
    left = np.flatnonzero(steps == np.where(primary.reverse[1:], -1, 1))
    rows, offsets, _ = _collinear(others)
    left = np.append(left, len(primary) + np.delete(np.arange(len(others)), offsets[1:] - 1))
    chains = Chains.joined([primary.chains, others.chains.select(rows)])
    return replace(blocks, chains=chains, primary=np.arange(len(chains)) < len(primary)), left


def joined(blocks: Blocks, extension: Extension) -> Blocks:
    """Neighbours as one block, aligned in full across a short gap if they can be."""
    blocks, left = _neighbours(blocks)
    chains = blocks.chains
    gaps = np.stack([chains.ends[left], chains.starts[left + 1]], -1).reshape(-1, 4)
    shorter, longer = np.sort(gaps[:, 1::2] - gaps[:, ::2], axis=1).T
    joins = (blocks.groups[left] == blocks.groups[left + 1]) & (longer <= _LONGEST_GAP)
    joins &= (shorter >= 0) & (shorter <= _LONGEST_REPLACED)
    exact = joins & (shorter > 0) & (longer <= _LONGEST_EXACT) & (longer - shorter < LONG_GAP)

    owners = np.arange(len(blocks))
    if exact.any():
        fills = _filled(blocks, gaps[exact], extension.scoring)
        good = np.flatnonzero((longer[exact] < LONG_GAP) | (fills.scores > -extension.drop / 2))
        chains, owners = (
            Chains.joined([chains, fills.select(good)]),
            np.append(owners, left[exact][good]),
        )
        chains = chains.select(order := np.argsort(owners, kind="stable"))
        owners = owners[order]
    opens = np.ones(len(blocks), bool)
    opens[left[joins] + 1] = False
    firsts = owners.searchsorted(np.flatnonzero(opens))
    scores = np.add.reduceat(chains.scores, firsts) if len(firsts) else chains.scores
    whole = Chains(chains.anchors, chains.offsets[np.append(firsts, len(chains))], scores)
    return replace(blocks, chains=whole, primary=blocks.primary[opens])
