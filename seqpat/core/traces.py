"""What a stream's symbols were in the file, for findings and figures to show."""

from collections.abc import Iterable
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from seqpat.core.arrays import Array


class Trace(NamedTuple):
    """For one record. Each array has a row for each position of its parent."""

    lines: Array | None
    """The line of the file that each symbol is on, from 1. A caller's own values have none."""
    times: Array | None = None
    """Each one's time stamp as text, or as ASCII bytes, as the file wrote it."""
    values: Array | None = None
    """The measurements, if the symbols are their levels."""
    text: str | None = None
    """That of the file, if the symbols fold or drop some of it."""
    spans: Array | None = None
    """Where each symbol starts and ends in `text`."""
    names: Array | None = None
    """If all identifiers are one symbol, a number for each one's spelling, and 0 for the rest."""

    def part(self, start: int, end: int) -> "Trace":
        """That of these symbols alone."""
        return self.at(slice(start, end))

    def at(self, places: slice | Array) -> "Trace":
        rows: list[Any] = [v if v is None or isinstance(v, str) else v[places] for v in self]
        return Trace(*rows)

    def excerpt(self, start: int, end: int) -> str:
        """The text from the first of these symbols to the last."""
        assert self.text is not None and self.spans is not None
        return self.text[self.spans[start, 0] : self.spans[end - 1, 1]]

    def split(self, names: Iterable[str], offsets: Array) -> dict[str, "Trace"]:
        """The lines and times of records that stand end to end, by name."""
        lines, times = self.lines, self.times
        assert lines is not None
        spans = zip(names, starmap(slice, pairwise(offsets.tolist())), strict=True)
        return {name: Trace(lines[s], None if times is None else times[s]) for name, s in spans}
