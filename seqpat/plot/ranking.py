"""A ranking as bars: the first rows of a result, each with its name and a note."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from seqpat.core import Array
from seqpat.plot.style import MUTED, open_frame

_FEWEST_ROWS = 10  # of space, so that a few bars do not swell to fill the panel


def ranked_bars(
    ax: Axes, values: Array, names: list[str], notes: list[str], colours: Sequence[str], room: float
) -> None:
    """`room` is what the notes need past the longest bar, as a share of it."""
    bars = ax.barh(range(len(values)), values, 0.7, color=colours or None)
    ax.bar_label(bars, notes, padding=3, color=MUTED, size=6.5)
    ax.set_yticks(range(len(values)), names, size=7)
    ax.set_xlim(0, (1 + room) * values.max(initial=1))
    ax.set_ylim(max(len(values), _FEWEST_ROWS) - 0.5, -0.6)
    ax.tick_params(axis="y", length=0)
    open_frame(ax)
