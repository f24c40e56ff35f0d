"""Sequence logos: each symbol as tall as its share of its column's information."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from seqpat.core import DNA, PROTEIN, Alphabet, Array
from seqpat.core.previews import shorten
from seqpat.mining.discovery.discover import Discovery
from seqpat.plot.panels import COLOURS, canvas, open_frame, say
from seqpat.plot.style import INK, PALETTE, Size, styled

_BASES = {"A": PALETTE[2], "C": PALETTE[0], "G": PALETTE[4], "T": PALETTE[1]}
_RESIDUES = {"DE": PALETTE[1], "KRH": PALETTE[0], "GSTYC": PALETTE[2], "NQ": PALETTE[6]}


def _colour(alphabet: Alphabet, code: int) -> str:
    symbol = alphabet.symbols[code]
    if alphabet == PROTEIN:
        return next((colour for kind, colour in _RESIDUES.items() if symbol in kind), INK)
    return _BASES[symbol] if alphabet == DNA else COLOURS[code % len(COLOURS)]


@cache
def _glyph(symbol: str) -> Path:
    """The symbol's outline in the unit square."""
    text = shorten(symbol, 12).strip().replace("$", r"\$") or "_"
    path = TextPath((0, 0), text, 100, FontProperties(family="DejaVu Sans", weight="bold"))
    box = path.get_extents()
    width = max(box.width, 45)  # or an I would be a block
    left = (box.x0 + box.x1 - width) / 2
    return path.transformed(
        Affine2D().translate(-left, -box.y0).scale(1 / width, 1 / max(box.height, 1))
    )


def _draw(ax: Axes, counts: Array, alphabet: Alphabet) -> None:
    shares = counts / counts.sum(axis=1, keepdims=True)
    most = np.log2(max(alphabet.definite, 2))
    bits = most + (shares * np.log2(shares.clip(1e-12))).sum(axis=1)
    for column, heights in enumerate(shares * bits[:, None]):
        floor = 0.0
        for code in np.argsort(heights).tolist():
            if (height := heights[code]) > most / 200:
                place = Affine2D().scale(0.92, 0.98 * height).translate(column + 0.54, floor)
                glyph = _glyph(alphabet.symbols[code]).transformed(place)
                ax.add_artist(PathPatch(glyph, color=_colour(alphabet, code), linewidth=0))
            floor += height
    ax.set(ylim=(0, most), ylabel="bits", xticks=range(1, len(counts) + 1))
    ax.tick_params(axis="x", length=0, labelsize=7)
    ax.locator_params(axis="y", integer=True)
    ax.spines["bottom"].set_bounds(0.5, len(counts) + 0.5)
    open_frame(ax)


@styled()
def logo(
    found: Discovery,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A logo for each motif, one above the other."""
    count, widest = max(len(found), 1), max(map(len, found.counts), default=10)
    column = 0.28 if found.alphabet.unit == "letters" else 0.55
    axes = canvas(ax, size, dpi, (max(1 + column * widest, 4), 1.75 * count), title, nrows=count)
    if not len(found):
        return say(axes[0], "no significant motif")
    for k, (panel, counts) in enumerate(zip(axes, found.counts, strict=False)):
        _draw(panel, counts, found.alphabet)
        panel.set_xlim(0.4, widest + 0.6)
        name, sites, chance = (found[key][k] for key in ("motif", "sites", "p_value"))
        panel.set_title(f"{name}: {sites:,} sites, p ≤ {chance:.0e}", loc="left", size=9)
    return axes[0]
