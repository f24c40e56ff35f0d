"""Columns as a logo, in lines."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.transforms import Affine2D

from seqpat.core import Alphabet, Array
from seqpat.plot.logos import bits_of, most_bits, stacks
from seqpat.plot.rows.sheet import PAD, RULER, TYPE, Page, Sheet, boxes, draw_ruler, label
from seqpat.plot.style import FAINT, INK, text_width

_LEFT, _STACK, _BETWEEN, _BARS = 24, 58, 8, 11  # points
_LETTER, _WORD = 9.5, 36  # points for a column


class Bars(NamedTuple):
    """A track of shares, under the stacks."""

    name: str
    values: Array
    colour: str
    span: tuple[float, float]
    """The left and right edge of a bar, in columns from the middle of its own."""


class Logo(NamedTuple):
    bits: Array
    """The height of each symbol in each column."""
    symbols: Sequence[str]
    alphabet: Alphabet
    columns: Array
    most: float
    tracks: Sequence[Bars] = ()


def _draw_bars(ax: Axes, bars: Bars, xs: Array, pitch: float, floor: float) -> None:
    left, right = (xs + pitch * side for side in bars.span)
    tops, edges = floor - (_BARS - 3) * bars.values, (xs[0] - pitch / 2, xs[-1] + pitch / 2)
    drawn = boxes(np.column_stack([left, tops, right, 0 * xs + floor]), bars.colour)
    drawn.set_snap(False)  # or a low bar is a whole pixel high in one line, and nothing in the next
    ax.add_collection(drawn)
    ax.hlines([floor - _BARS + 3, floor], *edges, FAINT, lw=0.3, zorder=0)
    label(ax, edges[0] - PAD, floor - _BARS / 2 + 1.5, bars.name, TYPE)


def draw_lines(page: Page, logo: Logo, note: str) -> Axes:
    size, most, under = len(logo.columns), logo.most, _BARS * len(logo.tracks)
    left = max([_LEFT, *(text_width(bars.name, TYPE) + PAD + 1 for bars in logo.tracks)])
    room = page.across - left
    fitting = max(int(room / (_WORD if logo.alphabet.separator else _LETTER)), 1)
    step = math.ceil(size / math.ceil(size / fitting))
    starts, foot = range(0, size, step), 1.5 * TYPE * bool(note)
    usual = len(starts) * (RULER + _STACK + under + _BETWEEN) + foot
    ax, line = page.axes(usual), (page.down(usual) - foot) / len(starts)
    pitch, tall = min(room / step, 2 * room / fitting), max(line - RULER - under - _BETWEEN, 1)
    for number, start in enumerate(starts):
        part, floor = slice(start, start + step), number * line + RULER + tall
        glyphs = list(stacks(logo.bits[part], logo.symbols, most))
        place = Affine2D().scale(pitch, -tall / most).translate(left - pitch / 2, floor)
        paths, colours = [path for path, _ in glyphs], [colour for _, colour in glyphs]
        style = {"facecolors": colours, "linewidths": 0, "transform": place + ax.transData}
        ax.add_collection(PathCollection(paths, **style), autolim=False)  # type: ignore[arg-type]
        xs = left + pitch * (np.arange(len(logo.bits[part])) + 0.5)
        draw_ruler(ax, logo.columns[part], xs, floor - tall, TYPE)
        corner = [left - 1, left - 1, xs[-1] + pitch / 2], [floor - tall, floor, floor]
        ax.plot(*corner, color=INK, lw=0.5, scalex=False, scaley=False)
        for bits in range(0, int(most) + 1, max(int(most) // 2, 1)):
            label(ax, left - PAD, floor - tall * bits / most, str(bits), TYPE)
        ax.text(left - _LEFT, floor - tall / 2, "bits", size=TYPE, rotation=90, va="center")
        for row, bars in enumerate(logo.tracks, 1):
            shown = bars._replace(values=bars.values[part])
            _draw_bars(ax, shown, xs, pitch, floor + 1 + row * _BARS)
    label(ax, page.across, page.down(usual) - TYPE, note, TYPE)
    return ax


def draw_logo(sheet: Sheet, note: str) -> Axes:
    """A stack is as high as its information, times the share of the rows that have no gap there."""
    found = sheet.found
    places, codes, counts = found[:, sheet.columns].tally
    kept = codes < found.alphabet.definite
    seen = np.arange(found.alphabet.definite) if found.alphabet.unit == "letters" else codes[kept]
    seen = np.unique(seen)
    table = np.zeros((len(sheet.columns), len(seen)))
    table[places[kept], seen.searchsorted(codes[kept])] = counts[kept]
    symbols = [found.symbols[code] for code in seen.tolist()]
    bits = bits_of(table, symbols) * table.sum(axis=1, keepdims=True) / len(found)
    logo = Logo(bits, symbols, found.alphabet, sheet.columns, most_bits(symbols))
    return draw_lines(sheet, logo, note)
