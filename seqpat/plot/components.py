"""`features`: records as points, along their first three principal components."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from seqpat import mining
from seqpat.core import Array, Features
from seqpat.core.previews import shorten
from seqpat.errors import DataError
from seqpat.plot.canvas import Canvas, Size, draws, inches_of, split
from seqpat.plot.style import BLUE, FAINT, GROUP_COLOURS, MOST_SHAPES, marker_area, open_frame

_COMPONENTS = 3  # their pairs make one row of panels
_MOST_NAMED = 20  # more names would cover the points
_TYPE, _LINES = 5.5, (6, -6, 13, -13)  # points: a name's size, and its distances from its point
_PANEL, _LEGEND = 3.1, 1.2  # inches across


def _coordinates(table: Features) -> dict[str, Array]:
    """The first components by the labels of their axes; a lone one goes against the row number."""
    if not isinstance(table, mining.Components):
        return _coordinates(mining.features(table, pca=_COMPONENTS))
    parts = zip(table.columns, table.explained, table.values.T[:_COMPONENTS], strict=False)
    found = {f"{name} ({share:.0%} of variance)": values for name, share, values in parts}
    return found if len(found) > 1 else found | {"record": np.arange(len(table)) + 1}


def _colours_of(labels: list[str]) -> dict[str, str]:
    """For the commonest labels. The rarer ones stay grey, as do empty ones."""
    common = Counter(filter(None, labels)).most_common()
    return {label: colour for (label, _), colour in zip(common, GROUP_COLOURS, strict=False)}


def _scatter(ax: Axes, x: Array, y: Array, colours: Array, names: tuple[str, ...]) -> None:
    order = np.argsort(colours != FAINT, kind="stable")  # grey goes underneath
    points = ax.scatter(x[order], y[order], marker_area(len(x)), colours[order])
    points.set(alpha=0.85, linewidth=0, rasterized=len(x) > MOST_SHAPES)
    ax.locator_params(nbins=5)
    open_frame(ax)
    if len(names) <= _MOST_NAMED:
        _name_points(ax, np.column_stack([x, y]), names)


def _name_points(ax: Axes, points: Array, names: tuple[str, ...]) -> None:
    """Each name goes on the nearest free line above or below its point, or is left out."""
    ax.margins(0.18, 0.1)
    ax.autoscale_view()
    places = ax.transLimits.transform(points) * inches_of(ax) * 72  # in points
    taken = [Bbox.from_bounds(x - 2, y - 2, 4, 4) for x, y in places]
    for name, point, (x, y) in zip(names, points, places, strict=True):
        text = shorten(name, 14)
        width = 0.7 * _TYPE * len(text)
        boxes = {up: Bbox.from_bounds(x - width / 2, y + up - 3, width, 6) for up in _LINES}
        if lift := next((up for up, box in boxes.items() if not box.count_overlaps(taken)), 0):
            taken.append(boxes[lift])
            label = ax.annotate(text, point, (0, lift), textcoords="offset points", size=_TYPE)
            label.set(ha="center", va="center")


def _add_legend(ax: Axes, legend: dict[str, str], *, rest: bool) -> None:
    keys = [*legend.items(), *[("the rest", FAINT)] * rest]
    marks = [Line2D([], [], color=colour, marker="o", ls="", ms=5) for _, colour in keys]
    names = [shorten(name, 24) for name, _ in keys]
    ax.legend(marks, names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.1)


@draws(Features)
def features(
    result: Features,
    ax: Axes | None = None,
    *,
    labels: ArrayLike | Mapping[str, object] | None = None,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A scatter plot of each pair of the first three components.

    The colours are those of `labels`, in order or by name, or else of the table's `label` column.
    """
    canvas = Canvas(ax, title, size, dpi)
    if not (len(result) and result.columns):
        return canvas.blank("no records")
    given: object = result.notes.get("label", [""] * len(result)) if labels is None else labels
    if isinstance(given, Mapping):
        given = [given.get(name, "") for name in result.names]
    groups = [str(label) for label in np.ravel(np.asarray(given, object))]
    if len(groups) != len(result):
        raise DataError(f"there are {len(groups):,} `labels` for {len(result):,} records")
    legend, coordinates = _colours_of(groups), _coordinates(result)
    colours = np.array([legend.get(label, FAINT if legend else BLUE) for label in groups])
    pairs = list(combinations(coordinates, 2))
    width = max(_PANEL * len(pairs), 4.5) + _LEGEND * bool(legend)
    panels = split(canvas.area((width, 3.2)), widths=[1] * len(pairs))
    for panel, (x, y) in zip(panels, pairs, strict=True):
        _scatter(panel, coordinates[x], coordinates[y], colours, result.names)
        panel.set(xlabel=x, ylabel=y)
    if legend:
        _add_legend(panels[-1], legend, rest=FAINT in colours)
    return panels[0]
