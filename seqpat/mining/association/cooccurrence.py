"""Counts of pairs of k-mers beside what chance would give, and those of k-mers that follow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Array, SequenceSet
from seqpat.errors import OptionError
from seqpat.kmers import KmerTrack

_FARTHEST = 1000  # each gap costs a pass over the input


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


def occurrences(records: SequenceSet, kmers: KmerTrack, size: int) -> tuple[Array, Array, Array]:
    """The position, the record and the number of each of the `size` commonest k-mers."""
    places = np.flatnonzero(kmers.numbers < size)
    owners = np.arange(len(records)).repeat(records.lengths)[places]
    return places, owners, kmers.numbers[places].astype(np.int64)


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
    places, owners, numbers = occurrences(records, kmers, size)
    order, earlier = np.argsort(numbers, kind="stable"), np.full(len(places), -(1 << 40))
    repeats = np.flatnonzero(np.diff(numbers[order]) == 0)
    earlier[order[repeats + 1]] = places[order[repeats]]
    held = csr_array((np.ones(len(places)), (owners, numbers)), (len(records), size))
    fresh = (places - earlier >= kmers.k) | (within == 1)
    places, owners, numbers, earlier = (v[fresh] for v in (places, owners, numbers, earlier))
    index = np.full(len(records.codes) + within + kmers.k, -1)
    index[places] = np.arange(len(places))

    def cells_at(_: None, gap: int) -> tuple[Array, Array]:
        """The pairs at this gap, and those in which b is the first of its kind after a."""
        later = index[places + kmers.k + gap]
        firsts = np.flatnonzero((later >= 0) & (owners[later] == owners))
        cells = numbers[firsts] * size + numbers[later[firsts]]
        return cells, cells[earlier[later[firsts]] < places[firsts] + kmers.k]

    count, followed = np.zeros((2, size * size), np.int64)
    for cells, new in run_tasks(cells_at, None, range(within), threads=threads, label="counting"):
        np.add.at(count, cells, 1)
        np.add.at(followed, new, 1)
    room = (records.lengths - 2 * kmers.k + 1).clip(1)
    gaps = np.minimum(room, within)
    rates = gaps * (2 * room - gaps + 1) / (2 * room * (room + 1.0))
    expected = (held.T @ held.multiply(rates[:, None])).toarray()
    expected[np.diag_indices(size)] -= held.T @ rates
    totals, count = kmers.counts[:size], count.reshape(size, size)

    def chance(a: Array, b: Array) -> Array:
        """A binomial over the neighbours of the rarer k-mer."""
        trials, hits = within * np.minimum(totals[a], totals[b]), count[a, b]
        return np.asarray(betainc(hits, trials - hits + 1, (expected[a, b] / trials).clip(0, 1)))

    tables = count, followed.reshape(size, size), expected, np.ones((size, size), bool)
    return Cooccurrences(*tables, totals, totals * within, float(kmers.counts.sum()), chance)
