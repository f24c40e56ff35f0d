"""`discover` and `find`: logos, each symbol as tall as its share of its column's information."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from seqpat.core import DNA, PROTEIN, Array, Motif
from seqpat.core.previews import counted, shorten
from seqpat.mining import Discovery
from seqpat.patterns import PatternHits
from seqpat.plot.canvas import Canvas, Size, split, wrong_kind
from seqpat.plot.style import (
    BASE_COLOURS,
    BLUE,
    GREEN,
    GROUP_COLOURS,
    INK,
    PURPLE,
    RED,
    open_frame,
    round_ticks,
    styled,
)

_RESIDUES = {"DE": RED, "KRH": BLUE, "GSTYC": GREEN, "NQ": PURPLE}
"""Acidic, basic, polar and amide. The hydrophobic ones are black."""
_MOST_LOGOS, _MOST_COLUMNS = 24, 60  # some 42 by 18 inches
_MOST_NUMBERED = 40  # positions; past that their numbers would touch
_NARROWEST = 3  # inches, for the heading; a short motif is not stretched to fill them
_LOWEST = 1 / 200  # of the height: about a pixel


class _Logo(NamedTuple):
    heading: str
    counts: Array
    """A row for each position and a column for each symbol."""
    symbols: Sequence[str]


def _of_discovery(found: Discovery) -> list[_Logo]:
    symbols = found.alphabet.symbols[: found.alphabet.definite]
    return [
        _Logo(f"{row['motif']}: {row['sites']:,} sites, p ≤ {row['p_value']:.0e}", counts, symbols)
        for row, counts in zip(found, found.counts, strict=False)
    ]


def _matched_symbols(hits: PatternHits) -> tuple[list[Sequence[str]], Sequence[str]]:
    """Each hit's text as symbols, and the symbols to count: no ambiguity codes."""
    alphabet, texts = hits.alphabet, hits["match"].tolist()
    sites: list[Sequence[str]] = texts
    if alphabet.unit == "letters":
        letters = alphabet.symbols[: alphabet.definite]
        if alphabet == DNA and "U" in "".join(texts).upper():
            return [text.upper().replace("T", "U") for text in texts], "ACGU"
        plain = {
            ord(s): alphabet.symbols[code] for s, code in alphabet.index.items() if len(s) == 1
        }
        return [text.translate(plain) for text in texts], letters
    if alphabet.separator:
        lengths = (hits["end"] - hits["start"]).tolist()
        sites = [t.split(alphabet.separator, n - 1) for t, n in zip(texts, lengths, strict=True)]
    return sites, sorted({symbol for site in sites for symbol in site})


def _of_hits(hits: PatternHits) -> list[_Logo]:
    """A logo for each pattern, the commonest first, of its sites of the commonest length."""
    sites, symbols = _matched_symbols(hits)
    by_pattern, logos = defaultdict(list), []
    for pattern, site in zip(hits["pattern"].tolist(), sites, strict=True):
        by_pattern[pattern].append(site)
    for pattern, all_sites in sorted(by_pattern.items(), key=lambda item: -len(item[1])):
        ((length, count),) = Counter(map(len, all_sites)).most_common(1)
        columns = zip(*(site for site in all_sites if len(site) == length), strict=True)
        counts = np.array([[tally[s] for s in symbols] for tally in map(Counter, columns)], float)
        which = counted(len(all_sites), "site")
        if count < len(all_sites):
            which = f"{count:,} of {which}, those of length {length:,}"
        heading = f"{shorten(str(pattern), 30)}: {which}"
        logos.append(_Logo(heading, counts.reshape(length, len(symbols)), symbols))
    return logos


def _logos(result: object) -> list[_Logo]:
    if isinstance(result, Discovery):
        return _of_discovery(result)
    if isinstance(result, PatternHits):
        return _of_hits(result)
    motifs: Sequence[Any] = result if isinstance(result, list | tuple) else [result]
    for motif in motifs:
        if not isinstance(motif, Motif):
            raise wrong_kind("logo", "Discovery, Motif, a list of Motifs or find's hits", motif)
    return [_Logo(shorten(motif.name, 50), motif.counts, motif.letters) for motif in motifs]


def _colours(symbols: Sequence[str]) -> list[str]:
    if set(symbols) <= set(BASE_COLOURS):
        return [BASE_COLOURS[symbol] for symbol in symbols]
    if set(symbols) == set(PROTEIN.symbols[: PROTEIN.definite]):
        colours = {residue: colour for kind, colour in _RESIDUES.items() for residue in kind}
        return [colours.get(symbol, INK) for symbol in symbols]
    return [GROUP_COLOURS[code % len(GROUP_COLOURS)] for code in range(len(symbols))]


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


def most_bits(symbols: Sequence[str]) -> float:
    return float(np.log2(max(len(symbols), 2)))


def bits_of(counts: Array, symbols: Sequence[str]) -> Array:
    """Each symbol's share of its position's information."""
    totals = counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(totals, totals, 1)
    entropies = -(shares * np.log2(np.where(shares, shares, 1))).sum(axis=1, keepdims=True)
    return np.asarray(shares * (most_bits(symbols) - entropies))


def stacks(bits: Array, symbols: Sequence[str], most: float) -> Iterator[tuple[Path, str]]:
    """Each symbol's outline and colour, with the positions at x = 1, 2, ... and y in bits."""
    colours = _colours(symbols)
    for column, heights in enumerate(bits):
        floor = 0.0
        for code in np.argsort(heights).tolist():
            if (height := heights[code]) > _LOWEST * most:
                place = Affine2D().scale(0.92, 0.98 * height).translate(column + 0.54, floor)
                yield _glyph(symbols[code]).transformed(place), colours[code]
            floor += height


def _draw(ax: Axes, drawn: _Logo) -> None:
    counts, most = drawn.counts[:_MOST_COLUMNS], most_bits(drawn.symbols)
    for glyph, colour in stacks(bits_of(counts, drawn.symbols), drawn.symbols, most):
        ax.add_artist(PathPatch(glyph, color=colour, linewidth=0))
    cut = f"; the first {_MOST_COLUMNS} positions" * (len(drawn.counts) > _MOST_COLUMNS)
    ax.set_title(drawn.heading + cut, loc="left", size=9)
    ax.set(ylim=(0, most), ylabel="bits")
    ax.set_xticks(range(1, len(counts) + 1, 1 if len(counts) <= _MOST_NUMBERED else 2))
    ax.tick_params(axis="x", length=0, labelsize=7)
    round_ticks(ax.yaxis, 5)
    ax.spines["bottom"].set_bounds(0.5, len(counts) + 0.5)
    open_frame(ax)


@styled()
def logo(
    result: Discovery | Motif | Sequence[Motif] | PatternHits,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A logo for each motif, one above the other, up to 24.

    The hits of `find` give one for each pattern, of the matched text on the pattern's strand.
    If a pattern's hits differ in length, those of the commonest length are drawn.
    """
    canvas, logos = Canvas(ax, title, size, dpi), _logos(result)
    if not logos:
        return canvas.blank("no significant motif" if isinstance(result, Discovery) else "no sites")
    heading = f"The first {_MOST_LOGOS} of {len(logos):,}" * (len(logos) > _MOST_LOGOS)
    logos = logos[:_MOST_LOGOS]
    widest = min(max(len(each.counts) for each in logos), _MOST_COLUMNS)
    lettered = all(len(symbol) == 1 for each in logos for symbol in each.symbols)
    column = 0.28 if lettered else 0.55  # inches
    widest = max(widest, round(_NARROWEST / column))
    width = 1 + column * widest
    panels = split(canvas.area((width, 1.75 * len(logos)), heading), heights=[1] * len(logos))
    for panel, each in zip(panels, logos, strict=True):
        _draw(panel, each)
        panel.set_xlim(0.4, widest + 0.6)
    return panels[0]
