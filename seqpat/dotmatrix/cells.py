"""The cells that a plot compares: A against B, on which strands and frames, less any mask."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from seqpat.core import DNA, Array, Regions, Result, SequenceSet, Strand
from seqpat.core.intervals import flags, merged
from seqpat.core.layout import WHOLE_RECORDS, Layout
from seqpat.core.spelling import CASE, PIECE
from seqpat.dotmatrix.views import View, frame_views, strand_views
from seqpat.errors import DataError
from seqpat.io.placement import share_out

Mask: TypeAlias = Literal["lower"] | Regions
Spans: TypeAlias = tuple[Array, Array]
"""The starts and ends of disjoint stretches of a buffer, in order."""
Box: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
"""A start and an end along A's buffer, and along B's."""


class _Parts(Layout):
    """An axis of stretches, of which several may be of one record."""

    def place(self, regions: Regions) -> Regions:
        placed = []
        for k in range(len(self.names)):
            keys = "names", "starts", "flipped", "parent_lengths", "circular", "rotations"
            own = {key: getattr(self, key)[k : k + 1] for key in keys}
            offsets = self.offsets[k : k + 2]
            placed.append(Layout.place(replace(self, offsets=offsets, **own), regions))
        return Regions.concatenate(placed)


@dataclass(frozen=True, eq=False)
class Cells(Result):
    a: SequenceSet
    b: SequenceSet
    strand: Strand = "both"
    masks: tuple[Mask, ...] = ()
    genetic_code: int | None = None
    """Set if DNA is translated."""
    flipped: Array | None = None
    """Which records of B were reverse-complemented, if it was ordered."""
    rotations: Array | None = None
    """How many symbols of each had gone from its start to its end before that."""
    inherited: tuple[Spans, Spans] | None = None
    """For a part of a plot, what the masks of the whole leave out of it."""

    @cached_property
    def layouts(self) -> tuple[Layout, Layout]:
        across = _Parts if self.inherited else Layout
        return across.of(self.a), Layout.of(self.b, self.flipped, self.rotations)

    @property
    def sets(self) -> tuple[SequenceSet, SequenceSet]:
        return self.a, self.b

    @property
    def whole(self) -> "Cells":
        """Those that a patch was cut from. Tables refer to their records."""
        return self

    @property
    def box(self) -> Box:
        """Where they lie in the whole."""
        return (0, self.lengths[0]), (0, self.lengths[1])

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.a.codes), len(self.b.codes)

    @property
    def steps(self) -> tuple[int, int]:
        """The letters that one cell takes along A and B: three for translated DNA."""
        a, b = (3 if self.genetic_code and s.alphabet == DNA else 1 for s in (self.a, self.b))
        return a, b

    @cached_property
    def is_self(self) -> bool:
        a, b = self.a, self.b
        pieces = (slice(start, start + PIECE) for start in range(0, max(self.lengths), PIECE))
        same = (np.array_equal(a.codes[piece], b.codes[piece]) for piece in pieces)
        return a is b or (a.names == b.names and all(same))

    def wants(self, reverse: Array) -> Array:
        """Whether each of these strands is compared."""
        return np.asarray((self.strand == "both") | (reverse == (self.strand == "reverse")))

    def part(self, spans: Array | None, own: slice) -> "Cells":
        """Rows `(start, end)` of A's buffer, or all of it, against some records of B."""
        a, (in_a, in_b) = self.a, self.masked
        if spans is not None:
            records = a.records_at(spans[:, 0])
            cuts = zip(records.tolist(), (spans - a.offsets[records, None]).tolist(), strict=True)
            a, in_a = (
                a.with_records(a[k][slice(*cut)] for k, cut in cuts),
                spans_within(in_a, spans),
            )
        in_b = spans_within(in_b, self.b.offsets[None, [own.start, own.stop]])
        turns = [each if each is None else each[own] for each in (self.flipped, self.rotations)]
        b = self.b.with_records(self.b[k] for k in range(own.start, own.stop))
        return Cells(a, b, self.strand, (), self.genetic_code, turns[0], turns[1], (in_a, in_b))

    @cached_property
    def views(self) -> list[tuple[View, View]]:
        """Each view of A with each view of B that lies on a wanted strand of it."""
        return self._paired(0)

    @property
    def has_circles(self) -> bool:
        return bool(self.a.circular.any() or self.b.circular.any())

    def views_for(self, window: int) -> list[tuple[View, View]]:
        """The same, with room for windows of this size across the origins of circles."""
        return self._paired(window) if self.has_circles else self.views

    def _paired(self, window: int) -> list[tuple[View, View]]:
        stranded = max(self.a.alphabet, self.b.alphabet, key=lambda each: len(each.complement))
        reverses = stranded.strands(self.strand)
        across = self._views_of(0, window, both=False)
        down = self._views_of(1, window, both=any(reverses))
        return [(a, b) for a, b in product(across, down) if (a.reverse != b.reverse) in reverses]

    def _views_of(self, side: int, window: int, *, both: bool) -> list[View]:
        if self.genetic_code and self.steps[side] > 1:
            return frame_views(self._strands_of(side, window, both=True), self.genetic_code)
        return self._strands_of(side, window, both=both and not self.genetic_code)

    def _strands_of(self, side: int, window: int, *, both: bool) -> list[View]:
        spans, step = self.masked[side], self.steps[side]
        masked = flags(self.lengths[side], *spans) if len(spans[0]) else None
        return strand_views(self.sets[side], masked, both=both, window=window, step=step)

    @cached_property
    def masked(self) -> tuple[Spans, Spans]:
        """What is left out of A, and of B."""
        if self.inherited:
            return self.inherited
        shares = [
            share_out(mask, self.layouts, "the mask") if isinstance(mask, Regions) else (mask, mask)
            for mask in self.masks
        ]
        a, b = (
            _covered(sequences, self.layouts[k], [share[k] for share in shares])
            for k, sequences in enumerate((self.a, self.b))
        )
        return a, b

    def unmasked(self, side: int, starts: Array, ends: Array) -> Array:
        """The share of each of these stretches, of A or of B, that no mask covers."""
        lows, highs = self.masked[side]
        before = np.append(0, np.cumsum(highs - lows))
        rows = lows.searchsorted([starts, ends])
        covered = before[rows] - np.maximum(np.append(0, highs)[rows] - [starts, ends], 0)
        return np.asarray(1 - (covered[1] - covered[0]) / np.maximum(ends - starts, 1))


def spans_within(masked: Spans, spans: Array) -> Spans:
    """What lies in these rows `(start, end)`, once they stand end to end."""
    found, offset = [], 0
    for start, end in spans.tolist():
        rows = slice(masked[1].searchsorted(start, "right"), masked[0].searchsorted(end))
        found.append(np.clip([side[rows] for side in masked], start, end) - start + offset)
        offset += end - start
    starts, ends = np.hstack(found)
    return starts, ends


def _covered(sequences: SequenceSet, layout: Layout, masks: list[Mask]) -> Spans:
    found, length = [np.empty((2, 0), np.int64)], len(sequences.codes)
    for mask in masks:
        if isinstance(mask, Regions):
            placed = layout.place(mask[~np.isin(mask.get("type", ""), WHOLE_RECORDS)])
            found.append(np.array([placed["start"], placed["end"]]))
        elif sequences.spelling is not None and CASE in sequences.spelling.marks:
            for start in range(0, length, PIECE):
                lower = sequences.spelling[start : start + PIECE].flags(CASE).view(bool)
                edges = np.flatnonzero(np.diff(lower, prepend=False, append=False))
                found.append(start + edges.reshape(-1, 2).T)
    starts, ends = merged(*np.hstack(found))
    if (ends - starts).sum() == length:
        raise DataError(f"the mask covers all of {sequences.source or 'an input'}; leave it out")
    return starts, ends
