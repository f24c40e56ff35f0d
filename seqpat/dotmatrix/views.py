"""A view is one way to read an axis: a strand, or a strand in one reading frame."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

import numpy as np

from seqpat.core import PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.arrays import count_codes, frozen, offsets_of
from seqpat.core.circles import wrapped
from seqpat.core.translation import amino_acids

PADDING = 512
"""Kernels read up to four registers beyond either end of a view."""
_MOST_COMPOSITIONS, _SHORTEST_COMPOSED, _MOST_COMPOSED_SYMBOLS = 256, 500, 32
"""A stretch has its own composition if it is among the longest, and long enough to show one."""


@dataclass(frozen=True, eq=False)
class View:
    """The codes of all records, and the stretches of them that a window may lie in."""

    codes: Array
    alphabet: Alphabet
    starts: Array
    ends: Array
    drifts: Array
    """How far each stretch lies past its place on the axis, by the margins of circles."""
    reverse: bool
    span: int
    """The length of the set that this is a view of."""
    step: int = 1
    shift: int = 0
    """Symbol k was read from `step` symbols of the strand, from `shift + k * step` on."""
    _padded: dict[int | None, Array] = field(default_factory=dict)

    @property
    def length(self) -> int:
        """Of the axis, in symbols of this view."""
        return max(1, (self.span - self.shift) // self.step)

    @cached_property
    def counts(self) -> Array:
        """How often each known symbol occurs."""
        return count_codes(self.codes, len(self.alphabet))[: self.alphabet.known]

    @cached_property
    def compositions(self) -> Array:
        """Rows of `counts`: one for each of the longest stretches, and one for all the rest."""
        lengths = self.ends - self.starts
        longest = np.argsort(-lengths, kind="stable")[:_MOST_COMPOSITIONS]
        if len(lengths) < 2 or len(self.alphabet) > _MOST_COMPOSED_SYMBOLS:
            return self.counts[None]
        rows = [
            count_codes(self.codes[self.starts[k] : self.ends[k]], len(self.alphabet))
            for k in longest[lengths[longest] >= _SHORTEST_COMPOSED]
        ]
        own = np.reshape(rows, (-1, len(self.alphabet)))[:, : self.alphabet.known]
        return np.vstack([own, self.counts - own.sum(axis=0)])

    def windows(self, window: int) -> float:
        """How many whole windows there are, less the share of unknown symbols."""
        whole = np.maximum(self.ends - self.starts - window + 1, 0).sum()
        return float(min(whole, self.counts.sum()))

    def drift_at(self, positions: Array) -> Array:
        """That of the stretch in or after which each position lies."""
        return np.append(0, self.drifts)[self.starts.searchsorted(positions, side="right")]

    def in_set(self, starts: Array, lengths: Array | int) -> tuple[Array, Array]:
        """The intervals of the set's buffer that these intervals of the view were read from.

        One that reaches into a circle's margin overhangs its record.
        """
        starts = self.shift + self.step * (starts - self.drift_at(starts))
        ends = starts + self.step * lengths
        return (self.span - ends, self.span - starts) if self.reverse else (starts, ends)

    def padded(self, side: int | None) -> Array:
        """The codes for a kernel. On sides 0 and 1, unknown symbols are made to differ."""
        if side in self._padded:
            return self._padded[side]
        known = self.alphabet.known
        fits = len(self.alphabet) <= 256 and (known < 255 or known == len(self.alphabet))
        padded: Array = np.zeros(len(self.codes) + 2 * PADDING, np.uint8 if fits else np.uint32)
        inner = padded[PADDING:-PADDING]
        inner[:] = self.codes
        if side is not None and known < len(self.alphabet) and inner.max(initial=0) >= known:
            np.putmask(inner, inner >= known, known + side)
        return self._padded.setdefault(side, frozen(padded))


def _stretches(borders: Array, masked: Array | None) -> tuple[Array, Array]:
    if masked is not None:
        borders = np.union1d(borders, np.flatnonzero(masked[1:] != masked[:-1]) + 1)
    starts, ends = borders[:-1], borders[1:]
    starts, ends = starts[ends > starts], ends[ends > starts]
    return (starts, ends) if masked is None else (starts[~masked[starts]], ends[~masked[starts]])


def margins_for(window: int, step: int, wanted: Array) -> tuple[Array, Array]:
    """What each wanted record needs before and after it, to centre a window on every position.

    They add up to whole codons, which keeps the frames. The last symbol is one too many.
    """
    before = wanted * ((window - 1) // 2 * step)
    return before, wanted * window * step - before


def view_with_margins(
    codes: Array,
    masked: Array | None,
    alphabet: Alphabet,
    offsets: Array,
    margins: tuple[Array, Array],
    reverse: bool,
) -> View:
    """Of codes and flags that hold the margins. `offsets` are those of the records without."""
    before, after = margins
    added = offsets_of(before + after)
    borders = offsets + added
    starts, ends = _stretches(borders, masked)
    records = borders.searchsorted(starts, side="right") - 1
    ends = np.minimum(ends, (borders[1:] - (after > 0))[records])
    drifts = (added[:-1] + before)[records]
    return View(codes, alphabet, starts, ends, drifts, reverse, int(offsets[-1]))


def _strand_view(
    sequences: SequenceSet, masked: Array | None, reverse: bool, window: int, step: int
) -> View:
    """A circle gets margins from its other end."""
    alphabet, codes, span = sequences.alphabet, sequences.codes, len(sequences.codes)
    offsets = sequences.offsets
    circles = sequences.circular & (sequences.lengths >= window * step) & (window * step > 1)
    if masked is not None and alphabet.known < len(alphabet):
        codes = np.where(masked, alphabet.known, codes)  # so that no engine lingers there
    if reverse:
        codes, offsets = alphabet.reverse_complement(codes), span - offsets[::-1]
        circles, masked = circles[::-1], None if masked is None else masked[::-1]
    if not circles.any():
        starts, ends = _stretches(offsets, masked)
        return View(codes, alphabet, starts, ends, np.zeros_like(starts), reverse, span)
    margins = margins_for(window, step, circles)
    codes = wrapped(codes, offsets, *margins)
    masked = None if masked is None else wrapped(masked, offsets, *margins)
    return view_with_margins(codes, masked, alphabet, offsets, margins, reverse)


def strand_views(
    sequences: SequenceSet, masked: Array | None, *, both: bool, window: int = 0, step: int = 1
) -> list[View]:
    """The forward strand, and with `both` the reverse one. No window touches a masked symbol.

    Given a `window`, of cells that take `step` symbols each, it may cross the origin of a circle.
    """
    strands = (False, True) if both else (False,)
    return [_strand_view(sequences, masked, reverse, window, step) for reverse in strands]


def frame_views(strands: list[View], genetic_code: int) -> list[View]:
    """The three translations of each strand."""
    table, views = amino_acids(genetic_code), []
    for view, shift in product(strands, range(3)):
        count = max(0, (len(view.codes) - shift) // 3)
        codons = view.codes[shift : shift + 3 * count].reshape(count, 3)
        starts, ends = (view.starts - shift + 2) // 3, (view.ends - shift) // 3
        kept = ends > starts
        codes = table[codons[:, 0], codons[:, 1], codons[:, 2]]
        stretches = starts[kept], ends[kept], view.drifts[kept] // 3
        views.append(View(codes, PROTEIN, *stretches, view.reverse, view.span, 3, shift))
    return views
