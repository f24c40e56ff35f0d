"""What MUMmer writes: the tables of show-coords, delta files, and mummer's exact matches.

They name the reference first, which is B.
"""

import re
from dataclasses import replace

import numpy as np

from seqpat.compute import log
from seqpat.core import Matches
from seqpat.core.tables import strand_column
from seqpat.errors import DataError
from seqpat.io.files import line_at
from seqpat.io.matches.columns import checked, counted_from_one, has, identities
from seqpat.io.numbers import is_whole, to_positions
from seqpat.io.sheets import SPACES, Sheet

_REMARK = re.compile(r"\[[A-Z]+\]")  # as [CONTAINS], from show-coords -o
_DELTA = re.compile(r"^(NUCMER|PROMER)\s*(?:^(?=>)|\Z)", re.MULTILINE)
_DELTA_ENTRY = re.compile(
    r"\s*(?:>(\S+)\s+(\S+)\s+(\d+)\s+(\d+)\s+)?((?:\d+[^\S\n]+){6}\d+)\s+((?:-?[1-9]\d*\s+)*+)0\b"
)
_QUERY = re.compile(r"> +(\S+)(\s+Reverse)?(?:\s+Len = (\d+))?")
_EXACT = re.compile(r"(?:(\S+)\s+)?(\d+)\s+(\d+)\s+(\d+)")
_EXACT_FILE = re.compile(rf"^{_QUERY.pattern}\s*(?:\Z|^> |\n *{_EXACT.pattern} *$)", re.MULTILINE)


def _words(cells: list[str]) -> list[str]:
    words = [word for cell in cells for word in cell.split() if word != "|"]
    return words[:-1] if words and _REMARK.fullmatch(words[-1]) else words


def fits_coords(cells: list[str]) -> bool:
    """Two spans, then their lengths."""
    if len(words := _words(cells)) < 8 or not all(map(is_whole, words[:6])):
        return False
    first, last, other_first, other_last, *lengths = to_positions(words[:6]).tolist()
    return bool([abs(last - first) + 1, abs(other_last - other_first) + 1] == lengths)


def parse_coords(sheet: Sheet) -> Matches:
    """After the spans come one percentage or PROmer's three, pairs of columns, and the names."""
    sheet = replace(sheet, rows=list(map(_words, sheet.rows)))
    width = len(sheet.rows[0])
    sheet.require(np.array([len(row) == width for row in sheet.rows]), "rows are of one length")
    if width % 2 == 0:
        raise DataError("show-coords -b leaves out the strands", "run it without -b")
    columns = counted_from_one(sheet, a=(width - 1, 2, 3), b=(width - 2, 0, 1))
    percent = identities(sheet, 6)
    columns |= {"score": (percent * sheet.positions(4) / 100).round(), "identity": percent / 100}
    for k in (k for k in (7, 9) if k + 4 <= width):
        if all(map(str.isdecimal, sheet.column(k) + sheet.column(k + 1))):
            b, a = sheet.positions(k), sheet.positions(k + 1)
            if (a >= columns["a_end"]).all() and (b >= columns["b_end"]).all():
                return checked(sheet, columns, a_parent_length=a, b_parent_length=b)
    return checked(sheet, columns)


def fits_btab(cells: list[str]) -> bool:
    return has(cells, 19, (2, 6, 7, 8, 9, 18)) and cells[3] in ("NUCMER", "PROMER")


def parse_btab(sheet: Sheet) -> Matches:
    """From show-coords -B."""
    columns, (percent,) = counted_from_one(sheet, a=(0, 6, 7), b=(5, 8, 9)), sheet.numbers(10)
    columns |= {"score": (percent * sheet.positions(12) / 100).round(), "identity": percent / 100}
    a, b = sheet.positions(2), sheet.positions(18)
    return checked(sheet, columns, a_parent_length=a, b_parent_length=b)


def read_delta(text: str) -> Matches | None:
    """An entry's spans and errors are followed by its gaps: negative where the query has more."""
    if not (head := _DELTA.search(text, 0, 10_000)):
        return None
    rows, lines, gaps, records = [], [], [], [""] * 4
    place, line = head.end(), line_at(text, head.end())
    while entry := _DELTA_ENTRY.match(text, place):
        records = list(entry.groups()[:4]) if entry[1] else records
        rows.append([*records, *entry[5].split()])
        lines.append(line + text.count("\n", place, entry.start(5)))
        gaps.append(entry[6].count("-"))
        place, line = entry.end(), line + entry[0].count("\n")
    if text[place:].strip():
        raise DataError("the alignment is cut short or damaged", "run MUMmer again", line=line + 1)
    sheet = Sheet([], rows, lines, SPACES)
    columns = counted_from_one(sheet, a=(1, 6, 7), b=(0, 4, 5))
    step = 3 if head[1] == "PROMER" else 1
    length = (columns["b_end"] - columns["b_start"]) // step + np.array(gaps, int)
    identical = length - sheet.positions(8)
    columns |= {"score": identical * step, "identity": identical / length.clip(1)}
    aside = {"identical": identical * step, "columns": length * step}
    a, b = sheet.positions(3), sheet.positions(2)
    return checked(sheet, columns, **aside, a_parent_length=a, b_parent_length=b)


def _exact_rows(text: str, start: int) -> Sheet:
    """Query, strand and length, then reference, both positions and size. -s adds the letters."""
    rows, lines, query = [], [], ["", "", ""]
    for number, line in enumerate(map(str.strip, text[start:].split("\n")), line_at(text, start)):
        if header := _QUERY.fullmatch(line):
            query = [header[1], "-" if header[2] else "+", header[3] or "0"]
        elif row := _EXACT.fullmatch(line):
            rows.append([*query, *row.groups("")])
            lines.append(number)
        elif line and line[0] != "#" and not (line.isalpha() and lines[-1:] == [number - 1]):
            raise DataError(f"{line[:40]!r} is not a match of mummer's", line=number)
    return Sheet([], rows, lines, SPACES)


def read_exact(text: str) -> Matches | None:
    """A lone reference has no name.

    A reverse match starts at its last symbol in the query, which only -c counts on the forward
    strand. Nothing records -c, so the aside `may_be_mirrored` marks rows that fit either way.
    """
    if not (head := _EXACT_FILE.search(text, 0, 10_000)):
        return None
    sheet = _exact_rows(text, head.start())
    length, in_b, in_a, size = map(sheet.positions, (2, 4, 5, 6))
    reverse, aside = sheet.text(1) == "-", {"a_parent_length": length} if length.all() else {}
    if (reverse & (in_a < size)).any():
        if not aside:
            raise DataError("its reverse matches count from the query's end", "run mummer with -c")
        in_a = np.where(reverse, length - in_a + 1, in_a)
    elif reverse.any() and not (aside and (reverse & (in_a + size - 1 > length)).any()):
        log.info("mummer is taken to have run with -c, unless the sequences show otherwise")
        aside["may_be_mirrored"] = reverse
    start = np.where(reverse, in_a - size, in_a - 1)
    columns = {"a_name": sheet.text(0), "a_start": start, "a_end": start + size}
    columns |= {"b_name": sheet.text(3), "b_start": in_b - 1, "b_end": in_b - 1 + size}
    columns |= {"strand": strand_column(reverse), "score": size, "identity": np.ones(len(size))}
    return checked(sheet, columns, **aside)
