"""Propose places and periods at which a sequence resembles itself a little further on.

Short periods are all tried: each lane holds the local alignment score of one diagonal beside
the main one, and may take over a neighbour's at the cost of a gap. Long periods come from the
distance between two occurrences of a k-mer.

A proposal `position << PERIOD_BITS | period` says that the symbols just before `position`
recur `period` later.
"""

from typing import Any

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, put
from seqpat.core import Array
from seqpat.dotmatrix.views import PADDING
from seqpat.kmers import Coder
from seqpat.kmers.rolling import hashed, hashed_bucket, is_whole, roll, window_at
from seqpat.repeats.tandem import workspace as ws
from seqpat.repeats.tandem.log_odds import BIT, LENIENT, SIDE, LogOdds

BYTES_32 = {64: -2, 32: 1, 16: 2}[simd.REGISTER_BYTES]
"""The registers that hold 32 bytes, as `simd.wide` counts them."""
_SCANNED_REGISTERS = ws.SCANNED // simd.REGISTER_BYTES
_PAUSE = 16  # symbols before a period is proposed again, or an array would propose at each one
_FLANK, _FLANK_SCORE = 32, 11 * BIT
"""Most k-mers recur by chance, so the symbols beside them must add what chance seldom does."""
_CHECK_BITS = 16
"""A slot keeps so much of a hash below its position, to tell the k-mers that share it apart."""


@piece
def gains_against(model: LogOdds, table: Array | None, level: int, symbol: Any, others: Any) -> Any:
    """The score plus the penalty of one symbol against a vector of them, as bytes."""
    if table is None:
        zero = simd.convert(others ^ others, np.uint8)
        return simd.select(others == symbol, model.gains[level, symbol], zero)
    row = load(table, (level * SIDE + symbol) * SIDE, simd.wide(np.uint8, BYTES_32))
    return simd.lookup(row, others)


@piece
def pair_score(model: LogOdds, table: Array | None, level: int, x: Any, y: Any) -> Any:
    if table is None:
        gain = np.int64(at(model.gains, level * model.gains.shape[1] + x)) * (x == y)
    else:
        gain = np.int64(at(table, (level * SIDE + x) * SIDE + y))
    return gain - at(model.penalties, level)


@bare_kernel
def scan(
    text: Array,
    borders: Array,
    first: int,
    last: int,
    model: LogOdds,
    table: Array | None,
    triggers: Array,
    out: Array,
) -> int:
    """Propose each short period whose score passes its trigger, from about `first` to `last`.

    No diagonal runs past a border. `out` has a place for each position, and `SCANNED` more
    at its end for scratch.
    """
    zero = simd.wide(np.uint8, _SCANNED_REGISTERS)
    like, limits = simd.convert(zero, text), load(triggers, 0, zero)
    penalty = simd.splat(zero, model.penalties[LENIENT])
    gap = simd.splat(zero, model.gap_opens[LENIENT])
    count, paused = 0, len(out) - ws.SCANNED - 1
    for k in range(len(borders) - 1):
        scores, basic, basic_until, end = zero, 1, 0, borders[k + 1]
        for i in range(max(borders[k], first - PADDING), min(end - 1, last + PADDING)):
            symbol, following = np.int64(at(text, i)), load(text, i + 1, like)
            gains = gains_against(model, table, LENIENT, symbol, following)
            beside = simd.maximum(simd.shift_in(scores, 0, 1), simd.shift_out(scores, 0, 1))
            scores = simd.maximum(scores, simd.sub_saturating(beside, gap))
            scores = simd.sub_saturating(simd.add_saturating(scores, gains), penalty)
            if end - i <= ws.SCANNED:
                scores = simd.select(simd.iota(zero) < simd.splat(zero, end - i - 1), scores, zero)
            passed = scores > limits
            if simd.anywhere(passed):
                period: Any = 1 + np.int64(simd.smallest(simd.select(passed, simd.iota(zero), 255)))
                scores = simd.select(passed, zero, scores)
                if i >= basic_until or period % basic or period == basic:
                    basic, basic_until = period, i + _PAUSE
                elif period > ws.SIMPLE:  # a long multiple of the period just proposed
                    continue
                if i >= at(out, paused + period):
                    put(out, paused + period, min(i + _PAUSE, end))
                    put(out, count, (i + 1) << ws.PERIOD_BITS | period)
                    count += 1
    return count


@piece
def _flank_score(
    text: Array, model: LogOdds, table: Array | None, i: int, j: int, step: int, room: int
) -> int:
    score = best = 0
    for k in range(0, step * min(room, _FLANK), step):
        x, y = np.int64(at(text, i + k)), np.int64(at(text, j + k))
        score += pair_score(model, table, LENIENT, x, y)
        best = max(best, score)
    return best


@bare_kernel
def look_back(
    text: Array,
    borders: Array,
    first: int,
    last: int,
    model: LogOdds,
    table: Array | None,
    coder: Coder,
    longest: int,
    latest: Array,
    out: Array,
) -> int:
    """Propose the distance from each k-mer to its last occurrence, if their flanks agree too.

    `latest` is a zeroed hash table.
    """
    length, count = coder.k, 0
    for k in range(len(borders) - 1):
        start, end, resume = borders[k], borders[k + 1], first
        window = window_at(max(first - longest - length, start))
        for i in range(window.end, min(end, last) if end - start > ws.SCANNED else 0):
            window = roll(coder, window, text)
            if not is_whole(coder, window):
                continue
            slot = hashed_bucket(window.forward, len(latest))
            check = np.int64(hashed(window.forward) >> np.uint64(64 - _CHECK_BITS))
            before = at(latest, slot)
            put(latest, slot, i << _CHECK_BITS | check)
            j = before >> _CHECK_BITS
            # Another k-mer counts as too far, which leaves one branch, and that is seldom taken.
            another = (before ^ check) & (1 << _CHECK_BITS) - 1
            beyond_scan = np.uint64(i - j - ws.SCANNED - 1 | another << ws.PERIOD_BITS)
            if beyond_scan < np.uint64(longest - ws.SCANNED) and i >= resume and j >= start:
                ahead, behind = end - i - 1, j + 1 - length - start
                score = _flank_score(text, model, table, i + 1, j + 1, 1, ahead)
                score += _flank_score(text, model, table, i - length, j - length, -1, behind)
                if score >= _FLANK_SCORE:
                    put(out, count, (j + 1 - length // 2) << ws.PERIOD_BITS | i - j)
                    count, resume = count + 1, i + _PAUSE
    return count
