"""Dispersed and inverted repeats: from the user's options to a table of pairs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from seqpat.alignment.passages import Passages, Rule, are_texts
from seqpat.compute import Client, log, public_call
from seqpat.core import (
    Alphabet,
    Array,
    Content,
    Matches,
    Regions,
    Result,
    Scoring,
    SequenceLike,
    SequenceSet,
    Strand,
)
from seqpat.core.intervals import flags, in_buffer, line_columns, matches_on, on_records
from seqpat.core.options import as_share, at_least, refuse
from seqpat.core.tables import strand_column
from seqpat.errors import OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike, default_matrix
from seqpat.repeats.circles import cut_at_origins
from seqpat.repeats.copies import passages_in
from seqpat.repeats.pairs.rows import NO_PAIRS, distinct, require_room
from seqpat.repeats.tandem.search import tandem_repeats

if TYPE_CHECKING:
    from seqpat.repeats.pairs.seeding import PairSearch

_MANY_COPIES = 8  # in such an array only the middle one starts pairs, or each would pair with each
_SHORTEST_UNIT = 20  # that could hold a window; a shorter one would only part its array
_ALIKE, _ALIKE_WITH_MATRIX = 0.6, 0.2
"""The default identity: so far from chance to certainty (70% in DNA), and the twilight zone."""


@dataclass(frozen=True, eq=False, repr=False)
class PairBatches(Result):
    """Pairs yet to be found. Iterating gives them as `Matches`, in one or more batches."""

    search: "PairSearch"

    formats = Matches.formats

    def __repr__(self) -> str:
        return f"PairBatches({self.search})"

    def __iter__(self) -> Iterator[Matches]:
        from seqpat.repeats.pairs.origins import exact_batches

        search = self.search
        if search.min_identity < 1 or search.max_gap is not None:  # families and order need all
            yield self.whole()
        else:
            yield _table(search, NO_PAIRS)
            yield from (_table(search, rows) for rows in exact_batches(search) if len(rows))

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return ((form, batch) for batch in self for form in formats)

    def whole(self) -> Matches:
        """All the pairs in one table."""
        from seqpat.repeats.pairs.origins import approximate_rows, exact_batches

        search = self.search
        if search.min_identity < 1:
            return _table(search, approximate_rows(search))
        held, count = [NO_PAIRS], 0
        for rows in exact_batches(search):
            require_room(count := count + len(rows))
            held.append(rows)
        rows = np.concatenate(held)
        return _table(search, rows if search.max_gap is None else distinct(rows))


@dataclass(frozen=True, eq=False, repr=False)
class _PassageBatch(Result):
    """Stands in for `PairBatches`. Passages are never too many to hold."""

    passages: Passages

    formats = Passages.formats

    def __iter__(self) -> Iterator[Matches]:
        yield self.passages

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return self.passages.contents(formats)

    def whole(self) -> Matches:
        return self.passages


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
    In code and prose they are `Passages`: each copy with its best source, its lines and its text.

    >>> found = repeat_pairs("GATTACACCGATTACAT", min_length=7, min_identity=1)
    >>> found["a_start"].tolist(), found["b_start"].tolist()
    ([0], [9])
    """
    return pair_batches(
        sequences, min_length=min_length, min_identity=min_identity, max_gap=max_gap, strand=strand,
        matrix=matrix, exact=exact, alphabet=alphabet, seed=seed, threads=threads,
    ).whole()  # fmt: skip


@public_call
def pair_batches(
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
) -> PairBatches | _PassageBatch:
    """`repeat_pairs` for more exact pairs than fit in memory: loop over it, or `seqpat.write` it.

    >>> sum(map(len, pair_batches("GATTACACCGATTACAT", min_length=7, min_identity=1)))
    1
    """
    at_least(1, min_length=min_length)
    at_least(0, max_gap=max_gap)
    if min_identity is not None and not (min_identity := as_share(min_identity=min_identity)):
        raise OptionError("`min_identity` is above 0, such as 0.9")
    (found,) = as_sets(sequences, alphabet=alphabet)
    if are_texts(found):
        refuse("has no use in code and prose", max_gap=max_gap, matrix=matrix, exact=exact)
        found.alphabet.strands(strand)
        log.info("passages are %s", rule := Rule.of(found, min_length, min_identity))
        return _PassageBatch(passages_in(found, rule, threads))
    limits = min_length and int(min_length), min_identity, max_gap and int(max_gap)
    search = pair_search(found, *limits, strand, matrix, exact=exact, seed=seed, threads=threads)
    if min_length is None or search.min_identity < 1:
        log.info("pairs are %s%s", search, " (`exact=True` tries all)" * search.sampled)
    return PairBatches(search)


def pair_search(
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
    """Choose what the options of `repeat_pairs` leave open. `tandem` spares finding the arrays."""
    from seqpat.repeats.pairs.seeding import PairSearch, identity_chance

    alphabet, reverses = sequences.alphabet, sequences.alphabet.strands(strand)
    scoring, masked, chance = Scoring(alphabet), None, identity_chance(sequences)
    if min_identity != 1:
        scoring = _scoring(alphabet, chance, matrix)
        if tandem is None:
            tandem = tandem_repeats(sequences, threads=threads)
        masked = _masked(sequences, tandem[tandem["copies"] >= _MANY_COPIES])
    if min_identity is None:
        usual = round(_ALIKE + (1 - _ALIKE) * chance, 1)
        min_identity = (
            usual if scoring.matrix is None or alphabet.complement else _ALIKE_WITH_MATRIX
        )
    limits = min_length, min_identity, max_gap
    search = PairSearch(sequences, sequences, masked, reverses, scoring, *limits, seed, threads)
    return search if exact or min_identity == 1 else search.affordable()


def _masked(sequences: SequenceSet, arrays: Regions) -> Array:
    """Whether each symbol lies in one of these arrays, but for a unit in its middle."""
    (starts, ends), size = in_buffer(sequences, arrays), len(sequences.codes)
    periods = arrays["period"] * (arrays["period"] >= _SHORTEST_UNIT)
    records = sequences.records_at(starts)
    middles = (starts + ends - periods) // 2
    middles -= sequences.lengths[records] * (middles >= sequences.offsets[records + 1])
    units = flags(size, *cut_at_origins(sequences, middles, middles + periods))
    return np.asarray(flags(size, *cut_at_origins(sequences, starts, ends)) & ~units)


def _scoring(alphabet: Alphabet, chance: float, matrix: MatrixLike | None) -> Scoring:
    """Without a matrix, an alignment breaks even halfway between chance and identity."""
    from seqpat.alignment import ScoringOptions, choose_scoring

    if matrix is not None or default_matrix(alphabet):
        return choose_scoring(alphabet, ScoringOptions(matrix=matrix))
    cost = round(2 * (1 + chance) / (1 - chance))
    return Scoring(alphabet, match=2, mismatch=-cost, gap_open=2 * cost + 1, gap_extend=cost - 1)


def _table(search: "PairSearch", rows: Array) -> Matches:
    sequences = search.sequences
    a_start, a_end, b_start, b_end, same, columns, reverse, *families = rows.T
    extra = {"identity": (same / columns).round(4)}
    if search.min_identity < 1:
        extra["family"] = families[0]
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
