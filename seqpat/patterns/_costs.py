"""Sum a cost for each position of a pattern, at a register of starts at once.

The positions most likely to cost come first, and a sum stops once every lane is over budget.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel
from seqpat.compute.simd import (
    REGISTER_BYTES,
    add_saturating,
    aligned,
    anywhere,
    at,
    bits,
    lanes,
    load,
    lookup,
    store,
    trailing_zeros,
    wide,
)
from seqpat.core import Array
from seqpat.patterns._fold import append, fold, listed
from seqpat.patterns.symbol_sets import CLASSES

LARGEST_BUDGET = 254
"""A byte's sum stops at 255, which must fail."""

_CHUNK = 1 << 14  # stays in the first cache while every pattern passes over it
_SPAN = 8 * REGISTER_BYTES  # starts at a time, in enough registers to hide a load's latency
_TABLE = max(1, CLASSES // REGISTER_BYTES)
_TABLE_BYTES = _TABLE * REGISTER_BYTES
_BETWEEN_CHECKS = 3  # a check costs about as much as a step


class Steps(NamedTuple):
    """Pattern k takes the steps from `bounds[k]` to `bounds[k + 1]`."""

    bounds: Array
    shifts: Array
    costs: Array
    budget: int


def steps_of(costs: Array, shifts: Array, counts: Array, budget: int, definite: int) -> Steps:
    """From a row of byte costs for each position, at its shift. Pattern k has `counts[k]`."""
    owners = np.repeat(np.arange(len(counts)), counts)
    expected = costs[:, :definite].sum(axis=1, dtype=np.int64)
    order = np.lexsort((-expected, owners))
    table = np.append(costs[order], np.zeros(_TABLE_BYTES, np.uint8))
    return Steps(np.append(0, np.cumsum(counts)), shifts[order], table, budget)


def scan(steps: Steps, codes: Array, span: range) -> tuple[Array, Array]:
    """The patterns and the starts within a span that keep to the budget, and maybe more."""
    reach = int(steps.shifts.max(initial=0))
    chunk, sums = aligned(_CHUNK + reach, np.uint8), aligned(_SPAN, np.uint8)
    found = listed(lambda out: _scan(steps, codes, span.start, span.stop, chunk, sums, out), 2)
    return found[0], found[1]


@bare_kernel
def _scan(
    steps: Steps, codes: Array, begin: int, end: int, chunk: Array, sums: Array, out: Array
) -> int:
    count, budget = 0, steps.budget
    for first in range(begin, end, _CHUNK):
        fold(codes, first, chunk)
        for pattern in range(len(steps.bounds) - 1):
            low, high = at(steps.bounds, pattern), at(steps.bounds, pattern + 1)
            for start in range(0, min(_CHUNK, end - first), _SPAN):
                total = wide(chunk, 8)
                for check in range(low, high, _BETWEEN_CHECKS):
                    for step in range(check, min(check + _BETWEEN_CHECKS, high)):
                        costs = load(steps.costs, step * CLASSES, wide(chunk, _TABLE))
                        symbols = load(chunk, start + at(steps.shifts, step), total)
                        total = add_saturating(total, lookup(costs, symbols))
                    if not anywhere(total <= budget):
                        break
                else:
                    store(sums, 0, total)
                    for part in range(0, _SPAN, lanes(sums)):
                        passed = bits(load(sums, part, sums) <= budget)
                        while passed:
                            place = first + start + part + trailing_zeros(passed)
                            passed &= passed - np.uint64(1)
                            if place < end:
                                count = append(out, count, (pattern, place))
    return count
