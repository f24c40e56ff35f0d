"""Matches from PAF, BLAST's tabular output, BEDPE or seqpat's own tables."""

import numpy as np

from seqpat.core import Matches
from seqpat.core.tables import strand_column
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.numbers import Rows, headless_rows, is_whole, own_table


def _has(cells: list[str], count: int, whole: tuple[int, ...]) -> bool:
    return len(cells) >= count and all(is_whole(cells[k]) for k in whole)


def _is_paf(cells: list[str]) -> bool:
    return _has(cells, 12, (1, 2, 3, 6, 7, 8)) and cells[4] in ("+", "-", "*")


def _is_blast(cells: list[str]) -> bool:
    return _has(cells, 12, (3, 4, 5, 6, 7, 8, 9))


def _is_bedpe(cells: list[str]) -> bool:
    return _has(cells, 6, (1, 2, 4, 5))


def _checked(rows: Rows, columns: dict[str, np.ndarray], **aside: np.ndarray) -> Matches:
    for side in "ab":
        start, end = columns[f"{side}_start"], columns[f"{side}_end"]
        rows.require((start >= 0) & (start <= end), "a start is not after its end")
    rows.require(np.isin(columns["strand"], ["+", "-"]), "a strand is + or -")
    return Matches(columns | {"strand": columns["strand"].astype("U1")}, aside)


def _paf(rows: Rows) -> Matches:
    """The query is A. Rows for queries that did not map are left out."""
    mapped = [k for k, row in enumerate(rows.cells) if row[4:5] != ["*"]]
    rows = Rows([rows.cells[k] for k in mapped], [rows.lines[k] for k in mapped])
    columns = {"strand": rows.text(4), "score": rows.whole(9)}
    columns["identity"] = rows.whole(9) / np.maximum(rows.whole(10), 1)
    for side, name in (("a", 0), ("b", 5)):
        columns[f"{side}_name"] = rows.text(name)
        columns[f"{side}_start"], columns[f"{side}_end"] = (
            rows.whole(name + 2),
            rows.whole(name + 3),
        )
    return _checked(rows, columns, a_parent_length=rows.whole(1), b_parent_length=rows.whole(6))


def _blast(rows: Rows) -> Matches:
    """The query is A. A side on the reverse strand has its end before its start."""
    columns, reverse = {}, np.zeros(len(rows.cells), bool)
    for side, name, first in (("a", 0, 6), ("b", 1, 8)):
        start, end = rows.whole(first), rows.whole(first + 1)
        columns[f"{side}_name"] = rows.text(name)
        columns[f"{side}_start"] = np.minimum(start, end) - 1
        columns[f"{side}_end"] = np.maximum(start, end)
        reverse ^= start > end
    columns |= {"score": rows.numbers(11), "identity": rows.numbers(2) / 100}
    return _checked(rows, columns | {"strand": strand_column(reverse)})


def _bedpe(rows: Rows) -> Matches:
    columns = {
        key: rows.text(k) if key.endswith("name") else rows.whole(k)
        for k, key in enumerate(Matches.leading[:6])
    }
    reverse = (rows.text(8) == "-") != (rows.text(9) == "-")
    return _checked(rows, columns | {"strand": strand_column(reverse), "score": rows.numbers(7)})


def read_matches(path: PathLike) -> Matches:
    """The pairs of intervals in a file, with `identity` where it has one."""
    with naming(path):
        text = read_text(path)
        if own := own_table(text, Matches.leading):
            return _checked(own[1], own[0])
        formats = {_is_paf: _paf, _is_blast: _blast, _is_bedpe: _bedpe}
        what = "PAF, BLAST's 12 columns, BEDPE or a seqpat table"
        rows = headless_rows(text, lambda c: c[4:5] == ["*"] or any(f(c) for f in formats), what)
        first = rows.cells[0] if rows.cells else []
        return next((parse for fits, parse in formats.items() if fits(first)), _paf)(rows)
