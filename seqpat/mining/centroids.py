"""Greedy centroid clustering: longest first, a record joins a representative or becomes one.

A batch of records is screened at once, against the representatives so far and against one
another. It is then settled in rounds of alignments, since whether a record may join an earlier
one of its batch depends on what becomes of that one.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment import align_pairs, choose_scoring
from seqpat.alignment.pairings import both_strands
from seqpat.compute import run_tasks, tracked
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.core.alphabet import frozen
from seqpat.mining.screen import MOST_CANDIDATES, Rule, Screen

_BATCH = 2048
_TASK = 256
_CLOSE = 0.88  # from this identity on, counting edits is far quicker than aligning
_LONGEST_COUNT = 5000


class Joins(NamedTuple):
    """Columns with a row for each record. A representative leads itself."""

    leader: Array
    identity: Array
    coverage: Array
    reverse: Array


class _Pending(NamedTuple):
    """Queries that are not yet placed, and their candidates as `Screen.candidates` lists them."""

    queries: Array
    owners: Array
    records: Array
    reverse: Array
    struck: Array


@dataclass(frozen=True)
class _Round:
    records: SequenceSet
    strands: SequenceSet
    """The records, followed by their other strands if those are tried."""
    buffer: Array
    """The codes of `strands` there and back, if edits are counted before aligning."""
    rule: Rule
    scoring: Scoring
    leaders: Array


def greedy_joins(records: SequenceSet, rule: Rule, threads: int | None) -> Joins:
    """Cluster distinct records that are in order of falling length."""
    from seqpat.mining._screen import PADDING

    count, alphabet = len(records), records.alphabet
    joins = Joins(np.full(count, -1), np.ones(count), np.ones(count), np.zeros(count, bool))
    strands = both_strands(records) if rule.both_strands else records
    there = strands.codes[: None if rule.identity >= _CLOSE and not records.circular.any() else 0]
    buffer = frozen(np.concatenate([there, there[::-1], np.zeros(PADDING, there.dtype)]))
    state = _Round(records, strands, buffer, rule, choose_scoring(alphabet), joins.leader)
    shares = np.bincount(records.codes[:: len(records.codes) // 50_000 + 1], minlength=1) + 1.0
    collision = float(((shares / shares.sum()) ** 2).sum())
    edges = np.flatnonzero(np.diff(np.log2(records.lengths + 1).astype(int), prepend=-1, append=-1))
    tiers = [range(*pair) for pair in pairwise(edges.tolist())]
    screens = run_tasks(Screen.of, (strands, rule, collision), tiers, threads=threads)
    batches = [(t, t[k : k + _BATCH]) for t in tiers for k in range(0, len(t), _BATCH)]
    for tier, batch in tracked(batches, len(batches), "clustering"):
        if batch.start == tier.start:
            screen = next(screens)
            screen.add(_leading(joins, range(screen.origin, tier.start)))
        screen.add(queries := np.arange(batch.start, batch.stop))
        tasks = np.array_split(queries, max(min(len(batch), 4), len(batch) // _TASK))
        pending = list(run_tasks(_screened, (screen, batch.start), tasks, threads=threads))
        _settle(state, pending, joins, threads)
        screen.remove(batch)
        screen.add(_leading(joins, batch))
    return joins


def _leading(joins: Joins, among: range) -> Array:
    numbers = np.arange(among.start, among.stop)
    return np.asarray(numbers[joins.leader[numbers] == numbers])


def _screened(shared: tuple[Screen, int], queries: Array) -> _Pending:
    owners, records, reverse = shared[0].candidates(queries, shared[1])
    return _Pending(queries, queries[owners], records, reverse, np.zeros(len(owners), np.uint8))


def _settle(state: _Round, pending: list[_Pending], joins: Joins, threads: int | None) -> None:
    """Place every query. A round's results count only once it is over, so threads cannot race."""
    while pending:
        results = list(run_tasks(_try, state, pending, threads=threads))
        for _, placed, found in results:
            for column, values in zip(joins, found, strict=True):
                column[placed] = values
        pending = [rest for rest, _, _ in results if len(rest.queries)]


def _proposals(state: _Round, part: _Pending) -> tuple[Array, Array, Array]:
    """The candidates to align now, those struck out, and the queries that still have any."""
    from seqpat.mining import _screen

    lengths, rule = state.records.lengths[part.queries], state.rule
    budgets = (lengths * (1 - rule.identity) / rule.identity + 1e-6).astype(np.int64)
    budgets[(budgets > _LONGEST_COUNT) | (len(state.buffer) == _screen.PADDING)] = -1
    spans = (part.owners.searchsorted(part.queries, side) for side in ("left", "right"))
    struck, hopeful = part.struck.copy(), np.empty(len(lengths), bool)
    places = np.full(_screen.ANCHOR_SLOTS if budgets.max() >= 0 else 0, -1)
    chosen = np.empty(len(struck), np.int64)
    count = _screen.propose(
        (part.records, part.reverse, struck),
        (part.queries, *spans, budgets, hopeful),
        (state.buffer, state.records.offsets, state.leaders),
        MOST_CANDIDATES,
        (places, np.empty(2 * budgets.max() + 6, np.int64)),
        chosen,
    )
    struck[chosen[:count]] = _screen.MISALIGNED
    return chosen[:count], struck, hopeful


def _verified(state: _Round, queries: Array, leaders: Array, reverse: Array) -> Joins:
    records, circular = state.records, state.records.circular[leaders]
    identity, coverage = np.zeros((2, len(queries)))
    covered = records.lengths[queries if state.rule.fragments else leaders].clip(1)
    ways: list[tuple[Array, Any]] = [(~circular, {"mode": "overlap"}), (circular, {"circular": True})]
    for rows, how in ways:
        if rows.any():
            pairs = np.where(reverse, -1 - queries, queries)[rows], leaders[rows]
            found = align_pairs(state.strands, records, pairs, state.scoring, threads=1, **how)
            paired = found.a_end - found.a_start + found.b_end - found.b_start - found.columns
            identity[rows], coverage[rows] = found.identity, paired / covered[rows]
    return Joins(leaders, identity, coverage, reverse)


def _try(state: _Round, part: _Pending) -> tuple[_Pending, Array, Joins]:
    """One round: what is left of the part, the queries that were placed, and where."""
    chosen, struck, hopeful = _proposals(state, part)
    found = _verified(state, part.owners[chosen], part.records[chosen], part.reverse[chosen])
    good = (found.identity >= state.rule.identity) & (found.coverage >= state.rule.coverage)
    members, firsts = np.unique(part.owners[chosen[good]], return_index=True)
    alone = part.queries[~hopeful]
    own = alone, np.ones(len(alone)), np.ones(len(alone)), np.zeros(len(alone), bool)
    joins = (np.append(new[good][firsts], old) for new, old in zip(found, own, strict=True))
    hopeful[part.queries.searchsorted(members)] = False
    kept = hopeful[part.queries.searchsorted(part.owners)]
    candidates = (column[kept] for column in (*part[1:4], struck))
    return _Pending(part.queries[hopeful], *candidates), np.append(members, alone), Joins(*joins)
