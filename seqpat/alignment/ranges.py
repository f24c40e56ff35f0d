"""Align many listed pairs, of ranges or of records, with no Python for each short pair."""

from dataclasses import dataclass, fields, replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment import paths
from seqpat.alignment.options import Mode
from seqpat.alignment.scheme import scheme_of
from seqpat.compute import run_tasks, split_by_cost, tracked
from seqpat.core import Array, Result, Scoring, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.errors import DataError, LimitError, OptionError

SHORT = 1 << 25  # up to this many cells, a pair's whole matrix is filled in one call
_LARGEST_CIRCLES = 200_000**2  # a product of lengths: each bound on rotations fills a matrix
_TASK_CELLS = 1 << 27  # a small fraction of a second of scoring
_PATH_SWEEPS, _ROTATION_SWEEPS = 2, 8
"""About how many times a matrix is filled for a path, and for the best rotation."""


@dataclass(frozen=True, eq=False)
class Aligned(Result):
    """Columns with a row for each pair. Spans count from the start of each range or record.

    A span of a circular b starts at its rotation and may end past its length.
    """

    score: Array
    a_start: Array
    a_end: Array
    b_start: Array
    b_end: Array
    identical: Array
    columns: Array
    runs: Array
    """All the paths end to end, as `seqpat.alignment.paths` describes; empty unless asked for."""
    run_offsets: Array

    @classmethod
    def of(cls, rows: Array, runs: Array, scoring: Scoring) -> "Aligned":
        """From rows of the fields above, with a scaled score, and then the number of runs."""
        score, a_start, a_end, b_start, b_end, identical, columns, sizes = rows.reshape(-1, 8).T
        spans = a_start, a_end, b_start, b_end
        return cls(scoring.unscaled(score), *spans, identical, columns, runs, offsets_of(sizes))

    def __len__(self) -> int:
        return len(self.score)

    @property
    def identity(self) -> Array:
        """Identical columns over all columns; 0 where there are none."""
        return np.asarray(self.identical / np.maximum(self.columns, 1))

    def path(self, k: int) -> Array:
        return self.runs[self.run_offsets[k] : self.run_offsets[k + 1]]

    def take(self, rows: Array) -> "Aligned":
        """These rows, in this order."""
        sizes = np.diff(self.run_offsets)[rows]
        owners, steps = ragged_indices(sizes)
        runs = self.runs[self.run_offsets[rows][owners] + steps]
        columns = {field.name: getattr(self, field.name)[rows] for field in fields(self)[:-2]}
        return Aligned(**columns, runs=runs, run_offsets=offsets_of(sizes))

    def sums(self, values: Array) -> Array:
        """For each path, the sum of values that lie as the runs do."""
        return np.diff(offsets_of(values)[self.run_offsets])

    def cigar(self, k: int) -> str:
        return paths.cigar(self.path(k))


class _Inputs(NamedTuple):
    """What the tasks of one call share."""

    a: Array
    b: Array
    scoring: Scoring
    mode: Mode
    keep_paths: bool = False


def cells(rows: Any, columns: Any) -> Any:
    """What a matrix costs, counting the work that each row and column brings however short."""
    return (rows + 256) * (columns + 16)


def _tasks(ranges: Array, sweeps: int = 1) -> list[Array]:
    """Consecutive ranges of about equal work. A long pair is a task of its own."""
    if len(ranges) < 2:
        return [ranges]
    work = cells(ranges[:, 1] - ranges[:, 0], ranges[:, 3] - ranges[:, 2])
    costs = np.where(work > SHORT, 2 * _TASK_CELLS, work * sweeps)
    return [ranges[task] for task in split_by_cost(costs, _TASK_CELLS)]


def _long_pair(inputs: _Inputs, ranges: Array) -> tuple[Array, Array] | None:
    """The codes of both sides, if this task is one long pair."""
    if len(ranges) != 1:
        return None
    a_start, a_end, b_start, b_end = ranges[0].tolist()
    long = cells(a_end - a_start, b_end - b_start) > SHORT
    return (inputs.a[a_start:a_end], inputs.b[b_start:b_end]) if long else None


def _score_task(inputs: _Inputs, ranges: Array) -> Array:
    from seqpat.alignment import _long, _pairs

    a, b, scoring, mode, _ = inputs
    if pair := _long_pair(inputs, ranges):
        return np.array(_long.long_score([pair[0]], pair[1], scoring, mode)[:1])
    out = np.empty(len(ranges), np.int64)
    _pairs.scores(scheme_of(scoring, mode), a, b, ranges, out)
    return out


def _path_task(inputs: _Inputs, ranges: Array) -> tuple[Array, Array]:
    from seqpat.alignment import _long, _pairs

    a, b, scoring, mode, keep_paths = inputs
    if pair := _long_pair(inputs, ranges):
        row, runs = _long.long_path(*pair, scoring, mode, [])
        out = np.array([row])
    else:
        out = np.empty((len(ranges), 8), np.int64)
        runs = np.empty((ranges[:, 1::2] - ranges[:, ::2]).sum(), np.int64)
        runs = runs[: _pairs.paths(scheme_of(scoring, mode), a, b, ranges, out, runs)]
    out[:, -1] *= keep_paths
    return out, runs[: None if keep_paths else 0].copy()


def _checked(a: Array, b: Array, ranges: ArrayLike, scoring: Scoring) -> tuple[Array, Array, Array]:
    spans = np.ascontiguousarray(ranges, np.int64).reshape(-1, 4)
    starts, ends = spans[:, ::2], spans[:, 1::2]
    if ((starts < 0) | (starts > ends) | (ends > (len(a), len(b)))).any():
        raise DataError("a range lies outside its sequence")
    dtype = scoring.alphabet.dtype
    return frozen(a.astype(dtype, copy=False)), frozen(b.astype(dtype, copy=False)), frozen(spans)


def score_ranges(
    a: Array,
    b: Array,
    ranges: ArrayLike,
    scoring: Scoring,
    *,
    mode: Mode = "global",
    threads: int | None = None,
) -> Array:
    """The score for each row `(a_start, a_end, b_start, b_end)` of ranges of two code buffers."""
    a, b, ranges = _checked(a, b, ranges, scoring)
    parts = run_tasks(_score_task, _Inputs(a, b, scoring, mode), _tasks(ranges), threads=threads)
    return scoring.unscaled(np.concatenate(list(parts)))


def align_ranges(
    a: Array,
    b: Array,
    ranges: ArrayLike,
    scoring: Scoring,
    *,
    mode: Mode = "global",
    paths: bool = True,
    threads: int | None = None,
) -> Aligned:
    """The alignment for each row `(a_start, a_end, b_start, b_end)` of ranges of two buffers."""
    a, b, ranges = _checked(a, b, ranges, scoring)
    inputs, tasks = _Inputs(a, b, scoring, mode, paths), _tasks(ranges, _PATH_SWEEPS)
    rows, runs = zip(*run_tasks(_path_task, inputs, tasks, threads=threads), strict=True)
    return Aligned.of(np.concatenate(rows), np.concatenate(runs), scoring)


def record_ranges(a: SequenceSet, b: SequenceSet, pairs: tuple[ArrayLike, ArrayLike]) -> Array:
    """Where each pair of records lies in the two buffers."""
    i, j = (np.ravel(side).astype(np.intp) for side in np.broadcast_arrays(*pairs))
    return np.stack([a.offsets[:-1][i], a.offsets[1:][i], b.offsets[:-1][j], b.offsets[1:][j]], 1)


def _twice(b: Array, ranges: Array) -> tuple[Array, Array]:
    """A buffer in which each range of b is followed by its copy, and the ranges moved there."""
    size = ranges[:, 3] - ranges[:, 2]
    _, firsts, which = np.unique(2 * ranges[:, 2] + (size > 0), True, True)
    spans, lengths = ranges[firsts, 2:].tolist(), 2 * size[firsts]
    doubled = np.concatenate([b[:0], *(b[start:end] for start, end in spans for _ in range(2))])
    starts = offsets_of(lengths)[which]
    return frozen(doubled), np.column_stack([ranges[:, :2], starts, starts + size])


def _rotation_task(inputs: _Inputs, ranges: Array) -> Array:
    from seqpat.alignment._rotations import refine, rotations

    scheme, out = scheme_of(inputs.scoring, inputs.mode), np.empty((len(ranges), 2), np.int64)
    a_start, a_end, b_start, b_end = ranges[0].tolist() if len(ranges) == 1 else (0, 0, 0, 0)
    if cells(a_end - a_start, b_end - b_start) <= SHORT or b_start == b_end:
        rotations(scheme, inputs.a, inputs.b, ranges, out)
        return out
    a, doubled = inputs.a[a_start:a_end], inputs.b[b_start : 2 * b_end - b_start]
    state = np.zeros((2, b_end - b_start), np.int64)
    for _ in tracked(count(), None, "rotating"):  # a step at a time, so that Ctrl-C is heard
        if (turn := refine(scheme, a, doubled, state, 1)) >= 0:
            break
    return np.array([[state[0, turn], turn]])


def _rotations(inputs: _Inputs, ranges: Array, threads: int | None) -> Array:
    """The best scaled score and its rotation, as a row for each pair."""
    if ((ranges[:, 1] - ranges[:, 0]) * (ranges[:, 3] - ranges[:, 2]) > _LARGEST_CIRCLES).any():
        raise LimitError(
            f"rotations are tried for lengths whose product is up to {_LARGEST_CIRCLES:,}",
            "start both circles at the same place and pass `circular=False`",
        )
    tasks = _tasks(frozen(ranges), _ROTATION_SWEEPS)
    return np.concatenate(list(run_tasks(_rotation_task, inputs, tasks, threads=threads)))


def score_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: bool | Array = False,
    threads: int | None = None,
) -> Array:
    """The score of each pair `(records of a, records of b)`; the two broadcast, then flatten.

    Where `circular` is set, for all pairs or for each, it is the best over the rotations of b.
    """
    ranges = record_ranges(a, b, pairs)
    if not np.any(circular):
        return score_ranges(a.codes, b.codes, ranges, scoring, mode=mode, threads=threads)
    if mode != "global" or not np.all(circular):
        return align_pairs(
            a, b, pairs, scoring, mode=mode, circular=circular, threads=threads
        ).score
    doubled, ranges = _twice(b.codes, ranges)
    best = _rotations(_Inputs(a.codes, doubled, scoring, mode), ranges, threads)
    return scoring.unscaled(best[:, 0])


def align_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: bool | Array = False,
    paths: bool = False,
    threads: int | None = None,
) -> Aligned:
    """The alignment of each pair, as for `score_pairs`."""

    def aligned(codes: Array, ranges: Array) -> Aligned:
        return align_ranges(
            a.codes, codes, ranges, scoring, mode=mode, paths=paths, threads=threads
        )

    if not np.any(circular):
        return aligned(b.codes, record_ranges(a, b, pairs))
    if mode == "overlap":
        raise OptionError("a circle has no ends to overlap; use another `mode` with `circular`")
    doubled, ranges = _twice(b.codes, record_ranges(a, b, pairs))
    lengths, turns = ranges[:, 3] - ranges[:, 2], np.zeros(len(ranges), np.int64)
    unsettled, windows = np.broadcast_to(circular, len(ranges)), ranges.copy()
    if mode != "global":  # the best place on two turns will do, unless it is longer than one
        windows[:, 3] += lengths * unsettled
        found = aligned(doubled, windows)
        unsettled = found.b_end - found.b_start > lengths
    if mode == "global" or unsettled.any():
        inputs = _Inputs(a.codes, doubled, scoring, mode)
        turns[unsettled] = _rotations(inputs, ranges[unsettled], threads)[:, 1]
        windows[unsettled, 2:] = ranges[unsettled, 2:] + turns[unsettled, None]
        found = aligned(doubled, windows)
    turns -= lengths * (circular & (found.b_start + turns >= lengths))
    return replace(found, b_start=found.b_start + turns, b_end=found.b_end + turns)
