"""Greedy centroid clustering: in turn, a record joins its nearest representative or becomes one.

A batch of records is screened at once, against the representatives so far and against one
another. It is then settled in rounds of alignments, since whether a record may join an earlier
one of its batch depends on what becomes of that one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.alignment import Aligned, align_pairs, choose_scoring
from seqpat.alignment.ranges import cells
from seqpat.compute import run_tasks, split_by_cost, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.circles import rotated
from seqpat.kmers import Coder
from seqpat.mining.clustering.prefilter import (
    CLOSE,
    CandidatePairs,
    JoinRule,
    Prefilter,
    thorough_candidates,
)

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
    joins: Joins
    """So far. The leader of a record that is not yet placed is -1."""


def greedy_joins(records: SequenceSet, rule: JoinRule, threads: int | None) -> Joins:
    """Cluster distinct records in their order."""
    from seqpat.mining.clustering._checks import PADDING

    count, alphabet = len(records), records.alphabet
    joins = Joins(np.full(count, -1), np.ones(count), np.ones(count), np.zeros(count, bool))
    strands = records.with_other_strands() if rule.both_strands else records
    strands = replace(
        strands, circular=np.append(records.circular, records.circular[::-1])[: len(strands)]
    )
    back = strands.codes[::-1] if rule.identity >= CLOSE else strands.codes[:0]
    buffer = np.concatenate([strands.codes, back, np.zeros(PADDING, alphabet.dtype)])
    run = _GreedyState(strands, frozen(buffer), rule, choose_scoring(alphabet), joins)
    sample = records.codes[:: len(records.codes) // _SAMPLED_SYMBOLS + 1]
    shares = np.bincount(sample, minlength=1) + 1.0
    collision = float(((shares / shares.sum()) ** 2).sum())
    octaves = np.log2(records.lengths + 1).astype(int)
    tiers = [np.flatnonzero(octaves == octave) for octave in np.unique(octaves)]
    shared = strands, rule, collision, thorough_candidates(strands, rule)
    prefilters = list(run_tasks(Prefilter.of, shared, tiers, threads=threads))
    edges = pairwise(sorted({0, *(int(tier[-1]) + 1 for tier in tiers)}))
    batches = [(k, min(k + _BATCH, end)) for start, end in edges for k in range(start, end, _BATCH)]
    indexed = [0] * len(tiers)  # up to which record each has the representatives
    for start, end in tracked(batches, len(batches), "clustering"):
        active = {k: p for k, p in enumerate(prefilters) if len(_between(p.tier, start, end))}
        for k, prefilter in active.items():
            earlier, indexed[k] = _between(prefilter.records, indexed[k], start), start
            prefilter.add(earlier[joins.leader[earlier] == earlier])
            prefilter.add(_between(prefilter.records, start, end))
        _settle(run, list(active.values()), np.arange(start, end), threads)
        for prefilter in (p for p in active.values() if p.tier[-1] >= end):
            prefilter.undo(_between(prefilter.records, start, end))
    return joins


def _between(records: Array, start: int, end: int) -> Array:
    return records[records.searchsorted(start) : records.searchsorted(end)]


def _screened(prefilter: Prefilter, batch: Array, threads: int | None) -> CandidatePairs:
    queries = _between(prefilter.tier, batch[0], batch[-1] + 1)
    tasks = np.array_split(queries, 1 + len(queries) // _TASK_RECORDS)
    screen = partial(Prefilter.candidates, settled=batch[0])
    return _joined(run_tasks(screen, prefilter, tasks, threads=threads))


def _joined(parts: Iterable[CandidatePairs]) -> CandidatePairs:
    return CandidatePairs(*map(np.concatenate, zip(*parts, strict=True)))


def _tasks(pairs: CandidatePairs, lengths: Array) -> list[CandidatePairs]:
    """Parts of about equal work, which hold whole queries."""
    firsts = np.flatnonzero(np.diff(pairs.query, prepend=-1))
    lengths = lengths[pairs.query[firsts]]
    cuts = [firsts[task.start] for task in split_by_cost(cells(lengths, lengths), _TASK_CELLS)]
    return [CandidatePairs(*(c[a:b] for c in pairs)) for a, b in pairwise([*cuts, None])]


def _settle(
    run: _GreedyState, prefilters: list[Prefilter], batch: Array, threads: int | None
) -> None:
    """Place a batch. A round's results count only once it is over, so threads cannot race."""
    pending = [(prefilter, _screened(prefilter, batch, threads)) for prefilter in prefilters]
    while True:
        alone = run.joins.leader[batch] < 0
        for _, pairs in (pending := [(p, pairs) for p, pairs in pending if len(pairs.query)]):
            alone[pairs.query - batch[0]] = False
        run.joins.leader[batch[alone]] = batch[alone]
        if not pending:
            return
        tasks = [(p, part) for p, pairs in pending for part in _tasks(pairs, run.strands.lengths)]
        results = list(run_tasks(_try, run, tasks, threads=threads))
        for _, members, found in results:
            for column, values in zip(run.joins, found, strict=True):
                column[members] = values
        rests = [(p, rest) for (p, _), (rest, _, _) in zip(tasks, results, strict=True)]
        pending = [(p, _joined(rest for own, rest in rests if own is p)) for p, _ in pending]


def _try(
    run: _GreedyState, task: tuple[Prefilter, CandidatePairs]
) -> tuple[CandidatePairs, Array, Joins]:
    """One round: the candidates of the queries that still have hope, and who joined whom."""
    from seqpat.mining.clustering import _checks

    (prefilter, part), strands = task, run.strands
    edges = np.flatnonzero(np.diff(part.query, prepend=-1, append=-1))
    queries, part = part.query[edges[:-1]], part._replace(struck=part.struck.copy())
    hopeful, chosen = np.empty(len(queries), bool), np.empty(len(part.query), np.int64)
    reached = run.joins.identity[queries] * (run.joins.leader[queries] >= 0)
    by_edits, limits = prefilter.limits(strands.lengths[queries], reached)
    reach = np.empty(2 * int(limits.max()) + 6, np.int64)
    count = _checks.propose(
        part,
        _checks.RoundQueries(edges, by_edits, limits, hopeful),
        _checks.StrandBuffer(run.buffer, strands.offsets, strands.circular, len(strands.codes)),
        run.joins.leader,
        prefilter.most,
        prefilter.anchor,
        Coder.of(strands.alphabet, _checks.PROBE, ambiguous=True),
        _checks.CheckScratch(np.full(_checks.ANCHOR_SLOTS, -1), reach),
        chosen,
    )
    part.struck[chosen := chosen[:count]] = _checks.ALIGNED
    tried = part.query[chosen]
    found = _verified(run, tried, part.record[chosen], part.reverse[chosen])
    good = (found.identity >= run.rule.identity) & (found.coverage >= run.rule.coverage)
    good &= found.identity > reached[queries.searchsorted(tried)]
    best = np.flatnonzero(good)[np.argsort(-found.identity[good], kind="stable")]
    members, firsts = np.unique(tried[best], return_index=True)
    hopeful[queries.searchsorted(tried[good & (found.identity == 1)])] = False
    kept = hopeful.repeat(np.diff(edges))
    rest = CandidatePairs(*(column[kept] for column in part))
    return rest, members, Joins(*(column[best[firsts]] for column in found))


def _alignments(run: _GreedyState, a: Array, b: Array) -> Iterator[tuple[Array, Aligned]]:
    """Some of the pairs with their alignments, for each topology. If `a` is a circle, `b` is."""
    records, lengths = run.strands, run.strands.lengths
    align = partial(align_pairs, records, scoring=run.scoring, threads=1)
    one = records.circular[b] & ~records.circular[a]
    if (rows := ~records.circular[b]).any():
        yield rows, align(records, (a[rows], b[rows]), mode="overlap")
    if (rows := records.circular[a]).any():
        yield rows, align(records, (a[rows], b[rows]), mode="global", circular=True)
    if (rows := one & (lengths[a] <= lengths[b])).any():
        yield rows, align(records, (a[rows], b[rows]), mode="fit", circular=True)
    if (rows := one & (lengths[a] > lengths[b])).any():  # cut the circle where the line meets it
        cuts = align(records, (a[rows], b[rows]), mode="local", circular=True).b_start
        opened = rotated(records.select(b[rows]), cuts)
        yield rows, align(opened, (a[rows], np.arange(len(opened))), mode="overlap")


def _verified(run: _GreedyState, queries: Array, leaders: Array, reverse: Array) -> Joins:
    lengths, circular = run.strands.lengths, run.strands.circular
    a, b = leaders, np.where(reverse, -1 - queries, queries)  # the longer first is quicker
    identity, paired = np.zeros((2, len(queries)))
    swap = circular[a] & ~circular[b]
    for rows, found in _alignments(run, np.where(swap, b, a), np.where(swap, a, b)):
        identity[rows] = found.identity
        paired[rows] = found.a_end - found.a_start + found.b_end - found.b_start - found.columns
    covered = np.maximum(lengths[queries], 1 if run.rule.fragments else lengths[leaders])
    return Joins(leaders, identity, paired / covered.clip(1), reverse)
