"""A panel for each query, with its best hits below it, shaded by identity."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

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
from seqpat.plot.rows.sheet import KEY, PAD, RULER, TYPE, Page, draw_key, label
from seqpat.plot.style import BLUE, FAINT, GREY, MUTED, text_width

_MOST_QUERIES, _MOST_ROWS, _ALL_ROWS = 8, 30, 56  # rows for one query, and for all
_MOST_TRIED = 2000  # of a query's hits are offered a row
_MOST_DEEP = 2  # scattered hits over one place, so that the other places get theirs
_ROW, _BAR, _HEADING, _DEPTH, _BETWEEN = 9.5, 6, 12, 16, 12  # points
_BAR_SHARE = 0.62  # of the width stays for the names and the bars
_SMALL = 0.08  # of the query: if most hits are shorter, they are labelled one by one
_NEAR = 30  # lengths of the query: hits that are further apart on a record are separate copies
_LOW_STEPS, _HIGH_STEPS = (30, 50, 70, 90), (80, 90, 95, 99)
_SHADES = colormaps["YlGnBu"](np.linspace(0.3, 0.95, 5))


@dataclass(frozen=True, eq=False)
class _Panel:
    hits: Matches
    """Those of one query, the best first."""
    most: int
    across: float

    @cached_property
    def extent(self) -> tuple[int, int]:
        hits = self.hits
        return int(hits.get("a_low", 0)[0]), int(hits.get("a_high", length_of(hits, "a"))[0])

    @cached_property
    def scattered(self) -> bool:
        """Whether small hits of many records lie along it, as genes do along a contig."""
        lengths = self.hits["a_end"] - self.hits["a_start"]
        small = np.quantile(lengths, 0.9) < _SMALL * np.ptp(self.extent)
        return bool(small) and len(set(self.hits["b_name"])) > self.most

    @cached_property
    def labels(self) -> tuple[list[str], Array]:
        """For scattered hits: each one's name, and the room that it takes with that beside it."""
        hits, scale = self.hits[:_MOST_TRIED], Scale(*self.extent, PAD, self.across - PAD)
        names, spans = [shorten(name, 24) for name in hits["b_name"]], scale.spans(hits, "a")
        widths = 0.62 * TYPE * np.array(list(map(len, names))) + PAD
        before = spans[:, 1] + widths > self.across
        return names, spans + widths[:, None] * np.column_stack([-1 * before, ~before])

    @cached_property
    def rows(self) -> Array:
        """That of each hit, or -1. The parts of one copy of the query share a row."""
        hits, rows = self.hits, np.full(len(self.hits), -1)
        spans = np.column_stack([hits["a_start"], hits["a_end"]])
        if self.scattered:
            depths = lanes_of(spans[:_MOST_TRIED], _MOST_DEEP)
            order = depths.argsort(kind="stable")[np.count_nonzero(depths < 0) :]
            rows[order] = lanes_of(self.labels[1][order], self.most, slack=0)
            return rows
        places, reach = hits["b_start"], _NEAR * np.ptp(self.extent)
        copies = list(zip(hits["b_name"], hits.get("b_record", 0), hits["strand"], strict=True))
        members: list[list[int]] = []
        for k in range(min(len(hits), _MOST_TRIED)):
            for row, held in enumerate([*members, []][: self.most]):
                if not held:
                    members.append(held)
                elif copies[k] != copies[held[0]] or abs(places[k] - places[held[0]]) > reach:
                    continue
                if not clashes(spans[k], spans[held]):
                    held.append(k)
                    rows[k] = row
                    break
        return rows

    @cached_property
    def lines(self) -> list[Matches]:
        """The hits of each row that is named."""
        return [self.hits[self.rows == k] for k in range(self.rows.max() + 1) if not self.scattered]

    @property
    def top(self) -> float:
        """How far down the query's own bar is."""
        return float(_HEADING + _DEPTH * (self.rows < 0).any() + RULER)

    @property
    def height(self) -> float:
        return float(self.top + PAD + _ROW * (self.rows.max() + 1) + _BETWEEN)


def _cells(line: Matches) -> dict[str, str]:
    """What stands to the right of a row: its span on the record, and its best hit's figures."""
    best, span = line[0], f"{line['b_start'].min() + 1:,}\N{EN DASH}{line['b_end'].max():,}"
    cells = {"in record": span}
    if "identity" in best:
        cells["identity"] = f"{np.floor(100 * best['identity']):.0f}%"
    if "evalue" in best:
        return cells | {"E-value": f"{float(best['evalue']):.2g}"}
    return cells | {"score": f"{best['score']:.10g}"}


def _steps(hits: Matches) -> tuple[int, ...]:
    return _HIGH_STEPS if np.quantile(hits.get("identity", 0), 0.1) > 0.65 else _LOW_STEPS


def _draw_depth(ax: Axes, hits: Matches, scale: Scale, floor: float) -> None:
    """How many of all the hits cover each place."""
    xs = np.arange(scale.left, scale.right, 0.5)
    starts, ends = np.sort(scale.spans(hits, "a"), axis=0).T
    depths = starts.searchsorted(xs, "right") - ends.searchsorted(xs)
    tops = floor - (_DEPTH - 3) * depths / depths.max(initial=1)
    ax.fill_between(xs, floor, tops, color=FAINT, lw=0, step="mid")
    if scale.left > text_width(text := f"up to {depths.max():,} deep", TYPE) + PAD:
        label(ax, scale.left - PAD, floor - TYPE / 2, text, TYPE)


def _draw_heading(ax: Axes, panel: _Panel, y: float, alphabet: Alphabet | None) -> None:
    hits, shown = panel.hits, np.count_nonzero(panel.rows >= 0)
    name = shorten(hits["a_name"][0], int(panel.across / 12))
    ax.text(0, y + TYPE, name, size=8, weight="bold")
    about = f"{length_text(int(np.ptp(panel.extent)), alphabet)}; {counted(len(hits), 'hit')}"
    about += f" in {counted(len(groups(hits, 'b')), 'record')}"
    about += f", {shown:,} drawn" * int(shown < len(hits))
    ax.text(1.16 * text_width(name, 8) + 2 * PAD, y + TYPE, about, size=TYPE, color=MUTED)


def _draw_labels(ax: Axes, panel: _Panel, spans: Array, ys: Array) -> None:
    names, rooms = panel.labels
    for k in np.flatnonzero(panel.rows >= 0).tolist():
        after = rooms[k, 1] > spans[k, 1]
        x, side = (spans[k, 1] + 1.5, "left") if after else (spans[k, 0] - 1.5, "right")
        ax.text(x, ys[k], names[k], size=TYPE - 0.5, ha=side, va="center_baseline")


def _draw_table(
    ax: Axes, panel: _Panel, scale: Scale, floor: float, rights: dict[str, float]
) -> None:
    for title, right in rights.items():
        label(ax, right, floor - 2, title, TYPE)
    names, _ = fitted_names((line["b_name"][0] for line in panel.lines), panel.across)
    for k, (name, line) in enumerate(zip(names, panel.lines, strict=True)):
        y = floor + PAD + _ROW * (k + 0.5)
        ax.text(0, y, name, size=TYPE, va="center_baseline")
        ax.hlines(y, scale.left, scale.right, FAINT, lw=0.3)
        ax.hlines(y, scale(line["a_start"].min()), scale(line["a_end"].max()), GREY, lw=0.6)
        for title, right in rights.items():
            ax.text(right, y, _cells(line)[title], size=TYPE, ha="right", va="center_baseline")


def _columns(lines: list[Matches], across: float) -> tuple[dict[str, float], float]:
    """The right edge of each column of figures, as far as they fit, and of the room left."""
    cells, rights, least = list(map(_cells, lines)), {}, _BAR_SHARE * across
    for title in reversed(cells[0] if cells else {}):
        widest = max(text_width(text, TYPE) for text in (title, *(row[title] for row in cells)))
        if across - widest < least:
            break
        rights[title] = across
        across -= widest + 2 * PAD
    return rights, across


def draw_queries(page: Page, hits: Matches, alphabets: dict[str, Alphabet | None]) -> Axes:
    queries, across = groups(hits, "a"), page.across
    most = min(_MOST_ROWS, _ALL_ROWS // min(len(queries), _MOST_QUERIES))
    panels = [_Panel(best_first(hits[rows]), most, across) for rows in queries[:_MOST_QUERIES]]
    lines = [line for panel in panels for line in panel.lines]
    _, left = fitted_names((line["b_name"][0] for line in lines), across)
    (rights, right), steps = _columns(lines, across), _steps(hits)
    tops = np.cumsum([0, *(panel.height for panel in panels)])
    ax = page.axes(height := tops[-1] + KEY / 2)
    ax.set_ylim(height, 0)
    for panel, top in zip(panels, tops.tolist(), strict=False):
        own, shown, floor = panel.hits, panel.rows >= 0, top + panel.top
        scale = Scale(*panel.extent, *((PAD, across - PAD) if panel.scattered else (left, right)))
        _draw_heading(ax, panel, top, alphabets["a"])
        if not shown.all():
            _draw_depth(ax, own, scale, floor - RULER)
        scale.draw_ruler(ax, floor - 1, alphabets["a"])
        ax.hlines(floor, scale.left, scale.right, MUTED, lw=2.5)
        spans, ys = scale.spans(own, "a"), floor + PAD + _ROW * (panel.rows + 0.5)
        shades = _SHADES[np.digitize(100 * own.get("identity", 0)[shown], steps)]
        tips = arrows(own[shown]) if DNA in alphabets.values() or "-" in own["strand"] else None
        draw_bars(ax, spans[shown], ys[shown], _BAR, shades if "identity" in own else BLUE, tips)
        if panel.scattered:
            _draw_labels(ax, panel, spans, ys)
        else:
            _draw_table(ax, panel, scale, floor, rights)
    texts = [f"{low}\N{EN DASH}{high}" for low, high in pairwise(steps)]
    keys = zip(_SHADES, [f"under {steps[0]}", *texts, f"{steps[-1]}%+ identical"], strict=True)
    rest = f"the first {len(panels)} of {len(queries):,} queries with hits"
    note = rest * (len(queries) > len(panels))
    draw_key(ax, 0, tops[-1], list(keys) if "identity" in hits else [], note)
    return ax
