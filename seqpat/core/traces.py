"""What a stream's symbols were in the file, for findings and figures to show."""

from collections.abc import Iterable
from itertools import pairwise, starmap
from typing import NamedTuple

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

    def split(self, names: Iterable[str], offsets: Array) -> dict[str, "Trace"]:
        """The lines and times of records that stand end to end, by name."""
        lines, times = self.lines, self.times
        assert lines is not None
        spans = zip(names, starmap(slice, pairwise(offsets.tolist())), strict=True)
        return {name: Trace(lines[s], None if times is None else times[s]) for name, s in spans}
