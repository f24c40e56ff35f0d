"""One view of each axis under a filter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.dotmatrix._follow import Plane
from seqpat.dotmatrix.chance import Distribution
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.views import PADDING, View

TILES = 2048
"""Sampling shares its work out over a grid with this many squares along the longer axis."""


@dataclass(eq=False)
class Comparison:
    """A view of each axis, ready for the kernels."""

    a: View
    b: View
    filter: Filter

    @cached_property
    def table(self) -> Array | None:
        return None if self.filter.by_identity else self.filter.scoring.table

    @cached_property
    def plane(self) -> Plane:
        by_identity = self.filter.by_identity
        a, b = (
            (
                view.padded(side if by_identity else None),
                frozen(view.starts + PADDING),
                frozen(view.ends + PADDING),
            )
            for side, view in enumerate((self.a, self.b))
        )
        changes = np.empty(0, np.int8 if by_identity else np.int32)
        window, cut = self.filter.window, self.filter.cut
        perfect = window * (1 if self.table is None else int(self.table.max()))
        return Plane(*a, *b, window, cut, perfect, len(self.a.alphabet), changes)

    @cached_property
    def chance(self) -> Distribution:
        return self.filter.by_chance(self.a, self.b)

    @property
    def tile(self) -> int:
        return max(256, max(len(self.a.codes), len(self.b.codes)) // TILES)
