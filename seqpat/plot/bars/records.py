"""A line for each record, with its hits on it, coloured and labelled by their query or model."""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from seqpat.core import DNA, Alphabet, Array, Matches
from seqpat.core.previews import counted, shorten
from seqpat.plot.bars.shapes import (
    Scale,
    arrows,
    best_first,
    clashes,
    draw_bars,
    fitted_names,
    groups,
    lanes_of,
    length_of,
    length_text,
)
from seqpat.plot.rows.colours import tinted
from seqpat.plot.rows.sheet import KEY, PAD, RULER, TYPE, Page, draw_key
from seqpat.plot.style import FAINT, GREY, GROUP_COLOURS, INK, MUTED, text_width

_MOST_RECORDS, _MOST_LANES, _MOST_TRIED = 40, 4, 5000
_BAR, _LANE, _LABEL, _BETWEEN = 9, 10.5, 8, 4.5  # points
_TYPE = TYPE - 0.7
_LONGEST = 2  # times the upper quartile of the lengths is drawn to the common scale
_PARTIAL = 0.2  # of a query is missing at an end, if that is drawn with a notch
_COLOURS = tinted(to_rgba_array([c for c in GROUP_COLOURS if c != "#000000"])[:, :3], 0.62)


@dataclass(frozen=True, eq=False)
class _Line:
    hits: Matches
    """Those that are drawn."""
    scale: Scale
    spans: Array
    lanes: Array
    inside: list[tuple[int, str]]
    """The hits that have room for their label."""
    beside: list[tuple[int, str]]
    """Some others: their label stands above the line, or after a bar that is below it."""

    @classmethod
    def of(cls, hits: Matches, scale: Scale, labelled: bool) -> "_Line":
        """A hit that a better one overlaps goes below it."""
        hits = hits[:_MOST_TRIED]
        spans = np.column_stack([hits["b_start"], hits["b_end"]])
        lanes = lanes_of(spans, _MOST_LANES)
        hits, lanes = hits[lanes >= 0], lanes[lanes >= 0]
        spans, texts = scale.spans(hits, "b"), [shorten(name, 20) for name in hits["a_name"]]
        widths = {text: text_width(text, _TYPE) + PAD for text in set(texts)}
        inside = [(k, text) for k, text in enumerate(texts) if widths[text] < np.ptp(spans[k])]
        beside, taken, named = [], np.empty((0, 2)), {text for _, text in inside}
        for k, text in enumerate(texts if labelled else ()):
            if lanes[k]:
                room, others = spans[k, 1] + np.array([0, widths[text]]), spans[lanes == lanes[k]]
            else:
                room, others = spans[k].mean() + widths[text] * np.array([-0.5, 0.5]), spans[:0]
            apart = room + lanes[k] * 2 * scale.right  # so that all lanes share one axis
            if text not in named and not (clashes(room, others, 0) or clashes(apart, taken, 0)):
                beside.append((k, text))
                taken = np.vstack([taken, apart])
                named.add(text)
        return cls(hits, scale, spans, lanes, inside, beside)

    @property
    def above(self) -> float:
        """The room that labels take there."""
        return _LABEL * any(not self.lanes[k] for k, _ in self.beside)

    @property
    def height(self) -> float:
        return float(self.above + _LANE * (self.lanes.max() + 1) + _BETWEEN)


def _notches(hits: Matches) -> Array:
    lows, highs = hits.get("a_low", 0), hits.get("a_high", hits.get("a_parent_length", np.nan))
    missing = np.array([hits["a_start"] - lows, highs - hits["a_end"]]) / (highs - lows)
    return np.where(missing.T > _PARTIAL, -1, 0)


def _draw_line(ax: Axes, line: _Line, top: float, colours: list[Array], stranded: bool) -> None:
    ys, tips = top + _LANE * (line.lanes + 0.5), (arrows if stranded else _notches)(line.hits)
    ax.hlines(top + _LANE / 2, line.scale.left, line.scale.right, GREY, lw=1)
    thin = (np.diff(line.spans) < 3) & stranded  # darker, and above or below the line for a tip
    ys, tips = ys + _BAR / 4 * (tips @ [1, -1]) * thin.ravel(), tips * ~thin
    draw_bars(
        ax, line.spans, ys, _BAR, np.where(thin, tinted(np.array(colours), 1.6), colours), tips
    )
    for k, text in line.inside:
        x = line.spans[k].mean()
        ax.text(x, ys[k], text, size=_TYPE, color=INK, ha="center", va="center_baseline")
    for k, text in line.beside:
        if line.lanes[k]:
            x = line.spans[k, 1] + 1.5
            ax.text(x, ys[k], text, size=_TYPE, color=MUTED, va="center_baseline")
        else:
            ax.vlines(x := line.spans[k].mean(), top - 1.5, top + 1, MUTED, lw=0.4)
            ax.text(x, top - 2.5, text, size=_TYPE, color=MUTED, ha="center")


def draw_records(page: Page, hits: Matches, alphabets: dict[str, Alphabet | None]) -> Axes:
    hits, across, alphabet = best_first(hits), page.across, alphabets["b"]
    records = groups(hits, "b")
    chosen = [hits[rows] for rows in records[:_MOST_RECORDS]]
    lengths = [length_of(own, "b") for own in chosen]
    common = max(length for length in lengths if length <= _LONGEST * np.quantile(lengths, 0.75))
    notes = [length_text(n, alphabet) + ", reduced" * (n > common) for n in lengths]
    names, left = fitted_names((own["b_name"][0] for own in chosen), across)
    right = across - PAD - max(text_width(note, _TYPE) for note in notes)
    counts = Counter(name for own in chosen for name in own["a_name"].tolist())
    colours = dict(zip(dict(counts.most_common()), cycle(_COLOURS)))
    key_width = sum(text_width(shorten(name, 16), TYPE) + 17 for name in list(counts)[:20])
    keyed = len(counts) <= len(_COLOURS) and key_width < across
    lines = [
        _Line.of(own, Scale(0, n, left, left + (right - left) * min(n / common, 1)), not keyed)
        for own, n in zip(chosen, lengths, strict=True)
    ]
    tops = RULER + PAD + np.cumsum([0, *(line.height for line in lines)])
    ax = page.axes(height := tops[-1] + KEY + PAD)
    ax.set_ylim(height, 0)
    Scale(0, common, left, right).draw_ruler(ax, RULER, alphabet)
    ax.hlines(RULER, left, right, FAINT, lw=0.5)
    stranded = alphabet == DNA or "-" in hits["strand"]
    for line, start, name, note in zip(lines, tops.tolist(), names, notes, strict=False):
        top = start + line.above
        _draw_line(ax, line, top, [colours[query] for query in line.hits["a_name"]], stranded)
        y, x = top + _LANE / 2, line.scale.right + PAD
        ax.text(0, y, name, size=TYPE, va="center_baseline")
        ax.text(x, y, note, size=_TYPE, color=MUTED, va="center_baseline")
    drawn = sum(len(line.hits) for line in lines)
    about = f"{counted(len(hits), 'hit')} in {counted(len(records), 'record')}"
    about += f", {drawn:,} drawn" * (drawn < len(hits))
    if not stranded and any(_notches(line.hits).any() for line in lines):
        about = f"a notched end is incomplete; {about}"
    keys = [(colour, name) for name, colour in colours.items() if keyed]
    draw_key(ax, 0, tops[-1] + KEY / 3, keys, about)
    return ax
