"""What every metric is given, and what it must do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from seqpat.alignment import ScoringOptions
from seqpat.core import BITS, Array, Features, SequenceSet
from seqpat.core.options import at_least, one_of

NO_RECORD = np.iinfo(np.int64).max  # later than any record, so that it loses every tie


@dataclass(frozen=True)
class MetricOptions(ScoringOptions):
    """The keywords of `distances`, which docs/distance.md explains. None is an option not given."""

    metric: str | None = None
    circular: bool | None = None
    normalize: bool | None = None
    shifts: int | None = None
    shift_step: int | None = None
    min_overlap: int | None = None
    word: int | None = None
    word_sample: int | None = None
    weight: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(("forward", "both"), strand=self.strand)
        at_least(0, shifts=self.shifts)
        at_least(1, shift_step=self.shift_step, min_overlap=self.min_overlap)
        at_least(1, word=self.word, word_sample=self.word_sample)


DEFAULTS = MetricOptions()


class Tile(NamedTuple):
    """Records of `a` against records of `b`."""

    rows: Array
    columns: Array
    skipped: Array
    """How many of each row's first columns are not wanted, as their mirror images are."""

    @property
    def wanted(self) -> Array:
        return np.asarray(np.arange(len(self.columns)) >= self.skipped[:, None])

    def part(self, rows: Array, columns: Array) -> "Tile":
        """The rows and the columns that are flagged."""
        skipped = np.flatnonzero(columns).searchsorted(self.skipped[rows])
        return Tile(self.rows[rows], self.columns[columns], skipped)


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

    def cyclic_pairs(self, tile: Tile) -> Array:
        """Whether each pair holds a circle."""
        return np.asarray(self.a.circular[tile.rows, None] | self.b.circular[tile.columns])

    def between(self, rows: Array, columns: Array) -> Array:
        """The distances of a few chosen records, such as those that passed a screen."""
        rows, columns = np.arange(len(self.a))[rows], np.arange(len(self.b))[columns]
        if not (len(rows) and len(columns)):
            return np.empty((len(rows), len(columns)))
        return self.fill(Tile(rows, columns, np.zeros_like(rows)), math.inf)
