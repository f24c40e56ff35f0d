"""The keys of `codes` for kernels, one symbol at a time, and the one hash of a key.

A kernel walks along a record like this:

    window = window_at(start)
    for _ in range(start, end):
        window = roll(coder, window, codes)
        if is_whole(coder, window):
            use(key_of(coder, window), window.end - coder.k)

The pieces are inlined, so a kernel that reads only `window.forward` pays for one strand.
"""

from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import piece
from seqpat.compute.simd import at
from seqpat.core import Array
from seqpat.kmers.codes import GOLDEN, Coder

_GOLDEN = np.uint64(GOLDEN)
_BUCKET_SHIFT = np.uint64(20)
"""Buckets take a hash's middle bits: the low ones mix least, and a sample fixes the high ones."""


class Window(NamedTuple):
    """The last k symbols read, or those since one that is in no k-mer."""

    forward: np.uint64
    backward: np.uint64
    """The key of the reverse complement, if the coder is canonical."""
    run: int
    """How many symbols in a row could be in a k-mer."""
    end: int
    """The position to be read next."""


@piece
def window_at(start: int) -> Window:
    """An empty window."""
    return Window(np.uint64(0), np.uint64(0), 0, start)


@piece
def roll(coder: Coder, window: Window, codes: Array, lap: int = 0) -> Window:
    """Read one more symbol. Past the end of a circle, `lap` is its length."""
    entering = at(codes, window.end - lap)
    if entering >= coder.symbols:
        return window_at(window.end + 1)
    change, backward = np.uint64(entering), window.backward
    if window.run >= coder.k:
        leaving = at(codes, window.end - coder.k)
        change -= np.uint64(leaving) * (coder.highest * coder.base)
        if coder.canonical:
            backward -= np.uint64(at(coder.complement, leaving))
    if coder.canonical:
        backward = (backward >> coder.shift) * coder.inverse
        backward += np.uint64(at(coder.complement, entering)) * coder.highest
    return Window(window.forward * coder.base + change, backward, window.run + 1, window.end + 1)


@piece
def record_end(coder: Coder, first: int, last: int, circular: bool) -> int:
    """Where a window ends on the last k-mer of the record `codes[first:last]`."""
    return last + coder.k - 1 if circular and last - first >= coder.k else last


@piece
def roll_around(coder: Coder, window: Window, codes: Array, first: int, last: int) -> Window:
    """`roll` in the record `codes[first:last]`, whose start follows its end."""
    return roll(coder, window, codes, last - first if window.end >= last else 0)


@piece
def moved_to(coder: Coder, window: Window, codes: Array, start: int) -> Window:
    """The window on the k symbols from a later `start`, reading only those that are new."""
    if start >= window.end:
        window = window_at(start)
    while window.end < start + coder.k:
        window = roll(coder, window, codes)
    return window


@piece
def is_whole(coder: Coder, window: Window) -> bool:
    return window.run >= coder.k


@piece
def key_of(coder: Coder, window: Window) -> np.uint64:
    return min(window.forward, window.backward) if coder.canonical else window.forward


@piece
def hashed(key: np.uint64) -> np.uint64:
    """A one-to-one scrambling. Keys are inverted first, or every sample would hold poly-A."""
    mixed = ~key * _GOLDEN
    return (mixed ^ mixed >> np.uint64(32)) * _GOLDEN


@piece
def is_sampled(key: np.uint64, sample: int) -> bool:
    """True of about one key in `sample`, and of the same ones in every sequence."""
    return hashed(key) <= ~np.uint64(0) // np.uint64(sample)  # type: ignore[return-value]


@piece
def hashed_bucket(key: np.uint64, buckets: int) -> int:
    """One of so many buckets, which are a power of two."""
    return np.int64(hashed(key) >> _BUCKET_SHIFT) & buckets - 1  # type: ignore[return-value]


@piece
def bucket_of(coder: Coder, key: np.uint64, buckets: int) -> int:
    """`hashed_bucket`, unless there are enough for each k-mer to have its own."""
    if coder.kinds <= buckets:
        return np.int64(key) & buckets - 1  # type: ignore[return-value]
    return hashed_bucket(key, buckets)
