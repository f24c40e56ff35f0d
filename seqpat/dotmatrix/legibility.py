"""Whether dots alone would mislead, judged from their own pixels in a few milliseconds.

They do where repeats bury the lines, and where gaps break a line into dashes: in a noisy read, or
between species.
"""

import numpy as np

from seqpat.core import Array
from seqpat.dotmatrix.shades import Shades

_BURIED = 0.02  # the share of a picture from which repeats hide which copy is in its place
_BANDS = 40  # of diagonals, across the longer side: a read drifts by about one in half its length
_STEPS = 50  # along the shorter input; a dash is no longer than one
_SHORTEST_STEP, _SHORTEST_IN_SELF = 100, 300  # bases; a few Alus must not pass for a row
_LONE_ROW, _ROW = 5, 15  # steps with a dash: if the row has most of the dots, and in any case
_MIRRORED = 3  # more in a self plot, where an inverted repeat shows twice in one band
_ABOVE_USUAL = 3  # times the steps with a dash in other bands
_DRIFT = 3  # bands to either side that count as a row's own
_GENOME = 200_000  # bases, from which a speck is a whole gene
_SOME, _MOST = 0.3, 0.8  # of the shorter input


def is_buried(shades: Shades) -> bool:
    return len(shades.scores) > _BURIED * shades.shape[1] * shades.shape[2]


def is_broken(shades: Shades, lengths: tuple[int, int], is_self: bool) -> bool:
    """Whether dashes stand in a row, or are all there is, where no whole line tells the story."""
    bands = _banded(shades, lengths, is_self)
    dashes = _dashes(bands)
    lined = (bands & ~dashes).any(axis=0)
    if lined.mean() > (_SOME if is_self else _MOST):
        return False
    dashes &= ~lined
    are_genomes = not is_self and min(lengths) >= _GENOME
    if are_genomes and dashes.any(axis=0).mean() > _SOME > lined.mean():
        return True
    count = min(_STEPS, min(lengths) // (_SHORTEST_IN_SELF if is_self else _SHORTEST_STEP))
    steps = np.logical_or.reduceat(dashes, np.arange(count) * bands.shape[1] // count, axis=1)
    dashed = steps.sum(axis=1)
    row = int(dashed.argmax())
    is_lone = 2 * bands[max(row - _DRIFT, 0) : row + _DRIFT + 1].sum() > bands.sum()
    least = (_LONE_ROW if is_lone else _ROW) + _ABOVE_USUAL * np.quantile(dashed, 0.75)
    return bool(dashed[row] >= least + _MIRRORED * is_self)


def _banded(shades: Shades, lengths: tuple[int, int], is_self: bool) -> Array:
    """For each band of diagonals on each strand, which pixels along the shorter input have a dot.

    Bands overlap by half, so that no line is lost between two.
    """
    (strand, y, x), (_, height, width) = shades.places, shades.shape
    shares, slope = ((x + 0.5) / width, (y + 0.5) / height), min(lengths) / max(lengths)
    short = int(lengths[1] < lengths[0])
    diagonals = shares[1 - short] + slope * np.where(strand, shares[short], 1 - shares[short])
    kept = ~(is_self & (strand == 0) & (abs(shares[0] - shares[1]) < 1 / _BANDS))
    halves = np.zeros((2, int(2 * _BANDS * (1 + slope)) + 2, (width, height)[short]), bool)
    halves[strand[kept], (2 * _BANDS * diagonals[kept]).astype(int), (x, y)[short][kept]] = True
    return np.asarray(halves[:, 1:] | halves[:, :-1]).reshape(-1, halves.shape[2])


def _dashes(bands: Array) -> Array:
    """The pixels of the short stretches in each row."""
    edges = np.flatnonzero(np.diff(bands, prepend=False, append=False))
    sizes = edges[1::2] - edges[::2]
    dashes = np.zeros_like(bands)
    dashes[bands] = (sizes <= bands.shape[1] / _STEPS).repeat(sizes)
    return dashes
