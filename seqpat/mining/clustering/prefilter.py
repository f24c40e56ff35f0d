"""Which earlier records share enough k-mers with a query to be worth aligning with it.

Records are taken in tiers of like length. Each tier has its own k and keeps its own
share of the k-mers, so that a peptide and a chromosome are both screened on a few dozen.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.kmers import Coder, KmerRows, RecordIndex, kmer_length

MOST_CANDIDATES = 32  # the most representatives that a record is compared with

_LONGEST_KMER = 32  # longer ones would be no rarer in any real input, and only more often broken
_SURVIVING = 0.1  # the share of k-mers that k aims to leave intact in a pair at the threshold
_ABOVE_CHANCE = 20  # times more k-mers that such a pair shares than an unrelated one
_LEAST_ADVANTAGE = 1.1  # of identity over chance; nearer to 1, k would grow without bound
_SPARE, _FEWEST_BUCKETS = 100, 20_000  # buckets for each k-mer, and in any case: few collisions
_WANTED = 20  # sampled k-mers that a pair at the threshold shares, so that a bad draw leaves some
_DEVIATIONS = 2.5  # how bad a draw is allowed for: about one in 160
_NO_VALUES = np.empty(0, np.uint8)
CLOSE = 0.88  # from this identity on, counting edits is far quicker than aligning
_LONGEST_LOOK = 20_000  # past this, the table of a second look's anchors would be crowded
_SLACK = 0.8  # over the root of the length: how far an estimated identity may fall short


class JoinRule(NamedTuple):
    """What a member has in common with its representative."""

    identity: float
    coverage: float
    fragments: bool
    """Whether coverage is of the member alone."""
    both_strands: bool
    circular: bool


class CandidatePairs(NamedTuple):
    """Columns with a row for each pair, in order of the queries, and each query's best first."""

    query: Array
    record: Array
    reverse: Array
    struck: Array
    """Why the pair is struck out, or 0."""


class Sketching(NamedTuple):
    k: int
    sample: int
    """One k-mer in this many is kept."""

    def needed(self, held: Array, rule: JoinRule) -> Array:
        """How many of its `held` k-mers a record shares at the threshold, on a very bad draw.

        Differences are taken to be spread evenly. Real ones bunch, and leave more k-mers intact.
        """
        k, identity = self.k, rule.identity
        intact = identity**k
        overlapping = sum(identity ** (k + j) - intact**2 for j in range(1, k))
        fixed_total = (k * intact) ** 2 * (1 - identity) / identity
        variance = max(intact * (1 - intact) + 2 * overlapping - fixed_total, 0)
        spread = math.sqrt(variance / intact / self.sample + 1 - 1 / self.sample)
        mean = held * intact * (1 + rule.coverage) / 2
        return np.asarray(np.maximum(np.sqrt(mean) - _DEVIATIONS * spread / 2, 0) ** 2)


def _rare_length(length: int, rule: JoinRule, collision: float) -> int:
    """The shortest k-mers that a pair at the threshold shares far more often than chance.

    `collision` is the chance that two random symbols are the same.
    """
    advantage = max(rule.identity / collision, _LEAST_ADVANTAGE)
    return kmer_length(max(length, 1), 1 / advantage, 1 / _ABOVE_CHANCE)


def _choose_sketching(length: int, rule: JoinRule, collision: float) -> Sketching:
    """The longest k-mers that a pair at the threshold is nearly sure to share."""
    identity = min(rule.identity, 0.999)
    rare = _rare_length(length, rule, collision)
    longest = min(math.ceil(max(math.log(_SURVIVING, identity), rare)), _LONGEST_KMER)
    for k in range(longest, 1, -1):
        held = max(length - k + 1, 0)
        sketching = Sketching(k, max(1, int(held * identity**k / _WANTED)))
        if sketching.needed(np.array(held / sketching.sample), rule) >= 2:
            return sketching
    return Sketching(1, 1)


@dataclass(frozen=True)
class Prefilter:
    """An index of the representatives within reach of one tier. Records count from `origin`."""

    origin: int
    lengths: Array
    rule: JoinRule
    sketching: Sketching
    anchor: Coder
    """For the k-mers that guide a second look at a pair."""
    strands: list[KmerRows]
    """The sketch of each record, and those of their other strands in the opposite order."""
    index: RecordIndex

    @classmethod
    def of(cls, shared: tuple[SequenceSet, JoinRule, float], tier: range) -> "Prefilter":
        """For a tier of records in order of falling length, which their other strands follow."""
        records, rule, collision = shared
        lengths = records.lengths[: tier.stop]
        origin = int(_first_in_reach(lengths, lengths[tier.start], rule))
        typical = int(lengths[tier[len(tier) * 9 // 10]])
        sketching = _choose_sketching(typical, rule, collision)
        anchor_length = min(_rare_length(typical, rule, collision), sketching.k)
        anchor = Coder.of(records.alphabet, anchor_length, ambiguous=True)
        held = max(lengths[tier.start :].sum() // 2, _SPARE * lengths[origin]) // sketching.sample
        buckets = 1 << int(held + _FEWEST_BUCKETS).bit_length()
        sketched = partial(_sketch, records, sketching, np.zeros(buckets, np.uint32))
        own = np.arange(tier.start, tier.stop)
        strands = [sketched(side, False) for side in (own, -1 - own[::-1])[: 1 + rule.both_strands]]
        earlier, later = sketched(np.arange(origin, tier.start), True), strands[0]
        offsets = np.append(earlier.offsets, earlier.offsets[-1] + later.offsets[1:])
        strands[0] = KmerRows(offsets, np.append(earlier.kmers, later.kmers), _NO_VALUES)
        index = RecordIndex.with_room_for(strands[0], buckets)
        return cls(origin, lengths[origin:], rule, sketching, anchor, strands, index)

    def add(self, records: Array) -> None:
        """Index records that come after all that are there."""
        self.index.add(self.strands[0], records - self.origin)

    def undo(self, records: Array) -> None:
        """Take out the records that were added last."""
        self.index.undo(self.strands[0], records - self.origin)

    def limits(self, queries: Array) -> tuple[Array, Array]:
        """For a second look: whether it counts edits, and their most or else the least identity."""
        lengths, identity = self.lengths[queries - self.origin], self.rule.identity
        edits = lengths * (1 - identity) / identity + 1e-6
        telling = (lengths <= _LONGEST_LOOK) & (not self.rule.circular)
        by_edits = telling & (identity >= CLOSE)
        least = telling * (identity - _SLACK / np.sqrt(lengths.clip(1, 1000)))
        return by_edits, np.where(by_edits, edits, least)

    def candidates(self, queries: Array, settled: int) -> CandidatePairs:
        """The earlier records that each query shares enough with."""
        from seqpat.mining.clustering._prefilter import SketchQueries, TallyScratch, count_shared

        own, settled = queries - self.origin, settled - self.origin
        held = np.diff(self.strands[0].offsets[own[0] : own[-1] + 2])
        needed = np.maximum(self.sketching.needed(held, self.rule), 1).astype(np.int64)
        firsts = _first_in_reach(self.lengths, self.lengths[own], self.rule)
        index, parts = self.index.postings, []
        for reverse, rows in enumerate(self.strands):
            own_rows = len(self.lengths) - 1 - own if reverse else own
            largest = (rows.offsets[own_rows + 1] - rows.offsets[own_rows]).max()
            scratch = TallyScratch(
                *(np.zeros(n + 1, np.int64) for n in (own[-1], own[-1], largest))
            )
            out = np.empty((len(own) * (MOST_CANDIDATES + own[-1] - settled), 3), np.int64)
            asked = SketchQueries(own, own_rows, needed, firsts)
            count = count_shared(rows, index, asked, settled, MOST_CANDIDATES, scratch, out)
            k, record, shared = out[:count].T
            # One key sorts by query, then by falling shared k-mers, record and strand.
            parts.append(
                k << 52 | (0x7FFFF - shared.clip(max=0x7FFFF)) << 33 | record << 1 | reverse
            )
        keys = np.sort(np.concatenate(parts))
        records, reversed_ = (keys >> 1 & 0xFFFFFFFF) + self.origin, (keys & 1).astype(bool)
        return CandidatePairs(
            queries[keys >> 52], records, reversed_, np.zeros(len(keys), np.uint8)
        )


def _first_in_reach(lengths: Array, own: Array, rule: JoinRule) -> Array:
    """The first of these falling lengths that a record of its own length could cover."""
    if rule.fragments or not rule.coverage:
        return np.zeros_like(own)
    return np.asarray(
        len(lengths) - lengths[::-1].searchsorted(own / rule.coverage + 1e-6, "right")
    )


def _sketch(
    records: SequenceSet, sketching: Sketching, latest: Array, chosen: Array, only_seen: bool
) -> KmerRows:
    from seqpat.mining.clustering._prefilter import Sketched, sketch

    # An ambiguity code counts as identical to itself when a pair is aligned.
    coder = Coder.of(records.alphabet, sketching.k, ambiguous=True)
    starts, ends = records.offsets[:-1][chosen], records.offsets[1:][chosen]
    sketched = Sketched(starts, ends, records.circular[chosen], chosen % len(records) + 1)
    room = np.empty((ends - starts).sum() + 1, np.uint32)
    rows = KmerRows(np.zeros(len(chosen) + 1, np.int64), room, _NO_VALUES)
    sketch(coder, sketching.sample, records.codes, sketched, only_seen, latest, rows)
    return rows._replace(kmers=room[: rows.offsets[-1]])
