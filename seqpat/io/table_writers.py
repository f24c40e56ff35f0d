"""Tables as text. One writer a format serves every command."""

import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote

import numpy as np

from seqpat.compute import log
from seqpat.core import Array, Matches, Table
from seqpat.core.origins import crosses, cut_matches, cut_regions
from seqpat.errors import DataError
from seqpat.io.tsv import format_rows, format_tsv

LIKE_A_HEADER = "(?i:#|track|browser|visibility|chrom$)"
"""bedtools skips a row that begins so."""
HIDDEN_IN_BEDPE = {"track": "%74rack", "browser": "%62rowser"}
"""There it skips a row with one of these words anywhere in its first name."""

_PAF_TAGS = {
    "edits": "NM:i:",
    "paf_type": "tp:A:",
    "genome": "gn:Z:",
    "paf_cigar": "cg:Z:",
    "evalue": "ev:f:",
    "frame": "fr:i:",
    "sampled": "sa:i:",
}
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


def _guarded(names: Array, *, tell: bool = True) -> Array:
    """The names, with `_` before those that would make their rows pass for headers."""
    odd = sorted(filter(re.compile(LIKE_A_HEADER).match, map(str, set(names.tolist()))))
    if odd and tell:
        log.warning("%r is written as %r, or BED's readers would skip it", odd[0], f"_{odd[0]}")
    return np.where(np.isin(names, odd), "_" + names.astype(object), names) if odd else names


def _score(table: Table) -> Array | str:
    """The scores, with a point for any that is missing."""
    scores = _first(table, "score")
    if isinstance(scores, str) or scores.dtype.kind != "f" or np.isfinite(scores).all():
        return scores
    return np.where(np.isfinite(scores), np.char.mod("%.10g", scores), ".")


def _bed(table: Table) -> Iterator[str]:
    """BED6. Its score is a whole number from 0 to 1,000."""
    table = cut_regions(table)
    score = np.clip(np.nan_to_num(table.get("score", 0)), 0, 1000).round().astype(int)
    label = _first(table, "label", "state", "pattern", "motif", "type")
    place = _guarded(table["name"]), table["start"], table["end"]
    return format_rows((*place, label, score, _first(table, "strand")), one_word)


def _bedgraph(table: Table) -> Iterator[str]:
    if "score" not in table:
        raise DataError("bedGraph holds scores, which these regions lack", "write BED")
    table = cut_regions(table)
    place = _guarded(table["name"]), table["start"], table["end"]
    return format_rows((*place, table["score"]), one_word)


def _tabbed(fields: list[Array | str]) -> list[Array | str]:
    return [cell for field in fields for cell in (field, "\t")]


def _escaped(values: Array, escape: Callable[[str], str]) -> Array:
    if values.dtype.kind not in "OU":
        return values
    return np.array([escape(str(text)) or "." for text in values.tolist()], object)


def _landmarks(table: Table) -> Iterator[str]:
    """A feature may end past its record only if a row for the whole record calls it circular."""
    across = table[crosses(table)]
    names = _escaped(across["name"], _percent(_NOT_IN_GFF_ID)).tolist()
    for name, length in dict(zip(names, across.get("parent_length", 0), strict=True)).items():
        yield f"{name}\tseqpat\tregion\t1\t{length}\t.\t.\t.\tID={name};Is_circular=true\n"


def _gff3(table: Table) -> Iterator[str]:
    """Columns without a field of their own become attributes, and `label` the Name."""
    escape = _percent(_RESERVED_IN_GFF)
    own = ("name", "start", "end", "strand", "score", "type")
    attributes: list[Array | str] = []
    for key in (key for key in table.columns if key not in own):
        tag = "Name" if key == "label" else escape(key.lower())
        attributes += [";" * bool(attributes) + f"{tag}=", _escaped(table[key], escape)]
    end = table["end"].clip(1)  # GFF3 puts an empty interval on the symbol before it
    fields: list[Array | str] = [
        *(_escaped(table["name"], _percent(_NOT_IN_GFF_ID)), "seqpat"),
        *(_escaped(table.get("type", "region"), escape), np.minimum(table["start"] + 1, end), end),
        *(_score(table), _first(table, "strand"), "."),
    ]
    yield from _landmarks(table)
    yield from format_rows([*_tabbed(fields), *(attributes or ["."])], str, joint="")


def _in_bedpe(names: Array) -> Array:
    """Pairs come in many batches, each of which would repeat a notice."""
    if any(word in str(name) for name in set(names.tolist()) for word in HIDDEN_IN_BEDPE):
        for word, hidden in HIDDEN_IN_BEDPE.items():
            names = np.array([str(name).replace(word, hidden) for name in names.tolist()], object)
    return _guarded(names, tell=False)


def _bedpe(table: Table) -> Iterator[str]:
    table, _ = cut_matches(table)
    places = [_in_bedpe(table[k]) if k.endswith("name") else table[k] for k in Matches.leading[:6]]
    extra = [values for key, values in table.columns.items() if key not in Matches.leading]
    return format_rows([*places, ".", _score(table), "+", table["strand"], *extra], one_word)


def _paf(table: Table) -> Iterator[str]:
    """A is the query. The asides `identical` and `columns` give columns 10 and 11."""
    if "a_parent_length" not in table or "b_parent_length" not in table:
        raise DataError(
            "PAF needs the records' lengths, which these matches lack", "write TSV or BEDPE"
        )
    table, _ = cut_matches(table)
    spans = np.maximum(table["a_end"] - table["a_start"], table["b_end"] - table["b_start"])
    a, b = (
        [table[f"{side}_{key}"] for key in ("name", "parent_length", "start", "end")]
        for side in "ab"
    )
    columns = table.get("columns", spans)
    if "identical" not in table:
        estimate = np.nan_to_num(table.get("identity", 0) * columns)
        table = table.with_aside(identical=estimate.round().astype(int))
    counts = table["identical"], columns
    quality = table.aside.get("quality", "255")
    row = _tabbed([*a, table["strand"], *b, *counts, quality])[:-1]
    if "paf_tags" in table:  # of rows that were read from PAF
        return format_rows([*row, table["paf_tags"]], _tags, joint="")
    if np.isfinite(table["score"]).all():
        row += ["\tAS:f:" if table["score"].dtype.kind == "f" else "\tAS:i:", table["score"]]
    for key, tag in _PAF_TAGS.items():
        if key in table and (key != "paf_cigar" or table[key].any()):
            row += [f"\t{tag}", table[key]]
    return format_rows(row, _field, joint="")


def _tags(text: str) -> str:
    """Each tag has its tab before it, which no name has."""
    return text if text[:1] in "\t" else _field(text)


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
