"""Records as the kernels see them: end to end, each position a row of the emission table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.errors import DataError
from seqpat.hmm.contexts import LAST, ROW, Contexts, check_order

LONGEST_SPAN = 1 << 18  # positions taken at once: their rows fill 1 MB, however long a record


def spans(stretch: slice, length: int = LONGEST_SPAN, unit: int = 1) -> list[slice]:
    """A stretch as spans of at most this length, all but the last in whole units."""
    ragged = stretch.stop - (stretch.stop - stretch.start) % unit
    borders = dict.fromkeys([*range(stretch.start, ragged, length), ragged, stretch.stop])
    return [slice(*pair) for pair in pairwise(borders)] if stretch.start < stretch.stop else []


@dataclass(frozen=True)
class Observations:
    """Codes from `contexts.symbols` on are missing observations."""

    codes: Array
    offsets: Array
    contexts: Contexts

    @classmethod
    def of(cls, sequences: SequenceSet, contexts: Contexts) -> Self:
        return cls(sequences.codes, sequences.offsets, contexts)

    @classmethod
    def to_learn_from(cls, sequences: SequenceSet, order: int) -> Self:
        """The sequences, with every context of up to `order` symbols that occurs in them."""
        check_order(order)
        found = cls.of(sequences, Contexts(sequences.alphabet.definite))
        found.require_symbols()
        for _ in range(order):
            found = replace(found, contexts=found.contexts.extended(found.count_symbols() > 0))
        return found

    @property
    def whole(self) -> slice:
        return slice(0, len(self.codes))

    @cached_property
    def filled(self) -> Array:
        """The numbers of the records that are not empty."""
        return np.flatnonzero(self.offsets[1:] > self.offsets[:-1])

    @cached_property
    def ends(self) -> Array:
        """Where each of those ends."""
        return self.offsets.take(self.filled + 1)

    @cached_property
    def present(self) -> int:
        """How many observations are not missing."""
        symbols = self.contexts.symbols
        return sum(int(np.count_nonzero(self.codes[span] < symbols)) for span in spans(self.whole))

    def require_symbols(self) -> None:
        if not self.present:
            raise DataError(
                "there is nothing to learn from: every symbol is unknown, or there are none"
            )

    def ending(self, span: slice) -> slice:
        """The part of `filled` and `ends` for the records that end in a span."""
        return slice(*self.ends.searchsorted((span.start, span.stop), side="right").tolist())

    def rows(self, span: slice) -> Array:
        """The row of each position, flagged with LAST where a record ends."""
        lead = min(span.start, self.contexts.order)
        span = slice(span.start - lead, span.stop)
        codes, missing = self.codes[span], self.contexts.symbols
        if codes.max(initial=0) > missing:
            codes = np.minimum(codes, missing)
        rows = codes.astype(np.uint32)
        rows[self.ends[self.ending(span)] - (span.start + 1)] |= LAST
        if self.contexts.order:
            from seqpat.hmm._traceback import add_contexts

            add_contexts(rows, self.contexts.successors)
        return rows[lead:]

    def groups(self, size: int) -> Iterator[slice]:
        """Runs of whole records, each of at least `size` symbols but for the last."""
        start, last = 0, len(self.ends) - 1
        while start < len(self.codes):
            stop = int(self.ends[min(int(self.ends.searchsorted(start + size)), last)])
            yield slice(start, stop)
            start = stop

    def count_symbols(self, stretch: slice | None = None) -> Array:
        """How often each symbol follows each context, everywhere or in one stretch."""
        contexts, symbols = len(self.contexts), self.contexts.symbols
        counts = np.zeros(contexts * (symbols + 1))
        for span in spans(stretch or self.whole, max(LONGEST_SPAN, len(counts))):
            counts += np.bincount(self.rows(span) & ROW, minlength=len(counts))
        return counts.reshape(contexts, -1)[:, :symbols]
