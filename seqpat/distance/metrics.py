"""The metrics of sequences. Each `effort` is a rough rate, which only sizes tasks and screens."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from seqpat.alignment import align_pairs, choose_scoring, score_pairs
from seqpat.core import DNA, Array, SequenceSet
from seqpat.distance.base import Metric, MetricOptions, Tile
from seqpat.distance.outlines import Outline
from seqpat.distance.words import FAR, Cosine, Jaccard, Mash
from seqpat.errors import DataError

_LONGEST_TABLE = 10**10  # cells; more are left to the aligner, whose steps Ctrl-C can stop
_UNIT_COSTS = MetricOptions(match=0, mismatch=-1, gap_open=1, gap_extend=1)
_SHIFTED = 1 << 26  # positions of all the shifts that are packed at once: tens of megabytes
_LONGEST_LINE, _LONGEST_CIRCLE = 5000, 300
"""Up to these lengths, a pair's edits take about 0.3 ms. From there on its words are as good."""
_CLUSTERED, _UNSEEN = 3, 5
"""Whole 16S genes, whose changes cluster, have up to 2.5 times the edits that words show. And words
may miss so many, as at an end."""
_CHANCE, _CHANCE_PER_SKEW = 0.4, 0.7
"""Four fifths of the edits per base of unrelated DNA: 0.51, down to 0.29 if it has two letters."""
_LONGEST_OLIGO = 64  # three of a genome's words, all of which a few changes can break
_WAYS_TO_EDIT, _RARE = 7.0, 0.001
"""A base has three substitutions, a deletion and some insertions. A fit must be this rare."""
_TURNED_OVERLAP = 50  # a row of an alignment, once turned, could match on fewer columns by chance
_ROW_EFFORT = 3e6  # nanoseconds; with more, a task would have too few rows to share its columns


class Edit(Metric):
    """The fewest substitutions, insertions and deletions, at a circle's best rotation."""

    label, takes = "edit distance", ("normalize",)

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        self.normalize = bool(options.normalize)
        self.label = "edits per symbol" if self.normalize else self.label

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        if self.aligned.cyclic:
            return self.aligned.effort(a_lengths, b_length)
        return (a_lengths + 16.0) * (b_length + 64) / 500

    @cached_property
    def aligned(self) -> "Cost":
        return Cost(self.a, self.b, _UNIT_COSTS)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from seqpat.alignment._edit import edit_distances

        heights, widths = self.a.lengths[tile.rows], self.b.lengths[tile.columns]
        height, width = int(heights.max()), int(widths.max())
        cyclic = self.cyclic_pairs(tile)
        if height * width > _LONGEST_TABLE or cyclic.all():
            edits = self.aligned.fill(tile, cutoff)
        else:
            longest = max(height, width, 1)
            most = min(cutoff * (longest if self.normalize else 1), longest)
            rows, columns, skipped = tile
            edits = edit_distances(self.a, rows, self.b, columns, skipped, math.ceil(most))
            if cyclic.any() and (cyclic := cyclic & tile.wanted).any():
                i, j = np.nonzero(cyclic)
                edits[i, j] = self.aligned.pairs(rows[i], columns[j])
        if self.normalize:
            edits /= np.maximum(heights[:, None], np.maximum(widths, 1))
        return edits


class Hamming(Metric):
    """The share of positions that differ, among those known in both sequences.

    A pair with a circle takes the best of all shifts, unless `shifts` says how many to try.
    """

    label, takes = "Hamming distance", ("normalize", "shifts", "shift_step", "min_overlap")

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        shifts, shift_step = options.shifts or 0, options.shift_step or 1
        min_overlap, normalize = options.min_overlap or 1, options.normalize in (None, True)
        length = _common_length(a, b)
        reach, period = min(shifts, length), max(length, 1)
        turns = {k * shift_step % period for k in range(-reach, reach + 1)}
        self.shifts = np.array(sorted(turns), np.int64)
        self.least, self.normalize = min(min_overlap, length + 1), normalize
        self.planes = 1 + max(1, (a.alphabet.known - 1).bit_length())
        self.label = self.label if normalize else "differing positions"
        self.label += f", best of {len(turns):,} shifts" if shifts else ""
        self.cyclic = options.shifts is None and bool(a.circular.any() or b.circular.any())
        self.label += ", at a circle's best shift" if self.cyclic else ""
        few = "no position" if min_overlap == 1 else f"fewer than {min_overlap:,} positions"
        self.undefined = f"{few} known in both"

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths * (self.planes * (b_length if self.cyclic else len(self.shifts)) / 2000)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        out = self._best_of(tile, self.shifts)
        if self.cyclic and (cyclic := self.cyclic_pairs(tile)).any():
            length = int(self.a.lengths[0])
            parts = 1 + len(tile.rows) * length**2 // _SHIFTED
            for shifts in np.array_split(np.arange(length or 1), min(parts, length or 1)):
                np.fmin(out, self._best_of(tile, shifts), out=out, where=cyclic)
        return out

    def _best_of(self, tile: Tile, shifts: Array) -> Array:
        from seqpat.distance._hamming import hamming_distances

        return hamming_distances(
            *(self.a, tile.rows, self.b, tile.columns),
            planes=self.planes,
            shifts=shifts,
            least=self.least,
            normalize=self.normalize,
        )


def _common_length(a: SequenceSet, b: SequenceSet) -> int:
    lengths, names = np.concatenate([a.lengths, b.lengths]), a.names + b.names
    if len(odd := np.flatnonzero(lengths != lengths[:1])):
        first, other = (f"{names[k]!r} has {lengths[k]:,}" for k in (0, odd[0]))
        raise DataError(
            f"Hamming distance needs sequences of one length, but {first} symbols and {other}; "
            "align them first, or use `metric='edit'`"
        )
    return int(lengths.max(initial=0))


class _ByAlignment(Metric):
    """A pair of which either is circular is aligned at its best rotation."""

    widths = 1, 1024
    takes = "mode", "matrix", "match", "mismatch", "gap_open", "gap_extend", "preset"

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        self.mode, self.scoring = options.chosen_mode, choose_scoring(a.alphabet, options)
        scores = self.scoring.matrix
        self.symmetric = self.mode != "fit" and (scores is None or bool((scores == scores.T).all()))
        self.cyclic = bool(a.circular.any() or b.circular.any())
        self.label = self.label.format(("cyclic " if self.cyclic else "") + self.mode)

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return (a_lengths + 64.0) * (b_length + 64) * (2 if self.cyclic else 0.2)

    @abstractmethod
    def pairs(self, i: Array, j: Array) -> Array:
        """The distance of each record `i[k]` of a to record `j[k]` of b."""

    def fill(self, tile: Tile, cutoff: float) -> Array:
        out, (i, j) = np.zeros((len(tile.rows), len(tile.columns))), np.nonzero(tile.wanted)
        if len(i):
            out[i, j] = self.pairs(tile.rows[i], tile.columns[j])
        return out


class Identity(_ByAlignment):
    """One minus the share of an optimal alignment's columns that are identical."""

    label = "1 - identity of {} alignment"

    def pairs(self, i: Array, j: Array) -> Array:
        found = align_pairs(self.a, self.b, (i, j), self.scoring, mode=self.mode, threads=1)
        # One division, so that 3 columns of 100 are exactly the 0.03 that a user types.
        unlike = (found.columns - found.identical) / np.maximum(found.columns, 1)
        return np.where(found.columns > 0, unlike, self.a.lengths[i] + self.b.lengths[j] > 0)


class Cost(_ByAlignment):
    """How far an optimal alignment scores below the mean of the two perfect copies' scores."""

    label = "cost of {} alignment"

    def scores(self, i: Array, j: Array) -> Array:
        return score_pairs(self.a, self.b, (i, j), self.scoring, mode=self.mode, threads=1)

    def perfect(self, sequences: SequenceSet, records: Array) -> Array:
        """The scaled score of each of these records against itself, taking no symbol below 0."""
        distinct, which = np.unique(records, return_inverse=True)
        rows = (sequences.codes[slice(*sequences.offsets[k : k + 2])] for k in distinct)
        return np.array([self.scoring.pairs(row, row).clip(0).sum() for row in rows])[which]

    def pairs(self, i: Array, j: Array) -> Array:
        scale = self.scoring.scale
        scores = np.rint(self.scores(i, j) * scale)
        perfect = self.perfect(self.a, i) + self.perfect(self.b, j)
        return np.asarray((perfect - 2 * scores) / (2 * scale))


class Divergence(Mash):
    """The share of bases that differ, at any length, from 0 to about 0.4; or 1 for far.

    Shared words estimate it for every pair. A short pair's edits bound it: from above, and from
    below if the difference in length is one change. The bounds are dropped if they count what the
    words do not: a long gap, a part that has moved, or nothing but chance.
    """

    label, takes = "share of bases that differ (1: no nearer than chance)", ("strand",)

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        if a.alphabet != DNA:
            raise DataError(f"`metric='divergence'` is for DNA, not {a.alphabet.name}")
        super().__init__(a, b, options)
        self.edits = [
            Edit(a, b.reverse_complement() if reverse else b, MetricOptions(normalize=True))
            for reverse in a.alphabet.strands(options.strand)
        ]

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        longest = _LONGEST_CIRCLE if self.b.circular.all() else _LONGEST_LINE
        edits = 2 * self.edits[0].effort(a_lengths, min(b_length, longest))
        edits = np.minimum(edits, _ROW_EFFORT / len(self.b)) * (a_lengths <= longest)
        fits = _is_oligo_of(a_lengths, b_length) | _is_oligo_of(b_length, a_lengths)
        return np.asarray(super().effort(a_lengths, b_length) + edits + fits * a_lengths * b_length)

    def of_words(self, kept: Array, fewer: Array, more: Array, k: int) -> Array:
        return np.asarray(np.maximum(1 - (kept / fewer) ** (1 / k), (kept < more) / more))

    def _with_edits(self, tile: Tile, estimates: Array, cutoff: float) -> Array:
        rows, columns, _ = tile
        x, y = self.a.lengths[rows, None], self.b.lengths[columns]
        longer = np.maximum(x, y.clip(1))
        overhang = (abs(x - y) - 1).clip(0) / longer
        skew = np.sqrt(self.a_collisions[rows, None] * self.b_collisions[columns]) - 1 / 4
        most = _CLUSTERED * estimates + _UNSEEN / longer + overhang
        most = np.minimum(most, _CHANCE - _CHANCE_PER_SKEW * skew)
        needed = np.where(estimates <= cutoff, most, np.minimum(most, cutoff))
        shares = np.full(most.shape, np.inf)
        for strand in self.edits:
            reach = np.minimum(needed, shares).max(where=tile.wanted, initial=0)
            shares = np.minimum(shares, strand.fill(tile, reach))
        return np.where(shares <= most, estimates.clip(shares - overhang, shares), estimates)

    def _fitted(self, i: Array, j: Array, swap: bool) -> Array:
        """The edits per base of each oligo where it fits best, if chance would not do as well."""
        from scipy.special import comb

        size, room = np.sort([self.a.lengths[i], self.b.lengths[j]], axis=0)
        fit = partial(score_pairs, scoring=self.edits[0].aligned.scoring, mode="fit", threads=1)
        scores = [fit(s.b, s.a, (j, i)) if swap else fit(s.a, s.b, (i, j)) for s in self.edits]
        edits = -np.max(scores, axis=0)
        same = np.sqrt(self.a_collisions[i] * self.b_collisions[j])
        ways = comb(size, edits) * _WAYS_TO_EDIT**edits * room * len(self.edits)
        return np.where(ways * same**size < _RARE, edits.clip(size / room) / size, FAR)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        out = np.nan_to_num(super().fill(tile, cutoff), nan=FAR)
        x, y = self.a.lengths[tile.rows], self.b.lengths[tile.columns]
        out = np.maximum(out, (x[:, None] != y) / np.maximum(x[:, None], y.clip(1)))
        for swap, (short, long) in enumerate([(x[:, None], y), (y, x[:, None])]):
            i, j = np.nonzero(_is_oligo_of(short, long) & (out == FAR) & tile.wanted)
            if len(i):
                out[i, j] = self._fitted(tile.rows[i], tile.columns[j], swap > 0)
        p, q = self.a.circular[tile.rows], self.b.circular[tile.columns]
        small_x, small_y = x <= _LONGEST_CIRCLE, y <= _LONGEST_CIRCLE
        for rows, columns in (
            (~p & (x <= _LONGEST_LINE), ~q & (y <= _LONGEST_LINE)),
            (p & small_x, small_y),
            (~p & small_x, q & small_y),
        ):
            if rows.any() and columns.any():
                cells = np.ix_(rows, columns)
                out[cells] = self._with_edits(tile.part(rows, columns), out[cells], cutoff)
        return np.asarray(out)


def _is_oligo_of(short: Array | int, long: Array | int) -> Array:
    return np.asarray((short > 0) & (short <= _LONGEST_OLIGO) & (3 * short <= 2 * long))


class EitherStrand(Metric):
    """The lesser of a metric's distances to each record and to its reverse complement."""

    def __init__(
        self, kind: type[Metric], a: SequenceSet, b: SequenceSet, options: MetricOptions
    ) -> None:
        super().__init__(a, b, options)
        self.forward = kind(a, b, options)
        if kind is Hamming:
            known = min(s.definite_lengths.min(initial=_TURNED_OVERLAP) for s in (a, b))
            options = replace(options, min_overlap=max(options.min_overlap or 1, int(known)))
        self.reverse = kind(a, b.reverse_complement(), options)
        self.label, self.undefined = f"{self.forward.label}, either strand", self.forward.undefined
        self.symmetric, self.widths = self.forward.symmetric, self.forward.widths

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return 2 * self.forward.effort(a_lengths, b_length)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        forward = self.forward.fill(tile, cutoff)
        cutoff = min(cutoff, forward.max(where=tile.wanted & ~np.isnan(forward), initial=0))
        reverse = self.reverse.fill(tile, cutoff)
        return np.where(reverse < forward, reverse, forward)


METRICS: dict[str, type[Metric]] = {
    kind.__name__.lower(): kind
    for kind in (Divergence, Edit, Hamming, Identity, Cost, Jaccard, Cosine, Mash, Outline)
}
