"""Intervals of a set's buffer: as records, coordinates and lines, and what they cover together."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core.arrays import Array, frozen
from seqpat.core.sets import SequenceSet
from seqpat.core.tables import Matches, Regions, Table

Intervals: TypeAlias = tuple[Array, Array, Array]
"""Records, and starts and ends that count from each record's own first symbol."""


def on_records(sequences: SequenceSet, starts: Array, ends: Array) -> Intervals:
    """Intervals of the buffer, each on the record in which it starts."""
    records = sequences.records_at(starts)
    return records, starts - sequences.offsets[records], ends - sequences.offsets[records]


def _placed(
    prefix: str, sequences: SequenceSet, records: Array, starts: Array, ends: Array
) -> tuple[dict[str, ArrayLike], dict[str, ArrayLike]]:
    origin = sequences.starts[records]
    shown = {"name": sequences.name_array[records], "start": origin + starts, "end": origin + ends}
    aside = {"record": np.array(records), "parent_length": sequences.parent_lengths[records]}
    return (
        {prefix + key: frozen(values) for key, values in shown.items()},
        {prefix + key: frozen(values) for key, values in aside.items()},
    )


def regions_on(sequences: SequenceSet, where: Intervals, **columns: ArrayLike) -> Regions:
    """A row for each interval, in the coordinates of its record's parent."""
    shown, aside = _placed("", sequences, *where)
    return Regions(shown | columns, aside)


def matches_on(
    a: SequenceSet, in_a: Intervals, b: SequenceSet, in_b: Intervals, **columns: ArrayLike
) -> Matches:
    """A row for each pair of intervals, in the coordinates of their records' parents."""
    a_shown, a_aside = _placed("a_", a, *in_a)
    b_shown, b_aside = _placed("b_", b, *in_b)
    return Matches(a_shown | b_shown | columns, a_aside | b_aside)


def in_buffer(sequences: SequenceSet, table: Table, side: str = "") -> tuple[Array, Array]:
    """Where the rows of a result on this set start and end in its buffer."""
    records = table[f"{side}record"]
    shift = sequences.offsets[records] - sequences.starts[records]
    return table[f"{side}start"] + shift, table[f"{side}end"] + shift


def merged(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The intervals in order, with those that overlap joined."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    apart = np.ones(len(starts) + 1, bool)
    apart[1:-1] = starts[1:] >= reach[:-1]
    return starts[apart[:-1]], reach[apart[1:]]


def covered(starts: Array, ends: Array) -> int:
    """How many positions lie in any of the intervals."""
    starts, ends = merged(starts, ends)
    return int((ends - starts).sum())


def within(positions: Array, starts: Array, ends: Array) -> Array:
    """Whether each of these positions lies in any of the intervals."""
    edges = np.column_stack(merged(starts, ends)).ravel()
    return np.asarray(np.searchsorted(edges, positions, side="right") % 2 == 1)


def flags(length: int, starts: Array, ends: Array) -> Array:
    """Whether each position lies in any of the intervals."""
    edges = np.column_stack(merged(starts, ends)).ravel()
    return np.repeat(np.arange(len(edges) + 1) % 2 == 1, np.diff(edges, prepend=0, append=length))


def traced(sequences: SequenceSet, key: str = "lines") -> Array | None:
    """A field of the records' traces, laid out as the buffer is; if they all have it."""
    if not (traces := sequences.traces) or not len(sequences):
        return None
    wholes = [getattr(traces[name], key) for name in sequences.names]
    if any(whole is None for whole in wholes):
        return None
    spans = zip(wholes, sequences.starts.tolist(), sequences.lengths.tolist(), strict=True)
    parts = [whole[start : start + length] for whole, start, length in spans]
    return np.concatenate(parts) if parts[1:] else np.asarray(parts[0])


def spelled_times(times: Array) -> Array:
    """Those of a trace, as a table's column of text."""
    return times.astype(np.dtypes.StringDType()).astype(object)


def line_columns(sequences: SequenceSet, table: Table, *sides: str) -> dict[str, Array]:
    """The first and the last line of each row's intervals, and their times, as far as known."""
    columns: dict[str, Array] = {}
    for kind in ("line", "time"):
        if (known := traced(sequences, kind + "s")) is None:
            continue
        for side in sides or ("",):
            starts, ends = in_buffer(sequences, table, side)
            for end, own in (("first", known[starts]), ("last", known[ends - 1])):
                columns[f"{side}{end}_{kind}"] = own if kind == "line" else spelled_times(own)
    return columns


def record_lines(sequences: SequenceSet) -> dict[str, Array]:
    """`line_columns` of whole records."""
    if not sequences.traces or not sequences.lengths.all():
        return {}
    whole = np.arange(len(sequences)), 0 * sequences.lengths, sequences.lengths
    return line_columns(sequences, regions_on(sequences, whole))
