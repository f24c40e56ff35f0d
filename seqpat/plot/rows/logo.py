"""The columns as a logo, in lines."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.transforms import Affine2D

from seqpat.plot.logos import most_bits, stacks
from seqpat.plot.rows.sheet import PAD, RULER, TYPE, Sheet, draw_ruler, label
from seqpat.plot.style import INK

_LEFT, _STACK, _BETWEEN = 24, 58, 8  # points
_LETTER, _WORD = 9.5, 36  # points for a column


def draw_logo(sheet: Sheet, note: str) -> Axes:
    """A stack is as high as its information, times the share of the rows that have no gap there."""
    found, size = sheet.found, len(sheet.columns)
    places, codes, counts = found[:, sheet.columns].tally
    kept = codes < found.alphabet.definite
    seen = np.arange(found.alphabet.definite) if found.alphabet.unit == "letters" else codes[kept]
    seen = np.unique(seen)
    table = np.zeros((size, len(seen)))
    table[places[kept], seen.searchsorted(codes[kept])] = counts[kept]
    symbols = [found.symbols[code] for code in seen.tolist()]
    most, room = most_bits(symbols), sheet.across - _LEFT
    fitting = max(int(room / (_WORD if found.alphabet.separator else _LETTER)), 1)
    step = math.ceil(size / math.ceil(size / fitting))
    starts, foot = range(0, size, step), 1.5 * TYPE * bool(note)
    usual = len(starts) * (RULER + _STACK + _BETWEEN) + foot
    ax, line = sheet.axes(usual), (sheet.down(usual) - foot) / len(starts)
    pitch, tall = min(room / step, 2 * room / fitting), max(line - RULER - _BETWEEN, 1)
    for number, start in enumerate(starts):
        part, floor = table[start : start + step], number * line + RULER + tall
        glyphs = list(stacks(part, symbols, part.sum(axis=1) / len(found)))
        place = Affine2D().scale(pitch, -tall / most).translate(_LEFT - pitch / 2, floor)
        paths, colours = [path for path, _ in glyphs], [colour for _, colour in glyphs]
        style = {"facecolors": colours, "linewidths": 0, "transform": place + ax.transData}
        ax.add_collection(PathCollection(paths, **style), autolim=False)  # type: ignore[arg-type]
        xs = _LEFT + pitch * (np.arange(len(part)) + 0.5)
        draw_ruler(ax, sheet.columns[start : start + step], xs, floor - tall, TYPE)
        corner = [_LEFT - 1, _LEFT - 1, xs[-1] + pitch / 2], [floor - tall, floor, floor]
        ax.plot(*corner, color=INK, lw=0.5, scalex=False, scaley=False)
        for bits in range(0, int(most) + 1, max(int(most) // 2, 1)):
            label(ax, _LEFT - PAD, floor - tall * bits / most, str(bits), TYPE)
        ax.text(0, floor - tall / 2, "bits", size=TYPE, rotation=90, va="center")
    label(ax, sheet.across, sheet.down(usual) - TYPE, note, TYPE)
    return ax
