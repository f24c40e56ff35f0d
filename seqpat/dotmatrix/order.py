"""Sort and orient the contigs of a draft along a reference, by the runs that they share."""

from dataclasses import replace

import numpy as np

from seqpat.core import Array, Sequence, SequenceSet
from seqpat.dotmatrix.result import DotPlot

_SLACK = 2000  # the least distance between two places that count as different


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
        grain = np.maximum(b.lengths[contig] // 16, 1)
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


def order_contigs(plot: DotPlot) -> tuple[SequenceSet, Array, int]:
    """B in its new order, which of those records were flipped, and how many found a place.

    Contigs without a run follow the others, as they were.
    """
    draft, (oriented, middles, weights) = plot.b, _votes(plot)
    contigs = oriented // 2
    reach = np.maximum(draft.lengths[contigs] // 4, _SLACK)
    line = oriented * (len(plot.a.codes) + 4 * int(reach.max(initial=0))) + middles
    sums = np.concatenate([[0], np.cumsum(weights)])
    support = (
        sums[np.searchsorted(line, line + reach, "right")]
        - sums[np.searchsorted(line, line - reach)]
    )
    ranked = np.lexsort((-weights, -support.round(3), contigs))
    placed, firsts = np.unique(contigs[ranked], return_index=True)
    place, flip = np.full(len(draft), np.inf), np.zeros(len(draft), bool)
    place[placed], flip[placed] = middles[ranked[firsts]], oriented[ranked[firsts]] % 2
    order = np.argsort(place, kind="stable")
    records = (_flipped(draft[k]) if flip[k] else draft[k] for k in order.tolist())
    return draft.with_records(records), flip[order], len(placed)
