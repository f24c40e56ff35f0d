"""Records as counts of their symbols: how rare each one's counts are, and what it lacks or adds.

Counts are compared in units of how they vary together in the reference (Mahalanobis). So a session
with three items where others have two is near them, and one that opens three and closes two is not.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.compute import split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.mining.duplicates import first_copies

_MOST_SYMBOLS = 300  # the rarer ones count as one more
_CELLS = 1 << 21  # of distances, at a time
_ORDINARY = 0.99  # of the reference, by length: a runaway session must not set the units
_UNUSUAL = 0.01  # of a reference that is not clean: counts that fewer have are no norm
_NAMED = 3


@dataclass(frozen=True)
class Tallies:
    reference: SequenceSet
    clean: bool
    """If not, strangers may come in groups, and so the distance from the mean counts too."""

    @cached_property
    def _symbols(self) -> Array:
        """That of each column but the last."""
        counts = self.reference.counts[: self.reference.alphabet.definite]
        return np.argsort(-counts, kind="stable")[:_MOST_SYMBOLS]

    def _counts(self, records: SequenceSet, span: slice) -> Array:
        width = len(self._symbols) + 1
        columns = np.full(len(records.alphabet), width - 1)
        columns[self._symbols] = np.arange(width - 1)
        lengths, offsets = records.lengths[span], records.offsets[span.start : span.stop + 1]
        codes = records.codes[offsets[0] : offsets[-1]]
        cells = np.arange(len(lengths)).repeat(lengths) * width + columns[codes]
        return np.bincount(cells, minlength=len(lengths) * width).reshape(-1, width)

    @cached_property
    def _own(self) -> Array:
        return self._counts(self.reference, slice(0, len(self.reference)))

    @cached_property
    def _kinds(self) -> tuple[Array, Array, Array]:
        """The reference's different counts, which of them each record has, and how many do."""
        copies = first_copies([row.tobytes() for row in self._own])
        firsts, which, sizes = np.unique(copies, return_inverse=True, return_counts=True)
        return self._own[firsts], which, sizes

    @property
    def shared(self) -> float:
        """The share of the reference whose counts another record of it has too."""
        return 1 - int((self._kinds[2] == 1).sum()) / len(self.reference)

    @cached_property
    def _whitening(self) -> Array:
        lengths = self.reference.lengths
        usual = self._own[lengths <= np.quantile(lengths, _ORDINARY, method="higher")]
        variances, axes = np.linalg.eigh(np.cov(usual.T))
        return np.asarray(axes / np.sqrt(variances.clip(0) + 1 / len(usual)))

    def _rarity(self, counts: Array, own: Array | None = None) -> Array:
        """Minus the log of the reference's density at each row of counts.

        A row of the reference, whose kind is its `own`, does not count for itself.
        """
        kinds, which, sizes = self._kinds
        rows, known = counts @ self._whitening, kinds @ self._whitening
        logs = np.log(sizes / len(which)) - np.sqrt(_squared_distances(rows, known))
        if own is not None:
            with np.errstate(divide="ignore"):
                logs[np.arange(len(rows)), own] += np.log1p(-1 / sizes[own])
        best = logs.max(axis=1)
        rarity = -best - np.log(np.exp(logs - best[:, None]).sum(axis=1))
        if not self.clean:
            rarity += np.linalg.norm(rows - sizes @ known / len(which), axis=1)
        return np.asarray(rarity.clip(0))

    def _spans(self, sizes: Array) -> list[slice]:
        return split_by_cost(sizes + max(self._kinds[0].shape), _CELLS)

    def rarity_of_reference(self) -> Array:
        kinds, which, sizes = self._kinds
        own = np.arange(len(kinds))
        parts = [self._rarity(kinds[span], own[span]) for span in self._spans(0 * sizes)]
        return np.asarray(np.concatenate(parts)[which])

    def judge(self, records: SequenceSet) -> tuple[Array, list[str]]:
        """Each record's rarity, and how it differs from the nearest usual counts."""
        kinds, which, sizes = self._kinds
        least = 0 if self.clean else min(max(_UNUSUAL * len(which), 2), sizes.max())
        usual = kinds[np.argsort(-sizes, kind="stable")[: (sizes >= least).sum()]]
        names = np.array([*records.alphabet.tokens(self._symbols), "rare symbols"], object)
        rarity, texts = np.empty(len(records)), list[str]()
        for span in self._spans(records.lengths):
            rarity[span] = self._rarity(counts := self._counts(records, span))
            changes = counts - usual[_squared_distances(1.0 * counts, 1.0 * usual).argmin(axis=1)]
            largest = np.argsort(-abs(changes), kind="stable")[:, :_NAMED]
            changes = np.take_along_axis(changes, largest, axis=1)
            texts += map(_difference, changes.tolist(), names[largest].tolist())
        return rarity, texts


def _squared_distances(a: Array, b: Array) -> Array:
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.asarray(squares.round(6).clip(0))


def _difference(changes: list[int], symbols: Iterable[str]) -> str:
    """
    >>> _difference([2, -1, 0], ["read", "close", "open"])
    'extra 2: read; lacks 1: close'
    """
    pairs = zip(changes, symbols, strict=True)
    return "; ".join(f"{'extra' if n > 0 else 'lacks'} {abs(n)}: {s}" for n, s in pairs if n)
