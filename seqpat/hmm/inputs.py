"""Bring what a caller passes to a model's alphabet."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, Alphabet, Array, Sequence, SequenceLike, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.core.encoding import TEXT, named_alphabet
from seqpat.core.encoding import cut as split
from seqpat.errors import DataError
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.stream import Stream, cut
from seqpat.io import as_sets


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


@contextmanager
def blaming_the_model(alphabet: Alphabet) -> Iterator[None]:
    """A foreign letter is not cured by `alphabet` when a model has fixed the alphabet."""
    try:
        yield
    except DataError as error:
        problem, _, cure = str(error).rpartition("; ")
        if "`alphabet`" not in cure:
            raise
        raise DataError(f"{problem}; the model is for {alphabet.name} alone") from None


def as_set(value: SequenceLike, alphabet: Alphabet | None = None) -> SequenceSet:
    """The input as a set. Symbols that an open alphabet, such as words, lacks become unknown.

    A list of strings is a sequence for each, unless they are single characters or the alphabet
    is one of words.
    """
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.shape[1:] in ((), (1,)):
        value = _from_numbers(value.ravel(), alphabet)
    value = list(value) if isinstance(value, Iterator) else value
    tokens = alphabet is not None and bool(alphabet.separator)
    if isinstance(value, list | tuple):
        tokens |= all(isinstance(item, str) and len(item) == 1 for item in value)
    if alphabet is None:
        return as_sets(value, many=not tokens)[0]
    if alphabet.unit == "letters":
        with blaming_the_model(alphabet):
            return as_sets(value, alphabet=alphabet, many=not tokens)[0]
    if isinstance(value, Sequence | SequenceSet):
        return _with_strangers(as_sets(value)[0], alphabet)
    try:
        return as_sets(value, alphabet=alphabet, many=not tokens)[0]
    except DataError:
        value = split(value, alphabet.unit) if isinstance(value, str) else value
        return _with_strangers(as_sets(value, alphabet=TEXT, many=not tokens)[0], alphabet)


def _with_strangers(found: SequenceSet, alphabet: Alphabet) -> SequenceSet:
    if found.alphabet.unit == "letters":
        found = as_sets(found, alphabet=TEXT)[0]
    own, definite = found.alphabet.symbols, found.alphabet.definite
    if own[:definite] == alphabet.symbols[: alphabet.definite]:
        return found
    new = found.counts[:definite] * [symbol not in alphabet.index for symbol in own[:definite]]
    if count := int(new.sum()):
        example = own[int(new.argmax())]
        if count == found.counts[:definite].sum():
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
    table = np.array([alphabet.index.get(s, alphabet.known) for s in own], alphabet.dtype)
    return replace(found, codes=frozen(table[found.codes]), alphabet=alphabet, spelling=None)


def training_set(value: SequenceLike, alphabet: Alphabet | str | None) -> SequenceSet:
    """Data to learn from, in the stated alphabet or its own.

    Tosses such as HTTT can pass for DNA, of which H is an ambiguity code that nothing emits.
    """
    found = as_set(value, None if alphabet is None else as_alphabet(alphabet))
    if alphabet is None and found.alphabet == DNA:
        counts = np.bincount(found.codes[: 1 << 16], minlength=len(DNA))
        if not counts[:4].all() and 10 * counts[4 : DNA.known].sum() > counts.sum():
            log.info("taking the letters as text, since too many are not bases")
            return as_sets(found, alphabet=TEXT)[0]
    return found


def stream_of(sequences: SequenceSet, contexts: Contexts) -> Stream:
    return Stream(sequences.codes, sequences.offsets, contexts)


def observed(sequences: SequenceSet) -> int:
    """How many symbols are not missing; an error if there are none to learn from."""
    codes, definite = sequences.codes, sequences.alphabet.definite
    spans = cut(slice(0, len(codes)), 1 << 20)
    if not (count := sum(int(np.count_nonzero(codes[span] < definite)) for span in spans)):
        raise DataError(
            "there is nothing to learn from: every symbol is unknown, or there are none"
        )
    return count
