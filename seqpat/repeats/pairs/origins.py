"""Pairs on circles: the search sees unrolled lines, and its rows are folded back.

Exact pairs are followed through the origins afterwards. Approximate ones are aligned whole, on
lines that begin at the canonical starts and are unrolled far enough.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seqpat.core import BITS, Array, SequenceSet
from seqpat.core.arrays import ragged_indices
from seqpat.core.circles import rotated, unrolled
from seqpat.kmers.circles import least_starts
from seqpat.repeats.circles import moved_round
from seqpat.repeats.families import number_families
from seqpat.repeats.pairs import rows as pair
from seqpat.repeats.pairs.rows import A_START, B_END, B_START, ENDS, REVERSE, STARTS
from seqpat.repeats.pairs.seeding import PairSearch

_LEAST_MARGIN, _MARGIN_PART = 2000, 32  # of a circle: it costs little, and a copy seldom needs more


def _folded(sequences: SequenceSet, lines: SequenceSet, rows: Array) -> Array:
    """Rows of the unrolled lines, with each copy starting within its record, the earlier first."""
    records, rows = lines.records_at(rows[:, STARTS]), rows.copy()
    starts = (rows[:, STARTS] - lines.offsets[records]) % sequences.lengths[records]
    rows[:, : B_END + 1] += (starts + sequences.offsets[records] - rows[:, STARTS]).repeat(2, 1)
    return pair.earlier_first(rows)


def _going_on(sequences: SequenceSet, rows: Array, step: int, limits: Array) -> Array:
    """For how many more symbols exact pairs hold, before A (-1) or after it (1)."""
    from seqpat.repeats.pairs._origins import count_identical

    records, alphabet = sequences.records_at(rows[:, STARTS]), sequences.alphabet
    lows, highs = sequences.offsets[records], sequences.offsets[records + 1]
    steps = step * (1 - 2 * rows[:, [REVERSE]] * [0, 1])
    nexts = np.where(steps > 0, rows[:, ENDS], rows[:, STARTS] - 1)
    room = np.where(steps > 0, highs - nexts, nexts + 1 - lows)
    limits = np.where(sequences.circular[records], limits[:, None], room).min(axis=1)
    walks = np.stack([lows + (nexts - lows) % (highs - lows), steps, lows, highs], -1)
    counts = np.zeros(len(rows), np.int64)
    symbols: Array = np.arange(len(alphabet), dtype=alphabet.dtype)
    for reverse in np.unique(rows[:, REVERSE]).tolist():
        own, seen = rows[:, REVERSE] == reverse, symbols
        if reverse:
            seen = alphabet.reverse_complement(symbols)[::-1]
        seen, out = np.where(symbols < alphabet.known, seen.astype(np.int64), -1), counts[own]
        count_identical(sequences.codes, seen, walks[own].reshape(-1, 8), limits[own], out)
        counts[own] = out
    return counts


def _maximal(sequences: SequenceSet, rows: Array) -> Array:
    """The whole pairs of which these are parts. One longer than a circle comes lap by lap.

    Circles that agree without end pair from the start of A, until both have been round.
    """
    records, reverse = sequences.records_at(rows[:, STARTS]), rows[:, REVERSE]
    firsts, sizes = sequences.offsets[records], sequences.lengths[records]
    limits = sizes.sum(axis=1)  # periods that agree for so long agree for ever (Fine and Wilf)
    after = _going_on(sequences, rows, 1, limits)
    endless = after == limits
    before = _going_on(sequences, rows, -1, limits * ~endless)
    lengths = np.where(endless, sizes.max(axis=1), pair.lengths_of(rows) + before + after)
    # B is told by where it pairs with the start of A, which is its end on the reverse strand.
    a = rows[:, A_START] - firsts[:, 0] - before
    b = np.where(reverse, rows[:, B_END] + before, rows[:, B_START] - before) - firsts[:, 1]
    shift = np.where(reverse, b + a, b - a) % np.gcd(*sizes.T)
    itself = (records[:, 0] == records[:, 1]) & (reverse == 0)
    shift = np.where(itself, np.minimum(shift, sizes[:, 0] - shift), shift)
    a, b = np.where(endless, (0 * a, shift), (a, b))

    lap = sizes.min(axis=1)
    own, turns = ragged_indices(-(-lengths // lap))
    done, reverse = turns * lap[own], reverse[own]
    lengths = np.minimum(lengths[own] - done, lap[own])
    starts = np.column_stack([a[own] + done, b[own] + np.where(reverse, -done - lengths, done)])
    a, b = (firsts[own] + starts % sizes[own]).T
    rows = np.column_stack([a, a + lengths, b, b + lengths, lengths, lengths, reverse])
    return pair.earlier_first(rows)


def exact_batches(search: PairSearch) -> Iterator[Array]:
    """The maximal exact pairs. Without `max_gap` they are in order, those at an origin last."""
    sequences = search.sequences
    if not sequences.circular.any():
        yield from search.batches()
        return
    lines = unrolled(sequences, search.min_length - 1 + search.reach)
    parts = [pair.NO_PAIRS]
    for rows in replace(search, sequences=lines).batches():
        records = lines.records_at(rows[:, STARTS])
        cut = (rows[:, STARTS] == lines.offsets[records]) | (
            rows[:, ENDS] == lines.offsets[records + 1]
        )
        cut |= rows[:, ENDS] - rows[:, STARTS] > sequences.lengths[records]
        cut = (cut & sequences.circular[records]).any(axis=1)
        rows = _folded(sequences, lines, rows)
        two = (rows[:, A_START] != rows[:, B_START]) | (rows[:, REVERSE] > 0)
        parts.append(rows[two & cut])
        yield rows[two & ~cut & pair.are_close(sequences, rows, search.max_gap)]
    rows = pair.distinct(_maximal(sequences, np.concatenate(parts)))
    long = pair.lengths_of(rows) >= search.min_length
    yield rows[long & pair.are_close(sequences, rows, search.max_gap)]


def _around_circles(search: PairSearch, starts: Array) -> tuple[SequenceSet, Array]:
    """The records begun at these starts, and the approximate pairs in them."""
    sequences = search.sequences
    masks = replace(sequences, codes=np.asarray(search.masked), alphabet=BITS, spelling=None)
    sequences, masks = rotated(sequences, starts), rotated(masks, starts)
    margins = np.maximum(sequences.lengths // _MARGIN_PART, _LEAST_MARGIN) + search.reach
    while True:
        lines, masked = unrolled(sequences, margins), unrolled(masks, margins).codes.astype(bool)
        rows = replace(search, sequences=lines, masked=masked).rows()
        records = lines.records_at(rows[:, STARTS])
        origins = lines.offsets[records] + sequences.lengths[records]
        far = (rows[:, STARTS] < origins) & (rows[:, ENDS] > origins + margins[records] // 2)
        short = records[far & (margins < sequences.lengths)[records]]
        if not len(short):
            break
        margins[short] = sequences.lengths[short]
    rows = _folded(sequences, lines, rows)
    a, b = sequences.records_at(rows[:, STARTS]).T
    shift = rows[:, B_START] - rows[:, A_START]
    itself = (a == b) & sequences.circular[a] & (rows[:, REVERSE] == 0)
    itself &= np.minimum(shift, sequences.lengths[a] - shift) < search.min_length
    return sequences, rows[~itself & pair.are_close(sequences, rows, search.max_gap)]


def approximate_rows(search: PairSearch) -> Array:
    """The aligned pairs in order, each with its family in a last column."""
    sequences, starts = search.sequences, None
    if sequences.circular.any():
        sequences, rows = _around_circles(search, starts := least_starts(sequences))
    else:
        rows = search.rows()
    rows = pair.told_once(sequences, rows)
    rows = np.column_stack([rows, number_families(sequences, rows[:, STARTS], rows[:, ENDS])])
    if starts is None:
        return rows
    rows[:, STARTS], rows[:, ENDS] = moved_round(sequences, rows[:, STARTS], rows[:, ENDS], starts)
    return pair.in_order(pair.earlier_first(rows))
