"""Which earlier records share enough k-mers with a query to be worth aligning with it.

Queries fall into tiers of like length. Each tier has its own k and keeps its own
share of the k-mers, so that a peptide and a chromosome are both screened on a few dozen.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from seqpat.alignment.ranges import cells
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import offsets_of
from seqpat.kmers import Coder, KmerRows, RecordIndex, kmer_length

_CANDIDATES = 32  # the representatives that a record is compared with, where words tell which
_FAINT_DNA, _FAINT_OTHERS = 0.8, 0.6  # identities below which words begin to miss joins
_THOROUGH_CELLS = 1 << 34  # some seconds of aligning, which is then spent whatever words say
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

    def reach(self, lengths: Array) -> tuple[Array, Array]:
        """The shortest and the longest representative that members of these lengths could join."""
        bounded = self.coverage and not self.fragments
        longest = lengths / self.coverage + 1e-6 if bounded else np.full(len(lengths), np.inf)
        return lengths * self.coverage - 1e-6, longest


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


def thorough_candidates(strands: SequenceSet, rule: JoinRule) -> int:
    """If words say little, how many representatives there is time to align each record with.

    It is 0 if words are to be trusted, or must be.
    """
    if rule.identity >= (_FAINT_DNA if strands.alphabet.definite <= 4 else _FAINT_OTHERS):
        return 0
    most = int(_THOROUGH_CELLS / cells(strands.lengths, strands.lengths).sum(dtype=float).clip(1))
    return min(most, len(strands)) * (1 + rule.both_strands) if most > _CANDIDATES else 0


@dataclass(frozen=True)
class Prefilter:
    """An index of the representatives within reach of one tier."""

    records: Array
    """The tier and all that it could join, in order. The rest is by place among these."""
    lengths: Array
    tier: Array
    rule: JoinRule
    thorough: int
    """See `thorough_candidates`."""
    sketching: Sketching
    anchor: Coder
    """For the k-mers that guide a second look at a pair."""
    strands: list[KmerRows]
    """The sketch of each record, and those of the tier's other strands."""
    index: RecordIndex

    @classmethod
    def of(cls, shared: tuple[SequenceSet, JoinRule, float, int], tier: Array) -> "Prefilter":
        """For some of the records, which their other strands follow."""
        strands, rule, collision, thorough = shared
        lengths, own_lengths = strands.lengths[: tier[-1] + 1], np.sort(strands.lengths[tier])
        shortest, longest = rule.reach(own_lengths)
        records = np.flatnonzero((shortest[0] <= lengths) & (lengths <= longest[-1]))
        typical = int(own_lengths[(len(tier) - 1) // 10])
        sketching = _choose_sketching(typical, rule, collision)
        anchor_length = min(_rare_length(typical, rule, collision), sketching.k)
        anchor = Coder.of(strands.alphabet, anchor_length, ambiguous=True)
        held = max(own_lengths.sum() // 2, _SPARE * lengths[records].max()) // sketching.sample
        buckets = 1 << int(held + _FEWEST_BUCKETS).bit_length()
        sketched = partial(_sketch, strands, sketching, np.zeros(buckets, np.uint32))
        rows = [sketched(side, False) for side in (tier, -1 - tier)[: 1 + rule.both_strands]]
        own = np.isin(records, tier)
        rows[0] = _interleaved(own, rows[0], sketched(records[~own], True))
        index = RecordIndex.with_room_for(rows[0], buckets)
        return cls(records, lengths[records], tier, rule, thorough, sketching, anchor, rows, index)

    @property
    def most(self) -> int:
        """The most representatives that a record is compared with."""
        return self.thorough or _CANDIDATES

    def add(self, records: Array) -> None:
        """Index records that come after all that are there."""
        self.index.add(self.strands[0], self.records.searchsorted(records))

    def undo(self, records: Array) -> None:
        """Take out the records that were added last."""
        self.index.undo(self.strands[0], self.records.searchsorted(records))

    def limits(self, lengths: Array, reached: Array) -> tuple[Array, Array]:
        """For a second look: whether it counts edits, and their most or else the least identity.

        A query that has `reached` an identity above 0 with a representative needs to better it.
        """
        identity = self.rule.identity
        fewer = (lengths * (1 - reached) - 0.5).clip(0)
        edits = np.where(reached, fewer, lengths * (1 - identity) / identity) + 1e-6
        telling = (lengths <= _LONGEST_LOOK) & (not self.thorough)
        by_edits = telling & (identity >= CLOSE)
        least = telling * (reached.clip(identity) - _SLACK / np.sqrt(lengths.clip(1, 1000)))
        return by_edits, np.where(by_edits, edits, least.clip(0))

    def candidates(self, queries: Array, settled: int) -> CandidatePairs:
        """The earlier records that each query shares enough with."""
        from seqpat.mining.clustering._prefilter import SketchQueries, TallyScratch, count_shared

        own, settled = self.records.searchsorted(queries), int(self.records.searchsorted(settled))
        held = self.strands[0].offsets[own + 1] - self.strands[0].offsets[own]
        needed = self.sketching.needed(held, self.rule).clip(1).astype(np.int64)
        needed, reach = needed * (not self.thorough), self.rule.reach(self.lengths[own])
        index, parts = self.index.postings, []
        for reverse, rows in enumerate(self.strands):
            own_rows = self.tier.searchsorted(queries) if reverse else own
            largest = (rows.offsets[own_rows + 1] - rows.offsets[own_rows]).max()
            scratch = TallyScratch(
                *(np.zeros(n + 1, np.int64) for n in (own[-1], own[-1], largest))
            )
            out = np.empty((len(own) * (self.most + own[-1] - settled), 3), np.int64)
            asked = SketchQueries(own, own_rows, needed, *reach)
            count = count_shared(rows, index, self.lengths, asked, settled, self.most, scratch, out)
            k, record, shared = out[:count].T
            # One key sorts by query, then by falling shared k-mers, record and strand.
            parts.append(
                k << 52 | (0x7FFFF - shared.clip(max=0x7FFFF)) << 33 | record << 1 | reverse
            )
        keys = np.sort(np.concatenate(parts))
        records, reversed_ = self.records[keys >> 1 & 0xFFFFFFFF], (keys & 1).astype(bool)
        return CandidatePairs(
            queries[keys >> 52], records, reversed_, np.zeros(len(keys), np.uint8)
        )


def _interleaved(is_first: Array, first: KmerRows, second: KmerRows) -> KmerRows:
    """The rows of both, each taken from the first or the second as it is flagged."""
    sizes = np.empty(len(is_first), np.int64)
    sizes[is_first], sizes[~is_first] = np.diff(first.offsets), np.diff(second.offsets)
    kmers, from_first = np.empty(sizes.sum(), first.kmers.dtype), is_first.repeat(sizes)
    kmers[from_first], kmers[~from_first] = first.kmers, second.kmers
    return KmerRows(offsets_of(sizes), kmers, _NO_VALUES)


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
