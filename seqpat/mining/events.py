"""`events`: the kinds of message in a log."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from seqpat.compute import public_call
from seqpat.core import Array, SequenceSet, Table
from seqpat.core.intervals import spelled_times, traced
from seqpat.core.options import one_of
from seqpat.core.results import Content
from seqpat.io import files

Report = Literal["templates", "lines"]

_RARE = 0.01  # of the log's events: the rarest kinds are marked, for as long as they fit in this
_NEVER_RARE = 0.001  # a kind with more than this share, unless it occurs once


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Events(Table):
    """A row for each template, the commonest first."""

    sequences: SequenceSet
    """The log, as `read` gives it."""
    followers: Array
    """The lines that belong to an earlier one, as those of a stack trace do."""
    report: Report = "templates"
    """Which table is written."""

    figure = "events"

    @property
    def lines(self) -> Table:
        """The `line` and the `event` of each line that is not blank, and is of these rows."""
        return Table.concatenate(self._line_batches())

    def _line_batches(self, size: int = 1 << 20) -> Iterator[Table]:
        names = np.full(len(self.sequences.alphabet), "", object)
        names[self["code"]] = self["event"]
        firsts = traced(self.sequences)
        assert firsts is not None
        for start in range(0, len(firsts), size):
            own, later = firsts[start : start + size], firsts[start + size :][:1]
            span = slice(*self.followers.searchsorted([own[0], *later, 1 << 32][:2]))
            lines = np.sort(np.append(own, self.followers[span]), kind="stable")
            codes = self.sequences.codes[start + own.searchsorted(lines, "right") - 1]
            kept = (names != "")[codes]
            yield Table({"line": lines[kept], "event": names[codes[kept]]})

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        tables = self._line_batches() if self.report == "lines" else [self]
        return ((form, table) for table in tables for form in formats)


def _rare(counts: Array) -> Array:
    """Kinds that are as frequent are marked alike."""
    ordered, total = np.sort(counts), counts.sum()
    up_to = ordered.cumsum()[ordered.searchsorted(counts, "right") - 1]
    is_few = (up_to <= _RARE * total) & (counts <= _NEVER_RARE * total)
    return np.asarray(is_few | ((counts == 1) & (2 * up_to < total)))


@public_call
def events(
    log: files.PathLike, *, report: Report = "templates", threads: int | None = None
) -> Events:
    """A row for each kind of message in the file: `event`, `count`, `template`, `first_line`,
    `last_line`, their times if it has any, and whether it is `rare`.

    With `report="lines"`, what is written is the result's `lines`.
    """
    from seqpat.io.logs.reader import read_log

    one_of(get_args(Report), report=report)
    with files.naming(log):
        found, followers = read_log(log, threads=threads)
    codes, counts = found.codes, found.counts
    first, last = np.full(len(counts), len(codes), np.uint32), np.zeros(len(counts), np.uint32)
    places = np.arange(len(codes), dtype=np.uint32)
    np.minimum.at(first, codes, places)
    np.maximum.at(last, codes, places)
    order = np.lexsort((first, -counts))
    columns = {
        "event": [f"E{k}" for k in range(1, len(order) + 1)],
        "count": counts[order],
        "template": found.alphabet.tokens(order),
    }
    for kind in ("line", "time"):
        if (known := traced(found, kind + "s")) is not None:
            for end, own in (("first", known[first[order]]), ("last", known[last[order]])):
                columns[f"{end}_{kind}"] = own if kind == "line" else spelled_times(own)
    columns["rare"] = _rare(counts)[order]
    return Events(columns, {"code": order}, sequences=found, followers=followers, report=report)
