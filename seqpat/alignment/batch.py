"""Align many pairs with no Python for each: ranges of two buffers, or records of two sets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment import paths
from seqpat.alignment.scheme import scheme_of
from seqpat.alignment.settings import Mode
from seqpat.compute import require_memory, run_tasks
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.alphabet import frozen
from seqpat.errors import DataError, LimitError

SHORT = 1 << 25
"""Up to this many cells, a pair's whole matrix is filled in one call."""
LARGEST_CIRCLES = 40_000**2

_TASK_CELLS = 1 << 27
_NOTHING_TAKEN = np.empty((0, 0), np.int64)


@dataclass(frozen=True)
class Aligned:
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

    def __len__(self) -> int:
        return len(self.score)

    @property
    def identity(self) -> Array:
        """Identical columns over all columns; 0 where there are none."""
        return np.asarray(self.identical / np.maximum(self.columns, 1))

    def path(self, k: int) -> Array:
        return self.runs[self.run_offsets[k] : self.run_offsets[k + 1]]

    def cigar(self, k: int) -> str:
        return paths.cigar(self.path(k))


class _Job(NamedTuple):
    a: Array
    b: Array
    scoring: Scoring
    mode: Mode
    keep_paths: bool = False


def cells(rows: Array | int, columns: Array | int) -> Array | int:
    """What a matrix costs, counting the work that each row and column brings however short."""
    return (rows + 256) * (columns + 16)


def _tasks(ranges: Array, weight: int = 1) -> list[Array]:
    """Consecutive ranges of about equal work. A long pair is a task of its own."""
    work = cells(ranges[:, 1] - ranges[:, 0], ranges[:, 3] - ranges[:, 2]) * 1.0
    long = np.asarray(work > SHORT)
    cuts = (np.diff(np.cumsum(work) * weight // _TASK_CELLS) > 0) | long[1:] | long[:-1]
    edges = [0, *(np.flatnonzero(cuts) + 1).tolist(), len(ranges)]
    return [ranges[start:end] for start, end in pairwise(edges)]


def _long_pair(job: _Job, ranges: Array) -> tuple[Array, Array] | None:
    if len(ranges) != 1:
        return None
    a_start, a_end, b_start, b_end = ranges[0].tolist()
    long = cells(a_end - a_start, b_end - b_start) > SHORT
    return (job.a[a_start:a_end], job.b[b_start:b_end]) if long else None


def _require_room(a: Array, b: Array) -> None:
    require_memory(200 * min(len(a), len(b)), "this alignment", "align a region, as FILE:START-END")


def score_codes(a: Array, b: Array, scoring: Scoring, mode: Mode) -> int:
    """The scaled score of one pair of read-only code arrays."""
    from seqpat.alignment._long import long_score

    _require_room(a, b)
    flipped = len(a) < len(b)
    return long_score(scheme_of(scoring, mode, flipped), *((b, a) if flipped else (a, b)))


def trace_codes(
    a: Array, b: Array, scoring: Scoring, mode: Mode, avoid: list[tuple[Array, Array]]
) -> tuple[list[int], Array]:
    """The scaled score, spans and runs of one pair, pairing no positions that are in `avoid`."""
    from seqpat.alignment._long import long_path

    _require_room(a, b)
    flipped = len(a) < len(b)
    rows, columns = (b, a) if flipped else (a, b)
    taken = np.full((len(columns), len(avoid)), -1) if avoid else _NOTHING_TAKEN
    for k, pairs in enumerate(avoid):
        taken[pairs[not flipped], k] = pairs[flipped]
    found, runs = long_path(scheme_of(scoring, mode, flipped), rows, columns, taken)
    return ([found[0], *found[3:], *found[1:3]], paths.flip(runs)) if flipped else (found, runs)


def _score_task(job: _Job, ranges: Array) -> Array:
    from seqpat.alignment import _pairs

    if pair := _long_pair(job, ranges):
        return np.array([score_codes(*pair, job.scoring, job.mode)])
    out = np.empty(len(ranges), np.int64)
    _pairs.scores(scheme_of(job.scoring, job.mode), job.a, job.b, ranges, out)
    return out


def _path_task(job: _Job, ranges: Array) -> tuple[Array, Array]:
    from seqpat.alignment import _pairs

    if pair := _long_pair(job, ranges):
        found, runs = trace_codes(*pair, job.scoring, job.mode, [])
        out = np.array([[*found, *paths.counts(runs), len(runs)]])
    else:
        out = np.empty((len(ranges), 8), np.int64)
        runs = np.empty((ranges[:, 1::2] - ranges[:, ::2]).sum(), np.int64)
        runs = runs[: _pairs.paths(scheme_of(job.scoring, job.mode), *job[:2], ranges, out, runs)]
    out[:, 7] *= job.keep_paths
    return out, runs[: None if job.keep_paths else 0].copy()


def _rotation_task(job: _Job, ranges: Array) -> Array:
    from seqpat.alignment import _pairs

    out = np.empty((len(ranges), 2), np.int64)
    _pairs.rotations(scheme_of(job.scoring, job.mode), job.a, job.b, ranges, out)
    return out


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
    parts = run_tasks(_score_task, _Job(a, b, scoring, mode), _tasks(ranges), threads=threads)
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
    job = _Job(a, b, scoring, mode, paths)
    rows, runs = zip(*run_tasks(_path_task, job, _tasks(ranges, 2), threads=threads), strict=True)
    score, a_start, a_end, b_start, b_end, identical, columns, sizes = np.concatenate(rows).T
    return Aligned(
        *(scoring.unscaled(score), a_start, a_end, b_start, b_end, identical, columns),
        runs=np.concatenate(runs),
        run_offsets=np.concatenate([[0], np.cumsum(sizes)]),
    )


def _record_ranges(a: SequenceSet, b: SequenceSet, pairs: tuple[ArrayLike, ArrayLike]) -> Array:
    i, j = (np.ravel(side).astype(np.intp) for side in np.broadcast_arrays(*pairs))
    return np.stack([a.offsets[:-1][i], a.offsets[1:][i], b.offsets[:-1][j], b.offsets[1:][j]], 1)


def _twice(b: Array, ranges: Array) -> tuple[Array, Array]:
    """A buffer in which each range of b is followed by its copy, and the ranges moved there."""
    size = ranges[:, 3] - ranges[:, 2]
    _, firsts, which = np.unique(2 * ranges[:, 2] + (size > 0), True, True)
    spans, lengths = ranges[firsts, 2:].tolist(), 2 * size[firsts]
    doubled = np.concatenate([b[:0], *(b[start:end] for start, end in spans for _ in range(2))])
    starts = (np.cumsum(lengths) - lengths)[which]
    return frozen(doubled), frozen(np.column_stack([ranges[:, :2], starts, starts + size]))


def _rotate(job: _Job, ranges: Array, threads: int | None) -> Iterator[Array]:
    sizes = (ranges[:, 1] - ranges[:, 0]) * (ranges[:, 3] - ranges[:, 2])
    if (sizes > LARGEST_CIRCLES).any():
        raise LimitError(
            f"rotations are tried for lengths whose product is up to {LARGEST_CIRCLES:,}; "
            "cut both circles at the same place and pass --linear"
        )
    return run_tasks(_rotation_task, job, _tasks(ranges, 8), threads=threads)


def score_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: bool = False,
    threads: int | None = None,
) -> Array:
    """The score of each pair `(records of a, records of b)`; the two broadcast, then flatten.

    With `circular`, it is the best score over the rotations of b's record.
    """
    ranges = _record_ranges(a, b, pairs)
    if not circular:
        return score_ranges(a.codes, b.codes, ranges, scoring, mode=mode, threads=threads)
    doubled, ranges = _twice(b.codes, ranges)
    parts = _rotate(_Job(a.codes, doubled, scoring, mode), ranges, threads)
    return scoring.unscaled(np.concatenate(list(parts))[:, 0])


def align_pairs(
    a: SequenceSet,
    b: SequenceSet,
    pairs: tuple[ArrayLike, ArrayLike],
    scoring: Scoring,
    *,
    mode: Mode = "global",
    circular: bool = False,
    paths: bool = False,
    threads: int | None = None,
) -> Aligned:
    """The alignment of each pair, as for `score_pairs`."""
    codes, ranges = b.codes, _record_ranges(a, b, pairs)
    turns = np.zeros(len(ranges), np.int64)
    if circular:
        codes, ranges = _twice(codes, ranges)
        parts = _rotate(_Job(a.codes, codes, scoring, mode), ranges, threads)
        turns = np.concatenate(list(parts))[:, 1]
        ranges = ranges + np.outer(turns, (0, 0, 1, 1))
    found = align_ranges(a.codes, codes, ranges, scoring, mode=mode, paths=paths, threads=threads)
    if circular:
        lengths = ranges[:, 3] - ranges[:, 2]
        turns = turns - lengths * (found.b_start + turns >= lengths)
    return replace(found, b_start=found.b_start + turns, b_end=found.b_end + turns)
