"""Dispersed and inverted repeats: from the user's options to a table of pairs."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from seqpat.compute import Client, log, public_call
from seqpat.core import (
    Alphabet,
    Array,
    Matches,
    Regions,
    Scoring,
    SequenceLike,
    SequenceSet,
    Strand,
)
from seqpat.core.intervals import flags, in_buffer, matches_on, on_records
from seqpat.core.lines import line_columns
from seqpat.core.tables import strand_column
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike, default_matrix
from seqpat.repeats.families import number_families
from seqpat.repeats.tandem import tandem_repeats

if TYPE_CHECKING:
    from seqpat.repeats.seeds import PairSearch

MANY_COPIES = 8
"""Tandem arrays of so many copies start no approximate pair: each copy would pair with each."""

_STRANDS = {"forward": (False,), "reverse": (True,), "both": (False, True)}


@public_call
def repeat_pairs(
    sequences: SequenceLike,
    *,
    min_length: int | None = None,
    min_identity: float | None = None,
    max_gap: int | None = None,
    strand: Strand = "both",
    matrix: MatrixLike | None = None,
    exact: bool = False,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Matches:
    """Pairs of similar stretches, within and between the records, each pair once.

    With `min_identity=1` they are all the maximal exact pairs. Below that they are aligned, and
    numbered by `family`. `max_gap` keeps those at most so far apart on one record: with
    `strand="reverse"`, hairpins and palindromes. The score counts identical symbols.

    >>> found = repeat_pairs("GATTACACCGATTACAT", min_length=7, min_identity=1)
    >>> found["a_start"].tolist(), found["b_start"].tolist()
    ([0], [9])
    """
    (found,) = as_sets(sequences, alphabet=alphabet)
    limits = min_length, min_identity, max_gap
    search = settle(found, *limits, strand, matrix, exact=exact, seed=seed, threads=threads)
    announce(search)
    return all_pairs(search)


def settle(
    sequences: SequenceSet,
    min_length: int | None = None,
    min_identity: float | None = None,
    max_gap: int | None = None,
    strand: Strand = "both",
    matrix: MatrixLike | None = None,
    *,
    exact: bool = False,
    seed: int = 0,
    threads: int | None = None,
    tandem: Regions | None = None,
) -> "PairSearch":
    """Check the options of `repeat_pairs` and choose the rest. `tandem` spares finding those."""
    from seqpat.repeats.seeds import PairSearch, chance_of

    alphabet = sequences.alphabet
    if (min_length is not None and min_length < 1) or (max_gap is not None and max_gap < 0):
        raise OptionError("`min_length` is at least 1, and `max_gap` at least 0")
    if min_identity is not None and not 0 < min_identity <= 1:
        raise OptionError(f"`min_identity` is a share up to 1, such as 0.9, not {min_identity:g}")
    if strand not in _STRANDS:
        raise OptionError(f"`strand` is both, forward or reverse, not {strand!r}")
    if strand == "reverse" and not alphabet.complement:
        raise DataError(f"{alphabet.name} has no reverse strand; leave out `strand`")
    reverses = _STRANDS[strand if alphabet.complement else "forward"]
    scoring, masked, chance = Scoring(alphabet), None, chance_of(sequences)
    if min_identity != 1:
        scoring = _scoring(alphabet, chance, matrix)
        if tandem is None:
            tandem = tandem_repeats(sequences, threads=threads)
        arrays = in_buffer(sequences, tandem[tandem["copies"] >= MANY_COPIES])
        masked = flags(len(sequences.codes), *arrays)
    usual = round(0.6 + 0.4 * chance, 1) if scoring.matrix is None else 0.2
    limits = min_length and int(min_length), min_identity or usual, max_gap and int(max_gap)
    return PairSearch(sequences, masked, reverses, scoring, *limits, exact, seed, threads)


def describe(search: "PairSearch") -> str:
    """The settings, as messages state them."""
    limits = f"at least {search.min_length:,} long and {100 * search.min_identity:g}% identical"
    return limits + "; sampled, so some may be missing" * search.sampled


def announce(search: "PairSearch") -> None:
    if search.stated_length is None or search.min_identity < 1:
        log.info("pairs are %s%s", describe(search), " (`exact` tries all)" * search.sampled)


def _scoring(alphabet: Alphabet, chance: float, matrix: MatrixLike | None) -> Scoring:
    """Without a matrix, an alignment breaks even halfway between chance and identity."""
    from seqpat.alignment import ScoringOptions, choose_scoring

    if matrix is not None or default_matrix(alphabet):
        return choose_scoring(alphabet, ScoringOptions(matrix=matrix))
    cost = round(2 * (1 + chance) / (1 - chance))
    return Scoring(alphabet, match=2, mismatch=-cost, gap_open=2 * cost + 1, gap_extend=cost - 1)


def _joined(batches: Iterable[Array]) -> Array:
    from seqpat.repeats.seeds import NO_PAIRS, in_order, require_room

    held, count = [NO_PAIRS], 0
    for rows in batches:
        require_room(count := count + len(rows))
        held.append(rows)
    rows = in_order(np.concatenate(held))
    return np.asarray(rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)])


def all_pairs(search: "PairSearch") -> Matches:
    return _table(search, _joined(search.batches()))


def tables_of(search: "PairSearch") -> Iterator[Matches]:
    """The pairs in one or more batches. Exact ones stream, so there may be any number of them."""
    if search.min_identity < 1 or search.max_gap is not None:
        yield all_pairs(search)
    else:
        yield _table(search, _joined([]))
        yield from (_table(search, rows) for rows in search.batches() if len(rows))


def _table(search: "PairSearch", rows: Array) -> Matches:
    sequences = search.sequences
    a_start, a_end, b_start, b_end, same, columns, reverse = rows.T
    extra = {"identity": (same / columns).round(4)}
    if search.min_identity < 1:
        extra["family"] = number_families(rows[:, 0:4:2], rows[:, 1:4:2])
    if search.sampled:
        extra["sampled"] = np.ones(len(rows), np.int8)
    table = matches_on(
        *(sequences, on_records(sequences, a_start, a_end)),
        *(sequences, on_records(sequences, b_start, b_end)),
        strand=strand_column(reverse),
        score=same,
        **extra,
    )
    table = table.with_columns(**line_columns(sequences, table, "a_", "b_"))
    return table.with_aside(identical=same, columns=columns)
