"""What the readers of matches share."""

from dataclasses import replace

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.tables import strand_column
from seqpat.io.numbers import is_whole
from seqpat.io.sheets import Sheet


def has(cells: list[str], count: int, whole: tuple[int, ...]) -> bool:
    """Whether a row has so many cells, with positions in these."""
    return len(cells) >= count and all(is_whole(cells[k]) for k in whole)


def identities(sheet: Sheet, column: int) -> Array:
    """None reaches 1,000, so a comma or a point in one is always the decimal mark."""
    plain = sheet
    if sheet.delimiter == ";" or "," in "".join(sheet.column(column)):
        rows = [[cell.replace(",", ".") for cell in row] for row in sheet.rows]
        plain = replace(sheet, rows=rows, delimiter="\t")
    (values,) = plain.numbers(column, missing=True)
    sheet.require(~(values > 100), "an identity is at most 100%")
    return values


def as_shares(values: Array) -> Array:
    """Programs give shares or percentages, and none reports matches of just 1%."""
    return (values / 100).round(8) if (values > 1).any() else values


def counted_from_one(sheet: Sheet, **sides: tuple[int, int, int]) -> dict[str, Array]:
    """From the columns of each side's name, first and last symbol, which may run backwards."""
    columns, reverse = {}, np.zeros(len(sheet.rows), bool)
    for side, (name, *ends) in sides.items():
        first, last = map(sheet.positions, ends)
        sheet.require(np.minimum(first, last) > 0, "positions count from 1")
        columns[f"{side}_name"] = sheet.text(name)
        columns[f"{side}_start"] = np.minimum(first, last) - 1
        columns[f"{side}_end"] = np.maximum(first, last)
        reverse ^= first > last
    return columns | {"strand": strand_column(reverse)}


def checked(sheet: Sheet, columns: dict[str, Array], /, **aside: Array) -> Matches:
    for side in "ab":
        start, end = columns[f"{side}_start"], columns[f"{side}_end"]
        sheet.require((start >= 0) & (start <= end), "a start is not after its end")
        length = aside.get(f"{side}_parent_length", end)
        sheet.require(end <= length, "a match ends within its record's length")
    sheet.require(np.isin(columns["strand"], ["+", "-"]), "a strand is + or -")
    return Matches(columns | {"strand": columns["strand"].astype("U1")}, aside)
