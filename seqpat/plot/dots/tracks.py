"""Annotations beside an axis: a row for each kind of feature, and a graph for scores."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Matches, Regions
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.core.layout import WHOLE_RECORDS, Layout
from seqpat.core.previews import shorten
from seqpat.io.files import stem
from seqpat.io.placement import share_out
from seqpat.io.tracks import read_track, sides_on
from seqpat.plot.dots.margins import Label, Margin, boxes, text_inches
from seqpat.plot.style import BROWN, GREEN, ORANGE, PINK, PURPLE, SKY

Track: TypeAlias = Regions | Matches | os.PathLike[str]
Tracks: TypeAlias = Track | Iterable[Track] | Mapping[str, Track]

_COLOURS = (GREEN, PURPLE, ORANGE, PINK, SKY, BROWN)  # not the blue and red of the dots
_FIRST = ("gene", "CDS", "repeat_region", "mobile_element", "rRNA", "tRNA", "DOMAIN", "REPEAT")
_PARTS_OF_GENES = (
    *("mRNA", "transcript", "exon", "intron", "prim_transcript", "precursor_RNA"),
    *("five_prime_UTR", "three_prime_UTR", "5'UTR", "3'UTR", "UTR", "start_codon", "stop_codon"),
)
_NOTES = (
    *("variation", "old_sequence", "misc_difference", "unsure", "conflict"),
    *("CONFLICT", "VARIANT"),
)
_MOST_ROWS, _MOST_OWN_ROWS, _MOST_LANES = 5, 3, 3  # more would crowd out the dots
_MOST_PER_INCH = 60  # features that can be told apart
_LANE, _GRAPH = 0.07, 0.3  # inches


@dataclass(frozen=True, eq=False)
class Row:
    """Features of one kind, or the scores of a graph, in the coordinates of their records."""

    title: str
    colour: str
    regions: Mapping[Layout, Regions]
    """Those of each axis."""

    def moved(self, old: tuple[Layout, Layout], new: tuple[Layout, Layout]) -> "Row":
        """Onto axes that show parts of those which it was made for."""
        axes = zip(old, new, strict=True)
        return replace(
            self, regions={to: self.regions[on] for on, to in axes if on in self.regions}
        )

    @property
    def is_graph(self) -> bool:
        return list(next(iter(self.regions.values())).columns) == ["name", "start", "end", "score"]


def _kinds(regions: Mapping[Layout, Regions], own: bool) -> dict[str, list[str]]:
    """The types in each row. Those that only repeat a gene or a whole record say nothing new."""
    placed = (layout.place(rows)["type"].tolist() for layout, rows in regions.items())
    counts, records = Counter(chain(*placed)), sum(len(layout.names) for layout in regions)
    dull = {kind for kind in WHOLE_RECORDS if counts[kind] <= records and len(counts) > 1 - own}
    dull |= set(_PARTS_OF_GENES if "gene" in counts and "CDS" in counts else ())
    dull |= {*_NOTES, *(_PARTS_OF_GENES if "CDS" in counts else ())} if own else set()
    kinds = [kind for kind, _ in counts.most_common() if kind not in dull]
    kinds.sort(key=lambda kind: _FIRST.index(kind) if kind in _FIRST else len(_FIRST))
    if own or len(kinds) <= _MOST_ROWS:
        return {kind: [kind] for kind in kinds[: _MOST_OWN_ROWS if own else None]}
    return {kind: [kind] for kind in kinds[: _MOST_ROWS - 1]} | {"others": kinds[_MOST_ROWS - 1 :]}


def _titled(tracks: Tracks) -> list[tuple[str, Regions | Matches]]:
    """A track without a title takes its file's stem, unless another has that, or else a number."""
    if not isinstance(tracks, Mapping):
        listed = (
            [tracks] if isinstance(tracks, Regions | Matches | str | os.PathLike) else list(tracks)
        )
        stems = ["" if isinstance(track, Regions | Matches) else stem(track) for track in listed]
        titles = (s if s and stems.count(s) == 1 else f"track {k}" for k, s in enumerate(stems, 1))
        tracks = dict(zip(titles, listed, strict=True))
    return [
        (k, v if isinstance(v, Regions | Matches) else read_track(v)) for k, v in tracks.items()
    ]


def track_rows(
    tracks: Tracks, own: Iterable[Regions | None], layouts: tuple[Layout, Layout]
) -> list[Row]:
    """The rows for each input's own features on its axis, then for the user's tracks."""
    sources = [("", {on: rows for on, rows in zip(layouts, own, strict=False) if rows})]
    for title, regions in _titled(tracks):
        if not len(regions):
            log.warning("the track %s holds no regions", title)
        if isinstance(regions, Matches):
            shares = sides_on(regions, layouts, f"the track {title}")
        else:
            shares = list(share_out(regions, layouts, f"the track {title}", title))
        sources.append(
            (title, {on: rows for on, rows in zip(layouts, shares, strict=True) if rows})
        )
    groups = []
    for title, axes in sources:
        if all("type" in rows for rows in axes.values()):
            groups += [
                (name, {on: rows[np.isin(rows["type"], kinds)] for on, rows in axes.items()})
                for name, kinds in _kinds(axes, own=not title).items()
            ]
        else:
            groups.append((title, axes))
    colours = {title: _COLOURS[k % len(_COLOURS)] for k, title in enumerate(dict(groups))}
    return [Row(title, colours[title], regions) for title, regions in groups]


def features_on(layout: Layout, row: Row) -> Regions:
    """The row's features on an axis, by start and without doubles, each with a `label`."""
    placed = layout.place(row.regions.get(layout, next(iter(row.regions.values()))[:0]))
    keys = ("label", "state", "pattern", "motif", "family", "consensus", "phrase")
    labels = next((placed[key] for key in keys if key in placed), placed.get("label", ""))
    placed = placed.with_columns(label=np.array(list(map(str, labels.tolist())), object))
    spans = np.column_stack([placed["start"], -placed["end"], placed["strand"] == "-"])
    return placed[np.unique(spans, axis=0, return_index=True)[1]]


def pack(starts: Array, ends: Array) -> Array | None:
    """A lane for each interval, taken by start, so that none overlap; None if lanes run out."""
    free, lanes = [-np.inf] * _MOST_LANES, []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        lane = next((k for k, since in enumerate(free) if since <= start), None)
        if lane is None:
            return None
        free[lane] = end
        lanes.append(lane)
    return np.array(lanes, int)


def _add_features(margin: Margin, features: Regions, colour: str) -> None:
    starts, strand, base = features["start"], features["strand"], margin.depth
    ends = np.maximum(features["end"], starts + 0.005 * margin.per_inch)
    sparse = len(features) < _MOST_PER_INCH * margin.inches
    lanes = pack(starts, features["end"]) if sparse else None
    if lanes is None:  # too crowded to tell apart: what each strand covers
        sides = [chosen for chosen in (strand == "-", strand != "-") if chosen.any()]
        for lane, chosen in enumerate(sides):
            low = base + lane * _LANE
            covered = boxes(*merged(starts[chosen], ends[chosen]), low, low + 0.8 * _LANE)
            margin.shapes.append((covered, colour))
        margin.depth += len(sides) * _LANE
        return
    head = np.minimum((ends - starts) * 0.6, 0.035 * margin.per_inch)
    left, right = starts + head * (strand == "-"), ends - head * (strand == "+")
    xs = np.column_stack([starts, left, right, ends, right, left])
    ys = base + (lanes[:, None] + np.array([0.4, 0, 0, 0.4, 0.8, 0.8])) * _LANE
    margin.shapes.append((np.stack([xs, ys], -1), colour))
    margin.depth += (lanes.max() + 1) * _LANE


def _add_graph(margin: Margin, scores: Regions, colour: str) -> str:
    """Each column of the picture shows the extremes in it. Returns the range."""
    scores, columns = scores[np.isfinite(scores["score"])], round(200 * margin.inches)
    width = margin.layout.length / columns
    firsts = np.minimum(scores["start"] // width, columns - 1).astype(int)
    counts = np.clip(np.ceil(scores["end"] / width) - firsts, 1, columns - firsts).astype(int)
    rows, steps = ragged_indices(counts)
    lows, highs = np.zeros((2, columns))
    np.minimum.at(lows, firsts[rows] + steps, scores["score"][rows])
    np.maximum.at(highs, firsts[rows] + steps, scores["score"][rows])
    edges = np.repeat(np.arange(columns + 1) * width, 2)[1:-1]
    heights = np.append(np.repeat(highs, 2), np.repeat(lows, 2)[::-1]) - lows.min()
    heights /= heights.max() or 1
    ys = margin.depth + _GRAPH * (1 - heights if margin.side == "bottom" else heights)
    margin.shapes.append((np.column_stack([np.append(edges, edges[::-1]), ys])[None], colour))
    margin.depth += _GRAPH
    return f"{lows.min():.3g} to {highs.max():.3g}"


def add_rows(margin: Margin, rows: list[Row], title_inches: float) -> None:
    """Stack the rows that have something on this axis, each with its title before it."""
    named: set[str] = set()
    for row in rows:
        if not len(features := features_on(margin.layout, row)):
            continue
        margin.depth += 0.09 if margin.depth else 0.04
        base, titles = margin.depth, [row.title]
        if row.is_graph:
            titles.insert(0, _add_graph(margin, features, row.colour))
        else:
            _add_features(margin, features, row.colour)
        for k, title in enumerate(titles):
            length = next(
                n for n in range(30, 0, -1) if text_inches(shorten(title, n)) < title_inches
            )
            offset = base + (margin.depth - base) * (k + 0.5) / len(titles)
            start, text = -0.06 * margin.per_inch, shorten(title, length)
            margin.texts.append(Label(start, offset, text, row.colour, "before"))
        if not row.is_graph and len(features) < _MOST_PER_INCH * margin.inches:
            # A name is given once: the CDS under a gene, or its next exon, would only repeat it.
            labels, lengths = features["label"], features["end"] - features["start"]
            ranking = np.argsort(-lengths, kind="stable")
            fresh = np.array([label not in named for label in labels[ranking]])
            margin.label(labels, (features["start"] + features["end"]) / 2, ranking[fresh])
            named.update(labels)
