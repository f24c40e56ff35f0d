"""How letters were written where their codes do not tell: in lower case, or as U for T.

A letter is its code's symbol with some bits flipped, and few patterns of flips occur. Each takes
one bit for each letter, so a soft-masked genome is an eighth larger than its codes.

>>> from seqpat import DNA
>>> Spelling.of(b"ACgu", DNA)[1:4].applied(b"CGT")
b'Cgu'
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from seqpat.core.alphabet import Alphabet
from seqpat.core.arrays import Array

CASE = ord("a") ^ ord("A")
PIECE = 1 << 18
"""So many letters stay in the cache between passes, and a copy of them weighs nothing."""
_SHORT = 1 << 14  # letters that take as long to unpack as a span takes to handle


def joined_spans(values: Array, spans: list[slice]) -> Array:
    """Read-only, and quicker than `concatenate` for many."""
    return np.frombuffer(b"".join(map(values.data.__getitem__, spans)), values.dtype)


@dataclass(frozen=True, eq=False)
class Spelling:
    """For each pattern of flips, the letters that have it."""

    marks: Mapping[int, Array]
    """Packed bits, of which those from `start` to `end` count."""
    start: int
    end: int

    @staticmethod
    def of(letters: bytes, alphabet: Alphabet) -> "Spelling | None":
        """None if all the letters are the alphabet's own symbols."""
        speller = Speller()
        for start in range(0, len(letters), PIECE):
            speller.add(letters[start : start + PIECE], alphabet)
        return speller.spelling()

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, span: slice) -> "Spelling":
        start, end, _ = span.indices(len(self))
        start, end = self.start + start, self.start + max(start, end)
        marks = {flip: bits[start // 8 : (end + 7) // 8] for flip, bits in self.marks.items()}
        return Spelling(marks, start % 8, start % 8 + end - start)

    def flags(self, flip: int) -> Array:
        """A byte for each letter, which is 1 if it has this pattern."""
        return np.unpackbits(self.marks[flip])[self.start : self.end]

    def at(self, places: Array) -> "Spelling":
        """That of the letters at these positions."""
        bytes_, shifts = np.divmod(places + self.start, 8)
        masks = np.uint8(128) >> shifts.astype(np.uint8)
        marks = {flip: np.packbits(bits[bytes_] & masks) for flip, bits in self.marks.items()}
        return Spelling(marks, 0, len(places))

    def rearranged(self, change: Callable[[Array], Array]) -> "Spelling":
        """After a change that was made to the codes."""
        marks, size = {}, 0
        for flip in self.marks:
            flags = change(self.flags(flip))
            marks[flip], size = np.packbits(flags), len(flags)
        return Spelling(marks, 0, size)

    def picked(self, spans: list[slice]) -> "Spelling | None":
        """That of these spans, end to end. Many short ones are quicker to cut from the flags."""
        if len(spans) * _SHORT > len(self):
            return self.rearranged(partial(joined_spans, spans=spans))
        speller = Speller()
        for part in map(self.__getitem__, spans):
            speller.join(part, len(part))
        return speller.spelling()

    def applied(self, symbols: bytes) -> bytes:
        """The letters as they were written, from the symbols of their codes."""
        letters = np.frombuffer(symbols, np.uint8)
        for flip in self.marks:
            letters = letters ^ self.flags(flip) * np.uint8(flip)
        return letters.tobytes()


@lru_cache(maxsize=16)
def _flips(alphabet: Alphabet) -> tuple[bytes, int, list[tuple[int, bytes]]]:
    """Each letter's flips; the least letter in another case; and those with each other pattern."""
    aliases = {a: s for a, s in alphabet.aliases.items() if len(a) == 1 and a.isascii()}
    flips = bytes(byte ^ ord(aliases.get(chr(byte), chr(byte))) for byte in range(256))
    others = sorted({flip & ~CASE for flip in flips} - {0})
    members = [(f, bytes(b for b in range(128) if flips[b] & ~CASE == f)) for f in others]
    return flips, next((b for b in range(128) if flips[b] == CASE), 128), members


class Speller:
    """Builds a spelling from its pieces."""

    def __init__(self) -> None:
        self._marks: dict[int, bytearray] = {}
        self._size = 0

    def extend(self, size: int, flags: Mapping[int, Array]) -> None:
        """So many more letters, with flags for the patterns that they have."""
        whole, lead = divmod(self._size, 8)
        for flip, marked in flags.items():
            bits = self._marks.setdefault(flip, bytearray())
            packed = np.packbits(np.concatenate([np.zeros(lead, marked.dtype), marked]))
            if len(bits) > whole:
                packed[0] |= bits.pop()
            bits += bytes(whole - len(bits))
            bits += packed.data
        self._size += size

    def add(self, letters: bytes, alphabet: Alphabet) -> None:
        table, least, others = _flips(alphabet)
        found = [flip for flip, members in others if any(map(letters.__contains__, members))]
        flags = {}
        if found or np.frombuffer(letters, np.uint8).max(initial=0) >= least:
            flips = np.frombuffer(letters.translate(table), np.uint8)
            flags = {flip: (flips | CASE) == flip | CASE for flip in found}
            flags |= {CASE: lower} if (lower := flips & CASE).any() else {}
        self.extend(len(letters), flags)

    def join(self, spelling: Spelling | None, size: int) -> None:
        """So many more letters, with their spelling if they have one."""
        if spelling is None:
            self._size += size
            return
        for start in range(0, size, PIECE):
            piece = spelling[start : start + PIECE]
            self.extend(len(piece), {flip: piece.flags(flip) for flip in piece.marks})

    def spelling(self) -> Spelling | None:
        """The whole, after which nothing can be added."""
        for bits in self._marks.values():
            bits += bytes((self._size + 7) // 8 - len(bits))
        marks = {flip: np.frombuffer(bits, np.uint8) for flip, bits in self._marks.items()}
        return Spelling(marks, 0, self._size) if marks else None
