"""From the runs of a self dot plot to aligned pairs.

Runs are chained across indels. The alignment engine then finds how far each chain goes on at
its ends, and aligns what lies between its runs. B is a view, so on the reverse strand too both
coordinates rise along a chain.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.alignment import align_ranges
from seqpat.core import Array, Scoring, SequenceSet

_STRIDE, _STRIDES = 64, 12
_REACH = 5  # windows between two runs of a chain


@dataclass(frozen=True, eq=False)
class Half:
    """One triangle of a buffer against itself, or against its reverse complement."""

    sequences: SequenceSet
    reverse: bool
    scoring: Scoring
    window: int
    min_length: int
    min_identity: float

    @property
    def a(self) -> Array:
        return self.sequences.codes

    @cached_property
    def b(self) -> Array:
        return self.sequences.alphabet.reverse_complement(self.a) if self.reverse else self.a

    @property
    def a_borders(self) -> Array:
        return self.sequences.offsets

    @cached_property
    def b_borders(self) -> Array:
        return len(self.a) - self.a_borders[::-1] if self.reverse else self.a_borders

    def apart(self, a: Array, b: Array) -> Array:
        """How far these cells lie from the line on which a stretch meets itself."""
        return np.asarray((len(self.a) - a - b) // 2 if self.reverse else b - a)

    def records(self, a: Array, b: Array) -> tuple[Array, Array]:
        return (
            np.searchsorted(self.a_borders, a, side="right") - 1,
            np.searchsorted(self.b_borders, b, side="right") - 1,
        )


def _blocks(half: Half, runs: Array) -> Array:
    """Each run once, from the centre of its first window to that of its last, in order of a."""
    a, b, lengths = runs.T
    if half.reverse:
        mirrored, flip = len(half.a) - lengths, a + b + lengths > len(half.a)
        a, b = np.where(flip, mirrored - b, a), np.where(flip, mirrored - a, b)
    else:
        a, b = np.minimum(a, b), np.maximum(a, b)
    a, b, lengths = a + half.window // 2, b + half.window // 2, lengths - half.window
    apart = half.apart(a, b)
    blocks = np.column_stack([a, b, np.minimum(lengths, apart) if half.reverse else lengths])
    blocks = blocks[apart >= (1 if half.reverse else half.min_length)]
    blocks = blocks[np.lexsort((blocks[:, 1], blocks[:, 0]))]
    return np.asarray(blocks[np.diff(blocks, axis=0, prepend=-1).any(axis=1)])


def chain_runs(half: Half, runs: Array) -> tuple[Array, Array]:
    """Blocks `(a, b, length)` chain by chain, and where each chain starts among them."""
    from seqpat.repeats._chains import DRIFT, link

    blocks = _blocks(half, runs)
    a, b = blocks[:, 0], blocks[:, 1]
    in_a, in_b = half.records(a, b)
    reach = np.full(len(blocks), _REACH * half.window)
    if not half.reverse:
        reach = np.minimum(reach, half.apart(a, b) // 2)
    latest, chains = np.full(2 * (len(half.a) // DRIFT + 3), -1), np.empty(len(blocks), np.int64)
    link(blocks, in_a * len(half.b_borders) + in_b, reach, latest, chains)
    order = np.argsort(chains, kind="stable")[np.count_nonzero(chains < 0) :]
    return blocks[order], np.flatnonzero(np.diff(chains[order], prepend=-1, append=-1))


def _grown(half: Half, points: Array, step: int) -> Array:
    """Chain ends `(a, b)` moved outward, a stride at a time, while local alignments go on."""
    in_a, in_b = half.records(*points.T)
    lows = np.column_stack([half.a_borders[in_a], half.b_borders[in_b]])
    highs = np.column_stack([half.a_borders[in_a + 1], half.b_borders[in_b + 1]])
    context, room = half.window // 2, half.apart(*points.T)[:, None]
    if step > 0:
        highs = np.minimum(highs, points + room - context * (not half.reverse))
    elif not half.reverse:
        lows = np.maximum(lows, points - room + context)
    points, rows = points.copy(), np.arange(len(points))
    stride = min(_STRIDE, 2 * half.window + 8)
    for _ in range(_STRIDES):
        before, after = (context, stride)[::step]
        here = points[rows]
        starts, ends = np.maximum(here - before, lows[rows]), np.minimum(here + after, highs[rows])
        ranges = np.stack([starts, ends], -1).reshape(-1, 4)
        found = align_ranges(
            half.a, half.b, ranges, half.scoring, mode="local", paths=False, threads=1
        )
        spans = (found.a_start, found.b_start), (found.a_end, found.b_end)
        inner, outer = (step * (starts + np.column_stack(span) - here) for span in spans[::step])
        gained = np.where((inner.max(axis=1) <= context // 2) & (outer.min(axis=1) > 0), outer.T, 0)
        points[rows] += step * gained.T
        if not len(rows := rows[gained.max(axis=0) > stride - context]):
            break
    return points


def align_chains(half: Half, chains: tuple[Array, Array]) -> Array:
    """Rows of start and end in a and in b, identical columns, and all columns."""
    from seqpat.repeats._chains import read_chains

    blocks, borders = chains
    lasts = blocks[borders[1:] - 1]
    tips = _grown(half, blocks[borders[:-1], :2], -1), _grown(half, lasts[:, :2] + lasts[:, 2:], 1)
    empty_blocks = np.pad(np.stack(tips, 1).reshape(-1, 2), ((0, 0), (0, 1)))
    blocks = np.insert(blocks, np.repeat(borders, 2)[1:-1], empty_blocks, axis=0)
    borders = borders + 2 * np.arange(len(borders))
    between = np.stack([blocks[:-1, :2] + blocks[:-1, 2:], blocks[1:, :2]], -1).reshape(-1, 4)
    between = np.delete(between, borders[1:-1] - 1, axis=0)
    joints = align_ranges(half.a, half.b, between, half.scoring, threads=1)
    sizes = (tips[1] - tips[0]).sum(axis=1)
    out = np.empty((sizes.sum() // half.min_length + 1, 6), np.int64)
    rules = half.scoring.alphabet.known, half.min_length, half.min_identity - 1e-9
    paths, kinds = (joints.runs, joints.run_offsets), np.empty(sizes.max(), np.uint8)
    count = read_chains(half.a, half.b, blocks, borders, paths, rules, kinds, out)
    return out[:count].copy()
