"""What one position of a pattern accepts, as one integer.

Bit `code % 32` is set for each code that it accepts. In an alphabet of more than 32 symbols a
position accepts one code or all of them, and the bits from 32 up hold that one code plus one.
So filters can work on 32 classes whatever the alphabet.
"""

from functools import cache

import numpy as np

from seqpat.core import Alphabet, Array

CLASSES = 32  # a bit for each symbol of a protein, in a table that one shuffle can read
EVERY_CLASS = (1 << CLASSES) - 1


def only(symbol: str, alphabet: Alphabet) -> int:
    """The position that accepts one symbol, or nothing if the alphabet lacks it."""
    if alphabet.unit == "events" and symbol not in alphabet.index:
        from seqpat.core.templates import template_meant

        symbol = template_meant(symbol, alphabet.symbols)
    if (code := alphabet.index.get(symbol)) is None:
        return 0
    return 1 << code % CLASSES | (code + 1 << CLASSES if len(alphabet) > CLASSES else 0)


def anything(alphabet: Alphabet) -> int:
    """The wildcard, which accepts all but a gap."""
    if len(alphabet) > CLASSES:
        return EVERY_CLASS
    return (1 << len(alphabet) - (alphabet.gap is not None)) - 1


@cache
def meanings(alphabet: Alphabet) -> dict[str, set[str]]:
    """The symbols that each one but the gap may stand for."""
    symbols = [symbol for symbol in alphabet.symbols if symbol != alphabet.gap]
    found = {symbol: set(alphabet.ambiguity.get(symbol) or [symbol]) for symbol in symbols}
    if alphabet.unknown is not None:
        found[alphabet.unknown] = set().union(*(found[s] for s in symbols[:-1]))
    return found


def one_of(letters: str, alphabet: Alphabet, *, excluded: bool = False) -> int:
    """These letters, or all others. An ambiguous symbol is accepted if all its meanings are."""
    table = meanings(alphabet)
    named = set().union(*(table[alphabet.symbols[alphabet.index[letter]]] for letter in letters))
    fitting = (s for s, own in table.items() if (not own & named if excluded else own <= named))
    return sum(only(symbol, alphabet) for symbol in fitting)


def complement(position: int, alphabet: Alphabet) -> int:
    codes = alphabet.complement_codes.tolist()
    if sole := position >> CLASSES:
        return only(alphabet.symbols[codes[sole - 1]], alphabet)
    if position == EVERY_CLASS:
        return position
    return sum(1 << other for code, other in enumerate(codes) if position >> code & 1)


def accepts(positions: Array, codes: Array) -> Array:
    """Whether each position accepts the code beside it."""
    sole = positions >> CLASSES
    in_class = (positions >> (codes & CLASSES - 1) & 1).astype(bool)
    return np.asarray(in_class & ((sole == 0) | (sole - 1 == codes)))


def classes(positions: Array) -> Array:
    """A row for each position, with 1 for each class that it accepts."""
    raw = positions.astype("<u4").view(np.uint8)
    return np.unpackbits(raw, bitorder="little").reshape(*positions.shape, CLASSES)
