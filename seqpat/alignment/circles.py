"""Pairs with a circle in them: the best alignment over the rotations of each circle.

A circle is first begun at the rotation that sorts first. Nothing that follows, not even the choice
among ties, can then depend on where its file cut it.
"""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.options import Mode
from seqpat.alignment.ranges import SHORT, Aligned, align_ranges, cells, tasks_of
from seqpat.alignment.scheme import scheme_of
from seqpat.compute import run_tasks, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.errors import LimitError
from seqpat.kmers.circles import least_rotations

_LARGEST = 200_000**2  # a product of lengths: each bound on rotations fills a matrix
_TIED = 1 << 33  # cells, a second or two: each symbol past a lap is one more rotation that may tie
_SWEEPS = 8  # about how many times a matrix is filled for the best rotation


class Side(NamedTuple):
    """A record for each of some pairs, in a buffer where a circle is followed by its copy."""

    codes: Array
    starts: Array
    lengths: Array
    origins: Array
    """The position in each record at which it begins here."""
    circular: bool

    @classmethod
    def of(cls, records: SequenceSet, chosen: Array, circular: bool) -> "Side":
        starts, lengths = records.offsets[:-1][chosen], records.lengths[chosen]
        if not circular:
            return cls(records.codes, starts, lengths, np.zeros_like(starts), False)
        _, firsts, which = np.unique(chosen, True, True)
        starts, sizes = starts[firsts], lengths[firsts]
        origins = least_rotations(records.codes, starts, sizes)
        cuts = np.column_stack([starts, starts + origins, starts + sizes]).tolist()
        spans = (span for s, cut, e in cuts for span in (slice(cut, e), slice(s, e), slice(s, cut)))
        codes = frozen(np.concatenate([records.codes[span] for span in spans]))
        return cls(codes, offsets_of(2 * sizes)[which], lengths, origins[which], True)

    def take(self, rows: Array) -> "Side":
        columns = self.starts[rows], self.lengths[rows], self.origins[rows]
        return Side(self.codes, *columns, self.circular)

    def laps(self, k: int) -> Array:
        """The codes of one record; of a circle, twice."""
        return self.codes[self.starts[k] :][: self.lengths[k] * (1 + self.circular)]

    def placed(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Spans in this buffer's records as spans that start within the records as given."""
        if not self.circular:
            return starts, ends
        moved = (starts + self.origins) % self.lengths * (ends > starts)
        return moved, moved + ends - starts


def require_rotations(a_lengths: Array | int, b_lengths: Array | int) -> None:
    """Refuse pairs whose best rotation would take too long."""
    if np.any(a_lengths * b_lengths > _LARGEST):
        raise LimitError(
            f"rotations are tried for lengths whose product is up to {_LARGEST:,}",
            "start both circles at the same place and pass `circular=False`",
        )


def _ranges(a: Side, b: Side, a_turns: Array | int = 0, b_turns: Array | int = 0) -> Array:
    x, y = a.starts + a_turns, b.starts + b_turns
    return np.column_stack([x, x + a.lengths, y, y + b.lengths])


def transposed(scoring: Scoring) -> Scoring:
    """The scoring for the same pair, with its two sides swapped."""
    matrix = scoring.matrix
    symmetric = matrix is None or (matrix == matrix.T).all()
    return scoring if matrix is None or symmetric else replace(scoring, matrix=matrix.T)


def _rotation_task(job: tuple[Side, Side, Scoring, Mode], ranges: Array) -> Array:
    from seqpat.alignment._rotations import refine, rotations

    a, b, scoring, mode = job
    scheme, out = scheme_of(scoring, mode), np.empty((len(ranges), 2), np.int64)
    waived = (scheme.opening - scheme.extension) * a.circular
    a_start, a_end, b_start, b_end = ranges[0].tolist() if len(ranges) == 1 else (0, 0, 0, 0)
    if cells(a_end - a_start, b_end - b_start) <= SHORT:
        rotations(scheme, a.codes, b.codes, ranges, waived, out)
        return out
    line, doubled = a.codes[a_start:a_end], b.codes[b_start : 2 * b_end - b_start]
    state = np.zeros((2, b_end - b_start), np.int64)
    for _ in tracked(count(), None, "rotating"):  # a step at a time, so that Ctrl-C is heard
        if (turn := refine(scheme, line, doubled, waived, state, 1)) >= 0:
            break
    return np.array([[state[0, turn], turn]])


def best_rotations(
    a: Side, b: Side, scoring: Scoring, mode: Mode, threads: int | None
) -> tuple[Array, Array]:
    """For each pair the best score, and the rotation of the circle b that has it.

    If a is a circle too, a gap across its beginning is opened once.
    """
    require_rotations(a.lengths, b.lengths)
    job, tasks = (a, b, scoring, mode), tasks_of(frozen(_ranges(a, b)), _SWEEPS)
    scores, turns = np.concatenate(list(run_tasks(_rotation_task, job, tasks, threads=threads))).T
    return scoring.unscaled(scores), turns


class Circles(NamedTuple):
    """Pairs of one kind. Only in `fit` is a a circle and b not, and the mode is never `overlap`."""

    a: Side
    b: Side
    scoring: Scoring
    mode: Mode
    keep_paths: bool
    threads: int | None

    def aligned(self) -> Aligned:
        """The best alignment of each pair, with spans in the records as they were given."""
        if self.mode == "global":
            found = self._whole()
        elif self.a.circular:
            shorter = np.minimum(self.a.lengths, self.b.lengths)
            require_rotations(shorter, shorter)
            found = self._by_laps()
        else:
            found = self._on_two_laps()
        found = found.spanning(
            self.a.placed(found.a_start, found.a_end), self.b.placed(found.b_start, found.b_end)
        )
        return self._from_origin(found) if self.a.circular and self.b.circular else found

    def _take(self, rows: Array) -> "Circles":
        return self._replace(a=self.a.take(rows), b=self.b.take(rows))

    def _within(self, ranges: Array) -> Aligned:
        a, b, scoring, mode, keep, threads = self
        found = align_ranges(
            a.codes, b.codes, ranges, scoring, mode=mode, paths=keep, threads=threads
        )
        return found.shifted(ranges[:, 0] - a.starts, ranges[:, 2] - b.starts)

    def _whole(self) -> Aligned:
        """At b's best rotation. If a gap then lies across a's beginning, a is turned as well."""
        scores, turns = best_rotations(self.a, self.b, self.scoring, self.mode, self.threads)
        found = self._within(_ranges(self.a, self.b, 0, turns))
        if not len(split := np.flatnonzero(found.score < scores)):
            return found
        part, turns = self._take(split), turns[split]
        line = part.b._replace(starts=part.b.starts + turns, circular=False)
        _, a_turns = best_rotations(line, part.a, transposed(self.scoring), self.mode, self.threads)
        return found.with_rows(split, part._within(_ranges(part.a, part.b, a_turns, turns)))

    def _by_laps(self) -> Aligned:
        rows = range(len(self.a.starts))
        return Aligned.joined(list(run_tasks(_best_lap, self, rows, threads=self.threads)))

    def _on_two_laps(self) -> Aligned:
        """The best place on two laps of b will do, unless it is longer than one."""
        ranges = _ranges(self.a, self.b)
        ranges[:, 3] += self.b.lengths
        found = self._within(ranges)
        excess = found.b_end - found.b_start - self.b.lengths
        work = excess * cells(self.a.lengths, self.b.lengths).astype(float)
        for chosen, way in ((work <= _TIED, Circles._whole), (work > _TIED, Circles._by_laps)):
            if len(rows := np.flatnonzero(chosen & (excess > 0))):
                found = found.with_rows(rows, way(self._take(rows)))
        return found

    def _from_origin(self, found: Aligned) -> Aligned:
        """A path all the way round both circles could start anywhere, and starts where a does."""
        a, b = self.a.lengths, self.b.lengths
        closed = (found.a_end - found.a_start == a) & (found.b_end - found.b_start == b)
        closed &= (self.mode == "global") | (found.identical == found.columns)
        if not self.keep_paths or not len(rows := np.flatnonzero(closed & (found.a_start > 0))):
            return found
        parts = []
        for k in rows.tolist():
            runs, i, j = paths.begun_at(found.path(k), a[k] - found.a_start[k])
            x, y = (found.a_start[k] + i) % a[k], (found.b_start[k] + j) % b[k]
            head = self.scoring.scaled(found.score[k]), x, x + a[k], y, y + b[k]
            row = np.array([*head, *paths.counts(runs), len(runs)])
            parts.append(Aligned.of(row, runs, self.scoring))
        return found.with_rows(rows, Aligned.joined(parts))


def _best_lap(job: Circles, k: int) -> Aligned:
    from seqpat.alignment._laps import Laps

    a, b = job.a, job.b
    row, runs = Laps(a.laps(k), b.laps(k), a.circular, b.circular, job.scoring, job.mode).best()
    row[-1] *= job.keep_paths
    return Aligned.of(np.array(row), runs[: row[-1]], job.scoring)
