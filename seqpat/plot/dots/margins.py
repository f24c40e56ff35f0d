"""Things drawn beside an axis: positions along it, inches away from it.

A margin is planned before the figure has a size, because the size depends on how deep it is.
"""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, ScaledTranslation, Transform, blended_transform_factory

from seqpat.core import Array
from seqpat.core.layout import Layout
from seqpat.core.previews import shorten
from seqpat.plot.style import INK, MOST_SHAPES, MUTED, PURPLE

SMALL = 6.5  # points
LINE = 0.115  # inches for a line of small type
_CURVE = 0.55  # inches
_MOST_TRIED, _MOST_LABELS = 3000, 150  # in a row; more never fit, and take time to measure

Edge: TypeAlias = Literal["top", "bottom", "right"]


class Label(NamedTuple):
    position: float
    offset: float
    text: str
    colour: str = INK
    lie: Literal["along", "across", "before"] = "along"
    """Along the axis, across it, or before its start as a row's title."""


@cache
def _advance(character: str) -> float:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    font.set_size(100, 72)
    if not font.get_char_index(ord(character)):
        return 1.2
    return float(font.load_char(ord(character)).linearHoriAdvance) / 65536 / 100


def text_inches(text: str, size: float = SMALL) -> float:
    return sum(map(_advance, text)) * size / 72


def without_overlap(spans: Iterable[tuple[int, float, float]]) -> list[int]:
    """Of (key, start, end) in order of importance, the keys of those that touch no earlier one."""
    borders: list[float] = []
    kept = []
    for key, start, end in spans:
        slot = bisect(borders, start)
        if slot % 2 == 0 and (slot == len(borders) or end <= borders[slot]):
            borders[slot:slot] = start, end
            kept.append(key)
            if len(kept) == _MOST_LABELS:
                break
    return kept


def inches_from(ax: Axes, x: float, y: float) -> Transform:
    """Inches from a point that is given as fractions of the axes."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(x, y, ax.transAxes)  # type: ignore[arg-type]


def boxes(starts: Array, ends: Array, low: Array | float, high: Array | float) -> Array:
    xs, ys = (starts, ends, ends, starts), (low, low, high, high)
    return np.stack(
        [np.stack(np.broadcast_arrays(x, y), -1) for x, y in zip(xs, ys, strict=True)], 1
    )


@dataclass
class Margin:
    layout: Layout
    inches: float
    """The length of the axis."""
    side: Edge
    depth: float = 0
    shapes: list[tuple[Array, str]] = field(default_factory=list)
    """Polygons and their colour."""
    texts: list[Label] = field(default_factory=list)
    leaders: list[list[tuple[float, float]]] = field(default_factory=list)
    """Lines from records to their names."""
    curve: Array | None = None
    """The points of a line through the measurements."""

    @property
    def per_inch(self) -> float:
        return max(self.layout.length, 1) / self.inches

    def label(self, labels: Array, middles: Array, ranking: Array) -> None:
        """Add a row of the labels that fit without touching, tried in the order of `ranking`."""
        ranking = ranking[labels[ranking] != ""][:_MOST_TRIED]
        texts = {k: shorten(str(labels[k]), 24) for k in ranking.tolist()}
        places = {}
        for k, text in texts.items():
            half = (text_inches(text) + 0.07) / 2 * self.per_inch
            centre = min(max(middles[k], half), self.layout.length - half)
            places[k] = centre - half, centre + half
        if kept := without_overlap((k, *place) for k, place in places.items()):
            self.texts += [Label(sum(places[k]) / 2, self.depth, texts[k]) for k in kept]
            self.depth += LINE - 0.02

    def add_curve(self, places: Array, heights: Array) -> None:
        if np.isfinite(heights).any():
            heights = heights - np.nanmin(heights)
            scaled = _CURVE * heights / (np.nanmax(heights) or 1)
            self.curve = np.column_stack([places, self.depth + 0.06 + scaled])
            self.depth += _CURVE + 0.08

    def mark_flipped(self) -> None:
        offsets, flipped = self.layout.offsets, self.layout.flipped
        if flipped.any():
            self.depth += 0.03
            marks = boxes(
                offsets[:-1][flipped], offsets[1:][flipped], self.depth, self.depth + 0.05
            )
            self.shapes.append((marks, PURPLE))
            self.depth += 0.06

    def draw(self, ax: Axes) -> None:
        """Draw beside axes whose data are 1-based positions."""
        upright, sign = self.side == "right", -1 if self.side == "bottom" else 1
        along = Affine2D().translate(*[self.layout.origin + 0.5] * 2) + ax.transData
        away = Affine2D().scale(sign) + inches_from(ax, 1, self.side == "top")
        order = slice(None, None, -1 if upright else 1)
        transform = blended_transform_factory(*[along, away][order])
        for polygons, colour in self.shapes:
            shapes = PolyCollection(polygons[..., order], facecolors=colour, linewidths=0)  # type: ignore[arg-type]
            shapes.set(transform=transform, clip_on=False, rasterized=len(polygons) > MOST_SHAPES)
            ax.add_collection(shapes, autolim=False)
        if self.curve is not None:
            line = Line2D(*self.curve.T[order], color=INK, linewidth=0.4)
            ax.add_artist(line).set(transform=transform, clip_on=False)
        if self.leaders:
            lines = LineCollection(np.array(self.leaders)[..., order], colors=MUTED, linewidths=0.4)  # type: ignore[arg-type]
            lines.set(transform=transform, clip_on=False)
            ax.add_collection(lines, autolim=False)
        for position, offset, text, colour, lie in self.texts:
            options: dict[str, Any] = {"size": SMALL, "color": colour, "rotation_mode": "anchor"}
            if lie == "across":
                options |= {"ha": "left", "va": "center", "rotation": 0 if upright else 90 * sign}
            elif lie == "before":
                options |= {"ha": "right", "va": "center", "rotation": 90 * upright}
                position -= 0.15 * self.per_inch * upright  # under the last tick label of x
            else:
                outward = "top" if upright or sign < 0 else "bottom"
                options |= {"ha": "center", "va": outward, "rotation": 90 * upright}
            x, y = [position, offset][order]
            ax.text(x, y, text, transform=transform, clip_on=False, **options)
