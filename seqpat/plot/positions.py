"""An axis of positions along records that stand end to end."""

import numpy as np
from matplotlib.axes import Axes

from seqpat.core import Array, Regions, SequenceSet
from seqpat.core.intervals import in_buffer
from seqpat.core.layout import Layout
from seqpat.core.previews import shorten
from seqpat.plot.style import MUTED, position_ticks

_MOST_BORDERS = 200  # more would be a hatching


def position_axis(ax: Axes, records: SequenceSet) -> None:
    """Set the limits, ticks and label of x, and part the records."""
    layout = Layout.of(records)
    end = layout.origin + layout.length
    ax.set_xlim(layout.origin, end)
    unit = position_ticks(ax.xaxis, records.alphabet, end, 10)
    ax.set_xlabel(f"{shorten(layout.title, 60) or 'position'} ({unit})")
    if len(records) <= _MOST_BORDERS:
        borders = records.offsets[1:-1]
        ax.vlines(borders, 0, 1, MUTED, ":", linewidths=0.6, transform=ax.get_xaxis_transform())


def spans_of(regions: Regions, records: SequenceSet) -> Array:
    """On that axis, a row of the regions' starts and one of their ends."""
    return np.add(in_buffer(records, regions), Layout.of(records).origin)
