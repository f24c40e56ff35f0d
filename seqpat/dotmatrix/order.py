"""Sort, orient and rotate the records of a draft, so that they follow a reference."""

from dataclasses import replace

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Sequence, SequenceSet
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.places import Places

COMPLETE = 0.8  # of a chromosome, from which a record may be the whole circle
_ALIGNED = 0.2  # the share of a circle that must align
_STRAY, _LONGEST_STRAY = 0.002, 2000  # a shorter place, as a share and in symbols, may be a repeat
_SEAM = 0.05  # the share of the reference that may lie between the two ends of a whole circle


def _elected(cells: Cells, places: Places) -> dict[int, Places]:
    """For each contig, the places on the record and strand that most of it matches, along A."""
    contigs = cells.b.records_at(places.b_starts)
    keys = 2 * (contigs * len(cells.a) + cells.a.records_at(places.a_starts)) + places.reverse
    order = np.lexsort((places.a_starts, keys))
    groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else []
    groups.sort(key=lambda rows: places.weights[rows].sum())
    heaviest = {int(contigs[rows[0]]): rows for rows in groups}
    return {contig: places.take(rows) for contig, rows in heaviest.items()}


def weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    sums = np.cumsum(weights[order])
    return float(values[order[sums.searchsorted(sums[-1] / 2)]])


def _cut(a: SequenceSet, b: SequenceSet, contig: int, places: Places) -> int:
    """Where a circle must be opened to start as its reference does; zero for any other record."""
    record = int(a.records_at(places.a_starts[0]))
    length, whole = int(b.lengths[contig]), int(a.lengths[record])
    complete = min(length, whole) >= COMPLETE * max(length, whole)
    if length < b.parent_lengths[contig] or not (b.circular[contig] or complete):
        return 0
    a_starts, a_ends = np.array(places[:2]) - a.offsets[record]
    spans = np.array(places[2:4]) - b.offsets[contig]
    starts, ends = length - spans[::-1] if places.reverse[0] else spans  # on A's strand
    at_a_tip = np.minimum(starts, length - ends) + np.minimum(a_starts, whole - a_ends) == 0
    sure = places.best & (at_a_tip | (ends - starts >= min(_STRAY * length, _LONGEST_STRAY)))
    a_starts, a_ends, starts, ends = (each[sure] for each in (a_starts, a_ends, starts, ends))
    if (ends - starts).sum() < _ALIGNED * min(length, whole):
        return 0
    # Its end must lead on to its start in A, and the end of A to the start of A in it.
    head, tail, last = starts.argmin(), ends.argmax(), a_ends.argmax()
    seams = a_starts[head] - a_ends[tail], starts[0] - ends[last]
    wraps = a_starts[head] > a_starts[tail] and max(map(abs, seams)) <= _SEAM * whole
    if not (b.circular[contig] or wraps):
        return 0
    unaligned = ((starts[0] - ends) % length).min()
    cut = starts[0] - min(a_starts[0], unaligned)
    return int((-cut if places.reverse[0] else cut) % length)


def _rotated(record: Sequence, cut: int) -> Sequence:
    halves = SequenceSet.of([record[cut:], record[:cut]])
    description = f"{record.description} rotated={cut}".strip()
    return replace(record, codes=halves.codes, spelling=halves.spelling, description=description)


def _flipped(record: Sequence) -> Sequence:
    return replace(
        record.reverse_complement(),
        description=f"{record.description} flipped=true".strip(),
        offset=record.parent_length - record.offset - len(record),
        parent_length=record.parent_length,
    )


def order_contigs(cells: Cells, places: Places) -> tuple[Cells, Array]:
    """With B in its new order, and that order. Contigs without a place go last, as they were."""
    draft, elected = cells.b, _elected(cells, places)
    middles, flips = np.full(len(draft), np.inf), np.zeros(len(draft), bool)
    cuts: Array = np.zeros(len(draft), np.int64)
    for k, own in elected.items():
        middles[k] = weighted_median((own.a_starts + own.a_ends) / 2, own.weights)
        flips[k] = own.reverse[0] and bool(draft.alphabet.complement)
        if draft.alphabet == cells.a.alphabet and (draft.circular[k] or draft.alphabet.complement):
            cuts[k] = _cut(cells.a, draft, k, own)
    placed = f"{len(elected):,} of {counted(len(draft), 'contig')}"
    log.info("placed %s, and flipped %s", placed, f"{flips.sum():,}")
    if cuts.any():
        log.info("rotated %s to the reference's start", counted(int((cuts > 0).sum()), "circle"))

    def arranged(k: int) -> Sequence:
        record = _rotated(draft[k], cuts[k]) if cuts[k] else draft[k]
        return _flipped(record) if flips[k] else record

    order = np.argsort(middles, kind="stable")
    ordered = draft.with_records(map(arranged, order.tolist()))
    return replace(cells, b=ordered, flipped=flips[order], rotations=cuts[order]), order
