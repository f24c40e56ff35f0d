"""What there is to show, whether as a figure or as a page: axes, tracks, dots and matches."""

import os
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, Alphabet, Array, Matches, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.dotmatrix import DotPlot
from seqpat.errors import DataError
from seqpat.io.matches import read_matches
from seqpat.plot.dots.tracks import Row, Tracks, track_rows

GivenMatches: TypeAlias = Matches | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class Side:
    """One axis: its records, and their symbols if they are at hand."""

    layout: Layout
    alphabet: Alphabet
    sequences: SequenceSet | None = None

    @property
    def limits(self) -> tuple[float, float]:
        return self.layout.origin + 0.5, self.layout.origin + self.layout.length + 0.5

    def symbols(self) -> list[str]:
        assert self.sequences is not None
        spelling = self.sequences.spelling
        tokens = (
            spelling.decode().upper() if spelling else self.alphabet.tokens(self.sequences.codes)
        )
        return [shorten(token, 14) for token in tokens]


@dataclass(frozen=True, eq=False)
class Scene:
    x: Side
    y: Side
    rows: list[Row]
    dots: DotPlot | None
    matches: Matches | None
    is_self: bool
    title: str
    settings: str


def make_scene(
    result: DotPlot | Matches,
    tracks: Tracks,
    features: bool,
    matches: GivenMatches,
    dots: bool,
    title: str | None,
) -> Scene:
    if not isinstance(matches, Matches | None):
        matches = read_matches(matches)
    if isinstance(result, Matches):
        x, y = (Side(layout, DNA) for layout in _layouts_of(result))
        plot, matches, is_self, own = None, result, x.layout.names == y.layout.names, []
    else:
        sets = result.a, result.b
        x, y = (Side(layout, s.alphabet, s) for layout, s in zip(result.layouts, sets, strict=True))
        plot, is_self = result if dots else None, result.is_self
        own = [sequences.features for sequences in sets if features]
    if title is None:
        a, b = (shorten(side.layout.title, 45) or name for side, name in ((x, "A"), (y, "B")))
        title = f"{a} against {'itself' if is_self else b}"
    settings = [plot.describe()] if plot else []
    settings += [] if matches is None else [counted(len(matches), "given pair")]
    rows = track_rows(tracks, own, (x.layout, y.layout))
    return Scene(x, y, rows, plot, matches, is_self, title, "; ".join(settings))


def _layouts_of(matches: Matches) -> tuple[Layout, Layout]:
    """Axes for matches that come without sequences. Only PAF and seqpat know the true lengths."""
    if not len(matches):
        raise DataError("there are no matches to draw; give the sequences to see empty axes")
    a, b = (
        Layout.spanning(
            matches[f"{s}_name"], matches.get(f"{s}_parent_length", matches[f"{s}_end"])
        )
        for s in "ab"
    )
    return a, b


def place_matches(matches: Matches, x: Layout, y: Layout) -> tuple[Array, Array, Matches]:
    """The lines `[match, end, x or y]` in positions on the axes, which are reverse, and their rows.

    Programs disagree on which input comes first, so the sides are swapped if the names say so.
    """
    fits = {
        sides: (x.records(matches[f"{sides[0]}_name"]), y.records(matches[f"{sides[1]}_name"]))
        for sides in ("ab", "ba")
    }
    sides = max(fits, key=lambda key: np.count_nonzero(np.minimum(*fits[key]) >= 0))
    known = np.minimum(*fits[sides]) >= 0
    if len(matches) and not known.any():
        raise DataError(
            f"the matches pair {matches['a_name'][0]!r} with {matches['b_name'][0]!r}, but the "
            f"records have names like {x.names[0]!r} and {y.names[0]!r}; make the names agree"
        )
    if not known.all():
        log.info("left out %s on other records", counted(int((~known).sum()), "pair"))
    matches, (in_x, in_y) = matches[known], (records[known] for records in fits[sides])
    xs = np.column_stack([x.positions(in_x, matches[f"{sides[0]}_{k}"]) for k in ("start", "end")])
    ys = np.column_stack([y.positions(in_y, matches[f"{sides[1]}_{k}"]) for k in ("start", "end")])
    reverse = matches["strand"] == "-"
    ys[reverse] = ys[reverse, ::-1]
    return np.stack([xs, ys], -1), reverse ^ x.flipped[in_x] ^ y.flipped[in_y], matches


def shade_of(matches: Matches) -> Array:
    """What matches are shaded by: their identity in percent if they have one, or their score."""
    return np.asarray(
        np.nan_to_num(100 * matches["identity"] if "identity" in matches else matches["score"])
    )
