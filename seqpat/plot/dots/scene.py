"""What there is to show, whether as a figure or as a page: axes, tracks, dots and matches."""

import os
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from seqpat.alignment.mapping import Blocks
from seqpat.alignment.passages import Passages
from seqpat.core import DNA, Alphabet, Matches, SequenceSet
from seqpat.core.intervals import in_buffer
from seqpat.core.layout import Layout
from seqpat.core.previews import counted, shorten
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.aligned import alignments
from seqpat.dotmatrix.cells import Box, Cells
from seqpat.dotmatrix.order import order_contigs
from seqpat.dotmatrix.places import aligned_places
from seqpat.dotmatrix.shades import Shades
from seqpat.dotmatrix.sieve import Sieve
from seqpat.errors import DataError
from seqpat.io.matches import read_matches
from seqpat.plot.dots.alignments import PIXELS, as_lines
from seqpat.plot.dots.pairs import Lines, place_matches
from seqpat.plot.dots.tracks import Row, Tracks, track_rows

GivenMatches: TypeAlias = Matches | os.PathLike[str] | None

FLATTEST, TALLEST = 0.3, 1.4  # height over width; past these the axes have different scales
ONE_INPUT = "`triangle` is for a sequence against itself; give one input"
_JUDGED = 700  # pixels a side, to judge dots by, where the picture's own are sifted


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
    """Those of the given matches, or else of the alignments."""
    is_self: bool
    """For matches without sequences, whether they may be of one input."""
    title: str
    settings: str
    sieve: Sieve
    aligned: bool = False
    """Whether the lines are seqpat's own alignments."""
    shades: Shades | None = None
    """The dots, if they were painted before there was a frame."""

    def painted(self, width: int, pixels: int = PIXELS) -> "Scene":
        """With its dots on about square pixels, and the alignments that they call for."""
        if not self.dots:
            return self
        shape = np.clip(self.y.layout.length / self.x.layout.length, FLATTEST, TALLEST)
        shades = self.dots.shades(width, int(width * shape))
        return replace(self, shades=shades).with_alignments(pixels, shades)

    def with_alignments(self, pixels: int, shades: Shades) -> "Scene":
        """With those that its dots call for, if any, unless there are given matches."""
        plot = self.dots
        if not (plot and plot.aligns and plot.request.may_align) or self.lines:
            return self
        if plot.sieve:  # a sieve would take the dashes that call for them
            shades = replace(plot, sieve=Sieve()).shades(_JUDGED, _JUDGED)
        if (blocks := alignments(plot, shades)) is None:
            return self
        lines = as_lines(blocks, plot.cells, self.sieve, pixels)
        if self.is_self and (lines.ends[..., 0] == lines.ends[..., 1]).all():
            return self
        plot.request.tell("dots alone would mislead, so alignments are drawn over them")
        settings = f"alignments, over dots of {self.settings}"
        return replace(self, lines=lines, settings=settings, aligned=True)

    def ordered(self, blocks: Blocks) -> "Scene":
        """With B sorted, flipped and rotated along A by these alignments of its axes."""
        assert self.lines
        cells = Cells(blocks.a, blocks.b)
        cells, order = order_contigs(cells, aligned_places(cells, blocks))
        layout = cells.layouts[1]

        def moved(lines: Lines) -> Lines:
            ends = lines.ends.copy()
            old = blocks.b.records_at(ends[..., 1].mean(1))[:, None]
            new = np.argsort(order)[old]
            y = ends[..., 1] - blocks.b.offsets[old] + blocks.b.starts[old]
            y = layout.positions(new, y + layout.shifts(new, y.mean(1, keepdims=True)))
            ends[..., 1] = y.clip(layout.offsets[new], layout.offsets[new + 1])
            return replace(lines, ends=ends, reverse=lines.reverse ^ layout.flipped[new[:, 0]])

        across, down = self.x.layout, replace(self.y, layout=layout, sequences=cells.b)
        rows = _moved(self.rows, (across, self.y.layout), (across, layout))
        return replace(self, y=down, rows=rows, lines=self.lines.changed(moved))

    def within(self, box: Box) -> "Scene":
        """A part of a scene without dots."""
        x, y = (
            Side(side.layout.stretch(*span), side.alphabet, None, side.label)
            for side, span in zip((self.x, self.y), box, strict=True)
        )
        rows = _moved(self.rows, (self.x.layout, self.y.layout), (x.layout, y.layout))
        lines, is_self = self.lines and self.lines.within(box), self.is_self and box[0] == box[1]
        return replace(self, x=x, y=y, rows=rows, lines=lines, is_self=is_self)


def _moved(rows: list[Row], old: tuple[Layout, Layout], new: tuple[Layout, Layout]) -> list[Row]:
    return [row.moved(old, new) for row in rows]


@dataclass(frozen=True, eq=False)
class Look:
    """The options that a figure and a page share."""

    tracks: Tracks = ()
    features: bool = True
    matches: GivenMatches = None
    dots: bool = True
    title: str | None = None
    labels: tuple[str | None, str | None] = None, None
    min_length: int | None = None
    min_identity: float | None = None

    def rows(self, cells: Cells) -> list[Row]:
        own = [cells.a.features, cells.b.features] if self.features else []
        whole = cells.whole.layouts
        return _moved(track_rows(self.tracks, own, whole), whole, cells.layouts)


def make_scene(
    result: DotPlot | Blocks | Matches, look: Look, pixels: int, rows: list[Row] | None = None
) -> Scene:
    """Alignments are as fine as so many `pixels` can show. `rows` stand in for the tracks."""
    sieve = result.sieve if isinstance(result, DotPlot) else Sieve()
    sieve = sieve.with_limits(look.min_length, look.min_identity)
    if isinstance(result, Passages):
        return _of_passages(result, Cells(result.a, result.b), None, look, sieve, rows)
    if isinstance(result, Matches):
        return _of_matches(result, look, sieve)

    blocks, plot, lines, notes = None, None, None, []
    if isinstance(result, Blocks):
        cells, blocks, notes = Cells(result.a, result.b), result, ["alignments"]
    else:
        cells, own = result.cells, (result.x_label, result.y_label)
        across, down = (own[k] if label is None else label for k, label in enumerate(look.labels))
        look = replace(look, labels=(across, down))
        if look.matches is None and (passages := result.passages) is not None:
            dots = None if result.request.too_large else replace(result, sieve=Sieve())
            return _of_passages(passages, cells, dots, look, sieve, rows)
    rows = look.rows(cells) if rows is None else rows
    if look.matches is not None:
        given = look.matches if isinstance(look.matches, Matches) else read_matches(look.matches)
        lines, note = _given(given, sieve, cells.whole.layouts, cells.whole.sets)
        lines = lines if cells is cells.whole else lines.within(cells.box)
        blocks, notes = None, [note]
    if isinstance(result, DotPlot) and look.dots and result.aligns and result.request.too_large:
        shown = "the given pairs" if lines else "alignments"
        result.request.tell(f"too large for dots: drawing {shown} alone (`fast=True` has dots)")
        blocks = None if lines else alignments(result, None)
        notes = [f"{notes[0] if lines else shown} alone: too large for dots"]
    elif isinstance(result, DotPlot) and look.dots:
        plot = result if sieve == result.sieve else replace(result, sieve=sieve)
        notes.insert(0, str(result.request.dots))
    if blocks is not None:
        lines = as_lines(blocks, cells, sieve, pixels)
    sides = [Side(cells.layouts[k], s.alphabet, s) for k, s in enumerate((cells.a, cells.b))]
    x, y, title = _named(sides, look, cells.is_self)
    settings = _stated(notes, sieve)
    return Scene(x, y, rows, plot, lines, cells.is_self, title, settings, sieve, blocks is not None)


def _of_passages(
    found: Passages, cells: Cells, dots: DotPlot | None, look: Look, sieve: Sieve,
    rows: list[Row] | None,
) -> Scene:  # fmt: skip
    """In a self plot they lie on both sides of the diagonal."""
    kept, whole = sieve.sift(found), cells.whole
    ends = np.transpose([in_buffer(whole.a, kept, "a_"), in_buffer(whole.b, kept, "b_")]) * 1.0
    shades = 100 * kept["identity"]
    if whole.a is whole.b:
        diagonal = np.repeat([[[0], [len(whole.a.codes)]]], 2, axis=2)
        ends, shades = (
            np.vstack([ends, ends[..., ::-1], diagonal]),
            np.hstack([shades, shades, 100]),
        )
    lines = Lines(ends, np.zeros(len(ends), bool), shades, by_identity=True).by_shade()
    lines = lines if cells is whole else lines.within(cells.box)
    sides = [Side(cells.layouts[k], s.alphabet, s) for k, s in enumerate(cells.sets)]
    x, y, title = _named(sides, look, cells.is_self)
    note = counted(len(kept), "copied passage")
    note += f", over dots of {dots.request.dots}" if dots else ""
    rows, settings = look.rows(cells) if rows is None else rows, _stated([note], sieve)
    return Scene(x, y, rows, dots, lines, cells.is_self, title, settings, sieve, aligned=True)


def _of_matches(matches: Matches, look: Look, sieve: Sieve) -> Scene:
    layouts = _layouts_of(matches)
    is_self, sides = layouts[0] is layouts[1], [Side(layout, DNA) for layout in layouts]
    x, y, title = _named(sides, look, is_self and _is_of_one_input(matches))
    lines, note = _given(matches, sieve, layouts, None)
    rows = track_rows(look.tracks, [], layouts)
    return Scene(x, y, rows, None, lines, is_self, title, _stated([note], sieve), sieve)


def _stated(notes: list[str], sieve: Sieve) -> str:
    return "; ".join(notes + [str(sieve)] * bool(sieve))


def _given(
    matches: Matches,
    sieve: Sieve,
    layouts: tuple[Layout, Layout],
    sets: tuple[SequenceSet, SequenceSet] | None,
) -> tuple[Lines, str]:
    kept = sieve.sift(matches) if sieve else matches
    return place_matches(kept, layouts, sets), counted(len(kept), "given pair")


def _named(sides: list[Side], look: Look, is_one: bool) -> tuple[Side, Side, str]:
    """The sides with their labels, and the title."""
    usual = _usual_labels(sides[0].layout, sides[1].layout, is_one)
    x, y = (
        replace(side, label=own if given is None else str(given))
        for side, own, given in zip(sides, usual, look.labels, strict=True)
    )
    a, b = shorten(x.label, 45) or "A", shorten(y.label, 45) or "B"
    title = f"{a} against {'itself' if is_one and None in look.labels else b}"
    return x, y, title if look.title is None else look.title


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
