"""From scores to colours, and the legend that explains them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.transforms import Affine2D

from seqpat.core import Array
from seqpat.plot.dots.margins import SMALL, boxes, inches_from, text_inches
from seqpat.plot.style import INK, MUTED

STRANDS = {"+": "forward", "-": "reverse"}
RAMPS: dict[str, tuple[str, ...]] = {
    "+": ("#74b3de", "#1f77b4", "#08306b"),
    "-": ("#f5a75d", "#e0640d", "#992d00"),
}
FIRM_RAMPS: dict[str, tuple[str, ...]] = {
    "+": ("#4ba3dd", "#1a62a8", "#071f4d"),
    "-": ("#f7a238", "#ee6a0c", "#c81e00"),
}
"""For alignments. A short inversion must stand out from a dark diagonal."""
FAINT_RAMPS: dict[str, tuple[str, ...]] = {"+": ("#d3dce6", "#a9b9cb"), "-": ("#eedcca", "#dbbb9b")}
"""For the dots under them."""
WIDE_RAMPS: dict[str, tuple[str, ...]] = {
    "+": ("#edf8b1", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494", "#081d58"),
    "-": ("#fee6ce", "#fdae6b", "#f16913", "#d94801", "#a63603", "#661f02"),
}
"""For pictures that are areas, not lines: there the palest shade can be paler."""
HEAT = ("#313695", "#4575b4", "#74add1", "#abd9e9", "#fee090", "#fdae61", "#f46d43", "#a50026")
LEVELS = 64  # shades of a ramp: smooth to the eye, and those of both strands fit in a byte
_ONLY_LEVEL = LEVELS * 3 // 4  # when all the scores are one
_PERCENTS = np.array([50, 80, 90, 95, 98, 99, 99.5, 99.8, 99.9])  # each about halves what differs


def ramp(colours: tuple[str, ...]) -> Array:
    """LEVELS colours as RGBA bytes."""
    anchors = to_rgba_array(list(colours)) * 255
    at = np.linspace(0, len(colours) - 1, LEVELS)
    channels = [np.interp(at, range(len(colours)), channel) for channel in anchors.T]
    return np.column_stack(channels).round().astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Scale:
    """Evenly spaced shades stand for the scores `stops`."""

    stops: Array
    full: float | None = None
    """The score of 100% identity, if scores are identities."""

    @classmethod
    def fitted(cls, scores: Array, lowest: float, full: float | None, *, even: bool) -> "Scale":
        """From the threshold to the top score; with `even`, an equal area for each shade."""
        stops = np.array([lowest, full or scores.max(initial=lowest)], float)
        if even and len(scores):
            inner = np.quantile(
                scores[:: len(scores) // 50_000 + 1], np.arange(1, 8) / 8, method="lower"
            )
            stops = np.unique([*stops, *inner])
        return cls(stops, full)

    @classmethod
    def of_identities(cls, percents: Array) -> "Scale":
        """Over one wide range for all close kin, or 99.8% would look far from 99.9%."""
        low = np.quantile(percents, 0.05) if len(percents) else 100
        return cls(np.array([min(70, low // 10 * 10), 100]), 100)

    def finer_near_full(self) -> "Scale":
        """With more of the shades for high identities, where strains differ by a few points."""
        if not self.full or len(self.stops) > 2:
            return self
        stops = _PERCENTS * self.full / 100
        stops = stops[self.full - stops < 0.7 * (self.full - self.stops[0])]
        return Scale(np.insert(self.stops, 1, stops[:3]), self.full)

    def levels(self, scores: Array) -> Array:
        if self.stops[0] >= self.stops[-1]:
            return np.full(scores.shape, _ONLY_LEVEL, np.uint8)
        places = np.linspace(0, LEVELS - 1, len(self.stops))
        return np.interp(scores, self.stops, places).round().astype(np.uint8)

    def ticks(self) -> list[tuple[float, str]]:
        """Places along the legend, from 0 to 1, and their labels."""
        count = 1 if self.stops[0] >= self.stops[-1] else min(len(self.stops), 5)
        places = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
        scores = np.interp(places, np.linspace(0, 1, len(self.stops)), self.stops)
        labels = scores * 100 / self.full if self.full else scores
        return [
            (p, f"{s:.3g}" if abs(s) < 100 else f"{s:.0f}")
            for p, s in zip(places, labels, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class Key:
    """What a legend shows: ramps over one scale, and plain colours."""

    scale: Scale
    ramps: dict[str, tuple[str, ...]]
    plain: dict[str, str]

    def draw(self, ax: Axes, below: float, inches: float, every: int = 1) -> None:
        """One line, centred `below` inches under axes that are `inches` wide.

        A ramp is quicker to draw with only one shade in `every`.
        """
        caption = "% identity" if self.scale.full else "score"
        words = [caption, *self.ramps, *self.plain]
        fixed = sum(text_inches(word) + 0.22 for word in words) + 0.15 * len(self.plain)
        room, longest = inches + 0.75, 0.45 + 0.22 * len(self.scale.stops[:5])
        bar = float(np.clip((room - fixed) / max(len(self.ramps), 1), 0.45, longest))
        length = fixed + bar * len(self.ramps)
        shrink = min(1, room / length)
        left = min((inches - length * shrink) / 2 + 0.1, inches + 0.15 - length * shrink)
        transform = Affine2D().scale(shrink).translate(left, -below) + inches_from(ax, 0, 0)
        x, y = 0.0, 0.0
        place: dict[str, Any] = {"transform": transform, "clip_on": False}
        under: dict[str, Any] = {"ha": "center", "va": "top"}
        shapes, colours = [], []
        for word in words:
            colour = INK if word in self.ramps or word in self.plain else MUTED
            ax.text(x, y, word, size=SMALL * shrink, va="center", color=colour, **place)
            x += text_inches(word) + 0.08
            if word in self.ramps:
                steps = x + np.arange(0, LEVELS, every) * bar / LEVELS
                shapes += list(boxes(steps, np.full(len(steps), x + bar), y - 0.035, y + 0.045))
                shades = ramp(self.ramps[word]) / 255
                ticks = self.scale.ticks()
                colours += list(
                    shades[every // 2 :: every] if ticks[1:] else shades[[_ONLY_LEVEL] * len(steps)]
                )
                for at, label in ticks:
                    ax.text(x + at * bar, y - 0.06, label, size=6 * shrink, **under, **place)
                x += bar
            elif word in self.plain:
                shapes += list(boxes(np.array([x]), np.array([x + 0.15]), y - 0.015, y + 0.025))
                colours += list(to_rgba_array(self.plain[word]))
                x += 0.15
            x += 0.14 if word != caption or "" not in self.ramps else -0.08
        ax.add_collection(
            PolyCollection(shapes, facecolors=colours, linewidths=0, **place), autolim=False
        )
