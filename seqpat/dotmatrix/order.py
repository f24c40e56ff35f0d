"""Sort and orient the contigs of a draft along a reference, by the runs that they share."""

from dataclasses import replace

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Sequence
from seqpat.core.previews import counted
from seqpat.dotmatrix.result import DotPlot

_GRAINS, _REACHES, _SLACK = 16, 4, 2000
"""Votes are rounded to 1/16 of their contig. They agree within 1/4 of it, or so many symbols."""


def _votes(plot: DotPlot) -> tuple[Array, Array, Array]:
    """Each run votes for where its contig's middle lies, and which way it points.

    A vote weighs the run's length by its identity squared, so the best copy of a repeat wins.
    Votes for nearly the same place are added up as they come, to keep memory bounded.
    """
    a, b = plot.layouts
    keys = np.empty((0, 2), np.int64)
    weights: Array = np.empty(0)
    for runs in plot.batches():
        contig, reverse = runs["b_record"], runs["strand"] == "-"
        in_a = a.positions(runs["a_record"], (runs["a_start"] + runs["a_end"]) // 2)
        in_b = b.positions(contig, (runs["b_start"] + runs["b_end"]) // 2) - b.offsets[contig]
        to_middle = (b.lengths[contig] // 2 - in_b) * np.where(reverse, -1, 1)
        # A contig that overhangs a record's end still belongs to that record.
        middle = np.clip(
            in_a + to_middle, a.offsets[runs["a_record"]], a.offsets[runs["a_record"] + 1]
        )
        grain = np.maximum(b.lengths[contig] // _GRAINS, 1)
        votes = np.column_stack([2 * contig + reverse, middle // grain * grain + grain // 2])
        keys, slots = np.unique(np.concatenate([keys, votes]), axis=0, return_inverse=True)
        weight = runs["identical"] ** 2.0 / np.maximum(runs["a_end"] - runs["a_start"], 1)
        weights = np.bincount(slots.ravel(), np.concatenate([weights, weight]), len(keys))
    return keys[:, 0], keys[:, 1], weights


def _flipped(record: Sequence) -> Sequence:
    return replace(
        record.reverse_complement(),
        description=f"{record.description} flipped=true".strip(),
        offset=record.parent_length - record.offset - len(record),
        parent_length=record.parent_length,
    )


def _elected(plot: DotPlot) -> tuple[Array, Array]:
    """Each contig's place with the most votes near it, or infinity, and whether it is flipped."""
    oriented, middles, weights = _votes(plot)
    contigs = oriented // 2
    reach = np.maximum(plot.b.lengths[contigs] // _REACHES, _SLACK)
    # Each contig and orientation lies far from the next on one line, so one search serves all.
    line = oriented * (len(plot.a.codes) + 4 * int(reach.max(initial=0))) + middles
    sums = np.append(0, np.cumsum(weights))
    low, high = np.searchsorted(line, line - reach), np.searchsorted(line, line + reach, "right")
    ranked = np.lexsort((-weights, -(sums[high] - sums[low]).round(3), contigs))
    placed, firsts = np.unique(contigs[ranked], return_index=True)
    places, flips = np.full(len(plot.b), np.inf), np.zeros(len(plot.b), bool)
    places[placed], flips[placed] = middles[ranked[firsts]], oriented[ranked[firsts]] % 2
    return places, flips


def order_contigs(plot: DotPlot) -> DotPlot:
    """The plot with B in its new order. Contigs without a run follow the others, as they were."""
    draft, (places, flips) = plot.b, _elected(plot)
    placed = f"{np.isfinite(places).sum():,} of {counted(len(draft), 'contig')}"
    log.info("placed %s, and flipped %s", placed, f"{flips.sum():,}")
    order = np.argsort(places, kind="stable")
    records = (_flipped(draft[k]) if flips[k] else draft[k] for k in order.tolist())
    cells = replace(plot.cells, b=draft.with_records(records), flipped=flips[order])
    return replace(plot, cells=cells)
