"""The buffer that is searched, and the hits found in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen

_BYTES_PER_HIT = 300


class Hits(NamedTuple):
    """Columns. Starts and ends count from each record's first symbol."""

    pattern: Array
    reverse: Array
    record: Array
    start: Array
    end: Array
    cost: Array
    """Mismatches, edits or a matrix's score negated: less is better."""

    def take(self, rows: Array) -> "Hits":
        return Hits(*(column[rows] for column in self))


def require_room(hits: int) -> None:
    cure = "allow fewer differences, or search for less at a time"
    require_memory(_BYTES_PER_HIT * hits, f"a table of {hits:,} hits or more", cure)


def collected(parts: Iterable[Hits]) -> Hits:
    """The parts as one, refused as soon as they are too many to hold."""
    kept, count = [Hits(*(np.empty(0, kind) for kind in (int, bool, int, int, int, int)))], 0
    for part in parts:
        if len(part.start):
            kept.append(part)
            require_room(count := count + len(part.start))
    return Hits(*map(np.concatenate, zip(*kept, strict=True)))


def runs(starts: Array, lengths: Array) -> Array:
    """`range(start, start + length)` for each pair, end to end."""
    places: Array = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    places += np.arange(len(places))
    return places


def spans(size: int, step: int) -> list[range]:
    return [range(start, min(start + step, size)) for start in range(0, size, step)]


def scan_spans(size: int, patterns: int) -> list[range]:
    """The text cut into tasks for a vector filter that takes each pattern in turn."""
    return spans(size, max(1 << 14, min(1 << 21, (1 << 27) // patterns)))


@dataclass(frozen=True)
class Text:
    """Records end to end. A circular one runs on past its origin at both ends."""

    codes: Array
    borders: Array
    origins: Array
    """Where each record's first symbol is."""
    lengths: Array

    @classmethod
    def of(cls, sequences: SequenceSet, margin: int) -> "Text":
        offsets, lengths = sequences.offsets, sequences.lengths
        if not sequences.circular.any():
            return cls(sequences.codes, offsets, offsets[:-1], lengths)
        margins = np.minimum(margin, 3 * lengths) * sequences.circular
        rows = np.split(sequences.codes, offsets[1:-1])
        padded = [np.pad(r, m, "wrap") if m else r for r, m in zip(rows, margins, strict=True)]
        borders = np.concatenate([[0], np.cumsum(lengths + 2 * margins)])
        return cls(frozen(np.concatenate(padded)), borders, borders[:-1] + margins, lengths)

    def placed(
        self, pattern: Array, reverse: Array, starts: Array, ends: Array, cost: Array
    ) -> tuple[Hits, Array]:
        """Spans of the buffer as hits, and which of them are a record's own, at most once round."""
        record = np.searchsorted(self.borders, starts, "right") - 1
        origin, length = self.origins[record], self.lengths[record]
        hits = Hits(pattern, reverse, record, starts - origin, ends - origin, cost)
        inside = (ends <= self.borders[record + 1]) & (ends - starts <= length)
        return hits, inside & (hits.start >= 0) & (hits.start < length)
