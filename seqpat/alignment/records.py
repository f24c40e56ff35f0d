"""Align listed pairs of records, be they lines or circles."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment.circles import Circles, Side, best_rotations, transposed
from seqpat.alignment.options import Mode
from seqpat.alignment.ranges import Aligned, align_ranges, record_ranges, score_ranges
from seqpat.core import Array, Scoring, SequenceSet

Topology: TypeAlias = "bool | Array | None"
"""The keyword `circular`, or the rows of `circles_among`."""


def circles_among(
    a: SequenceSet, b: SequenceSet, i: Array, j: Array, mode: Mode, circular: Topology
) -> Array:
    """For each pair, a row that says whether its two records are taken as circles.

    `circular=True` makes circles of both, but not of a piece that is looked for in the other: a in
    `fit`, and in `local` or `overlap` one of less than half the other's length.
    """
    if isinstance(circular, np.ndarray):
        return circular
    x, y = a.lengths[i], b.lengths[j]
    marked = np.column_stack([a.circular[i], b.circular[j]])
    if circular is not None and not circular:
        marked[:] = False
    elif circular and mode in ("global", "fit"):
        marked |= mode == "global", True
    elif circular:
        marked |= np.column_stack([2 * x >= y, 2 * y >= x])
    return np.asarray(marked & ((x > 0) & (y > 0))[:, None])


class _Pairs(NamedTuple):
    a: SequenceSet
    b: SequenceSet
    i: Array
    j: Array
    circles: Array
    scoring: Scoring
    mode: Mode
    threads: int | None

    @classmethod
    def of(
        cls,
        sets: tuple[SequenceSet, SequenceSet],
        pairs: tuple[ArrayLike, ArrayLike],
        scoring: Scoring,
        mode: Mode,
        circular: Topology,
        threads: int | None,
    ) -> "_Pairs":
        i, j = (np.ravel(side).astype(np.intp) for side in np.broadcast_arrays(*pairs))
        return cls(*sets, i, j, circles_among(*sets, i, j, mode, circular), scoring, mode, threads)

    def lines(self) -> tuple[Array, Array]:
        """The pairs without a circle, and their ranges."""
        rows = np.flatnonzero(~(self.circles[:, 0] | self.circles[:, 1]))
        return rows, record_ranges(self.a, self.b, (self.i[rows], self.j[rows]))

    def groups(self, keep_paths: bool) -> Iterator[tuple[Array, Circles, bool]]:
        """The other pairs by kind, each with whether its sides have changed places.

        A lone circle is put second. Having no ends to overlap, a circle and its partner are
        fitted, the shorter into the longer.
        """
        x, y = self.circles.T
        if not self.circles.any():
            return
        swapped, mode = x & ~y & (self.mode != "fit"), self.mode
        if mode == "overlap":
            excess = self.a.lengths[self.i] - self.b.lengths[self.j]
            swapped, mode = np.where(excess, excess > 0, swapped), "fit"
        kinds = (x + 2 * y + 4 * swapped) * (x | y)
        for kind in np.unique(kinds[kinds > 0]).tolist():
            rows = np.flatnonzero(kinds == kind)
            a = Side.of(self.a, self.i[rows], bool(kind & 1))
            b = Side.of(self.b, self.j[rows], bool(kind & 2))
            sides = (b, a, transposed(self.scoring)) if kind & 4 else (a, b, self.scoring)
            yield rows, Circles(*sides, mode, keep_paths, self.threads), bool(kind & 4)


def score_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: Topology = None,
    threads: int | None = None,
) -> Array:
    """The score of each pair `(records of a, records of b)`; the two broadcast, then flatten.

    Circles are rotated to suit. `circular` overrides what the records say, as in `align`.
    """
    job = _Pairs.of((a, b), pairs, scoring, mode, circular, threads)
    rows, ranges = job.lines()
    linear = score_ranges(a.codes, b.codes, ranges, scoring, mode=mode, threads=threads)
    scores = np.empty(len(job.i), linear.dtype)
    scores[rows] = linear
    for rows, group, _ in job.groups(False):
        if mode == "global":
            scores[rows] = best_rotations(group.a, group.b, group.scoring, mode, threads)[0]
        else:
            scores[rows] = group.aligned().score
    return scores


def align_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: Topology = None,
    paths: bool = False,
    threads: int | None = None,
) -> Aligned:
    """The alignment of each pair, as for `score_pairs`."""
    job = _Pairs.of((a, b), pairs, scoring, mode, circular, threads)
    order, parts = [], []
    for rows, group, swapped in job.groups(paths):
        found = group.aligned()
        order.append(rows)
        parts.append(found.swapped() if swapped else found)
    rows, ranges = job.lines()
    found = align_ranges(a.codes, b.codes, ranges, scoring, mode=mode, paths=paths, threads=threads)
    if not parts:
        return found
    return Aligned.joined([*parts, found]).take(np.concatenate([*order, rows]).argsort())
