"""What the page knows from the start: the axes, their tracks, and how the plot was asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from seqpat.core.levels import NEARNESS
from seqpat.core.spelling import CASE
from seqpat.dotmatrix import DotPlot
from seqpat.errors import OptionError
from seqpat.io.matrices import default_matrix
from seqpat.plot.dots.scene import ONE_INPUT, Scene, Side
from seqpat.plot.dots.shading import FAINT_RAMPS, FIRM_RAMPS, HEAT, RAMPS, WIDE_RAMPS, ramp
from seqpat.plot.dots.tracks import Row, features_on, pack
from seqpat.plot.style import length_unit

_LONGEST_LABEL = 100
_RAMPS: dict[str, Mapping[str, tuple[str, ...]]] = {
    "plain": RAMPS,
    "wide": WIDE_RAMPS,
    "faint": FAINT_RAMPS,
    "firm": FIRM_RAMPS,
    "heat": {"+": HEAT, "-": HEAT},
}


@dataclass(frozen=True)
class Origin:
    """For the commands that a page offers: what only the command line knows."""

    sources: list[str]
    where: str
    """A sentence on where to run them."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """By keyword. A list repeats its flag."""

    @classmethod
    def assumed(cls, scene: Scene) -> "Origin":
        """For a plot that was made in Python."""
        if not (scene.x.sequences and scene.y.sequences):
            return cls(
                [], "Run it where the matches are, as matches.paf.", {"matches": "matches.paf"}
            )
        a, b = scene.x.sequences.source or "a", scene.y.sequences.source or "b"
        sources = [f"{a}.fa"] if scene.is_self else [f"{a}.fa", f"{b}{'_2' * (a == b)}.fa"]
        where = f"Run it where you have saved {' and '.join(sources)} with seqpat.write"
        return cls(sources, f"{where}, and add any mask, tracks or matches.")


def _options(scene: Scene, plot: DotPlot | None) -> dict[str, Any]:
    """The keywords that would make this plot again, but for the inputs and the files."""
    options: dict[str, Any] = {"min_length": scene.sieve.length}
    options["min_identity"] = scene.sieve.identity
    if plot is None:
        return options
    cells, request, scoring = plot.cells, plot.request, plot.request.scoring
    is_usual = scoring.name in (default_matrix(scoring.alphabet), NEARNESS)
    return options | {
        "window": request.window,
        "stringency" if scoring.matrix is None else "threshold": request.threshold,
        "matrix": "" if is_usual else scoring.name,
        "fast": request.fast,
        "exact": request.exact,
        "expect": request.expect != 10 and request.expect,
        "seed": request.seed,
        "mask": [mask for mask in cells.masks if isinstance(mask, str)],
        "order": cells.flipped is not None,
        "translate": plot.translated,
        "genetic_code": cells.genetic_code != 1 and cells.genetic_code,
        "strand": cells.strand != "both" and cells.strand,
    }


def _row(side: Side, row: Row, most: int, notes: list[str]) -> dict[str, Any] | None:
    features = features_on(side.layout, row)
    if row.is_graph:
        features = features[np.isfinite(features["score"])]
    if len(features) > most:
        notes.append(f"the track {row.title} is thinned to {most:,} of its features")
        features = features[np.linspace(0, len(features) - 1, most).astype(int)]
    if not len(features):
        return None
    starts, ends = features["start"], features["end"]
    stored = {"title": row.title, "colour": row.colour, "starts": starts, "ends": ends}
    if row.is_graph:
        values = features["score"]
        low, high = values.min(initial=0), values.max(initial=0)
        return stored | {"values": values, "low": low, "high": high}
    lanes = pack(starts, ends)
    lanes = (features["strand"] != "-").astype(int) if lanes is None else lanes
    return stored | {
        "labels": [label[:_LONGEST_LABEL] for label in features["label"]],
        "named": any(features["label"]),
        "strands": "".join(features["strand"]),
        "lanes": lanes.astype(np.uint8),
        "laneCount": lanes.max() + 1,
    }


def _axis(side: Side, step: int, rows: list[Row], most: int, notes: list[str]) -> dict[str, Any]:
    layout, alphabet, sequences = side.layout, side.alphabet, side.sequences
    return {key: getattr(layout, key) for key in ("names", "offsets", "starts", "flipped")} | {
        "label": side.label,
        "units": list(dict.fromkeys(length_unit(alphabet, size) for size in (1, 5000, 10**6))),
        "step": step,
        "wordy": any(len(symbol) > 1 for symbol in alphabet.symbols),
        "spaced": bool(alphabet.separator),
        "cased": bool(sequences and sequences.spelling and CASE in sequences.spelling.marks),
        "rows": [stored for row in rows if (stored := _row(side, row, most, notes))],
    }


def about(
    scene: Scene,
    plot: DotPlot | None,
    origin: Origin | None,
    triangle: bool,
    most_features: int,
    notes: list[str],
) -> dict[str, Any]:
    """`plot` may be one whose dots the scene goes without. What is left out is added to `notes`."""
    if triangle and not scene.is_self:
        raise OptionError(ONE_INPUT)
    origin, steps = origin or Origin.assumed(scene), plot.steps if plot else (1, 1)
    sides = zip((scene.x, scene.y), steps, strict=True)
    options = _options(scene, plot) | dict(origin.options)
    has_strands = any(side.alphabet.complement for side in (scene.x, scene.y))
    strand = plot.cells.strand if plot else "both"
    return {
        "title": scene.title,
        "isSelf": scene.is_self,
        "triangle": triangle,
        "axes": [_axis(side, step, scene.rows, most_features, notes) for side, step in sides],
        "strands": {"forward": [0], "reverse": [1]}.get(strand, [0, 1]) if has_strands else [0],
        "ramps": {name: np.stack([ramp(each[s]) for s in "+-"]) for name, each in _RAMPS.items()},
        "sources": origin.sources,
        "where": origin.where,
        "options": {key: value for key, value in options.items() if value},
        "notes": notes,
    }
