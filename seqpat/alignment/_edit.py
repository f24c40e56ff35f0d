"""Edit distances of many sequences at once: a lane for each, and a bit for each of its symbols.

Neighbouring cells of the table differ by at most one, so a column is two words: the rows at
which it rises and those at which it falls (Myers 1999).

The table is filled in strips of 64 rows, so memory is linear whatever the alphabet. Only a band
of diagonals is filled. That gives an upper bound, which is the distance itself once the band
is at least that wide (Ukkonen 1985).
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import (
    REGISTER_BYTES,
    aligned,
    at,
    convert,
    largest,
    load,
    minimum,
    popcount,
    put,
    select,
    splat,
    store,
    wide,
)
from seqpat.core import Array, SequenceSet

_REGISTERS = 4  # enough to hide latency
LANES = _REGISTERS * REGISTER_BYTES // 8
_UNBANDED = 320  # up to this length, a second try costs more than a band saves


class _Records(NamedTuple):
    codes: Array
    starts: Array
    lengths: Array


class _Workspace(NamedTuple):
    slots: Array
    """Where each symbol's words are in `equal`. Slot 0 is for symbols that a strip lacks."""
    equal: Array
    borders: Array
    """The holds and the losses along the foot of the last strip, for each 64 columns."""
    lengths: Array
    bands: Array
    """The band of each text, or 0 when its distances are final."""
    scores: Array


def edit_distances(
    a: SequenceSet, rows: Array, b: SequenceSet, columns: Array, skipped: Array, cutoff: int
) -> Array:
    """The distance of each of these records of a to each of these of b.

    One above the cutoff may come out too high, and the first `skipped` of each row as anything.
    """
    texts = _Records(a.codes, a.offsets[rows], a.lengths[rows])
    patterns = _Records(b.codes, b.offsets[columns], b.lengths[columns])
    symbols = len(a.alphabet)
    space = _Workspace(
        np.zeros(symbols, np.int32),
        aligned((min(symbols, 64 * LANES) + 1) * LANES, np.uint64),
        aligned(int(((texts.lengths + 63) // 64).sum()) * 2 * LANES, np.uint64),
        aligned(LANES, np.int64),
        np.empty(len(rows), np.int64),
        aligned(len(rows) * LANES, np.int64),
    )
    out = np.empty((len(rows), len(columns)))
    _fill(texts, patterns, skipped, a.alphabet.known, cutoff, space, out)
    return out


@piece
def advance(equal: Any, rises: Any, falls: Any, hold_above: Any, loss_above: Any) -> Any:
    """The next column's rises and falls, then the rows that hold and those that lose one.

    A row holds if it does not gain one on the way to the next column; that form saves a
    negation. `equal` has the rows whose symbol is the column's. The last two arguments are 0 or
    1, for the row above this word. A word may be an integer or a vector of them.
    """
    free = equal | loss_above
    across, down = (((free & rises) + rises) ^ rises) | free, equal | falls
    holds, losses = (across | rises) & ~falls, across & rises
    holds_above, losses_above = (holds + holds) | hold_above, (losses + losses) | loss_above
    return losses_above | (holds_above & ~down), down & ~holds_above, holds, losses


@piece
def _mark(
    patterns: _Records, group: range, top: int, known: int, space: _Workspace, erase: bool
) -> None:
    """Set, or erase, the bits of the strip's symbols."""
    used = 0
    for pattern in group:
        start = at(patterns.starts, pattern) + top
        for row in range(min(64, at(patterns.lengths, pattern) - top)):
            code = at(patterns.codes, start + row)
            slot = at(space.slots, code)
            if erase:
                put(space.slots, code, 0)
            elif code < known:
                if not slot:
                    slot = used = used + LANES
                    put(space.slots, code, slot)
                    store(space.equal, slot, wide(space.equal, _REGISTERS))
                place = slot + pattern - group.start
                put(space.equal, place, at(space.equal, place) | np.uint64(1) << np.uint64(row))


@piece
def _strip(
    codes: Array, start: int, span: tuple[int, int], border: int, space: _Workspace, inside: Any
) -> Any:
    """Fill one strip over a span of columns, and give the net rise down the last of them."""
    falls = wide(space.equal, _REGISTERS)
    rises = ~falls
    for block in range(span[0], span[1], 64):
        place, width = border + block // 32 * LANES, min(64, span[1] - block)
        # Bits from the strip above leave these at the top as ours enter at the bottom.
        holds, losses = load(space.borders, place, falls), load(space.borders, place + LANES, falls)
        for column in range(start + block, start + block + width):
            equal = load(space.equal, at(space.slots, at(codes, column)), falls)
            rises, falls, hold, loss = advance(equal, rises, falls, holds >> 63, losses >> 63)
            holds, losses = holds << 1 | hold >> 63, losses << 1 | loss >> 63
        store(space.borders, place, holds << (64 - width))
        store(space.borders, place + LANES, losses << (64 - width))
    return convert(popcount(rises & inside) - popcount(falls & inside), space.scores)


@piece
def _sweep(texts: _Records, top: int, shortest: int, longest: int, space: _Workspace) -> None:
    """Fill one strip for each text that is not yet done."""
    none = wide(space.equal, _REGISTERS)
    left = load(space.lengths, 0, wide(space.lengths, _REGISTERS)) - top
    inside = select(left > 0, ~none >> convert(64 - minimum(left, 64) & 63, none), 0)
    border = 0
    for text in range(len(texts.starts)):
        length, band = at(texts.lengths, text), at(space.bands, text)
        size = (length + 63) // 64 * 2 * LANES
        if band:
            score = load(space.scores, text * LANES, left)
            if not top:
                score = splat(left, length)
                for place in range(border, border + size, LANES):
                    store(space.borders, place, none)
            first = max(0, top + (length - longest - band) // 2) & -64
            last = min(length, top + 127 + (length - shortest + band) // 2 & -64)
            start = at(texts.starts, text)
            score += _strip(texts.codes, start, (first, last), border, space, inside)
            store(space.scores, text * LANES, score)
        border += size


@piece
def _first_band(length: int, shortest: int, longest: int, last: int, cutoff: int) -> int:
    """A narrow band if it may pay, or else one that is sure to do.

    `last` is the text's distance to the last group, which hints at whether they are related.
    """
    least, most = max(longest - length, length - shortest, 1), max(length, longest)
    hopeful = min(length, longest) > _UNBANDED and 2 * last < most
    return max(least, min(least + 64 if hopeful else most, cutoff))


@piece
def _widen(cutoff: int, space: _Workspace) -> bool:
    """Widen each band that proved too narrow, and say whether any did."""
    again = False
    for text in range(len(space.bands)):
        band = at(space.bands, text)
        scores = load(space.scores, text * LANES, wide(space.scores, _REGISTERS))
        # An empty lane's score is the text's length in any band.
        bound = min(cutoff, largest(select(load(space.lengths, 0, scores) > 0, scores, 0)))
        if 0 < band < bound:  # eight times as wide, or all the way if little more is left
            put(space.bands, text, bound if bound < 16 * band else 8 * band)
            again = True
        else:
            put(space.bands, text, 0)
    return again


@bare_kernel
def _fill(
    texts: _Records,
    patterns: _Records,
    skipped: Array,
    known: int,
    cutoff: int,
    space: _Workspace,
    out: Array,
) -> None:
    count = len(patterns.starts)
    for first in range(0, count, LANES):
        group = range(first, min(first + LANES, count))
        shortest = longest = at(patterns.lengths, first)
        for lane in range(LANES):
            length = at(patterns.lengths, first + lane) if first + lane < count else 0
            put(space.lengths, lane, length)
            if first + lane < count:
                shortest, longest = min(shortest, length), max(longest, length)
        for text in range(len(texts.starts)):
            last = largest(load(space.scores, text * LANES, wide(space.scores, _REGISTERS)))
            band = _first_band(at(texts.lengths, text), shortest, longest, last, cutoff)
            put(space.bands, text, band if at(skipped, text) < group.stop else 0)
        again = True
        while again:
            for top in range(0, max(longest, 1), 64):
                _mark(patterns, group, top, known, space, False)
                _sweep(texts, top, shortest, longest, space)
                _mark(patterns, group, top, known, space, True)
            again = _widen(cutoff, space)
        for text in range(len(texts.starts)):
            for column in group:
                put(out, text * count + column, at(space.scores, text * LANES + column - first))
