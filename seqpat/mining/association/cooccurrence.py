"""Counts of pairs of words beside what chance would give, and those of words that follow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from seqpat.compute import tracked
from seqpat.core import Array, SequenceSet
from seqpat.errors import OptionError
from seqpat.mining.positions import WordTrack

FARTHEST = 1000


class Pairs(NamedTuple):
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


def occurrences(records: SequenceSet, words: WordTrack, size: int) -> tuple[Array, Array, Array]:
    """The position, the record and the number of each of the `size` commonest words."""
    places = np.flatnonzero(words.numbers < size)
    owners = np.arange(len(records)).repeat(records.lengths)[places]
    return places, owners, words.numbers[places].astype(np.int64)


def followers(records: SequenceSet, words: WordTrack, size: int, within: int) -> Pairs:
    """How often b starts in the `within` positions after the end of a.

    Chance is each record's words in random order. A run of one letter would count at every gap, so
    with several gaps a word that overlaps its own last occurrence is not counted again.
    """
    from scipy.sparse import csr_array
    from scipy.special import betainc

    if within > FARTHEST:
        raise OptionError(f"`within` is at most {FARTHEST:,}; for longer reaches see `window`")
    places, owners, numbers = occurrences(records, words, size)
    order, earlier = np.argsort(numbers, kind="stable"), np.full(len(places), -(1 << 40))
    repeats = np.flatnonzero(np.diff(numbers[order]) == 0)
    earlier[order[repeats + 1]] = places[order[repeats]]
    held = csr_array((np.ones(len(places)), (owners, numbers)), (len(records), size))
    fresh = (places - earlier >= words.length) | (within == 1)
    places, owners, numbers, earlier = (v[fresh] for v in (places, owners, numbers, earlier))
    index = np.full(len(records.codes) + within + words.length, -1)
    index[places] = np.arange(len(places))
    count, followed = np.zeros((2, size * size), np.int64)
    for gap in tracked(range(within), within, "counting"):
        later = index[places + words.length + gap]
        firsts = np.flatnonzero((later >= 0) & (owners[later] == owners))
        cells = numbers[firsts] * size + numbers[later[firsts]]
        np.add.at(count, cells, 1)
        np.add.at(followed, cells[earlier[later[firsts]] < places[firsts] + words.length], 1)
    room = (records.lengths - 2 * words.length + 1).clip(1)
    gaps = np.minimum(room, within)
    rates = gaps * (2 * room - gaps + 1) / (2 * room * (room + 1.0))
    expected = (held.T @ held.multiply(rates[:, None])).toarray()
    expected[np.diag_indices(size)] -= held.T @ rates
    totals, count = words.counts[:size], count.reshape(size, size)

    def chance(a: Array, b: Array) -> Array:
        """A binomial over the neighbours of the rarer word."""
        trials, hits = within * np.minimum(totals[a], totals[b]), count[a, b]
        return np.asarray(betainc(hits, trials - hits + 1, (expected[a, b] / trials).clip(0, 1)))

    tables = count, followed.reshape(size, size), expected, np.ones((size, size), bool)
    return Pairs(*tables, totals, totals * within, float(words.counts.sum()), chance)
