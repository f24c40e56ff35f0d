"""Circular records for kernels that know only lines.

A circle is run as a line with a margin on each side, taken from its other end, in which the model
forgets where it began. The two margins alone, joined, are run too and taken off: what is left is
one lap, with no start and no end. The lap begins at the circle's least rotation, so that not even
rounding depends on where it was cut.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.hmm.parameters import Parameters
from seqpat.kmers.circles import least_starts

_LEAST_MARGIN, _MOST_MARGIN = 64, 1 << 14
"""Between these, a margin is half a lap. States that take longer to tell apart hardly differ."""
_BLANK = 16  # missing symbols that open a margin, so that any state may emit its first real one


def goes_round(model: Parameters) -> bool:
    """Whether the model can do without a beginning, as a left-to-right one cannot."""
    if model.transitions.all():
        return True
    from scipy.sparse.csgraph import connected_components

    in_step = not (model.start.all() or model.transitions.diagonal().any())
    return not in_step and connected_components(model.transitions > 0, connection="strong")[0] == 1


@dataclass(frozen=True)
class Laps:
    """Where the circles of a set lie once they have their margins."""

    offsets: Array
    """Those of the whole set, without margins."""
    records: Array
    turns: Array
    """Where in each circle its lap begins."""
    margins: Array
    blank: int

    @classmethod
    def of(cls, sequences: SequenceSet, order: int, states: int) -> Self:
        records = np.flatnonzero(sequences.circular & (sequences.lengths > 0))
        lengths = sequences.lengths[records]
        turns = least_starts(sequences)[records]
        if states == 1:  # a chain has only its context to forget
            return cls(sequences.offsets, records, turns, np.full(len(records), order + 1), 0)
        margins = (lengths // 2).clip(_LEAST_MARGIN, _MOST_MARGIN)
        return cls(sequences.offsets, records, turns, margins, _BLANK)

    @cached_property
    def padded_offsets(self) -> Array:
        lengths = np.diff(self.offsets)
        lengths[self.records] += 2 * self.margins
        return offsets_of(lengths)

    def lines(self, values: Array, blank: int) -> tuple[Array, Array]:
        """Values that lie as the set's codes do, with the margins; and the margins alone."""
        values = values.astype(
            np.promote_types(values.dtype, np.min_scalar_type(blank)), copy=False
        )
        padded, joints, done = [], [], 0
        columns = *self.offsets[[self.records, self.records + 1]], self.turns, self.margins
        for start, end, turn, margin in np.column_stack(columns).tolist():
            circle = values[start:end]
            joint = circle.take(np.arange(turn - margin, turn + margin), mode="wrap")
            joint[: self.blank] = blank
            lap = circle[turn:], circle[:turn]
            padded += [values[done:start], joint[:margin], *lap, joint[margin:]]
            joints.append(joint)
            done = end
        return np.concatenate([*padded, values[done:]]), np.concatenate(joints)

    @cached_property
    def _pieces(self) -> Array:
        """Rows of starts with margins, starts without, and lengths, that cover the set once."""
        starts, ends = self.offsets[[self.records, self.records + 1]]
        laps, rest = self.padded_offsets[self.records] + self.margins, ends - starts - self.turns
        after = self.padded_offsets[self.records + 1], ends
        pieces = np.array(
            [
                (laps, starts + self.turns, rest),
                (laps + rest, starts, self.turns),
                (*after, np.append(starts[1:], self.offsets[-1]) - ends),
            ]
        )
        return np.column_stack([(0, 0, starts[0]), pieces.transpose(1, 2, 0).reshape(3, -1)])

    def places(self, span: slice) -> Iterator[tuple[slice, slice]]:
        """The parts of a span that are no margin: where they lie in it, and where in the set."""
        low, high = self._pieces[0].searchsorted((span.start, span.stop), side="right")
        for start, home, length in self._pieces[:, low - 1 : high].T.tolist():
            first, last = max(start, span.start), min(start + length, span.stop)
            if first < last:
                shift = home - start
                yield (
                    slice(first - span.start, last - span.start),
                    slice(first + shift, last + shift),
                )
