"""What a metric must do, and how a table of its distances is cut into short tasks."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import BITS, Array, Features, SequenceSet
from seqpat.distance.options import DEFAULTS, MetricOptions

T = TypeVar("T")

_TASK_NANOSECONDS = 5e7  # long beside the cost of a task, and short for Ctrl-C to wait
_TASK_VALUES = 1 << 18  # 2 MB, which are still in the cache when they are put in place
_FEWEST_ROWS = 16  # that share the work of preparing a tile's columns

NO_RECORD = np.iinfo(np.int64).max
"""Later than any record, so that it loses every tie."""


class Tile(NamedTuple):
    """Records of `a` against records of `b`."""

    rows: Array
    columns: Array
    skipped: Array
    """How many of each row's first columns are not wanted, as their mirror images are."""


class TopK(NamedTuple):
    """By query and rank, in order of distance and then of record."""

    distances: Array
    records: Array
    """A short row ends in `NO_RECORD`."""


def names_only(records: SequenceSet | Features) -> SequenceSet:
    """Empty records of the same names, for a metric that compares no symbols."""
    return SequenceSet(np.empty(0, np.uint8), np.zeros(len(records) + 1), BITS, records.names)


class Metric(ABC):
    """A distance between the records of two sets. A subclass supplies `fill` and `effort`."""

    label: str
    """What the numbers are, for a notice or a colour bar."""
    undefined = "nothing to compare"
    """Why a distance may be NaN."""
    symmetric = True
    widths = 32, 1024
    """The fewest and the most columns that suit one tile."""
    takes: ClassVar[tuple[str, ...]] = ()
    """The fields of `MetricOptions` that it reads."""

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions = DEFAULTS) -> None:
        self.a, self.b, self.options = a, b, options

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


class Span(NamedTuple):
    """Where a tile lies among the ordered rows and columns."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass(frozen=True)
class Tiling:
    """Records in order of length, so that those which share a register end together."""

    metric: Metric
    rows: Array
    columns: Array
    mirrored: bool
    """Whether only the pairs above the diagonal are computed."""

    @classmethod
    def of(cls, metric: Metric, *, within: bool) -> "Tiling":
        rows, columns = (np.argsort(s.lengths, kind="stable") for s in (metric.a, metric.b))
        return cls(metric, rows, columns, within and metric.symmetric)

    def _strip(self, left: int, heights: Array, lengths: Array) -> tuple[int, Array]:
        """Where the strip of columns that starts here ends, and each row's effort for a column."""
        fewest, width = self.metric.widths
        while True:
            right = min(left + width, len(lengths))
            wanted = heights[: right - 1] if self.mirrored else heights
            efforts = self.metric.effort(wanted, lengths[right - 1])
            if width <= fewest or not len(efforts):
                return right, efforts
            if efforts.mean() * width * _FEWEST_ROWS <= _TASK_NANOSECONDS:
                return right, efforts
            width //= 2

    def _spans(self) -> Iterator[Span]:
        heights, lengths = self.metric.a.lengths[self.rows], self.metric.b.lengths[self.columns]
        left = 0
        while left < len(lengths):
            right, efforts = self._strip(left, heights, lengths)
            shares = np.maximum(efforts / _TASK_NANOSECONDS, 1 / _TASK_VALUES) * (right - left)
            for rows in split_by_cost(shares, 1):
                yield Span(
                    rows.start, rows.stop, max(left, (rows.start + 1) * self.mirrored), right
                )
            left = right

    def tile(self, span: Span) -> Tile:
        top, bottom, left, right = span
        skipped = np.maximum(np.arange(top, bottom) + 1 - left, 0) * self.mirrored
        return Tile(self.rows[top:bottom], self.columns[left:right], skipped)

    def run(self, reduce: Callable[["Tiling", Span], T], threads: int | None) -> Iterator[T]:
        """Yield `reduce(tiling, span)` for the span of each tile."""
        spans = list(self._spans())
        return run_tasks(reduce, self, spans, threads=threads, label="comparing", portable=True)
