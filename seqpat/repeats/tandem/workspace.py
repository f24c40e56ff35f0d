"""The memory that the tandem kernels work in, and the calls that they fill in."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from seqpat.core import Array

PERIOD_BITS = 24
"""A proposal is `position << PERIOD_BITS | period`, so that proposals sort by position."""
SCANNED = 256
"""Every period up to this is tried: as many vector lanes as a byte can number."""
SIMPLE = 12
"""A unit up to this long is a motif in its own right, and never a higher order of a shorter one."""
FEWEST_COPIES = 1.8
"""Two, less worn ends."""
BAND, TILE = 32, 512
"""The diagonals of an alignment, and its rows held at once: 32 kB, for the first-level cache."""
LONGEST_INDEL = 512
"""That an alignment leaps, where the band cannot hold it."""
LOST = -16_000
"""The score of a cell out of reach: half the least of 16 bits, so that penalties cannot wrap it."""

SUMS = SCORE, SAME, DIFFERENT, GAPS, GAPPED, INFORMATION, LANDMARK = range(7)
"""The fields of `Workspace.sums`. The last is one more than the column that the landmark is in."""
INDELS = VISITS, DELETED, INSERTED, LEAD, EXAMPLE, EXAMPLE_LENGTH = range(6)
"""The fields of `Workspace.indels`. The example is an insertion of the length that has the lead."""
FOUND, POOL, OPEN = range(3)
"""The fields of `Calls.used`."""

_WHOLE = "start", "end", "period", "unit", "anchor", "steps", "phase"
CALL = np.dtype([*((key, np.int64) for key in _WHOLE), ("identity", float), ("score", float)])
"""`unit` is where the consensus lies in the pool, and a copy of it begins at `anchor`. The array
starts on its symbol number `phase`, and passes `steps` of its symbols."""
Call: TypeAlias = np.record

MOST_PARTS = 16
"""A consensus is tried in up to so many parts. Each that succeeds is divided in its turn."""
_CALLS, _OPEN_CALLS, _LEAST_POOL = 4096, 256, 1 << 16
"""Room in a batch. A kernel hands it back when half full, so one proposal's calls always fit."""


class Workspace(NamedTuple):
    """Scratch for aligning, and what the paths add up to."""

    ring: Array
    """The unit, and then its start again."""
    ahead: Array
    """The text beyond the end of an alignment, in the order in which it would be read."""
    rows: Array
    bases: Array
    """How many symbols of the ring the first cell of each row has used."""
    sums: Array
    votes: Array
    """`[column, slot]`: a symbol and its lead. Symbols that share a slot vote each other down."""
    indels: Array

    @classmethod
    def empty(cls, longest: int, symbols: int, dtype: DTypeLike) -> Self:
        slots = 4 if symbols <= 4 else 32  # one for each base or amino acid, as a power of two
        return cls(
            np.empty(longest + BAND, dtype),
            np.empty(LONGEST_INDEL + BAND, dtype),
            np.full((TILE + 4) * BAND, LOST, np.int16),  # a first row, and three for shifting
            np.empty(TILE + 1, np.int64),
            np.empty(len(SUMS)),
            np.empty((longest, slots, 2), np.int32),
            np.empty((longest, len(INDELS)), np.int64),
        )


class Calls(NamedTuple):
    """A batch of calls in the making."""

    found: Array
    pool: Array
    """Their consensuses, end to end."""
    open: Array
    """The calls and failures that reach the present position, so that none is tried twice."""
    used: Array
    """How much of each of those three is in use."""
    drafts: Array
    """Rows for the present consensus, the next one, and the seed."""
    symbol_counts: Array
    """Scratch that is zero between uses."""

    @classmethod
    def empty(cls, longest: int, symbols: int, dtype: DTypeLike) -> Self:
        return cls(
            np.zeros(_CALLS, CALL),
            np.empty(4 * MOST_PARTS * longest + _LEAST_POOL, dtype),
            np.zeros(_OPEN_CALLS, CALL),
            np.zeros(3, np.int64),
            np.empty((3, longest), dtype),
            np.zeros(symbols, np.int64),
        )

    def take(self) -> tuple[Array, Array]:
        """The calls found and their pool, which leaves room for more."""
        batch = self.found[: self.used[FOUND]].copy(), self.pool[: self.used[POOL]].copy()
        self.used[[FOUND, POOL]] = 0
        return batch


class Arm(NamedTuple):
    """How to align one side of an array, outward from its anchor."""

    period: int
    level: int
    step: int
    """1 along the sequence, and -1 against it."""
    voting: bool
    landmark: int
    """A position whose column is wanted."""


class Site(NamedTuple):
    """A copy of the unit begins at the anchor, and the array lies between the other two."""

    low: int
    anchor: int
    high: int


class Span(NamedTuple):
    """What an alignment covers, and its steps along the unit: behind the anchor, and in all."""

    start: int
    end: int
    behind: int
    steps: int
