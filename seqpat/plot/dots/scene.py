"""What there is to show, whether as a figure or as a page."""

import os
from dataclasses import dataclass
from typing import TypeAlias

from seqpat.core import DNA, Alphabet, Matches, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.dotmatrix import DotPlot
from seqpat.io import read_matches
from seqpat.plot.dots.matches import layouts_of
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
        x, y = (Side(layout, DNA) for layout in layouts_of(result))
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
