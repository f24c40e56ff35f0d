"""A hidden Markov model: its states and transitions beside its emissions."""

from itertools import cycle, islice, product

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm, to_hex
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from seqpat.core import Array
from seqpat.core.previews import shorten
from seqpat.hmm import HMM, Fit
from seqpat.plot.canvas import Canvas, Size, draws, split
from seqpat.plot.style import INK, PALETTE, open_frame

# As many of each as can be read in half of the figure.
_MOST_CIRCLES, _MOST_ARROWS = 10, 14
_MOST_SYMBOLS, _MOST_ROWS, _MOST_BARS = 28, 36, 84
_MOST_LETTERS = 44  # of labels side by side; past that they stand upright
_RADIUS = 0.3  # neighbouring states stand about 1.3 apart


def state_colours(count: int) -> list[str]:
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


def _arrow(axes: Axes, points: list[complex], label_at: complex, value: float, colour: str) -> None:
    """A Bezier curve through control points, as thick as its probability."""
    curve = Path.CURVE3 if len(points) == 3 else Path.CURVE4
    path = Path([(p.real, p.imag) for p in points], [Path.MOVETO] + [curve] * (len(points) - 1))
    width = 0.6 + 1.8 * np.sqrt(value)
    axes.add_patch(
        FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=9, lw=width, color=colour)
    )
    box = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.9}
    text = _probability(value)
    axes.text(label_at.real, label_at.imag, text, ha="center", va="center", size=7, bbox=box)


def _loop(axes: Axes, centre: complex, side: complex, value: float, colour: str) -> None:
    turns = side * np.exp(1j * np.array([0.5, 0.55, -0.55, -0.5]))
    points = centre + turns * _RADIUS * np.array([1.03, 2.7, 2.7, 1.03])
    label_at = centre + side * (2.5 + 0.45 * abs(side.real)) * _RADIUS
    _arrow(axes, list(points), label_at, value, colour)


def _link(axes: Axes, ends: Array, bend: float, along: float, value: float, colour: str) -> None:
    """An arc from rim to rim, with its label so far along it."""
    control = ends.mean() + (ends[1] - ends[0]) * 1j * bend
    start, end = ends + (control - ends) / abs(control - ends) * 1.05 * _RADIUS
    label_at = (1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end
    _arrow(axes, [start, control, end], label_at, value, colour)


def _diagram(axes: Axes, model: HMM) -> None:
    """Every loop, each state's likeliest exit, and as many other arrows as can be read."""
    (centres, loops), count = _places(model), len(model.states)
    in_a_row, exits = not centres.imag.any(), model.transitions * ~np.eye(count, dtype=bool)
    least = np.sort(exits, axis=None)[::-1][_MOST_ARROWS:].max(initial=0)
    for k, colour in enumerate(state_colours(count)):
        here, name = centres[k], shorten(model.states[k], 12)
        axes.add_patch(Circle((here.real, here.imag), _RADIUS, fc=colour + "2e", ec=colour, lw=1.5))
        room = 94 if count <= 2 else 62 if count <= 4 else 44  # type size times letters
        size = min(9, room / max(len(name), 6))
        axes.text(here.real, here.imag, name, ha="center", va="center", size=size)
        if model.transitions[k, k]:
            _loop(axes, here, loops[k], model.transitions[k, k], colour)
        for other in np.flatnonzero(exits[k]).tolist():
            if exits[k, other] > least or other == exits[k].argmax():
                bend = -0.45 if in_a_row and abs(other - k) > 1 else 0.16
                along = 0.5 if count <= 3 or in_a_row else 0.36
                _link(axes, centres[[k, other]], bend, along, exits[k, other], colour)
    margin = 3.1 * _RADIUS
    aside, below = (margin / 2, max(margin, count / 3)) if in_a_row else (margin, margin)
    axes.set_xlim(centres.real.min() - aside, centres.real.max() + aside)
    axes.set_ylim(centres.imag.min() - below, centres.imag.max() + margin)
    axes.set_aspect("equal")
    axes.set_axis_off()
    axes.set_title("The likeliest transitions" if least else "Transitions", size=9)


def _grid(axes: Axes, values: Array, rows: list[str], columns: list[str]) -> None:
    """A table of probabilities as shades, with the numbers if they fit."""
    norm = PowerNorm(0.6, 0, values.max())
    image = axes.imshow(values, cmap="Blues", norm=norm, aspect="auto")
    for axis, names in ((axes.xaxis, columns), (axes.yaxis, rows)):
        step = -(-len(names) // _MOST_ROWS)
        axis.set_ticks(range(0, len(names), step), names[::step], size=7 if len(names) < 20 else 6)
    axes.tick_params(length=0)
    axes.tick_params(
        "x", labelrotation=90 if max(map(len, columns)) * len(columns) > _MOST_LETTERS else 0
    )
    if len(rows) > 20 or len(columns) > 10:
        axes.figure.colorbar(image, ax=axes, aspect=30, pad=0.02).ax.tick_params(labelsize=7)
        return
    for i, j in product(range(len(rows)), range(len(columns))):
        colour = "white" if norm(values[i, j]) > 0.62 else INK
        axes.text(j, i, f"{values[i, j]:.2f}", ha="center", va="center", size=7, color=colour)


def _emissions(axes: Axes, model: HMM) -> None:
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
    axes.set_title(title, size=9)
    if fitting:
        contexts = [shorten(_visible(context), 14) for context in model.contexts[fitting[-1]]]
        rows = [f"{name}, " * (count > 1) + f"after {c}" for name, c in product(names, contexts)]
        _grid(axes, table[:, fitting[-1]][..., shown].reshape(len(rows), -1), rows, symbols)
        for k in range(1, count):
            axes.axhline(k * len(contexts) - 0.5, color="white", lw=3)
    elif count * len(shown) > _MOST_BARS or count > len(PALETTE):
        _grid(axes, table[:, 0, shown], names, symbols)
    else:
        _bars(axes, table[:, 0, shown], names, symbols)


def _bars(axes: Axes, values: Array, states: list[str], symbols: list[str]) -> None:
    count, places = len(states), np.arange(len(symbols))
    width = 0.8 / count
    bars = [
        axes.bar(places + (k - (count - 1) / 2) * width, values[k], width, color=colour)
        for k, colour in enumerate(state_colours(count))
    ]
    upright = max(map(len, symbols)) * len(symbols) > _MOST_LETTERS
    axes.set_xticks(places, symbols, rotation=90 * upright)
    axes.set_ylabel("probability")
    open_frame(axes)
    columns = min(count, 4)
    axes.margins(y=0.1 + 0.08 * -(-count // columns))  # room for the legend's rows
    axes.set_yticks([tick for tick in axes.get_yticks() if tick <= min(1, axes.get_ylim()[1])])
    axes.legend(bars, states, ncols=columns, loc="upper center", columnspacing=1, handlelength=1)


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
