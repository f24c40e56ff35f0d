"""`NAME`, `NAME:START-END` and `START-END`: which record they mean, and which of its letters."""

import os
import re
import sys
from collections.abc import Sequence as Rows
from dataclasses import replace

from seqpat.core import SequenceSet
from seqpat.core.circles import arc
from seqpat.core.sets import position_of
from seqpat.errors import DataError
from seqpat.io import files
from seqpat.io.files import PathLike

_SPAN = re.compile(r"(?:(.*):)?(\d[\d,]*)(?:-|\.\.)(\d[\d,]*)")


def split_selector(source: PathLike) -> tuple[PathLike, str | None]:
    """`FILE:NAME` as the file and the rest. An existing path wins over that reading."""
    text = os.fspath(source)
    cuts = [len(text), *(k for k in reversed(range(len(text))) if text[k] == ":")]
    for cut in cuts:
        file = files.split_sheet(text[:cut])[0]
        if file == "-" or (cut and os.path.exists(file)):  # noqa: PTH110 (never raises)
            return (source, None) if cut == len(text) else (text[:cut], text[cut + 1 :])
    return source, None


class Selector:
    """A record that has the whole text for its name wins over a region."""

    def __init__(self, text: str) -> None:
        span = _SPAN.fullmatch(text)
        self.text = text
        self.parent: str | None = span[1] if span else text
        """None for a region of the only record."""
        self.start, self.end = (int(span[k].replace(",", "")) if span else 0 for k in (2, 3))

    def among(self, names: list[str], *, is_first: bool) -> list[int]:
        """Those of some records that may be meant."""
        wanted = {self.text, self.parent, *(names[:1] if is_first and self.parent is None else ())}
        return [] if wanted.isdisjoint(names) else [k for k, n in enumerate(names) if n in wanted]

    def locate(self, names: Rows[str]) -> int:
        """The record's position among these."""
        if (name := self.text if self.text in names else self.parent) is not None:
            return position_of(name, names)
        if len(names) > 1:
            raise DataError("it has several records", "name one, as in FILE:NAME:START-END")
        return 0

    def needs(self, name: str, circular: bool) -> tuple[int, int, int]:
        """What `cut` needs of a record of any length: so many first letters, and a span after them.

        A circle's first letters are for a region that may turn out to cross its origin.
        """
        if name == self.text:
            return 0, 0, sys.maxsize
        low = min(max(self.start - 1, 0), sys.maxsize)
        if not circular:
            return 0, low, self.end
        if self.end < self.start:
            return self.end, low, sys.maxsize
        return min(low, self.end - low), low, self.end

    def cut(self, found: SequenceSet) -> SequenceSet:
        """The region of a lone record. Its start counts the letters that were not needed."""
        record, length, start, end = found[0], int(found.parent_lengths[0]), self.start, self.end
        if record.name == self.text:
            return found
        first, size = start - 1 - record.offset, end - start + 1 + length * (end < start)
        if 1 <= start <= end <= length:
            part = record[first : first + size]
            return found.with_records([replace(part, circular=part.circular and size == length)])
        if not (record.circular and 1 <= start <= length and end and size <= length):
            limits = f"give START-END within 1-{length}"
            limits += (
                ", or up to once round" if record.circular else "; it is not marked as a circle"
            )
            raise DataError(f"there is no region {start}-{end}", limits, record=record.name)
        name = f"{record.name}:{start}-{end}"
        files.notice("%s crosses the origin, so positions count from its own start", name)
        return arc(found.with_records([replace(record, offset=0)]), first, size, name)
