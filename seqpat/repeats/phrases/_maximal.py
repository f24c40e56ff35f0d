"""Maximal repeats from a suffix array, and what each would save in a dictionary of phrases.

Symbols below `FIRST_SYMBOL` end a phrase: they stand for record borders and unknown symbols.
"""

import math

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, prefetch, put
from seqpat.core import Array

FIRST_SYMBOL = 2
FIRST, COUNT, LENGTH = range(3)
"""A repeat is the `COUNT` suffixes from rank `FIRST` on, which share `LENGTH` symbols."""

_USE_BITS = 2.0  # for each use of a phrase, besides its rarity: to say that a phrase comes
_LEAST_OWN = 1 / 3  # of its saving, which a phrase keeps even if a longer one has nearly all uses
_AHEAD = 16  # ranks between asking for a scattered symbol and needing it


@bare_kernel
def common_prefixes(text: Array, shared: Array) -> None:
    """Replace each position's neighbour in suffix order by the length of their common prefix."""
    length = 0
    for i in range(len(text)):
        prefetch(text, at(shared, min(i + _AHEAD, len(text) - 1)))
        j = at(shared, i)
        while at(text, i + length) == at(text, j + length) >= FIRST_SYMBOL:
            length += 1
        put(shared, i, length)
        length = max(length - 1, 0)


@piece
def _use_cost(text: Array, uses: int) -> float:
    return math.log2(len(text) / uses) + _USE_BITS


@bare_kernel
def maximal_repeats(
    text: Array,
    order: Array,
    common: Array,
    bits: Array,
    min_length: int,
    min_count: int,
    stack: Array,
    out: Array,
    bounds: Array,
) -> int:
    """List the repeats that no symbol on either side extends, with a bound on what each saves.

    `common[k]` is what suffixes k - 1 and k share, and `bits` the running sum of information.
    A row of the stack holds a length, its first rank, and the first and last of its positions.
    """
    top = count = 0
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, 0, 0, 0
    varied, before = 0, 0  # the last rank whose left neighbour differs from the previous one's
    for rank in range(len(order)):
        prefetch(text, at(order, min(rank + _AHEAD, len(order) - 1)) - 1)
        position = np.int64(at(order, rank))
        left = at(text, position - 1) if position else 0
        varied, before = (rank if left != before or left < FIRST_SYMBOL else varied), left
        following = at(common, rank + 1) if rank + 1 < len(order) else 0
        first, low, high = rank, position, position
        while stack[top, 0] > following:
            length, first = stack[top, 0], stack[top, 1]
            low, high, top = min(low, stack[top, 2]), max(high, stack[top, 3]), top - 1
            uses = rank + 1 - first
            if varied > first and length >= min_length and uses >= min_count:
                out[count, FIRST], out[count, COUNT], out[count, LENGTH] = first, uses, length
                gap = (high - low) // (uses - 1)
                apart = min(uses, (high - low) // length + 1)
                saved = at(bits, low + length) - at(bits, low) - _use_cost(text, uses)
                bounds[count] = (apart - 1) * saved * (not _is_run(gap, length, min_length))
                count += 1
        if stack[top, 0] < following:
            top += 1
            stack[top, 0], stack[top, 1], stack[top, 2], stack[top, 3] = following, first, low, high
        stack[top, 2], stack[top, 3] = min(low, stack[top, 2]), max(high, stack[top, 3])
    return count


@piece
def _is_run(gap: int, length: int, min_length: int) -> bool:
    """Whether a phrase that recurs after `gap` is only a shorter one said over and over."""
    return 2 * gap <= length and length - gap >= min_length


@piece
def _commonest(text: Array, positions: Array, offset: int) -> int:
    """How often the symbol at this offset occurs that a majority vote picks."""
    leader = lead = count = 0
    for position in positions:
        symbol = text[position + offset]
        leader = leader if lead else symbol
        lead += 1 if symbol == leader else -1
    for position in positions:
        count += text[position + offset] == leader >= FIRST_SYMBOL
    return count


@bare_kernel
def saving(
    text: Array,
    bits: Array,
    positions: Array,
    length: int,
    min_length: int,
    explained: Array,
    claim: bool,
) -> float:
    """The bits saved by the later uses of a phrase, where no better phrase explains them.

    It counts for less the more of its uses belong to one longer phrase. `claim` marks them.
    """
    cost, saved, free = _use_cost(text, len(positions)), 0.0, positions[0] + length
    for k in range(1, len(positions)):
        start = positions[k]
        if _is_run(start - positions[k - 1], length, min_length):
            return 0.0
        if start >= free:
            fresh, free = 0.0, start + length
            for i in range(start, free):
                fresh += (at(bits, i + 1) - at(bits, i)) * (not at(explained, i))
                put(explained, i, at(explained, i) | claim)
            saved += max(fresh - cost, 0.0)
    longer = max(_commonest(text, positions, -1), _commonest(text, positions, length), 1)
    return saved * max(1 - (longer - 1) / (len(positions) - 1), _LEAST_OWN)
