"""The dot plot as one HTML file that works offline.

Its overview is the figure's own picture. Closer in, it draws stored runs. If those do not all fit,
it keeps a finer picture too, and says on each view that needs more that it is incomplete.
"""

import zlib
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import PROTEIN, Matches
from seqpat.core.previews import counted
from seqpat.core.translation import amino_acids
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.shades import Shades
from seqpat.errors import LimitError, OptionError
from seqpat.genomes import Comparison
from seqpat.plot.canvas import wrong_kind
from seqpat.plot.compare import pair_scene
from seqpat.plot.dots.alignments import PIXELS
from seqpat.plot.dots.colouring import Colouring, as_area
from seqpat.plot.dots.pairs import Lines
from seqpat.plot.dots.scene import GivenMatches, Look, Scene, make_scene
from seqpat.plot.dots.tracks import Tracks
from seqpat.plot.web import layers
from seqpat.plot.web.about import Origin, about
from seqpat.plot.web.markup import document
from seqpat.plot.web.packing import pack

LARGEST_PAGE = 20_000_000  # in bytes: small enough to mail
MOST_RUNS = 500_000
MOST_WINDOWS = 30_000_000  # at under two bits each, they leave room for the letters
_MOST_FEATURES = 50_000  # in a row
_MOST_CHANCE_DOTS = 3e8  # all the runs are listed before the longest are picked
_ZOOMED = 20  # times that a page can be enlarged before its alignments lack detail
_FINER = 3  # times the overview's pixels a side, where runs are left out
_BASE64 = 4 / 3


def _letters(plot: DotPlot) -> bytes:
    """The codes of both inputs, or of the one, and what they mean."""
    code, compared = plot.genetic_code, plot.filter.scoring.alphabet
    sides = [
        {
            "codes": each.codes,
            "symbols": each.alphabet.symbols,
            "complement": each.alphabet.complement_codes.tolist()
            if each.alphabet.complement
            else [],
        }
        for each in plot.cells.sets[: 2 - plot.is_self]
    ]
    codons = PROTEIN.decode(amino_acids(code).ravel()) if code else ""
    unknown = compared.symbols[compared.known :]
    return pack({"sides": sides, "codons": codons, "unknown": unknown}, zlib.Z_HUFFMAN_ONLY)


def _dots(plot: DotPlot, shades: Shades, notes: list[str]) -> tuple[dict[str, Any], bytes]:
    """The filter, the overview and the runs; and a finer picture if runs are missing."""
    dots, finer = Colouring.of(plot, shades), b""
    runs, total = layers.longest_runs(plot, plot.batches(), MOST_RUNS, MOST_WINDOWS)
    if len(runs) < total:
        notes.append(f"the page holds the longest {len(runs):,} of {counted(total, 'run')}")
        fine = plot.shades(*(_FINER * side for side in shades.shape[:0:-1]))
        fine = as_area(fine) if dots.crowded and plot.is_self else fine
        finer = pack(layers.picture(plot, Colouring(fine, dots.scale, dots.crowded)))
    stored = {"filter": layers.filter_of(plot, dots), "picture": layers.picture(plot, dots)}
    return stored | {"runs": layers.runs_of(plot, runs) | {"total": total}}, finer


def _lines(lines: Lines, aligned: bool, notes: list[str]) -> dict[str, Any]:
    if (total := len(lines.ends)) > (most := MOST_RUNS // 2):
        notes.append(f"the page holds the longest {most:,} of {counted(total, 'line')}")
        lines = lines.take(np.sort(np.argsort(-np.ptp(lines.ends[..., 0], axis=1))[:most]))
    stored = layers.lines_of(lines, aligned=aligned, wholes=True)
    return stored | {"total": total, "finest": _ZOOMED}


def _scene(result: DotPlot | Comparison | Matches, look: Look, order: bool) -> Scene:
    if isinstance(result, Comparison):
        if len(result.names) > 2:
            raise OptionError("a page shows two genomes", "compare a pair, or draw a PNG")
        return pair_scene(result, order, look.title, _ZOOMED * PIXELS)
    if order:
        raise OptionError("`order` is for a comparison here; give it to `seqpat.dotplot`")
    if isinstance(result, DotPlot) and result.each:
        raise OptionError("`each` makes pictures, and no page", "write a PDF, or leave it out")
    if isinstance(result, DotPlot) and result.cells is not result.cells.whole:
        cure = "leave it out, and put its text after # in the page's address"
        raise OptionError("`view` is for pictures and tables", cure)
    scene = make_scene(result, look, _ZOOMED * PIXELS)
    if scene.dots and scene.dots.chance_dots() > _MOST_CHANCE_DOTS:
        raise LimitError("this filter passes too many dots for a page; raise it, or draw a PNG")
    return scene.painted(PIXELS, _ZOOMED * PIXELS)


def page(
    result: DotPlot | Comparison | Matches,
    *,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    dots: bool = True,
    triangle: bool = False,
    order: bool = False,
    min_length: int | None = None,
    min_identity: float | None = None,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    origin: Origin | None = None,
) -> str:
    """The text of an interactive page of at most about 20 MB. It holds the sequences' letters.

    `order` is that of a comparison's figure. `origin` goes into the commands that the page offers.
    """
    if not isinstance(result, DotPlot | Comparison | Matches):
        raise wrong_kind("page", "DotPlot, Comparison or Matches", result)
    labels, notes = (x_label, y_label), list[str]()
    look = Look(tracks, features, matches, dots, title, labels, min_length, min_identity)
    scene = _scene(result, look, order)
    plot, content, extras = scene.dots, {"settings": scene.settings}, {}
    if plot and scene.shades:
        own, extras["finer"] = _dots(plot, scene.shades, notes)
        content |= own
    content |= {"lines": scene.lines and _lines(scene.lines, scene.aligned, notes)}  # type: ignore[dict-item]
    asked = result if isinstance(result, DotPlot) else None
    described = about(scene, asked, origin, triangle, _MOST_FEATURES, notes)
    described["options"] |= {"order": True} if order else {}

    stored = {"content": pack(content)}
    room = LARGEST_PAGE / _BASE64 - len(stored["content"]) - len(pack(described))
    if room < -LARGEST_PAGE / 4:
        raise LimitError("this would not fit in a page of about 20 MB", "draw a PNG, or view it")
    if plot:
        fits = sum(plot.cells.lengths[: 2 - plot.is_self]) < 4 * room
        extras["letters"] = _letters(plot) if fits else b""
    for key, packed in extras.items():
        if packed and len(packed) <= room:
            stored[key], room = packed, room - len(packed)
    if plot and "letters" not in stored:
        notes.append("the letters do not fit in the page")
    for note in dict.fromkeys(notes):
        log.warning("%s; `seqpat view` shows all", note)
    return document(scene.title, stored | {"about": pack(described)})
