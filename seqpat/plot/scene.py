"""What there is to show, whether as a figure or as a page."""

from dataclasses import dataclass

from seqpat.core import DNA, Matches
from seqpat.core.previews import counted, shorten
from seqpat.dotmatrix import DotPlot
from seqpat.plot.frame import Side
from seqpat.plot.segments import layouts_of
from seqpat.plot.tracks import Row, Tracks, track_rows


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
    matches: Matches | None,
    dots: bool,
    title: str | None,
) -> Scene:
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
