"""Records laid out so far apart that nothing which looks around a seed sees two of them."""

from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import LimitError

APART = 48  # symbols between two records: half the band's width, and a block of its rows
OWNER_BITS = 5  # no 32 positions in a row touch two records
_END = 128  # whole registers are loaded past the last record
_MOST = 2_000_000_000  # two positions share a signed number of 64 bits


class Layout(NamedTuple):
    """Between the records lies the first code that the alphabet lacks."""

    codes: Array
    starts: Array
    ends: Array
    owners: Array
    """The record of a symbol, by its position without the lowest `OWNER_BITS`."""

    @classmethod
    def of(cls, records: SequenceSet) -> "Layout":
        lengths = records.lengths
        starts = records.offsets[:-1] + APART * np.arange(1, len(records) + 1)
        sizes = np.append(np.column_stack([np.full(len(records), APART), lengths]), _END)
        if sizes.sum() > _MOST:
            raise LimitError(f"`fast` holds at most {_MOST:,} symbols a side", "split the input")
        filled = np.repeat(np.arange(len(sizes)) % 2 == 1, sizes)
        codes = np.full(len(filled), len(records.alphabet), np.uint8)
        codes[filled] = records.codes
        blocks = np.diff(starts >> OWNER_BITS, append=len(codes) >> OWNER_BITS)
        blocks[:1] += starts[:1] >> OWNER_BITS
        owners = np.arange(len(records), dtype=np.int32).repeat(blocks)
        return cls(frozen(codes), frozen(starts), frozen(starts + lengths), frozen(owners))

    def records_at(self, positions: Array) -> Array:
        return np.asarray(self.owners[positions >> OWNER_BITS], np.int64)
