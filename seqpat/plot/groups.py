"""`cluster`: a tree beside a heat map, a scatter plot, or the clusters' sizes and identities."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from seqpat.core import Array
from seqpat.core.previews import counted, shorten
from seqpat.core.trees import Branches
from seqpat.mining import Clustering
from seqpat.plot.canvas import Canvas, Size, draws, inches_of, is_laid_out, say, split
from seqpat.plot.components import features
from seqpat.plot.distance import MOST_NAMED, heatmap
from seqpat.plot.style import BLUE, GROUP_COLOURS, MUTED, open_frame, round_ticks
from seqpat.plot.tree import draw_forks

_LOGARITHMIC = 100  # counts past this would flatten the small ones
_STRIP, _NAMES_AND_BAR = 0.12, 2.1  # inches across


@draws(Clustering)
def clusters(
    result: Clustering,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The figure that suits the way in which the clusters were made."""
    canvas = Canvas(ax, title, size, dpi)
    if not len(result):
        return canvas.blank("no records")
    heading = f"{counted(len(np.unique(result['cluster'])), 'cluster')}: {result.method}"
    if result.features is not None:
        labels = [f"cluster {k}" for k in result["cluster"].tolist()]
        title = canvas.heading(heading)
        return features(result.features, ax, labels=labels, title=title, size=size, dpi=dpi)
    if result.distances is not None:
        return _draw_distances(canvas, heading, result, result.distances)
    left, right = split(canvas.area((7, 3), heading), widths=(1, 1))
    _draw_sizes(left, result)
    _draw_identities(right, result)
    return left


def _colours(groups: Array) -> Array:
    return np.asarray(np.array(GROUP_COLOURS)[groups % len(GROUP_COLOURS)])


def _draw_distances(canvas: Canvas, heading: str, found: Clustering, distances: Array) -> Axes:
    """The records in the order of their tree, or else by cluster and silhouette."""
    tree = found.tree if len(found) > 1 else None
    side = min(3.2 + 0.06 * len(found), 8) if len(found) <= MOST_NAMED else 5.5
    depth = 0.01 if tree is None else side / 4
    area = canvas.area((depth + side + _NAMES_AND_BAR, side + 0.5), heading)
    left, strip, main = split(area, widths=(depth, _STRIP, side), main=2, gaps=(0, 0))
    if tree is None:
        order = np.lexsort((-found.get("silhouette", 0), found["cluster"]))
        left.set_axis_off()
    else:
        order = _draw_tree(left, tree, found["cluster"])
    colours = to_rgba_array(_colours(found["cluster"][order]))
    strip.imshow(colours[:, None], aspect="auto", interpolation="nearest")
    strip.set_axis_off()
    heatmap(distances[np.ix_(order, order)], label="distance", ax=main)
    main.set(xticks=[], yticks=[], xlabel="", ylabel="")
    if len(found) <= MOST_NAMED:
        names = [shorten(name, 24) for name in found["name"][order].tolist()]
        points = min(8, 0.85 * 72 * inches_of(main)[1] / len(found))
        main.set_yticks(range(1, len(found) + 1), names, fontsize=points)
        main.tick_params(length=0, labelleft=False, labelright=True)
        if not is_laid_out(main):  # nothing else would keep the names clear of the colour bar
            main.set_position(main.get_position().shrunk(0.7, 1))
    return main


def _draw_tree(ax: Axes, linkage: Array, groups: Array) -> Array:
    """With its root at the left, and each cluster in its colour. Gives the leaves from the top."""
    tree = Branches.of_linkage(linkage)
    shared = np.array(tree.upwards(groups.tolist(), lambda a, b: a if a == b else -1))
    inks = np.where(shared < 0, MUTED, _colours(shared)).tolist()
    heights = np.concatenate([np.zeros(tree.leaves), linkage[:, 2]])
    draw_forks(ax, tree, heights, inks[tree.leaves :])
    ax.set(xlim=(1.03 * heights[-1] or 1, 0), yticks=[], xlabel="distance")
    ax.spines[["top", "left", "right"]].set_visible(False)
    ax.locator_params(axis="x", nbins=3)
    return tree.order()


def _draw_sizes(ax: Axes, found: Clustering) -> None:
    sizes, counts = np.unique(found.sizes, return_counts=True)
    ax.vlines(sizes, 0, counts, BLUE, linewidths=1)
    ax.plot(sizes, counts, "o", color=BLUE, markersize=4)
    ax.set(xlabel=f"{'reads' if 'size' in found else 'records'} in a cluster", ylabel="clusters")
    for axis, scale, values in (ax.xaxis, ax.set_xscale, sizes), (ax.yaxis, ax.set_yscale, counts):
        if values.max() > _LOGARITHMIC:
            scale("log")
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter("")
        else:
            round_ticks(axis, 6)
    open_frame(ax)


def _draw_identities(ax: Axes, found: Clustering) -> None:
    weights = found.get("size", 1) - (found["leader"] == found["record"])
    members, weights = 100 * found["identity"][weights > 0], weights[weights > 0]
    if not len(members):
        say(ax, "every record is a representative")
        return
    span = min(members.min(), 99), 100
    ax.hist(members, 30, range=span, weights=weights, color=BLUE, rwidth=0.9)
    ax.set(xlabel="identity to the representative (%)", ylabel="members")
    round_ticks(ax.yaxis, 6)
    open_frame(ax)
