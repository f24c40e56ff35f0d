"""Align many listed pairs of ranges, with no Python for each short pair."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment import paths
from seqpat.alignment.options import Mode
from seqpat.alignment.scheme import scheme_of
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, Result, Scoring, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.errors import DataError

SHORT = 1 << 25  # up to this many cells, a pair's whole matrix is filled in one call
_TASK_CELLS = 1 << 27  # a small fraction of a second of scoring
_PATH_SWEEPS = 2  # about how many times a matrix is filled for a path


@dataclass(frozen=True, eq=False)
class Aligned(Result):
    """Columns with a row for each pair. Spans count from the start of each range or record.

    A span of a circle starts within it and may end past its length.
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

    @classmethod
    def joined(cls, parts: list["Aligned"]) -> "Aligned":
        """The rows of each part in turn."""
        names = [field.name for field in fields(cls)[:-1]]
        columns = {name: np.concatenate([getattr(p, name) for p in parts]) for name in names}
        sizes = np.concatenate([np.diff(part.run_offsets) for part in parts])
        return cls(**columns, run_offsets=offsets_of(sizes))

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

    def with_rows(self, rows: Array, others: "Aligned") -> "Aligned":
        """With the others in place of these rows."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Aligned.joined([self, others]).take(order)

    def spanning(self, in_a: tuple[Array, Array], in_b: tuple[Array, Array]) -> "Aligned":
        """With other starts and ends."""
        return replace(self, a_start=in_a[0], a_end=in_a[1], b_start=in_b[0], b_end=in_b[1])

    def shifted(self, in_a: Array | int, in_b: Array | int) -> "Aligned":
        """With the spans moved along by so much."""
        return self.spanning(
            (self.a_start + in_a, self.a_end + in_a), (self.b_start + in_b, self.b_end + in_b)
        )

    def swapped(self) -> "Aligned":
        """The same alignments of b with a."""
        turned = self.spanning((self.b_start, self.b_end), (self.a_start, self.a_end))
        return replace(turned, runs=paths.flip(self.runs))

    def turned(self, rows: Array, a_lengths: Any, b_lengths: Any) -> "Aligned":
        """With the flagged rows as alignments of both sides' other strands."""
        owners, k = ragged_indices(np.diff(self.run_offsets))
        offsets = self.run_offsets
        places = np.where(rows[owners], offsets[owners + 1] - 1 - k, offsets[owners] + k)
        sides = (self.a_start, self.a_end, a_lengths), (self.b_start, self.b_end, b_lengths)
        a, b = (np.where(rows, paths.mirrored(*side), side[:2]) for side in sides)
        return replace(self.spanning(tuple(a), tuple(b)), runs=self.runs[places])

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
    keep_sides: bool = False


def cells(rows: Any, columns: Any) -> Any:
    """What a matrix costs, counting the work that each row and column brings however short."""
    return (rows + 256) * (columns + 16)


def tasks_of(ranges: Array, sweeps: int = 1) -> list[Array]:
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

    a, b, scoring, mode, *_ = inputs
    if pair := _long_pair(inputs, ranges):
        return np.array(_long.long_score([pair[0]], pair[1], scoring, mode)[:1])
    out = np.empty(len(ranges), np.int64)
    _pairs.scores(scheme_of(scoring, mode), a, b, ranges, out)
    return out


def _path_task(inputs: _Inputs, ranges: Array) -> tuple[Array, Array]:
    from seqpat.alignment import _long, _pairs

    a, b, scoring, mode, keep_paths, keep_sides = inputs
    if pair := _long_pair(inputs, ranges):
        row, runs = _long.long_path(*pair, scoring, mode, [], keep_sides)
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
    parts = run_tasks(_score_task, _Inputs(a, b, scoring, mode), tasks_of(ranges), threads=threads)
    return scoring.unscaled(np.concatenate(list(parts)))


def align_ranges(
    a: Array,
    b: Array,
    ranges: ArrayLike,
    scoring: Scoring,
    *,
    mode: Mode = "global",
    paths: bool = True,
    keep_sides: bool = False,
    threads: int | None = None,
) -> Aligned:
    """The alignment for each row `(a_start, a_end, b_start, b_end)` of ranges of two buffers.

    With `keep_sides`, a long pair breaks ties as a short one does, in memory that follows b.
    """
    a, b, ranges = _checked(a, b, ranges, scoring)
    inputs, tasks = _Inputs(a, b, scoring, mode, paths, keep_sides), tasks_of(ranges, _PATH_SWEEPS)
    rows, runs = zip(*run_tasks(_path_task, inputs, tasks, threads=threads), strict=True)
    return Aligned.of(np.concatenate(rows), np.concatenate(runs), scoring)


def record_ranges(a: SequenceSet, b: SequenceSet, pairs: tuple[ArrayLike, ArrayLike]) -> Array:
    """Where each pair of records lies in the two buffers."""
    i, j = (np.ravel(side).astype(np.intp) for side in np.broadcast_arrays(*pairs))
    return np.stack([a.offsets[:-1][i], a.offsets[1:][i], b.offsets[:-1][j], b.offsets[1:][j]], 1)
