"""One hit for each stretch of a record."""

from itertools import starmap

import numpy as np

from seqpat.alignment import Aligned, Alignments
from seqpat.alignment.scheme import ONLY_A, ONLY_B
from seqpat.core import Array
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.core.intervals import merged

_SHARED, _SHARED_PART = 10, 0.25
"""Neighbours may share so many symbols at their uncertain ends, up to this part of the weaker."""
_NESTED = 30  # an insertion so long may hold a hit of its own


def _blocks(paths: Aligned, step: int, backwards: Array) -> tuple[Array, Array, Array]:
    """The parts of B between long insertions: their rows, and their spans within each hit."""
    kinds, sizes = paths.runs & 3, paths.runs >> 2
    rows, _ = ragged_indices(np.diff(paths.run_offsets))
    places = offsets_of(sizes * (kinds != ONLY_A))
    gaps = np.flatnonzero((kinds == ONLY_B) & (sizes >= _NESTED))
    firsts = np.sort(np.append(paths.run_offsets[:-1], gaps + 1))
    lasts, rows = np.sort(np.append(paths.run_offsets[1:], gaps)), rows[firsts]
    starts, ends = (places[runs] - places[paths.run_offsets[rows]] for runs in (firsts, lasts))
    lengths = (paths.b_end - paths.b_start)[rows]
    spans = np.where(backwards[rows], (lengths - ends, lengths - starts), (starts, ends))
    return rows, step * spans[0], step * spans[1]


def unbeaten(
    paths: Aligned, order: Array, groups: Array, starts: Array, laps: Array, codons: Array | None
) -> Array:
    """Whether each hit is kept, when in this order each takes its stretch of B if that is free.

    Hits of one group compete. `starts` are in the record, and `laps` its length or more: a hit
    goes on from there at 0. If B was translated, `codons` flags the hits on its reverse strand.
    """
    step = 1 if codons is None else 3
    rows, lows, highs = _blocks(
        paths, step, np.zeros(len(paths), bool) if codons is None else codons
    )
    lows, highs, lap = starts[rows] + lows, starts[rows] + highs, laps[rows]
    spans = np.array([[np.minimum(e, lap), (e - lap).clip(0, lap)] for e in (lows, highs)])
    spans += np.unique(groups, return_inverse=True)[1][rows] * (laps.max(initial=0) + 1)
    real = (spans[0] < spans[1]).T.ravel()
    rows, (lows, highs) = rows.repeat(2)[real], spans.transpose(0, 2, 1).reshape(2, -1)[:, real]

    clusters = merged(lows, highs)[0].searchsorted(lows, "right")
    contested = np.bincount(rows, np.bincount(clusters)[clusters] > 1, len(paths)) > 0
    allowed = np.minimum(_SHARED * step, _SHARED_PART * np.bincount(rows, highs - lows, len(paths)))
    edges = np.unique([lows, highs])
    cuts = list(starmap(slice, edges.searchsorted(np.column_stack([lows, highs])).tolist()))
    firsts, widths = rows.searchsorted(np.arange(len(paths) + 1)).tolist(), np.diff(edges)
    kept, taken = ~contested, np.zeros_like(widths)
    for row in order[contested[order]].tolist():
        own = cuts[firsts[row] : firsts[row + 1]]
        if sum(taken[cut].sum() for cut in own) <= allowed[row]:
            kept[row] = True
            for cut in own:
                taken[cut] = widths[cut]
    return kept


def best_of(found: Alignments, side: str) -> Array:
    """Whether each hit has more bits than all that want its stretch of side `a` or `b`."""
    table, paths = found.matches, found.aligned
    if side == "a":
        paths = paths.turned(found.reverse, found.a.lengths[found.a_records], 0).swapped()
    places = (table[f"{side}_{key}"] for key in ("record", "start", "parent_length"))
    records, starts, laps = places
    order = np.lexsort((table["evalue"], -table["bits"]))
    return unbeaten(paths, order, records, starts, laps, found.codons and found.codons.reverse)
