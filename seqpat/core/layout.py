"""Records laid end to end along an axis, and where an interval on one of them falls."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.core.arrays import Array
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Regions, strand_column
from seqpat.errors import DataError

WHOLE_RECORDS = ("source", "region", "chromosome", "contig", "scaffold", "CHAIN")
"""The types of feature by which annotations state a record itself."""

_DECORATION = re.compile(r"^chr|\.\d+$", re.IGNORECASE)
_AMBIGUOUS = -2


@dataclass(frozen=True, eq=False)
class Layout:
    """An axis needs no letters, so it can also be made from the lengths in a PAF file."""

    names: tuple[str, ...]
    offsets: Array
    starts: Array
    """Where each record starts in its parent, or if flipped in the parent's other strand."""
    flipped: Array
    """Which records run backwards, compared with the file that annotations refer to."""
    parent_lengths: Array
    circular: Array
    title: str

    @classmethod
    def of(cls, sequences: SequenceSet, flipped: Array | None = None) -> "Layout":
        names, count = sequences.names, len(sequences)
        title = names[0] if count == 1 else sequences.source
        flipped = np.zeros(count, bool) if flipped is None else flipped
        places = sequences.offsets, sequences.starts, flipped, sequences.parent_lengths
        return cls(names, *places, sequences.circular, title)

    @classmethod
    def spanning(cls, names: Array, lengths: Array) -> "Layout":
        """A record for each name, in order of appearance, as long as its greatest length."""
        longest: dict[str, int] = {}
        for name, length in zip(names.tolist(), lengths.tolist(), strict=True):
            longest[name] = max(length, longest.get(name, 0))
        zeros = np.zeros(len(longest), np.int64)
        title = next(iter(longest)) if len(longest) == 1 else ""
        offsets = np.cumsum([0, *longest.values()])
        return cls(tuple(longest), offsets, zeros, zeros > 0, np.diff(offsets), zeros > 0, title)

    @property
    def length(self) -> int:
        return int(self.offsets[-1])

    @property
    def origin(self) -> int:
        """The coordinate at which the axis starts: a lone sub-region keeps its parent's."""
        return int(self.starts[0]) if len(self.names) == 1 else 0

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def records(self, names: Array) -> Array:
        """The record of each name, or -1. `chr1` finds `1`, and `U01317.1` finds `U01317`."""
        exact, plain = _numbered(self.names), _numbered(map(_plain, self.names))
        found = {
            name: exact.get(name, plain.get(name, exact.get(_plain(name), -1)))
            for name in set(names.tolist())
        }
        records = np.array([found[name] for name in names.tolist()], np.int64)
        if (unclear := records == _AMBIGUOUS).any():
            raise DataError(f"several records are named {names[unclear][0]!r}", "rename them")
        return records

    def positions(self, records: Array, coordinates: Array) -> Array:
        """Where the borders at these coordinates lie on the axis, even outside their record."""
        turned = np.where(
            self.flipped[records], self.parent_lengths[records] - coordinates, coordinates
        )
        return np.asarray(self.offsets[records] + turned - self.starts[records])

    def place(self, regions: Regions) -> Regions:
        """The regions that touch this axis, clipped, in its positions and on its strands.

        One that runs past the end continues at the start, if the record is circular or the
        regions are typed features: that is how GFF3 writes one across the origin.
        """
        records = self.records(regions["name"])
        regions, records = regions[records >= 0], records[records >= 0]
        wholes = self.parent_lengths[records]
        wraps = (regions["start"] < wholes) & (regions["end"] > wholes)
        wraps &= self.circular[records] | ("type" in regions)
        rows = np.concatenate([np.arange(len(regions)), np.flatnonzero(wraps)])
        regions, records = regions[rows], records[rows]
        turns = np.where(np.arange(len(rows)) < len(wraps), 0, self.parent_lengths[records])
        ends = [self.positions(records, regions[key] - turns) for key in ("start", "end")]
        low, high = np.minimum(*ends), np.maximum(*ends)
        first, last = self.offsets[records], self.offsets[records + 1]
        strand = regions.get("strand", ".")
        turned = strand_column((strand == "-") ^ self.flipped[records])
        placed = regions.with_columns(
            start=np.clip(low, first, last),
            end=np.clip(high, first, last),
            strand=np.where((strand == "+") | (strand == "-"), turned, "."),
        )
        return placed[np.flatnonzero((high > first) & (low < last))]


def _plain(name: str) -> str:
    return _DECORATION.sub("", name)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for number, name in enumerate(names):
        numbers[name] = _AMBIGUOUS if name in numbers else number
    return numbers


def require_fit(regions: Regions, layouts: Iterable[Layout], what: str) -> None:
    """Annotations that fit no record are a mistake, which an empty track would hide."""
    layouts, names = list(layouts), regions["name"]
    found = [(layout, layout.records(names)) for layout in layouts]
    inside = [(k >= 0) & (regions["start"] <= layout.parent_lengths[k]) for layout, k in found]
    if any((records >= 0).any() for _, records in found):
        if not np.any(inside):
            raise DataError(
                f"{what} lies past the end of its records", "is it for another assembly?"
            )
    elif len(names):
        raise DataError(
            f"{what} is about {names[0]!r}, but the records have names like "
            f"{layouts[0].names[0]!r}",
            "make the names agree",
        )
