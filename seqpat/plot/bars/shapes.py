"""What both pictures of hits are made of. They are laid out in points, from the top left."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator

from seqpat.core import Alphabet, Array, Matches
from seqpat.core.previews import shorten
from seqpat.plot.rows.sheet import PAD, TYPE
from seqpat.plot.style import MUTED, length_unit, text_width

_THINNEST = 1.2  # points
_TICK_PITCH = 50
_NAME_SHARE = 0.24  # of the width, at most
_SLACK = 0.2  # of the shorter of two hits may overlap the other, and they still share a line


@dataclass(frozen=True)
class Scale:
    """A stretch of a sequence, between two places across the page."""

    low: int
    high: int
    left: float
    right: float

    def __call__(self, positions: Any) -> Any:
        return self.left + (positions - self.low) * (self.right - self.left) / self.length

    @property
    def length(self) -> int:
        return max(self.high - self.low, 1)

    def spans(self, hits: Matches, side: str) -> Array:
        """The left and right edge of each, far enough apart to be seen."""
        edges = self(np.column_stack([hits[f"{side}_start"], hits[f"{side}_end"]]))
        return np.asarray(edges + (_THINNEST - np.diff(edges)).clip(0) * [-0.5, 0.5])

    def draw_ruler(self, ax: Axes, floor: float, alphabet: Alphabet | None) -> None:
        factor, unit = length_unit(alphabet, self.high) if alphabet else (1, "")
        most = max(int((self.right - self.left) / _TICK_PITCH), 2)
        locator = MaxNLocator(most, integer=True, steps=[1, 2, 5, 10])
        ticks = np.array(locator.tick_values(self.low, self.high))
        ticks = ticks[(ticks >= self.low) & (ticks <= self.high)]
        ax.vlines(self(ticks), floor - 3, floor, MUTED, lw=0.5)
        for tick in ticks.tolist():
            text = f"{tick / factor:,.10g}" + f" {unit}" * bool(tick == ticks[-1])
            x = min(self(tick), ax.get_xlim()[1] - text_width(text, TYPE) / 2)
            ax.text(x, floor - 4.5, text, size=TYPE, color=MUTED, ha="center")


def best_first(hits: Matches) -> Matches:
    return hits[np.lexsort((-hits["score"], hits.get("evalue", 0).astype(float)))]


def groups(hits: Matches, side: str) -> list[Array]:
    """The rows of each record of this side, in order of appearance."""
    names = np.unique(hits[f"{side}_name"], return_inverse=True)[1]
    keys = names + len(hits) * hits.get(f"{side}_record", 0)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    order = firsts[numbers].argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def length_of(hits: Matches, side: str) -> int:
    """That of their record. A table that does not state it reaches as far as its hits."""
    return int(hits.get(f"{side}_parent_length", hits[f"{side}_end"]).max())


def length_text(length: int, alphabet: Alphabet | None) -> str:
    return f"{length:,} {length_unit(alphabet, 1)[1] if alphabet else ''}".rstrip()


def clashes(span: Array, others: Array, slack: float = _SLACK) -> bool:
    shared = np.minimum(span[1], others[:, 1]) - np.maximum(span[0], others[:, 0])
    return bool((shared > slack * np.minimum(np.ptp(span), np.ptp(others, axis=1))).any())


def lanes_of(spans: Array, most: int, slack: float = _SLACK) -> Array:
    """For each in turn the first lane in which it has room, or -1."""
    lanes = np.full(len(spans), -1)
    held = [np.empty((0, 2)) for _ in range(most)]
    for k, span in enumerate(spans):
        lanes[k] = lane = next((n for n in range(most) if not clashes(span, held[n], slack)), -1)
        if lane >= 0:
            held[lane] = np.vstack([held[lane], span])
    return lanes


def fitted_names(names: Iterable[str], across: float) -> tuple[list[str], float]:
    """Cut to fit their column, and the left edge of what stands beside them."""
    short = [shorten(name, max(int(_NAME_SHARE * across / (0.6 * TYPE)), 4)) for name in names]
    return short, max((text_width(name, TYPE) for name in short), default=0) + 2 * PAD


def draw_bars(
    ax: Axes, spans: Array, ys: Any, height: float, colours: Any, tips: Array | None = None
) -> None:
    """`tips` has, for the left and right end of each, 1 for a point and -1 for a notch."""
    tips = np.zeros_like(spans) if tips is None else tips
    depths = tips * np.minimum(height / 2.5, np.diff(spans) / 3) * [1, -1]
    (left, right), (tip, point) = (spans + depths * (tips > 0)).T, (spans - depths * (tips < 0)).T
    xs = np.column_stack([tip, left, right, point, right, left])
    heights = np.reshape(ys, (-1, 1)) + height / 2 * np.array([0, -1, -1, 0, 1, 1])
    corners: Any = np.stack(np.broadcast_arrays(xs, heights), axis=-1)
    edges = np.where(np.diff(spans).ravel() > 3, 0.3, 0)
    ax.add_collection(PolyCollection(corners, facecolors=colours, ec="white", lw=edges, zorder=2.5))


def arrows(hits: Matches) -> Array:
    """Tips that point along each one's strand."""
    return np.column_stack([hits["strand"] == "-", hits["strand"] == "+"]).astype(int)
