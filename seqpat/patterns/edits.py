"""The best hit of each site where a shape fits with at most k edits.

Cut a pattern into p pieces: a hit has a piece with at most k // p edits. Pieces fit a 32-bit
lane, so the text is screened for them, and the whole pattern is tried only around what passes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.intervals import merged
from seqpat.errors import OptionError
from seqpat.patterns._edits import PieceTables, ShapeTables, best_ends, keep_best, screen
from seqpat.patterns.haystack import Haystack, HitColumns, collected, from_a_gap, scan_spans
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.symbol_sets import CLASSES, accepts, classes

LONGEST_WITH_EDITS = 20_000  # checking a hit takes time in the square of its length
_WORD = 32  # the bits of a lane, and so the longest piece that the filter takes
_SELECTIVE = 0.22  # edits per position at which random DNA still rarely matches a piece
_STRETCH = 1 << 18  # steps of the exact pass in a task, which is milliseconds


class _EditSearch(NamedTuple):
    text: Haystack
    shapes: Shapes
    most: int
    symbols: int


def _piece_count(length: int, most: int) -> int:
    """The fewest pieces that screen well, or else as many as screen best."""
    counts = range(1, min(most + 1, -(-length // _WORD)) + 1)
    return min(counts, key=lambda n: max(_SELECTIVE, most // n / min(_WORD, length // n)))


def _pieces(shapes: Shapes, most: int) -> tuple[Array, Array, PieceTables]:
    """Each piece's shape, the positions that follow it there, and what the filter needs."""
    counts = np.array([_piece_count(length, most) for length in shapes.lengths.tolist()])
    owners, numbers = ragged_indices(counts)
    share = (shapes.lengths // counts)[owners]
    stops, widths = (numbers + 1) * share, np.minimum(share, _WORD)
    back = np.arange(-_WORD, 0)
    used = back >= -widths[:, None]
    positions = shapes.positions.take((shapes.starts[owners] + stops)[:, None] + back, mode="clip")
    weights = np.uint32(1) << np.arange(_WORD, dtype=np.uint32)
    tables = weights @ classes(np.where(used, positions, -1))
    pieces = PieceTables(tables, used @ weights, most // counts[owners])
    return owners, shapes.lengths[owners] - stops, pieces


def _screen(shared: tuple[PieceTables, int, Array], span: range) -> Array:
    return screen(*shared, span)


def _stretches(job: _EditSearch, threads: int | None) -> tuple[Array, Array, Array]:
    """Shapes, in order, with the first and last of some ends at which they may have hits."""
    owners, following, pieces = _pieces(job.shapes, job.most)
    size, shared = len(job.text.codes), (pieces, job.symbols, job.text.codes)
    tasks = scan_spans(size, len(owners))
    found = run_tasks(_screen, shared, tasks, threads=threads, label="searching")
    piece, first, stop = np.concatenate(list(found), axis=1)
    # Shapes are laid far apart on one line, so that one sweep joins the stretches of them all.
    base = owners[piece] * (size + 2)
    first = base + (first + 1 + following[piece] - job.most).clip(0, size)
    last = base + (stop + following[piece] + job.most).clip(0, size)
    first, beyond = merged(first, last + 2)  # so that stretches that only touch are joined too
    shape, start = np.divmod(first, size + 2)
    return shape, start, (beyond - 2) % (size + 2)


def _within_records(
    job: _EditSearch, shape: Array, first: Array, last: Array
) -> tuple[Array, Array]:
    """The stretches cut at the borders of records, as shapes and rows for `best_ends`."""
    text, shapes = job.text, job.shapes
    low, high = (text.records.records_at(ends.clip(1) - 1) for ends in (first, last))
    stretch, crossed = ragged_indices(high - low + 1)
    record, shape, first, last = (
        low[stretch] + crossed,
        shape[stretch],
        first[stretch],
        last[stretch],
    )
    at_start, at_end, origin = shapes.at_start[shape], shapes.at_end[shape], text.origins[record]
    floor = np.where(at_start, origin, text.records.offsets[record])
    ceiling = np.where(at_end, origin + text.lengths[record], text.records.offsets[record + 1])
    first = np.maximum(first, np.where(at_end, ceiling, floor + 1))
    reach = np.where(at_start, floor + shapes.lengths[shape] + job.most, ceiling)
    last = np.minimum(last, np.minimum(reach, ceiling))
    parts = (last - first).clip(-1) // _STRETCH + 1
    rows = np.repeat(np.column_stack([floor, ceiling, first, last]), parts, axis=0)
    rows[:, 2] += ragged_indices(parts)[1] * _STRETCH
    rows[:, 3] = np.minimum(rows[:, 3], rows[:, 2] + _STRETCH - 1)
    return np.repeat(shape, parts), rows


def _bit_tables(positions: Array, symbols: int, anchored: bool) -> ShapeTables:
    if symbols <= CLASSES:
        slots = codes = np.arange(symbols)
    else:  # slot 0 is for all the codes that the pattern does not name
        named = positions >> CLASSES
        codes, slots = np.append(symbols, np.unique(named[named > 0]) - 1), np.zeros(symbols, int)
        slots[codes[1:]] = np.arange(1, len(codes))
    tables = np.zeros((2, len(codes), -(-len(positions) // 64) * 8), np.uint8)
    for low in range(0, len(codes), 256):
        fits = accepts(positions, codes[low : low + 256, None])
        packed = np.packbits([fits, fits[:, ::-1]], axis=2, bitorder="little")
        tables[:, low : low + 256, : packed.shape[2]] = packed
    forward, backward = tables.view(np.uint64)
    return ShapeTables(slots, forward, backward, len(positions), anchored)


def _try(job: _EditSearch, task: tuple[int, Array]) -> HitColumns:
    """HitColumns whose pattern is the shape's number, and whose spans are still the buffer's."""
    shape, stretches = task
    tables = _bit_tables(job.shapes[shape], job.symbols, bool(job.shapes.at_start[shape]))
    starts, ends, edits = best_ends(job.text.codes, stretches, tables, job.most)
    which, record = np.full(len(ends), shape), job.text.records.records_at(ends - 1)
    return HitColumns(which, job.shapes.reverse[which], record, starts, ends, edits)


def _tasks(job: _EditSearch, shape: Array, rows: Array) -> list[tuple[int, Array]]:
    lengths = job.shapes.lengths[shape]
    work = (rows[:, 3] - rows[:, 2] + lengths) * (lengths // 64 + 1)
    starts = np.array([task.start for task in split_by_cost(work, _STRETCH)], np.intp)
    cuts = np.union1d(starts, np.flatnonzero(np.diff(shape, prepend=-1)))  # one shape to a task
    return list(zip(shape[cuts].tolist(), np.split(rows, cuts)[1:], strict=True))


def _one_lap(hits: HitColumns, text: Haystack) -> HitColumns:
    """The hits that end in their record's own symbols, counted from its first, and once round."""
    origins, lengths = text.origins[hits.record], text.lengths[hits.record]
    hits = hits._replace(start=hits.start - origins, end=hits.end - origins)
    return hits.take((hits.end > 0) & (hits.end <= lengths) & (hits.end - hits.start <= lengths))


def _one_a_site(hits: HitColumns, job: _EditSearch, sequences: SequenceSet) -> Array:
    shapes = job.shapes
    groups = (2 * shapes.patterns[hits.pattern] + hits.reverse) << 32 | hits.record
    reaches = hits._replace(start=hits.end - 1, end=hits.end + 2 * job.most)
    ends = from_a_gap(reaches, groups, sequences)
    rows = np.lexsort((ends, groups))
    hits, kept = hits.take(rows), np.zeros(len(rows), bool)
    stretch = abs(hits.end - hits.start - shapes.lengths[hits.pattern])
    keep_best(groups[rows], ends[rows], hits.cost, np.lexsort((stretch, hits.cost)), kept)
    return rows[kept]


def with_edits(
    shapes: Shapes, sequences: SequenceSet, most: int, threads: int | None
) -> Iterator[HitColumns]:
    if shapes.lengths.max() > LONGEST_WITH_EDITS:
        limit = f"`edits` takes patterns of up to {LONGEST_WITH_EDITS:,} symbols"
        raise OptionError(f"{limit}; align a longer one in the mode named fit")
    text = Haystack.of(sequences, 2 * int(shapes.lengths.max()) + 4 * most)
    job = _EditSearch(text, shapes, most, len(sequences.alphabet))
    tasks = _tasks(job, *_within_records(job, *_stretches(job, threads)))
    found = _one_lap(
        collected(run_tasks(_try, job, tasks, threads=threads, label="checking")), text
    )
    hits = found.take(_one_a_site(found, job, sequences))
    turn = sequences.lengths[hits.record] * (hits.start < 0)
    pattern = shapes.patterns[hits.pattern]
    yield hits._replace(pattern=pattern, start=hits.start + turn, end=hits.end + turn)
