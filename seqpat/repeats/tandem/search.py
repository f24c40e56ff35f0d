"""`tandem_repeats`: its options, its tasks, its cut-off and its table; and masking."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from seqpat.compute import Client, public_call, run_tasks, split_by_cost
from seqpat.core import DNA, PROTEIN, Alphabet, Array, Content, Regions, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.core.intervals import flags, in_buffer, line_columns, on_records, regions_on, within
from seqpat.core.options import as_share, at_least
from seqpat.dotmatrix.views import PADDING
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike
from seqpat.kmers import Coder, kmer_length
from seqpat.repeats.tandem.log_odds import BIT, LogOdds, log_odds
from seqpat.repeats.tandem.workspace import BAND, CALL, PERIOD_BITS, SCANNED, Calls, Workspace
from seqpat.stats.p_values import q_values

_LONGEST_PERIOD = 1_000_000  # a task's votes take up to 300 bytes for each symbol of it
_CHUNK, _FIT_CHUNK = 1 << 19, 1 << 17  # symbols in a task: hundredths of a second, as a rule
_PROPOSALS_AT_ONCE = 1 << 16  # in one call of a kernel, which Ctrl-C cannot interrupt
_QUIET = 600  # symbols without a proposal, where the work can be cut outside any array
_FALSE_SHARE = 0.05  # of the calls: the usual one in twenty
_CHANCES = 50  # shuffled input has this many calls a symbol, times two to minus the score
_WEAKEST = 24.0  # bits, however many calls there are
_SLACK = 2  # bits below a lone call's cut-off, which falls by so much once there are four calls
_TRIGGER_SHARES, _TRIGGER_BITS = (0.46, 0.75), 20
"""One diagonal holds only a part of an array's score, so a period is proposed at these shares of
the least score, from the shortest period to the longest, and always at so many bits."""
_NEVER = 255  # a trigger that no byte passes
_SHORTER_FIRST = 0.02  # the power of the period that divides a score, to settle near ties
_CHANCE_RECURRENCES = 2**-4.5
"""How often a k-mer recurs by chance within the longest period, and so hides its true copy."""
_KMER_LENGTHS = 2, 32  # the least and the most, however rich or plain the composition


@dataclass(frozen=True, eq=False, repr=False)
class TandemRepeats(Regions):
    """A row for each array. As FASTA it is the sequences, with these arrays in lower case."""

    sequences: SequenceSet = field(kw_only=True)

    formats = (*Regions.formats, "fasta")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, mask_repeats(self.sequences, self) if form == "fasta" else self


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
) -> TandemRepeats:
    """Arrays of adjacent, approximate copies of a unit, one for each locus.

    The columns are `period`, `copies`, `identity` to the consensus, `score` in bits,
    `higher_order`, `consensus` and the canonical `motif`. Unless `min_score` is given, it is set
    so that shuffled input gives next to nothing.

    >>> found = tandem_repeats("GATTC" + "CAG" * 12 + "TTGCA")
    >>> found["start"].tolist(), found["copies"].tolist(), found["motif"].tolist()
    ([5], [12.0], ['AGC'])
    """
    at_least(1, min_period=min_period)
    at_least(0, min_copies=min_copies)
    min_identity = as_share(min_identity=min_identity)
    if min_period > max_period:
        raise OptionError("`min_period` is at most `max_period`")
    if max_period > _LONGEST_PERIOD:
        raise LimitError(f"`max_period` is at most {_LONGEST_PERIOD:,}; for more, find pairs")
    if min_score is not None and not 0 < min_score < math.inf:
        raise OptionError("`min_score` is a number of bits above zero")
    (found,) = as_sets(sequences, alphabet=alphabet)
    trials = max(len(found.codes) * min(len(found.codes) / 4, _CHANCES), 1)  # fewer if it is short
    search = _TandemSearch(
        frozen(np.pad(found.codes, PADDING)),
        frozen(found.offsets + PADDING),
        *log_odds(found, matrix),
        found.alphabet,
        max(1, min(int(max_period), int(found.lengths.max(initial=0)))),
        float(min_score or min(_WEAKEST, math.log2(trials / _FALSE_SHARE) - _SLACK)),
    )
    calls, pool = _calls(search, threads)
    if min_score is None:  # each bit halves the chance of a call
        calls = calls[q_values(np.exp2(-calls["score"]), trials) <= _FALSE_SHARE]
    wanted = (calls["period"] >= min_period) & (calls["identity"] >= min_identity)
    wanted &= (calls["steps"] / calls["period"]).round(1) >= min_copies
    return _table(found, search, calls[wanted], pool)


def _coder(search: _TandemSearch) -> Coder:
    """For the k-mers whose recurrences propose long periods."""
    k = kmer_length(search.longest, 2**-search.model.entropy, _CHANCE_RECURRENCES, rounding=round)
    return Coder.of(search.alphabet, int(np.clip(k, *_KMER_LENGTHS)), ambiguous=True)


def _triggers(search: _TandemSearch) -> Array:
    """The score at which each short period is proposed. A longer one has more chances."""
    periods, (least, most) = np.arange(1, SCANNED + 1), search.min_score * np.array(_TRIGGER_SHARES)
    bits = np.minimum(least + np.log2(periods), min(most, _TRIGGER_BITS))
    return np.where(periods <= search.longest, BIT * bits, _NEVER).astype(np.uint8)


def _propose(search: _TandemSearch, first: int) -> Array:
    from seqpat.repeats.tandem._periods import look_back, scan

    last = min(first + _CHUNK, int(search.borders[-1]))
    ends = np.clip(search.borders_around(first, last), first - PADDING, last + PADDING)
    out = np.zeros(_CHUNK + 2 * PADDING + SCANNED + 1, np.int64)
    text, model, table, longest = search.text, search.model, search.table, search.longest
    parts = [out[: scan(text, ends, model, table, _triggers(search), out)].copy()]
    if longest > SCANNED:
        latest = np.zeros(4 << longest.bit_length(), np.int64)  # at most a quarter is in reach
        count = look_back(text, first, last, model, table, _coder(search), longest, latest, out)
        parts.append(out[:count])
    return np.concatenate(parts)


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
    positions = proposals >> PERIOD_BITS
    firsts = np.flatnonzero(np.diff(positions, prepend=-_QUIET - 1) > _QUIET)
    stretches = np.diff(positions[firsts], append=positions[-1:])
    cuts = [firsts[task.start] for task in split_by_cost(stretches, _FIT_CHUNK)]
    tasks = np.split(proposals, cuts[1:])
    for batches in run_tasks(
        _fit, search, tasks, threads=threads, label="fitting arrays", portable=True
    ):
        yield from batches


def _joined(batches: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    calls, pools = zip(*batches, strict=True)
    joined = np.concatenate(calls)
    joined["unit"] += offsets_of(list(map(len, pools)))[:-1].repeat(list(map(len, calls)))
    return joined, np.concatenate(pools)


def _calls(search: _TandemSearch, threads: int | None) -> tuple[Array, Array]:
    """A call for each locus, by position, and the pool that holds their units.

    What a losing call covered beside the winners is fitted again, up to their edges.
    """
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


def _rotated(alphabet: Alphabet, pool: Array, starts: Array, periods: Array, by: Array) -> Array:
    """The text of each unit, begun `by` symbols in."""
    rows, places = ragged_indices(periods)
    codes = pool[starts[rows] + (places + by[rows]) % periods[rows]]
    spans = list(pairwise(offsets_of(periods).tolist()))
    if alphabet.separator:
        return np.array([alphabet.decode(codes[start:end]) for start, end in spans], object)
    text = alphabet.decode(codes)
    return np.array([text[start:end] for start, end in spans], object)


def _motifs(alphabet: Alphabet, pool: Array, starts: Array, periods: Array) -> Array:
    """Each unit's first rotation in the alphabet's order, on either strand."""
    from seqpat.repeats.tandem._units import least_rotations

    strands = [(frozen(pool), starts)]
    if alphabet.complement:
        strands.append((alphabet.reverse_complement(pool), len(pool) - starts - periods))
    motifs, turns = [], np.empty(len(starts), np.int64)
    for codes, firsts in strands:
        least_rotations(codes, firsts, periods, turns)
        motifs.append(_rotated(alphabet, codes, firsts, periods, turns))
    return np.asarray(np.min(motifs, axis=0))


def _table(
    sequences: SequenceSet, search: _TandemSearch, calls: Array, pool: Array
) -> TandemRepeats:
    from seqpat.repeats.tandem._units import higher_orders

    units, periods = calls["unit"].copy(), calls["period"].copy()
    orders = np.empty(len(calls), np.int64)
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
    columns = {**table.columns, **line_columns(sequences, table)}
    aside = {**table.aside, "type": np.full(len(table), "tandem_repeat", object)}
    return TandemRepeats(columns, aside, sequences=sequences)


def _were_found_in(sequences: SequenceSet, repeats: Regions) -> bool:
    if "record" not in repeats or (repeats["record"] >= len(sequences)).any():
        return False
    lengths = sequences.parent_lengths[repeats["record"]]
    return np.array_equal(lengths, repeats.get("parent_length", lengths))


def mask_repeats(
    sequences: SequenceLike,
    repeats: Regions,
    *,
    hard: bool = False,
    alphabet: Alphabet | str | None = None,
) -> SequenceSet:
    """The sequences with the repeats found in them in lower case, or with `hard` as N or X.

    All other letters stay as they were written, so an earlier mask is kept.
    """
    (found,) = as_sets(sequences, alphabet=alphabet)
    alphabet, codes = found.alphabet, found.codes
    if alphabet not in (DNA, PROTEIN):
        raise DataError(f"only DNA and protein can be masked, not {alphabet.name}; write a table")
    if not _were_found_in(found, repeats):
        raise DataError("these repeats were not found in these sequences; mask each with its own")
    hidden = flags(len(codes), *in_buffer(found, repeats))
    masked = np.frombuffer(found.spelling or alphabet.decode(codes).encode(), np.uint8).copy()
    if hard:
        masked[hidden] = ord(str(alphabet.unknown))
        codes = np.where(hidden, alphabet.known, codes)
    else:
        masked[hidden] = np.frombuffer(masked[hidden].tobytes().lower(), np.uint8)
    return replace(found, codes=codes, spelling=masked.tobytes())
