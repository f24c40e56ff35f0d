"""What there is to show, whether as a figure or as a page: axes, tracks, dots and matches."""

import os
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from seqpat.alignment.mapping import Blocks
from seqpat.core import DNA, Alphabet, Matches, SequenceSet
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.dotmatrix import DotPlot
from seqpat.errors import DataError
from seqpat.io.matches import read_matches
from seqpat.plot.dots.alignments import PIXELS, as_lines, telling
from seqpat.plot.dots.pairs import Lines, place_matches
from seqpat.plot.dots.tracks import Row, Tracks, track_rows

GivenMatches: TypeAlias = Matches | os.PathLike[str] | None


@dataclass(frozen=True, eq=False)
class Side:
    """One axis: its records, and their symbols if they are at hand."""

    layout: Layout
    alphabet: Alphabet
    sequences: SequenceSet | None = None
    label: str = ""

    @property
    def limits(self) -> tuple[float, float]:
        return self.layout.origin + 0.5, self.layout.origin + self.layout.length + 0.5

    def symbols(self) -> list[str]:
        assert self.sequences is not None
        found = self.sequences
        tokens = (
            found.letters().decode().upper()
            if found.spelling
            else self.alphabet.tokens(found.codes)
        )
        return [shorten(token, 14) for token in tokens]


@dataclass(frozen=True, eq=False)
class Scene:
    x: Side
    y: Side
    rows: list[Row]
    dots: DotPlot | None
    lines: Lines | None
    """Those of the given matches."""
    aligned: Lines | None
    is_self: bool
    """For matches without sequences, whether they may be of one input."""
    title: str
    settings: str


def make_scene(
    result: DotPlot | Blocks | Matches,
    tracks: Tracks,
    features: bool,
    matches: GivenMatches,
    dots: bool,
    title: str | None,
    labels: tuple[str | None, str | None] = (None, None),
) -> Scene:
    if not isinstance(matches, Matches | None):
        matches = read_matches(matches)
    if isinstance(result, Matches):
        layouts = _layouts_of(result)
        x, y = (Side(layout, DNA) for layout in layouts)
        plot, matches, sets, is_self = None, result, None, layouts[0] is layouts[1]
        is_one = is_self and _is_of_one_input(result)
    elif isinstance(result, Blocks):
        sets, layouts = (result.a, result.b), (Layout.of(result.a), Layout.of(result.b))
        x, y = (Side(layout, s.alphabet, s) for layout, s in zip(layouts, sets, strict=True))
        plot, is_self = None, result.a is result.b
        is_one = is_self
    else:
        sets, layouts = (result.a, result.b), result.layouts
        x, y = (Side(layout, s.alphabet, s) for layout, s in zip(layouts, sets, strict=True))
        plot, is_self = result if dots else None, result.is_self
        is_one = is_self
        labels = (
            result.x_label if labels[0] is None else labels[0],
            result.y_label if labels[1] is None else labels[1],
        )
    x, y = (
        replace(side, label=usual if given is None else str(given))
        for side, usual, given in zip((x, y), _usual_labels(*layouts, is_one), labels, strict=True)
    )
    if title is None:
        a, b = shorten(x.label, 45) or "A", shorten(y.label, 45) or "B"
        title = f"{a} against {'itself' if is_one and None in labels else b}"
    settings = [plot.describe()] if plot else []
    aligned = as_lines(telling(result), PIXELS) if isinstance(result, Blocks) else None
    settings += ["alignments"] * bool(aligned)
    settings += [] if matches is None else [counted(len(matches), "given pair")]
    own = [s.features for s in sets] if sets and features else []
    lines = None if matches is None else place_matches(matches, layouts, sets)
    rows = track_rows(tracks, own, layouts)
    return Scene(x, y, rows, plot, lines, aligned, is_self, title, "; ".join(settings))


def _usual_labels(a: Layout, b: Layout, is_one: bool) -> list[str]:
    """A lone record's name, or else its file's. Both, if the other input has that name too."""
    if is_one or a.source == b.source or set(a.names).isdisjoint(b.names):
        return [a.title, b.title]
    return [": ".join(filter(None, dict.fromkeys([each.source, each.title]))) for each in (a, b)]


def _layouts_of(matches: Matches) -> tuple[Layout, Layout]:
    """Axes for matches that come without sequences: one for both sides, if nothing parts them.

    A record whose length is not stated ends with its last match.
    """
    if not len(matches):
        raise DataError("there are no matches to draw; give the sequences to see empty axes")
    names = [matches[f"{side}_name"] for side in "ab"]
    lengths = [matches.get(f"{side}_parent_length", matches[f"{side}_end"]) for side in "ab"]
    a, b = map(Layout.spanning, names, lengths)
    if set(a.names) != set(b.names):
        return a, b
    both = Layout.spanning(np.concatenate(names), np.concatenate(lengths))
    return (
        (a, b)
        if "b_parent_length" in matches and both.length > min(a.length, b.length)
        else (both, both)
    )


def _is_of_one_input(matches: Matches) -> bool:
    """Two genomes may share names, and even lengths, but then they differ along the diagonal."""
    same = [matches[f"a_{key}"] == matches[f"b_{key}"] for key in ("name", "start")]
    diagonal = same[0] & same[1] & (matches["strand"] == "+")
    return "b_parent_length" in matches and not (matches.get("identity", 1)[diagonal] < 1).any()
