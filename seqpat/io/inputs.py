"""Whatever a caller passes, as the values that the library works on. Every public call starts here.

A `Path` is read, and a `str` is always the sequence itself.
"""

import os
from dataclasses import replace

from seqpat.core import Alphabet, Sequence, SequenceLike, SequenceSet, gather
from seqpat.core.encoding import share_alphabet
from seqpat.core.inputs import as_set
from seqpat.errors import DataError
from seqpat.io.reader import read


def _loaded(value: SequenceLike, alphabet: Alphabet | str | None) -> SequenceLike:
    return read(value, alphabet=alphabet) if isinstance(value, os.PathLike) else value


def as_sets(
    *inputs: SequenceLike, alphabet: Alphabet | str | None = None, many: bool = False
) -> list[SequenceSet]:
    """The inputs of one call as sets that share an alphabet. Nameless ones become a, b, ...

    A list of strings is one sequence of tokens, or with `many` a sequence for each string.
    """
    return gather(*(_loaded(value, alphabet) for value in inputs), alphabet=alphabet, many=many)


def sequences(values: SequenceLike, *, alphabet: Alphabet | str | None = None) -> SequenceSet:
    """A set from a list of strings, token lists or records, or from a dict of them by name.

    >>> sequences({"x": "ACGT", "y": "GATTACA"}).lengths.tolist()
    [4, 7]
    """
    return share_alphabet(
        [as_set(_loaded(values, alphabet), "sequence", alphabet, many=True)], alphabet
    )[0]


def sequence(
    value: SequenceLike,
    *,
    name: str | None = None,
    alphabet: Alphabet | str | None = None,
    circular: bool | None = None,
) -> Sequence:
    """One sequence from text, bytes, a list of tokens or a Biopython record.

    >>> sequence("GATTACA", name="x")
    Sequence('x', dna, length 7)
    """
    (found,) = share_alphabet([as_set(_loaded(value, alphabet), "sequence", alphabet)], alphabet)
    if len(found) != 1:
        raise DataError(f"one sequence is needed, not {len(found)}; pick it by position or name")
    record = found[0]
    circular = record.circular if circular is None else circular
    return replace(record, name=record.name if name is None else name, circular=circular)
