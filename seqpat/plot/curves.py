"""A series of measurements as a curve, however long it is."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from seqpat.core import Array, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.levels import measurements
from seqpat.core.previews import shorten
from seqpat.plot.style import open_frame, position_axis

_COLUMNS = 1800  # about one for each pixel


def outline(values: Array, offsets: Array, columns: int = _COLUMNS) -> tuple[Array, Array]:
    """The places and heights of a line that keeps each column's extremes and parts the records."""
    places = np.arange(len(values)) + 0.5
    if len(values) > 3 * columns:
        firsts = np.union1d(np.linspace(0, len(values), columns, False).astype(int), offsets[:-1])
        firsts = firsts[firsts < len(values)]
        extremes = [pick.reduceat(values, firsts) for pick in (np.fmin, np.fmax)]
        places, values = places[firsts].repeat(2), np.column_stack(extremes).ravel()
    breaks = places.searchsorted(offsets[1:-1])
    return np.insert(places, breaks, np.nan), np.insert(values, breaks, np.nan)


def draw_line(ax: Axes, records: SequenceSet, values: Array, **style: Any) -> None:
    """Values that lie as the records' symbols do."""
    places, heights = outline(values, records.offsets)
    style.setdefault("lw", 0.9 if len(values) < 1000 else 0.5)
    ax.plot(places + Layout.of(records).origin, heights, **style)


def draw_curve(ax: Axes, records: SequenceSet, **style: Any) -> None:
    """The measurements themselves, with both axes."""
    draw_line(ax, records, measurements(records), **style)
    position_axis(ax, records)
    ax.set_ylabel(quantity(records))
    open_frame(ax)


def quantity(records: SequenceSet) -> str:
    """The title of the column that was read."""
    name = records.alphabet.name
    return shorten("value" if name == records.alphabet.unit else name, 22)
