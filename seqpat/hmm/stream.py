"""Records as the kernels see them: one stream of rows of the emission table.

The row of a position is `context * (symbols + 1) + symbol`, where the extra symbol is a missing
observation. The last position of a record also carries the bit LAST, so that one loop serves a
chromosome and a million reads alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from seqpat.core import Array
from seqpat.hmm.contexts import Contexts

LAST = 1 << 31
ROW = LAST - 1
BLOCK = 512
"""Forward variables are kept once in this many positions, and the rest computed again."""


@dataclass(frozen=True)
class Stream:
    """Codes from `contexts.symbols` on are missing observations."""

    codes: Array
    offsets: Array
    contexts: Contexts

    @cached_property
    def filled(self) -> Array:
        """The numbers of the records that are not empty."""
        return np.flatnonzero(self.offsets[1:] > self.offsets[:-1])

    @cached_property
    def ends(self) -> Array:
        """Where each of those ends."""
        return self.offsets.take(self.filled + 1)

    def ending(self, span: slice) -> slice:
        """The part of `filled` and `ends` for the records that end in a span."""
        return slice(*self.ends.searchsorted((span.start, span.stop), side="right").tolist())

    def rows(self, span: slice) -> Array:
        lead = min(span.start, self.contexts.order)
        span = slice(span.start - lead, span.stop)
        codes, missing = self.codes[span], self.contexts.symbols
        if codes.max(initial=0) > missing:
            codes = np.minimum(codes, missing)
        rows = codes.astype(np.uint32)
        rows[self.ends[self.ending(span)] - (span.start + 1)] |= LAST
        if self.contexts.order:
            from seqpat.hmm._walks import add_contexts

            add_contexts(rows, self.contexts.successors)
        return rows[lead:]

    def groups(self, size: int) -> Iterator[slice]:
        """Runs of whole records, each of at least `size` symbols but for the last."""
        start, last = 0, len(self.ends) - 1
        while start < len(self.codes):
            stop = int(self.ends[min(int(self.ends.searchsorted(start + size)), last)])
            yield slice(start, stop)
            start = stop


def cut(group: slice, length: int, unit: int = 1) -> list[slice]:
    """A stretch as spans of at most this length, all but the last in whole units."""
    ragged = group.stop - (group.stop - group.start) % unit
    borders = dict.fromkeys([*range(group.start, ragged, length), ragged, group.stop])
    return [slice(*pair) for pair in pairwise(borders)] if group.start < group.stop else []
