"""Kernels that find which pairs of records are worth aligning."""

from typing import Any

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, bits, lanes, load, put, trailing_zeros
from seqpat.core import Array

PADDING = 64
"""Codes past the last record, which `_slide` may load."""
ANCHOR_SLOTS = 1 << 16
_ANCHOR = 12
_NO_ANCHOR = 1 << 40
_FEW_WORDS = 4
_DISTANT, MISALIGNED = 1, 2
"""Why a candidate is struck out: by a count of edits, or by its alignment."""


@bare_kernel
def sketch(source: Any, form: Any, latest: Array, rows: Any) -> None:
    """List the distinct buckets that each record's sampled words hash to.

    Unlike `count_words` this keeps no vocabulary, which would take most of a run's time.
    """
    codes, starts, ends, known = source
    length, base, power, largest_kept = form
    offsets, words = rows
    used = 0
    for record in range(len(starts)):
        key, whole, found = np.uint64(0), at(starts, record) + length - 1, used
        for place in range(at(starts, record), at(ends, record)):
            code = at(codes, place)
            key = (key + np.uint64(code + 1)) * base
            if code >= known:
                whole = place + length
            if place - length >= at(starts, record):
                key -= np.uint64(at(codes, place - length) + 1) * power
            mixed = (key ^ key >> np.uint64(32)) * base
            put(words, found, np.int64(mixed >> np.uint64(16)) & len(latest) - 1)
            found += (mixed <= largest_kept) & (place >= whole)
        for entry in range(used, found):
            word = at(words, entry)
            put(words, used, word)
            used += at(latest, word) != record + 1
            put(latest, word, record + 1)
        put(offsets, record + 1, used)


@bare_kernel
def enter(rows: Any, records: Array, ends: Array, holders: Array) -> None:
    """Append records to the list of holders of each of their words."""
    offsets, words = rows
    for record in records:
        for entry in range(at(offsets, record), at(offsets, record + 1)):
            word = at(words, entry)
            put(holders, at(ends, word), record)
            put(ends, word, at(ends, word) + 1)


@bare_kernel
def count_shared(rows: Any, index: Any, queries: Any, space: Any, out: Array) -> int:
    """List (query, earlier record, shared words) for the pairs that share enough.

    Of the records before `settled`, only the `most` that share the most are listed. Tallies are
    never cleared: each query counts up from a base above all that the last one left.
    """
    offsets, words = rows
    starts, ends, holders = index
    numbers, own_rows, needed, firsts, settled, most = queries
    tallies, reached, histogram = space
    base = used = 0
    for k in range(len(numbers)):
        query, row, count = at(numbers, k), at(own_rows, k), 0
        goal, size = base + at(needed, k), at(offsets, row + 1) - at(offsets, row)
        for entry in range(at(offsets, row), at(offsets, row + 1)):
            word = at(words, entry)
            for place in range(at(starts, word), at(ends, word)):
                record = at(holders, place)
                if record >= query:
                    break
                tally = max(at(tallies, record), base) + 1
                put(tallies, record, tally)
                put(reached, count, record)
                count += (tally == goal) & (record >= at(firsts, k))
        if size < _FEW_WORDS:  # a run of one letter, say: try its neighbours in the order
            for record in range(max(at(firsts, k), query - most), query):
                if at(tallies, record) < goal:
                    put(tallies, record, base)
                    put(reached, count, record)
                    count += 1
        for shared in range(size + 1):
            put(histogram, shared, 0)
        for j in range(count):
            shared = at(tallies, at(reached, j)) - base
            put(histogram, shared, at(histogram, shared) + (at(reached, j) < settled))
        least, ties = size, most
        while least and at(histogram, least) < ties:
            ties -= at(histogram, least)
            least -= 1
        for j in range(count):
            record = at(reached, j)
            shared = at(tallies, record) - base
            if record < settled:
                ties -= shared == least
                if shared < least or (shared == least and ties < 0):
                    continue
            put(out, 3 * used, k)
            put(out, 3 * used + 1, record)
            put(out, 3 * used + 2, shared)
            used += 1
        base += size + 1
    return used


@piece
def _slot(codes: Array, start: int) -> Any:
    """A hash of the word that starts here."""
    key = 0
    for k in range(_ANCHOR):
        key = key * 5 + at(codes, start + k)
    return (key * 0x9E3779B1 >> 16) & ANCHOR_SLOTS - 1


@piece
def _note_words(codes: Array, start: int, end: int, places: Array) -> None:
    """Note where each word is. One that repeats is no anchor, and gets the place of the end."""
    for place in range(start, end - _ANCHOR):
        slot = _slot(codes, place)
        old = at(places, slot)
        put(places, slot, end if start <= old <= end and old != place else place)


@piece
def _slide(codes: Array, i: int, j: int, room: int) -> int:
    """How many symbols agree from these two places on, up to `room`."""
    run = 0
    while run < room:
        differing = bits(load(codes, i + run, codes) != load(codes, j + run, codes))
        if differing:
            return min(run + np.int64(trailing_zeros(differing)), room)  # type: ignore[call-overload,no-any-return]
        run += lanes(codes)
    return room


@piece
def _anchor(codes: Array, a: Any, b: Any, places: Array) -> Any:
    """Where the longest exact match that a few probes hit starts, in a and in b."""
    longest, best, j = 2 * _ANCHOR - 1, (_NO_ANCHOR, _NO_ANCHOR), b[0]
    while j < b[1] - _ANCHOR:
        i, run = at(places, _slot(codes, j)), 0
        if a[0] <= i < a[1]:
            run = _slide(codes, i, j, min(a[1] - i, b[1] - j))
            if run > longest:
                longest, best = run, (i + run // 2, j + run // 2)
        j += run + 4 * _ANCHOR
    return best


@piece
def _edits_to_an_end(codes: Array, a: Any, b: Any, budget: int, reach: Array) -> int:
    """The fewest edits that use up either span, or one past the budget (Ukkonen 1985)."""
    middle, height, width = budget + 2, a[1] - a[0], b[1] - b[0]
    put(reach, middle, -1)
    for edits in range(budget + 1):
        for edge in (-edits - 1, edits + 1):
            put(reach, middle + edge, -2)
        left = -2
        for diagonal in range(-edits, edits + 1):
            here = at(reach, middle + diagonal)
            i = max(here + 1, left, at(reach, middle + diagonal + 1) + 1)
            room = min(height, width - diagonal) - i
            run = _slide(codes, a[0] + i, b[0] + i + diagonal, room)
            if run >= room:
                return edits
            put(reach, middle + diagonal, i + run)
            left = here
    return budget + 1


@piece
def _within(codes: Array, a: Any, b: Any, budget: int, space: Any) -> bool:
    """False if no alignment through the pair's anchor has so few differences.

    The buffer's second half is the first backwards, so going left is going right there.
    """
    places, reach = space
    i, j = _anchor(codes, a, b, places)
    if i == _NO_ANCHOR:
        return True
    mirror = len(codes) - PADDING
    sides = ((i, a[1]), (j, b[1])), ((mirror - i, mirror - a[0]), (mirror - j, mirror - b[0]))
    for x, y in sides:
        budget -= _edits_to_an_end(codes, x, y, budget, reach)
        if budget < 0:
            return False
    return True


@bare_kernel
def propose(candidates: Any, queries: Any, state: Any, most: int, space: Any, chosen: Array) -> int:
    """Choose the candidates to align next, and strike out those that cannot succeed.

    `state.leaders` is -1 for a record that is not yet placed. A query with such a candidate must
    wait for it, and tries one representative meanwhile; the others try more with each failure.
    Only the `most` best candidates that are or may become representatives count.
    """
    records, reverse, struck = candidates
    numbers, firsts, lasts, budgets, open_ = queries
    codes, offsets, leaders = state
    used, mirror = 0, len(codes) - PADDING
    for k in range(len(numbers)):
        query, seen, tried, waits, noted = at(numbers, k), 0, 0, False, -1
        quota = 1
        for entry in range(at(firsts, k), at(lasts, k)):
            record = at(records, entry)
            leader = at(leaders, record)
            if leader >= 0 and leader != record:
                continue
            seen += 1
            if seen > most or tried >= (1 if waits else quota):
                break
            quota += at(struck, entry) == MISALIGNED
            if at(struck, entry) or (waits and leader < 0):
                continue
            if at(budgets, k) >= 0:
                start, end = at(offsets, query), at(offsets, query + 1)
                if at(reverse, entry):
                    start, end = mirror // 2 - end, mirror // 2 - start
                if noted != start:
                    _note_words(codes, start, end, space[0])
                    noted = start
                other = at(offsets, record), at(offsets, record + 1)
                if not _within(codes, (start, end), other, at(budgets, k), space):
                    put(struck, entry, _DISTANT)
                    continue
            if leader < 0:
                waits = True
            else:
                put(chosen, used, entry)
                used, tried = used + 1, tried + 1
        put(open_, k, waits or tried > 0)
    return used
