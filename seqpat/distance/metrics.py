"""The metrics of sequences. Each `effort` is a rough rate, which only sizes tasks and screens."""

import math
from abc import abstractmethod
from dataclasses import replace

import numpy as np

from seqpat.alignment import align_pairs, choose_scoring, score_pairs
from seqpat.core import Array, SequenceSet
from seqpat.distance.base import Metric, MetricOptions, Tile
from seqpat.distance.outlines import Outline
from seqpat.errors import DataError, LimitError
from seqpat.kmers import RecordIndex, count_kmers, distinctive_length

_LONGEST_TABLE = 10**10  # cells; more are left to the aligner, whose steps Ctrl-C can stop
_UNIT_COSTS = MetricOptions(match=0, mismatch=-1, gap_open=1, gap_extend=1)


class Edit(Metric):
    """The fewest substitutions, insertions and deletions."""

    label, takes = "edit distance", ("normalize",)

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        self.normalize = bool(options.normalize)
        self.label = "edits per symbol" if self.normalize else self.label

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return (a_lengths + 16.0) * (b_length + 64) / 500

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from seqpat.alignment._edit import edit_distances

        heights, widths = self.a.lengths[tile.rows], self.b.lengths[tile.columns]
        height, width = int(heights.max()), int(widths.max())
        if height * width > _LONGEST_TABLE:
            a, b = (replace(s, circular=np.zeros(len(s), bool)) for s in (self.a, self.b))
            edits = Cost(a, b, _UNIT_COSTS).fill(tile, cutoff)
        else:
            longest = max(height, width, 1)
            most = min(cutoff * (longest if self.normalize else 1), longest)
            rows, columns, skipped = tile
            edits = edit_distances(self.a, rows, self.b, columns, skipped, math.ceil(most))
        if self.normalize:
            edits /= np.maximum(heights[:, None], np.maximum(widths, 1))
        return edits


class Hamming(Metric):
    """The share of positions that differ, among those known in both sequences."""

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
        few = "no position" if min_overlap == 1 else f"fewer than {min_overlap:,} positions"
        self.undefined = f"{few} known in both"

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths * (self.planes * len(self.shifts) / 2000)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        from seqpat.distance._hamming import hamming_distances

        return hamming_distances(
            *(self.a, tile.rows, self.b, tile.columns),
            planes=self.planes,
            shifts=self.shifts,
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
    def pairs(self, i: Array, j: Array, circular: bool) -> Array:
        """The distance of each record `i[k]` of a to record `j[k]` of b."""

    def fill(self, tile: Tile, cutoff: float) -> Array:
        wanted = np.arange(len(tile.columns)) >= tile.skipped[:, None]
        cyclic = self.a.circular[tile.rows, None] | self.b.circular[tile.columns]
        out = np.zeros(wanted.shape)
        for circular in (False, True):
            rows, columns = np.nonzero(wanted & (cyclic == circular))
            if len(rows):
                i, j = tile.rows[rows], tile.columns[columns]
                out[rows, columns] = self.pairs(i, j, circular)
        return out


class Identity(_ByAlignment):
    """One minus the share of an optimal alignment's columns that are identical."""

    label = "1 - identity of {} alignment"

    def pairs(self, i: Array, j: Array, circular: bool) -> Array:
        found = align_pairs(
            self.a, self.b, (i, j), self.scoring, mode=self.mode, circular=circular, threads=1
        )
        # One division, so that 3 columns of 100 are exactly the 0.03 that a user types.
        unlike = (found.columns - found.identical) / np.maximum(found.columns, 1)
        return np.where(found.columns > 0, unlike, self.a.lengths[i] + self.b.lengths[j] > 0)


class Cost(_ByAlignment):
    """How far an optimal alignment scores below the mean of the two perfect copies' scores."""

    label = "cost of {} alignment"

    def scores(self, i: Array, j: Array, circular: bool) -> Array:
        return score_pairs(
            self.a, self.b, (i, j), self.scoring, mode=self.mode, circular=circular, threads=1
        )

    def perfect(self, sequences: SequenceSet, records: Array) -> Array:
        """The scaled score of each of these records against itself, taking no symbol below 0."""
        distinct, which = np.unique(records, return_inverse=True)
        rows = (sequences.codes[slice(*sequences.offsets[k : k + 2])] for k in distinct)
        return np.array([self.scoring.pairs(row, row).clip(0).sum() for row in rows])[which]

    def pairs(self, i: Array, j: Array, circular: bool) -> Array:
        scale = self.scoring.scale
        scores = np.rint(self.scores(i, j, circular) * scale)
        perfect = self.perfect(self.a, i) + self.perfect(self.b, j)
        return np.asarray((perfect - 2 * scores) / (2 * scale))


class _Kmers(Metric):
    """A function of the dot products of k-mer counts, or of their presence."""

    counted, takes = False, ("word", "word_sample", "strand")

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        mean_length = (len(a.codes) + len(b.codes)) / (len(a) + len(b) or 1)
        k = options.word or distinctive_length(a.alphabet, mean_length)
        canonical, sample = a.alphabet.uses_both_strands(options.strand), options.word_sample or 1
        try:
            columns = count_kmers(b, k, canonical=canonical, sample=sample)
            rows = columns if a is b else count_kmers(a, k, canonical=canonical, sample=sample)
        except LimitError as error:
            error.cure = "`word_sample` keeps only a share of the words"
            raise
        if not self.counted:
            rows, columns = (replace(c, counts=np.ones_like(c.counts)) for c in (rows, columns))
        norms = (c.sums(c.counts**2) for c in (rows, columns))
        self.a_norms, self.b_norms = (np.where(norm, norm, np.nan) for norm in norms)
        self.rows = (rows if a is b else rows.like(columns)).rows
        self.index = RecordIndex.of_rows(columns.rows, len(columns.keys))
        self.k, self.widths = k, (len(b), len(b))
        self.label = self.label.format(k) + (f", 1 in {sample:,} sampled" if sample > 1 else "")
        self.undefined = f"a sequence with no word of {k} definite symbols (see `word`)"

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths / 20

    @abstractmethod
    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        """Distances from the rows' products with the columns, and of each with itself."""

    def fill(self, tile: Tile, cutoff: float) -> Array:
        shared = self.index.products(self.rows, tile.rows).take(tile.columns, axis=1)
        return self.of_products(shared, self.a_norms[tile.rows, None], self.b_norms[tile.columns])


class Jaccard(_Kmers):
    """The share of the two sequences' distinct k-mers that only one of them has."""

    label = "Jaccard distance of {}-mers"

    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        either = a_norms + b_norms - shared
        return np.asarray((either - shared) / either)


class Cosine(_Kmers):
    """One minus the cosine of the angle between the k-mer counts."""

    label, counted = "cosine distance of {}-mers", True

    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        return np.asarray(np.maximum(1 - shared / np.sqrt(a_norms * b_norms), 0))


class Mash(_Kmers):
    """The rate of substitutions that would leave this share of k-mers intact (Ondov 2016)."""

    label = "Mash distance of {}-mers"

    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.minimum(np.log((a_norms + b_norms) / (2 * shared)) / self.k, 1))


class EitherStrand(Metric):
    """The lesser of a metric's distances to each record and to its reverse complement."""

    def __init__(
        self, kind: type[Metric], a: SequenceSet, b: SequenceSet, options: MetricOptions
    ) -> None:
        super().__init__(a, b, options)
        self.forward, self.reverse = kind(a, b, options), kind(a, b.reverse_complement(), options)
        self.label, self.undefined = f"{self.forward.label}, either strand", self.forward.undefined
        self.symmetric, self.widths = self.forward.symmetric, self.forward.widths

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return 2 * self.forward.effort(a_lengths, b_length)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        return np.asarray(np.fmin(self.forward.fill(tile, cutoff), self.reverse.fill(tile, cutoff)))


METRICS: dict[str, type[Metric]] = {
    kind.__name__.lower(): kind
    for kind in (Edit, Hamming, Identity, Cost, Jaccard, Cosine, Mash, Outline)
}
