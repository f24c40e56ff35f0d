"""How often k-mers come together or follow one another, and how often chance would have them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.errors import OptionError
from seqpat.kmers import KmerTrack

_FARTHEST = 1000  # each gap costs a pass over the input
_FITS = 12  # the most steps of Newton's method
_BLOCK = 1 << 17  # cells that stay in the cache


class Cooccurrences(NamedTuple):
    """Tables with a row for each a and a column for each b."""

    count: Array  # type: ignore[assignment]
    followed: Array
    """How many of the occurrences of a come with at least one b."""
    expected: Array
    tested: Array
    a_counts: Array
    b_counts: Array
    total: float
    """What the counts are shares of."""
    chance: Callable[[Array, Array], Array]
    """The p-values of chosen pairs."""


def _occurrences(records: SequenceSet, kmers: KmerTrack, size: int) -> tuple[Array, Array, Array]:
    """The position, the record and the number of each of the `size` commonest k-mers."""
    places = np.flatnonzero(kmers.numbers < size)
    owners = np.arange(len(records)).repeat(records.lengths)[places]
    return places, owners, kmers.numbers[places].astype(np.int64)


def _since_the_last(records: SequenceSet, places: Array, owners: Array, numbers: Array) -> Array:
    """How far back in its record, or round its circle, each k-mer last occurred."""
    order, since = np.argsort(numbers, kind="stable"), np.empty(len(places), np.int64)
    places, owners = places[order], owners[order]
    firsts = np.flatnonzero(np.diff(numbers[order], prepend=-1) | np.diff(owners, prepend=-1))
    lasts, steps = np.append(firsts[1:], len(places))[: len(firsts)] - 1, np.diff(places, prepend=0)
    laps = np.where(records.circular, records.lengths, 1 << 40)
    steps[firsts] = places[firsts] + laps[owners[firsts]] - places[lasts]
    since[order] = steps
    return since


def followers(
    records: SequenceSet, kmers: KmerTrack, size: int, within: int, threads: int | None
) -> Cooccurrences:
    """How often b starts in the `within` positions after the end of a.

    Chance is each record's k-mers in random order. A run of one letter would count at every gap, so
    with several gaps a k-mer that overlaps its own last occurrence is not counted again.
    """
    from scipy.sparse import csr_array
    from scipy.special import betainc

    if within > _FARTHEST:
        raise OptionError(f"`within` is at most {_FARTHEST:,}", "for longer reaches see `window`")
    places, owners, numbers = _occurrences(records, kmers, size)
    since = _since_the_last(records, places, owners, numbers)
    held = csr_array((np.ones(len(places)), (owners, numbers)), (len(records), size))
    fresh = (since >= kmers.k) | (within == 1)
    places, owners, numbers, since = (v[fresh] for v in (places, owners, numbers, since))
    room = records.lengths - 2 * kmers.k + 1
    ends = records.offsets[1:]
    # Only these can have a follower past the origin of a circle.
    last = np.flatnonzero(records.circular[owners])
    last = last[places[last] + 2 * kmers.k + within > ends[owners[last]]]
    index = np.full(len(records.codes) + within + kmers.k, -1)
    index[places] = np.arange(len(places))

    def cells_at(_: None, gap: int) -> tuple[Array, Array]:
        """The pairs at this gap, and those in which b is the first of its kind after a."""
        targets, circles = places + (kmers.k + gap), owners[last]
        targets[last] -= records.lengths[circles] * (targets[last] >= ends[circles])
        later = index[targets]
        later[last[gap >= room[circles]]] = -1  # it has come round to a again
        firsts = np.flatnonzero((later >= 0) & (owners[later] == owners))
        cells = numbers[firsts] * size + numbers[later[firsts]]
        return cells, cells[since[later[firsts]] > gap]

    count, followed = np.zeros((2, size * size), np.int64)
    for cells, new in run_tasks(cells_at, None, range(within), threads=threads, label="counting"):
        np.add.at(count, cells, 1)
        np.add.at(followed, new, 1)
    gaps, room = room.clip(1, within), room.clip(1)
    rates = gaps / room * np.where(records.circular, 1, (2 * room - gaps + 1) / (2 * room + 2))
    expected = (held.T @ held.multiply(rates[:, None])).toarray()
    expected[np.diag_indices(size)] -= held.T @ rates
    totals, count = kmers.counts[:size], count.reshape(size, size)

    def chance(a: Array, b: Array) -> Array:
        """A binomial over the neighbours of the rarer k-mer."""
        trials, hits = within * np.minimum(totals[a], totals[b]), count[a, b]
        return np.asarray(betainc(hits, trials - hits + 1, (expected[a, b] / trials).clip(0, 1)))

    tables = count, followed.reshape(size, size), expected, np.ones((size, size), bool)
    return Cooccurrences(*tables, totals, totals * within, float(kmers.counts.sum()), chance)


@dataclass(frozen=True)
class Baskets:
    """Which records hold which k-mers, and which would by their length and composition alone.

    Long records hold every k-mer, and GC-rich ones every GC-rich k-mer, so plain independence would
    link k-mers that have nothing to do with each other. Here each record has its own chance of
    holding each k-mer. A pair is then tested by Fisher's exact test among as many records as would
    give the overlap that these chances predict. Where records are alike, that is the ordinary test.
    """

    kmers: KmerTrack
    held: Array
    """1 where a record (a row) holds a k-mer."""
    chances: Array
    """The probability of that. Each column sums to the same as in `held`."""
    shares: Array
    """Of each definite symbol."""

    @classmethod
    def of(
        cls, records: SequenceSet, kmers: KmerTrack, size: int, threads: int | None
    ) -> "Baskets":
        held, chances = np.zeros((2, size, len(records)), np.float32)
        _, owners, numbers = _occurrences(records, kmers, size)
        held[numbers, owners] = 1
        letters = kmers.letters(np.arange(size))
        used, letters = np.unique(letters, return_inverse=True)
        symbols = _symbol_counts(records, used) if kmers.k > 1 else None

        def fit(letters: Array, rows: slice) -> Array:
            exposure = _exposure(records, symbols, letters[rows])
            return _fitted(exposure, held[rows].sum(axis=1, keepdims=True))

        blocks = split_by_cost(np.ones(size), max(1, _BLOCK // len(records)))
        fits = run_tasks(fit, letters.reshape(size, -1), blocks, threads=threads)
        for rows, fitted in zip(blocks, fits, strict=True):
            chances[rows] = fitted
        return cls(kmers, held.T, chances.T, records.counts / len(records.codes))

    def together(self) -> Cooccurrences:
        """Each pair once. K-mers that overlap by more than half are one longer one, and no pair."""
        count, totals = self.held.T @ self.held, self.held.sum(axis=0, dtype=float)
        plain = np.outer(totals, totals / len(self.held)).astype(np.float32)
        expected = np.maximum(self.chances.T @ self.chances, plain)
        tested = np.ones(count.shape, bool)
        letters, keys = self.kmers.letters(np.arange(len(totals))), self.kmers.keys[: len(totals)]
        base, length = self.kmers.alphabet.definite, self.kmers.k
        for overlap in range(1, length):
            a, b = np.nonzero(keys[:, None] % base**overlap == keys // base ** (length - overlap))
            if 2 * overlap > length:
                tested[a, b] = tested[b, a] = False
            else:  # an a brings a b with it, if the few symbols that b still lacks come next
                rest = self.shares[letters[b, overlap:]].prod(axis=1)
                lacking = (1 - totals[[a, b]] / len(self.held)).prod(axis=0)
                extra = self.kmers.counts[a] * rest * lacking
                expected[a, b] += extra
                expected[b, a] += extra
        # The rarer k-mer is a, so that confidence is that of the stronger rule.
        ranks = np.argsort(np.argsort(totals, kind="stable"))
        return self._pairs(count, expected, tested & (ranks[:, None] < ranks), totals)

    def with_labels(self, labels: Array) -> Cooccurrences:
        """For labels that are numbered from 0."""
        from scipy.sparse import csr_array

        members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
        count, sizes = (members @ self.held).T, np.bincount(labels).astype(float)
        plain = np.outer(count.sum(axis=1), sizes / len(labels))
        expected = np.maximum((members @ self.chances).T, plain)
        return self._pairs(count, expected, np.ones(count.shape, bool), sizes)

    def _pairs(
        self, count: Array, expected: Array, tested: Array, b_counts: Array
    ) -> Cooccurrences:
        totals = self.held.sum(axis=0, dtype=float), b_counts
        chance = partial(_fisher, count, expected, totals)
        return Cooccurrences(count, count, expected, tested, *totals, len(self.held), chance)


def _fisher(
    count: Array, expected: Array, totals: tuple[Array, Array], a: Array, b: Array
) -> Array:
    from scipy.stats import hypergeom

    first, second = totals[0][a], totals[1][b]
    records = np.maximum(np.rint(first * second / expected[a, b]), np.maximum(first, second))
    return np.asarray(hypergeom.sf(count[a, b] - 1.0, records, first, second))


def _symbol_counts(records: SequenceSet, used: Array) -> Array:
    """A row for each of these symbols, and a column for each record."""
    rows = np.full(len(records.alphabet), len(used))
    rows[used] = np.arange(len(used))
    cells = rows[records.codes] * len(records) + np.arange(len(records)).repeat(records.lengths)
    counts = np.bincount(cells, minlength=(len(used) + 1) * len(records))
    return counts.reshape(-1, len(records))[:-1].astype(np.float32)


def _exposure(records: SequenceSet, symbols: Array | None, letters: Array) -> Array:
    """How often each k-mer (a row) would occur in each record if that were shuffled."""
    (count, length), lengths = letters.shape, records.lengths
    starts = np.where(records.circular, lengths, lengths - length + 1)
    exposure = np.tile(starts.clip(0).astype(np.float32), (count, 1))
    if symbols is not None:
        for k in range(length):
            taken = (letters[:, :k] == letters[:, k, None]).sum(axis=1, dtype=np.float32)
            left = (lengths - k).clip(1).astype(np.float32)
            exposure *= (symbols[letters[:, k]] - taken[:, None]).clip(0) / left
    return exposure


def _fitted(exposure: Array, totals: Array) -> Array:
    """1 - exp(-rate * exposure), with the rate of each row found by Newton's method."""
    rates = totals / exposure.sum(axis=1, keepdims=True).clip(1e-30)
    for _ in range(_FITS):
        absent = np.exp(np.maximum(-rates * exposure, -30))
        shortfall = totals - (1 - absent).sum(axis=1, keepdims=True)
        if (shortfall < 1e-3 * totals).all():
            break
        rates += shortfall / (absent * exposure).sum(axis=1, keepdims=True).clip(1e-30)
    return np.asarray(1 - absent)
