"""Regions from GFF3, GTF, BED, bedGraph, GenBank, EMBL or seqpat's own tables."""

import os
import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from seqpat.core import Array, Regions
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.numbers import is_number, is_whole
from seqpat.io.reader import FORMAT_WINDOW
from seqpat.io.sheets import RowTest, Sheet, find_header, parse_bare_sheet, parse_sheet

_NOT_DATA = re.compile(r' *"?(#|track\s+\w+=|track *$|browser\s)')
_SEQUENCES = re.compile(r"\n(?:>|##FASTA)")
_NUMBER_IN_CELL = re.compile(r"[\t,;]-?\d")
_ATTRIBUTE = re.compile(r'([^\s;=]+)(?:=|\s+)"?([^;"]*)')
_LABELS = ("name", "gene", "gene_name", "locus_tag", "product", "gene_id", "id")
_STRANDS = ("+", "-", ".", "?", "")


def interval_rows(text: str, fits: RowTest, formats: str) -> Sheet:
    """The rows of an interval file, without its titles, its comments and any FASTA at its end."""
    if end := _SEQUENCES.search("\n" + text):
        text = text[: end.start()]
    sheet = parse_bare_sheet(text, fits, _NOT_DATA)
    # A row that was added by hand may have spaces where the others have tabs.
    rows = [row if len(row) > 2 else " ".join(row).split() for row in sheet.rows]
    first = next((k for k, row in enumerate(rows) if fits(row)), len(rows))
    titles = ["\t".join(row) for row in sheet.rows[:first]]
    damaged = [k for k, title in enumerate(titles) if _NUMBER_IN_CELL.search(title)]
    if damaged or (titles and first == len(rows)):
        k = min(damaged, default=0)
        problem = f"{titles[k][:80]!r} is not {formats}"
        raise DataError(problem, "check the file", line=sheet.lines[k])
    return replace(sheet, rows=rows[first:], lines=sheet.lines[first:])


def own_table(text: str, leading: tuple[str, ...]) -> tuple[Sheet, dict[str, Array]] | None:
    """The columns of a table that seqpat wrote, 0-based again, if the text is one."""
    if find_header(text, leading) is None:
        return None
    sheet, columns = parse_sheet(text, leading), {}
    if {"chrom", "chr", "chromosome"} & set(sheet.keys):  # BED with a header: `name` is a label
        return None
    scores = [key for key in ("score", "identity") if key in sheet.keys]
    numbers = dict(zip(scores, sheet.numbers(*scores, missing=True), strict=True))
    for k, key in enumerate(sheet.keys):
        if key in leading and key.endswith(("start", "end")):
            columns[key] = sheet.positions(k) - key.endswith("start")
        elif key:
            columns[key] = numbers[key] if key in numbers else sheet.text(k)
    for key in (key for key in leading if key.endswith("start")):
        start, end = columns[key], columns[key.replace("start", "end")]
        sheet.require((start >= 0) & (start <= end), "a start is from 1 to its end")
    return sheet, columns


def _is_gff(cells: list[str]) -> bool:
    spans = len(cells) >= 7 and is_whole(cells[3]) and is_whole(cells[4])
    return spans and cells[6] in _STRANDS and not is_whole(cells[2])


def _is_bed(cells: list[str]) -> bool:
    return len(cells) >= 3 and is_whole(cells[1]) and is_whole(cells[2])


def _strands(sheet: Sheet, column: int) -> Array:
    strands = sheet.text(column)
    return np.where((strands == "+") | (strands == "-"), strands, ".").astype("U1")


def _label(attributes: str) -> str:
    found = {key.lower(): value for key, value in _ATTRIBUTE.findall(attributes)}
    return unquote(next((found[key] for key in _LABELS if key in found), "")).strip()


def _gff(sheet: Sheet) -> Regions:
    sheet.require(np.array([len(row) >= 7 for row in sheet.rows]), "a GFF row has nine columns")
    starts, ends = sheet.positions(3), sheet.positions(4)
    sheet.require((starts >= 1) & (starts <= ends + 1), "a start is from 1 to its end")
    return Regions(
        {
            "name": list(map(unquote, sheet.text(0))),
            "start": starts - 1,
            "end": ends,
            "strand": _strands(sheet, 6),
            "type": list(map(unquote, sheet.text(2))),
            "label": [_label(";".join(row[8:])) for row in sheet.rows],
        }
    )


def _bed(sheet: Sheet, is_graph: bool | None) -> Regions:
    columns = {"name": sheet.text(0), "start": sheet.positions(1), "end": sheet.positions(2)}
    sheet.require(columns["start"] <= columns["end"], "a start is not after its end")
    if is_graph is None:
        four = all(len(row) >= 4 and not any(row[4:]) for row in sheet.rows)
        is_graph = four and bool(sheet.rows) and all(map(is_number, sheet.column(3)))
    if is_graph:
        return Regions(columns | {"score": sheet.numbers(3, missing=True)[0]})
    labels = sheet.text(3)
    return Regions(
        columns | {"strand": _strands(sheet, 5), "label": np.where(labels == ".", "", labels)}
    )


def read_regions(path: PathLike) -> Regions:
    """The intervals of a file, with `strand`, `type` and `label` where it has them.

    A bedGraph gives `score` alone. Four-column BED with numbers for names looks just like one,
    and only there does the file's extension decide.
    """
    with naming(path):
        text = read_text(path)
        if ENTRY.search(text[:FORMAT_WINDOW]):
            features = parse_entries(text, None).features
            assert features is not None
            return features
        if own := own_table(text, Regions.leading):
            return Regions(own[1])
        extensions = set(os.fspath(path).lower().split(".")[1:])
        if text.lstrip().startswith(">") and not extensions & {"gff", "gff3"}:
            raise DataError("it is FASTA, which holds no regions", "give a GFF3, GTF or BED file")
        sheet = interval_rows(
            text, lambda c: _is_gff(c) or _is_bed(c), "GFF3, GTF, BED or bedGraph"
        )
        if sheet.rows and _is_gff(sheet.rows[0]):
            return _gff(sheet)
        if "type=bedgraph" in text[:4096].lower() or extensions & {"bedgraph", "bg", "bdg"}:
            return _bed(sheet, True)
        return _bed(sheet, False if "bed" in extensions else None)
