"""The buffer that is searched, and the hits found in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.core.circles import least_start
from seqpat.core.intervals import merged

_BYTES_PER_HIT = 300  # its columns, their sorted copies and its text
_SHORTEST_SPAN, _LONGEST_SPAN, _TASK_STARTS = 1 << 14, 1 << 21, 1 << 27
"""A task tries about so many starts in all, which is milliseconds, on at least a cached chunk."""


class HitColumns(NamedTuple):
    """Columns. Starts and ends count from each record's first symbol."""

    pattern: Array
    reverse: Array
    record: Array
    start: Array
    end: Array
    cost: Array
    """Mismatches, edits or a matrix's score negated: less is better."""

    def take(self, rows: Array) -> "HitColumns":
        return HitColumns(*(column[rows] for column in self))


def require_room(hits: int) -> None:
    cure = "allow fewer differences, or search for less at a time"
    require_memory(_BYTES_PER_HIT * hits, f"a table of {hits:,} hits or more", cure)


def collected(parts: Iterable[HitColumns]) -> HitColumns:
    """The parts as one, refused as soon as they are too many to hold."""
    kept, count = [HitColumns(*(np.empty(0, kind) for kind in (int, bool, int, int, int, int)))], 0
    for part in parts:
        if len(part.start):
            kept.append(part)
            require_room(count := count + len(part.start))
    return HitColumns(*map(np.concatenate, zip(*kept, strict=True)))


def own_origin(sequences: SequenceSet, record: int) -> int:
    """A place on a circle that its symbols alone decide: where its least rotation begins."""
    return least_start(sequences[record].codes)


def from_a_gap(hits: HitColumns, groups: Array, sequences: SequenceSet) -> Array:
    """The starts, counted on each circle from a place that no hit of their group spans.

    A choice among overlapping hits that goes from left to right then has no seam at the origin.
    """
    starts, lengths = hits.start.copy(), sequences.lengths[hits.record]
    if not (across := (hits.end > lengths) & sequences.circular[hits.record]).any():
        return starts
    order = np.argsort(groups, kind="stable")
    ranked = groups[order]
    for group in np.unique(groups[across]):
        rows = order[ranked.searchsorted(group) : ranked.searchsorted(group, "right")]
        length, firsts = lengths[rows[0]], merged(starts[rows], hits.end[rows])[0]
        gaps = firsts[firsts >= hits.end[rows].max() - length]
        origin = gaps[0] if len(gaps) else own_origin(sequences, int(hits.record[rows[0]]))
        starts[rows] = (starts[rows] - origin) % length
    return starts


def spans(size: int, step: int) -> list[range]:
    return [range(start, min(start + step, size)) for start in range(0, size, step)]


def scan_spans(size: int, patterns: int) -> list[range]:
    """The text cut into tasks for a vector filter that takes each pattern in turn."""
    return spans(size, max(_SHORTEST_SPAN, min(_LONGEST_SPAN, _TASK_STARTS // patterns)))


@dataclass(frozen=True)
class Haystack:
    """Records end to end. A circular one runs on past its origin at both ends."""

    records: SequenceSet
    origins: Array
    """Where each record's first symbol is."""
    lengths: Array

    @classmethod
    def of(cls, sequences: SequenceSet, margin: int) -> "Haystack":
        offsets, lengths = sequences.offsets, sequences.lengths
        if not sequences.circular.any():
            return cls(sequences, offsets[:-1], lengths)
        margins = np.minimum(margin, 3 * lengths) * sequences.circular
        rows = np.split(sequences.codes, offsets[1:-1])
        padded = [np.pad(r, m, "wrap") if m else r for r, m in zip(rows, margins, strict=True)]
        codes, borders = frozen(np.concatenate(padded)), offsets_of(lengths + 2 * margins)
        records = SequenceSet(codes, borders, sequences.alphabet, sequences.names)
        return cls(records, borders[:-1] + margins, lengths)

    @property
    def codes(self) -> Array:
        return self.records.codes

    def placed(
        self, pattern: Array, reverse: Array, starts: Array, ends: Array, cost: Array
    ) -> tuple[HitColumns, Array]:
        """Spans of the buffer as hits, and which of them are a record's own, at most once round."""
        record = self.records.records_at(starts)
        origin, length = self.origins[record], self.lengths[record]
        hits = HitColumns(pattern, reverse, record, starts - origin, ends - origin, cost)
        inside = (ends <= self.records.offsets[record + 1]) & (ends - starts <= length)
        return hits, inside & (hits.start >= 0) & (hits.start < length)
