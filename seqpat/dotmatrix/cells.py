"""The cells that a plot compares: A against B, on which strands and frames, less any mask."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from seqpat.core import DNA, Array, Regions, Result, SequenceSet, Strand
from seqpat.core.intervals import flags
from seqpat.core.layout import WHOLE_RECORDS, Layout
from seqpat.core.spelling import CASE
from seqpat.dotmatrix.views import View, frame_views, strand_views
from seqpat.errors import DataError
from seqpat.io.placement import share_out

Mask: TypeAlias = Literal["lower"] | Regions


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

    @cached_property
    def layouts(self) -> tuple[Layout, Layout]:
        return Layout.of(self.a), Layout.of(self.b, self.flipped)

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
        in_a, in_b = self._masked()
        across = self._views_of(self.a, in_a, window, both=False)
        down = self._views_of(self.b, in_b, window, both=any(reverses))
        return [(a, b) for a, b in product(across, down) if (a.reverse != b.reverse) in reverses]

    def _views_of(
        self, sequences: SequenceSet, masked: Array | None, window: int, *, both: bool
    ) -> list[View]:
        if self.genetic_code is None:
            return strand_views(sequences, masked, both=both, window=window)
        if sequences.alphabet == DNA:
            strands = strand_views(sequences, masked, both=True, window=window, step=3)
            return frame_views(strands, self.genetic_code)
        return strand_views(sequences, masked, both=False, window=window)

    def _masked(self) -> tuple[Array | None, Array | None]:
        """Whether each symbol of A, and of B, is left out."""
        if not self.masks:
            return None, None
        shares = (
            share_out(mask, self.layouts, "the mask") if isinstance(mask, Regions) else (mask, mask)
            for mask in self.masks
        )
        (across, down), (in_a, in_b) = self.layouts, zip(*shares, strict=True)
        return _covered(self.a, across, in_a), _covered(self.b, down, in_b)


def _covered(sequences: SequenceSet, layout: Layout, masks: tuple[Mask, ...]) -> Array:
    masked = np.zeros(len(sequences.codes), bool)
    for mask in masks:
        if isinstance(mask, Regions):
            placed = layout.place(mask[~np.isin(mask.get("type", ""), WHOLE_RECORDS)])
            masked |= flags(len(masked), placed["start"], placed["end"])
        elif sequences.spelling is not None and CASE in sequences.spelling.marks:
            masked |= sequences.spelling.flags(CASE).view(bool)
    if masked.all():
        raise DataError(f"the mask covers all of {sequences.source or 'an input'}; leave it out")
    return masked
