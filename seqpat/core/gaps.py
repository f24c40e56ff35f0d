"""A gap for the alphabets that have none, so that their alignments can be shown and written."""

from itertools import chain, count
from string import punctuation

from seqpat.core.alphabet import NAMED, Alphabet

WITH_GAPS = "+gaps"
"""What follows the name of such an alphabet."""


def _remade(alphabet: Alphabet, symbols: tuple[str, ...], name: str, gap: str | None) -> Alphabet:
    state = alphabet.__getstate__()
    state.update(symbols=symbols, name=name, gap=gap)
    return Alphabet(**state)


def with_gap(alphabet: Alphabet) -> Alphabet:
    """The same codes, and a last one for the gap: `-`, unless that is a symbol already.

    >>> with_gap(Alphabet("HT")).gap, with_gap(Alphabet("+-")).gap
    ('-', '~')
    """
    if alphabet.gap is not None:
        return alphabet
    marks = chain("-~_.", punctuation.replace(">", "").replace(";", ""), map(chr, count(0x2010)))
    gap = next(mark for mark in marks if mark not in alphabet.index)
    return _remade(alphabet, alphabet.symbols, alphabet.name + WITH_GAPS, gap)


def without_gap(alphabet: Alphabet) -> Alphabet:
    """The one that `with_gap` was given."""
    name = alphabet.name.removesuffix(WITH_GAPS)
    if name == alphabet.name:
        return alphabet
    plain = _remade(alphabet, alphabet.symbols[:-1], name, None)
    return NAMED[name] if NAMED.get(name) == plain else plain
