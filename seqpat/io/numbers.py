"""What the readers of interval files share: rows of cells, and columns of numbers."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.io.sheets import find_header, parse_sheet

_WHOLE = re.compile(r"\d{1,15}(\.00?)?|\d{1,3}([, \xa0\u202f]\d{3}){1,4}")
_MISSING = ("", ".", "-", "na", "n/a", "nan", "null", "none")
_NOT_DATA = re.compile(r'"?(#|```|track\s+\w+=|track$|browser\s)')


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
            cells = [re.sub(r"\D", "", cell.partition(".")[0]) for cell in cells]
        return np.fromiter(map(int, cells), np.int64, len(cells))

    def numbers(self, column: int) -> Array:
        """NaN where a value is marked as missing."""
        cells = self.text(column).tolist()
        values = to_numbers(cells)
        if not (good := np.isfinite(values)).all():
            missing = np.array([cell.lower() in _MISSING for cell in cells])
            self.require(good | missing, f"column {column + 1} is a plain number, as in 1234.5")
        return values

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
        return float(cell if is_whole(cell) and cell[:2] != "0," else cell.replace(",", "."))
    except ValueError:
        return np.nan


def to_numbers(cells: Sequence[str]) -> Array:
    """A column's numbers, or NaN. Its other cells may show what the comma in 1,234 means."""
    try:
        return np.array(cells, float)
    except ValueError:
        values = np.array(list(map(to_number, cells)))
    commas = any("," in cell for cell, value in zip(cells, values, strict=True) if value == value)
    points = any("." in cell for cell in cells if cell != ".")
    if commas != points:
        return np.array([to_number(cell.replace(",", "." if commas else "")) for cell in cells])
    # Beside a decimal comma, 1.234 is as unclear as 1,234 is alone.
    return np.where([commas and "." in cell for cell in cells], np.nan, values)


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
