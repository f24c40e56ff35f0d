"""Bring what a caller passes to a model's alphabet."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, Alphabet, Array, Sequence, SequenceLike, SequenceSet, gather
from seqpat.core.alphabet import frozen
from seqpat.core.encoding import TEXT, cut, named_alphabet, recode
from seqpat.errors import DataError
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.stream import Stream


def as_alphabet(value: Alphabet | str | Iterable[object]) -> Alphabet:
    """An alphabet from its name or its symbols. A, C, G and T are DNA, with its N and its cases."""
    if isinstance(value, Alphabet):
        return value
    alphabet = named_alphabet(value) if isinstance(value, str) else Alphabet(map(str, value))
    return DNA if alphabet.symbols == DNA.symbols[:4] else alphabet


def _from_numbers(numbers: Array, alphabet: Alphabet | None) -> Sequence:
    """Whole numbers are symbols by their digits, or codes if the alphabet has no such symbols."""
    if alphabet is not None and not any(symbol.isdecimal() for symbol in alphabet.symbols):
        return Sequence(numbers, alphabet)
    low = int(numbers.min(initial=0))
    if low >= 0 and numbers.max(initial=0) < 1 << 16:
        values = np.flatnonzero(present := np.bincount(numbers.astype(np.intp, copy=False)) > 0)
        codes = (present.cumsum() - 1).astype(np.uint16)[numbers]
    else:
        values, codes = np.unique(numbers, return_inverse=True)
    return Sequence(codes, Alphabet(map(str, values.tolist()), unit="values"))


def as_set(value: SequenceLike, alphabet: Alphabet | None = None) -> SequenceSet:
    """The input as a set. Symbols that an open alphabet, such as words, lacks become unknown.

    A list of strings is a sequence for each, unless they are single characters or the alphabet
    is one of words.
    """
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.shape[1:] in ((), (1,)):
        value = _from_numbers(value.ravel(), alphabet)
    tokens = alphabet is not None and bool(alphabet.separator)
    if isinstance(value, list | tuple):
        tokens |= all(isinstance(item, str) and len(item) == 1 for item in value)
    if alphabet is None or alphabet.unit == "letters":
        return gather(value, alphabet=alphabet, many=not tokens)[0]
    if not isinstance(value, Sequence | SequenceSet):
        try:
            return gather(value, alphabet=alphabet, many=not tokens)[0]
        except DataError:
            value = _as_text(value, alphabet, many=not tokens)
    found = gather(value)[0]
    return found if found.alphabet == alphabet else _with_strangers(found, alphabet)


def _as_text(value: SequenceLike, alphabet: Alphabet, many: bool) -> SequenceSet:
    if isinstance(value, str) and alphabet.separator:
        value = cut(value, alphabet.unit)
    return gather(value, alphabet=TEXT, many=many)[0]


def _with_strangers(found: SequenceSet, alphabet: Alphabet) -> SequenceSet:
    if found.alphabet.unit == "letters":
        found = gather(found, alphabet=TEXT)[0]
    own = found.alphabet.symbols
    strange = np.array([symbol not in alphabet.index for symbol in own], bool)
    if not strange.any():
        return recode(found, alphabet)
    if count := int(found.counts[strange].sum()):
        example = own[int(np.argmax(found.counts * strange))]
        if count == len(found.codes):
            raise DataError(
                f"the model knows none of these symbols, such as {example!r}; "
                f"its own are {alphabet.unit} such as {alphabet.symbols[0]!r}"
            )
        log.info(
            f"{count:,} symbols, such as %r, are new to the model and count as missing", example
        )
    if alphabet.unknown is None:
        fields = alphabet.__getstate__()
        fields["unknown"] = "?" * (1 + max(map(len, alphabet.symbols)))
        alphabet = Alphabet(**fields)
    table = alphabet.encode([s if s in alphabet.index else alphabet.unknown or "" for s in own])
    return replace(found, codes=frozen(table[found.codes]), alphabet=alphabet, spelling=None)


def stream_of(sequences: SequenceSet, contexts: Contexts) -> Stream:
    return Stream(sequences.codes, sequences.offsets, contexts)


def observed(sequences: SequenceSet) -> int:
    """How many symbols are not missing; an error if there are none to learn from."""
    if not (count := int(sequences.counts[: sequences.alphabet.definite].sum())):
        raise DataError(
            "there is nothing to learn from: every symbol is unknown, or there are none"
        )
    return count
