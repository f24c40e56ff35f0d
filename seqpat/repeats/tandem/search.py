"""`tandem_repeats`: its options, its cut-off and its table; and masking."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from seqpat.compute import Client, public_call
from seqpat.core import DNA, PROTEIN, Alphabet, Array, Content, Regions, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen, offsets_of, ragged_indices
from seqpat.core.circles import rotated
from seqpat.core.intervals import flags, in_buffer, line_columns, on_records, regions_on
from seqpat.core.levels import are_levels
from seqpat.core.options import as_share, at_least, refuse
from seqpat.core.spelling import Spelling
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike
from seqpat.kmers.circles import least_rotations
from seqpat.repeats.circles import cut_at_origins, moved_round
from seqpat.repeats.tandem.calling import Limits, find_calls
from seqpat.repeats.tandem.cuts import cuts_between_arrays
from seqpat.stats.p_values import q_values

_LONGEST_PERIOD = 1_000_000  # a task's votes take up to 300 bytes for each symbol of it
_FALSE_SHARE = 0.05  # of the calls: the usual one in twenty
_CHANCES = 50  # shuffled input has this many calls a symbol, times two to minus the score
_FALSE_CALLS, _FALSE_A_SYMBOL = 0.2, 3e-6
"""The chance calls to allow however many true ones there are; weaker calls take long to fit."""


@dataclass(frozen=True, eq=False, repr=False)
class TandemRepeats(Regions):
    """A row for each array. As FASTA it is the sequences, with these arrays in lower case."""

    sequences: SequenceSet = field(kw_only=True)

    formats = (*Regions.formats, "fasta")

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, mask_repeats(self.sequences, self) if form == "fasta" else self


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
    so that shuffled input gives next to nothing. For measurements the rows are cycles, with a
    `strength`, a `p_value`, whether they are `steady`, and their `duration`.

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
    if are_levels(found.alphabet):
        from seqpat.repeats.cycles import level_cycles

        unfit = {"matrix": matrix, "min_identity": min_identity > 0}
        refuse("is for symbols; pass `levels=0` to have them", **unfit)
        cycles = level_cycles(found, min_score)
        wanted = (cycles["period"] >= min_period) & (cycles["period"] <= max_period)
        return _repeats(found, cycles[wanted & (cycles["copies"] >= min_copies)])
    trials = max(len(found.codes) * min(len(found.codes) / 4, _CHANCES), 1)  # fewer if it is short
    weakest = math.log2(trials / (_FALSE_CALLS + _FALSE_A_SYMBOL * len(found.codes)))
    limits = Limits(int(max_period), float(min_score or weakest), matrix, threads)
    lines, cuts = found, np.zeros(len(found), np.int64)
    if found.circular.any():
        lines = rotated(found, cuts := cuts_between_arrays(found, limits))
    calls, pool = find_calls(lines, limits, lines.lengths)
    if min_score is None:  # each bit halves the chance of a call
        calls = calls[q_values(np.exp2(-calls["score"]), trials) <= _FALSE_SHARE]
    wanted = (calls["period"] >= min_period) & (calls["identity"] >= min_identity)
    wanted &= (calls["steps"] / calls["period"]).round(1) >= min_copies
    calls = calls[wanted]
    orders = _higher_orders(lines, calls, limits.longest)
    calls = _on_circles(found, calls, cuts)
    order = np.lexsort((calls["end"], calls["start"]))
    return _table(found, calls[order], orders[order], pool)


def _higher_orders(sequences: SequenceSet, calls: Array, longest: int) -> Array:
    from seqpat.repeats.tandem._units import higher_orders

    orders = np.empty(len(calls), np.int64)
    higher_orders(sequences.codes, calls, np.empty(longest + 1, np.int64), orders)
    return orders


def _on_circles(sequences: SequenceSet, calls: Array, cuts: Array) -> Array:
    """The calls of records begun at these cuts. A flawless whole circle starts at its origin."""
    calls, records = calls.copy(), sequences.records_at(calls["start"])
    lengths = sequences.lengths[records]
    endless = (calls["end"] - calls["start"] == lengths) & (calls["identity"] == 1)
    endless &= lengths % calls["period"] == 0
    calls["phase"] -= cuts[records] * endless
    moved = moved_round(sequences, calls["start"], calls["end"], cuts)
    calls["start"], calls["end"] = np.where(endless, (calls["start"], calls["end"]), moved)
    return calls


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
    strands = [(frozen(pool), starts)]
    if alphabet.complement:
        strands.append((alphabet.reverse_complement(pool), len(pool) - starts - periods))
    motifs = []
    for codes, firsts in strands:
        turns = least_rotations(codes, firsts, periods)
        motifs.append(_rotated(alphabet, codes, firsts, periods, turns))
    return np.asarray(np.min(motifs, axis=0))


def _table(sequences: SequenceSet, calls: Array, orders: Array, pool: Array) -> TandemRepeats:
    units, periods = calls["unit"].copy(), calls["period"].copy()
    table = regions_on(
        sequences,
        on_records(sequences, calls["start"], calls["end"]),
        period=periods,
        copies=(calls["steps"] / periods).round(1),
        identity=calls["identity"].round(3),
        score=calls["score"].round(1),
        higher_order=orders,
        consensus=_rotated(sequences.alphabet, pool, units, periods, calls["phase"]),
        motif=_motifs(sequences.alphabet, pool, units, periods),
    )
    return _repeats(sequences, table)


def _repeats(sequences: SequenceSet, table: Regions) -> TandemRepeats:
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
    hidden = flags(len(codes), *cut_at_origins(found, *in_buffer(found, repeats)))
    masked = np.frombuffer(found.letters(), np.uint8).copy()
    if hard:
        masked[hidden] = ord(str(alphabet.unknown))
        codes = np.where(hidden, alphabet.known, codes)
    else:
        masked[hidden] = np.frombuffer(masked[hidden].tobytes().lower(), np.uint8)
    return replace(found, codes=codes, spelling=Spelling.of(masked.tobytes(), alphabet))
