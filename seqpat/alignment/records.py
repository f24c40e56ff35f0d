"""Align listed pairs of records, straight or by the best rotation of the second."""

from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import ArrayLike

from seqpat.alignment.ranges import (
    SHORT,
    Aligned,
    Job,
    align_ranges,
    cells,
    cut_tasks,
    score_ranges,
)
from seqpat.alignment.scheme import scheme_of
from seqpat.alignment.settings import Mode
from seqpat.compute import run_tasks, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import LimitError, OptionError

LARGEST_CIRCLES = 200_000**2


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
    starts = (np.cumsum(lengths) - lengths)[which]
    return frozen(doubled), np.column_stack([ranges[:, :2], starts, starts + size])


def _rotation_task(job: Job, ranges: Array) -> Array:
    from seqpat.alignment._rotations import refine, rotations

    scheme, out = scheme_of(job.scoring, job.mode), np.empty((len(ranges), 2), np.int64)
    a_start, a_end, b_start, b_end = ranges[0].tolist() if len(ranges) == 1 else (0, 0, 0, 0)
    if cells(a_end - a_start, b_end - b_start) <= SHORT or b_start == b_end:
        rotations(scheme, job.a, job.b, ranges, out)
        return out
    a, doubled = job.a[a_start:a_end], job.b[b_start : 2 * b_end - b_start]
    state = np.zeros((2, b_end - b_start), np.int64)
    for _ in tracked(count(), None, "rotating"):  # a step at a time, so that Ctrl-C is heard
        if (turn := refine(scheme, a, doubled, state, 1)) >= 0:
            break
    return np.array([[state[0, turn], turn]])


def _rotations(job: Job, ranges: Array, threads: int | None) -> Array:
    """The best scaled score and its rotation, as a row for each pair."""
    if ((ranges[:, 1] - ranges[:, 0]) * (ranges[:, 3] - ranges[:, 2]) > LARGEST_CIRCLES).any():
        raise LimitError(
            f"rotations are tried for lengths whose product is up to {LARGEST_CIRCLES:,}; "
            "start both circles at the same place and pass `circular=False`"
        )
    tasks = cut_tasks(frozen(ranges), 8)
    return np.concatenate(list(run_tasks(_rotation_task, job, tasks, threads=threads)))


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
    return scoring.unscaled(_rotations(Job(a.codes, doubled, scoring, mode), ranges, threads)[:, 0])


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
        job = Job(a.codes, doubled, scoring, mode)
        turns[unsettled] = _rotations(job, ranges[unsettled], threads)[:, 1]
        windows[unsettled, 2:] = ranges[unsettled, 2:] + turns[unsettled, None]
        found = aligned(doubled, windows)
    turns -= lengths * (circular & (found.b_start + turns >= lengths))
    return replace(found, b_start=found.b_start + turns, b_end=found.b_end + turns)
