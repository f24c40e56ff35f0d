"""The one reader of tables, with or without a header, as programs and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from io import StringIO
from itertools import accumulate, chain, islice
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from seqpat.core import Array
from seqpat.errors import DataError
from seqpat.io.columns import is_identifier
from seqpat.io.numbers import MISSING, fault_of, to_columns, to_positions
from seqpat.io.tsv import unguarded

RowTest: TypeAlias = Callable[[list[str]], bool]

SPACES = " "
"""The delimiter that stands for any run of white space."""
DELIMITERS = "\t;,"
"""Those of any table. The later ones also turn up inside cells, so they lose a tie."""

_TOP_LINES = 50  # a header, or the first row, is among them
_TOP_CHARACTERS = 1 << 20  # they hold those lines, and spare copying a large file
_LONGEST_CELL = (1 << 31) - 1  # all that `csv` allows on Windows: a cell may hold a genome
_WRAPPED = re.compile(r'(?<![^\t;,\n])"(?:[^"]|"")*+"(?![^\t;,\n])')
_QIIME_DIRECTIVE = "#q2:"  # a row of types under the header
_BREAK = "\u2028"  # stands for one within a cell: `decode` leaves none in a text
FENCE = "```"  # around a table that was copied from Markdown


@dataclass(frozen=True)
class Sheet:
    """The cells of a table, stripped of spaces, without its empty rows."""

    header: list[str]
    """Empty if there is none. Otherwise every row is as long."""
    rows: list[list[str]]
    lines: list[int]
    """The line of the file that each row ends on."""
    delimiter: str

    @property
    def keys(self) -> list[str]:
        """The header as it is searched: in lower case, and without a leading `#`."""
        return list(map(_key, self.header))

    def index(self, name: str) -> int:
        """Where a column is, by its name in any letter case unless that leaves two."""
        found = [k for k, cell in enumerate(self.header) if cell == name]
        found = found or [k for k, key in enumerate(self.keys) if key == _key(name)]
        if len(found) > 1:
            raise DataError(f"{len(found)} columns are named {name!r}", "rename all but one")
        return found[0]

    def column(self, key: str | int) -> list[str]:
        """The cells under a name or at a position, which are empty where a row is too short."""
        k = self.index(key) if isinstance(key, str) else key
        if self.header:
            return list(map(itemgetter(k), self.rows))
        return [row[k] if len(row) > k else "" for row in self.rows]

    def text(self, key: str | int) -> Array:
        return np.array(self.column(key), object)

    def numbers(self, *keys: str | int, missing: bool = False) -> list[Array]:
        """These columns as numbers. With `missing`, they may hold NaN and infinities."""
        columns = list(map(self.column, keys))
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        found = to_columns(columns, doubt_points=self.delimiter == ";")
        for key, cells, values in zip(keys, columns, found, strict=True):
            odd = np.isnan(values) if missing else ~np.isfinite(values)
            for row in np.flatnonzero(odd).tolist():
                if not (missing and cells[row].casefold() in MISSING):
                    raise self._error(key, row, *fault_of(cells[row]))
        return found

    def positions(self, key: str | int) -> Array:
        """A column of whole numbers from zero up."""
        values = to_positions(self.column(key))
        if (values < 0).any():
            cure = "write a whole number in plain digits"
            raise self._error(key, int(values.argmin()), "is not a position", cure)
        return values

    def require(self, good: Array, rule: str) -> None:
        """Refuse the first row that is not good."""
        if not good.all():
            row = int(good.argmin())
            problem = f"{' '.join(self.rows[row])[:80]!r} breaks the rule that {rule}"
            raise DataError(problem, "mend it", line=self.lines[row])

    def select(self, rows: slice | list[int]) -> "Sheet":
        if isinstance(rows, slice):
            return replace(self, rows=self.rows[rows], lines=self.lines[rows])
        return replace(self, rows=[self.rows[k] for k in rows], lines=[self.lines[k] for k in rows])

    def _error(self, key: str | int, row: int, problem: str, cure: str) -> DataError:
        k = self.index(key) if isinstance(key, str) else key
        place = f"under {self.header[k]!r}" if self.header else f"in column {k + 1}"
        return DataError(f"{self.column(k)[row]!r} {place} {problem}", cure, line=self.lines[row])


def _key(cell: str) -> str:
    return " ".join(cell.strip().lstrip("#").split()).casefold()


def _cleaned(cells: list[str]) -> list[str]:
    return list(map(unguarded, map(str.strip, cells)))


def _csv_reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    csv.field_size_limit(_LONGEST_CELL)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def cut_row(line: str, delimiter: str) -> list[str]:
    """The cells of one line. Quotes count only at the start of a cell, unlike those of GTF."""
    if delimiter == SPACES:
        return line.split()
    is_quoted = '"' in line and delimiter + '"' in delimiter + line.replace(" ", "")
    cells = next(_csv_reader([line], delimiter)) if is_quoted else line.split(delimiter)
    return _cleaned(cells) if "'" in line else list(map(str.strip, cells))


def find_delimiter(lines: Iterable[str], fits: RowTest, delimiters: str) -> str | None:
    """The delimiter that cuts the most lines into rows that fit.

    Spaces count only where no other does, and a line without any is a row of one cell.
    """
    votes: Counter[str] = Counter()
    for line in lines:
        held = [d for d in delimiters if d in line]
        fitting = [d for d in held or delimiters[0] if fits(cut_row(line, d))]
        votes.update([d for d in fitting if d != SPACES] or fitting)
    return max(delimiters, key=votes.__getitem__) if votes else None


def top_lines(text: str) -> list[str]:
    """The lines in which a header is looked for."""
    return text[:_TOP_CHARACTERS].split("\n", _TOP_LINES)[:_TOP_LINES]


def top_rows(text: str) -> dict[int, str]:
    """The same lines by their 0-based numbers, joined where a quoted cell is wrapped."""
    head = _WRAPPED.sub(lambda cell: cell[0].replace("\n", _BREAK), "\n".join(top_lines(text)))
    rows = head.split("\n")
    numbers = accumulate((row.count(_BREAK) + 1 for row in rows), initial=0)
    return {number: row.replace(_BREAK, "\n") for row, number in zip(rows, numbers, strict=False)}


def find_header(text: str, names: Iterable[str]) -> tuple[int, str] | None:
    """The 0-based line and the delimiter of the first row that holds all of these names.

    Bars may part its cells, and spaces may not: a title would then pass for the header.
    """
    wanted = set(map(_key, names))
    for number, line in top_rows(text).items():
        found = find_delimiter([line], lambda row: wanted <= set(map(_key, row)), DELIMITERS + "|")
        if found or wanted == {_key(unguarded(line.strip('"')))}:
            return number, found or "\t"
    return None


def _quoted_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Under a header a quoted cell may hold line breaks, so an open quote must be an error."""
    reader, may_be_guarded = _csv_reader(StringIO(text), delimiter, strict=True), "'" in text
    is_clean = text.isascii() and not any(sign in text for sign in " \t'\"" if sign != delimiter)
    try:
        for cells in reader:
            if not is_clean:
                cells = _cleaned(cells) if may_be_guarded else list(map(str.strip, cells))
            if any(cells) and not (len(cells) == 1 and cells[0].startswith(FENCE)):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(str(error), "check the quotes", line=reader.line_num) from None


def _lacks_corner(header: list[str], rows: list[list[str]]) -> bool:
    """Whether R wrote it, which gives the rows' names no cell in the header."""
    if not rows or not all(len(row) == len(header) + 1 and row[-1] for row in rows):
        return False
    names = {row[0] for row in rows}
    is_own = all(map(str.isdecimal, names)) or not is_identifier(header[0])
    return len(names) == len(rows) and is_own


def parse_sheet(text: str, names: Iterable[str]) -> Sheet:
    """The table whose header holds these names, without any title above it."""
    names = list(names)
    if (found := find_header(text, names)) is None:
        first = text.lstrip().partition("\n")[0][:100]
        raise DataError(f"no header has {' and '.join(map(repr, names))}", f"it begins {first!r}")
    skipped, delimiter = found
    numbered = _quoted_rows("\n" * skipped + text.split("\n", skipped)[-1], delimiter)
    _, header = next(numbered)
    top = list(islice(numbered, _TOP_LINES))
    top = [(line, cells) for line, cells in top if not cells[0].startswith(_QIIME_DIRECTIVE)]
    if delimiter == "\t" and _lacks_corner(header, [cells for _, cells in top]):
        header = ["", *header]
    rows, lines, width = [], [], len(header)
    for line, cells in chain(top, numbered):
        if len(cells) > width and any(cells[width:]):
            problem = f"{len(cells)} cells under a header of {width}"
            raise DataError(problem, f"quote any cell that holds {delimiter!r}", line=line)
        if cells != header or width == 1:  # tables joined with cat repeat it
            rows.append(cells if len(cells) == width else (cells + [""] * width)[:width])
            lines.append(line)
    return Sheet(header, rows, lines, delimiter)


def parse_bare_sheet(text: str, fits: RowTest, comment: re.Pattern[str] | None = None) -> Sheet:
    """Every row of a table without a header, titles too. Those that fit settle the delimiter.

    Spaces may part its cells, and bars may not: names such as `sp|P69905|` hold them.
    """
    lines = text.split("\n")
    numbers = [
        number
        for number, line in enumerate(lines, 1)
        if line.strip(' \t,;"\xa0') and not line.startswith(FENCE)
        if not (comment and comment.match(line))
    ]
    filled = [lines[number - 1] for number in numbers]
    delimiter = find_delimiter(filled[:_TOP_LINES], fits, DELIMITERS + SPACES) or "\t"
    return Sheet([], [cut_row(line, delimiter) for line in filled], numbers, delimiter)
