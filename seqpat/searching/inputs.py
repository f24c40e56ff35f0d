"""The queries and the batches of the database, and which side, if any, is to be translated."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Alphabet, SequenceLike, SequenceSet
from seqpat.core.encoding import fits, infer_alphabet, named_alphabet, recode, share_alphabet
from seqpat.core.spelling import PIECE
from seqpat.io import read_batches
from seqpat.io.files import PathLike
from seqpat.io.inputs import as_own_set

_SURELY_DNA, _LIKELY_DNA = 50, 20
"""Fewer letters could be a peptide, unless there are the second number of just the four bases."""


class Inputs(NamedTuple):
    queries: SequenceSet
    first: SequenceSet
    """The database's first batch."""
    rest: Iterable[SequenceSet]

    @property
    def translated(self) -> str | None:
        """The side that is DNA, if the other is protein: `a` for the queries, or `b`."""
        if self.queries.alphabet == self.first.alphabet:
            return None
        return "a" if self.queries.alphabet == DNA else "b"

    @property
    def batches(self) -> Iterator[SequenceSet]:
        alphabet = self.first.alphabet
        return chain([self.first], (recode(b.without_gaps(), alphabet) for b in self.rest))


def _stated(alphabet: Alphabet | str | None) -> Alphabet | None:
    return None if alphabet in (None, "text") else named_alphabet(alphabet or "")


def database_alphabet(alphabet: Alphabet | str | None) -> Alphabet | str | None:
    """That to read the database in. Queries that are stated to be DNA may meet proteins."""
    return None if _stated(alphabet) == DNA else alphabet


def batches_of(path: PathLike, alphabet: Alphabet | str | None) -> Iterator[SequenceSet]:
    """A database's file, for queries of this stated alphabet."""
    return read_batches(path, alphabet=database_alphabet(alphabet))


def _fit_dna(sequences: SequenceSet) -> bool:
    return all(fits(piece, DNA) for piece in sequences.letter_pieces())


def _plainly_dna(sequences: SequenceSet) -> bool:
    """Whether no one would take them for proteins, whichever of the two they were read as."""
    if sequences.alphabet == DNA and len(sequences.codes) >= _SURELY_DNA:
        return True
    if sequences.alphabet not in (DNA, PROTEIN):
        return False
    letters = sequences.letters(0, PIECE).upper().replace(b"U", b"T")
    if set(letters) == set(b"ACGT"):
        return len(letters) >= _LIKELY_DNA and _fit_dna(sequences)
    likely = len(letters) >= _SURELY_DNA and infer_alphabet(letters) == DNA
    return likely and (set(letters) > set(b"ACGT") or b"N" * 50 in letters) and _fit_dna(sequences)


def _paired(
    queries: SequenceSet, first: SequenceSet, alphabet: Alphabet | str | None
) -> list[SequenceSet]:
    """Over one alphabet, unless one side is protein and the other plainly DNA."""
    stated = _stated(alphabet)
    if stated in (DNA, PROTEIN):
        queries = recode(queries, stated or DNA)
    if stated in (None, PROTEIN) and queries.alphabet == PROTEIN and _plainly_dna(first):
        return [queries, recode(first, DNA)]
    if stated in (None, DNA) and queries.alphabet == DNA and first.alphabet == PROTEIN:
        if stated is None and not _plainly_dna(queries):
            log.info("the queries are taken as peptides; pass `alphabet='dna'` to translate them")
        elif not _fit_dna(first):
            return [queries, first]
    return share_alphabet([queries, first], alphabet)


def read_inputs(
    queries: SequenceLike, database: SequenceLike, alphabet: Alphabet | str | None
) -> Inputs:
    """Only the database's first batch is read yet. Gaps are dropped."""
    if isinstance(database, os.PathLike):
        database = batches_of(database, alphabet)
    rest: Iterable[SequenceSet] = ()
    if isinstance(database, Iterator):
        items, head = database, list(islice(database, 1))
        in_batches = head and isinstance(head[0], SequenceSet)
        database, rest = (head[0], items) if in_batches else (chain(head, items), ())
    asked = as_own_set(queries, "a", alphabet)
    asked, first = _paired(asked, as_own_set(database, "b", database_alphabet(alphabet)), alphabet)
    return Inputs(asked.without_gaps(), first.without_gaps(), rest)
