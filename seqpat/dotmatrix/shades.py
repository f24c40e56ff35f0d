"""The score that a pixel shows.

The best of a thousand windows is nearly perfect even between strains at 94%. So a pixel on a line
takes the score of its longest match. In an area, such as a satellite's, matches of every length
cross each pixel, and the best window stays: it shows which copies are closest kin.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from seqpat.compute import split_by_cost
from seqpat.core import Array, Matches
from seqpat.core.arrays import ragged_indices
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.comparison import SHADE_BITS
from seqpat.dotmatrix.windows import letters_at, window_counts

_SIDE, _AREA = 9, 0.4
"""A pixel is in an area if dots fill this share of the square around it. A line fills a fifth."""
_MOST_POINTS = 1 << 20  # that are painted at once


class Shades(NamedTuple):
    """The filled pixels of a picture."""

    shape: tuple[int, ...]
    """Strands, rows and columns."""
    places: tuple[Array, ...]
    """The strand, y and x of each."""
    best: Array
    scores: Array
    """For each window's length of the longest match; or else the best window's."""
    lengths: Array
    """The windows of that match in the pixel, or zero if the score is the best window's."""

    @classmethod
    def of(cls, best: Array, stretches: Array, cut: float, perfect: float) -> Self:
        """From a picture of best windows, and one of packed stretches that may be empty."""
        filled = ~np.isnan(best)
        strand, x, y = np.unravel_index(np.flatnonzero(filled.mT), filled.mT.shape)  # as stored
        places = strand, y, x
        tops = best[places]
        if not stretches.size:
            return cls(best.shape, places, tops, tops, np.zeros(len(tops), np.int32))
        lengths, shares = np.divmod(stretches[places], 1 << SHADE_BITS)
        lengths[_neighbours(filled)[places] > _AREA * _SIDE**2] = 0
        scores = np.minimum(tops, cut + shares / ((1 << SHADE_BITS) - 1) * (perfect - cut))
        return cls(best.shape, places, tops, np.where(lengths > 0, scores, tops), lengths)


def painted(
    cells: Cells, window: int, scored: Iterable[tuple[Matches, Array]], width: int, height: int
) -> Array:
    """The top score of the runs whose dots lie in each pixel, or NaN: `[strand, y, x]`."""
    best = np.full((2, height, width), np.nan, np.float32)
    sizes, lengths = np.array([[width], [height]]), np.array(cells.lengths)[:, None]
    stride = max(1, int((lengths // np.array(cells.steps)[:, None] // sizes).min()) // 2)
    for batch, scores in scored:
        dots = window_counts(cells.whole, window, batch) - 1
        counts = -(-dots // stride) + 1
        for part in split_by_cost(counts, _MOST_POINTS):
            runs, (rows, points) = batch[part], ragged_indices(counts[part])
            centres = np.minimum(points * stride, dots[part][rows]) + (window - 1) // 2
            at = np.array([
                letters_at(cells.whole, runs, side, rows, centres * step) - cells.box[side][0]
                for side, step in enumerate(cells.steps)
            ])  # fmt: skip
            seen = ((at >= 0) & (at < lengths)).all(axis=0)
            (x, y), rows = (2 * at[:, seen] + 1) * sizes // (2 * lengths), rows[seen]
            np.fmax.at(best, ((runs["strand"] == "-")[rows].astype(int), y, x), scores[part][rows])
    return best


def _neighbours(filled: Array) -> Array:
    """How many pixels of its strand are filled in the square around each."""
    counts = filled.view(np.uint8)
    for axis in (1, 2):
        lines = counts.swapaxes(0, axis)
        sums = lines.copy("K")
        for step in range(1, _SIDE // 2 + 1):
            sums[step:] += lines[:-step]
            sums[:-step] += lines[step:]
        counts = sums.swapaxes(0, axis)
    return counts
