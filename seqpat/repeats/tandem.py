"""Approximate tandem repeats: propose periods, fit a consensus to each, keep one call a locus."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from seqpat.compute import Client, public_call, run_tasks
from seqpat.core import Alphabet, Array, Regions, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.intervals import on_records, regions_on, within
from seqpat.core.lines import line_columns
from seqpat.dotmatrix.views import PADDING
from seqpat.errors import LimitError, OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike
from seqpat.kmers import Coder, kmer_length
from seqpat.repeats.odds import BIT, PERIOD_BITS, Odds, odds_of

LONGEST_PERIOD = 1_000_000

_CHUNK = 1 << 19
_QUIET = 600  # symbols without a proposal, where the work can be cut outside any array
_FALSE_SHARE = 0.05
_CHANCES = 50  # shuffled input has this many calls a symbol, times two to minus the score
_WEAKEST = 24.0  # bits, however many calls there are
_CHANCE_RECURRENCES = 2**-4.5
"""How often a k-mer recurs by chance within the longest period, and so hides its true copy."""
_KMER_LENGTHS = 2, 32
"""The least and the most, however rich or plain the composition."""


@dataclass(frozen=True, eq=False)
class _Search:
    text: Array
    """The codes with padding on both sides. All positions count from its start."""
    borders: Array
    odds: Odds
    table: Array | None
    alphabet: Alphabet
    longest: int
    min_score: float

    def borders_around(self, first: int, last: int) -> Array:
        """Those of the records that hold these positions."""
        low, high = np.searchsorted(self.borders, (first, last), side="right")
        return self.borders[max(low - 1, 0) : high + 1]


@public_call
def tandem_repeats(
    sequences: SequenceLike,
    *,
    min_period: int = 1,
    max_period: int = 20_000,
    min_copies: float = 0,
    min_identity: float = 0,
    min_score: float | None = None,
    matrix: MatrixLike | None = None,
    alphabet: Alphabet | str | None = None,
    threads: int | None = None,
    client: Client | None = None,
) -> Regions:
    """Arrays of adjacent, approximate copies of a unit, one for each locus.

    The columns are `period`, `copies`, `identity` to the consensus, `score` in bits,
    `higher_order`, `consensus` and the canonical `motif`. Unless `min_score` is given, it is set
    so that shuffled input gives next to nothing.

    >>> found = tandem_repeats("GATTC" + "CAG" * 12 + "TTGCA")
    >>> found["start"].tolist(), found["copies"].tolist(), found["motif"].tolist()
    ([5], [12.0], ['AGC'])
    """
    if not 1 <= min_period <= max_period:
        raise OptionError("periods start at 1, and `min_period` is at most `max_period`")
    if max_period > LONGEST_PERIOD:
        raise LimitError(f"`max_period` is at most {LONGEST_PERIOD:,}; for more, find pairs")
    if not 0 <= min_identity <= 1:
        raise OptionError(f"`min_identity` is a share from 0 to 1, not {min_identity:g}")
    if min_score is not None and not 0 < min_score < math.inf:
        raise OptionError("`min_score` is a number of bits above zero")
    (found,) = as_sets(sequences, alphabet=alphabet)
    search = _Search(
        frozen(np.pad(found.codes, PADDING)),
        frozen(found.offsets + PADDING),
        *odds_of(found, matrix),
        found.alphabet,
        max(1, min(int(max_period), int(found.lengths.max(initial=0)))),
        float(min_score or min(_WEAKEST, _chance_score(len(found.codes)) - 2)),
    )
    calls, pool = _calls(search, threads)
    if min_score is None:
        calls = calls[calls["score"] >= _cut_off(calls["score"], len(found.codes))]
    wanted = (calls["period"] >= min_period) & (calls["identity"] >= min_identity)
    wanted &= (calls["steps"] / calls["period"]).round(1) >= min_copies
    return _table(found, search, calls[wanted], pool)


def _chance_score(length: int) -> float:
    """The bits that chance reaches in only `_FALSE_SHARE` of the inputs of this length."""
    return math.log2(max(length * min(length / 4, _CHANCES), 1) / _FALSE_SHARE)


def _cut_off(scores: Array, length: int) -> float:
    """The lowest score at which chance explains only `_FALSE_SHARE` of the calls.

    This is Benjamini and Hochberg's rule. Each bit halves the calls that chance makes.
    """
    ranked = np.sort(scores)[::-1]
    passing = ranked >= _chance_score(length) - np.log2(np.arange(len(ranked)) + 1)
    return float(ranked[passing].min(initial=math.inf))


def _coder(search: _Search) -> Coder:
    """For the k-mers whose recurrences propose long periods."""
    k = kmer_length(search.longest, 2**-search.odds.entropy, _CHANCE_RECURRENCES, rounding=round)
    return Coder.of(search.alphabet, int(np.clip(k, *_KMER_LENGTHS)), ambiguous=True)


def _propose(search: _Search, first: int) -> Array:
    from seqpat.repeats import _periods

    last = min(first + _CHUNK, int(search.borders[-1]))
    periods = np.arange(1, _periods.SCANNED + 1)
    bits = np.minimum(0.46 * search.min_score + np.log2(periods), 0.75 * search.min_score)
    triggers = np.where(periods <= search.longest, BIT * np.minimum(bits, 20), 255).astype(np.uint8)
    ends = np.clip(search.borders_around(first, last), first - PADDING, last + PADDING)
    out = np.zeros(_CHUNK + 2 * PADDING + _periods.SCANNED + 1, np.int64)
    scores = search.odds, search.table
    parts = [out[: _periods.scan(search.text, ends, *scores, triggers, out)].copy()]
    if search.longest > _periods.SCANNED:
        latest = np.zeros(1 << search.longest.bit_length() + 2, np.int64)
        coder, longest = _coder(search), search.longest
        count = _periods.look_back(search.text, first, last, *scores, coder, longest, latest, out)
        parts.append(out[:count])
    return np.concatenate(parts)


def _verify(search: _Search, proposals: Array) -> list[tuple[Array, Array]]:
    from seqpat.repeats import _arrays, _fit, _wrap

    room, dtype = search.longest + _wrap.BAND, search.text.dtype
    desk = _wrap.Desk.make(room, search.alphabet.definite, dtype)
    ledger = _fit.Ledger(
        np.zeros(4096, _fit.CALL),
        np.empty(64 * room + (1 << 16), dtype),
        np.zeros(256, _fit.CALL),
        np.zeros(3, np.int64),
        np.empty((3, room), dtype),
        np.zeros(len(search.odds.surprise), np.int64),
    )
    rules, batches = _arrays.Rules(search.longest, search.min_score), []
    while len(proposals):
        borders = search.borders_around(*(proposals[[0, -1]] >> PERIOD_BITS))
        shared = search.text, borders, search.odds, search.table, rules, desk, ledger
        proposals = proposals[_arrays.verify(*shared, proposals[: 1 << 16]) :]
        calls, pool, _ = ledger.counts
        batches.append((ledger.calls[:calls].copy(), ledger.pool[:pool].copy()))
        ledger.counts[:2] = 0
    return batches


def _fitted(
    search: _Search, proposals: Array, threads: int | None
) -> Iterator[tuple[Array, Array]]:
    """Batches of every array that scores enough, each with the pool that holds its units."""
    positions = proposals >> PERIOD_BITS
    cuts = np.flatnonzero(np.diff(positions) > _QUIET) + 1
    cuts = cuts[np.unique(positions[cuts] // (_CHUNK // 4), return_index=True)[1]]
    tasks = [proposals[start:end] for start, end in pairwise([0, *cuts, len(proposals)])]
    for batches in run_tasks(
        _verify, search, tasks, threads=threads, label="fitting arrays", portable=True
    ):
        yield from batches


def _joined(batches: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    calls, pools = zip(*batches, strict=True)
    joined, sizes = np.concatenate(calls), np.array(list(map(len, pools)))
    joined["unit"] += np.repeat(np.cumsum(sizes) - sizes, list(map(len, calls)))
    return joined, np.concatenate(pools)


def _calls(search: _Search, threads: int | None) -> tuple[Array, Array]:
    """A call for each locus, by position, and the pool that holds their units.

    What a losing call covered beside the winners is fitted again, up to their edges.
    """
    from seqpat.repeats._fit import CALL

    firsts = range(PADDING, int(search.borders[-1]) + 1, _CHUNK)
    parts = run_tasks(
        _propose, search, firsts, threads=threads, label="finding periods", portable=True
    )
    proposals = np.sort(np.concatenate(list(parts)))
    nothing = np.zeros(0, CALL), search.text[:0]
    rivals, pool = _joined([nothing, *_fitted(search, proposals, threads)])
    calls = _one_a_locus(search, rivals)

    positions, edges = proposals >> PERIOD_BITS, (calls["start"], calls["end"])
    left = within(positions, rivals["start"], rivals["end"]) & ~within(positions, *edges)
    fenced = replace(search, borders=frozen(np.sort(np.concatenate([search.borders, *edges]))))
    calls, pool = _joined([(calls, pool), *_fitted(fenced, proposals[left], threads)])
    return _one_a_locus(search, calls), pool


def _one_a_locus(search: _Search, calls: Array) -> Array:
    from seqpat.repeats._arrays import mark_multiples, mark_overlapped

    calls, marked = calls[np.argsort(calls["period"], kind="stable")], np.zeros(len(calls), bool)
    mark_multiples(calls, search.odds.entropy, np.zeros(len(search.text), np.int32), marked)
    calls = calls[~marked]
    merit = calls["score"] / calls["period"] ** 0.02  # a near tie goes to the shorter unit
    calls = calls[np.argsort(-merit.round(3), kind="stable")]
    mark_overlapped(calls, np.zeros(len(search.text), bool), marked := marked[: len(calls)])
    calls = calls[~marked]
    return calls[np.lexsort((calls["end"], calls["start"]))]


def _rotated(alphabet: Alphabet, pool: Array, starts: Array, periods: Array, by: Array) -> Array:
    """The text of each unit, begun `by` symbols in."""
    ends = np.cumsum(periods)
    turned = np.arange(periods.sum()) + np.repeat(by - ends + periods, periods)
    codes = pool[np.repeat(starts, periods) + turned % np.repeat(periods, periods)]
    spans = list(pairwise([0, *ends.tolist()]))
    if alphabet.separator:
        return np.array([alphabet.decode(codes[start:end]) for start, end in spans], object)
    text = alphabet.decode(codes)
    return np.array([text[start:end] for start, end in spans], object)


def _motifs(alphabet: Alphabet, pool: Array, starts: Array, periods: Array) -> Array:
    """Each unit's first rotation in the alphabet's order, on either strand."""
    from seqpat.repeats._units import least_rotations

    strands = [(frozen(pool), starts)]
    if alphabet.complement:
        strands.append((alphabet.reverse_complement(pool), len(pool) - starts - periods))
    motifs, turns = [], np.empty(len(starts), np.int64)
    for codes, firsts in strands:
        least_rotations(codes, firsts, periods, turns)
        motifs.append(_rotated(alphabet, codes, firsts, periods, turns))
    return np.asarray(np.min(motifs, axis=0))


def _table(sequences: SequenceSet, search: _Search, calls: Array, pool: Array) -> Regions:
    from seqpat.repeats._units import higher_orders

    units, periods, orders = calls["unit"].copy(), calls["period"].copy(), calls["unit"].copy()
    higher_orders(search.text, calls, np.empty(search.longest + 1, np.int64), orders)
    table = regions_on(
        sequences,
        on_records(sequences, calls["start"] - PADDING, calls["end"] - PADDING),
        period=periods,
        copies=(calls["steps"] / periods).round(1),
        identity=calls["identity"].round(3),
        score=calls["score"].round(1),
        higher_order=orders,
        consensus=_rotated(sequences.alphabet, pool, units, periods, calls["phase"]),
        motif=_motifs(sequences.alphabet, pool, units, periods),
    )
    table = table.with_columns(**line_columns(sequences, table))
    return table.with_aside(type=np.full(len(table), "tandem_repeat", object))
