"""What a metric must do, and how a table of its distances is cut into short tasks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet

T = TypeVar("T")

_TASK_NANOSECONDS = 5e7
_TASK_VALUES = 1 << 18
_FEWEST_ROWS = 16  # that share the work of preparing a tile's columns


class Tile(NamedTuple):
    """Records of `a` against records of `b`."""

    rows: Array
    columns: Array
    skipped: Array
    """How many of each row's first columns are not wanted, as their mirror images are."""


class Metric(ABC):
    """A distance between the records of two sets. A subclass supplies `fill` and `effort`."""

    label: str
    """What the numbers are, for a notice or a colour bar."""
    undefined = "nothing to compare"
    """Why a distance may be NaN."""
    symmetric = True
    widths = 32, 1024
    """The fewest and the most columns that suit one tile."""

    def __init__(self, a: SequenceSet, b: SequenceSet) -> None:
        self.a, self.b = a, b

    @abstractmethod
    def fill(self, tile: Tile, cutoff: float) -> Array:
        """A new float64 table. A skipped cell may hold anything, and one past `cutoff` more."""

    @abstractmethod
    def effort(self, a_lengths: Array, b_length: int) -> Array:
        """Roughly the nanoseconds that pairs of these lengths take."""

    def between(self, rows: Array, columns: Array) -> Array:
        """The distances of a few chosen records, such as those that passed a screen."""
        rows, columns = np.arange(len(self.a))[rows], np.arange(len(self.b))[columns]
        if not (len(rows) and len(columns)):
            return np.empty((len(rows), len(columns)))
        return self.fill(Tile(rows, columns, np.zeros_like(rows)), math.inf)


@dataclass(frozen=True)
class Plan:
    """Records in order of length, so that those which share a register end together."""

    metric: Metric
    rows: Array
    columns: Array
    mirrored: bool
    """Whether only the pairs above the diagonal are computed."""

    @classmethod
    def of(cls, metric: Metric, *, within: bool) -> "Plan":
        rows, columns = (np.argsort(s.lengths, kind="stable") for s in (metric.a, metric.b))
        return cls(metric, rows, columns, within and metric.symmetric)

    def _spans(self) -> Iterator[Array]:
        """For each strip of columns, its tiles as rows of (top, bottom, left, right)."""
        metric, (fewest, most) = self.metric, self.metric.widths
        heights, lengths = metric.a.lengths[self.rows], metric.b.lengths[self.columns]
        left = 0
        while left < len(lengths):
            width = most
            while True:
                right = min(left + width, len(lengths))
                efforts = metric.effort(
                    heights[: right - 1 if self.mirrored else None], lengths[right - 1]
                )
                if width <= fewest or not len(efforts):
                    break
                if efforts.mean() * width * _FEWEST_ROWS <= _TASK_NANOSECONDS:
                    break
                width //= 2
            shares = np.maximum(efforts / _TASK_NANOSECONDS, 1 / _TASK_VALUES) * (right - left)
            tops = np.flatnonzero(np.diff(np.floor(np.cumsum(shares) - shares), prepend=-1))
            bottoms = np.append(tops, len(shares))[1:]
            lefts = np.maximum(left, (tops + 1) * self.mirrored)
            yield np.column_stack([tops, bottoms, lefts, np.full_like(tops, right)])
            left = right

    def tile(self, span: Array) -> Tile:
        top, bottom, left, right = span.tolist()
        skipped = np.maximum(np.arange(top, bottom) + 1 - left, 0) * self.mirrored
        return Tile(self.rows[top:bottom], self.columns[left:right], skipped)

    def run(self, reduce: Callable[["Plan", Array], T], threads: int | None) -> Iterator[T]:
        """Yield `reduce(plan, span)` for the span of each tile."""
        spans = np.concatenate([np.empty((0, 4), np.int64), *self._spans()])
        return run_tasks(reduce, self, spans, threads=threads, label="comparing", portable=True)
