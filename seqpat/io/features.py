"""Tables of numbers with a row for each record, and telling them from sequences."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np

from seqpat.compute import log
from seqpat.core import Alphabet, Array, Features, SequenceSet, foreign
from seqpat.errors import DataError
from seqpat.io import columns as roles
from seqpat.io import files
from seqpat.io.fasta import HEADER
from seqpat.io.files import PathLike
from seqpat.io.genbank import ENTRY
from seqpat.io.labels import some
from seqpat.io.numbers import MISSING, fault_of, is_amount, is_number, is_numeric, to_columns
from seqpat.io.reader import parse_sequences, parse_texts, read, streams, suggesting
from seqpat.io.selectors import split_selector
from seqpat.io.sequence_tables import is_sequence_table, may_head_sequences
from seqpat.io.sheets import (
    DELIMITERS,
    FENCE,
    cut_row,
    find_delimiter,
    find_header,
    parse_sheet,
    top_rows,
)
from seqpat.io.streams import Symbols

_Cells: TypeAlias = list[str] | Array
"""A column of text, or one that holds numbers already."""

_LABELS = (*foreign.LABEL_COLUMNS, "cluster")
_NO_TABLES = ("@", "##gff", "##fileformat=VCF")
_COLUMNS_NAMED = 50  # in a notice; a table of k-mers has thousands
_LABEL, _ANSWER, _TEXT, _COUNTER = "label", "seqpat's answer", "text", "counts the rows"


def _holds_numbers(row: list[str]) -> bool:
    return len(row) > 1 and any(map(is_amount, row))


def table_header(text: str) -> list[str] | None:
    """Names that pick out the header, if the text is a table with numbers in it."""
    head = "\n".join(top := list(top_rows(text).values()))
    if HEADER.search(head) or ENTRY.search(head) or head.lstrip().startswith(_NO_TABLES):
        return None
    if find_header(head, ["name"]) is not None:
        return ["name"]
    lines = [line for line in top if line.strip(" \t,;") and not line.startswith(FENCE)]
    if not (delimiter := find_delimiter(lines[-1:], _holds_numbers, DELIMITERS)):
        return None
    # A title fills fewer cells than a row of data, and a header at most one fewer.
    rows = [cut_row(line, delimiter) for line in lines]
    least = max(2, sum(map(bool, rows[-1])) - 1)
    return next((row for row in rows if sum(map(bool, row)) >= least), None)


def _may_identify(title: str, cells: _Cells, *, leads: bool) -> bool:
    """Fractions do not, nor do numbers that repeat under a title that quantities have too."""
    distinct = set(cells if isinstance(cells, list) else cells.tolist())
    if roles.may_be_measured(title) and not leads and len(distinct) < len(cells):
        return False
    if isinstance(cells, list):
        return not any(is_number(cell) for cell in distinct if not cell.isdecimal())
    return not (cells % 1 > 0).any()


def _why_no_feature(title: str, cells: _Cells, *, leads: bool) -> str | None:
    """By its title, or by cells that are no numbers."""
    if isinstance(cells, list) and all(cell.casefold() in MISSING for cell in cells):
        return "empty"
    if title.casefold() in foreign.NAME_COLUMNS or not title:
        return "identifier" if title or leads else "no title"
    if roles.is_identifier(title) and _may_identify(title, cells, leads=leads):
        return "identifier"
    if not isinstance(cells, list):
        return "date" if roles.is_date(title, "") else None
    first = next(cell for cell in cells if cell.casefold() not in MISSING)
    if roles.is_date(title, "") or not is_numeric(cells):
        return "date" if roles.is_date(title, first) else _TEXT
    if leads and not is_amount(first) and 2 * sum(map(is_amount, cells)) < len(cells):
        return _TEXT  # such as 1a, 1b, 2
    return None


def _is_counter(cells: _Cells, values: Array, *, leads: bool) -> bool:
    """Only plain digits count rows, so decimals keep a true feature that looks like a counter."""
    if not isinstance(cells, list):
        return cells.dtype.kind in "iu" and roles.counts_rows(values, leads=leads)
    if not cells[0].isdecimal():
        return False
    is_padded = leads and cells[0].startswith("0") and len(cells[0]) > 1
    return (is_padded or roles.counts_rows(values, leads=leads)) and all(map(str.isdecimal, cells))


def _as_text(cells: _Cells) -> list[str]:
    return cells if isinstance(cells, list) else [str(v) * (v == v) for v in cells.tolist()]


def _report(table: Features, left_out: list[str], naming: str | None) -> None:
    constant = np.ptp(table.values, axis=0) == 0 if len(table) > 1 else [False] * len(table.columns)
    used = [
        f"{key!r}{' (constant)' * bool(c)}" for key, c in zip(table.columns, constant, strict=True)
    ]
    if (more := len(used) - _COLUMNS_NAMED) > 0:
        used[_COLUMNS_NAMED:] = [f"and the other {more:,}"]
    parts = [f"columns of features: {', '.join(used)}"]
    parts += [f"left out: {', '.join(left_out)}"] * bool(left_out)
    log.info("%s", "; ".join(parts + [f"rows are named by {naming!r}"] * (naming is not None)))


def _reasons(
    header: list[str], cells: list[_Cells], aside: Iterable[str | None]
) -> list[str | None]:
    """Why each column is no feature, short of reading its numbers."""
    keys = [title.strip().casefold() for title in header]
    reserved = dict.fromkeys(roles.result_columns(keys), _ANSWER)
    reserved |= dict.fromkeys((*_LABELS, *(key.casefold() for key in aside if key)), _LABEL)
    return [
        reserved.get(keys[k]) or _why_no_feature(title, cells[k], leads=k == 0)
        for k, title in enumerate(header)
    ]


def _outweigh_sequences(
    header: list[str], cells: list[_Cells], aside: Iterable[str | None] = ()
) -> bool:
    """Whether sequences only name the rows, as peptides do in a table of their intensities."""
    columns = zip(header, _reasons(header, cells, aside), strict=True)
    measured = [title for title, why in columns if not why and not roles.describes_sequence(title)]
    if len(measured) < 2:
        return False
    if not may_head_sequences(header[0]):
        cure = "pass `alphabet` to use the sequences, or remove them to use the numbers"
        raise DataError(f"it has both sequences and features ({some(measured)})", cure)
    log.info("sequences name the rows of features; pass `alphabet` to use them instead")
    return True


def _features(
    header: list[str],
    cells: list[_Cells],
    as_numbers: Callable[[list[int]], list[Array]],
    names: list[str],
    aside: Iterable[str | None] = (),
    *,
    is_named: bool = False,
) -> Features | None:
    """`as_numbers` reads columns of text. `names` give way to a column, unless `is_named`."""
    titles = [title or f"column {k + 1}" for k, title in enumerate(header)]
    if twice := [title for title, count in Counter(titles).items() if count > 1]:
        raise DataError(f"two columns are named {twice[0]!r}", "rename one")
    reasons = _reasons(header, cells, aside)
    if not (places := [k for k, reason in enumerate(reasons) if reason is None]):
        return None
    written = [k for k in places if isinstance(cells[k], list)]
    parsed = dict(zip(written, as_numbers(written), strict=True))
    numbers = {k: np.asarray(parsed.get(k, cells[k]), float) for k in places}
    counters = {k: "time" for k in places if roles.tells_time(header[k], numbers[k])}
    counters |= {k: _COUNTER for k in places if _is_counter(cells[k], numbers[k], leads=k == 0)}
    if len(counters) < len(places):  # if nothing else is left, they are what was measured
        reasons = [counters.get(k, reason) for k, reason in enumerate(reasons)]
        places = [k for k in places if k not in counters]
    others = {k: _as_text(cells[k]) for k, reason in enumerate(reasons) if reason}
    may_name = {k: others[k] for k in others if reasons[k] not in (_LABEL, _ANSWER, "no title")}
    naming = roles.naming_column(header, may_name)
    if (
        is_named
        and naming is not None
        and header[naming].strip().casefold() not in foreign.NAME_COLUMNS
    ):
        naming = None
    if naming is not None:
        # Another table may hold a counter's column as a feature, and `like` then needs it.
        names = others[naming] if reasons[naming] == _COUNTER else others.pop(naming)
    others = {k: column for k, column in others.items() if header[k] or any(column)}
    values = np.column_stack([numbers[k] for k in places])
    notes = {titles[k]: column for k, column in others.items()}
    table = Features(tuple(names), tuple(titles[k] for k in places), values, notes)
    if roles.ends_in_sums(table.values):
        log.warning("the last row is the sum of the others, not a record, and is left out")
        table = table[:-1]
    left_out = [f"{titles[k]!r} ({reasons[k]})" for k in others if k != naming]
    _report(table, left_out, None if naming is None else titles[naming])
    return table


def _record_rows(captions: list[str]) -> list[int] | slice:
    if not (summaries := roles.summary_rows(captions)):
        return slice(None)
    found = some((captions[k] for k in summaries), len(summaries))
    log.warning("rows that sum up the others are no records, and are left out: %s", found)
    return sorted(set(range(len(captions))).difference(summaries))


def parse_features(text: str, aside: Iterable[str | None] = ()) -> Features:
    """`aside` names columns that are no features, whatever they hold."""
    if (header := table_header(text)) is None:
        raise DataError("it is not a table with a header and columns of numbers")
    if any(map(is_number, header)) and not roles.is_identifier(header[0]):
        raise DataError("its first row holds numbers", "add a header with a column 'name'")
    sheet = parse_sheet(text, header)
    if not sheet.rows:
        raise DataError("it has a header and no rows", "check the step that made it")
    sheet = sheet.select(_record_rows([row[0] or next(filter(None, row)) for row in sheet.rows]))
    cells: list[_Cells] = list(map(sheet.column, range(len(sheet.header))))
    names = list(map(str, range(1, len(sheet.rows) + 1)))
    table = _features(sheet.header, cells, lambda places: sheet.numbers(*places), names, aside)
    if table is None:
        raise DataError("it is a table with no column of numbers", "see `column` for symbols")
    return table


def features_of_frame(frame: Any) -> Features | None:
    """A DataFrame's columns, taken as those of a file are; None if it is no table of features."""
    header = list(map(str, frame.columns))
    if not frame.size or (
        foreign.sequence_columns(frame)
        and not _outweigh_sequences(header, [_cells_of(column) for _, column in frame.items()])
    ):
        return None
    names = foreign.row_names(frame)
    is_captioned = frame.index.dtype.kind != "O" and frame.dtypes.iloc[0].kind == "O"
    rows = _record_rows(list(map(str, frame.iloc[:, 0])) if is_captioned else names)
    frame = frame.iloc[rows]
    names = names[rows] if isinstance(rows, slice) else [names[k] for k in rows]
    cells = [_cells_of(column) for _, column in frame.items()]

    def numbers(places: list[int]) -> list[Array]:
        found = to_columns([_as_text(cells[k]) for k in places])
        for k, values in zip(places, found, strict=True):
            for row in np.flatnonzero(~np.isfinite(values)).tolist():
                problem, cure = fault_of(cell := cells[k][row])
                problem = f"{cell!r} under {frame.columns[k]!r} {problem}"
                raise DataError(problem, cure, record=names[row])
        return found

    is_named = frame.index.dtype.kind not in "iu" or names != list(map(str, frame.index))
    return _features(header, cells, numbers, names, is_named=is_named)


def _cells_of(column: Any) -> _Cells:
    if column.dtype.kind not in "biuf" or column.isna().all():
        return [str(cell).strip() for cell in column.astype(object).where(column.notna(), "")]
    return np.asarray(column.to_numpy(float, na_value=np.nan) if column.hasnans else column)


def read_features(path: PathLike, *, aside: Iterable[str | None] = ()) -> Features:
    """A CSV, TSV or .xlsx table. Rows are named by a column that names them, or else numbered.

    Columns that are no features, such as text, labels and those in `aside`, go to `notes`.
    """
    with files.naming(path):
        return parse_features(files.read_text(path), aside)


def _holds_features(text: str, aside: list[str | None]) -> bool:
    if (header := table_header(text)) is None or not is_sequence_table(text):
        return header is not None
    if any(map(is_number, header)):
        return False
    whole = (row for row in top_rows(text).values() if row.count('"') % 2 == 0)
    top = parse_sheet("\n".join(whole), header)
    return _outweigh_sequences(top.header, list(map(top.column, range(len(top.header)))), aside)


def read_records(
    path: PathLike,
    *,
    aside: Iterable[str | None] = (),
    alphabet: Alphabet | str | None = None,
    symbols: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
    per_line: bool = False,
    levels: int | None = None,
    rename: bool = False,
    language: str | None = None,
) -> SequenceSet | Features:
    """Sequences or a feature table, whichever the file holds. `read`'s options mean sequences."""
    is_stream = (
        symbols or column or group_by or per_line or rename or language or levels is not None
    )
    if alphabet or is_stream or split_selector(path)[1] is not None or files.is_folder(path):
        return read(
            path,
            alphabet=alphabet,
            symbols=cast("Symbols | None", symbols),  # `read` checks it
            column=column,
            group_by=group_by,
            per_line=per_line,
            levels=levels,
            rename=rename,
            language=language,
        )
    with files.naming(path):
        head, name = next(rest := files.texts(path)), files.stem(path)
        if head.startswith(">") and streams(head):
            return replace(parse_texts(head, rest, path, None), source=name)
        with suggesting(head, path):
            text = files.joined(head, rest, path)
            if _holds_features(text, aside := list(aside)):
                return parse_features(text, aside)
            return replace(parse_sequences(text, name, None), source=name)
