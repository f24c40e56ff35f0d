"""Records as the kernels see them: end to end, each position a row of the emission table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.errors import DataError
from seqpat.hmm.circles import Laps, goes_round
from seqpat.hmm.contexts import LAST, ROW, Contexts, check_order, require_enough_data
from seqpat.hmm.parameters import Parameters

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
    laps: Laps | None = None
    """If there are circles, which then have margins in `codes`."""
    margins: "Observations | None" = None
    """Those alone, as a record for each circle. What they score and count is to be taken off."""

    @classmethod
    def of(
        cls, sequences: SequenceSet, contexts: Contexts, model: Parameters | None = None
    ) -> Self:
        """As this model sees them, or else a chain."""
        circles = sequences.lengths[sequences.circular].any()
        if not circles or (model is not None and not goes_round(model)):
            return cls(sequences.codes, sequences.offsets, contexts)
        laps = Laps.of(sequences, contexts.order, 1 if model is None else len(model.start))
        codes, joints = laps.lines(sequences.codes, contexts.symbols)
        margins = cls(joints, offsets_of(2 * laps.margins), contexts)
        return cls(codes, laps.padded_offsets, contexts, laps, margins)

    @classmethod
    def to_learn_from(cls, sequences: SequenceSet, order: int) -> Self:
        """The sequences, with every context of up to `order` symbols that occurs in them."""
        check_order(order)
        found = cls.of(sequences, Contexts(sequences.alphabet.definite))
        found.require_symbols()
        for left in range(order, 0, -1):
            seen = found.count_symbols()[found.contexts.longest] > 0
            # Longer contexts are hardly ever fewer, so an order too high shows early.
            require_enough_data(len(found.contexts) + left * int(seen.sum()), found.present, order)
            found = cls.of(sequences, found.contexts.extended(seen))
        return found

    def places(self, span: slice) -> Iterable[tuple[slice, slice]]:
        """The parts of a span that are no margin: where they lie in it, and where in the set."""
        return self.laps.places(span) if self.laps else [(slice(None), span)]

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
        count = sum(int(np.count_nonzero(self.codes[span] < symbols)) for span in spans(self.whole))
        return count - (self.margins.present if self.margins else 0)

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
        counts = counts.reshape(contexts, -1)[:, :symbols]
        return counts - self.margins.count_symbols() if self.margins and not stretch else counts
