"""A hidden Markov model's transitions and emissions, and its decoded states along a sequence."""

from collections.abc import Sequence
from itertools import cycle, islice, product

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_hex, to_rgba_array
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from seqpat.compute import public_call
from seqpat.core import Array, SequenceSet
from seqpat.core.previews import shorten
from seqpat.hmm import HMM, Fit, StatePath
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import INK, PALETTE, open_frame, record_ticks

# As many of each as can be read in half of the figure.
_MOST_CIRCLES, _MOST_ARROWS = 10, 14
_MOST_SYMBOLS, _MOST_ROWS, _MOST_BARS = 28, 36, 84  # whose labels still fit the panel
_MOST_LETTERS = 44  # of labels side by side; past that they stand upright
_RADIUS = 0.3  # neighbouring states stand about 1.3 apart

_BINS = 1200  # no more than there are pixels
_MOST_NAMES, _MOST_BORDERS = 24, 100  # of states and of records, as can be told apart


def _state_colours(count: int) -> list[str]:
    """The palette, then the darker half of a further one, and round again."""
    more = map(to_hex, colormaps["tab20b"](range(0, 20, 2)))
    return list(islice(cycle([*PALETTE, *more]), count))


def _probability(value: float) -> str:
    """Two digits that matter, whether the number is near 0 or near 1."""
    if 0.95 < value < 1 - 1e-8:
        return f"{value:.{1 - int(np.floor(np.log10(1 - value)))}f}".rstrip("0")
    return f"{value:.2g}".replace("e-0", "e-")


def _visible(text: str) -> str:
    return (
        text.replace("\n", "↵").replace("\t", "→").replace(" ", "␣") if not text.strip() else text
    )


def _places(model: HMM) -> tuple[Array, Array]:
    """Each state's centre and the side of its loop, as complex numbers."""
    count = len(model.states)
    if count <= 2 or (count <= 5 and not np.tril(model.transitions, -1).any()):
        return 1.4 * np.arange(count) + 0j, np.full(count, 1j)
    outward = 1j * np.exp(-2j * np.pi * np.arange(count) / count)
    return outward * (0.85 if count < 6 else 0.7) / np.sin(np.pi / count), outward


def _arrow(ax: Axes, points: list[complex], label_at: complex, value: float, colour: str) -> None:
    """A Bezier curve through control points, as thick as its probability."""
    curve = Path.CURVE3 if len(points) == 3 else Path.CURVE4
    path = Path([(p.real, p.imag) for p in points], [Path.MOVETO] + [curve] * (len(points) - 1))
    width = 0.6 + 1.8 * np.sqrt(value)
    ax.add_patch(
        FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, lw=width, color=colour)
    )
    box = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.9}
    text = _probability(value)
    ax.text(label_at.real, label_at.imag, text, ha="center", va="center", size=7, bbox=box)


def _loop(ax: Axes, centre: complex, side: complex, value: float, colour: str) -> None:
    turns = side * np.exp(1j * np.array([0.5, 0.55, -0.55, -0.5]))
    points = centre + turns * _RADIUS * np.array([1.03, 2.7, 2.7, 1.03])
    label_at = centre + side * (2.5 + 0.45 * abs(side.real)) * _RADIUS
    _arrow(ax, list(points), label_at, value, colour)


def _link(ax: Axes, ends: Array, bend: float, along: float, value: float, colour: str) -> None:
    """An arc from rim to rim, with its label so far along it."""
    control = ends.mean() + (ends[1] - ends[0]) * 1j * bend
    start, end = ends + (control - ends) / abs(control - ends) * 1.05 * _RADIUS
    label_at = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
    _arrow(ax, [start, control, end], label_at, value, colour)


def _diagram(ax: Axes, model: HMM) -> None:
    """Every loop, each state's likeliest exit, and as many other arrows as can be read."""
    (centres, loops), count = _places(model), len(model.states)
    in_a_row, exits = not centres.imag.any(), model.transitions * ~np.eye(count, dtype=bool)
    least = np.sort(exits, axis=None)[::-1][_MOST_ARROWS:].max(initial=0)
    for k, colour in enumerate(_state_colours(count)):
        here, name = centres[k], shorten(model.states[k], 12)
        ax.add_patch(Circle((here.real, here.imag), _RADIUS, fc=colour + "2e", ec=colour, lw=1.5))
        room = 94 if count <= 2 else 62 if count <= 4 else 44  # type size times letters
        size = min(9, room / max(len(name), 6))
        ax.text(here.real, here.imag, name, ha="center", va="center", size=size)
        if model.transitions[k, k]:
            _loop(ax, here, loops[k], model.transitions[k, k], colour)
        for other in np.flatnonzero(exits[k]).tolist():
            if exits[k, other] > least or other == exits[k].argmax():
                bend = -0.45 if in_a_row and abs(other - k) > 1 else 0.16
                along = 0.5 if count <= 3 or in_a_row else 0.36
                _link(ax, centres[[k, other]], bend, along, exits[k, other], colour)
    margin = 3.1 * _RADIUS
    aside, below = (margin / 2, max(margin, count / 3)) if in_a_row else (margin, margin)
    ax.set_xlim(centres.real.min() - aside, centres.real.max() + aside)
    ax.set_ylim(centres.imag.min() - below, centres.imag.max() + margin)
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.set_title("The likeliest transitions" if least else "Transitions", size=9)


def _grid(ax: Axes, values: Array, rows: list[str], columns: list[str]) -> None:
    """A table of probabilities as shades, with the numbers if they fit."""
    norm = PowerNorm(0.6, 0, values.max())
    image = ax.imshow(values, cmap="Blues", norm=norm, aspect="auto")
    for axis, names in ((ax.xaxis, columns), (ax.yaxis, rows)):
        step = -(-len(names) // _MOST_ROWS)
        axis.set_ticks(range(0, len(names), step), names[::step], size=7 if len(names) < 20 else 6)
    ax.tick_params(length=0)
    ax.tick_params(
        "x", labelrotation=90 if max(map(len, columns)) * len(columns) > _MOST_LETTERS else 0
    )
    if len(rows) > 20 or len(columns) > 10:
        ax.figure.colorbar(image, ax=ax, aspect=30, pad=0.02).ax.tick_params(labelsize=7)
        return
    for i, j in product(range(len(rows)), range(len(columns))):
        colour = "white" if norm(values[i, j]) > 0.62 else INK
        ax.text(j, i, f"{values[i, j]:.2f}", ha="center", va="center", size=7, color=colour)


def _emissions(ax: Axes, model: HMM) -> None:
    """Bars for a small model. Otherwise a grid, for the longest contexts that it has room for."""
    table, count = model.parameters.emissions, len(model.states)
    shown = np.sort(np.argsort(-table[:, 0].max(axis=0), kind="stable")[:_MOST_SYMBOLS])
    symbols = [shorten(_visible(model.symbols[k]), 14) for k in shown]
    names = [shorten(name, 16) for name in model.states]
    fitting = [s for s in model.context_table.levels if count * (s.stop - s.start) <= _MOST_ROWS]
    title = "Emissions"
    if len(shown) < len(model.symbols):
        title += f", the {len(shown)} likeliest of {len(model.symbols):,}"
    if len(fitting) < model.order:
        title += f", reduced to order {len(fitting)}"
    ax.set_title(title, size=9)
    if fitting:
        contexts = [shorten(_visible(context), 14) for context in model.contexts[fitting[-1]]]
        rows = [f"{name}, " * (count > 1) + f"after {c}" for name, c in product(names, contexts)]
        _grid(ax, table[:, fitting[-1]][..., shown].reshape(len(rows), -1), rows, symbols)
        for k in range(1, count):
            ax.axhline(k * len(contexts) - 0.5, color="white", lw=3)
    elif count * len(shown) > _MOST_BARS or count > len(PALETTE):
        _grid(ax, table[:, 0, shown], names, symbols)
    else:
        _bars(ax, table[:, 0, shown], names, symbols)


def _bars(ax: Axes, values: Array, states: list[str], symbols: list[str]) -> None:
    count, places = len(states), np.arange(len(symbols))
    width = 0.8 / count
    bars = [
        ax.bar(places + (k - (count - 1) / 2) * width, values[k], width, color=colour)
        for k, colour in enumerate(_state_colours(count))
    ]
    upright = max(map(len, symbols)) * len(symbols) > _MOST_LETTERS
    ax.set_xticks(places, symbols, rotation=90 * upright)
    ax.set_ylabel("probability")
    open_frame(ax)
    columns = min(count, 4)
    ax.margins(y=0.1 + 0.08 * -(-count // columns))  # room for the legend's rows
    ax.set_yticks([tick for tick in ax.get_yticks() if tick <= min(1, ax.get_ylim()[1])])
    ax.legend(bars, states, ncols=columns, loc="upper center", columnspacing=1, handlelength=1)


@draws(HMM, Fit)
def hmm(
    result: HMM | Fit,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The state diagram beside the emissions. Past ten states the transitions are a grid."""
    model = result.model if isinstance(result, Fit) else result
    usual = 8, 3 if len(model.states) <= 2 else 4.2
    heading = f"Hidden Markov model: {shorten(model.summary, 60)}"
    left, right = split(Canvas(ax, title, size, dpi).area(usual, heading), widths=(1, 1))
    if len(model.states) <= _MOST_CIRCLES:
        _diagram(left, model)
    else:
        names = [shorten(name, 12) for name in model.states]
        _grid(left, model.transitions, names, names)
        left.set_title("Transitions, from row to column", size=9)
    _emissions(right, model)
    return left


def _shares(decoded: StatePath, edges: Array) -> Array:
    """By state and bin, the share of the positions that the path spends there."""
    count = len(decoded.model.states)
    parts = np.split(decoded.path, edges[1:-1])
    return np.column_stack([np.bincount(part, minlength=count) / len(part) for part in parts])


def _mean_posteriors(decoded: StatePath, edges: Array, threads: int | None) -> Array:
    sums = np.zeros((len(edges) - 1, len(decoded.model.states)))

    def add(rows: slice, posteriors: Array) -> None:
        low, high = edges.searchsorted(rows.start, side="right") - 1, edges.searchsorted(rows.stop)
        sums[low:high] += np.add.reduceat(posteriors, np.maximum(edges[low:high] - rows.start, 0))

    decoded.model.scan_posteriors(decoded.sequences, add, threads=threads)
    return sums.T / np.diff(edges)


def _mark_records(lanes: Axes, graph: Axes, sequences: SequenceSet) -> None:
    """Part the records if they are few, and name those that are wide enough."""
    offsets, total = sequences.offsets, len(sequences.codes)
    if len(sequences) <= _MOST_BORDERS:
        for axes in (lanes, graph):
            axes.vlines(offsets[1:-1] + 0.5, *axes.get_ylim(), color=INK, lw=0.5)
    rooms = 100 * sequences.lengths // total  # in letters, of which the axis has about 100
    for k in np.flatnonzero(rooms >= 6):
        name, middle = shorten(sequences.names[k], rooms[k]), (offsets[k] + offsets[k + 1]) / 2
        place = lanes.get_xaxis_transform()
        lanes.text(middle, 1.03, name, transform=place, ha="center", va="bottom", size=7)


def _draw_lanes(ax: Axes, shares: Array, places: Array, states: Sequence[str]) -> None:
    count = len(states)
    picture = np.repeat(to_rgba_array(_state_colours(count))[:, None], shares.shape[1], axis=1)
    picture[..., 3] = np.where(shares > 0, 0.4 + 0.6 * shares, 0)
    extent = places[0], places[-1], count - 0.5, -0.5
    ax.imshow(picture, aspect="auto", extent=extent, interpolation="nearest")
    step = -(-count // _MOST_NAMES)
    ax.set_yticks(range(0, count, step), [shorten(name, 18) for name in states[::step]])
    ax.tick_params(length=0, labelbottom=False)


def _draw_posteriors(ax: Axes, posteriors: Array, places: Array) -> None:
    """The last state, often the rare one of interest, stands on the axis to be easily read."""
    count, tops = len(posteriors), posteriors[::-1].cumsum(axis=0)[::-1]
    for k, colour in enumerate(_state_colours(count)):
        below = tops[k + 1] if k + 1 < count else 0
        pale = 0.35 if count <= 3 and k + 1 < count else 0.9
        ax.stairs(tops[k], places, baseline=below, fill=True, color=colour, alpha=pale, lw=0)
    ax.set(xlim=(places[0], places[-1]), ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="posterior")


@public_call
@draws(StatePath)
def decoding(
    result: StatePath,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    threads: int | None = None,
) -> Axes:
    """A lane for each state of a path, above the stacked posteriors.

    A segment narrower than a pixel still shows in its lane, paler. Records stand end to end.
    """
    canvas, sequences, states = Canvas(ax, title, size, dpi), result.sequences, result.model.states
    if not (total := len(result.path)):
        return canvas.blank("the sequences are empty")
    single = len(sequences) == 1
    edges = np.linspace(0, total, min(total, _BINS) + 1).round().astype(np.int64)
    places = edges + 0.5 + (sequences.starts[0] if single else 0)
    posteriors = _mean_posteriors(result, edges, threads)

    what = shorten(sequences.names[0], 60) if single else f"{len(sequences):,} records"
    lane_inches = 0.2 * min(max(len(states), 2), 16)
    area = canvas.area((canvas.width(8), 2.4 + lane_inches), f"States of {what}")
    lanes, graph = split(area, heights=(lane_inches, 1.6), main=1)
    lanes.sharex(graph)
    _draw_lanes(lanes, _shares(result, edges), places, states)
    _draw_posteriors(graph, posteriors, places)
    unit = record_ticks(graph.xaxis, sequences, places[0] + 0.5)
    graph.set_xlabel(f"position{'' if single else ', records end to end'} ({unit})")
    if not single:
        _mark_records(lanes, graph, sequences)
    return graph
