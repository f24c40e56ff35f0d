"""Greedy centroid clustering: longest first, a record joins a representative or becomes one.

A batch of records is screened at once, against the representatives so far and against one
another. It is then settled in rounds of alignments, since whether a record may join an earlier
one of its batch depends on what becomes of that one.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.alignment import Mode, align_pairs, choose_scoring
from seqpat.alignment.ranges import cells
from seqpat.compute import run_tasks, split_by_cost, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.kmers import Coder
from seqpat.mining.clustering.prefilter import CLOSE, CandidatePairs, JoinRule, Prefilter

_BATCH = 4096  # records: work for all threads, but few that must wait for one another
_TASK_RECORDS, _TASK_CELLS = 512, 1 << 26  # to screen and to align in one task
_SAMPLED_SYMBOLS = 50_000  # enough to tell the composition


class Joins(NamedTuple):
    """Columns with a row for each record. A representative leads itself."""

    leader: Array
    identity: Array
    coverage: Array
    reverse: Array


@dataclass(frozen=True)
class _GreedyState:
    strands: SequenceSet
    """The records, followed by their other strands if those are tried."""
    buffer: Array
    """The codes of `strands`, and if edits are to be counted the same backwards."""
    rule: JoinRule
    scoring: Scoring
    leaders: Array


def greedy_joins(records: SequenceSet, rule: JoinRule, threads: int | None) -> Joins:
    """Cluster distinct records that are in order of falling length."""
    from seqpat.mining.clustering._checks import PADDING

    count, alphabet = len(records), records.alphabet
    joins = Joins(np.full(count, -1), np.ones(count), np.ones(count), np.zeros(count, bool))
    strands = records.with_other_strands() if rule.both_strands else records
    back = strands.codes[::-1] if rule.identity >= CLOSE else strands.codes[:0]
    buffer = np.concatenate([strands.codes, back, np.zeros(PADDING, alphabet.dtype)])
    run = _GreedyState(strands, frozen(buffer), rule, choose_scoring(alphabet), joins.leader)
    sample = records.codes[:: len(records.codes) // _SAMPLED_SYMBOLS + 1]
    shares = np.bincount(sample, minlength=1) + 1.0
    collision = float(((shares / shares.sum()) ** 2).sum())
    edges = np.flatnonzero(np.diff(np.log2(records.lengths + 1).astype(int), prepend=-1, append=-1))
    tiers = [range(*pair) for pair in pairwise(edges.tolist())]
    prefilters = run_tasks(Prefilter.of, (strands, rule, collision), tiers, threads=threads)
    batches = [(t, t[k : k + _BATCH]) for t in tiers for k in range(0, len(t), _BATCH)]
    for tier, batch in tracked(batches, len(batches), "clustering"):
        if batch.start == tier.start:
            prefilter = next(prefilters)
            earlier = np.arange(prefilter.origin, tier.start)
            prefilter.add(earlier[joins.leader[earlier] == earlier])
        prefilter.add(queries := np.arange(batch.start, batch.stop))
        _settle(run, prefilter, queries, joins, threads)
        if batch.stop < tier.stop:
            prefilter.undo(queries)
            prefilter.add(queries[joins.leader[queries] == queries])
    return joins


def _joined(parts: Iterable[CandidatePairs]) -> CandidatePairs:
    return CandidatePairs(*map(np.concatenate, zip(*parts, strict=True)))


def _settle(
    run: _GreedyState, prefilter: Prefilter, batch: Array, joins: Joins, threads: int | None
) -> None:
    """Place a batch. A round's results count only once it is over, so threads cannot race."""
    tasks = np.array_split(batch, 1 + len(batch) // _TASK_RECORDS)
    screen = partial(Prefilter.candidates, settled=batch[0])
    pending = _joined(run_tasks(screen, prefilter, tasks, threads=threads))
    while True:
        firsts = np.flatnonzero(np.diff(pending.query, prepend=-1))
        alone = np.setdiff1d(batch[joins.leader[batch] < 0], pending.query[firsts], True)
        joins.leader[alone] = alone
        if not len(firsts):
            return
        lengths = run.strands.lengths[pending.query[firsts]]
        split = split_by_cost(cells(lengths, lengths), _TASK_CELLS)
        cuts = [*(firsts[task.start] for task in split), None]
        parts = [CandidatePairs(*(column[a:b] for column in pending)) for a, b in pairwise(cuts)]
        results = list(run_tasks(_try, (run, prefilter), parts, threads=threads))
        for _, members, found in results:
            for column, values in zip(joins, found, strict=True):
                column[members] = values
        pending = _joined(rest for rest, _, _ in results)


def _try(
    shared: tuple[_GreedyState, Prefilter], part: CandidatePairs
) -> tuple[CandidatePairs, Array, Joins]:
    """One round: the candidates of the queries that still have hope, and who joined whom."""
    from seqpat.mining.clustering import _checks

    run, prefilter = shared
    edges = np.flatnonzero(np.diff(part.query, prepend=-1, append=-1))
    queries, part = part.query[edges[:-1]], part._replace(struck=part.struck.copy())
    hopeful, chosen = np.empty(len(queries), bool), np.empty(len(part.query), np.int64)
    by_edits, limits = prefilter.limits(queries)
    reach = np.empty(2 * int(limits.max()) + 6, np.int64)
    count = _checks.propose(
        part,
        _checks.RoundQueries(edges, by_edits, limits, hopeful),
        _checks.StrandBuffer(run.buffer, run.strands.offsets, len(run.strands.codes)),
        run.leaders,
        prefilter.anchor,
        Coder.of(run.strands.alphabet, _checks.PROBE, ambiguous=True),
        _checks.CheckScratch(np.full(_checks.ANCHOR_SLOTS, -1), reach),
        chosen,
    )
    part.struck[chosen := chosen[:count]] = _checks.MISALIGNED
    found = _verified(run, part.query[chosen], part.record[chosen], part.reverse[chosen])
    good = (found.identity >= run.rule.identity) & (found.coverage >= run.rule.coverage)
    members, firsts = np.unique(part.query[chosen[good]], return_index=True)
    hopeful[queries.searchsorted(members)] = False
    kept = hopeful.repeat(np.diff(edges))
    rest = CandidatePairs(*(column[kept] for column in part))
    return rest, members, Joins(*(column[good][firsts] for column in found))


def _verified(run: _GreedyState, queries: Array, leaders: Array, reverse: Array) -> Joins:
    records, circular = run.strands, run.rule.circular
    pairs = leaders, np.where(reverse, -1 - queries, queries)  # the longer first is quicker
    mode: Mode = "global" if circular else "overlap"
    found = align_pairs(
        records, records, pairs, run.scoring, mode=mode, circular=circular, threads=1
    )
    paired = found.a_end - found.a_start + found.b_end - found.b_start - found.columns
    covered = records.lengths[queries if run.rule.fragments else leaders].clip(1)
    return Joins(leaders, found.identity, paired / covered, reverse)
