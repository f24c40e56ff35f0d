"""Regions from GFF3, GTF, BED, bedGraph, RepeatMasker, GenBank, EMBL or seqpat's own tables."""

import os
import re
from dataclasses import replace
from urllib.parse import unquote

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Regions
from seqpat.core.previews import counted
from seqpat.core.tables import strand_column
from seqpat.errors import DataError
from seqpat.io.columns import summary_rows
from seqpat.io.files import PathLike, naming, read_text, stem
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.numbers import is_number, is_whole
from seqpat.io.reader import FORMAT_WINDOW
from seqpat.io.sheets import RowTest, Sheet, find_header, parse_bare_sheet, parse_sheet
from seqpat.io.table_writers import HIDDEN_IN_BEDPE, LIKE_A_HEADER

_NOT_DATA = re.compile(r' *"?(#|track\s+\w+=|track *$|browser\s)')
_SEQUENCES = re.compile(r"\n(?:>|##FASTA)")
_NUMBER_IN_CELL = re.compile(r"[\t,;]-?\d")
_ATTRIBUTE = re.compile(r'([^\s;=]+)(?:=([^;]*)|\s+"([^"]*)"|\s+([^;]*))')
_LABELS = (
    *("name", "gene", "gene_name", "locus_tag", "product", "label", "gene_id", "target"),
    *("state", "pattern", "motif", "id", "transcript_id", "note"),
)
_EXTENT = re.compile(r"^##sequence-region\s+(\S+)\s+1\s+(\d+)", re.MULTILINE)
_CIRCULAR = re.compile(r"Is_circular=true", re.IGNORECASE)
_GUARD = re.compile(f"^_(?={LIKE_A_HEADER})")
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
    return _without_total(replace(sheet, rows=rows[first:], lines=sheet.lines[first:]))


def _without_total(sheet: Sheet) -> Sheet:
    """Without the rows in which a spreadsheet sums the others."""
    if totals := set(summary_rows([row[0] if row else "" for row in sheet.rows])):
        log.warning(
            "left out %s, from line %d", counted(len(totals), "total"), sheet.lines[min(totals)]
        )
        return sheet.select([k for k in range(len(sheet.rows)) if k not in totals])
    return sheet


def bed_names(sheet: Sheet, column: int) -> Array:
    """The records' names, without what keeps bedtools from taking their rows for headers."""
    names = sheet.column(column)
    plain = {name: _GUARD.sub("", name) for name in set(names)}
    for word, hidden in HIDDEN_IN_BEDPE.items():
        plain = {name: text.replace(hidden, word) for name, text in plain.items()}
    return np.array(list(map(plain.__getitem__, names)), object)


def own_table(text: str, leading: tuple[str, ...]) -> tuple[Sheet, dict[str, Array]] | None:
    """The columns of a table that seqpat wrote, 0-based again, if the text is one."""
    if find_header(text, leading) is None:
        return None
    sheet, columns = parse_sheet(text, leading), {}
    if {"chrom", "chr", "chromosome"} & set(sheet.keys):  # BED with a header: `name` is a label
        return None
    sheet = _without_total(sheet)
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
    spans = len(cells) >= 7 and is_whole(cells[3].removeprefix("-")) and is_whole(cells[4])
    return spans and cells[6] in _STRANDS and not is_whole(cells[2])


def _is_bed(cells: list[str]) -> bool:
    return len(cells) >= 3 and is_whole(cells[1]) and is_whole(cells[2])


def _is_repeatmasker(cells: list[str]) -> bool:
    return len(cells) >= 14 and is_whole(cells[5]) and is_whole(cells[6]) and cells[8] in ("+", "C")


def _strands(sheet: Sheet, column: int) -> Array:
    strands = sheet.text(column)
    return np.where((strands == "+") | (strands == "-"), strands, ".").astype("U1")


def _label(attributes: str) -> str:
    """Of GFF3's `Name=x`, GTF's `gene_name "x"`, RepeatMasker's `Target "Motif:x"`, or a word."""
    found: dict[str, str] = {}
    for key, escaped, quoted, bare in _ATTRIBUTE.findall(attributes):
        if key.istitle() or key.lower() not in found:  # GFF3's own tags have a capital
            wrapped = escaped[:1] == '"' == escaped[-1:] and escaped.count('"') == 2
            found[key.lower()] = escaped[1:-1] if wrapped else escaped or quoted or bare
    if not found:
        return attributes.strip('.;" ')
    key = next((key for key in _LABELS if found.get(key, "").strip(". ")), "")
    label = found.get(key, "").strip()
    return unquote(label.split()[0].strip('"').removeprefix("Motif:") if key == "target" else label)


def _gff(sheet: Sheet, text: str) -> Regions:
    """On a circle, a feature that starts before the origin or after its own end crosses it."""
    sheet.require(np.array([len(row) >= 7 for row in sheet.rows]), "a GFF row has nine columns")
    before = np.array([row[3].startswith("-") for row in sheet.rows])
    unsigned = (
        replace(sheet, rows=[[*row[:3], row[3].removeprefix("-")] for row in sheet.rows])
        if before.any()
        else sheet
    )
    starts, ends = unsigned.positions(3) * np.where(before, -1, 1) - 1, sheet.positions(4)
    names, joint = list(map(unquote, sheet.text(0))), sheet.delimiter.replace("\t", ";")
    attributes = [joint.join(row[8:]).rstrip(",") for row in sheet.rows]
    marks = np.array([bool(_CIRCULAR.search(cell)) for cell in attributes]) & (starts == 0)
    circles = {names[k]: int(ends[k]) for k in np.flatnonzero(marks)}
    lengths = {unquote(name): int(end) for name, end in _EXTENT.findall(text)} | circles
    laps = np.array([circles.get(name, 0) for name in names])
    starts, ends = starts + laps * (starts < 0), ends + laps * ((starts < 0) | (starts > ends))
    if (short := before & (starts < 0)).any():
        log.warning(
            "line %d starts before its record, and is cut there", sheet.lines[short.argmax()]
        )
    starts[short] = 0
    sheet.require((starts >= 0) & (starts <= ends), "a start is from 1 to its end")
    columns = {"name": names, "start": starts, "end": ends, "strand": _strands(sheet, 6)}
    columns |= {"type": list(map(unquote, sheet.text(2))), "label": list(map(_label, attributes))}
    regions = Regions(columns, {"parent_length": [lengths.get(name, 0) for name in names]})
    return regions[
        np.flatnonzero(~marks | (sheet.text(1) != "seqpat"))
    ]  # its landmarks are no finds


def _repeatmasker(sheet: Sheet) -> Regions:
    """Its `.out` table. The classes of repeat are the types."""
    starts, ends = sheet.positions(5) - 1, sheet.positions(6)
    sheet.require((starts >= 0) & (starts <= ends), "a start is from 1 to its end")
    columns = {"name": sheet.text(4), "start": starts, "end": ends}
    kinds = [cell.partition("/")[0] for cell in sheet.column(10)]
    strands = strand_column(sheet.text(8) == "C")
    return Regions(columns | {"strand": strands, "type": kinds, "label": sheet.text(9)})


def _bed(sheet: Sheet, is_graph: bool | None) -> Regions:
    columns = {"name": bed_names(sheet, 0), "start": sheet.positions(1), "end": sheet.positions(2)}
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
        return parse_regions(read_text(path), path)


def parse_regions(text: str, path: PathLike) -> Regions:
    regions = _parse(text, set(os.fspath(path).lower().split(".")[1:]))
    return regions.with_aside(source=np.full(len(regions), stem(path), object))


def _parse(text: str, extensions: set[str]) -> Regions:
    if ENTRY.search(text[:FORMAT_WINDOW]):
        entries = parse_entries(text, None)
        assert entries.features is not None
        names, accessions = entries.features["name"], entries.accessions or {}
        lengths = dict(zip(entries.names, entries.lengths.tolist(), strict=True))
        return entries.features.with_aside(
            accession=[accessions.get(name, name) for name in names],
            parent_length=[lengths[name] for name in names],
        )
    if own := own_table(text, Regions.leading):
        return Regions(own[1])
    if text.lstrip().startswith(">") and not extensions & {"gff", "gff3"}:
        raise DataError("it is FASTA, which holds no regions", "give a GFF3, GTF or BED file")
    formats = "GFF3, GTF, BED, bedGraph or RepeatMasker's table"
    sheet = interval_rows(text, lambda c: _is_gff(c) or _is_repeatmasker(c) or _is_bed(c), formats)
    if sheet.rows and _is_gff(sheet.rows[0]):
        return _gff(sheet, text)
    if sheet.rows and _is_repeatmasker(sheet.rows[0]):
        return _repeatmasker(sheet)
    if "type=bedgraph" in text[:4096].lower() or extensions & {"bedgraph", "bg", "bdg"}:
        return _bed(sheet, True)
    return _bed(sheet, False if "bed" in extensions else None)
