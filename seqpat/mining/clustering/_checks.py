"""Kernels that take a close look at a pair, to spare it an alignment that would fail."""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, bits, lanes, load, put, trailing_zeros
from seqpat.core import Array
from seqpat.kmers import Coder
from seqpat.kmers.rolling import bucket_of, is_whole, moved_to, roll, window_at
from seqpat.mining.clustering.prefilter import CandidatePairs

PADDING = 64
"""Codes past the last record, which `_slide` may load."""
ANCHOR_SLOTS = 1 << 16
"""A few for each k-mer of the longest record that gets a close look."""
PROBE = 12
"""The k that anchors a count of edits: unique in a gene, and often intact in a close pair."""
_NO_ANCHOR = 1 << 40
_DISTANT, ALIGNED = 1, 2
"""Why a candidate is struck out: by a close look, or since it has been aligned."""

_Span = tuple[int, int]


class RoundQueries(NamedTuple):
    """Columns with a row for each query."""

    edges: Array
    """Where its candidates start; and one more, where the last end."""
    by_edits: Array
    limits: Array
    """The most edits if it goes `by_edits`, and otherwise the least estimated identity, or 0."""
    hopeful: Array
    """Written: whether any candidate is left."""


class StrandBuffer(NamedTuple):
    codes: Array
    """The records, their other strands, perhaps both backwards, and the padding."""
    offsets: Array
    circular: Array
    total: int
    """Where the other strands end."""


class CheckScratch(NamedTuple):
    places: Array
    """Of the query's k-mers, by their hash."""
    reach: Array
    """How far each diagonal has got."""


@piece
def _note_kmers(coder: Coder, codes: Array, start: int, end: int, places: Array) -> bool:
    """Note where each k-mer is, and say if enough of them occur once to guide an estimate.

    One that repeats is no anchor, and gets the place of the end.
    """
    window, unique = window_at(start), 0
    for _ in range(start, end):
        window = roll(coder, window, codes)
        if is_whole(coder, window):
            slot, place = bucket_of(coder, window.forward, ANCHOR_SLOTS), window.end - coder.k
            again = start <= at(places, slot) <= end and at(places, slot) != place
            put(places, slot, end if again else place)
            unique += not again
    return 4 * (unique - 1) > 3 * (end - start)


@piece
def _slide(codes: Array, i: int, j: int, room: int) -> int:
    """How many symbols agree from these two places on, up to `room`."""
    run = 0
    while run < room:
        differing = bits(load(codes, i + run, codes) != load(codes, j + run, codes))
        if differing:
            return min(run + np.int64(trailing_zeros(differing)), room)  # type: ignore[return-value]
        run += lanes(codes)
    return room


@piece
def _agreeing(codes: Array, a: _Span, span: _Span, shifts: tuple[int, int]) -> int:
    """How many symbols of a span of b are in a at one of two distances from their own place."""
    count = 0
    for j in range(max(span[0], a[0] - max(shifts)), min(span[1], a[1] - min(shifts))):
        same = False
        for shift in shifts:
            i = min(max(j + shift, a[0]), a[1] - 1)
            same |= (at(codes, i) == at(codes, j)) & (i == j + shift)
        count += same
    return count


@piece
def _identity(coder: Coder, codes: Array, a: _Span, b: _Span, places: Array) -> float:
    """An estimate: between two shared k-mers, a symbol may pair on the diagonal of either."""
    identical = hits = longest = shift = overlap = 0
    done = j = b[0]
    window = window_at(j)
    while j <= b[1] - coder.k:
        window = moved_to(coder, window, codes, j)
        i, run = at(places, bucket_of(coder, window.forward, ANCHOR_SLOTS)), 0
        if a[0] <= i < a[1]:
            run = _slide(codes, i, j, min(a[1] - i, b[1] - j))
        if run < coder.k:
            j += 1
            continue
        identical += run + _agreeing(codes, a, (done, j), (shift if hits else i - j, i - j))
        if run > longest:
            longest, overlap = run, min(i - a[0], j - b[0]) + min(a[1] - i, b[1] - j)
        shift, hits = i - j, hits + 1
        done = j = j + run
    if not hits:
        return 0.0
    return (identical + _agreeing(codes, a, (done, b[1]), (shift, shift))) / overlap


@piece
def _anchor(coder: Coder, codes: Array, a: _Span, b: _Span, places: Array) -> tuple[int, int]:
    """Where the longest exact match that a few probes hit starts, in a and in b."""
    longest, best, j = 2 * coder.k - 1, (_NO_ANCHOR, _NO_ANCHOR), b[0]
    while j < b[1] - coder.k:
        window = moved_to(coder, window_at(j), codes, j)
        i, run = at(places, bucket_of(coder, window.forward, ANCHOR_SLOTS)), 0
        if a[0] <= i < a[1]:
            run = _slide(codes, i, j, min(a[1] - i, b[1] - j))
            if run > longest:
                longest, best = run, (i + run // 2, j + run // 2)
        j += run + 4 * coder.k
    return best


@piece
def _edits_to_an_end(codes: Array, a: _Span, b: _Span, budget: int, reach: Array) -> int:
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
def _within(
    coder: Coder, codes: Array, a: _Span, b: _Span, budget: int, scratch: CheckScratch
) -> bool:
    """False if no alignment through the pair's anchor has so few differences.

    The buffer's second half is the first backwards, so going left is going right there.
    """
    places, reach = scratch
    i, j = _anchor(coder, codes, a, b, places)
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
def propose(
    candidates: CandidatePairs,
    queries: RoundQueries,
    buffer: StrandBuffer,
    leaders: Array,
    most: int,
    anchor: Coder,
    probe: Coder,
    scratch: CheckScratch,
    chosen: Array,
) -> int:
    """Choose the candidates to align next, and strike out those that cannot succeed.

    An identity is estimated from the k-mers of `anchor`, and edits from a match of `probe`.
    `leaders` is -1 for a record that is not yet placed. A query with such a candidate must
    wait for it, and tries one representative meanwhile; the others try more with each failure.
    Only the `most` best candidates that are or may become representatives count.
    """
    numbers, records, reverse, struck = candidates
    edges, by_edits, limits, hopeful = queries
    codes, offsets, circular, total = buffer
    used = 0
    for k in range(len(limits)):
        query, seen, tried, waits, noted = at(numbers, at(edges, k)), 0, 0, False, -1
        quota, guided = 1, False
        for entry in range(at(edges, k), at(edges, k + 1)):
            record = at(records, entry)
            leader = at(leaders, record)
            if leader >= 0 and leader != record:
                continue
            seen += 1
            if seen > most or tried >= (1 if waits else quota):
                break
            quota += at(struck, entry) == ALIGNED
            if at(struck, entry) or (waits and leader < 0):
                continue
            a = at(offsets, query), at(offsets, query + 1)
            if at(reverse, entry):
                a = total - a[1], total - a[0]
            b = at(offsets, record), at(offsets, record + 1)
            coder = probe if at(by_edits, k) else anchor
            looks = at(limits, k) > 0 and not (at(circular, query) or at(circular, record))
            if looks and noted != a[0]:
                guided = _note_kmers(coder, codes, a[0], a[1], scratch.places)
                noted = a[0]
            if (
                looks
                and guided
                and not (
                    _within(coder, codes, a, b, int(at(limits, k)), scratch)
                    if at(by_edits, k)
                    else _identity(coder, codes, a, b, scratch.places) >= at(limits, k)
                )
            ):
                put(struck, entry, _DISTANT)
                continue
            if leader < 0:
                waits = True
            else:
                put(chosen, used, entry)
                used, tried = used + 1, tried + 1
        put(hopeful, k, waits or tried > 0)
    return used
