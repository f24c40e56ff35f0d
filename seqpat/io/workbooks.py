"""Excel's workbooks. A sheet is read as the TSV that holds its cells, and written from tables."""

import math
import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell

from seqpat.compute import log, require_memory
from seqpat.core import Array, Table
from seqpat.errors import DataError, LimitError, SeqpatError
from seqpat.io.tsv import NamedMatrix, SparseTable, guarded, is_formula, quoted, shown_columns

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1 << 20, 1 << 14, 32_767  # Excel's limits
_EXACT = 10**15  # Excel keeps 15 digits of a whole number
_BOOK = "xl/workbook.xml"
_OTHER_ARCHIVES = {
    "content.xml": "an OpenDocument file (.ods)",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "Index/Document.iwa": "a document of Apple's Numbers or Pages",
}
# The format spells what XML cannot hold as _x001B_. openpyxl leaves that to its caller.
_NOT_XML = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_SPELLED = re.compile(r"_x(00[01][0-9A-F]|005F|D[89A-F][0-9A-F]{2}|FFF[EF])_", re.IGNORECASE)


def _as_text(cell: Any) -> str:
    """Numbers keep all their digits, and the leading zeros that their format shows."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = _SPELLED.sub(lambda code: chr(int(code[1], 16)), value)
        return guarded(text) if text.lstrip().startswith("'") else quoted(text)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and abs(value) < _EXACT and value == int(value):
        shown = cell.number_format
        return str(int(value)).zfill(0 if shown.strip("0") else len(shown))
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs state too few
    yield from sheet.iter_rows()


def _chosen(book: Any, title: str | None) -> str:
    filled = [s for s in book.worksheets if any(c.value is not None for r in _rows(s) for c in r)]
    titles: list[str] = [sheet.title for sheet in filled]
    if not filled:
        raise DataError("the workbook is empty", "check the step that made it")
    if title is None:
        fitting = [sheet.title for sheet in filled if sheet.sheet_state == "visible"] or titles
    else:
        fitting = [own for own in titles if own.strip().casefold() == title.strip().casefold()]
    if len(fitting) != 1:
        problem = f"it has cells in {', '.join(map(repr, titles))}"
        problem += f", and none in {title!r}" if title else ""
        raise DataError(problem, f"name one sheet, as in FILE.xlsx:{titles[0]}")
    if title is None and len(filled) > 1:
        log.info("reading the sheet %r; the others are hidden", fitting[0])
    return str(fitting[0])


def _cells(data: bytes, title: str | None, is_stale: bool) -> list[list[str]]:
    """The formulas and their stored values take a pass each, so a plain sheet takes one."""
    book = openpyxl.load_workbook(BytesIO(data), read_only=True)
    title, rows, formulas = _chosen(book, title), [], list[tuple[int, int]]()
    for row in _rows(book[title]):
        formulas += [(cell.row, cell.column) for cell in row if cell.data_type == "f"]
        rows.append(list(map(_as_text, row)))
    if formulas:
        stored = list(_rows(openpyxl.load_workbook(BytesIO(data), True, data_only=True)[title]))
        cells = [stored[row - 1][column - 1] for row, column in formulas]
        # Programs that compute nothing store no value, or zeros and a request to compute.
        is_stale = is_stale and not any(cell.value for cell in cells)
        for cell in cells:
            if is_stale or (cell.value is None and cell.data_type != "str"):
                problem = f"the formula in cell {cell.coordinate} has not been computed"
                raise DataError(problem, "open the workbook in a spreadsheet and save it again")
            rows[cell.row - 1][cell.column - 1] = _as_text(cell)
    return rows


def sheet_as_tsv(data: bytes, title: str | None = None) -> str:
    """The only sheet of a zip archive that is a workbook, or that of this title."""
    try:
        with ZipFile(BytesIO(data)) as archive, warnings.catch_warnings():
            if _BOOK not in (parts := archive.namelist()):
                if kind := next((_OTHER_ARCHIVES[p] for p in parts if p in _OTHER_ARCHIVES), None):
                    raise DataError(f"it is {kind}", "save it as .xlsx or as plain text")
                cure = "unzip it, or save it as plain text"
                raise DataError("it is a zip archive or an office document", cure)
            size = sum(part.file_size for part in archive.infolist())
            require_memory(4 * size, "reading it", "save it as TSV")  # each cell becomes a string
            warnings.simplefilter("ignore")  # of styles and the like, which are not read
            rows = _cells(data, title, b"fullCalcOnLoad" in archive.read(_BOOK))
    except (SeqpatError, MemoryError):
        raise
    except Exception as error:  # the archive, the XML and openpyxl each have their own
        problem = f"the workbook or zip archive is cut short or damaged ({error})"
        raise DataError(problem, "save or copy it again") from None
    filled = [[k for k, cell in enumerate(row) if cell] for row in rows]
    left = min((own[0] for own in filled if own), default=0)
    right = max((own[-1] + 1 for own in filled if own), default=0)
    return "".join(
        "\t".join((row + [""] * (right - len(row)))[left:right]) * bool(own) + "\n"
        for row, own in zip(rows, filled, strict=True)
    )


def _beyond(limit: str, found: int) -> LimitError:
    return LimitError(f"a workbook holds {limit}, and the result has {found:,}", "write .tsv")


def _as_cell(sheet: Any, value: Any) -> Any:
    """Types are stated, since openpyxl takes text for formulas and rounds to 16 digits."""
    if value is None or value == "" or value != value:
        return None
    if value == 0 or (isinstance(value, int) and abs(value) < _EXACT):
        return value
    if isinstance(value, float) and math.isfinite(value):
        cell = WriteOnlyCell(sheet, repr(float(value)))
        cell.data_type = "n"
        return cell
    text = _NOT_XML.sub(lambda sign: f"_x{ord(sign[0]):04X}_", str(value))
    if (length := len(text.encode("utf-16-le")) // 2) > _LONGEST_CELL:
        raise _beyond(f"{_LONGEST_CELL:,} characters in a cell", length)
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    if is_formula(text):
        cell.quotePrefix = True  # so that it stays text when it is edited
    return cell


class Workbook:
    """One sheet. Its batches wait until the last, so that too many rows are refused quickly."""

    def __init__(self) -> None:
        self._header: list[str] = []
        self._batches: list[list[Array]] = []
        self._rows = 1

    def add(self, content: object) -> None:
        if isinstance(content, SparseTable) and content.width <= _MOST_COLUMNS:
            content = content.filled()
        if isinstance(content, NamedMatrix):
            header = ["name", *content.columns]
            columns = [np.array(content.rows, object), *content.values.T]
        elif isinstance(content, Table):
            header, columns = list(content.columns), shown_columns(content)
        else:  # it is too wide, or comes as text since it is too large to hold
            raise LimitError("the table is too large for a workbook", "write .tsv")
        self._header = self._header or header
        self._batches.append(columns)
        self._rows += len(columns[0])
        if len(header) > _MOST_COLUMNS:
            raise _beyond(f"{_MOST_COLUMNS:,} columns", len(header))
        if self._rows > _MOST_ROWS:
            raise LimitError(
                f"a workbook holds {_MOST_ROWS:,} rows, which is too few", "write .tsv"
            )

    def __bytes__(self) -> bytes:
        book, file = openpyxl.Workbook(write_only=True), BytesIO()
        book.properties.creator = "seqpat"
        sheet = book.create_sheet("seqpat")
        sheet.freeze_panes = "A2"
        try:
            sheet.append([_as_cell(sheet, title) for title in self._header])
            for columns in self._batches:
                for row in zip(*(values.tolist() for values in columns), strict=True):
                    sheet.append([_as_cell(sheet, value) for value in row])
        finally:
            book.save(file)  # which also removes openpyxl's temporary file
        return file.getvalue()
