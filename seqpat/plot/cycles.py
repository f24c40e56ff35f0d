"""A series above the shape of each of its cycles."""

import numpy as np
from matplotlib.axes import Axes

from seqpat.core import Array
from seqpat.core.previews import counted, shorten
from seqpat.plot.canvas import Canvas, split
from seqpat.plot.curves import draw_curve, quantity
from seqpat.plot.stream_axes import stream_ticks
from seqpat.plot.style import BLUE, GROUP_COLOURS, INK, open_frame, round_ticks, spans_of
from seqpat.repeats import RepeatSummary, TandemRepeats
from seqpat.stats.series.cycles import phases
from seqpat.stats.series.grid import each_series
from seqpat.stats.series.smoothing import bridged, moving_mean

_MOST_CYCLES, _MOST_PHASES = 3, 400


def _draw_shape(ax: Axes, cycle: TandemRepeats, colour: str) -> None:
    """The median of the copies, in a band that holds four in five of them."""
    records, (period,) = cycle.sequences.select(cycle["record"]), cycle["exact_period"]
    start, end = (int(cycle[key][0] - records.starts[0]) for key in ("start", "end"))
    (series,) = each_series(records := records.stretch(start, end))
    values = series.values - moving_mean(series.values, period) + np.nanmean(series.values)
    if cycle["steady"][0]:
        own, parts = phases(len(values), period)
        own = own * min(parts, _MOST_PHASES) // parts
        order = np.flatnonzero(np.isfinite(values))
        order = order[own[order].argsort(kind="stable")]
        held, firsts = np.unique(own[order], return_index=True)
        places, groups = (
            held * period / min(parts, _MOST_PHASES),
            np.split(values[order], firsts[1:]),
        )
    else:
        places, groups = _around_peaks(bridged(values), round(period))
    low, middle, high = np.transpose([np.quantile(group, [0.1, 0.5, 0.9]) for group in groups])
    ax.fill_between(places, low, high, color=colour, alpha=0.25, linewidth=0)
    ax.plot(places, middle, color=colour, linewidth=1.2)
    ax.set_xlim(places[0], places[-1])
    round_ticks(ax.xaxis, 6)
    ax.set_xlabel("steps into the cycle" if cycle["steady"][0] else "steps from a peak")
    ticks = stream_ticks(records.stretch(0, int(series.rows([period])[0])), 6)
    if cycle["steady"][0] and series.seconds and ticks and len(ticks.places) > 1:
        steps = np.interp(ticks.places, np.arange(len(series.slots)), series.slots)
        ax.set_xticks(steps, ticks.labels)
        ax.set_xlabel("dated as its first copy")
    about = "about " * (not cycle["steady"][0])
    span = f"{cycle['duration'][0]} ({period:,.5g} steps)" if series.seconds else f"{period:,.5g}"
    ax.set_title(f"period {about}{span}: {cycle['strength'][0]:.0%}", size=8.5)
    open_frame(ax)


def _around_peaks(values: Array, period: int) -> tuple[Array, list[Array]]:
    """The copies of a cycle that wanders have only their peaks in common."""
    from scipy.signal import find_peaks

    half = period // 2
    peaks = half + find_peaks(values[half:-half], distance=max(0.7 * period, 1))[0]
    places = np.arange(-half, half + 1)
    return places, list(values[places[:, None] + peaks])


def draw_cycles(canvas: Canvas, summary: RepeatSummary) -> Axes:
    records, cycles = summary.sequences, summary.tandem
    heading = f"{shorten(records.source or records.names[0], 45)}: {counted(len(cycles), 'cycle')}"
    if not len(cycles):
        draw_curve(ax := canvas.panel((9, 2.8), heading), records, color=BLUE)
        return ax
    shown = cycles[np.sort(np.argsort(-cycles["strength"], kind="stable")[:_MOST_CYCLES])]
    ax, below = split(canvas.area((9, 5), heading), heights=(1, 1))
    draw_curve(ax, records, color=INK, alpha=0.8)
    panels = split(below, widths=[1] * len(shown))
    ax.margins(y=0.12)
    for k, (start, end) in enumerate(spans_of(shown, records).T):
        _draw_shape(panels[k], shown[k : k + 1], GROUP_COLOURS[k])
        line = [start, end], [0.99 - 0.025 * k] * 2
        ax.plot(*line, color=GROUP_COLOURS[k], linewidth=2, transform=ax.get_xaxis_transform())
    panels[0].set_ylabel(quantity(records))
    return ax
