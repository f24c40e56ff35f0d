"""The sequences as the aligner takes them, and an alignment of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import frozen, offsets_of
from seqpat.multialign.evolution import Evolution


def letters_of(offsets: Array, members: Array) -> Array:
    """Where the letters of these members lie, one member after another."""
    lengths = np.diff(offsets)[members]
    return np.arange(lengths.sum()) + (offsets[members] - offsets_of(lengths)[:-1]).repeat(lengths)


@dataclass(frozen=True, eq=False)
class Family:
    """Members end to end, in the evolution's kinds of symbol. None is empty."""

    codes: Array
    offsets: Array
    evolution: Evolution
    threads: int | None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, member: int) -> Array:
        return self.codes[self.offsets[member] : self.offsets[member + 1]]

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def spans(self) -> Array:
        return np.column_stack([self.offsets[:-1], self.offsets[1:]])

    @cached_property
    def owners(self) -> Array:
        """The member that each letter is in."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def select(self, members: Array) -> "Family":
        codes = frozen(self.codes[letters_of(self.offsets, members)])
        return replace(self, codes=codes, offsets=frozen(offsets_of(self.lengths[members])))
