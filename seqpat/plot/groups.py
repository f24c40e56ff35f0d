"""Clusters: a tree beside a heat map, a scatter plot, or their sizes and identities."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import MaxNLocator

from seqpat.core import Array
from seqpat.core.previews import counted, shorten
from seqpat.mining.clustering.cluster import Clustering
from seqpat.plot.components import features
from seqpat.plot.distance import heatmap
from seqpat.plot.panels import COLOURS, canvas, open_frame, say
from seqpat.plot.style import FAINT, MUTED, PALETTE, Size, styled

_MOST_NAMED = 100


@styled()
def clusters(
    found: Clustering,
    *,
    title: str | None = None,
    ax: Axes | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The figure that suits the way in which the clusters were made."""
    count = int(found["cluster"].max()) + 1
    title = title or f"{counted(count, 'cluster')}: {found.method}"
    if found.features is not None:
        labels = np.array([f"cluster {k}" for k in found["cluster"].tolist()])
        return features(found.features, labels=labels, title=title, ax=ax, size=size, dpi=dpi)
    if found.distances is None:
        return _sizes(found, *canvas(ax, size, dpi, (7, 3), title, ncols=2))
    side = min(3.2 + 0.06 * len(found), 8) if len(found) <= _MOST_NAMED else 5.5
    tree = 0.01 if found.tree is None else 0.25 * side
    usual, ratios = (side + tree + 2.1, side + 0.5), [tree, 0.12, side]
    left, strip, main = canvas(ax, size, dpi, usual, title, ncols=3, width_ratios=ratios, wspace=0)
    colours = np.array(COLOURS)[found["cluster"] % len(COLOURS)]
    if found.tree is None or not len(found.tree):
        order = np.lexsort((-found.get("silhouette", 0), found["cluster"]))
        left.set_axis_off()
    else:
        order = _dendrogram(left, found.tree, found["cluster"], colours)
    strip.imshow(to_rgba_array(colours[order])[:, None], aspect="auto", interpolation="nearest")
    strip.set_axis_off()
    heatmap(found.distances[np.ix_(order, order)], label="distance", ax=main)
    main.set(xticks=[], yticks=[], xlabel="", ylabel="")
    if len(found) <= _MOST_NAMED:
        names = [shorten(name, 24) for name in found["name"][order].tolist()]
        main.set_yticks(range(1, len(found) + 1), names, fontsize=min(8, 60 * side / len(found)))
        main.tick_params(length=0, labelleft=False, labelright=True)
    return main


def _dendrogram(ax: Axes, tree: Array, groups: Array, colours: Array) -> Array:
    """Draw the tree with its root at the left, and give the order of its leaves from the top."""
    from scipy.cluster.hierarchy import leaves_list

    order = leaves_list(tree)
    places, heights = np.argsort(order).tolist(), [0.0] * len(order) + tree[:, 2].tolist()
    members, lines, inks = list(range(len(order))), [], []
    for (i, j), height in zip(tree[:, :2].astype(int).tolist(), tree[:, 2], strict=True):
        lines.append(
            [
                (heights[i], places[i]),
                (height, places[i]),
                (height, places[j]),
                (heights[j], places[j]),
            ]
        )
        places.append((places[i] + places[j]) / 2)
        pure = min(members[i], members[j]) >= 0 and groups[members[i]] == groups[members[j]]
        members.append(members[i] if pure else -1)
        inks.append(colours[members[i]] if pure else MUTED)
    ax.add_collection(LineCollection(lines, colors=inks, linewidths=1 if len(order) < 200 else 0.4))
    ax.set(
        xlim=(1.03 * max(heights) or 1, 0),
        ylim=(len(order) - 0.5, -0.5),
        yticks=[],
        xlabel="distance",
    )
    ax.spines[["top", "left", "right"]].set_visible(False)
    ax.locator_params(axis="x", nbins=3)
    return np.asarray(order)


def _sizes(found: Clustering, left: Axes, right: Axes) -> Axes:
    sizes, counts = np.unique(np.bincount(found["cluster"]), return_counts=True)
    left.vlines(sizes, 0, counts, FAINT)
    left.plot(sizes, counts, "o", color=PALETTE[0], markersize=4)
    left.set(xlabel="records in a cluster", ylabel="clusters")
    for axis, scale, most in (
        (left.xaxis, left.set_xscale, sizes.max()),
        (left.yaxis, left.set_yscale, counts.max()),
    ):
        if most > 100:
            scale("log")
            axis.set_major_formatter("{x:,.0f}")
        else:
            axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    members = 100 * found["identity"][found["leader"] != np.arange(len(found))]
    if len(members):
        right.hist(members, 30, range=(min(members.min(), 99), 100), color=PALETTE[0], rwidth=0.9)
        right.set(xlabel="identity to the representative (%)", ylabel="members")
        right.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    else:
        say(right, "every record is its own cluster")
    open_frame(left, right)
    return left
