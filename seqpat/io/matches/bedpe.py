"""BEDPE, in which an end may be unknown and the score any text."""

import numpy as np

from seqpat.compute import log
from seqpat.core import Matches
from seqpat.core.previews import counted
from seqpat.core.tables import strand_column
from seqpat.io.matches.columns import checked
from seqpat.io.numbers import MISSING, is_number, is_whole
from seqpat.io.regions import bed_names
from seqpat.io.sheets import Sheet

_POSITIONS = (1, 2, 4, 5)


def fits(cells: list[str]) -> bool:
    return len(cells) >= 6 and all(is_whole(cells[k]) or cells[k] == "-1" for k in _POSITIONS)


def _is_placed(cells: list[str]) -> bool:
    return not ("." in cells[0:4:3] or "-1" in cells[1:3] + cells[4:6]) or not fits(cells)


def parse(sheet: Sheet) -> Matches:
    """Two ends on different strands are a reverse match."""
    placed = [k for k, row in enumerate(sheet.rows) if _is_placed(row)]
    if unknown := len(sheet.rows) - len(placed):
        log.warning("left out %s with an end whose place is unknown", counted(unknown, "pair"))
    sheet = sheet.select(placed)
    columns = {
        key: bed_names(sheet, k) if key.endswith("name") else sheet.positions(k)
        for k, key in enumerate(Matches.leading[:6])
    }
    reverse = (sheet.text(8) == "-") != (sheet.text(9) == "-")
    score = np.full(len(placed), np.nan)
    if all(is_number(cell) or cell.casefold() in MISSING for cell in set(sheet.column(7))):
        (score,) = sheet.numbers(7, missing=True)
    return checked(sheet, columns | {"strand": strand_column(reverse), "score": score})
