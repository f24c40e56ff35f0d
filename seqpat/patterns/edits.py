"""The best hit of each site where a shape fits with at most k edits.

Cut a pattern into p pieces: a hit has a piece with at most k // p edits. Pieces fit a 32-bit
lane, so the text is screened for them, and the whole pattern is tried only around what passes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.patterns.positions import CLASSES, accepts, classes
from seqpat.patterns.shapes import Shapes
from seqpat.patterns.text import Hits, Text, collected, runs, scan_spans

LONGEST_WITH_EDITS = 20_000
_WORD = 32
_SELECTIVE = 0.22  # edits per position at which random DNA still rarely matches a piece
_STRETCH = 1 << 18


class _Job(NamedTuple):
    text: Text
    shapes: Shapes
    most: int
    symbols: int


def _piece_count(length: int, most: int) -> int:
    """The fewest pieces that screen well, or else as many as screen best."""
    counts = range(1, min(most + 1, -(-length // _WORD)) + 1)
    return min(counts, key=lambda n: max(_SELECTIVE, most // n / min(_WORD, length // n)))


def _pieces(shapes: Shapes, most: int) -> tuple[Array, Array, tuple[Array, ...]]:
    """Each piece's shape, the positions that follow it there, and what the filter needs."""
    counts = np.array([_piece_count(length, most) for length in shapes.lengths.tolist()])
    owners = np.repeat(np.arange(len(shapes)), counts)
    share = (shapes.lengths // counts)[owners]
    stops, widths = runs(np.ones_like(counts), counts) * share, np.minimum(share, _WORD)
    back = np.arange(-_WORD, 0)
    used = back >= -widths[:, None]
    positions = shapes.positions.take((shapes.starts[owners] + stops)[:, None] + back, mode="clip")
    weights = np.uint32(1) << np.arange(_WORD, dtype=np.uint32)
    tables = weights @ classes(np.where(used, positions, -1))
    return owners, shapes.lengths[owners] - stops, (tables, used @ weights, most // counts[owners])


def _screen(shared: tuple[tuple[Array, ...], int, Array], span: range) -> Array:
    from seqpat.patterns._edits import screen

    return screen(*shared, span)


def _stretches(job: _Job, threads: int | None) -> tuple[Array, Array, Array]:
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
    order = np.argsort(first)
    first, last = first[order], np.maximum.accumulate(last[order])
    opens = np.flatnonzero(first > np.append(-2, last)[:-1] + 1)
    shape, start = np.divmod(first[opens], size + 2)
    return shape, start, np.append(last[opens[1:] - 1], last[-1:]) % (size + 2)


def _within_records(job: _Job, shape: Array, first: Array, last: Array) -> tuple[Array, Array]:
    """The stretches cut at the borders of records, as shapes and rows for `best_ends`."""
    text, shapes = job.text, job.shapes
    low, high = (np.searchsorted(text.borders, ends.clip(1)) - 1 for ends in (first, last))
    record = runs(low, high - low + 1)
    shape, first, last = (np.repeat(column, high - low + 1) for column in (shape, first, last))
    at_start, at_end, origin = shapes.at_start[shape], shapes.at_end[shape], text.origins[record]
    floor = np.where(at_start, origin, text.borders[record])
    ceiling = np.where(at_end, origin + text.lengths[record], text.borders[record + 1])
    first = np.maximum(first, np.where(at_end, ceiling, floor + 1))
    reach = np.where(at_start, floor + shapes.lengths[shape] + job.most, ceiling)
    last = np.minimum(last, np.minimum(reach, ceiling))
    parts = (last - first).clip(-1) // _STRETCH + 1
    rows = np.repeat(np.column_stack([floor, ceiling, first, last]), parts, axis=0)
    rows[:, 2] += runs(np.zeros_like(parts), parts) * _STRETCH
    rows[:, 3] = np.minimum(rows[:, 3], rows[:, 2] + _STRETCH - 1)
    return np.repeat(shape, parts), rows


def _bit_tables(positions: Array, symbols: int) -> tuple[Array, Array, Array]:
    """A slot for each code, and the positions that accept each slot, forwards and backwards."""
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
    return slots, tables[0].view(np.uint64), tables[1].view(np.uint64)


def _try(job: _Job, task: tuple[int, Array]) -> Hits:
    """Hits whose pattern is the shape's number, and whose spans are still the buffer's."""
    from seqpat.patterns._edits import best_ends

    shape, stretches = task
    positions, anchored = job.shapes[shape], bool(job.shapes.at_start[shape])
    tables = *_bit_tables(positions, job.symbols), len(positions), anchored
    starts, ends, edits = best_ends(job.text.codes, stretches, tables, job.most)
    which, record = np.full(len(ends), shape), np.searchsorted(job.text.borders, ends) - 1
    return Hits(which, job.shapes.reverse[which], record, starts, ends, edits)


def _tasks(job: _Job, shape: Array, rows: Array) -> list[tuple[int, Array]]:
    lengths = job.shapes.lengths[shape]
    work = np.cumsum((rows[:, 3] - rows[:, 2] + lengths) * (lengths // 64 + 1)) // _STRETCH
    cuts = np.flatnonzero(np.diff(shape, prepend=-1) | np.diff(work, prepend=-1))
    return list(zip(shape[cuts].tolist(), np.split(rows, cuts)[1:], strict=True))


def _one_a_site(hits: Hits, shapes: Shapes) -> Array:
    from seqpat.patterns._edits import keep_best

    groups = (2 * shapes.patterns[hits.pattern] + hits.reverse) << 32 | hits.record
    rows = np.lexsort((hits.end, groups))
    hits, kept = hits.take(rows), np.zeros(len(rows), bool)
    stretch = abs(hits.end - hits.start - shapes.lengths[hits.pattern])
    keep_best(groups[rows], hits.end, hits.cost, np.lexsort((stretch, hits.cost)), kept)
    return rows[kept]


def with_edits(
    shapes: Shapes, sequences: SequenceSet, most: int, threads: int | None
) -> Iterator[Hits]:
    text = Text.of(sequences, 2 * int(shapes.lengths.max()) + 4 * most)
    job = _Job(text, shapes, most, len(sequences.alphabet))
    tasks = _tasks(job, *_within_records(job, *_stretches(job, threads)))
    found = collected(run_tasks(_try, job, tasks, threads=threads, label="checking"))
    shape, reverse, _, starts, ends, edits = found.take(_one_a_site(found, shapes))
    hits, own = text.placed(shapes.patterns[shape], reverse, starts, ends, edits)
    yield hits.take(own)
