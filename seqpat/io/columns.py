"""What the readers of interval files share: rows of cells, and columns of numbers."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.io.delimited import find_header, parse_sheet

_WHOLE = re.compile(r"\d{1,15}(\.0*)?|\d{1,3}(,\d{3}){1,4}")
_NOT_DATA = re.compile(r'"?(#|track\s+\w+=|track$|browser\s)')


def is_whole(cell: str) -> bool:
    return _WHOLE.fullmatch(cell) is not None


@dataclass(frozen=True)
class Rows:
    """The data rows of a file, with their line numbers for messages."""

    cells: list[list[str]]
    lines: list[int]

    def text(self, column: int, default: str = "") -> Array:
        cells = [row[column] if len(row) > column else default for row in self.cells]
        return np.array(cells, object)

    def whole(self, column: int) -> Array:
        cells = self.text(column).tolist()
        if not all(map(str.isdecimal, cells)) or max(map(len, cells), default=0) > 15:
            self.require(np.array(list(map(is_whole, cells))), f"column {column + 1} is a position")
            cells = [cell.replace(",", "").partition(".")[0] for cell in cells]
        return np.fromiter(map(int, cells), np.int64, len(cells))

    def numbers(self, column: int) -> Array:
        """NaN where a cell is no number."""
        return np.array(list(map(to_number, self.text(column).tolist())), float)

    def require(self, good: Array, rule: str) -> None:
        if not good.all():
            row = int(good.argmin())
            shown = " ".join(self.cells[row])[:80]
            raise DataError(
                f"line {self.lines[row]}: {shown!r} breaks the rule that {rule}; mend it"
            )


def to_number(cell: str) -> float:
    """A lone comma is a decimal comma, unless it could as well part thousands."""
    try:
        return float(cell if is_whole(cell) else cell.replace(",", "."))
    except ValueError:
        return float(cell.replace(",", ".")) if cell.startswith("0,") else np.nan


def _splits(line: str) -> Iterator[Callable[[str], list[str]]]:
    for delimiter in "\t,;":
        if delimiter in line:
            yield lambda text, d=delimiter: (  # type: ignore[misc]
                next(csv.reader([text], delimiter=d)) if f'{d}"' in d + text else text.split(d)
            )
    yield str.split


def headless_rows(text: str, is_data: Callable[[list[str]], bool], what: str) -> Rows:
    """The rows of a file without a header. The first one that `is_data` settles the delimiter.

    Titles may stand above it, and comments and empty rows anywhere.
    """
    rows, split, stray = Rows([], []), None, None
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith((">", "##FASTA")):
            break
        if not line.strip(" \t,;\xa0") or _NOT_DATA.match(line := line.strip(" ")):
            continue
        if split is None:
            split = next((s for s in _splits(line) if is_data([c.strip() for c in s(line)])), None)
            if split is None:
                stray = stray or (number, line)
                if sum(cell[:1].isdigit() for cell in re.split(r"[\t,;]-?", line)[1:]) < 1:
                    continue
                stray = number, line
                break
        cells = [cell.strip() for cell in split(line)]
        rows.cells.append(cells if len(cells) > 2 else line.split())
        rows.lines.append(number)
    if split is None and stray:
        raise DataError(f"line {stray[0]}: {stray[1][:80]!r} is not {what}; check the file")
    return rows


def own_table(text: str, leading: tuple[str, ...]) -> tuple[dict[str, Array], Rows] | None:
    """The columns of a table that seqpat wrote, 0-based again, if the text is one."""
    if find_header(text, leading) is None:
        return None
    sheet = parse_sheet(text, leading)
    keys = [cell.lstrip("#").strip().lower() for cell in sheet.header]
    if {"chrom", "chr", "chromosome"} & set(keys):  # a BED file with a header: its name is a label
        return None
    rows, columns = Rows(sheet.rows, sheet.lines), {}
    for k, key in enumerate(keys):
        if key in leading and key.endswith(("start", "end")):
            columns[key] = rows.whole(k) - key.endswith("start")
        elif key in ("score", "identity"):
            columns[key] = rows.numbers(k)
        elif key:
            columns[key] = rows.text(k)
    for key in (key for key in leading if key.endswith("start")):
        start, end = columns[key], columns[key.replace("start", "end")]
        rows.require((start >= 0) & (start <= end), "a start is from 1 to its end")
    return columns, rows
