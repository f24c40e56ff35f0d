"""Where the records of B lie along A: by alignments of DNA, or else by chains of runs."""

from typing import NamedTuple

import numpy as np

from seqpat.alignment.chaining import link_boxes
from seqpat.alignment.mapping import Blocks
from seqpat.core import DNA, Array, Matches
from seqpat.core.intervals import in_buffer
from seqpat.dotmatrix.cells import Cells

_SHORTEST_ALIGNED = 100  # bases: in the longest record of B, or a stated filter may see more
_REACH, _OPENING = 2000, 5  # cells between two runs of a chain, and a change of diagonal's cost
_RIVAL = 0.01  # what a place counts for, beside a better one for the same symbols


class Places(NamedTuple):
    """Stretches that are alike, in the buffers of A and of B."""

    a_starts: Array
    a_ends: Array
    b_starts: Array
    b_ends: Array
    reverse: Array
    best: Array
    """Whether no other place is better for this part of B."""
    weights: Array

    def take(self, rows: Array) -> "Places":
        return Places(*(column[rows] for column in self))


NOWHERE = Places._make(np.empty(0, kind) for kind in (int, int, int, int, bool, bool, float))


def can_align(cells: Cells) -> bool:
    is_dna = cells.a.alphabet == DNA and cells.genetic_code is None
    return is_dna and min(cells.a.lengths.max(), cells.b.lengths.max()) >= _SHORTEST_ALIGNED


def _weighed(cells: Cells, places: Places) -> Places:
    """On the wanted strands, and counting only as far as they are not masked."""
    in_a, in_b = cells.unmasked(0, *places[:2]), cells.unmasked(1, *places[2:4])
    weights = places.weights * np.minimum(in_a, in_b) * np.where(places.best, 1, _RIVAL)
    return places._replace(weights=weights).take((weights > 0) & cells.wants(places.reverse))


def aligned_places(cells: Cells, blocks: Blocks, *, overlapping: bool = False) -> Places:
    """Contigs compete for a place in A, but `overlapping` records, such as reads, do not."""
    weights = blocks.identical * blocks.identity
    best = _leading(*blocks.in_b, weights) if overlapping else blocks.primary
    return _weighed(cells, Places(*blocks.in_a, *blocks.in_b, blocks.reverse, best, weights))


def chained_places(cells: Cells, runs: Matches, window: int) -> Places:
    """A run weighs its length by its identity squared, so the best copy of a repeat wins."""
    (a_starts, a_ends), (b_starts, b_ends) = (
        in_buffer(cells.a, runs, "a_"),
        in_buffer(cells.b, runs, "b_"),
    )
    reverse, steps = runs["strand"] == "-", np.array(cells.steps)
    # Both positions must rise along a match, and count in cells.
    down = np.where(reverse, cells.lengths[1] - b_ends, b_starts)
    anchors = np.column_stack([a_starts, down, a_ends - a_starts]) // steps[[0, 1, 0]]
    groups = 2 * (runs["a_record"] * len(cells.b) + runs["b_record"]) + reverse
    weights = np.ceil((runs["identical"] / steps.max()) ** 2 / anchors[:, 2])
    # A run hangs over its match by up to a window, and would overlap the next in its chain.
    tips = np.minimum(window, (anchors[:, 2:] - 1) // 2)
    corners = np.hstack([anchors[:, :2] + tips, anchors[:, :2] + anchors[:, 2:] - tips])
    rows, offsets, scores = link_boxes(
        corners, weights, max_gap=_REACH, max_indel=_REACH, opening=_OPENING, groups=groups
    )
    firsts, lasts = rows[offsets[:-1]], rows[offsets[1:] - 1]
    lows, highs = np.where(reverse[firsts], (lasts, firsts), (firsts, lasts))
    spans = a_starts[firsts], a_ends[lasts], b_starts[lows], b_ends[highs]
    best = _leading(*spans[2:], scores)
    return _weighed(cells, Places(*spans, reverse[firsts], best, scores))


def _leading(starts: Array, ends: Array, scores: Array) -> Array:
    """Whether each stretch is the best of those that hold its middle."""
    middles = (starts + ends) // 2
    points, own = np.unique(middles, return_inverse=True)
    winners, spans = np.full(len(points), -1), points.searchsorted([starts, ends]).T.tolist()
    for k in np.argsort(-scores, kind="stable")[::-1].tolist():
        winners[slice(*spans[k])] = k
    return np.asarray(winners[own] == np.arange(len(starts)))
