"""Tables with a sequence in each row, such as `name,sequence`, or sequences and their counts."""

import re

from seqpat.core import Alphabet, SequenceSet
from seqpat.core.encoding import from_letters
from seqpat.core.foreign import NAME_COLUMNS
from seqpat.errors import DataError
from seqpat.io.bare import is_numbered
from seqpat.io.columns import summary_rows
from seqpat.io.fasta import header_fields
from seqpat.io.files import notice
from seqpat.io.letters import check_outside
from seqpat.io.numbers import MISSING, is_number
from seqpat.io.sheets import (
    DELIMITERS,
    SPACES,
    Sheet,
    cut_row,
    parse_bare_sheet,
    parse_sheet,
    top_lines,
)

_PLAIN = re.compile(r"[ACGTUNacgtun-]{8,}|[A-Z][A-Z*-]{14,}|[A-Za-z*-]{30,}")
_SHORT = re.compile(r"[A-Z][A-Z*. -]+|[acgtun -]{2,}|[A-Za-z*.-]{15,}")
_TITLES = {  # under the later titles there may as well be names, so only long cells count
    re.compile(r"(?<![a-z])(seq|peptides?)(?![a-z])|sequence", re.IGNORECASE): _SHORT,
    re.compile(
        r"(?<![a-z])(c?dna|m?rna|protein|primer|oligo|k-?mer)(?![a-z])", re.IGNORECASE
    ): _PLAIN,
}
_ABOUT = re.compile(r"(name|id|type)$", re.IGNORECASE)  # as in "Sequence ID"
_COMMENT = re.compile("#")


def may_head_sequences(title: str) -> bool:
    return any(kind.search(title) for kind in _TITLES) and not _ABOUT.search(title)


def _mostly(kind: re.Pattern[str], rows: list[list[str]], k: int) -> bool:
    """One damaged cell should be named as such, and not hide the table."""
    cells = [row[k] for row in rows if len(row) > k and row[k]]
    return 2 * sum(bool(kind.fullmatch(cell)) for cell in cells) > len(cells)


def _is_category(rows: list[list[str]], k: int) -> bool:
    """Such as the `sequence` of a trial's treatments, AB or BA."""
    cells = [row[k] for row in rows if len(row) > k and row[k]]
    return 3 * len(set(cells)) <= len(cells) and not _mostly(_PLAIN, rows, k)


def _titled(header: list[str], rows: list[list[str]]) -> list[str]:
    """The titles of the columns of sequences."""
    for title, kind in _TITLES.items():
        places = [k for k, cell in enumerate(header) if title.search(cell)]
        places = [k for k in places if _mostly(kind, rows, k) and not _is_category(rows, k)]
        if places:
            return [header[k] for k in places if not _ABOUT.search(header[k])]
    return []


def _header(top: list[str]) -> tuple[int, list[str]] | None:
    """The 0-based line of the first header that has sequences under it, and their titles."""
    for number, line in enumerate(top):
        for delimiter in DELIMITERS + "|":
            if delimiter in line and any(title.search(line) for title in _TITLES):
                header, *rows = (cut_row(row, delimiter) for row in top[number:])
                rows = [row for row in rows if len(row) > 1]
                is_title = len(list(filter(None, header))) == 1 and " " in "".join(header)
                if not is_title and (titles := _titled(header, rows)):
                    return number, titles
    return None


def _is_row(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(map(_PLAIN.fullmatch, cells))


def _bare_sheet(text: str) -> Sheet:
    """Without a title: rows of words at the top, before the first that holds a sequence."""
    sheet = parse_bare_sheet(text, _is_row, _COMMENT)
    held = (k for k, row in enumerate(sheet.rows) if any(map(_PLAIN.fullmatch, row)))
    top = sheet.rows[: next(held, 0)]
    is_title = all(sum(map(bool, row)) == 1 for row in top) and sheet.delimiter != SPACES
    return sheet.select(slice(len(top) * is_title, None))


def _bare_places(top: list[str]) -> list[int]:
    """The columns of sequences in a table without a header. Printed letters are no table."""
    sheet = _bare_sheet("\n".join(top))
    rows = sheet.rows
    if not (rows and _is_row(rows[0])) or is_numbered(top):
        return []
    places = [k for k, c in enumerate(rows[0]) if _PLAIN.fullmatch(c) and _mostly(_PLAIN, rows, k)]
    if sheet.delimiter == SPACES:
        is_blocks = any(_SHORT.fullmatch(row[-1]) and _PLAIN.fullmatch(row[0]) for row in rows)
        return places if set(map(len, rows)) == {2} and not is_blocks else []
    return places


def is_sequence_table(text: str) -> bool:
    top = top_lines(text)
    return bool(_header(top) or _bare_places(top))


def _naming(sheet: Sheet, others: list[int]) -> int | None:
    """The column `name` or `id`, or else the first other one if it is of distinct words."""
    if titled := [sheet.keys.index(key) for key in NAME_COLUMNS if key in sheet.keys]:
        return titled[0]
    cells = sheet.column(others[0]) if others else [""]
    is_distinct = all(cells) and len(set(cells)) == len(cells)
    is_named = bool(sheet.header and others and _ABOUT.search(sheet.header[others[0]]))
    return others[0] if is_distinct and (is_named or not any(map(is_number, cells))) else None


def _described(sheet: Sheet, k: int) -> list[str]:
    """A column's cells as words of a FASTA header, from which labels and sizes are taken."""
    if not sheet.header or sheet.keys[k] in ("description", ""):
        return [" ".join(cell.split()) for cell in sheet.column(k)]
    key = "_".join(sheet.keys[k].split())
    return [cell and f"{key}={'_'.join(cell.split())}" for cell in sheet.column(k)]


def parse_sequence_table(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """A record for each row. Its other cells make its name and its description."""
    if header := _header(top := top_lines(text)):
        number, titles = header
        sheet = parse_sheet(text, titles)
        places = list(map(sheet.index, titles))
    else:
        sheet, places = _bare_sheet(text), _bare_places(top)
        number = sheet.lines[0] - 1
    check_outside("\n".join(top[:number]), 1, "above the table")
    if len(sheet.rows) - 1 in summary_rows(sheet.column(0)):
        notice("line %d is a total, not a record, and is left out", sheet.lines[-1])
        sheet = sheet.select(slice(-1))
    shown = [f"column {sheet.header[k]!r}" if header else f"column {k + 1}" for k in places]
    if len(places) > 1:
        raise DataError(f"there are sequences in {' and '.join(shown)}", "keep only one of them")
    others = [k for k in range(max(map(len, sheet.rows))) if k not in places]
    naming = _naming(sheet, others)
    if naming is None and sheet.delimiter == SPACES and not is_number(sheet.rows[0][others[0]]):
        cure = "if it is an alignment in blocks, save it with its first line, or as FASTA"
        raise DataError("the names before its letters repeat", cure)
    names = list(map(str, sheet.lines)) if naming is None else sheet.column(naming)
    notes = [_described(sheet, k) for k in others if k != naming] or [[""] * len(names)]
    fields = header_fields(names, [" ".join(filter(None, row)) for row in zip(*notes, strict=True)])
    cells = sheet.column(places[0])
    rows = ["" if cell.casefold() in MISSING else "".join(cell.split()) for cell in cells]
    notice("a record for each row of %s%s", shown[0], ", named by its line" * (naming is None))
    fields["alphabet"] = alphabet
    return from_letters(rows, or_text=False, **fields)
