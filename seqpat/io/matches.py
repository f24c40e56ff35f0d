"""Matches from PAF, BLAST's tabular output, BEDPE or seqpat's own tables."""

import numpy as np

from seqpat.core import Array, Matches
from seqpat.core.tables import strand_column
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.numbers import is_whole
from seqpat.io.regions import interval_rows, own_table
from seqpat.io.sheets import Sheet


def _has(cells: list[str], count: int, whole: tuple[int, ...]) -> bool:
    return len(cells) >= count and all(is_whole(cells[k]) for k in whole)


def _is_paf(cells: list[str]) -> bool:
    return _has(cells, 12, (1, 2, 3, 6, 7, 8)) and cells[4] in ("+", "-", "*")


def _is_blast(cells: list[str]) -> bool:
    return _has(cells, 12, (3, 4, 5, 6, 7, 8, 9))


def _is_bedpe(cells: list[str]) -> bool:
    return _has(cells, 6, (1, 2, 4, 5))


def _checked(sheet: Sheet, columns: dict[str, Array], **aside: Array) -> Matches:
    for side in "ab":
        start, end = columns[f"{side}_start"], columns[f"{side}_end"]
        sheet.require((start >= 0) & (start <= end), "a start is not after its end")
    sheet.require(np.isin(columns["strand"], ["+", "-"]), "a strand is + or -")
    return Matches(columns | {"strand": columns["strand"].astype("U1")}, aside)


def _paf(sheet: Sheet) -> Matches:
    """The query is A. Rows for queries that did not map are left out."""
    sheet = sheet.select([k for k, strand in enumerate(sheet.column(4)) if strand != "*"])
    identical, length = sheet.positions(9), np.maximum(sheet.positions(10), 1)
    columns = {"strand": sheet.text(4), "score": identical, "identity": identical / length}
    for side, name in (("a", 0), ("b", 5)):
        columns[f"{side}_name"] = sheet.text(name)
        columns[f"{side}_start"] = sheet.positions(name + 2)
        columns[f"{side}_end"] = sheet.positions(name + 3)
    return _checked(
        sheet, columns, a_parent_length=sheet.positions(1), b_parent_length=sheet.positions(6)
    )


def _blast(sheet: Sheet) -> Matches:
    """The query is A. A side on the reverse strand has its end before its start."""
    columns, reverse = {}, np.zeros(len(sheet.rows), bool)
    for side, name, first in (("a", 0, 6), ("b", 1, 8)):
        start, end = sheet.positions(first), sheet.positions(first + 1)
        columns[f"{side}_name"] = sheet.text(name)
        columns[f"{side}_start"] = np.minimum(start, end) - 1
        columns[f"{side}_end"] = np.maximum(start, end)
        reverse ^= start > end
    percentages, bits = sheet.numbers(2, 11, missing=True)
    columns |= {"score": bits, "identity": percentages / 100}
    return _checked(sheet, columns | {"strand": strand_column(reverse)})


def _bedpe(sheet: Sheet) -> Matches:
    columns = {
        key: sheet.text(k) if key.endswith("name") else sheet.positions(k)
        for k, key in enumerate(Matches.leading[:6])
    }
    reverse = (sheet.text(8) == "-") != (sheet.text(9) == "-")
    (score,) = sheet.numbers(7, missing=True)
    return _checked(sheet, columns | {"strand": strand_column(reverse), "score": score})


def read_matches(path: PathLike) -> Matches:
    """The pairs of intervals in a file, with `identity` where it has one."""
    with naming(path):
        text = read_text(path)
        if own := own_table(text, Matches.leading):
            return _checked(*own)
        formats = {_is_paf: _paf, _is_blast: _blast, _is_bedpe: _bedpe}
        what = "PAF, BLAST's 12 columns, BEDPE or a seqpat table"
        sheet = interval_rows(text, lambda c: c[4:5] == ["*"] or any(f(c) for f in formats), what)
        first = sheet.rows[0] if sheet.rows else []
        return next((parse for fits, parse in formats.items() if fits(first)), _paf)(sheet)
