"""A rectangle of a plot, with exactly the dots that the whole plot has there.

A window that is centred near its edge reaches beyond it. So the first and last records get margins,
as circles do, from the letters that lie next to them in the whole.
"""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import flags, in_buffer, within
from seqpat.core.layout import Layout
from seqpat.core.origins import crosses
from seqpat.dotmatrix.cells import Box, Cells, Spans, spans_within
from seqpat.dotmatrix.views import View, margins_for, view_with_margins


@dataclass(frozen=True, eq=False)
class Patch(Cells):
    _: KW_ONLY
    outer: Cells
    place: Box

    @classmethod
    def of(cls, whole: Cells, box: Box) -> "Patch":
        a, b = whole.a.stretch(*box[0]), whole.b.stretch(*box[1])
        flipped, rotations = (
            each if each is None else each[whole.b.records_in(*box[1])]
            for each in (whole.flipped, whole.rotations)
        )
        own = whole.strand, whole.masks, whole.genetic_code, flipped, rotations
        return cls(a, b, *own, outer=whole, place=box)

    @property
    def whole(self) -> Cells:
        return self.outer

    @property
    def box(self) -> Box:
        return self.place

    @cached_property
    def layouts(self) -> tuple[Layout, Layout]:
        across, up = (self.whole.layouts[k].stretch(*self.box[k]) for k in range(2))
        return across, up

    @cached_property
    def is_self(self) -> bool:
        return self.box[0] == self.box[1] and self.whole.is_self

    @cached_property
    def masked(self) -> tuple[Spans, Spans]:
        a, b = (spans_within(self.whole.masked[k], np.array([self.box[k]])) for k in range(2))
        return a, b

    def views_for(self, window: int) -> list[tuple[View, View]]:
        return self._paired(window)

    def widened(self, margin: int) -> "Patch":
        across, up = (
            (max(low - margin, 0), min(high + margin, length))
            for (low, high), length in zip(self.box, self.whole.lengths, strict=True)
        )
        return Patch.of(self.whole, (across, up))

    def touches(self, runs: Matches) -> Array:
        """Whether the spans of each run of the whole meet its own, if need be round a circle."""
        near = np.ones(len(runs), bool)
        for side, sequences, (low, high) in zip("ab", self.whole.sets, self.box, strict=True):
            starts, ends = in_buffer(sequences, runs, f"{side}_")
            near &= ((starts < high) & (ends > low)) | crosses(runs, f"{side}_")
        return near

    def in_whole(self, side: int, records: Array, starts: Array) -> tuple[Array, Array]:
        """Places on its records as places on those of the whole. They may lie in a margin."""
        whole, (low, high) = self.whole.sets[side], self.box[side]
        owners = records + whole.records_in(low, high).start
        starts = starts + low + self.sets[side].offsets[records] - whole.offsets[owners]
        return owners, starts % whole.lengths[owners]

    def _strands_of(self, side: int, window: int, *, both: bool) -> list[View]:
        if window * self.steps[side] <= 1:
            return super()._strands_of(side, window, both=both)
        return [self._strand(side, window, reverse) for reverse in (False, True)[: 1 + both]]

    def _strand(self, side: int, window: int, reverse: bool) -> View:
        part, whole, step = self.sets[side], self.whole.sets[side], self.steps[side]
        own = whole.records_in(*self.box[side])
        firsts, lengths = whole.offsets[own], whole.lengths[own]
        circles = whole.circular[own] & (lengths >= window * step)
        before, after = margins_for(window, step, circles | (part.lengths < lengths))
        left, right = (after, before) if reverse else (before, after)

        rows, k = ragged_indices(left + right)
        k -= left[rows]
        edges = np.where(k < 0, part.offsets[rows], part.offsets[rows + 1])
        laps, places = np.divmod(self.box[side][0] + edges + k - firsts[rows], lengths[rows])
        places += firsts[rows]
        hidden = within(places, *self.whole.masked[side]) | ((laps != 0) & ~circles[rows])
        codes = np.insert(part.codes, edges, whole.codes[places])
        masked = np.insert(flags(len(part.codes), *self.masked[side]), edges, hidden)

        alphabet, offsets, margins = part.alphabet, part.offsets, (before, after)
        if alphabet.known < len(alphabet):
            codes[masked] = alphabet.known  # so that no engine lingers there
        if reverse:
            codes, masked = alphabet.reverse_complement(codes), masked[::-1]
            offsets, margins = offsets[-1] - offsets[::-1], (before[::-1], after[::-1])
        return view_with_margins(codes, masked, alphabet, offsets, margins, reverse)
