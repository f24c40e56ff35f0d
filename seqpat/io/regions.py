"""Regions from GFF3, GTF, BED, bedGraph, GenBank, EMBL or seqpat's own tables."""

import os
import re
from urllib.parse import unquote

import numpy as np

from seqpat.core import Array, Regions
from seqpat.errors import DataError
from seqpat.io.files import PathLike, naming, read_text
from seqpat.io.genbank import ENTRY, parse_entries
from seqpat.io.numbers import Rows, headless_rows, is_whole, own_table, to_numbers

_ATTRIBUTE = re.compile(r'([^\s;=]+)(?:=|\s+)"?([^;"]*)')
_LABELS = ("name", "gene", "gene_name", "locus_tag", "product", "gene_id", "id")
_STRANDS = ("+", "-", ".", "?", "")


def _is_gff(cells: list[str]) -> bool:
    spans = len(cells) >= 7 and is_whole(cells[3]) and is_whole(cells[4])
    return spans and cells[6] in _STRANDS and not is_whole(cells[2])


def _is_bed(cells: list[str]) -> bool:
    return len(cells) >= 3 and is_whole(cells[1]) and is_whole(cells[2])


def _strands(rows: Rows, column: int) -> Array:
    strands = rows.text(column)
    return np.where((strands == "+") | (strands == "-"), strands, ".").astype("U1")


def _label(attributes: str) -> str:
    found = {key.lower(): value for key, value in _ATTRIBUTE.findall(attributes)}
    return unquote(next((found[key] for key in _LABELS if key in found), "")).strip()


def _gff(rows: Rows) -> Regions:
    rows.require(np.array([len(row) >= 7 for row in rows.cells]), "a GFF row has nine columns")
    starts, ends = rows.whole(3), rows.whole(4)
    rows.require((starts >= 1) & (starts <= ends + 1), "a start is from 1 to its end")
    return Regions(
        {
            "name": list(map(unquote, rows.text(0))),
            "start": starts - 1,
            "end": ends,
            "strand": _strands(rows, 6),
            "type": list(map(unquote, rows.text(2))),
            "label": [_label(";".join(row[8:])) for row in rows.cells],
        }
    )


def _bed(rows: Rows, is_graph: bool | None) -> Regions:
    columns = {"name": rows.text(0), "start": rows.whole(1), "end": rows.whole(2)}
    rows.require(columns["start"] <= columns["end"], "a start is not after its end")
    if is_graph is None:
        four = all(len(row) >= 4 and not any(row[4:]) for row in rows.cells)
        is_graph = (
            four and bool(rows.cells) and not np.isnan(to_numbers(rows.text(3).tolist())).any()
        )
    if is_graph:
        return Regions(columns | {"score": rows.numbers(3)})
    labels = rows.text(3)
    return Regions(
        columns | {"strand": _strands(rows, 5), "label": np.where(labels == ".", "", labels)}
    )


def read_regions(path: PathLike) -> Regions:
    """The intervals of a file, with `strand`, `type` and `label` where it has them.

    A bedGraph gives `score` alone. Four-column BED with numbers for names looks just like one,
    and only there does the file's extension decide.
    """
    with naming(path):
        text = read_text(path)
        if ENTRY.search(text[: 1 << 16]):
            features = parse_entries(text, None).features
            assert features is not None
            return features
        if own := own_table(text, Regions.leading):
            return Regions(own[0])
        extensions = set(os.fspath(path).lower().split(".")[1:])
        if text.lstrip().startswith(">") and not extensions & {"gff", "gff3"}:
            raise DataError("it is FASTA, which holds no regions; give a GFF3, GTF or BED file")
        rows = headless_rows(text, lambda c: _is_gff(c) or _is_bed(c), "GFF3, GTF, BED or bedGraph")
        if rows.cells and _is_gff(rows.cells[0]):
            return _gff(rows)
        if "type=bedgraph" in text[:4096].lower() or extensions & {"bedgraph", "bg", "bdg"}:
            return _bed(rows, True)
        return _bed(rows, False if "bed" in extensions else None)
