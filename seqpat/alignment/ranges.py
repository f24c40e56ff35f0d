"""Align many pairs of ranges of two buffers, with no Python for each short pair."""

from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment import paths
from seqpat.alignment.scheme import scheme_of
from seqpat.alignment.settings import Mode
from seqpat.compute import require_memory, run_tasks
from seqpat.core import Array, Scoring
from seqpat.core.arrays import frozen
from seqpat.errors import DataError

SHORT = 1 << 25
"""Up to this many cells, a pair's whole matrix is filled in one call."""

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

    @classmethod
    def of(cls, rows: Array, runs: Array, scoring: Scoring) -> "Aligned":
        """From rows of the fields above, with a scaled score, and then the number of runs."""
        score, a_start, a_end, b_start, b_end, identical, columns, sizes = rows.reshape(-1, 8).T
        spans, offsets = (a_start, a_end, b_start, b_end), np.concatenate([[0], np.cumsum(sizes)])
        return cls(scoring.unscaled(score), *spans, identical, columns, runs, offsets)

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
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        places = np.arange(offsets[-1]) + np.repeat(self.run_offsets[rows] - offsets[:-1], sizes)
        columns = {field.name: getattr(self, field.name)[rows] for field in fields(self)[:-2]}
        return Aligned(**columns, runs=self.runs[places], run_offsets=offsets)

    def cigar(self, k: int) -> str:
        return paths.cigar(self.path(k))


class Job(NamedTuple):
    a: Array
    b: Array
    scoring: Scoring
    mode: Mode
    keep_paths: bool = False


def cells(rows: Any, columns: Any) -> Any:
    """What a matrix costs, counting the work that each row and column brings however short."""
    return (rows + 256) * (columns + 16)


def cut_tasks(ranges: Array, weight: int = 1) -> list[Array]:
    """Consecutive ranges of about equal work. A long pair is a task of its own."""
    work = cells(ranges[:, 1] - ranges[:, 0], ranges[:, 3] - ranges[:, 2]) * 1.0
    long = np.asarray(work > SHORT)
    cuts = (np.diff(np.cumsum(work) * weight // _TASK_CELLS) > 0) | long[1:] | long[:-1]
    edges = [0, *(np.flatnonzero(cuts) + 1).tolist(), len(ranges)]
    return [ranges[start:end] for start, end in pairwise(edges)]


def _long_pair(job: Job, ranges: Array) -> tuple[Array, Array] | None:
    if len(ranges) != 1:
        return None
    a_start, a_end, b_start, b_end = ranges[0].tolist()
    long = cells(a_end - a_start, b_end - b_start) > SHORT
    return (job.a[a_start:a_end], job.b[b_start:b_end]) if long else None


def _oriented(a: Array, b: Array) -> tuple[bool, Array, Array]:
    """Memory follows the number of columns, so the longer sequence makes the rows."""
    require_memory(200 * min(len(a), len(b)), "this alignment", "take a region, as FILE:START-END")
    return (True, b, a) if len(a) < len(b) else (False, a, b)


def score_codes(strands: list[Array], b: Array, scoring: Scoring, mode: Mode) -> tuple[int, int]:
    """The best scaled score of any strand of a against b, and the first strand that has it."""
    from seqpat.alignment._long import Pair, long_score

    pairs = [
        Pair(scheme_of(scoring, mode, flipped), rows, columns, _NOTHING_TAKEN)
        for flipped, rows, columns in (_oriented(a, b) for a in strands)
    ]
    return long_score(pairs)


def trace_codes(
    a: Array, b: Array, scoring: Scoring, mode: Mode, avoid: list[tuple[Array, Array]]
) -> tuple[list[int], Array]:
    """The scaled score, spans and runs of one pair, pairing no positions that are in `avoid`."""
    from seqpat.alignment._long import Pair, long_path

    flipped, rows, columns = _oriented(a, b)
    taken = np.full((len(columns), len(avoid)), -1)
    for k, pairs in enumerate(avoid):
        taken[pairs[not flipped], k] = pairs[flipped]
    found, runs = long_path(Pair(scheme_of(scoring, mode, flipped), rows, columns, taken))
    return ([found[0], *found[3:], *found[1:3]], paths.flip(runs)) if flipped else (found, runs)


def _score_task(job: Job, ranges: Array) -> Array:
    from seqpat.alignment import _pairs

    if pair := _long_pair(job, ranges):
        return np.array(score_codes([pair[0]], pair[1], job.scoring, job.mode)[:1])
    out = np.empty(len(ranges), np.int64)
    _pairs.scores(scheme_of(job.scoring, job.mode), job.a, job.b, ranges, out)
    return out


def _path_task(job: Job, ranges: Array) -> tuple[Array, Array]:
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
    parts = run_tasks(_score_task, Job(a, b, scoring, mode), cut_tasks(ranges), threads=threads)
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
    job = Job(a, b, scoring, mode, paths)
    rows, runs = zip(
        *run_tasks(_path_task, job, cut_tasks(ranges, 2), threads=threads), strict=True
    )
    return Aligned.of(np.concatenate(rows), np.concatenate(runs), scoring)
