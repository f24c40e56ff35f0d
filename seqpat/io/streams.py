"""Any other stream of symbols: characters, words, lines or bytes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Literal, TypeAlias

import numpy as np

from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.core.alphabet import Unit
from seqpat.core.arrays import frozen
from seqpat.core.encoding import TEXT, cut, from_tokens, share_alphabet
from seqpat.core.traces import Trace
from seqpat.errors import OptionError

Symbols: TypeAlias = Literal["chars", "words", "lines", "bytes", "events", "code", "prose"]

_BYTES = Alphabet(map(chr, range(256)), unit="bytes")
_PIECE = 1 << 20  # characters; see `_coded`


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, a megabyte or so at a time, each piece without its last line break."""
    start = 0
    while (end := text.find("\n", start + _PIECE)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _coded(text: str, symbols: Unit) -> tuple[Array, Alphabet, Array]:
    """The codes, their alphabet, and how many of them each line has.

    Only one piece at a time is cut into strings, which take ten times the room of the text.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    codes: list[Array] = []
    sizes: list[int] = []
    for piece in _pieces(text):
        lines = piece.split("\n")
        if symbols == "chars":
            tokens: str | list[str] = "\n" * bool(codes) + piece
            sizes += [len(line) + 1 for line in lines]
        else:
            tokens = cut(piece, symbols)
            sizes += map(len, map(str.split, lines)) if symbols == "words" else _filled(lines)
        codes.append(np.fromiter(map(numbers.__getitem__, tokens), np.uint32, len(tokens)))
    alphabet = Alphabet(sorted(numbers), unit=symbols)
    ranks = np.empty(len(alphabet), alphabet.dtype)
    ranks[list(map(numbers.__getitem__, alphabet.symbols))] = np.arange(len(alphabet))
    return frozen(np.concatenate([ranks[part] for part in codes])), alphabet, np.array(sizes)


def _filled(lines: list[str]) -> Iterator[bool]:
    return map(bool, map(str.strip, lines))


def parse_stream(
    text: str, name: str, symbols: Unit, per_line: bool, alphabet: Alphabet | str | None
) -> SequenceSet:
    """One sequence, or one for each line that is not blank, named by the line's number."""
    if not per_line:
        codes, own, sizes = _coded(text.rstrip("\n"), symbols)
        lines = np.repeat(np.arange(1, len(sizes) + 1, dtype=np.uint32), sizes)[: len(codes)]
        found = SequenceSet(
            codes, np.array([0, len(codes)]), own, (name,), traces={name: Trace(lines)}
        )
        return as_stated(found, alphabet)
    if symbols == "lines":
        raise OptionError("`per_line` with `symbols='lines'` would leave one symbol a sequence")
    filled = {str(k): line for k, line in enumerate(text.split("\n"), 1) if line.strip()}
    rows = [cut(line, symbols) for line in filled.values()]
    return from_tokens(rows, list(filled), symbols, alphabet)


def as_stated(found: SequenceSet, alphabet: Alphabet | str | None) -> SequenceSet:
    return found if alphabet in (None, TEXT) else share_alphabet([found], alphabet)[0]


def parse_bytes(data: bytes, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """One sequence over all 256 bytes, each shown as the character of its number."""
    found = SequenceSet(np.frombuffer(data, np.uint8), np.array([0, len(data)]), _BYTES, (name,))
    return as_stated(found, alphabet)
