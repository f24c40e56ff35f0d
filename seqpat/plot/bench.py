"""Digests and amplicons: a map of where they lie, beside the gel that they would give."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from seqpat.core import DNA, Array, Regions, SequenceSet
from seqpat.core.origins import cut_regions
from seqpat.core.previews import counted, shorten
from seqpat.patterns import Amplicons, Digest
from seqpat.plot.canvas import Canvas, Size, draws, inches_of, split
from seqpat.plot.style import (
    FAINT,
    GROUP_COLOURS,
    INK,
    MOST_SHAPES,
    MUTED,
    position_axis,
    position_ticks,
    spans_of,
    text_width,
)

_MOST_LANES, _MOST_ROWS, _MOST_LABELS = 10, 30, 70
_LADDER = np.outer(10 ** np.arange(1, 9), [1, 2, 5]).ravel()
_GEL_ROWS, _BAND = 600, 2.2  # the gel's resolution, and a band's blur in those rows
_FAINTEST = 0.25  # of a band that is there at all
_TYPE = 6.5  # points
_LABEL_ANGLE = 0.062  # radians: a line of that type, at the labels' radius


def _draw_gel(ax: Axes, lanes: Mapping[str, Array]) -> None:
    """Bands run by the logarithm of their size, and are darker for their mass."""
    sizes = np.concatenate(list(lanes.values())).clip(1)
    room = max(1.5, np.sqrt(10 * sizes.min() / sizes.max()))  # at least a tenfold range
    low, high = np.log10([sizes.min() / room, sizes.max() * room])
    rows = np.arange(-4 * _BAND, 4 * _BAND + 1)
    blur, picture = np.exp(-((rows / _BAND) ** 2) / 2), np.zeros((_GEL_ROWS, 10 * len(lanes)))
    for k, own in enumerate(lanes.values()):
        mass = np.histogram(np.log10(own.clip(1)), _GEL_ROWS, (low, high), weights=own)[0]
        stain = np.convolve(mass / mass.max(initial=1), blur, "same")
        present = np.convolve(mass > 0, blur, "same").clip(max=1)
        shade = _FAINTEST * present + (1 - _FAINTEST) * np.sqrt(stain / max(stain.max(), 1))
        picture[:, 10 * k + 1 : 10 * k + 9] = shade[:, None]
    extent = (-0.5, len(lanes) - 0.5, low, high)
    style = {"vmin": -0.06, "vmax": 1, "interpolation": "nearest", "aspect": "auto"}
    ax.imshow(picture, "Greys", origin="lower", extent=extent, **style)  # type: ignore[arg-type]
    marks = _LADDER[(np.log10(_LADDER) > low) & (np.log10(_LADDER) < high)]
    ax.set_yticks(np.log10(marks), [f"{mark:,}" for mark in marks], size=7)
    ax.set_xticks(range(len(lanes)), [shorten(name, 18) for name in lanes], size=7, rotation=90)
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    ax.set_ylabel("size (bp)")
    ax.tick_params(axis="x", length=0)
    ax.spines[:].set_visible(False)


def _draw_bars(ax: Axes, row: int, pieces: Regions, records: SequenceSet, colour: str) -> None:
    """The pieces on a row, each, with its length where that fits."""
    parts = cut_regions(pieces)
    starts, ends = spans_of(parts, records)
    many = len(parts) > MOST_SHAPES
    ax.hlines(np.full(len(parts), row), starts, ends, colour, lw=9, alpha=0.3, rasterized=many)
    scale = 72 * inches_of(ax)[0] / len(records.codes)
    for k in np.flatnonzero((ends - starts) * scale > 2 * _TYPE).tolist():
        if text_width(label := f"{parts['length'][k]:,}", _TYPE) + 2 < (ends - starts)[k] * scale:
            middle = (starts[k] + ends[k]) / 2
            ax.text(middle, row, label, size=_TYPE, ha="center", va="center_baseline")


def _frame_rows(ax: Axes, names: list[str]) -> None:
    ax.set_yticks(range(len(names)), names, size=7)
    ax.set_ylim(len(names) - 0.3, -0.7)
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right", "left"]].set_visible(False)


def _draw_lines(ax: Axes, digests: Mapping[str, Digest], colours: Mapping[str, str]) -> None:
    records = next(iter(digests.values())).sequences
    names = [f"{shorten(name, 18)} ({len(cuts):,})" for name, cuts in digests.items()]
    position_axis(ax, records)
    _frame_rows(ax, names)
    for row, (name, cuts) in enumerate(digests.items()):
        _draw_bars(ax, row, cuts.fragments, records, colours.get(name, MUTED))
        places = spans_of(cuts, records)[0] - cuts["start"] + cuts["cut"]
        width, many = 1 if len(cuts) <= _MOST_LABELS else 0.2, len(cuts) > MOST_SHAPES
        for enzyme, colour in colours.items():
            own = places[cuts["pattern"] == enzyme]
            ax.plot(own, 0 * own + row, "|", ms=13, mew=width, color=colour, rasterized=many)


def _spread(angles: Array) -> Array:
    """Sorted angles, moved as little as keeps their labels apart round the circle."""
    from scipy.optimize import isotonic_regression

    if not len(angles):
        return angles
    first = np.diff(angles, prepend=angles[-1] - 2 * np.pi).argmax()
    turned = np.append(angles[first:], angles[:first] + 2 * np.pi)
    steps = _LABEL_ANGLE * np.arange(len(angles))
    slack = isotonic_regression(turned - steps).x
    reach = (2 * np.pi - _LABEL_ANGLE * len(angles)) / 2
    middle = (slack[0] + slack[-1]) / 2
    return np.asarray(np.roll(slack.clip(middle - reach, middle + reach) + steps, first))


def _draw_circle(ax: Axes, cuts: Digest, colours: Mapping[str, str]) -> None:
    record, cuts = cuts.sequences[0], cuts[cuts["cut"].argsort(kind="stable")]
    angles = 2 * np.pi * (cuts["cut"] - record.offset) / len(record)
    ax.add_patch(Circle((0, 0), 1, fill=False, color=FAINT, lw=5))
    ax.plot([0, 0], [0.9, 0.97], color=MUTED, lw=0.6)
    ax.text(0, 0.87, "1", color=MUTED, ha="center", va="top", size=_TYPE)
    ax.text(0, 0, f"{shorten(record.name, 24)}\n{len(record):,} bp", ha="center", va="center")
    for row, angle, moved in zip(cuts, angles, _spread(angles), strict=True):
        turns, radii = np.array([angle, angle, moved]), np.array([0.95, 1.07, 1.24])
        x, y, colour = radii * np.sin(turns), radii * np.cos(turns), colours[row["pattern"]]
        ax.plot(x, y, color=colour, lw=0.7)
        is_right = x[-1] >= 0
        ax.text(
            *(x[-1], y[-1], f" {shorten(row['pattern'], 14)} {row['cut']:,} "),
            rotation=(90 if is_right else 270) - np.degrees(moved),
            rotation_mode="anchor",
            ha="left" if is_right else "right",
            va="center",
            size=_TYPE,
            color=colour,
        )
    ax.set(xlim=(-1.9, 1.9), ylim=(-1.9, 1.9), aspect="equal")
    ax.set_axis_off()


def _beside_gel(canvas: Canvas, heading: str, size: tuple[float, float], lanes: int) -> list[Axes]:
    gel = 0.3 + 0.3 * lanes  # inches
    area = canvas.area((size[0] + gel + 1.4, size[1]), heading)
    return split(area, widths=(size[0], gel))


@draws(Digest)
def restriction_map(
    result: Digest,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """A row and a lane for each enzyme, and for all together. One circle is drawn as a circle."""
    canvas, records = Canvas(ax, title, size, dpi), result.sequences
    counts = np.bincount(result["pattern_number"], minlength=len(result.patterns))
    if not len(result):
        return canvas.blank("no cuts")
    few = len(counts) <= _MOST_LANES
    shown = range(len(counts)) if few else np.argsort(counts, kind="stable")[(counts == 0).sum() :]
    digests = {
        result.patterns[k]: result[result["pattern_number"] == k] for k in shown[:_MOST_ROWS]
    }
    colours = {name: GROUP_COLOURS[k] if few else INK for k, name in enumerate(digests)}
    heading = f"{counted(len(result), 'cut')}, {counted(len(result.fragments), 'fragment')}"
    if not few:
        heading = f"The {len(digests)} of {len(counts):,} enzymes that cut least, but do cut"
    elif np.count_nonzero(counts) > 1:
        digests["together"] = result
    lanes = {name: cuts.fragments["length"] for name, cuts in digests.items()}
    lanes = dict(list(lanes.items())[: _MOST_LANES + 1])

    drawn = result[np.isin(result["pattern"], list(colours))]
    if len(records) == 1 and records.circular[0] and len(drawn) <= _MOST_LABELS:
        ax, gel = _beside_gel(canvas, heading, (5.2, 5.6), len(lanes))
        _draw_circle(ax, drawn, colours)
    else:
        height = max(3.2, 1.2 + 0.25 * len(digests))
        ax, gel = _beside_gel(canvas, heading, (7, height), len(lanes))
        _draw_lines(ax, digests, colours)
    _draw_gel(gel, lanes)
    return ax


@draws(Amplicons)
def amplicons(
    result: Amplicons,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
) -> Axes:
    """The first products on their records, and a lane for each record, or one for many."""
    canvas, heading = Canvas(ax, title, size, dpi), counted(len(result), "amplicon")
    if not len(result):
        return canvas.blank("no amplicons")
    names = dict.fromkeys(result["name"].tolist())
    lanes = {"all records": result["length"]}
    if len(names) <= _MOST_LANES:
        lanes = {name: result["length"][result["name"] == name] for name in names}
    if len(shown := result[:_MOST_ROWS]) < len(result):
        heading += f"; the map has the first {len(shown)}"
    ax, gel = _beside_gel(canvas, heading, (7, max(3.2, 1.2 + 0.2 * len(shown))), len(lanes))
    _draw_products(ax, shown)
    _draw_gel(gel, lanes)
    return ax


def _draw_products(ax: Axes, found: Amplicons) -> None:
    """Each on a line as long as its record."""
    records, rows = found.sequences, np.arange(len(found))
    starts, lengths = records.starts[found["record"]], records.lengths[found["record"]]
    parts = cut_regions(found.with_aside(row=rows))
    ax.hlines(rows, starts, starts + lengths, FAINT, lw=1.5)
    ax.hlines(parts["row"], parts["start"], parts["end"], GROUP_COLOURS[0], lw=6)
    forward = found["strand"] == "+"
    tips = np.where(forward, (found["end"] - 1) % found["parent_length"] + 1, found["start"])
    for own, arrow in ((forward, 9), (~forward, 8)):  # matplotlib's carets, by their bases
        ax.plot(tips[own], rows[own], ls="", marker=arrow, color=GROUP_COLOURS[0], clip_on=False)
    names = [f"{shorten(r['name'], 20)}  {r['primers']}  {r['length']:,} bp" for r in found]
    _frame_rows(ax, names)
    ax.set_xlim(starts.min(), (starts + lengths).max())
    ax.set_xlabel(f"position ({position_ticks(ax.xaxis, DNA, ax.get_xlim()[1])})")
