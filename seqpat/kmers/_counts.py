"""Kernels for words: rolling keys, a hash table of them, and products of sparse rows.

A word's key is its value as a number in an odd base, so it can be rolled on both strands. Where
that would pass 64 bits it wraps, and is a hash.
"""

from typing import Any, NamedTuple

import numpy as np

from seqpat.compute.jit import bare_kernel, kernel, piece
from seqpat.compute.simd import at, lanes, load, multiply_add, prefetch, put, store, wide
from seqpat.core import Array, SequenceSet

_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16
_COMMON = 16  # a word in more than one column of this many is quicker as a dense row
_PADDING = 64


@piece
def _mixed(key: Any) -> Any:
    key = (key ^ key >> np.uint64(31)) * _SCATTER
    return (key ^ key >> np.uint64(29)) * _SCATTER


@piece
def _home(table: Array, key: Any) -> int:
    return np.int64(_mixed(key) >> np.uint64(20)) & len(table) - 1  # type: ignore[return-value]


@piece
def _probe(table: Array, keys: Array, key: Any) -> int:
    """The key's slot, or the free one where it belongs. A slot holds a word's number plus one."""
    slot = _home(table, key)
    while at(table, slot) and at(keys, at(table, slot) - 1) != key:
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def _table_of(keys: Array, room: int) -> Array:
    size = 2
    while size < 2 * room:
        size *= 2
    table = np.zeros(size, np.uint32)
    for word in range(len(keys)):
        table[_probe(table, keys, keys[word])] = word + 1
    return table


@kernel
def _look_up(table: Array, known: Array, keys: Array) -> Array:
    found = np.empty(len(keys), np.int64)
    for k in range(len(keys)):
        found[k] = np.int64(table[_probe(table, known, keys[k])]) - 1
    return found


def positions_in(known: Array, keys: Array) -> Array:
    """Where each key is among the known ones, or -1."""
    return _look_up(_table_of(known, len(known)), known, keys)


@bare_kernel
def _roll(source: Any, span: Any, form: Any, powers: Any, keys: Array, places: Array) -> int:
    """List the key and the place of each word that starts within a span of the buffer."""
    codes, offsets, circular, complement = source
    length, definite, canonical = form
    base, inverse, highest, largest_kept = powers
    record, begin, end = span
    count = 0
    while record < len(circular) and at(offsets, record) < end:
        first, last = at(offsets, record), at(offsets, record + 1)
        wrap = length - 1 if at(circular, record) and last - first >= length else 0
        forward = backward = np.uint64(0)
        run = 0
        for position in range(max(first, begin), min(last + wrap, end + length - 1)):
            code = at(codes, position if position < last else position - last + first)
            if code >= definite:
                forward = backward = np.uint64(0)
                run = 0
                continue
            forward = forward * base + np.uint64(code)
            backward = backward * inverse + np.uint64(at(complement, code)) * highest
            run += 1
            if run >= length:
                key = min(forward, backward) if canonical else forward
                put(keys, count, key)
                put(places, count, position + 1 - length)
                count += _mixed(~key) <= largest_kept
                oldest = at(codes, position + 1 - length)
                forward -= np.uint64(oldest) * highest
                backward -= np.uint64(at(complement, oldest))
        record += 1
    return count


@bare_kernel
def _enter(found: Any, starts: Array, table: Array, known: Any, rows: Any, state: Array) -> None:
    """Add words to the vocabulary, and to the rows of their records."""
    new_keys, new_places = found
    keys, places, latest = known
    offsets, words, counts = rows
    record, size, filled = at(state, 0), at(state, 1), at(state, 2)
    for k in range(len(new_keys)):
        prefetch(table, _home(table, at(new_keys, min(k + _AHEAD, len(new_keys) - 1))))
        key, place = at(new_keys, k), at(new_places, k)
        while at(starts, record + 1) <= place:
            record += 1
            put(offsets, record, filled)
        slot = _probe(table, keys, key)
        if not at(table, slot):
            put(keys, size, key)
            put(places, size, place)
            put(latest, size, -1)
            size += 1
            put(table, slot, size)
        word = at(table, slot) - 1
        if at(latest, word) < at(offsets, record):
            put(latest, word, filled)
            put(words, filled, word)
            put(counts, filled, 0)
            filled += 1
        put(counts, at(latest, word), at(counts, at(latest, word)) + 1)
    put(state, 0, record)
    put(state, 1, size)
    put(state, 2, filled)


class Tally:
    """Counts a set's words a stretch at a time, so that Ctrl-C can act between stretches."""

    def __init__(self, source: SequenceSet, length: int, canonical: bool, sample: int) -> None:
        alphabet = source.alphabet
        self.source, self.form = source, (length, alphabet.definite, canonical)
        self.possible = alphabet.definite**length
        base = alphabet.definite | 1
        base = base if base**length <= 1 << 64 else int(_SCATTER)
        powers = base, pow(base, -1, 1 << 64), pow(base, length - 1, 1 << 64), (2**64 - 1) // sample
        self.powers = tuple(map(np.uint64, powers))
        self.known = [np.empty(0, kind) for kind in (np.uint64, np.int64, np.int64)]
        self.entries = [np.empty(0, np.int64), np.empty(0, np.int64)]
        self.table = np.zeros(2, np.uint32)
        self.offsets = np.zeros(len(source) + 1, np.int64)
        self.state = np.zeros(3, np.int64)

    def add(self, begin: int, end: int) -> None:
        """Count the words that start in this stretch of the buffer, the next in order."""
        source = self.source
        keys, places = np.empty(end - begin, np.uint64), np.empty(end - begin, np.int64)
        span = int(np.searchsorted(source.offsets, begin, "right")) - 1, begin, end
        arrays = source.codes, source.offsets, source.circular, source.alphabet.complement_codes
        count = _roll(arrays, span, self.form, self.powers, keys, places)
        _, size, filled = self.state.tolist()
        if (room := min(size + count, self.possible)) > len(self.known[0]):
            self.known = _grown(self.known, size, 2 * room)
            self.table = _table_of(self.known[0][:size], 2 * room)
        if filled + count > len(self.entries[0]):
            self.entries = _grown(self.entries, filled, 2 * (filled + count))
        found, rows = (keys[:count], places[:count]), (self.offsets, *self.entries)
        _enter(found, source.offsets, self.table, tuple(self.known), rows, self.state)

    def result(self) -> tuple[Array, Array, Array, Array, Array]:
        """The rows' offsets, words and counts, and the vocabulary's keys and places."""
        record, size, filled = self.state.tolist()
        self.offsets[record + 1 :] = filled
        (words, counts), (keys, places, _) = self.entries, self.known
        return self.offsets, words[:filled], counts[:filled], keys[:size], places[:size]


def _grown(arrays: list[Array], used: int, size: int) -> list[Array]:
    larger = [np.empty(size, array.dtype) for array in arrays]
    for old, new in zip(arrays, larger, strict=True):
        new[:used] = old[:used]
    return larger


class Index(NamedTuple):
    """A table of counts by word: lists of the columns that hold a rare word, or a dense row."""

    starts: Array
    columns: Array
    counts: Array
    dense_rows: Array
    """The row of `dense` that a word has, or -1."""
    dense: Array


def index_of(offsets: Array, words: Array, counts: Array, vocabulary: int) -> Index:
    width = -(-(len(offsets) - 1) // _PADDING) * _PADDING
    holders = np.bincount(words, minlength=vocabulary)
    common = holders > max(width // _COMMON, _COMMON)
    common[words[counts > 255]] = False
    starts = np.concatenate([[0], np.cumsum(np.where(common, 0, holders))])
    index = Index(
        starts,
        np.empty(starts[-1], np.uint32),
        np.empty(starts[-1], np.uint32),
        np.where(common, np.cumsum(common) - 1, -1),
        np.zeros((common.sum(), width), np.uint8),
    )
    _invert(offsets, words, counts, index, starts.copy())
    return index


@bare_kernel
def _invert(offsets: Array, words: Array, counts: Array, index: Any, cursors: Array) -> None:
    for column in range(len(offsets) - 1):
        for entry in range(at(offsets, column), at(offsets, column + 1)):
            word, count = at(words, entry), at(counts, entry)
            row = at(index.dense_rows, word)
            if row >= 0:
                put(index.dense, row * index.dense.shape[1] + column, count)
            else:
                put(index.columns, at(cursors, word), column)
                put(index.counts, at(cursors, word), count)
                put(cursors, word, at(cursors, word) + 1)


def products(offsets: Array, words: Array, weights: Array, rows: Array, index: Index) -> Array:
    """The dot product of some sparse rows with each column of the index, then with padding."""
    out = np.zeros((len(rows), index.dense.shape[1]))
    room = len(index.dense)
    _multiply(offsets, words, weights, rows, index, np.empty(room, np.int64), np.empty(room), out)
    return out


@bare_kernel
def _multiply(
    offsets: Array,
    words: Array,
    weights: Array,
    rows: Array,
    index: Any,
    dense_starts: Array,
    dense_weights: Array,
    out: Array,
) -> None:
    width, like = out.shape[1], wide(out, 8)
    for k in range(len(rows)):
        row, common = at(rows, k), 0
        for entry in range(at(offsets, row), at(offsets, row + 1)):
            word, weight = at(words, entry), np.float64(at(weights, entry))
            if at(index.dense_rows, word) >= 0:
                put(dense_starts, common, at(index.dense_rows, word) * width)
                put(dense_weights, common, weight)
                common += 1
            for holder in range(at(index.starts, word), at(index.starts, word + 1)):
                place = k * width + at(index.columns, holder)
                put(out, place, at(out, place) + weight * at(index.counts, holder))
        for column in range(0, width if common else 0, lanes(like)):
            sums = load(out, k * width + column, like)
            for j in range(common):
                counts = load(index.dense, at(dense_starts, j) + column, like)
                sums = multiply_add(counts, at(dense_weights, j), sums)
            store(out, k * width + column, sums)
