"""The look that all figures share: colours, type, frames, axes of positions and ranked bars."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator

from seqpat.core import DNA, PROTEIN, Alphabet, Array, Regions, SequenceSet
from seqpat.core.intervals import in_buffer
from seqpat.core.layout import Layout
from seqpat.core.previews import shorten
from seqpat.plot.stream_axes import stream_ticks

INK, MUTED, FAINT = "#222222", "#666666", "#d4d4d4"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#999999")
"""Okabe and Ito's colour-blind-safe colours, with purple and grey for their yellow and black."""
BLUE, RED, GREEN, PINK, ORANGE, SKY, PURPLE, GREY = PALETTE
BROWN = "#8c6d31"
GROUP_COLOURS = (*PALETTE[:-1], BROWN, "#000000", "#b5cf6b")
"""Without grey, which is kept for what is in none of the groups shown."""
BASE_COLOURS = {"A": GREEN, "C": BLUE, "G": ORANGE, "T": RED, "U": RED}

MOST_SHAPES = 5000  # more points or boxes go into an SVG or a PDF as one image, to keep it small

NO_GLYPH = "Glyph .* missing"
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 10,
    "axes.labelsize": 9,
    "axes.linewidth": 0.6,
    "axes.edgecolor": INK,
    "text.color": INK,
    "text.parse_math": False,  # users' names are text, whatever signs they hold
    "text.usetex": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "seqpat",
    "pdf.fonttype": 42,
}

_MOST_BORDERS = 200  # between records; more would be a hatching
_FEWEST_ROWS = 10  # of space, so that a few bars do not swell to fill the panel


@contextmanager
def styled() -> Iterator[None]:
    """seqpat's look, for the artists made inside. Also works as a decorator."""
    # Not `rc_context`, which would also undo what a notebook sets when its first figure is made.
    before = {key: matplotlib.rcParams[key] for key in _STYLE}
    matplotlib.rcParams.update(_STYLE)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", NO_GLYPH)
            yield
    finally:
        matplotlib.rcParams.update(before)


def text_width(text: str, points: float) -> float:
    """In points, for type of this size."""
    font = FontProperties(size=points)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0])


def open_frame(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)


def percent(share: float, _tick: object = None) -> str:
    return f"{100 * share:.4g}%"


def marker_area(count: int) -> float:
    """In square points: smaller as they grow many, down to what can still be seen."""
    return min(max(3000 / count, 3), 24)


def round_ticks(axis: Axis, most: int) -> None:
    """Ticks at round whole numbers."""
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter("{x:,.0f}")


def length_unit(alphabet: Alphabet, extent: float) -> tuple[int, str]:
    """The factor and the name of the unit for positions up to `extent`: bp, kb, Mb, aa, words."""
    if alphabet == DNA:
        return (10**6, "Mb") if extent >= 10**6 else (1000, "kb") if extent >= 5000 else (1, "bp")
    name = "aa" if alphabet == PROTEIN else alphabet.unit.replace("chars", "characters")
    return (10**6, f"million {name}") if extent >= 10**6 else (1, name)


def position_ticks(axis: Axis, alphabet: Alphabet, extent: float, most: int = 8) -> str:
    """Put round positions on an axis, and return their unit for its label."""
    factor, unit = length_unit(alphabet, extent)
    round_ticks(axis, most)
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value / factor + 0:,.10g}"))
    return unit


def record_ticks(axis: Axis, records: SequenceSet, start: float, most: int = 8) -> str:
    """The same along records whose first symbol lies at `start`; or else their lines or times."""
    if (ticks := stream_ticks(records, most)) is None:
        return position_ticks(axis, records.alphabet, int(start) + len(records.codes), most)
    axis.set_ticks(start + ticks.places, ticks.labels, parse_math=False)
    return ticks.unit


def position_axis(ax: Axes, records: SequenceSet) -> None:
    """Make x the positions along records that stand end to end, and part the records."""
    layout = Layout.of(records)
    end = layout.origin + layout.length
    ax.set_xlim(layout.origin, end)
    unit = record_ticks(ax.xaxis, records, layout.origin + 0.5, 10)
    ax.set_xlabel(f"{shorten(layout.title, 60) or 'position'} ({unit})")
    if len(records) <= _MOST_BORDERS:
        borders = records.offsets[1:-1]
        ax.vlines(borders, 0, 1, MUTED, ":", linewidths=0.6, transform=ax.get_xaxis_transform())


def spans_of(regions: Regions, records: SequenceSet) -> Array:
    """On that axis, a row of the regions' starts and one of their ends."""
    return np.add(in_buffer(records, regions), Layout.of(records).origin)


def ranked_bars(
    ax: Axes, values: Array, names: list[str], notes: list[str], colours: Sequence[str], room: float
) -> None:
    """Named bars with notes. `room` is what those need past the longest bar, as a share of it."""
    bars = ax.barh(range(len(values)), values, 0.7, color=colours or None)
    ax.bar_label(bars, notes, padding=3, color=MUTED, size=6.5)
    ax.set_yticks(range(len(values)), names, size=7)
    ax.set_xlim(0, (1 + room) * values.max(initial=1))
    ax.set_ylim(max(len(values), _FEWEST_ROWS) - 0.5, -0.6)
    ax.tick_params(axis="y", length=0)
    open_frame(ax)
