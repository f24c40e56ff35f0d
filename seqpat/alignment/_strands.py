"""Whether two DNA sequences were plainly given on opposite strands, in linear time.

The words of the shorter go into a hash table, and those of the longer are looked up as they
stand and reverse-complemented. They are long enough for chance to share one in 16 pairs or fewer.
"""

import numpy as np

from seqpat.compute.jit import kernel, piece
from seqpat.compute.simd import at, put
from seqpat.core import Array
from seqpat.kmers.rolling import hashed_bucket

_SHORTEST = 12  # bases; chance often lays anything shorter on the other strand
_SMALL = 1 << 12  # bases, whose table can be mostly empty, and so quick, and still fit the cache
_WORDS, _LEAD = 7, 4
"""The reverse strand needs so many shared words, which chance gives about one pair in 50,000, and
so many more for each forward one, as skewed sequences share words both ways."""


@piece
def _slot(table: Array, word: int) -> int:
    """Where a word is, plus one, or the free place where it belongs."""
    slot = hashed_bucket(np.uint64(word), len(table))
    while at(table, slot) and at(table, slot) != word + 1:
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def _opposed(a: Array, b: Array, a_circular: np.bool_, b_circular: np.bool_) -> bool:
    if len(a) > len(b):
        a, b, a_circular, b_circular = b, a, b_circular, a_circular
    if len(a) < _SHORTEST:
        return False
    k = min(int(np.log2(len(a) * len(b))) // 2 + 3, len(a), 31)
    room = 16 if len(a) < _SMALL else 4
    table, mask = np.zeros(room << int(np.log2(len(a))), np.int64), (1 << 2 * k) - 1
    word = run = 0
    for place in range(len(a) + (k - 1) * a_circular):
        base = int(np.int64(at(a, place if place < len(a) else place - len(a))))
        word, run = (word << 2 | base & 3) & mask, run + 1 if base < 4 else 0
        if run >= k:
            put(table, _slot(table, word), word + 1)
    lacking, end = min(_WORDS, len(a) - k + 1), len(b) + (k - 1) * b_circular
    turned = run = 0
    for place in range(end):
        base = int(np.int64(at(b, place if place < len(b) else place - len(b))))
        word, run = (word << 2 | base & 3) & mask, run + 1 if base < 4 else 0
        turned = turned >> 2 | (~base & 3) << 2 * k - 2
        if run >= k:
            lacking += _LEAD * (at(table, _slot(table, word)) != 0)
            lacking -= at(table, _slot(table, turned)) != 0
        if lacking >= end - place:
            break
    return lacking <= 0


@kernel
def opposed_bytes(a: bytes, b: bytes) -> bool:
    linear = np.bool_(False)
    return _opposed(np.frombuffer(a, np.uint8), np.frombuffer(b, np.uint8), linear, linear)


@kernel
def opposed(a: Array, b: Array, ranges: Array, circular: Array, out: Array) -> None:
    for k in range(len(ranges)):
        x, y = a[ranges[k, 0] : ranges[k, 1]], b[ranges[k, 2] : ranges[k, 3]]
        out[k] = _opposed(x, y, circular[k, 0], circular[k, 1])
