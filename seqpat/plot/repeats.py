"""A sequence's repeats as tracks along its dot plot against itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from seqpat import dotmatrix
from seqpat.compute import public_call
from seqpat.core import Regions
from seqpat.core.levels import are_levels
from seqpat.core.origins import cut_regions
from seqpat.core.previews import shorten
from seqpat.plot.canvas import Canvas, Size, draws
from seqpat.plot.dotplot import dotplot
from seqpat.plot.style import length_unit
from seqpat.repeats import CopySummary, RepeatSummary

_OWN_ROWS = 3  # for the largest families; more would crowd out the dots
_TIMES = "\N{MULTIPLICATION SIGN}"
_LONGEST_MOTIF = 6  # a microsatellite's unit is spelled out


def _plain(regions: Regions, labels: Sequence[str] = ()) -> Regions:
    """Only the places, cut at the origins of circles. The first ones bear the labels."""
    shown = np.array([*labels, *[""] * (len(regions) - len(labels))], object)
    regions = cut_regions(regions.with_columns(label=shown))
    columns = {key: regions[key] for key in Regions.leading}
    return Regions(columns | {"label": regions["label"]})


def _arrays(summary: RepeatSummary) -> Regions:
    """Labelled by the unit where that is short, and else by its length."""
    arrays, alphabet = summary.tandem, summary.sequences.alphabet
    spelled, symbols = alphabet.unit == "letters", length_unit(alphabet, 1)[1]
    rows = zip(*(arrays[key].tolist() for key in ("period", "copies", "consensus")), strict=True)
    labels = [
        f"{copies:,.0f}{_TIMES}"
        + (unit if spelled and period <= _LONGEST_MOTIF else f"{period:,} {symbols}")
        for period, copies, unit in rows
    ]
    return _plain(arrays, labels)


def _tracks(summary: RepeatSummary) -> dict[str, Regions]:
    tracks = {"tandem": _arrays(summary)}
    if (copies := summary.copies) is not None:
        for family in range(1, _OWN_ROWS + 1):
            tracks[f"family {family}"] = _plain(copies[copies["family"] == family])
        tracks["others"] = _plain(copies[copies["family"] > _OWN_ROWS])
    if (phrases := summary.phrases) is not None:
        for k in range(min(len(phrases), _OWN_ROWS + 1)):
            tracks[f"phrase {k + 1}"] = _plain(
                phrases[k : k + 1].occurrences(), [phrases["phrase"][k]]
            )
    return {title: regions for title, regions in tracks.items() if len(regions)}


@public_call
@draws(RepeatSummary, CopySummary)
def repeats(
    result: RepeatSummary | CopySummary,
    ax: Axes | None = None,
    *,
    title: str | None = None,
    size: Size = None,
    dpi: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Axes:
    """Draw the tandem arrays, and the main families or phrases, beside the self dot plot.

    Of code and prose, it draws the copied passages; of measurements, the curve and its cycles.
    """
    if isinstance(result, CopySummary):
        usual = f"{shorten(result.sequences.source, 45)}: {result.share:.1%} repetitive"
        return dotplot(
            result.pairs, ax, title=usual if title is None else title, size=size, dpi=dpi
        )
    if are_levels(result.sequences.alphabet):
        from seqpat.plot.cycles import draw_cycles

        return draw_cycles(Canvas(ax, title, size, dpi), result)
    plot = replace(dotmatrix.dotplot(result.sequences, seed=seed, threads=threads), aligns=False)
    if title is None:
        title = f"{shorten(plot.layouts[0].title, 45)}: {result.share:.1%} repetitive"
    tracks = _tracks(result)
    return dotplot(plot, ax, tracks=tracks, features=False, title=title, size=size, dpi=dpi)
