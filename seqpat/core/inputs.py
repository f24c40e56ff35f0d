"""Turn whatever a Python caller passes into sequence sets over one alphabet."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from seqpat.core.alphabet import DNA, PROTEIN, Alphabet
from seqpat.core.arrays import Array
from seqpat.core.encoding import TEXT, from_letters, from_tokens, named_alphabet, share_alphabet
from seqpat.core.sets import Sequence, SequenceSet
from seqpat.errors import DataError

SequenceLike: TypeAlias = Sequence | SequenceSet | str | bytes | os.PathLike[str] | Iterable[Any]
"""Also Biopython's `Seq` and `SeqRecord`, a list of any of these, or a dict of them by name."""

_PASTED_DNA = re.compile(r"[ACGTUNacgtun]{8,}")
_PASTED_PROTEIN = re.compile(r"(?:[A-Z]{10,} )+[A-Z*]+|[A-Z*]{10,}")


def _is_biopython(value: object) -> bool:
    return any(kind.__module__ in ("Bio.Seq", "Bio.SeqRecord") for kind in type(value).__mro__)


def _is_whole(value: object) -> bool:
    """Whether an item of a list can only be a sequence, and not a token."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes | bytearray) else str(value)


def _typed(text: str, alphabet: Alphabet | str | None) -> str:
    """Without the spaces and line ends of a pasted DNA or protein."""
    if alphabet is None and "." in text and len(text) < 260 and os.path.isfile(text):  # noqa: PTH113 (never raises)
        raise DataError(
            f"{text!r} is a file, not a sequence; read it first, or state `alphabet='text'`"
        )
    if (" " in text or "\n" in text) and alphabet in (None, "dna", "protein", DNA, PROTEIN):
        words = text.split()
        if (
            alphabet
            or _PASTED_DNA.fullmatch("".join(words))
            or _PASTED_PROTEIN.fullmatch(" ".join(words))
        ):
            return "".join(words)
    return text


def _from_biopython(value: Any, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    if not hasattr(value, "annotations"):
        return from_letters([str(value)], [name], alphabet)
    return from_letters(
        [str(value.seq)],
        [value.id],
        alphabet,
        descriptions=(value.description.removeprefix(value.id).strip(),),
        circular=[value.annotations.get("topology") == "circular"],
    )


def _from_whole_numbers(numbers: Array, name: str, alphabet: Alphabet | str | None) -> Sequence:
    """They are symbols by their digits, or codes if the alphabet has no such symbols."""
    if alphabet is not None and alphabet != TEXT:
        alphabet = named_alphabet(alphabet)
        if not any(symbol.isdecimal() for symbol in alphabet.symbols):
            return Sequence(numbers, alphabet, name=name)
    if numbers.min(initial=0) >= 0 and numbers.max(initial=0) < 1 << 16:  # counting spares a sort
        values = np.flatnonzero(present := np.bincount(numbers.astype(np.intp, copy=False)) > 0)
        codes = (present.cumsum() - 1).astype(np.uint16)[numbers]
    else:
        values, codes = np.unique(numbers, return_inverse=True)
    return Sequence(codes, Alphabet(map(str, values.tolist()), unit="values"), name=name)


def _collection(items: list[Any], names: list[str], alphabet: Alphabet | str | None) -> SequenceSet:
    if all(isinstance(item, str | bytes) for item in items):
        return from_letters(list(map(_text, items)), names, alphabet)
    sets = [as_set(item, name, alphabet) for item, name in zip(items, names, strict=True)]
    return SequenceSet.of(record for part in share_alphabet(sets, alphabet) for record in part)


def as_set(
    value: object, name: str, alphabet: Alphabet | str | None, many: bool = False
) -> SequenceSet:
    """One input as a set, over its own alphabet if it has one. `name` is for a nameless one."""
    if isinstance(value, SequenceSet):
        return value
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iu":
        value = _from_whole_numbers(value, name, alphabet)
    if isinstance(value, Sequence):
        return SequenceSet.of([value])
    if isinstance(value, str | bytes | bytearray):
        return from_letters([_typed(_text(value), alphabet)], [name], alphabet)
    if _is_biopython(value):
        return _from_biopython(value, name, alphabet)
    if isinstance(value, Mapping):
        names = tuple(map(str, value))
        return replace(_collection(list(value.values()), list(names), alphabet), names=names)
    if isinstance(value, os.PathLike) or not isinstance(value, Iterable):
        raise TypeError(f"{value!r} is not a sequence; seqpat.read() reads one from a file")
    items = list(value)
    if any(isinstance(item, Sequence) or _is_whole(item) for item in items) or (
        many and all(isinstance(item, str | bytes) for item in items)
    ):
        return _collection(items, [f"{name}{k + 1}" for k in range(len(items))], alphabet)
    return from_tokens([list(map(_text, items))], [name], "values", alphabet)


def gather(
    *inputs: SequenceLike, alphabet: Alphabet | str | None = None, many: bool = False
) -> list[SequenceSet]:
    """The inputs of one call as sets that share an alphabet. Nameless ones become a, b, ...

    A list of strings is one sequence of tokens, or with `many` a sequence for each string.
    """
    sets = [as_set(value, chr(ord("a") + k), alphabet, many) for k, value in enumerate(inputs)]
    return share_alphabet(sets, alphabet)
