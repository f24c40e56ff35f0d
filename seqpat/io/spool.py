"""Letters that come piece by piece, and whose alphabet is known only after the last.

While they may be DNA they are kept as its codes, so a genome is never held a second time as text.
"""

from collections.abc import Sequence as Rows
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np

from seqpat.compute import require_memory
from seqpat.core.alphabet import DNA, Alphabet, SymbolError
from seqpat.core.arrays import Array, frozen
from seqpat.core.encoding import TEXT, count_classes, from_text, likely_alphabet, named_alphabet
from seqpat.core.sets import SequenceSet
from seqpat.core.spelling import CASE, Speller

_OTHER = 255
_ROOM = 1.15  # bytes for a base and its case
_COPIES = 3  # of other letters, at the peak of encoding them


@cache
def _base_pairs() -> Array:
    codes = np.full(256, _OTHER, np.uint16)
    codes[list(b"ACGTNacgtn")] = DNA.encode("ACGTNacgtn")
    return (codes[:, None] << 8 | codes).ravel()


def base_codes(text: str) -> Array | None:
    """The codes of nothing but A, C, G, T and N: two at a look, and without the GIL."""
    if not text.isascii() or text[:64].strip("ACGTNacgtn"):
        return None
    pairs = np.frombuffer((text + "A" * (len(text) % 2)).encode(), np.uint16)
    codes = _base_pairs().take(pairs, mode="wrap").view(np.uint8)[: len(text)]
    return None if codes.max(initial=0) == _OTHER else codes


class Spool:
    """`expected` is about how many letters will come, if that is known."""

    def __init__(self, expected: int = 0) -> None:
        self._expected, self._size = expected, 0
        self._codes, self._speller = np.empty(0, np.uint8), Speller()
        self._classes = np.array(count_classes(b""))
        self._text: BytesIO | None = None

    def add(self, text: str, bases: Array | None = None) -> None:
        """`bases` are the text's `base_codes`, if they are at hand."""
        letters = text.encode()
        if self._text is None and bases is not None:
            values = np.frombuffer(letters, np.uint8)
            has_lower = values.max(initial=0) >= ord("a")
            self._speller.extend(len(text), {CASE: values >= ord("a")} if has_lower else {})
            self._classes[0] += len(text)
            self._append(bases)
        elif self._text is None:
            try:
                self._append(DNA.encode(letters))
            except SymbolError:
                self._as_text().write(letters)
            else:
                self._speller.add(letters, DNA)
                self._classes += count_classes(letters)
        else:
            require_memory(_COPIES * self._text.tell(), "reading it", "split it")
            self._text.write(letters)

    def _append(self, codes: Array) -> None:
        if (end := self._size + len(codes)) > len(self._codes):
            room = max(self._expected, end + end // 32)
            require_memory(_ROOM * room, "reading it", "read a part of it, as FILE:NAME")
            if self._size:
                self._codes.resize(room, refcheck=False)
            else:
                self._codes = np.empty(room, np.uint8)
        self._codes[self._size : end], self._size = codes, end

    def _dna(self, offsets: Array, names: Rows[str], **fields: Any) -> SequenceSet:
        self._codes.resize(self._size, refcheck=False)
        codes, spelling = frozen(self._codes), self._speller.spelling()
        return SequenceSet(codes, offsets, DNA, tuple(names), spelling=spelling, **fields)

    def _as_text(self) -> BytesIO:
        if self._text is None:
            self._text = BytesIO()
            self._text.writelines(self._dna(np.array([0, self._size]), [""]).letter_pieces())
            self._codes = np.empty(0, np.uint8)
        return self._text

    def finish(
        self, offsets: Array, names: Rows[str], alphabet: Alphabet | str | None, **fields: Any
    ) -> SequenceSet:
        """The set, in the stated alphabet or the one that all the letters suggest."""
        if self._text is None and alphabet != TEXT:
            classes = self._classes.tolist()
            if (likely_alphabet(classes) if alphabet is None else named_alphabet(alphabet)) == DNA:
                return self._dna(offsets, names, **fields)
        letters = self._as_text().getvalue()
        return from_text(letters, offsets, names, alphabet, or_text=False, **fields)
