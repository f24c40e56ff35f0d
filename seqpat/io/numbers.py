"""Numbers as programs and the spreadsheets of any locale write them.

A cell such as 1,234 or 1.234 can be read two ways. The other cells of its column decide, and if
they do not, those of the other columns. What is still unclear is NaN, and `fault_of` says why.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from seqpat.core import Array

MISSING = frozenset(("", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none"))
"""What a cell holds, in any letter case, where there is no value."""

TRUTHS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), "1"),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), "0"),
}
"""As spreadsheets spell them, in any letter case."""

_MINUS_SIGNS = "\u2212\u2013"
_SPACERS = " \xa0\u202f\u2009'\u2019"  # these part thousands, and never decimals
_SIGN = f"[-+{_MINUS_SIGNS}]?"
_DIGITS = re.compile(r"-?\d+(?:\.\d*)?")
_MONEY = (
    r"[A-Z]{0,2}\$|[\xa2-\xa5\u0e3f\u20a0-\u20c0\uffe5]"
    r"|(?<![\d.,])(?:USD|EUR|GBP|CHF|JPY|CNY|INR|SEK|kr\.?|Rs\.?|zł|Kč)(?![\d.,])"
)
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?\s*(?:{_MONEY}|%)?\s*[-+(]?)\s*(?P<digits>[.,]?\d(?:[\d.,\s']*\d)?"
    rf"(?:[eE][-+]?\d+)?)(?P<after>[-)]?\s*(?:{_MONEY}|%)?\s*[-)]?)"
)
"""A number among the signs of a spreadsheet's formats: 12%, -$5, (1.5), 1,5- or 3 EUR."""
_HAS_DRESS = re.compile(r"[^-+\d.,eE\n ']|\d-")
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_OTHER_SCRIPTS = str.maketrans(
    f"{_MINUS_SIGNS}\u2010\u2011\uff0d\uff0b\u066b\uff0e\uff0c\u066c\u2019\u066a\uff05",
    "-----+..,''%%",
    "\u200b\u200e\u200f\u061c",  # marks of direction, which have no width
)
_MEASURED = re.compile(
    r"[<>~\u2264\u2265]=? ?-?[\d.,]+|#\S+[!?]"
    r"|-?[\d.,]+ ?(?:[a-z\xb5\xb0]\S{0,5}|(?:[\xb1\xd7]|\+/-|D[-+]).+)"
)
"""No number, but found among them: a bound, a number with its unit or error, a failed formula."""
_SAMPLE, _LEAST_NUMBERS = 50, 0.2  # cells; fewer numbers are those that any free text may hold


def _grouped(marks: str) -> str:
    """Digits in threes, or before the last three in twos, as in India."""
    return rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|[1-9]\d?(?:[{marks}]\d\d)+[{marks}]\d{{3}}"


def _number(decimal: str, thousands: str) -> str:
    whole = rf"\d+|{_grouped(thousands + _SPACERS)}"
    digits = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return rf"{_SIGN}(?:(?:{digits})(?:[eE]{_SIGN}\d+)?|(?i:inf|infinity))"


def _cells(pattern: str) -> re.Pattern[str]:
    """For whole cells, in a column that has one on each line."""
    return re.compile(f"^(?:{pattern})$", re.MULTILINE)


_WITH_POINT, _WITH_COMMA = _number(".", ","), _number(",", ".")
_ANY_NUMBER = re.compile(f"{_WITH_POINT}|{_WITH_COMMA}")
_THOUSANDS_OR_NOT = {mark: rf"{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}" for mark in ".,"}
_WHOLE = re.compile(rf"(\d{{1,15}}|(?=.{{5,19}}$)(?:{_grouped('.,' + _SPACERS)}))(?:[.,]00?)?")
_PLAIN = {
    ".": str.maketrans(_MINUS_SIGNS, "--", "," + _SPACERS),
    ",": str.maketrans(_MINUS_SIGNS + ",", "--.", "." + _SPACERS),
}


class _Marks(NamedTuple):
    """What some cells show beyond doubt."""

    decimal_point: bool
    decimal_comma: bool
    thousands_point: bool


def _evidence(column: str) -> _Marks:
    def shows(this: str, other: str) -> bool:
        return _cells(f"(?!(?:{other})$){this}").search(column) is not None

    points, commas = "." in column, "," in column
    return _Marks(
        (points or commas) and shows(_WITH_POINT, _WITH_COMMA),
        (points or commas) and shows(_WITH_COMMA, _WITH_POINT),
        points and shows(rf"(?=.*\.){_WITH_COMMA}", _WITH_POINT),
    )


def _as_lines(cells: Iterable[str]) -> str:
    return "\0".join(cells).replace("\n", "?").replace("\0", "\n")


def _undressed(cell: str) -> tuple[str, str]:
    """A cell's number with at most a minus before it, and its unit. Other text stays as it is."""
    if not cell.isascii():
        cell = "".join(str(unicodedata.decimal(c, c)) for c in cell.translate(_OTHER_SCRIPTS))
    if truth := TRUTHS.get(cell.casefold()):
        return truth, "true"
    if found := _DRESSED.fullmatch(cell):
        dress = found["before"] + found["after"]
        if (sign := _SIGNS.get(re.sub(r"[^-+()]", "", dress))) is not None:
            return sign + found["digits"], re.sub(r"[-+()\s]", "", dress)
    return cell, ""


def _in_one_unit(cells: Sequence[str], column: str) -> tuple[Sequence[str], bool]:
    """The bare numbers, and whether they are percentages. Any in another unit become "?"."""
    if not _HAS_DRESS.search(column) and column.isascii():
        return cells, False
    bare = {cell: _undressed(cell) for cell in dict.fromkeys(cells)}
    unit = next((unit for text, unit in bare.values() if unit or is_number(text)), "")
    return [text if own == unit else "?" for text, own in map(bare.__getitem__, cells)], "%" in unit


def _plain_numbers(cells: Sequence[str], column: str) -> Array | None:
    """The numbers, if all are as Python writes them. It would also take 1_2 for twelve."""
    try:
        return None if "_" in column else np.array(cells, float)
    except ValueError:
        return None


def _read(column: str, own: _Marks, table: _Marks, doubt_points: bool) -> Array:
    point, comma, _ = own if any(own) else table
    if own.decimal_comma or (comma and not point):
        # Programs write decimal points in any locale, so it takes proof to drop one.
        mark, number, points_unclear = ",", _WITH_COMMA, not table.thousands_point
    else:
        mark, number, points_unclear = ".", _WITH_POINT, comma or (doubt_points and not point)
    unclear = "." * points_unclear + "," * (point == comma)
    doubts = "".join(f"(?!{_THOUSANDS_OR_NOT[sign]}$)" for sign in unclear)
    sound = _cells(f"(?!{doubts}{number}$).*").sub("nan", column)
    return np.array(sound.translate(_PLAIN[mark]).split("\n"), float)


def to_columns(columns: Sequence[Sequence[str]], *, doubt_points: bool = False) -> list[Array]:
    """The numbers in the columns of one table, or NaN. With `doubt_points`, 1.234 needs proof.

    >>> [found.tolist() for found in to_columns([["1.200,25", "950"], ["1.300", "-1"]])]
    [[1200.25, 950.0], [1300.0, -1.0]]
    """
    texts = list(map(_as_lines, columns))
    plain = list(map(_plain_numbers, columns, texts))
    doubt_points = doubt_points or any(map(_looks_grouped, texts))
    if not (doubt_points and columns) and all(values is not None for values in plain):
        return [values for values in plain if values is not None]
    percentages = [False] * len(columns)
    for k in (k for k, values in enumerate(plain) if values is None):
        cells, percentages[k] = _in_one_unit(columns[k], texts[k])
        texts[k] = _as_lines(cells)
    shown = [
        _evidence(text) if values is None else _Marks(_has_decimals(text), False, False)
        for text, values in zip(texts, plain, strict=True)
    ]
    table = _Marks(*map(any, zip(*shown, strict=True)))
    found = [
        _read(text, own, table, doubt_points)
        if values is None or ("." in text and not own.decimal_point)
        else values
        for text, values, own in zip(texts, plain, shown, strict=True)
    ]
    return [values / 100 if its else values for values, its in zip(found, percentages, strict=True)]


def _looks_grouped(column: str) -> bool:
    """1.200 beside 950: a program that wrote the zeros of decimals would write those of 950.000."""
    if "." not in column or _has_decimals(column):
        return False
    return all(_cells(cell).search(column) for cell in (r".*\.\d\d0", r"[1-9]\d\d?"))


def _has_decimals(plain_column: str) -> bool:
    """The same evidence, from a column of plain numbers in a fraction of the time."""
    sure = _cells(rf"(?!{_THOUSANDS_OR_NOT['.']}$).*\..*")
    return "." in plain_column and sure.search(plain_column) is not None


def to_numbers(cells: Sequence[str]) -> Array:
    """The numbers in a column that stands alone, or NaN."""
    return to_columns([cells])[0]


def to_number(cell: str) -> float:
    """The number in a cell that stands alone, or NaN."""
    return float(cell if _DIGITS.fullmatch(cell) else to_numbers([cell])[0])


def is_number(cell: str) -> bool:
    """Whether a cell is a number in some locale."""
    return _ANY_NUMBER.fullmatch(cell) is not None


def is_amount(cell: str) -> bool:
    """Whether a cell is a number in some locale and format, or a truth value."""
    return cell.isdecimal() or is_number(cell) or is_number(_undressed(cell)[0])


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column is meant to be of numbers, so that any text in it is a slip."""
    sample = [c for c in cells[:: 1 + len(cells) // _SAMPLE] if c.casefold() not in MISSING]
    sample = sample or [cell for cell in cells if cell.casefold() not in MISSING]
    numbers = (cell for cell in sample if is_amount(cell) or _MEASURED.fullmatch(cell))
    return next(islice(numbers, int(_LEAST_NUMBERS * len(sample)), None), None) is not None


def fault_of(cell: str) -> tuple[str, str]:
    """Why a cell gave no number, and the cure."""
    cell = _undressed(cell)[0]
    if re.fullmatch("|".join(_THOUSANDS_OR_NOT.values()), cell):
        readings = f"{re.sub('[.,]', '', cell)} or {cell.replace(',', '.')}"
        cure = "save the table with decimal points and no thousands separators"
        return f"is unclear: it may be {readings}", cure
    if is_number(cell) and not cell[-1].isalpha():  # which rules out infinity
        return "is not a plain number like the others of its column", "write them all one way"
    return "is not a plain number", "mend it"


def is_whole(cell: str) -> bool:
    """Whether a cell can be a position. One with an exponent has probably lost digits."""
    return _WHOLE.fullmatch(cell) is not None


def to_positions(cells: Sequence[str]) -> Array:
    """A column's whole numbers from zero up, or -1."""
    if all(map(str.isdecimal, cells)) and max(map(len, cells), default=0) <= 15:  # they fit a float
        return np.fromiter(map(int, cells), np.int64, len(cells))
    unclear = re.compile(_THOUSANDS_OR_NOT["."])
    has_proof = _evidence(_as_lines(cells)).thousands_point
    matches = (
        _WHOLE.fullmatch(c) if has_proof or not unclear.fullmatch(c) else None for c in cells
    )
    return np.array([int(re.sub(r"\D", "", m[1])) if m else -1 for m in matches], np.int64)
