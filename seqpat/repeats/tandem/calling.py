"""From linear records to one call a locus: the tasks that propose and fit, and the choice.

Tasks are cut at places that a record sets by itself, so its calls do not depend on its neighbours.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqpat.compute import run_tasks
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.core.intervals import within
from seqpat.dotmatrix.views import PADDING
from seqpat.io.matrices import MatrixLike
from seqpat.kmers import Coder, kmer_length
from seqpat.repeats.tandem.fundamental import fundamental_proposals
from seqpat.repeats.tandem.log_odds import BIT, LogOdds, backgrounds, log_odds
from seqpat.repeats.tandem.workspace import BAND, CALL, PERIOD_BITS, SCANNED, Calls, Workspace

_CHUNK, _FIT_CHUNK = 1 << 19, 1 << 17  # symbols in a task: hundredths of a second, as a rule
_PROPOSALS_AT_ONCE = 1 << 16  # in one call of a kernel, which Ctrl-C cannot interrupt
_QUIET = 600  # symbols without a proposal, where the work can be cut outside any array
_TRIGGER_SHARES, _TRIGGER_BITS = (0.46, 0.75), 20
"""One diagonal holds only a part of an array's score, so a period is proposed at these shares of
the least score, from the shortest period to the longest, and always at so many bits."""
_NEVER = 255  # a trigger that no byte passes
_SHORTER_FIRST = 0.02  # the power of the period that divides a score, to settle near ties
_CHANCE_RECURRENCES = 2**-4.5
"""How often a k-mer recurs by chance within the longest period, and so hides its true copy."""
_KMER_LENGTHS = 2, 32  # the least and the most, however rich or plain the composition
_REFITTED = 2 / 3  # of a multiple, for its fundamental to replace it: its last unit may be chance


class Limits(NamedTuple):
    """What a search is asked for."""

    longest: int
    min_score: float
    matrix: MatrixLike | None
    threads: int | None


@dataclass(frozen=True, eq=False)
class _TandemSearch:
    text: Array
    """The codes with padding on both sides. All positions count from its start."""
    borders: Array
    model: LogOdds
    table: Array | None
    alphabet: Alphabet
    longest: int
    min_score: float

    def borders_around(self, first: int, last: int) -> Array:
        """Those of the records that hold these positions."""
        low, high = np.searchsorted(self.borders, (first, last), side="right")
        return self.borders[max(low - 1, 0) : high + 1]

    def records_at(self, positions: Array) -> Array:
        return np.asarray(np.searchsorted(self.borders[1:-1], positions, side="right"))


def find_calls(sequences: SequenceSet, limits: Limits, periods: Array) -> tuple[Array, Array]:
    """A call for each locus, in order along the set's buffer, and the pool that holds their units.

    `periods` has the longest one to propose in each record.
    """
    batches = []
    for records, shares in backgrounds(sequences):
        part = sequences if len(records) == len(sequences) else sequences.select(records)
        search = _TandemSearch(
            frozen(np.pad(part.codes, PADDING)),
            frozen(part.offsets + PADDING),
            *log_odds(sequences.alphabet, shares, limits.matrix),
            sequences.alphabet,
            limits.longest,
            limits.min_score,
        )
        calls, pool = _calls(search, periods[records], limits.threads)
        shifts = (sequences.offsets[records] - search.borders[:-1])[
            search.records_at(calls["start"])
        ]
        for key in ("start", "end", "anchor"):
            calls[key] += shifts
        batches.append((calls, pool))
    calls, pool = _joined(sequences.codes, batches)
    return calls[np.lexsort((calls["end"], calls["start"]))], pool


def _calls(search: _TandemSearch, periods: Array, threads: int | None) -> tuple[Array, Array]:
    """What a losing call covered beside the winners is fitted again, up to their edges."""
    proposals = _proposals(search, threads)
    most = periods[search.records_at(proposals >> PERIOD_BITS)]
    proposals = proposals[proposals & (1 << PERIOD_BITS) - 1 <= most]
    rivals, pool = _joined(search.text, _fitted(search, proposals, threads))
    calls = _one_a_locus(search, rivals)

    positions, edges = proposals >> PERIOD_BITS, (calls["start"], calls["end"])
    left = within(positions, rivals["start"], rivals["end"]) & ~within(positions, *edges)
    fenced = replace(search, borders=frozen(np.sort(np.concatenate([search.borders, *edges]))))
    calls, pool = _joined(pool, [(calls, pool), *_fitted(fenced, proposals[left], threads)])
    return _at_fundamentals(search, _one_a_locus(search, calls), pool, threads)


def _at_fundamentals(
    search: _TandemSearch, calls: Array, pool: Array, threads: int | None
) -> tuple[Array, Array]:
    """The calls, with each whose words recur at another distance fitted again at that one."""
    records = search.records_at(calls["start"])
    owners, proposals = fundamental_proposals(
        search.text, calls, records, search.model, search.longest
    )
    if not len(proposals):
        return calls, pool
    given = replace(search, model=search.model._replace(least_identity=-np.inf, period_given=True))
    batches = _fitted(given, np.sort(proposals), threads)
    count, (calls, pool) = len(calls), _joined(pool, [(calls, pool), *batches])
    refits, kept = calls[count:], np.ones(len(calls), bool)
    for row in np.unique(owners).tolist():
        positions = np.arange(calls["start"][row], calls["end"][row])
        near = refits[(refits["start"] <= positions[-1]) & (refits["end"] > positions[0])]
        kept[row] = within(positions, near["start"], near["end"]).mean() < _REFITTED
    return _one_a_locus(search, calls[kept]), pool


def _coder(search: _TandemSearch) -> Coder:
    """For the k-mers whose recurrences propose long periods."""
    k = kmer_length(search.longest, 2**-search.model.entropy, _CHANCE_RECURRENCES, rounding=round)
    return Coder.of(search.alphabet, int(np.clip(k, *_KMER_LENGTHS)), ambiguous=True)


def _triggers(search: _TandemSearch) -> Array:
    """The score at which each short period is proposed. A longer one has more chances."""
    periods, (least, most) = np.arange(1, SCANNED + 1), search.min_score * np.array(_TRIGGER_SHARES)
    bits = np.minimum(least + np.log2(periods), min(most, _TRIGGER_BITS))
    return np.where(periods <= search.longest, BIT * bits, _NEVER).astype(np.uint8)


def _propose(search: _TandemSearch, task: tuple[int, int]) -> Array:
    from seqpat.repeats.tandem._periods import look_back, scan

    (first, last), longest = task, search.longest
    given = search.text, search.borders_around(first, last - 1), *task, search.model, search.table
    out = np.zeros(last - first + 2 * PADDING + SCANNED + 1, np.int64)
    parts = [out[: scan(*given, _triggers(search), out)].copy()]
    if longest > SCANNED:
        latest = np.zeros(4 << longest.bit_length(), np.int64)  # at most a quarter is in reach
        parts.append(out[: look_back(*given, _coder(search), longest, latest, out)])
    return np.concatenate(parts)


def _proposals(search: _TandemSearch, threads: int | None) -> Array:
    """In order. A long record is cut into chunks from its own start, and short ones share one."""
    records, chunks = ragged_indices(-(-np.diff(search.borders) // _CHUNK))
    firsts = search.borders[records] + chunks * _CHUNK
    firsts = firsts[np.diff(firsts // _CHUNK, prepend=-1) > 0]
    tasks = list(pairwise([*firsts.tolist(), int(search.borders[-1])]))
    parts = run_tasks(
        _propose, search, tasks, threads=threads, label="finding periods", portable=True
    )
    return np.sort(np.concatenate([firsts[:0], *parts]))


def _fit(search: _TandemSearch, proposals: Array) -> list[tuple[Array, Array]]:
    from seqpat.repeats.tandem._loci import fit_proposals

    room, dtype = search.longest + BAND, search.text.dtype
    work = Workspace.empty(room, search.alphabet.definite, dtype)
    calls, batches = Calls.empty(room, len(search.alphabet), dtype), []
    while len(proposals):
        borders = search.borders_around(*(proposals[[0, -1]] >> PERIOD_BITS))
        given = search.text, borders, search.model, search.table, work, calls
        some = proposals[:_PROPOSALS_AT_ONCE]
        proposals = proposals[fit_proposals(*given, some, search.longest, search.min_score) :]
        batches.append(calls.take())
    return batches


def _fitted(
    search: _TandemSearch, proposals: Array, threads: int | None
) -> Iterator[tuple[Array, Array]]:
    """Batches of every array that scores enough, each with the pool that holds its units."""
    if not len(proposals):
        return
    positions = proposals >> PERIOD_BITS
    origins = search.borders[search.records_at(positions)]
    quiet = (np.diff(positions, prepend=0) > _QUIET) | (np.diff(origins, prepend=0) > 0)
    firsts = np.flatnonzero(quiet)
    chunks = origins[firsts] // _FIT_CHUNK + (positions - origins)[firsts] // _FIT_CHUNK
    tasks = np.split(proposals, firsts[1:][np.diff(chunks) > 0])
    for batches in run_tasks(
        _fit, search, tasks, threads=threads, label="fitting arrays", portable=True
    ):
        yield from batches


def _joined(codes: Array, batches: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """One batch of them all, whose pool is of the type of `codes`."""
    calls, pools = zip((np.zeros(0, CALL), codes[:0]), *batches, strict=True)
    joined = np.concatenate(calls)
    joined["unit"] += offsets_of(list(map(len, pools)))[:-1].repeat(list(map(len, calls)))
    return joined, np.concatenate(pools)


def _one_a_locus(search: _TandemSearch, calls: Array) -> Array:
    from seqpat.repeats.tandem._loci import mark_multiples, mark_overlapped

    calls, marked = calls[np.argsort(calls["period"], kind="stable")], np.zeros(len(calls), bool)
    mark_multiples(calls, search.model.entropy, np.zeros(len(search.text), np.int32), marked)
    calls = calls[~marked]
    merit = calls["score"] / calls["period"] ** _SHORTER_FIRST
    calls = calls[np.argsort(-merit.round(3), kind="stable")]
    mark_overlapped(calls, np.zeros(len(search.text), bool), marked := marked[: len(calls)])
    calls = calls[~marked]
    return calls[np.lexsort((calls["end"], calls["start"]))]
