"""Structural differences: what one-to-one blocks leave out, and what they put out of order."""

from dataclasses import dataclass

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import follow_chains
from seqpat.alignment.mapping import LONG_GAP, LONGEST_COPY, Blocks, Mapper
from seqpat.core import Array, Regions, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.core.intervals import regions_on
from seqpat.genomes.synteny import NOTHING, links_of, rearrangements

KINDS = DELETION, INSERTION, DUPLICATION, INVERSION, TRANSLOCATION = range(5)
_NAMES = ["deletion", "insertion", "duplication", "inversion", "translocation"]
_ROW = KIND, RECORD, START, END, LENGTH, B_RECORD, B_START, B_END = range(8)
"""Rows count in the buffers. One across an origin ends past its record."""

_SHORTEST_MOVED = 1000  # shorter matches out of place are nearly all copies of repeats
_REPLACED = 500  # in both genomes at one place. Less may only have diverged: its net change counts
_DRIFT = 4  # bases of such a stretch, for each that its small indels may add up to
_UNKNOWN_RUN = 10  # so many N are a scaffold's gap, whose length is a guess
_COPIED = 0.8  # of an insertion, that must match its source
_REPEATED = 1.5  # times its length, that it aligns in all if its source has another copy
_AS_CLOSE = 1.2  # times the differences of the genomes, that it may have from its source


@dataclass(frozen=True, eq=False, repr=False)
class Structure(Regions):
    """Each difference on the reference, and where it is in the genome.

    An insertion is an empty interval, and a duplication is the stretch that was copied. For both,
    `length` is the number of bases gained.
    """

    intervals = (("start", "end"), ("b_start", "b_end"))


def _end_places(blocks: Blocks) -> tuple[Array, Array]:
    """Where each end lies in A and in B."""
    in_b = np.where(blocks.reverse, blocks.in_b[::-1], blocks.in_b)
    return np.column_stack(blocks.in_a).ravel(), in_b.T.ravel()


def _span(genome: SequenceSet, record: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """From one place on to another, round the origin if need be."""
    lap = genome.lengths[record]
    size = (end - start) % lap
    start = np.where((start == genome.offsets[record + 1]) & (size > 0), start - lap, start)
    return start, start + size


def _indels(blocks: Blocks) -> tuple[Array, Array]:
    """A row for each stretch that lies unaligned between two blocks, and the end before it in A."""
    links, (in_a, in_b) = links_of(blocks), _end_places(blocks)
    ends = np.arange(2 * len(blocks))
    rows, upper, partners = ends // 2, ends % 2 == 1, links.in_b
    leads = upper != blocks.reverse[rows]  # whether B goes on from it, and does not come to it
    a_gap = _span(blocks.a, blocks.a_records[rows], in_a, in_a[links.in_a])
    b_edges = np.where(leads, (in_b, in_b[partners]), (in_b[partners], in_b))
    b_gap = _span(blocks.b, blocks.b_records[rows], *b_edges)
    lost, gained = a_gap[1] - a_gap[0], b_gap[1] - b_gap[0]

    collinear = links.in_a == partners
    circles = blocks.a.circular[blocks.a_records[rows]] | blocks.b.circular[blocks.b_records[rows]]
    # Past the last block of a line there may be anything, or only the end of the assembly.
    inner = np.where(collinear, ~(links.a_wraps & links.b_wraps) | circles, ~links.b_wraps)
    inner &= partners != NOTHING
    # Two stray matches do not make all that lies between them a difference.
    aligned = np.bincount(blocks.b_records, blocks.chains.pairs)[blocks.b_records[rows]]
    inner &= np.where(collinear, np.minimum(lost, gained), gained) <= aligned
    deleted = upper & inner & inner[links.in_a] & (collinear | ~links.a_wraps)
    deleted &= collinear | (lost <= aligned)
    inserted = np.where(collinear, upper, leads) & inner
    net = collinear & (np.minimum(lost, gained) < _REPLACED)
    drift = net * np.minimum(lost, gained) // _DRIFT
    lost, gained = lost - gained * net, gained - lost * net
    found = []
    for kind, wanted, size in ((DELETION, deleted, lost), (INSERTION, inserted, gained)):
        k = np.flatnonzero(wanted & (size >= LONG_GAP + drift))
        a = np.where(collinear[k] | (kind == DELETION), [side[k] for side in a_gap], in_a[k])
        b = np.where(collinear[k] | (kind == INSERTION), [side[k] for side in b_gap], in_b[k])
        # It must be of known bases, and the other genome must not have a scaffold's gap there.
        own, other = (blocks.a.unknown_in(*a), blocks.b.unknown_in(*b))[:: 1 - 2 * kind]
        known = (size[k] - own >= LONG_GAP) & (other < _UNKNOWN_RUN)
        place = blocks.a_records[k // 2], *(a if kind == DELETION else in_a[[k, k]])
        row = np.full(len(k), kind), *place, size[k], blocks.b_records[k // 2], *b
        found.append(np.column_stack([*row, k])[known])
    table = np.vstack(found)
    return table[:, :-1], table[:, -1]


def _tandem(blocks: Blocks, mapper: Mapper, rows: Array, ends: Array) -> Array:
    """The rows, as duplications where what was inserted matches the reference on either side."""
    size, records = len(blocks.b.codes), blocks.a_records[ends // 2]
    starts, stops = rows[:, B_START], np.minimum(rows[:, B_END], size)
    on_axis = np.where(
        blocks.reverse[ends // 2], (2 * size - stops, 2 * size - starts), (starts, stops)
    )
    codes, offsets, places = blocks.b_codes(*on_axis), offsets_of(stops - starts), rows[:, START]
    low, high = blocks.a.offsets[records], blocks.a.offsets[records + 1]
    reach, extension = [], mapper.extension(blocks.b)
    for a, b, limits in (
        (places, offsets[:-1], (places, high)),
        (places - 1, offsets[1:] - 1, (low, places)),
    ):
        fits = np.flatnonzero((low <= a) & (a < high))
        seeds = Chains.of(np.column_stack([a, b, np.ones_like(a)])[fits])
        bounds = np.column_stack([*limits, offsets[:-1], offsets[1:]])[fits]
        found, owners = follow_chains(blocks.a.codes, codes, seeds, bounds, extension)
        spans = (found.ends - found.starts)[:, 0]
        reach.append(np.bincount(fits[owners], spans, len(rows)).astype(np.int64))
    ahead, length = np.minimum(reach[0], rows[:, LENGTH]), rows[:, LENGTH]
    back = np.minimum(reach[1], length - ahead)
    copies = rows.copy()
    copies[:, KIND], copies[:, START], copies[:, END] = DUPLICATION, places - back, places + ahead
    return np.where((ahead + back >= _COPIED * length)[:, None], copies, rows)


def _sole_sources(blocks: Blocks, mapper: Mapper, spans: Array) -> Array:
    """For each stretch of B, the one of A that it is a copy of; or -1 twice.

    There is none if A has several, or one that differs more than the genomes do, as a transposon.
    """
    sources, order = np.full((len(spans), 2), -1), np.argsort(spans[:, 0])
    order = order[spans[order, 1] <= len(blocks.b.codes)]
    if not len(order):
        return sources
    found = mapper.sources(blocks.b, spans[order])
    found = found.select(np.argsort(found.in_b[0]))
    usual = 1 - blocks.identical.sum() / blocks.columns.sum()
    borders = found.in_b[0].searchsorted(spans[order[1:], 0])
    for row, parts in zip(order, np.split(np.arange(len(found)), borders), strict=True):
        length, sizes = spans[row, 1] - spans[row, 0], found.chains.pairs[parts]
        if not _COPIED * length <= sizes.sum() <= _REPEATED * length:
            continue
        starts, ends = (side[parts] for side in found.in_a)
        best = sizes.argmax()
        near = (starts >= ends[best] - length / _COPIED) & (ends <= starts[best] + length / _COPIED)
        near &= found.a_records[parts] == found.a_records[parts[best]]
        differs = 1 - found.identity[parts[best]]
        close = differs <= _AS_CLOSE * usual + 3 * (max(usual, 1e-3) / length) ** 0.5
        if close and sizes[near].sum() >= _COPIED * length:
            sources[row] = starts[near].min(), ends[near].max()
    return sources


def _dispersed(blocks: Blocks, mapper: Mapper, rows: Array) -> Array:
    """The rows, as duplications where they are copies of a stretch that occurs once."""
    long = np.flatnonzero((rows[:, KIND] == INSERTION) & (rows[:, LENGTH] >= _SHORTEST_MOVED))
    sources = _sole_sources(blocks, mapper, rows[long, B_START:])
    long, rows = long[sources[:, 0] >= 0], rows.copy()
    rows[long, KIND], rows[long, START : END + 1] = DUPLICATION, sources[sources[:, 0] >= 0]
    rows[long, RECORD] = blocks.a.records_at(rows[long, START])
    return rows


def _rearranged(blocks: Blocks, mapper: Mapper) -> tuple[Array, Blocks]:
    """The rows of inversions and translocations, and the blocks that are worth their place."""
    events, strays = rearrangements(blocks, _SHORTEST_MOVED)
    # Two contigs may each show one side of an inversion: ends that are neighbours in A.
    events = list({(e.kind, (e.low + 1) // 2, (e.high + 1) // 2): e for e in events}.values())
    (in_a, _), rows = _end_places(blocks), np.empty((len(events), len(_ROW)), np.int64)
    for row, (kind, low, high, members) in zip(rows, events, strict=True):
        i, j, start = blocks.a_records[low // 2], blocks.b_records[members[0]], in_a[low]
        end = in_a[high] + blocks.a.lengths[i] * (in_a[high] <= start)
        own = np.array(members)[blocks.b_records[members] == j]
        in_b = blocks.in_b[0][own].min(), blocks.in_b[1][own].max()
        row[:] = _NAMES.index(kind), i, start, end, end - start, j, *in_b
    # One copy of a repeat lost and another gained look like a move.
    short = (rows[:, KIND] == TRANSLOCATION) & (rows[:, B_END] - rows[:, B_START] < LONGEST_COPY)
    copies = np.flatnonzero(short)[_sole_sources(blocks, mapper, rows[short, B_START:])[:, 0] < 0]
    strays += [block for k in copies for block in events[k].blocks]
    return np.delete(rows, copies, axis=0), blocks.select(np.delete(np.arange(len(blocks)), strays))


def structure_of(blocks: Blocks, mapper: Mapper) -> Structure:
    """Of one-to-one blocks in the order of A, which `mapper` has as its reference."""
    moved, blocks = _rearranged(blocks.split(), mapper)
    rows, ends = _indels(blocks)
    gained = rows[:, KIND] == INSERTION
    copies = _dispersed(blocks, mapper, _tandem(blocks, mapper, rows[gained], ends[gained]))
    rows = np.vstack([moved, rows[~gained], copies])
    rows = rows[np.lexsort(rows.T[[KIND, END, START, RECORD]])]
    kinds, b = np.array(_NAMES, object)[rows[:, KIND]], _placed(blocks.b, *rows.T[B_RECORD:])
    table = _placed(blocks.a, *rows.T[RECORD:LENGTH]).with_columns(
        kind=kinds, length=rows[:, LENGTH], b_name=b["name"], b_start=b["start"], b_end=b["end"]
    )
    return Structure(table.columns, {**table.aside, "label": kinds, "type": kinds})


def _placed(genome: SequenceSet, records: Array, starts: Array, ends: Array) -> Regions:
    origins = genome.offsets[records]
    return regions_on(genome, (records, starts - origins, ends - origins))
