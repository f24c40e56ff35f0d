"""Records laid end to end along an axis, and where an interval on one of them falls."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from seqpat.core.arrays import Array
from seqpat.core.origins import crosses
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Regions, strand_column
from seqpat.errors import DataError

WHOLE_RECORDS = ("source", "region", "chromosome", "contig", "scaffold", "CHAIN")
"""The types of feature by which annotations state a record itself."""

_DECORATION = re.compile(r"^chr|\.\d+$", re.IGNORECASE)
_DATABASE = re.compile(r"(?:gi|ref|gb|emb|dbj|sp|tr|lcl|gnl|ENA)\|")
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
    rotations: Array
    """How many symbols of each record in that file have gone from its start to its end."""
    title: str
    source: str = ""
    """The stem of the input's file."""
    accessions: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, sequences: SequenceSet, flipped: Array | None = None, rotations: Array | None = None
    ) -> "Layout":
        names, count = sequences.names, len(sequences)
        title = names[0] if count == 1 else sequences.source
        flipped = np.zeros(count, bool) if flipped is None else flipped
        places = sequences.offsets, sequences.starts, flipped, sequences.parent_lengths
        rotations = np.zeros(count, np.int64) if rotations is None else rotations
        circles = sequences.circular | (rotations > 0), rotations
        return cls(names, *places, *circles, title, sequences.source, sequences.accessions or {})

    @classmethod
    def spanning(cls, names: Array, lengths: Array) -> "Layout":
        """A record for each name, in order of appearance, as long as its greatest length."""
        longest: dict[str, int] = {}
        for name, length in zip(names.tolist(), lengths.tolist(), strict=True):
            longest[name] = max(length, longest.get(name, 0))
        zeros = np.zeros(len(longest), np.int64)
        title = next(iter(longest)) if len(longest) == 1 else ""
        offsets = np.cumsum([0, *longest.values()])
        places = offsets, zeros, zeros > 0, np.diff(offsets)
        return cls(tuple(longest), *places, zeros > 0, zeros, title)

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

    def stretch(self, start: int, end: int) -> "Layout":
        """The part of the axis between two positions."""
        first, stop = self.offsets.searchsorted([start, end - 1], "right") - [1, 0]
        own, offsets = slice(first, stop), self.offsets[first : stop + 1]
        borders = offsets.clip(start, end)
        keys = "names", "flipped", "parent_lengths", "circular", "rotations"
        return replace(
            self,
            **{key: getattr(self, key)[own] for key in keys},
            offsets=borders - start,
            starts=self.starts[own] + (borders - offsets)[:-1],
            title=self.names[first] if stop - first == 1 else self.title,
        )

    def records(self, names: Array) -> Array:
        """The record of each name, or -1. `chr1` finds `1`, and `U01317.1` finds `U01317`.

        A record also answers to its accession, and a lone one to the empty name.
        """
        exact = _numbered([name] for name in self.names)
        found = {name: exact.get(name, -1) for name in set(names.tolist())}
        if strangers := [name for name, record in found.items() if record == -1]:
            forms = [[*_forms(name), self.accessions.get(name, name)] for name in self.names]
            known, plain = _numbered(forms), _numbered(map(_plain, each) for each in forms)
            known |= {"": 0} if len(self.names) == 1 else {}
            for name in strangers:
                tried = [(known.get(f), plain.get(f), known.get(_plain(f))) for f in _forms(name)]
                found[name] = next((k for each in tried for k in each if k is not None), -1)
        records = np.array([found[name] for name in names.tolist()], np.int64)
        if (unclear := records == _AMBIGUOUS).any():
            raise DataError(f"several records are named {names[unclear][0]!r}", "rename them")
        return records

    def records_of(self, regions: Regions) -> Array:
        """The record of each region, by its name or else by its own record's accession."""
        records = self.records(regions["name"])
        if "accession" in regions and (strange := records < 0).any():
            records[strange] = self.records(regions["accession"][strange])
        return records

    def shifts(self, records: Array, starts: Array) -> Array:
        """How far a rotation has moved what started at these coordinates."""
        cuts = self.rotations[records]
        return np.asarray((starts < cuts) * (cuts > 0) * self.parent_lengths[records] - cuts)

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
        records = self.records_of(regions)
        regions, records = regions[records >= 0], records[records >= 0]
        wholes, shifts = self.parent_lengths[records], self.shifts(records, regions["start"])
        regions = regions.with_columns(start=regions["start"] + shifts, end=regions["end"] + shifts)
        wraps = (regions["start"] < wholes) & (regions["end"] > wholes)
        wraps &= self.circular[records] | ("type" in regions) | crosses(regions)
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
    return _DECORATION.sub("", name) or name


def _forms(name: str) -> list[str]:
    """A name, as formats without spaces write it, and the accessions in one like `sp|P69905|`."""
    parts = re.sub(r"^gi\|\d+\|", "", name).split("|") if _DATABASE.match(name) else []
    return [name, "_".join(name.split()), *(p for p in parts if p and not _DATABASE.match(f"{p}|"))]


def _numbered(records: Iterable[Iterable[str]]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for number, names in enumerate(records):
        for name in names:
            numbers[name] = number if numbers.get(name, number) == number else _AMBIGUOUS
    return numbers
