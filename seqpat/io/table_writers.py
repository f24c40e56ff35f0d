"""Tables as text. One writer a format serves every command."""

import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote

import numpy as np

from seqpat.core import Array, Matches, Table
from seqpat.errors import DataError
from seqpat.io.tsv import format_rows, format_tsv

_RESERVED_IN_GFF = re.compile(r"[\x00-\x1f\x7f%;=&,]")
_NOT_IN_GFF_ID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")


def one_word(name: str) -> str:
    """A name for a format whose fields end at a space."""
    return "_".join(name.split()) or "."


def _field(text: str) -> str:
    """A row that began with # would be taken for a comment."""
    return re.sub("^#", "_#", one_word(text))


def _percent(pattern: re.Pattern[str]) -> Callable[[str], str]:
    return lambda text: pattern.sub(lambda match: quote(match[0], safe=""), text)


def _first(table: Table, *keys: str) -> Array | str:
    return next((table[key] for key in keys if key in table), ".")


def _bed(table: Table) -> Iterator[str]:
    """BED6. Its score is a whole number from 0 to 1,000."""
    score = np.clip(np.nan_to_num(table.get("score", 0)), 0, 1000).round().astype(int)
    label = _first(table, "label", "state", "pattern", "motif", "type")
    fields = table["name"], table["start"], table["end"], label, score, _first(table, "strand")
    return format_rows(fields, _field)


def _bedgraph(table: Table) -> Iterator[str]:
    return format_rows((table[key] for key in ("name", "start", "end", "score")), _field)


def _tabbed(fields: list[Array | str]) -> list[Array | str]:
    return [cell for field in fields for cell in (field, "\t")]


def _escaped(values: Array, escape: Callable[[str], str]) -> Array:
    if values.dtype.kind not in "OU":
        return values
    return np.array([escape(str(text)) or "." for text in values.tolist()], object)


def _gff3(table: Table) -> Iterator[str]:
    """Columns without a field of their own become attributes, and `label` the Name."""
    escape = _percent(_RESERVED_IN_GFF)
    own = ("name", "start", "end", "strand", "score", "type")
    attributes: list[Array | str] = []
    for key in (key for key in table.columns if key not in own):
        tag = "Name" if key == "label" else escape(key.lower())
        attributes += [";" * bool(attributes) + f"{tag}=", _escaped(table[key], escape)]
    fields: list[Array | str] = [
        *(_escaped(table["name"], _percent(_NOT_IN_GFF_ID)), "seqpat"),
        *(_escaped(table.get("type", "region"), escape), table["start"] + 1, table["end"]),
        *(_first(table, "score"), _first(table, "strand"), "."),
    ]
    row = [*_tabbed(fields), *(attributes or ["."])]
    return format_rows(row, str, joint="")


def _bedpe(table: Table) -> Iterator[str]:
    places = [table[key] for key in Matches.leading[:6]]
    extra = [values for key, values in table.columns.items() if key not in Matches.leading]
    return format_rows([*places, ".", table["score"], "+", table["strand"], *extra], _field)


def _paf(table: Table) -> Iterator[str]:
    """A is the query. The asides `identical` and `columns` give columns 10 and 11."""
    if "a_parent_length" not in table:
        raise DataError(
            "PAF needs the records' lengths, which these matches lack", "write TSV or BEDPE"
        )
    spans = np.maximum(table["a_end"] - table["a_start"], table["b_end"] - table["b_start"])
    a, b = (
        [table[f"{side}_{key}"] for key in ("name", "parent_length", "start", "end")]
        for side in "ab"
    )
    counts = table.get("identical", 0), table.get("columns", spans)
    fields: list[Array | str] = [*a, table["strand"], *b, *counts, "255"]
    row = _tabbed(fields)
    row += ["AS:f:" if table["score"].dtype.kind == "f" else "AS:i:", table["score"]]
    for key, tag in (("paf_cigar", "cg:Z:"), ("evalue", "ev:f:"), ("sampled", "sa:i:")):
        if key in table:
            row += [f"\t{tag}", table[key]]
    return format_rows(row, _field, joint="")


_WRITERS: Mapping[str, Callable[[Table], Iterator[str]]] = {
    "bed": _bed,
    "bedgraph": _bedgraph,
    "gff3": _gff3,
    "bedpe": _bedpe,
    "paf": _paf,
}


def format_table(table: Table, form: str, *, header: bool = True) -> Iterator[str]:
    """The text of a table, or without `header` of a further batch of its rows."""
    if form == "tsv":
        yield from format_tsv(table, header=header)
        return
    if header and form == "gff3":
        yield "##gff-version 3\n"
    yield from _WRITERS[form](table)
