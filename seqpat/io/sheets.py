"""Tables with a header, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice

from seqpat.errors import DataError

_DELIMITERS = "\t,;|"
_TITLE_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    """The cells of a table, stripped of spaces, without its title and its empty rows."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """The line of the file that each row ends on."""

    def column(self, name: str) -> list[str]:
        """A column by its name, in any letter case unless that leaves two."""
        found = [k for k, cell in enumerate(self.header) if cell == name]
        found = found or [k for k, cell in enumerate(self.header) if _key(cell) == _key(name)]
        if len(found) > 1:
            raise DataError(f"{len(found)} columns are named {name!r}; rename all but one")
        return [row[found[0]] for row in self.rows]


def _key(cell: str) -> str:
    return cell.strip().lstrip("#").strip().casefold()


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]) and not cells[0].startswith("```"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"line {reader.line_num}: {error}; check the quotes") from None


def find_header(text: str, names: Iterable[str]) -> tuple[int, str] | None:
    """The 0-based line and the delimiter of the first row that holds all of these names."""
    wanted = set(map(_key, names))
    for number, line in enumerate(islice(StringIO(text[: 1 << 20]), _TITLE_ROWS)):
        splits = {
            d: next(csv.reader([line], delimiter=d, skipinitialspace=True), []) for d in _DELIMITERS
        }
        fitting = [d for d, cells in splits.items() if wanted <= set(map(_key, cells))]
        if fitting:
            return number, max(fitting, key=lambda d: len(splits[d]))
    return None


def parse_sheet(text: str, names: Iterable[str]) -> Sheet:
    """The table whose header holds these names. They also settle the delimiter."""
    names = list(names)
    if (found := find_header(text, names)) is None:
        first = text.lstrip().partition("\n")[0][:100]
        raise DataError(f"no header has {' and '.join(map(repr, names))}; it begins {first!r}")
    skipped, delimiter = found
    numbered = _rows("\n" * skipped + text.split("\n", skipped)[-1], delimiter)
    _, header = next(numbered)
    rows, lines = [], []
    for line, cells in numbered:
        if any(cells[len(header) :]):
            counts = f"{len(cells)} cells under a header of {len(header)}"
            raise DataError(f"line {line}: {counts}; quote any cell that holds {delimiter!r}")
        if cells != header:  # tables joined with cat repeat it
            rows.append(cells[: len(header)] + [""] * (len(header) - len(cells)))
            lines.append(line)
    return Sheet(header, rows, lines)
