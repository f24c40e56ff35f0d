"""The metrics of shared k-mers."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.distance.base import Metric, MetricOptions, Tile
from seqpat.errors import LimitError
from seqpat.kmers import RecordIndex, count_kmers, standard_lengths

FAR = 1.0
_PRIOR = 50  # symbols of even composition, as a short record says little of its own
_FLUKE, _DEVIATIONS = 3, 4
"""Chance words come in runs. So many more than expected, and so many deviations, are still none."""


class _Shared:
    """The dot products of the counts of k-mers of one length, or of their presence."""

    def __init__(
        self, a: SequenceSet, b: SequenceSet, k: int, options: MetricOptions, counted: bool
    ) -> None:
        canonical, sample = a.alphabet.uses_both_strands(options.strand), options.word_sample or 1
        try:
            columns = count_kmers(b, k, canonical=canonical, sample=sample)
            rows = columns if a is b else count_kmers(a, k, canonical=canonical, sample=sample)
        except LimitError as error:
            error.cure = "`word_sample` keeps only a share of the words"
            raise
        if not counted:
            rows, columns = (replace(c, counts=np.ones_like(c.counts)) for c in (rows, columns))
        norms = (c.sums(c.counts**2) for c in (rows, columns))
        self.a_norms, self.b_norms = (np.where(norm, norm, np.nan) for norm in norms)
        self.rows = (rows if a is b else rows.like(columns)).rows
        self.index = RecordIndex.of_rows(columns.rows, len(columns.keys))

    def products(self, rows: Array, columns: Array) -> tuple[Array, Array, Array]:
        """Those of the rows with the columns, and of each row and each column with itself."""
        shared = self.index.products(self.rows, rows).take(columns, axis=1)
        return shared, self.a_norms[rows, None], self.b_norms[columns]


class _Kmers(Metric):
    takes: ClassVar[tuple[str, ...]] = "word", "word_sample", "strand"

    def _describe(self, ks: list[int]) -> None:
        sample, lengths = self.options.word_sample or 1, " and ".join(map(str, ks))
        self.widths = len(self.b), len(self.b)
        self.label = self.label.format(lengths.replace(" and", "- and"))
        self.label += f", 1 in {sample:,} sampled" if sample > 1 else ""
        self.undefined = f"a sequence with no word of {max(ks)} definite symbols (see `word`)"

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths / 20


class _Profiles(_Kmers):
    """A comparison of the words themselves, which means something only at one length for all."""

    counted = False

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        mean_length = (len(a.codes) + len(b.codes)) / (len(a) + len(b) or 1)
        k = options.word or int(standard_lengths(a.alphabet, np.array([mean_length]))[0])
        self.shared = _Shared(a, b, k, options, self.counted)
        self._describe([k])

    @abstractmethod
    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        """Distances from what `_Shared.products` gives."""

    def fill(self, tile: Tile, cutoff: float) -> Array:
        return self.of_products(*self.shared.products(tile.rows, tile.columns))


class Jaccard(_Profiles):
    """The share of the two sequences' distinct k-mers that only one of them has."""

    label = "Jaccard distance of {}-mers"

    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        either = a_norms + b_norms - shared
        return np.asarray((either - shared) / either)


class Cosine(_Profiles):
    """One minus the cosine of the angle between the k-mer counts."""

    label, counted = "cosine distance of {}-mers", True

    def of_products(self, shared: Array, a_norms: Array, b_norms: Array) -> Array:
        return np.asarray(np.maximum(1 - shared / np.sqrt(a_norms * b_norms), 0))


class Mash(_Kmers):
    """The rate of substitutions that would leave this share of k-mers intact (Ondov 2016).

    Each record asks for a k by its own length and composition, and a pair takes the longer of its
    two, so no third record has a say. What chance would share is taken off.
    """

    label = "Mash distance of {}-mers"

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions) -> None:
        super().__init__(a, b, options)
        self.b_collisions = _collisions(b)
        self.a_collisions = self.b_collisions if a is b else _collisions(a)
        self.a_ks, self.b_ks = (
            np.full(len(s), options.word)
            if options.word
            else standard_lengths(s.alphabet, s.definite_lengths, rates)
            for s, rates in ((a, self.a_collisions), (b, self.b_collisions))
        )
        ks = np.unique(np.maximum.outer(np.unique(self.a_ks), np.unique(self.b_ks))).tolist()
        self.shared = {}
        for k in ks:
            columns = _those(b, self.b_ks <= k)
            rows = columns if a is b else _those(a, self.a_ks <= k)
            self.shared[k] = _Shared(rows, columns, k, options, False)
        self._describe(ks or [1])

    def of_words(self, kept: Array, fewer: Array, more: Array, k: int) -> Array:
        """Distances from the words that descent left in common, and those that each side has."""
        return np.asarray(np.minimum(np.log((fewer + more) / (2 * kept)) / k, FAR))

    def _by(self, k: int, rows: Array, columns: Array) -> Array:
        places = (np.cumsum(ks <= k) - 1 for ks in (self.a_ks, self.b_ks))
        shared, x, y = self.shared[k].products(next(places)[rows], next(places)[columns])
        out = np.where(np.isnan(x + y), np.nan, FAR)
        i, j = np.nonzero((shared > _FLUKE) | ((shared == x) & (shared == y)))
        shared, fewer, more = shared[i, j], np.minimum(x[i, 0], y[j]), np.maximum(x[i, 0], y[j])
        # Two compositions collide at most as often as the geometric mean of their own rates.
        odds = (self.a_collisions[rows] ** (k / 2))[i] * (self.b_collisions[columns] ** (k / 2))[j]
        strands = 1 + self.a.alphabet.uses_both_strands(self.options.strand)
        missed = np.exp(odds * more * (-strands * (self.options.word_sample or 1)))
        expected = fewer * (1 - missed)
        # Real sequences share up to twice the words that their compositions would.
        real = shared > fewer * (1 - missed**2) + _DEVIATIONS * np.sqrt(expected) + _FLUKE
        real |= shared == more
        with np.errstate(divide="ignore", invalid="ignore"):
            kept = fewer - (fewer - shared) / missed.clip(1e-300)
            out[i, j] = np.where(real, self.of_words(kept, fewer, more, k), FAR)
        return out

    def fill(self, tile: Tile, cutoff: float) -> Array:
        x, y = self.a_ks[tile.rows], self.b_ks[tile.columns]
        if len(self.shared) == 1:
            return self._by(min(self.shared), tile.rows, tile.columns)
        out = np.empty((len(x), len(y)))
        for k in self.shared:
            for rows, columns in ((x == k, y <= k), (x < k, y == k)):
                if rows.any() and columns.any():
                    out[np.ix_(rows, columns)] = self._by(k, tile.rows[rows], tile.columns[columns])
        return out


def _collisions(records: SequenceSet) -> Array:
    """For each record, the chance that two of its symbols are the same, taken as 1/2 at most."""
    found, even = count_kmers(records, 1), 1 / max(records.alphabet.definite, 2)
    sizes = found.sums(found.counts).astype(float)
    own = (found.sums(found.counts**2) / sizes.clip(1) ** 2).clip(even, 1 / 2)
    return np.asarray(even + (own - even) * sizes / (sizes + _PRIOR))


def _those(records: SequenceSet, chosen: Array) -> SequenceSet:
    return records if chosen.all() else records.select(np.flatnonzero(chosen))
