"""One side of a search as the lines that are compared: its strands or frames, circles unrolled."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.circles import unrolled
from seqpat.searching.frames import Frames


@dataclass(frozen=True, eq=False)
class Lines:
    """All but `sequences` and `frames` have a value for each line."""

    sequences: SequenceSet
    records: Array
    """The record that it reads."""
    reverse: Array
    """Whether it is that record's other strand. A frame never counts as that."""
    lengths: Array
    """Its symbols once round, and at least 1."""
    circular: Array
    frames: Frames | None = None

    @classmethod
    def of(cls, given: SequenceSet, reach: int, strands: tuple[bool, ...] = (False,)) -> Self:
        """Circles go on past their origin for up to `reach` symbols."""
        records, reverse, lines = np.arange(len(given)), np.zeros(len(given), bool), given
        if any(strands):
            records, reverse = np.append(records, records[::-1]), np.append(reverse, ~reverse)
            lines = replace(given.with_other_strands(), circular=given.circular[records])
        if all(strands):
            lines, records, reverse = lines[len(given) :], records[reverse], reverse[reverse]
        return cls(unrolled(lines, reach), records, reverse, lines.lengths.clip(1), lines.circular)

    @classmethod
    def of_frames(cls, frames: Frames) -> Self:
        forward, lengths = np.zeros_like(frames.reverse), frames.lengths.clip(1)
        return cls(frames.proteins, frames.records, forward, lengths, frames.circular, frames)

    def ranges(self, lines: Array, starts: Array, ends: Array) -> Array:
        """Spans of these lines as two columns of places in the buffer."""
        return np.asarray(np.column_stack([starts, ends]) + self.sequences.offsets[lines, None])

    def _axis(self, lines: Array) -> tuple[Array, Array]:
        """Where each line begins in its record, and how far each symbol advances there."""
        if self.frames is None:
            return np.zeros_like(lines), np.ones_like(lines)
        return self.frames.origins[lines], np.where(self.frames.reverse[lines], -3, 3)

    def laps(self, lines: Array) -> Array:
        """The length of each line's record if that is a circle, and otherwise 0."""
        lengths = self.lengths if self.frames is None else self.frames.parent_lengths
        return np.asarray(lengths[lines] * self.circular[lines])

    def on_record(self, lines: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Spans of forward lines or of frames, in the coordinates that a record's lines share."""
        origins, steps = self._axis(lines)
        starts, ends = origins + steps * starts, origins + steps * ends
        return np.minimum(starts, ends), np.maximum(starts, ends)

    def on_line(self, lines: Array, lows: Array, highs: Array) -> tuple[Array, Array]:
        """The whole symbols between such coordinates."""
        origins, steps = self._axis(lines)
        firsts, lasts = np.where(steps > 0, (lows, highs), (highs, lows)) - origins
        return -(-firsts // steps), lasts // steps
