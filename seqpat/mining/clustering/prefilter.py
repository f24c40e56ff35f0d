"""Which earlier records share enough words with a query to be worth aligning with it.

Records are taken in tiers of like length. Each tier has its own word length and keeps its own
share of the words, so that a peptide and a chromosome are both screened on a few dozen.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet

MOST_CANDIDATES = 32
"""How many representatives a record is compared with, at most."""

_BASE = 0x9E3779B97F4A7C15
_LONGEST_WORD = 32
_SURVIVING = 0.1  # the share of words that the word length aims to leave intact
_ABOVE_CHANCE = 20
_SPARE = 100  # buckets for each word of the longest record, which keeps collisions rare
_WANTED = 20  # sampled words that a pair at the threshold shares
_DEVIATIONS = 2.5
CLOSE = 0.88  # from this identity on, counting edits is far quicker than aligning
_LONGEST_LOOK = 20_000
_SLACK = 0.8


class Rule(NamedTuple):
    """What a member has in common with its representative."""

    identity: float
    coverage: float
    fragments: bool
    """Whether coverage is of the member alone."""
    both_strands: bool
    circular: bool


class Words(NamedTuple):
    length: int
    sample: int

    def needed(self, held: Array, rule: Rule) -> Array:
        """How many of its `held` words a record shares at the threshold, on a very bad draw.

        Differences are taken to be spread evenly. Real ones bunch, and leave more words intact.
        """
        k, identity = self.length, rule.identity
        intact = identity**k
        overlapping = sum(identity ** (k + j) - intact**2 for j in range(1, k))
        fixed_total = (k * intact) ** 2 * (1 - identity) / identity
        variance = max(intact * (1 - intact) + 2 * overlapping - fixed_total, 0)
        spread = math.sqrt(variance / intact / self.sample + 1 - 1 / self.sample)
        mean = held * intact * (1 + rule.coverage) / 2
        return np.asarray(np.maximum(np.sqrt(mean) - _DEVIATIONS * spread / 2, 0) ** 2)


def _rare_length(length: int, rule: Rule, collision: float) -> int:
    """The shortest words that a pair at the threshold shares far more often than chance.

    `collision` is the chance that two random symbols are the same.
    """
    return math.ceil(math.log(_ABOVE_CHANCE * max(length, 1), max(rule.identity / collision, 1.1)))


def choose_words(length: int, rule: Rule, collision: float) -> Words:
    """The longest words that a pair at the threshold is nearly sure to share."""
    identity = min(rule.identity, 0.999)
    rare = _rare_length(length, rule, collision)
    longest = min(math.ceil(max(math.log(_SURVIVING, identity), rare)), _LONGEST_WORD)
    for k in range(longest, 1, -1):
        held = max(length - k + 1, 0)
        words = Words(k, max(1, int(held * identity**k / _WANTED)))
        if words.needed(np.array(held / words.sample), rule) >= 2:
            return words
    return Words(1, 1)


@dataclass(frozen=True)
class Screen:
    """An index of the representatives within reach of one tier. Records count from `origin`."""

    origin: int
    lengths: Array
    rule: Rule
    words: Words
    anchor: int
    """The length of the words that guide a second look at a pair."""
    strands: list[tuple[Array, Array]]
    """The offsets and words of each record, and of their other strands in the opposite order."""
    spans: Array
    """Where each word's list in `holders` starts, and where it ends so far."""
    holders: Array

    @classmethod
    def of(cls, shared: tuple[SequenceSet, Rule, float], tier: range) -> "Screen":
        """For a tier of records in order of falling length, which their other strands follow."""
        records, rule, collision = shared
        lengths = records.lengths[: tier.stop]
        origin = int(_first_in_reach(lengths, lengths[tier.start], rule))
        typical = int(lengths[tier[len(tier) * 9 // 10]])
        words = choose_words(typical, rule, collision)
        anchor = min(_rare_length(typical, rule, collision), words.length)
        held = max(lengths[tier.start :].sum() // 2, _SPARE * lengths[origin]) // words.sample
        buckets = 1 << int(held + 20_000).bit_length()
        sketched = partial(_sketch, records, words, np.zeros(buckets, np.uint32))
        own = np.arange(tier.start, tier.stop)
        strands = [sketched(side, False) for side in (own, -1 - own[::-1])[: 1 + rule.both_strands]]
        (before, earlier), (after, later) = (
            sketched(np.arange(origin, tier.start), True),
            strands[0],
        )
        strands[0] = np.append(before, before[-1] + after[1:]), np.append(earlier, later)
        sizes = np.bincount(strands[0][1], minlength=buckets)
        starts = (np.cumsum(sizes) - sizes).astype(np.uint32)
        index = starts.repeat(2), np.empty(len(strands[0][1]), np.uint32)
        return cls(origin, lengths[origin:], rule, words, anchor, strands, *index)

    def add(self, records: Array, step: int = 1) -> None:
        """Index records that come after all that are there. A step of -1 undoes that."""
        from seqpat.mining.clustering._prefilter import enter

        enter(self.strands[0], records - self.origin, step, self.spans, self.holders)

    def limits(self, queries: Array) -> tuple[Array, Array]:
        """For a second look: a word length and the identity to reach, or 0 and the most edits."""
        lengths, identity = self.lengths[queries - self.origin], self.rule.identity
        edits = lengths * (1 - identity) / identity + 1e-6
        telling = (lengths <= _LONGEST_LOOK) & (not self.rule.circular)
        by_edits = telling & (identity >= CLOSE)
        least = telling * (identity - _SLACK / np.sqrt(lengths.clip(1, 1000)))
        return ~by_edits * self.anchor, np.where(by_edits, edits, least)

    def candidates(self, queries: Array, settled: int) -> tuple[Array, Array, Array]:
        """Rows of (position in `queries`, earlier record, reverse), each query's best first."""
        from seqpat.mining.clustering._prefilter import count_shared

        own, settled = queries - self.origin, settled - self.origin
        held = np.diff(self.strands[0][0][own[0] : own[-1] + 2])
        needed = np.maximum(self.words.needed(held, self.rule), 1).astype(np.int64)
        firsts = _first_in_reach(self.lengths, self.lengths[own], self.rule)
        index, parts = (self.spans, self.holders), []
        for reverse, rows in enumerate(self.strands):
            own_rows = len(self.lengths) - 1 - own if reverse else own
            sizes = own[-1] + 1, own[-1] + 1, (rows[0][own_rows + 1] - rows[0][own_rows]).max() + 1
            space = tuple(np.zeros(size, np.int64) for size in sizes)
            out = np.empty((len(own) * (MOST_CANDIDATES + own[-1] - settled), 3), np.int64)
            asked = own, own_rows, needed, firsts, settled, MOST_CANDIDATES
            k, record, shared = out[: count_shared(rows, index, asked, space, out)].T
            parts.append(
                k << 52 | (0x7FFFF - shared.clip(max=0x7FFFF)) << 33 | record << 1 | reverse
            )
        keys = np.sort(np.concatenate(parts))
        return keys >> 52, (keys >> 1 & 0xFFFFFFFF) + self.origin, (keys & 1).astype(bool)


def _first_in_reach(lengths: Array, own: Array, rule: Rule) -> Array:
    """The first of these falling lengths that a record of its own length could cover."""
    if rule.fragments or not rule.coverage:
        return np.zeros_like(own)
    return np.asarray(
        len(lengths) - lengths[::-1].searchsorted(own / rule.coverage + 1e-6, "right")
    )


def _sketch(
    records: SequenceSet, words: Words, latest: Array, chosen: Array, only_seen: bool
) -> tuple[Array, Array]:
    from seqpat.mining.clustering._prefilter import sketch

    starts, ends = records.offsets[:-1][chosen], records.offsets[1:][chosen]
    numbers = _BASE, pow(_BASE, words.length + 1, 1 << 64), (2**64 - 1) // words.sample
    offsets, found = (
        np.zeros(len(chosen) + 1, np.int64),
        np.empty((ends - starts).sum() + 1, np.uint32),
    )
    sketch(
        (records.codes, starts, ends, chosen % len(records) + 1, records.alphabet.known),
        (words.length, only_seen, *map(np.uint64, numbers)),
        latest,
        (offsets, found),
    )
    return offsets, found[: offsets[-1]]
