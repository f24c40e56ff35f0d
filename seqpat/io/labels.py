"""The label of each record: from a file, from its header or from a column of its table.

Labels are an array of strings beside the records, in which "" stands for none.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Features, SequenceSet
from seqpat.core.foreign import LABEL_COLUMNS
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.columns import is_identifier, is_index, naming_column
from seqpat.io.fields import field_of, whole_header
from seqpat.io.files import PathLike
from seqpat.io.sheets import Sheet, cut_row, find_header, parse_bare_sheet, parse_sheet, top_rows

_TITLES = (*LABEL_COLUMNS, "taxon", "taxonomy")
_SPECIES = re.compile(r"[A-Z][a-z.]+ [a-z]{2}|Candidatus")


def _as_seen(text: str) -> str:
    """One spelling for texts that look the same: accents composed, and spaces plain."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def _bare_pairs(text: str) -> list[tuple[int, str, str]]:
    """Two columns under any header or none. A header then shows as a label without a record."""
    sheet = parse_bare_sheet(text, lambda row: len(row) > 1 and not any(row[2:]))
    rows = [row if len(row) > 1 else row[0].split() for row in sheet.rows]
    if any(len(row) < 2 or any(row[2:]) for row in rows):
        raise DataError("it needs a header with the columns 'name' and 'label', or `label_column`")
    return [(line, row[0], row[1]) for line, row in zip(sheet.lines, rows, strict=True)]


def names_in(sheet: Sheet, key: str) -> list[str]:
    """The names beside the column `key`: those titled so, or else the first that are no index."""
    places = [k for k in range(len(sheet.header)) if k != sheet.index(key)]
    first = [k for k in places if not is_index(sheet.header[k])][:1]
    likely = {k: sheet.column(k) for k in places if is_identifier(sheet.header[k]) or k in first}
    naming = naming_column(sheet.header, likely) if sheet.rows else None
    return sheet.column(min(first, default=0) if naming is None else naming)


def _label_header(text: str) -> list[str]:
    """The titles that pick out a header, of which the last is that of the labels.

    A label may itself be `target`, so a row of two cells is a header only beside a title of names.
    """
    for key in _TITLES:
        if find_header(text, ["name", key]):
            return ["name", key]
        if found := find_header(text, [key]):
            cells = cut_row(top_rows(text)[found[0]], found[1])
            if (
                any(map(is_identifier, filter(None, cells)))
                or sum(map(bool, cells)) > 2
                or not cells[0]
            ):
                return [key]
    return []


def read_labels(path: PathLike, column: str | None = None) -> dict[str, str]:
    """The label of each name, from the columns `name` and `label` (or `column`) of a table.

    Other titles will do, such as QIIME's `Feature ID` and `Taxon`. Two bare columns need no header.
    """
    with files.naming(path):
        text = files.read_text(path)
        header = ["name"] * bool(find_header(text, ["name", column])) + [column] if column else []
        if header := header or _label_header(text):
            sheet = parse_sheet(text, header)
            key = header[-1]
            rows = list(zip(sheet.lines, names_in(sheet, key), sheet.column(key), strict=True))
        else:
            rows = _bare_pairs(text)
        found: dict[str, str] = {}
        for line, name, cell in rows:
            if (label := _as_seen(cell)) and found.setdefault(name, label) != label:
                both = f"{found[name]!r} and {label!r}"
                raise DataError(f"{name!r} is labelled both {both}", "keep one", line=line)
        if not found:
            raise DataError("it holds no labels", "check the step that made it")
        return found


def some(names: Iterable[str], most: int = 3) -> str:
    """The first few of many names, for a message."""
    listed = list(names)
    return ", ".join(map(repr, listed[:most])) + (", ..." if len(listed) > most else "")


def match_labels(names: Iterable[str], labels: Mapping[str, str]) -> Array:
    """The label of each name. Labels that match no name are reported."""
    listed = list(names)
    # A FASTA name ends at the first space, but people paste whole headers.
    short = {_as_seen(key).removeprefix(">").partition(" ")[0]: key for key in labels}
    if len(short) < len(labels):
        short = {}
    keys = [name if name in labels else short.get(_as_seen(name)) for name in listed]
    if not any(key is not None for key in keys):
        sides = f"the labels are for {some(labels)} and the records are {some(listed)}"
        raise DataError(f"no label matches a record: {sides}")
    used = set(keys)
    if stray := [key for key in labels if key not in used]:
        log.warning("labels that match no record (%s): %s", f"{len(stray):,}", some(stray))
    return np.array(["" if key is None else labels[key] for key in keys], object)


def report_unlabelled(names: Iterable[str], labels: Array) -> None:
    if lacking := [name for name, label in zip(names, labels, strict=True) if not label]:
        log.warning("records without a label (%s): %s", f"{len(lacking):,}", some(lacking))


def _report_lookalikes(labels: Array) -> None:
    """They may be slips or genotypes, so they stay apart."""
    seen: dict[str, str] = {}
    for label in dict.fromkeys(labels.tolist()):
        if (
            len(label) > 1
            and (twin := seen.setdefault(label.casefold().rstrip("."), label)) != label
        ):
            log.warning(
                "%r and %r count as two labels; if they are one, spell them alike", twin, label
            )
            return


def _without_free_text(labels: list[str]) -> list[str]:
    """After `label=pos` may come a description, which would make each record a class."""
    words = [label.partition(" ")[0] for label in labels]
    are_apart = len(set(labels)) > max(2 * len(set(words)), len(labels) / 2)
    if not are_apart or 2 * sum(bool(_SPECIES.match(label)) for label in labels) > len(labels):
        return labels
    log.info("labels end at their first space, as what follows differs from record to record")
    return words


def _from_headers(records: SequenceSet | Features, field: str | None, pattern: str) -> list[str]:
    descriptions = records.descriptions if isinstance(records, SequenceSet) else [""] * len(records)
    headers = zip(records.names, descriptions, strict=True)
    if field:
        labels = [field_of(whole_header(*header), field) for header in headers]
        is_open = any(f" {field}={labels[0]}" in f" {text}" for text in descriptions[:1])
        return _without_free_text(labels) if is_open else labels
    try:
        search = re.compile(pattern).search
    except re.error as error:
        raise OptionError(f"`label_pattern` is no regular expression: {error}") from None
    matches = (search(" ".join(header).strip()) for header in headers)
    return [(match[min(1, match.re.groups)] or "").strip() if match else "" for match in matches]


def _tag_of(column: str, records: SequenceSet) -> str | None:
    """The other columns of a table of sequences are tags of their descriptions."""
    key = "_".join(column.casefold().split())
    return key if any(f" {key}=" in f" {text}" for text in records.descriptions) else None


def labels_of(
    records: SequenceSet | Features,
    path: PathLike | None = None,
    *,
    column: str | None = None,
    field: str | None = None,
    pattern: str | None = None,
) -> Array:
    """The label of each record. Records without one are reported, and get "".

    They come from the file at `path`; or a `field` of the header, which is a key (`host=...`), a
    rank (`genus`) or a number (-1 is the last); or the first group of a `pattern` in it. With none
    of these they are the table's `column` or its column `label`, or else the headers' `label=`.
    With a file of lineages, `field` picks from those.
    """
    if sum(map(bool, (path or column, field and not path, pattern))) > 1:
        raise OptionError("give labels one way: `labels`, `label_field` or `label_pattern`")
    if path:
        found = match_labels(records.names, read_labels(path, column))
        if field:
            found = np.array([field_of(lineage, field) for lineage in found], object)
    elif isinstance(records, Features) and not (field or pattern):
        notes = {key.casefold(): cells for key, cells in records.notes.items()}
        keys = [column.casefold()] if column else LABEL_COLUMNS
        found = np.array(next((notes[k] for k in keys if k in notes), [""] * len(records)), object)
    elif column and not isinstance(records, Features) and (key := _tag_of(column, records)):
        found = np.array(_from_headers(records, key, ""), object)
    elif column:
        raise OptionError("`label_column` needs a feature table, or a file given with `labels`")
    else:
        field = None if pattern else field or "label"
        found = np.array(_from_headers(records, field, pattern or ""), object)
    if not any(found):
        asked = column or pattern or (field != "label" and field)
        ways = "`labels`, `label_field`, `label_pattern` or `label_column`"
        raise DataError(
            f"no record has a label{f' under {asked!r}' if asked else ''}", f"see {ways}"
        )
    found = np.array(list(map(_as_seen, found)), object)
    report_unlabelled(records.names, found)
    _report_lookalikes(found)
    return found
