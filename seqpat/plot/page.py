"""The dot plot as one self-contained HTML page. The page draws stored runs; it matches nothing."""

import base64
import html
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from seqpat.compute import log
from seqpat.core import PROTEIN, Array, Matches, SequenceSet
from seqpat.core.intervals import in_buffer
from seqpat.core.origins import crosses
from seqpat.core.previews import counted
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.views import amino_acids
from seqpat.errors import LimitError, OptionError
from seqpat.plot.canvas import wrong_kind
from seqpat.plot.dots.alignments import PIXELS
from seqpat.plot.dots.scene import GivenMatches, Look, Scene, Side, make_scene
from seqpat.plot.dots.shading import FAINT_RAMPS, FIRM_RAMPS, RAMPS, Scale, ramp
from seqpat.plot.dots.tracks import Row, Tracks, features_on, pack
from seqpat.plot.style import length_unit

LARGEST_PAGE = 20_000_000  # in bytes: small enough to mail
MOST_RUNS = 500_000  # at 22 bytes each before packing, they leave room for the letters
_MOST_FEATURES = 50_000  # in a row
_MOST_CHANCE_DOTS = 3e8  # all the runs are listed before the longest are picked
_ZOOMED = 20  # times that a page can be enlarged before its alignments lack detail
_SCRIPTS = ("data", "axis", "dots", "margins", "exports", "main")
_BOX = [(key, "<u4") for key in ("x", "y", "width", "height")]
_RUN = np.dtype([*_BOX, ("score", "<f4"), ("flags", "u1"), ("shade", "<f4")])


def _packed(data: bytes, strategy: int = zlib.Z_DEFAULT_STRATEGY) -> str:
    packer = zlib.compressobj(1, strategy=strategy)
    return base64.b64encode(packer.compress(data) + packer.flush()).decode()


def _boxes(low: Array, high: Array, scores: Array, flags: Array, shades: Array) -> Array:
    runs = np.empty(len(scores), _RUN)
    (runs["x"], runs["y"]), (runs["width"], runs["height"]) = low.T, (high - low).T
    runs["score"], runs["flags"], runs["shade"] = scores, flags, shades
    return runs[np.flatnonzero((high > low).all(1))]


def _in_laps(sequences: SequenceSet, runs: Matches, side: str) -> Array:
    """Whether each run ends where it began, on a circle."""
    records, sizes = runs[f"{side}record"], runs[f"{side}end"] - runs[f"{side}start"]
    return np.asarray(sequences.circular[records] & (sizes % sequences.lengths[records] == 0))


def _own_runs(plot: DotPlot) -> Iterator[Array]:
    for runs in plot.batches():
        low, high = np.stack([in_buffer(plot.a, runs, "a_"), in_buffer(plot.b, runs, "b_")], -1)
        flags = (runs["strand"] == "-") + 2 * (runs.get("a_frame", 1) < 0)
        flags += 4 * (crosses(runs, "a_") | crosses(runs, "b_"))
        if plot.cells.has_circles:
            flags += 8 * (_in_laps(plot.a, runs, "a_") & _in_laps(plot.b, runs, "b_"))
        shades = runs["score"] if plot.is_self else plot.shades_of(runs)
        yield _boxes(low, high, runs["score"], flags, shades)


def _given_runs(scene: Scene) -> Iterator[Array]:
    if lines := scene.lines:
        yield _boxes(
            lines.ends.min(1), lines.ends.max(1), lines.shades, lines.reverse, lines.shades
        )


def _longest(batches: Iterable[Array], notes: list[str], noun: str, most: int) -> Array:
    """The `most` longest runs, by rising score."""
    kept, total = [np.empty(0, _RUN)], 0

    def trimmed() -> Array:
        runs = np.concatenate(kept)
        return runs[np.sort(np.lexsort((runs["score"], runs["width"]))[-most:])]

    for runs in batches:
        kept.append(runs)
        total += len(runs)
        if sum(map(len, kept)) > 4 * most:
            kept = [trimmed()]
    if total > most:
        notes.append(f"the page holds the longest {most:,} of {counted(total, noun)}")
    runs = trimmed()
    return runs[np.argsort(runs["score"], kind="stable")]


def _columns(runs: Array, scale: Scale) -> str:
    columns = [*(runs[key] for key in (_RUN.names or ())[:-1]), scale.levels(runs["shade"])]
    return _packed(b"".join(column.tobytes() for column in columns))


def _row(side: Side, row: Row, notes: list[str]) -> dict[str, Any] | None:
    features = features_on(side.layout, row)
    if row.is_graph:
        features = features[np.isfinite(features["score"])]
    if len(features) > _MOST_FEATURES:
        notes.append(f"the track {row.title} is thinned to {_MOST_FEATURES:,} of its features")
        features = features[np.linspace(0, len(features) - 1, _MOST_FEATURES).astype(int)]
    if not len(features):
        return None
    starts, ends = features["start"], features["end"]
    stored = {"title": row.title, "colour": row.colour, "starts": starts, "ends": ends}
    if row.is_graph:
        values = features["score"]
        return stored | {
            "values": values,
            "low": values.min(initial=0),
            "high": values.max(initial=0),
        }
    lanes = pack(starts, ends)
    lanes = (features["strand"] != "-").astype(int) if lanes is None else lanes
    return stored | {
        "labels": [label[:100] for label in features["label"]],
        "named": any(features["label"]),
        "strands": "".join(features["strand"]),
        "lanes": lanes,
        "laneCount": lanes.max() + 1,
    }


def _axis(scene: Scene, side: Side, step: int, source: str, notes: list[str]) -> dict[str, Any]:
    layout, alphabet = side.layout, side.alphabet
    return {
        **{
            key: getattr(layout, key)
            for key in ("names", "offsets", "starts", "parent_lengths", "rotations")
        },
        "label": side.label,
        "flipped": layout.flipped.astype(int),
        "units": list(dict.fromkeys(length_unit(alphabet, size) for size in (1, 5000, 10**6))),
        "step": step,
        "source": source,
        "rows": [stored for row in scene.rows if (stored := _row(side, row, notes))],
    }


def _letters(plot: DotPlot, room: int) -> tuple[list[str], list[dict[str, Any]]] | None:
    """The codes of both inputs, or of the one, and what they mean; None if they do not fit."""
    sets = [plot.a] if plot.is_self else [plot.a, plot.b]
    if sum(len(s.codes) for s in sets) > 4 * room:
        return None
    codes = [
        _packed(s.codes.astype(s.codes.dtype.newbyteorder("<")).tobytes(), zlib.Z_HUFFMAN_ONLY)
        for s in sets
    ]
    alphabets: list[dict[str, Any]] = [
        {
            "symbols": alphabet.symbols,
            "complement": alphabet.complement_codes if alphabet.complement else [],
        }
        for alphabet in (plot.a.alphabet, plot.b.alphabet)
    ]
    return (codes, alphabets) if sum(map(len, codes)) + len(_json(alphabets)) <= room else None


def _json(value: object) -> str:
    return _packed(json.dumps(value, separators=(",", ":"), default=lambda v: v.tolist()).encode())


def _scale(scene: Scene, scores: Array) -> Scale:
    plot, named = scene.dots, scene.lines and scene.lines.by_identity
    lowest, full = (float(np.floor(scores.min())) if len(scores) else 0), 100 if named else None
    if plot:
        lowest = plot.filter.cut / plot.filter.scoring.scale
        full = plot.window if plot.filter.by_identity else None
    scale = Scale.fitted(scores, lowest, full, even=len(scores) > 100_000)
    scale = Scale.of_identities(scores) if named and not plot else scale
    return scale if plot and plot.is_self else scale.finer_near_full()


def _controls(scene: Scene, scale: Scale) -> dict[str, Any]:
    """The slider and the legend, for the runs that are shaded."""
    plot, named, full = scene.dots, scene.lines and scene.lines.by_identity, scale.full
    lowest, grain, name = scale.stops[0], 1.0, "Least " + ("% identity" if named else "score")
    if scene.lines and len(scene.lines.shades) and not plot:
        lowest = np.floor(scene.lines.shades.min())
    if plot:
        grain, name = 1 / plot.filter.scoring.scale, "Stringency" if full else "Threshold"
    ramps = RAMPS if not scene.aligned else FAINT_RAMPS if plot else FIRM_RAMPS
    return {
        "slider": {"min": lowest, "max": float(np.ceil(scale.stops[-1])), "step": grain},
        "cutName": name,
        "givenName": "Alignments" if scene.aligned else "Given pairs",
        "givenScore": "% identity" if named else "score",
        "ramps": [ramp(colours) for colours in ramps.values()],
        "legend": [(at, text + "%" * bool(full and at == 1)) for at, text in scale.ticks()],
        "strands": ["+-".index(strand) for strand in (plot.strands if plot else "+-")],
    }


def _filter(plot: DotPlot | None) -> dict[str, Any]:
    if plot is None:
        return {"window": 0}
    alphabet, code = plot.filter.scoring.alphabet, plot.genetic_code
    return {
        "window": plot.window,
        "byIdentity": plot.filter.by_identity,
        "sampled": plot.sampled,
        "unknown": alphabet.symbols[alphabet.known :],
        "spaced": int(bool(alphabet.separator)),
        "codons": PROTEIN.decode(amino_acids(code).ravel()) if code else "",
    }


def page(
    result: DotPlot | Matches,
    *,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    dots: bool = True,
    min_length: int | None = None,
    min_identity: float | None = None,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    sources: Sequence[str] | None = None,
    flags: Sequence[str] = (),
) -> str:
    """The text of an interactive page of at most about 20 MB. It holds the sequences' letters.

    `sources` and `flags` go into the command that the page shows for plotting a view again.
    """
    if not isinstance(result, DotPlot | Matches):
        raise wrong_kind("page", "DotPlot or Matches", result)
    if isinstance(result, DotPlot) and result.each:
        raise OptionError("`each` makes pictures, and no page", "write a PDF, or leave it out")
    if isinstance(result, DotPlot) and max(result.cells.lengths) >> 32:
        raise LimitError("an axis of a page holds up to 4,294,967,295 symbols", "draw a PNG")
    labels = x_label, y_label
    look = Look(tracks, features, matches, dots, title, labels, min_length, min_identity)
    scene = make_scene(result, look, _ZOOMED * PIXELS).with_alignments(_ZOOMED * PIXELS)
    plot, notes = scene.dots, list[str]()
    if plot and plot.chance_dots() > _MOST_CHANCE_DOTS:
        raise LimitError("this filter passes too many dots for a page; raise it, or draw a PNG")
    most = MOST_RUNS // (2 if plot and scene.lines else 1)
    runs = _longest(_own_runs(plot) if plot else (), notes, "run", most)
    given = _longest(_given_runs(scene), notes, "given pair", most)
    scale = _scale(scene, (runs if plot else given)["shade"])
    stored: dict[str, Any] = {"runs": _columns(runs, scale), "given": _columns(given, scale)}
    stored["letters"] = []

    if sources is None:
        sources = [
            f"{s.sequences.source or n}.fa" if s.sequences else ""
            for s, n in ((scene.x, "a"), (scene.y, "b"))
        ]
    sides = zip((scene.x, scene.y), plot.steps if plot else (1, 1), sources, strict=True)
    axes = [_axis(scene, side, step, source, notes) for side, step, source in sides]
    room = LARGEST_PAGE - len(stored["runs"]) - len(stored["given"]) - len(_json(axes))
    if room < 0:
        raise LimitError("the names and tracks alone would pass the page's 20 MB; draw a PNG")
    if plot and (letters := _letters(plot, room)):
        stored["letters"] = letters[0]
        axes = [axis | alphabet for axis, alphabet in zip(axes, letters[1], strict=True)]
    elif plot:
        notes.append("the letters do not fit in the page; plot a region to see them")

    for note in (notes := list(dict.fromkeys(notes))):
        log.warning("%s", note)
    about = {
        "title": scene.title,
        "settings": scene.settings,
        "isSelf": scene.is_self,
        "axes": axes,
        "notes": "\n".join(f"{note[0].upper()}{note[1:]}." for note in notes),
        "flags": [*flags, *["--fast"] * bool(plot and plot.sampled)],
        "typed": "--text" in flags,
    }
    stored["about"] = _json(about | _filter(plot) | _controls(scene, scale))
    return _filled(scene.title, stored)


def _filled(title: str, stored: dict[str, Any]) -> str:
    assets = files("seqpat.plot") / "assets"
    return Template((assets / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style=(assets / "page.css").read_text("utf-8"),
        script="\n".join((assets / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        data=json.dumps(stored),
    )
