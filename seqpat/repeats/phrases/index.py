"""A suffix array of a set of records, lines and circles alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.circles import rotated, unrolled
from seqpat.errors import LimitError
from seqpat.kmers.circles import least_starts

LARGEST = 1_000_000_000  # symbols: twice a position or a symbol must fit in 32 bits
_MARGIN = 1 << 12  # symbols of a circle to unroll at first; few phrases need more
_INDEX_BYTES = 50  # for each symbol of the input, generously


def _sorted_suffixes(lines: SequenceSet, turns: Array) -> tuple[Array, ...]:
    """The fields of a `PhraseIndex` after the first."""
    from seqpat.repeats.phrases._maximal import FIRST_SYMBOL, common_prefixes
    from seqpat.repeats.phrases._suffixes import suffix_array

    codes = lines.codes
    if len(codes) + len(lines) > LARGEST:
        raise LimitError(f"phrases are found in up to {LARGEST:,} symbols; split the input")
    advice = "split the input, or read it by words"
    require_memory(_INDEX_BYTES * len(codes), "finding phrases", advice)
    text = np.where(codes < lines.alphabet.known, codes + np.int32(FIRST_SYMBOL), 1)
    text = np.append(np.insert(text.astype(np.int32), lines.offsets[1:], 1), np.int32(0))
    order = suffix_array(text)
    shared = np.empty_like(order)
    shared[order] = np.roll(order, 1)
    common_prefixes(text, shared)
    return lines.offsets + np.arange(len(lines) + 1), turns, text, order, shared[order]


@dataclass(frozen=True, eq=False)
class PhraseIndex:
    """A suffix array of all the records, each followed by a border."""

    sequences: SequenceSet
    borders: Array
    """Where each record begins in the text, and where the last one ends."""
    turns: Array
    """The symbol at which it begins there. A circle is unrolled, from just before its canonical
    start, and one lap of it is in `order`."""
    text: Array
    order: Array
    common: Array
    """How many symbols each suffix shares with the one before it in `order`."""

    @classmethod
    def of(cls, sequences: SequenceSet) -> "PhraseIndex":
        turns, lengths = np.zeros(len(sequences), np.int64), sequences.lengths
        if not sequences.circular.any():
            return cls(sequences, *_sorted_suffixes(sequences, turns))
        turns = (least_starts(sequences) - sequences.circular) % lengths.clip(1)
        circles, margins = rotated(sequences, turns), np.full(len(sequences), _MARGIN)
        while True:
            borders, turns, text, order, common = _sorted_suffixes(
                unrolled(circles, margins), turns
            )
            records = np.repeat(np.arange(len(sequences), dtype=np.int32), np.diff(borders))
            records = np.append(records, np.int32(0))[order]
            places, laps = order - borders[records], lengths[records]
            circular = sequences.circular[records] & (order < borders[-1])
            ranks = np.flatnonzero(~circular | (places >= 1) & (places <= laps))
            common = np.minimum.reduceat(common[: ranks[-1] + 1], np.append(0, ranks[:-1] + 1))
            order, records = order[ranks], records[ranks]
            reach = order + np.maximum(common, np.append(common[1:], 0)) + 1
            short = (reach >= borders[records + 1]) & (sequences.circular & (margins < lengths))[
                records
            ]
            if not (short := short & (order < borders[-1])).any():
                break
            margins[records[short]] = lengths[records[short]]
        most = np.where(circular[ranks], laps[ranks], len(text))  # a phrase is at most one lap
        common = np.minimum(common, np.minimum(most, np.roll(most, 1))).astype(np.int32)
        return cls(sequences, borders, turns, text, order, common)

    @cached_property
    def bits(self) -> Array:
        """The information before each position. Even the commonest symbol holds a bit."""
        counts = np.bincount(self.text)
        each = np.maximum(np.log2(len(self.text) / np.maximum(counts, 1)), 1)
        bits = np.zeros(len(self.text) + 1)
        np.cumsum(each[self.text], out=bits[1:])
        return bits

    def in_buffer(self, positions: Array) -> Array:
        records, sequences = np.searchsorted(self.borders, positions, "right") - 1, self.sequences
        places = (positions - self.borders[records] + self.turns[records]) % sequences.lengths[
            records
        ]
        return np.asarray(sequences.offsets[records] + places)

    def positions(self, repeat: Array) -> Array:
        return np.sort(self.order[repeat[0] : repeat[0] + repeat[1]])

    def repeated(self, length: int) -> tuple[Array, Array]:
        """Where in the set's buffer a phrase of this length starts and ends that occurs again."""
        twice = self.common >= length
        twice[:-1] |= twice[1:]
        starts = np.sort(self.in_buffer(self.order[twice]))
        return starts, starts + length

    def whole_circles(self, min_length: int, min_count: int) -> Array:
        """The repeats that are all of a circle, and that one symbol precedes wherever they occur.

        Each of their rotations is one too, so none is maximal: the canonical one stands for all.
        """
        lengths, found = self.sequences.lengths, set()
        circles = np.flatnonzero(self.sequences.circular & (lengths >= min_length))
        if len(circles := circles[lengths[circles] <= self.common.max()]):
            ranks = np.empty(len(self.text), np.int64)
            ranks[self.order] = np.arange(len(self.order))
            for length in np.unique(lengths[circles]).tolist():
                edges = np.flatnonzero(np.append(self.common < length, True))
                own = ranks[self.borders[circles[lengths[circles] == length]] + 1]
                for k in np.unique(np.searchsorted(edges, own, side="right")).tolist():
                    before = self.text[self.order[edges[k - 1] : edges[k]] - 1]
                    if len(before) >= min_count and (before == before[0]).all() and before[0] > 1:
                        found.add((edges[k - 1], len(before), length))
        return np.array(sorted(found), np.int32).reshape(-1, 3)
