"""The Forward algorithm for a local profile, in single precision.

The backward sums are the forward sums of the mirrored profile on the reversed sequence, so one
sweep serves both. Columns are striped over the lanes. Sums are linear, so what a deletion carries
from lane to lane is added exactly, when the next row reads it.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from seqpat.compute import simd
from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, load, multiply_add, put, shift_in, store
from seqpat.core import Array
from seqpat.hmm.profiles.profile import DD, DM, II, IM, MD, MI, MM

LANES = 16  # on every machine, so that all sum alike
_REGISTERS = 64 // simd.REGISTER_BYTES
ENTRY, EXIT, MATCH, INSERT, EXTEND, OPEN, SKIP, CLOSE, CARRIED = range(9)
KINDS = 9
"""A column's weights: of beginning and ending there, and of the ways to the next column. These are
directly; by inserts, and for each further one; and into, along and out of a deletion. The last is
that of a deletion that came into the lane."""
ENDS, FLANK, STEPS = range(3)
"""A row's sums: of the paths that end a domain there, and of those outside domains; and how often
the row has been scaled down."""
_START, _TOP, _STEP, _FLOOR = 2.0**30, 2.0**50, 2.0**-24, 2.0**-36
"""Sums stay where the product of a forward and a backward one is a normal float."""
_NEGLIGIBLE = 1e-15


class Striped(NamedTuple):
    """One profile, forward and mirrored. The forward one's unused columns lie after its own."""

    weights: Array
    """By direction, stripe, kind and lane."""
    odds: Array
    """By direction, symbol, stripe and lane."""
    places: Array
    """Where each column lies in a row."""
    columns: int


class Flanks(NamedTuple):
    """The chances of staying outside a domain, of moving on, and of another domain after one."""

    stay: float
    move: float
    again: float


@piece
def flanks_for(length: float, again: float) -> Flanks:
    parts = 1 + 1 / (1 - again)  # the stretches outside domains that are expected
    return Flanks(length / (length + parts), parts / (length + parts), again)


@piece
def sixteen_floats() -> Any:
    return simd.wide(np.float32, _REGISTERS)


@piece
def floats(count: int) -> Array:
    """New ones, that start on a cache line."""
    raw = np.empty(count + LANES, np.float32)
    return raw[-np.intp(raw.ctypes.data) // 4 % LANES :][:count]


@piece
def weight_at(place: int, kind: int) -> int:
    return (place & -LANES) * KINDS + kind * LANES + (place & (LANES - 1))


@piece
def _set(model: Striped, place: int, kind: int, mirrored_kind: int, weight: float) -> None:
    """A weight of the step from a column to the next, which the mirror has at the next."""
    size = len(model.places)
    put(model.weights, weight_at(at(model.places, place), kind), weight)
    mirrored = size - 1 - at(model.places, place + (kind > EXIT))
    put(model.weights, size * KINDS + weight_at(mirrored, mirrored_kind), weight)


@bare_kernel
def lay_out(model: Striped, moves: Array) -> None:
    """Fill in the places and the weights, from a profile's transitions."""
    size, columns, zero = len(model.places), model.columns, sixteen_floats()
    for column in range(size):
        put(model.places, column, column % (size // LANES) * LANES + column // (size // LANES))
    for q in range(0, len(model.weights), LANES):
        store(model.weights, q, zero)

    used, starts = 1.0, 0.0
    for k in range(columns):
        used = used * (moves[k, MM] + moves[k, MI]) + (1 - used) * moves[k, DM]
        put(model.odds, k, used)  # its own turn comes later
        starts += used * (columns - k)
    deleted = 0.0  # the ways to end a domain from a delete state
    for k in range(columns - 1, -1, -1):
        _set(model, k, ENTRY, EXIT, at(model.odds, k) / starts)
        _set(model, k, EXIT, ENTRY, 1 + moves[k + 1, MD] * deleted)
        deleted = 1 + moves[k + 1, DD] * deleted
        if k < columns - 1:
            _set(model, k, MATCH, MATCH, moves[k + 1, MM])
            _set(model, k, INSERT, INSERT, moves[k + 1, MI] * moves[k + 1, IM])
            _set(model, k, EXTEND, EXTEND, moves[k + 1, II])
            _set(model, k, OPEN, CLOSE, moves[k + 1, MD])
            _set(model, k, SKIP, SKIP, moves[k + 1, DD])
            _set(model, k, CLOSE, OPEN, moves[k + 1, DM])
    for table in range(0, len(model.weights), size * KINDS):
        through = zero + 1
        for own in range(table, table + size * KINDS, LANES * KINDS):
            closing = through * load(model.weights, own + CLOSE * LANES, zero)
            store(model.weights, own + CARRIED * LANES, closing)
            through = _product(through, load(model.weights, own + SKIP * LANES, zero))


@piece
def _product(left: Any, right: Any) -> Any:
    return simd.select(left * right < _NEGLIGIBLE, 0, left * right)


@piece
def fill_odds(model: Striped, symbol: int, emissions: Array, shares: Array, meant: Array) -> None:
    """Those of one symbol. An ambiguous one has the mean score of its meanings."""
    size, definite, zero = len(model.places), len(shares), sixteen_floats()
    row, mirrored = symbol * size, len(model.odds) // 2 + symbol * size
    for k in range(size):
        odds = 0.0
        if k < model.columns and symbol < definite:
            odds = emissions[k, symbol] / shares[symbol]
        elif k < model.columns:
            score = mass = 0.0
            for each in range(definite):
                if meant[symbol - definite, each]:
                    score += shares[each] * math.log(emissions[k, each] / shares[each])
                    mass += shares[each]
            odds = math.exp(score / mass) if mass else 0.0
        put(model.odds, row + at(model.places, k), odds)
    for q in range(0, size, LANES):
        store(
            model.odds, mirrored + size - LANES - q, simd.reverse(load(model.odds, row + q, zero))
        )


@bare_kernel
def sweep(
    model: Striped, back: int, codes: Array, flanks: Flanks, cells: Array, kept: int, sums: Array
) -> float:
    """The log odds of all paths. Row i of `sums` is that after i symbols, in the sweep's direction.

    `cells` starts with a row of scratch. Then each row has the weight of all paths up to each match
    state, but for its odds, and up to each insert state of the next symbol. Rows overwrite each
    other unless they are `kept`.
    """
    weights, size, zero, count = model.weights, len(model.places), sixteen_floats(), len(codes)
    table, last = back * size * KINDS, (back * size + size - LANES) * KINDS
    through = zero + 1
    for q in range(0, size, LANES):
        through = _product(through, load(weights, table + q * KINDS + SKIP * LANES, zero))
        store(cells, q, zero)
        store(cells, 2 * size + q, zero)
    hop1 = shift_in(through, 0, 1)
    hop2 = _product(hop1, shift_in(hop1, 0, 1))
    hop4 = _product(hop2, shift_in(hop2, 0, 2))
    hop8 = _product(hop4, shift_in(hop4, 0, 4))

    carry, flank, finished, steps, row = zero, _START, 0.0, 0.0, size
    sums[0, ENDS], sums[0, FLANK], sums[0, STEPS] = 0.0, flank, steps
    for i in range(count):
        symbol = np.intp(at(codes, count - 1 - i if back else i))
        odds, begun = back * len(model.odds) // 2 + symbol * size, zero + flank * flanks.move
        before, row = row, row + 2 * size * kept
        ahead = load(cells, size - LANES, zero)
        ahead = multiply_add(carry, load(weights, last + CARRIED * LANES, zero), ahead)
        ahead, deleted, ending = shift_in(ahead, 0, 1), zero, zero
        for q in range(0, size, LANES):
            own = table + q * KINDS
            reached = multiply_add(begun, load(weights, own + ENTRY * LANES, zero), ahead)
            store(cells, row + q, reached)
            matched = reached * load(model.odds, odds + q, zero)
            ending = multiply_add(matched, load(weights, own + EXIT * LANES, zero), ending)
            ahead = load(cells, q, zero)
            ahead = multiply_add(carry, load(weights, own + CARRIED * LANES, zero), ahead)
            inserted = load(cells, before + size + q, zero)
            further = multiply_add(inserted, load(weights, own + EXTEND * LANES, zero), matched)
            store(cells, row + size + q, further)
            onward = inserted * load(weights, own + INSERT * LANES, zero)
            onward = multiply_add(matched, load(weights, own + MATCH * LANES, zero), onward)
            onward = multiply_add(deleted, load(weights, own + CLOSE * LANES, zero), onward)
            store(cells, q, onward)
            opened = matched * load(weights, own + OPEN * LANES, zero)
            deleted = multiply_add(deleted, load(weights, own + SKIP * LANES, zero), opened)
        carry = shift_in(deleted, 0, 1)
        carry = multiply_add(hop1, shift_in(carry, 0, 1), carry)
        carry = multiply_add(hop2, shift_in(carry, 0, 2), carry)
        carry = multiply_add(hop4, shift_in(carry, 0, 4), carry)
        carry = multiply_add(hop8, shift_in(carry, 0, 8), carry)

        ends = float(simd.total(ending))
        flank, finished = flank * flanks.stay + ends * flanks.again, finished * flanks.stay + ends
        if ends > _TOP:
            carry, ends, finished, steps = carry * _STEP, ends * _STEP, finished * _STEP, steps + 1
            flank = max(flank * _STEP, _FLOOR / flanks.move)
            for q in range(0, size, LANES):
                for start in (0, row, row + size):
                    store(cells, start + q, load(cells, start + q, zero) * _STEP)
        put(sums, 3 * i + 3 + ENDS, ends)
        put(sums, 3 * i + 3 + FLANK, flank)
        put(sums, 3 * i + 3 + STEPS, steps)
    return math.log(finished * (1 - flanks.again) * flanks.move / _START) - steps * math.log(_STEP)


@piece
def step_between(earlier: float, later: float) -> float:
    """What brings the sums of one row to the scale of the next."""
    return _STEP if later > earlier else 1.0


@piece
def to_chance(steps: float, flanks: Flanks, nats: float) -> float:
    """What turns a forward times a backward sum, scaled down so often in all, into a posterior."""
    return (1 - flanks.again) / _START**2 * math.exp(-steps * math.log(_STEP) - nats)


@piece
def count_borders(sums: Array, count: int, flanks: Flanks, nats: float, borders: Array) -> None:
    """Row i of `borders` gets how many domains are expected to begin, and to end, in i symbols."""
    borders[0, 0] = borders[0, 1] = 0.0
    steps, factor = 0.0, to_chance(0.0, flanks, nats) * flanks.move
    for i in range(1, count + 1):
        for side in range(2):
            before, after = i - 1 + side, count + 1 - i - side
            if steps != sums[0, before, STEPS] + sums[1, after, STEPS]:
                steps = sums[0, before, STEPS] + sums[1, after, STEPS]
                factor = to_chance(steps, flanks, nats) * flanks.move
            weight = sums[0, before, FLANK - side] * sums[1, after, ENDS + side]
            borders[i, side] = borders[i - 1, side] + weight * factor
