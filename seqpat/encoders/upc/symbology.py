"""EAN-13 as bits, where 1 is a bar. UPC-A is the case whose first digit is 0.

Guard 101, six digits, 01010, six digits, 101. A digit on the left is spelled in set L or set G,
and the six choices together spell the first digit. The right half uses set R.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np

from seqpat.core import BITS, Array, Content, Sequence, SequenceLike, SequenceSet, Table
from seqpat.distance import distances
from seqpat.encoders.results import Encoded, settings_tag
from seqpat.errors import DataError
from seqpat.io import as_sets

MODULES = 95

_WIDTHS = ("3211", "2221", "2122", "1411", "1132", "1231", "1114", "1312", "1213", "3112")
_L = np.array([np.repeat([0, 1, 0, 1], list(map(int, widths))) for widths in _WIDTHS], np.uint8)
PATTERNS = np.concatenate([_L, 1 - _L[:, ::-1]])
"""Sets L and G. Their complements are set R, and set L as it looks from the other end."""

PARITIES = (
    *("LLLLLL", "LLGLGG", "LLGGLG", "LLGGGL", "LGLLGG"),
    *("LGGLLG", "LGGGLL", "LGLGLG", "LGLGGL", "LGGLGL"),
)
STARTS = np.r_[3:45:7, 50:92:7]  # the first module of each of the twelve digits that are drawn
PLACES = STARTS[:, None] + np.arange(7)
GUARDS = np.setdiff1d(np.arange(MODULES), PLACES)

_GUARD_BITS = BITS.encode("101" + "01010" + "101")
_MOST_GUESSES = 100  # one number in ten passes the check digit, so of more several surely would
_TOO_FEW = "too many of the bits are unknown to tell the number"


def spell(choices: Array) -> Array:
    """The 95 bits for twelve rows of `PATTERNS`, of which the right half is complemented."""
    bits = np.empty(MODULES, np.uint8)
    bits[GUARDS] = _GUARD_BITS
    bits[PLACES] = PATTERNS[choices] ^ (np.arange(12) >= 6)[:, None]
    return bits


def check_digit(digits: str) -> str:
    """The digit that ends a number which begins with these.

    >>> check_digit("03600029145")
    '2'
    """
    return str(-sum(int(d) * (1 if k % 2 else 3) for k, d in enumerate(digits[::-1])) % 10)


def whole_number(number: str) -> str:
    """Twelve digits of UPC-A or thirteen of EAN-13, checked. A `?` stands for the check digit."""
    if not isinstance(number, str):
        raise TypeError("give a barcode's number as text, which keeps its leading zeros")
    digits = re.sub(r"[\s-]", "", number)
    digits += "?" * (len(digits) == 11 and "?" not in digits)
    if not re.fullmatch(r"[0-9]{11,12}[0-9?]", digits):
        raise DataError(f"{number!r} is not the 12 digits of UPC-A or the 13 of EAN-13")
    if digits[-1] not in ("?", check := check_digit(digits[:-1])):
        cure = "check the number"
        if len(digits) == 12:
            cure += f", or write {digits}? if it is an EAN-13 without its check digit"
        raise DataError(f"{number!r} should end in the check digit {check}", cure)
    return (digits[:-1] + check).zfill(13).removeprefix("0")


def upc_bits(number: str) -> Array:
    """The 95 bits of a number."""
    first, *rest = map(int, whole_number(number).zfill(13))
    return spell(np.array(rest) + [10 * (s == "G") for s in PARITIES[first] + "RRRRRR"])


@dataclass(frozen=True, eq=False, repr=False)
class Numbered(Encoded):
    """The base of a barcode that was read, and of one that is drawn."""

    name: str
    digits: str
    """Twelve for UPC-A, and thirteen for EAN-13."""

    formats: ClassVar[tuple[str, ...]] = ("fasta", "tsv")

    @property
    def symbology(self) -> str:
        return "UPC-A" if len(self.digits) == 12 else "EAN-13"

    @property
    def record(self) -> Sequence:
        """The 95 bits in reading order, under a header that holds the digits."""
        description = f"{settings_tag('upc')} digits={self.digits}"
        return Sequence(upc_bits(self.digits), BITS, name=self.name, description=description)

    @property
    def table(self) -> Table:
        return Table({"name": [self.name], "digits": [self.digits], "bits": [str(self.record)]})

    def content(self, form: str) -> Content:
        return self.record


def _groups(rows: Array) -> SequenceSet:
    """Rows of seven bits. An eighth, always 0, lets even a wholly unknown row be compared."""
    codes = np.pad(rows, ((0, 0), (0, 1))).ravel()
    return SequenceSet(codes, 8 * np.arange(len(rows) + 1), BITS, ("",) * len(rows))


_TABLE = _groups(np.concatenate([PATTERNS, 1 - _L]))


def decode_upc(bits: SequenceLike) -> str:
    """The number that 95 bits spell, read from either end.

    Unknown bits are allowed where only one number fits the rest. Wrong bits never are.

    >>> decode_upc(BITS.decode(upc_bits("036000291452")))
    '036000291452'
    """
    (record,) = as_sets(bits, alphabet=BITS)
    if len(codes := record.codes) != MODULES:
        raise DataError(f"a UPC-A or EAN-13 symbol has {MODULES} bits, not {len(codes):,}")
    if (codes[GUARDS] == 1 - _GUARD_BITS).any():
        raise DataError("the bits lack the guards 101, 01010 and 101")
    groups = _groups(np.concatenate([codes[PLACES], codes[::-1][PLACES]]))
    unlike = distances(groups, _TABLE, metric="hamming", threads=1)
    fits = (unlike == 0).reshape(2, 12, 3, 10)
    numbers = {number for direction in fits for number in _numbers(direction)}
    if len(numbers) != 1:
        raise DataError(_TOO_FEW if numbers else "a digit, the parity or the check digit is wrong")
    return numbers.pop().removeprefix("0")


def _numbers(fits: Array) -> Iterator[str]:
    """The valid numbers, given which digits of sets L, G and R fit each place."""
    for first, parity in enumerate(PARITIES):
        allowed = fits[np.arange(12), ["LGR".index(s) for s in parity + "RRRRRR"]]
        if allowed.sum(axis=1).prod() > _MOST_GUESSES:
            raise DataError(_TOO_FEW)
        for rest in product(*map(np.flatnonzero, allowed)):
            number = "".join(map(str, (first, *rest)))
            if check_digit(number[:-1]) == number[-1]:
                yield number
