"""The whole alignment as one image, with a pixel for as many cells as need be."""

import math

import numpy as np
from matplotlib.axes import Axes

from seqpat.core import DNA, Array
from seqpat.core.previews import counted
from seqpat.plot.rows.colours import kinds_in, tinted
from seqpat.plot.rows.sheet import (
    KEY,
    LEADING,
    RULER,
    SMALLEST,
    TRACK,
    TYPE,
    Sheet,
    draw_key,
    draw_ruler,
)

_TALLEST, _MOST_NAMED = 430, 120  # points of image; rows for which it grows to name them all
_PLAIN = np.array([0.86, 0.86, 0.86])
_TINT = 0.85
_MOST_ROWS = 4000  # that are looked at: several for each pixel
_MOST_LETTERS = 20_000_000
_ALIKE = 0.7  # of the bases agree with the consensus, if only the others are coloured


def _image(sheet: Sheet, bins: Array, height: int, differences: bool) -> Array:
    """The mean colour of each pixel's cells. `bins` has the pixel of each column that is shown."""
    found, palette = sheet.found, sheet.palette
    most = min(_MOST_ROWS, max(_MOST_LETTERS * len(found) // len(found.columns), height))
    rows = sheet.order[np.linspace(0, len(found) - 1, min(len(found), most)).round().astype(int)]
    lines, width = np.arange(len(rows)) * height // len(rows), int(bins[-1]) + 1
    part, across = found[rows], np.full(found.width, -1)
    across[sheet.columns] = bins
    shown = across[part.columns] >= 0
    columns, codes = part.columns[shown], part.sequences.codes[shown]
    kinds, none = kinds_in(found, palette, columns, codes), len(palette.colours)
    if differences:
        kinds[codes == found.consensus.codes[columns]] = none
    pixels = lines.repeat(part.sequences.lengths)[shown] * width + across[columns]
    counts = np.bincount(pixels * (none + 1) + kinds, minlength=height * width * (none + 1))
    cells = np.outer(np.bincount(lines), np.bincount(bins))[..., None]
    shares = counts.reshape(height, width, -1).astype(np.float32) / cells.astype(np.float32)
    if differences:  # one among a pixel's hundred bases must still show
        odd, filled = shares[..., :-1].sum(axis=2, keepdims=True), shares.sum(axis=2, keepdims=True)
        raised = np.minimum(odd / (np.quantile(odd[odd > 0], 0.8) if odd.any() else 1), filled)
        shares[..., :-1] *= raised / odd.clip(1e-9)
        shares[..., -1:] = filled - raised
    inks = 1 - np.vstack([tinted(palette.colours, _TINT), _PLAIN])
    return np.asarray(255 * (1 - shares @ inks.astype(np.float32)).clip(0, 1), np.uint8)


def draw_overview(sheet: Sheet, note: str) -> Axes:
    """Rows are named if there is room for every name."""
    found, count = sheet.found, len(sheet.order)
    around = RULER + len(sheet.tracks) * TRACK + KEY + 2 * TYPE
    usual = min(count * 1.6 * TYPE, _TALLEST)
    usual = max(usual, count * 1.15 * LEADING * SMALLEST * (count <= _MOST_NAMED))
    tall = max(sheet.down(usual + around) - around, TYPE)
    ax, points = sheet.axes(usual + around), min(tall / count / LEADING, TYPE)
    named = sheet.order[: count * (points >= SMALLEST)]
    names, left = sheet.names(named, points if len(named) else TYPE)
    sheet.draw_names(ax, names, RULER + (np.arange(len(named)) + 0.5) * tall / count, points)
    sheet.draw_tree(ax, RULER, tall)

    size, pixel = len(sheet.columns), 72 / ax.figure.dpi
    wide = max(sheet.across - left, TYPE)
    width, height = min(size, math.ceil(wide / pixel)), min(count, math.ceil(tall / pixel))
    agreement = found.conservation.sum() / found.occupancy.sum()
    differences = found.alphabet == DNA and count > 1 and agreement >= _ALIKE
    image = _image(sheet, np.arange(size) * width // size, height, differences)
    extent = left, left + wide, RULER + tall, RULER
    ax.imshow(image, extent=extent, aspect="auto", interpolation="nearest")
    ax.set(xlim=(0, sheet.across), ylim=(sheet.down(usual + around), 0))

    draw_ruler(ax, sheet.columns, left + (np.arange(size) + 0.5) * wide / size, RULER, TYPE)
    bins = np.array_split(sheet.columns, min(size, int(wide)))
    edges = left + np.cumsum([0, *map(len, bins)]) * wide / size
    sheet.draw_tracks(ax, bins, edges, RULER + tall, TYPE)
    keys = list(zip(tinted(sheet.palette.colours, _TINT), sheet.palette.labels, strict=False))
    if differences or found.alphabet.name == "protein":
        keys.append((_PLAIN, "as the consensus" if differences else "not conserved"))
    about = "; ".join(filter(None, (counted(count, "row"), note)))
    draw_key(ax, left, RULER + tall + len(sheet.tracks) * TRACK + KEY * 0.7, keys, about)
    return ax
