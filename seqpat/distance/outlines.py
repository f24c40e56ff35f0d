"""The distance between closed chain codes: cyclic alignment with costs by angle.

One step's direction says little, and changes when the shape is turned. So the code is walked, and
each of 64 points on the way is described by the angles of the chords that leave it. Pairing two
points costs the mean difference of those angles, and skipping a point costs 22.5 degrees. The
cheapest alignment over all starts and both mirror images is found exactly, for the outline and for
its convex hull, which keeps shapes together that differ by cuts and dents.
"""

import numpy as np

from seqpat.core import CHAIN4, CHAIN8, Array, Sequence, SequenceSet
from seqpat.core.outlines import from_farthest, headings, smoothed, spaced, walk
from seqpat.distance.base import Metric, MetricOptions, Tile
from seqpat.errors import DataError

POINTS = 64  # each is a start of the cycle, and they fill whole registers of bytes on any CPU
TWO_GAPS = 64  # 45 degrees, in the kernel's unit of 512 to a turn
WEIGHTS = 2, 1  # of the outline and of its hull
_FINE = 8 * POINTS  # the points of the finer walk, on which chords end
_REACHES = np.array([8, 24, 64, 160, -8, -24, -64, -160])[:, None]
"""Where each chord ends, ahead or behind: from the next point to about a third of the way round."""
_PLACES = np.arange(0, _FINE, _FINE // POINTS)


def _rounder(points: Array) -> Array:
    """The outline with half of its elongation taken out, so that a slanted view costs less."""
    points = points - points.mean()
    elongation = np.mean(points**2) / np.mean(np.abs(points) ** 2)
    size = min(abs(elongation), 0.999)  # a flat outline cannot be stretched round
    ratio = ((1 - size) / (1 + size)) ** 0.25
    axis = np.exp(1j * np.angle(elongation))
    return np.asarray(points - (1 - ratio) / (1 + ratio) * axis * points.conj())


def _hull(points: Array) -> Array:
    from scipy.spatial import ConvexHull

    corners = ConvexHull(np.column_stack([points.real, points.imag]), qhull_options="QJ").vertices
    return spaced(from_farthest(points[corners]), _FINE)


def _angles(points: Array) -> Array:
    """Each chord's angle to the tangent and to the line to the centre, in 256ths of a turn."""
    here = points[_PLACES]
    chords = (points[(_PLACES + _REACHES) % _FINE] - here) * np.sign(_REACHES)
    tangents = chords[0] + chords[len(chords) // 2]
    angles = np.angle([chords * tangents.conj(), chords * (points.mean() - here).conj()])
    return np.asarray(np.rint(angles * (128 / np.pi)).astype(int).reshape(-1, POINTS), np.uint8)


def _mirrored(points: Array) -> Array:
    return np.roll(points[::-1], 1).conj()


def _views(record: Sequence) -> Array | None:
    """Angles by view (outline, hull), mirror image, chord and point."""
    points = walk(headings(record), len(record.alphabet))
    if not points.any():
        return None
    if np.vdot(points, np.roll(points, -1)).imag < 0:  # the area is negative if walked clockwise
        points = points[::-1]
    points = from_farthest(smoothed(points, min(1.5, len(points) / 100)))
    points = spaced(_rounder(smoothed(spaced(points, _FINE), 1)), _FINE)
    return np.array([[_angles(v), _angles(_mirrored(v))] for v in (points, _hull(points))])


def _rings(records: SequenceSet) -> tuple[Array, Array]:
    """Angles by view, record, mirror image, chord and point; and which records have any."""
    angles = np.zeros((len(WEIGHTS), len(records), 2, 2 * len(_REACHES), POINTS), np.uint8)
    closed = np.zeros(len(records), bool)
    for k, views in enumerate(map(_views, records)):
        if views is not None:
            angles[:, k], closed[k] = views, True
    return angles, closed


class Outline(Metric):
    """From 0 for one shape at any start, size, rotation or mirroring, to 1 for nothing alike."""

    label = "cost of cyclic alignment by angle"
    undefined = "a code that never turns, and so is no outline"

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        if a.alphabet not in (CHAIN4, CHAIN8):
            raise DataError(
                f"`metric='outline'` is for chain codes, not {a.alphabet.name}",
                "make them with the chain encoder, or pass `alphabet='chain8'`",
            )
        self.a_angles, self.a_closed = _rings(a)
        self.b_angles, self.b_closed = (self.a_angles, self.a_closed) if a is b else _rings(b)

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return np.full(len(a_lengths), 10_000.0)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from seqpat.distance._outlines import best_gains

        gains = sum(
            weight * best_gains(a, b, tile, TWO_GAPS)
            for weight, a, b in zip(WEIGHTS, self.a_angles, self.b_angles, strict=True)
        )
        closed = self.a_closed[tile.rows, None] & self.b_closed[tile.columns]
        return np.where(closed, 1 - gains / (sum(WEIGHTS) * POINTS * TWO_GAPS), np.nan)
