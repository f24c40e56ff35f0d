"""The shade of each pixel of dots, and which lies on top: alike in a figure and on a page."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqpat.core import Array
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.shades import Shades
from seqpat.plot.dots.shading import Scale

CROWDED = 0.08  # the share of pixels from which dots are an area
_AREA_CELLS = 300  # along a side; with fewer, even crowded dots are seen one by one


def scale_of(plot: DotPlot, scores: Array, *, even: bool = False) -> Scale:
    full = plot.window if plot.filter.by_identity else None
    scale = Scale.fitted(scores, plot.filter.cut / plot.filter.scoring.scale, full, even=even)
    return scale if plot.cells.whole.is_self else scale.finer_near_full()


def as_area(shades: Shades) -> Shades:
    return shades._replace(scores=shades.best, lengths=np.zeros_like(shades.lengths))


@dataclass(frozen=True, eq=False)
class Colouring:
    shades: Shades
    scale: Scale
    crowded: bool

    @classmethod
    def of(cls, plot: DotPlot, shades: Shades) -> Self:
        _, height, width = shades.shape
        crowded = len(shades.scores) > CROWDED * width * height and min(width, height) > _AREA_CELLS
        shades = as_area(shades) if crowded and plot.cells.whole.is_self else shades
        return cls(shades, scale_of(plot, shades.scores, even=crowded), crowded)

    @property
    def levels(self) -> Array:
        return self.scale.levels(self.shades.scores)

    @property
    def weights(self) -> Array:
        """A byte for each filled pixel, which favours long matches.

        Among matches of like length the column decides, or a thick line would be darker than it is.
        """
        lengths = self.shades.lengths
        weights = (4 * np.log2(lengths + 1, dtype=np.float32)).astype(np.uint16)
        return np.where(lengths > 0, 4 * weights + self.shades.places[2] % 4, 0)

    def ranks(self, colours: Array) -> Array:
        """An image of the pixels' `colours`, each under its weight."""
        (_, height, width), (_, y, x) = self.shades.shape, self.shades.places
        ranks = np.zeros(height * width, np.uint16)
        np.maximum.at(ranks, y * width + x, (self.weights << 8 | colours).astype(np.uint16))
        return ranks.reshape(height, width)
