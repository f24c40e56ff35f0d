"""Every letter on its colour, in blocks that wrap like the lines of a page."""

from functools import cache
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from seqpat.core import PROTEIN, Array
from seqpat.core.previews import shorten
from seqpat.plot.rows.colours import kinds_in, tinted
from seqpat.plot.rows.sheet import (
    KEY,
    LEADING,
    PAD,
    RULER,
    TRACK,
    Sheet,
    boxes,
    draw_key,
    draw_ruler,
    label,
)
from seqpat.plot.style import GREY, INK, text_width

_TINT = 0.45
_CELL = 0.8  # of the type's height, for one letter
_BETWEEN = 9  # points, from block to block
_LONGEST = {"lines": 32, "events": 32}  # characters of a symbol that are shown
_LONGEST_WORD = 16
_FONT = FontProperties(family="DejaVu Sans Mono")


@cache
def _glyph(letter: str) -> Path:
    """Centred on the origin, for type of size 1."""
    path = TextPath((0, 0), letter.replace("$", r"\$"), 100, _FONT)
    return path.transformed(Affine2D().translate(-30.1, -36.5).scale(0.01))


class Blocks:
    """The layout for type of one size."""

    def __init__(self, sheet: Sheet, points: float) -> None:
        self.sheet, self.points, self.row = sheet, points, LEADING * points
        found, columns = sheet.found, sheet.columns
        self.are_letters = found.alphabet.unit == "letters"
        self.codes = np.vstack([found[sheet.order, columns].codes(), self._consensus()])
        self.names, self.left = sheet.names(sheet.order, points)
        ends = text_width(f"{found.sequences.parent_lengths.max():,}", points)
        self.right = sheet.across - ends - PAD
        longest = _LONGEST.get(found.alphabet.unit, _LONGEST_WORD)
        self.texts = {c: shorten(found.symbols[c], longest) for c in np.unique(self.codes).tolist()}
        if self.are_letters:
            fitting = max(int((self.right - self.left) / (_CELL * points)), 1)
            step = fitting // 10 * 10 or fitting
            self.widths = np.full(len(columns), min((self.right - self.left) / step, points))
            self.cuts = [*range(0, len(columns), step), len(columns)]
        else:
            sizes = np.zeros(len(found.symbols))
            sizes[list(self.texts)] = [text_width(text, points) for text in self.texts.values()]
            margin = points * (0.8 if found.alphabet.separator else 0.2)
            self.widths = sizes[self.codes].max(axis=0) + margin
            self.cuts = _wrapped(self.widths, self.right - self.left)
        self.block = RULER + len(self.codes) * self.row + 2 + len(sheet.tracks) * TRACK + _BETWEEN
        self.height = (len(self.cuts) - 1) * self.block + KEY * (found.alphabet == PROTEIN)

    def _consensus(self) -> Array:
        found = self.sheet.found
        codes = found.consensus.codes[self.sheet.columns].astype(np.int64)
        return np.where(codes == len(found.consensus.alphabet) - 1, len(found.alphabet), codes)

    def draw(self) -> Axes:
        sheet, ax = self.sheet, self.sheet.axes(self.height)
        lefts, tops = np.empty((2, *self.codes.shape))
        for number, (start, end) in enumerate(pairwise(self.cuts)):
            edges = self.left + np.cumsum([0, *self.widths[start:end]])
            ys = number * self.block + RULER + self.row * np.arange(len(self.codes))
            ys[-1] += 2
            lefts[:, start:end], tops[:, start:end] = edges[:-1], ys[:, None]
            self._draw_frame(ax, sheet.columns[start:end], edges, ys)
        self._draw_colours(ax, lefts, tops)
        self._draw_symbols(ax, np.stack([lefts + self.widths / 2, tops + self.row / 2], axis=2))
        if sheet.found.alphabet == PROTEIN:
            keys = zip(tinted(sheet.palette.colours, _TINT), sheet.palette.labels, strict=True)
            draw_key(ax, self.left, self.height - KEY / 2 - 3, list(keys), "")
        return ax

    def _draw_frame(self, ax: Axes, columns: Array, edges: Array, ys: Array) -> None:
        """The ruler, tree, names and tracks of a block, and the position that each row reaches."""
        sheet, middles, small = self.sheet, ys + self.row / 2, 0.9 * self.points
        draw_ruler(ax, columns, (edges[:-1] + edges[1:]) / 2, ys[0], small)
        sheet.draw_tree(ax, ys[0], len(sheet.order) * self.row)
        sheet.draw_names(ax, self.names, middles[:-1], self.points)
        label(ax, self.left - PAD, middles[-1], "consensus", self.points)
        sheet.draw_tracks(ax, list(columns[:, None]), edges, ys[-1] + self.row, self.points)
        records = sheet.found.sequences
        passed = records.sums(sheet.found.columns <= columns[-1])
        reached = records.starts + np.where(
            sheet.found.flipped, records.lengths + 1 - passed, passed
        )
        for row, y in zip(sheet.order.tolist(), middles.tolist(), strict=False):
            if passed[row]:
                label(ax, edges[-1] + sheet.across - self.right, y, f"{reached[row]:,}", small)

    def _draw_colours(self, ax: Axes, lefts: Array, tops: Array) -> None:
        """A box for each run of one colour down a column."""
        sheet, palette = self.sheet, self.sheet.palette
        codes, none = self.codes[:-1].T, len(palette.colours)
        kinds, filled = np.full((len(codes), codes.shape[1] + 1), none), codes < len(palette.kinds)
        places = sheet.columns[np.nonzero(filled)[0]]
        kinds[:, :-1][filled] = kinds_in(sheet.found, palette, places, codes[filled])
        changes = np.flatnonzero(np.diff(kinds.ravel(), prepend=none))
        coloured = kinds.ravel()[changes[:-1]] < none
        columns, rows = np.divmod(changes[:-1][coloured], kinds.shape[1])
        x, y, runs = lefts[rows, columns], tops[rows, columns], np.diff(changes)[coloured]
        bounds = np.column_stack([x, y, x + self.widths[columns], y + runs * self.row])
        ax.add_collection(boxes(bounds, tinted(palette.colours, _TINT)[kinds[columns, rows]]))

    def _draw_symbols(self, ax: Axes, centres: Array) -> None:
        """A letter's outline is made once, and stamped wherever it stands."""
        for code, text in self.texts.items():
            places, is_gap = centres[self.codes == code], code == len(self.sheet.found.alphabet)
            colour = GREY if is_gap else INK
            if self.are_letters or is_gap:
                stamps = PathCollection(
                    [_glyph("-" if is_gap else text)],
                    [self.points**2],
                    offsets=places,
                    offset_transform=ax.transData,
                    transform=Affine2D(),
                    facecolors=colour,
                    linewidths=0,
                    snap=False,
                )
                ax.add_collection(stamps, autolim=False)
            else:
                for x, y in places.tolist():
                    ax.text(x, y, text, size=self.points, ha="center", va="center_baseline")


def _wrapped(widths: Array, room: float) -> list[int]:
    """Where each line of these cells starts, and where the last ends."""
    edges, cuts = np.cumsum([0, *widths]), [0]
    while (start := cuts[-1]) < len(widths):
        cuts.append(max(int(edges.searchsorted(edges[start] + room, "right")) - 1, start + 1))
    return cuts
