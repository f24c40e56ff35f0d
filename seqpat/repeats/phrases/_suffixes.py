"""A suffix array by induced sorting (Nong, Zhang and Chan, 2009), in linear time for any alphabet.

A suffix is small (S-type) if it sorts before the next one, and a valley (LMS) if it is small and
the one before is not. The order of the valleys gives that of all the rest in two sweeps.
"""

import numpy as np

from seqpat.compute.jit import bare_kernel, piece
from seqpat.compute.simd import at, prefetch, put
from seqpat.core import Array

_AHEAD = 24  # ranks between asking for a scattered symbol and needing it


@bare_kernel
def _mark(text: Array, marked: Array) -> None:
    """Twice each symbol, plus one if its suffix is small: the order of the buckets' halves."""
    small = 1
    put(marked, len(text) - 1, 1)
    for i in range(len(text) - 2, -1, -1):
        small = at(text, i) < at(text, i + 1) + small
        put(marked, i, 2 * at(text, i) + small)


@bare_kernel
def _seed(marked: Array, valleys: Array, tails: Array, order: Array) -> None:
    for k in range(len(valleys) - 1, -1, -1):
        bucket = at(marked, at(valleys, k)) >> 1
        put(tails, bucket, at(tails, bucket) - 1)
        put(order, at(tails, bucket), at(valleys, k))


@bare_kernel
def _sweep(marked: Array, ends: Array, order: Array, small: int) -> None:
    """Place each suffix of one kind from the suffix after it: large ones up, small ones down."""
    step, last = 1 - 2 * small, len(order) - 1
    for k in range(last * small, last * (1 - small) + step, step):
        prefetch(marked, at(order, min(max(k + step * _AHEAD, 0), last)) - 1)
        i = at(order, k) - 1
        if i >= 0 and at(marked, i) & 1 == small:
            bucket = at(marked, i) >> 1
            put(order, at(ends, bucket) - small, i)
            put(ends, bucket, at(ends, bucket) + step)


@piece
def _is_valley(marked: Array, i: int) -> bool:
    return bool(i > 0 and at(marked, i) & 1 > at(marked, i - 1) & 1)


@bare_kernel
def _name(marked: Array, order: Array, names: Array) -> int:
    """Number the stretches from each valley to the next by rank, at half their positions."""
    name, before = -1, len(order) - 1
    for k in range(len(order)):
        prefetch(marked, at(order, min(k + _AHEAD, len(order) - 1)))
        i = at(order, k)
        if _is_valley(marked, i):
            step, same = 0, k > 0 and at(marked, i) == at(marked, before)
            while same and (step == 0 or not _is_valley(marked, i + step)):
                step += 1
                same = at(marked, i + step) == at(marked, before + step)
            name, before = name + (not same), i
            put(names, i >> 1, name)
    return name + 1


def _induced(marked: Array, valleys: Array, borders: Array) -> Array:
    order = np.zeros(len(marked), np.int32)
    _seed(marked, valleys, borders[1:].copy(), order)
    _sweep(marked, borders[:-1].copy(), order, 0)
    _sweep(marked, borders[1:].copy(), order, 1)
    return order


def suffix_array(text: Array) -> Array:
    """The order of the suffixes of at least two int32 symbols, of which the last alone is 0."""
    marked = np.empty_like(text)
    _mark(text, marked)
    small = (marked & 1).astype(bool)
    valleys = (np.flatnonzero(small[1:] > small[:-1]) + 1).astype(np.int32)
    borders = np.append(0, np.cumsum(np.bincount(text))).astype(np.int32)
    names = np.empty(len(text) // 2 + 1, np.int32)
    distinct = _name(marked, _induced(marked, valleys, borders), names)
    names = names[valleys >> 1]
    ranked = np.argsort(names) if distinct == len(names) else suffix_array(names)
    return _induced(marked, valleys[ranked], borders)
