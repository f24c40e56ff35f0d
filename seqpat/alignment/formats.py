"""A table of alignments as SAM, and as BLAST's 12 columns. A is the query and B the reference."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from seqpat.core import DNA, Array, Matches, Sequence, SequenceSet
from seqpat.core.origins import cut_matches
from seqpat.errors import DataError
from seqpat.io.table_writers import one_word
from seqpat.io.tsv import format_rows

_NOT_IN_SAM_QUERY = re.compile(r"^\*$|[^!-?A-~]")
_NOT_IN_SAM_REFERENCE = re.compile(r"^[*=]|[^0-9A-Za-z!#$%&*+./:;=?@^_|~-]")
_LONGEST_SAM_QUERY = 254  # by the specification
_UNMAPPED, _REVERSE, _SECONDARY, _SUPPLEMENTARY = 4, 16, 256, 2048  # SAM's flags


def format_m8(hits: Matches) -> Iterator[str]:
    """BLAST's 12 columns. The reverse strand shows as a subject that runs backwards.

    If the query was translated, it is that which does.
    """
    hits, _ = cut_matches(hits)
    percent = np.char.mod("%.3f", 100 * (hits["identical"] / hits["columns"]))
    counts = hits["columns"], hits["mismatches"], hits["gap_openings"]
    spans = [(hits[f"{side}_start"] + 1, hits[f"{side}_end"]) for side in "ab"]
    reverse, query = hits["strand"] == "-", hits.get("translated", "") == "a"
    turned = zip(spans, (reverse & query, reverse & ~query), strict=True)
    places = np.concatenate([np.where(flags, span[::-1], span) for span, flags in turned])
    fields = hits["a_name"], hits["b_name"], percent, *counts, *places, hits["evalue"], hits["bits"]
    return format_rows(fields, one_word)


def _sam_name(name: str, forbidden: re.Pattern[str]) -> str:
    """Percent-encoded where SAM forbids a character, so that different names stay different."""
    return forbidden.sub(lambda match: "%" + match[0].encode().hex("%").upper(), one_word(name))


def reference_names(references: SequenceSet, form: str) -> list[str]:
    """As SAM and VCF allow them."""
    names = [_sam_name(name, _NOT_IN_SAM_REFERENCE) for name in references.names]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"{form} needs a name for each reference, and several are {repeated[0]!r}")
    return names


def sam_header(b: SequenceSet) -> str:
    names = reference_names(b, "SAM")
    lines = ["@HD\tVN:1.6\tSO:unsorted\tGO:query"]
    for name, length, circular in zip(names, b.parent_lengths, b.circular, strict=True):
        lines += [f"@SQ\tSN:{name}\tLN:{length}" + "\tTP:circular" * bool(circular)] * bool(length)
    return "\n".join([*lines, "@PG\tID:seqpat\tPN:seqpat\n"])


def _sam_letters(query: Sequence, reverse: bool) -> str:
    """Only DNA has a place in the SEQ field."""
    if query.alphabet != DNA or not len(query):
        return "*"
    codes = DNA.reverse_complement(query.codes) if reverse else query.codes
    return DNA.decode(codes).replace("-", "N")


def _clipped(piece: dict[str, Any], query: Sequence) -> str:
    """The rest of the query is clipped softly, and what a region left of its parent hard.

    A translated hit has no letters, and so all the rest is clipped hard.
    """
    cigar, start, end = piece["cigar"], piece["a_start"], piece["a_end"]
    first, last = (start, end) if "frame" in piece else (query.offset, query.offset + len(query))
    sides = (first, start - first), (piece["length"] - last, last - end)
    (hard, soft), (hard_end, soft_end) = sides[::-1] if piece["strand"] == "-" else sides
    clips = (hard, "H"), (soft, "S"), (soft_end, "S"), (hard_end, "H")
    operations = [f"{length}{kind}" if length else "" for length, kind in clips]
    return "".join([*operations[:2], cigar, *operations[2:]])


def _primary(table: Matches, placed: Array) -> Array:
    """Whether each row is its query's best."""
    order = np.lexsort((-table["score"], ~placed, table["a_record"]))
    primary = np.zeros(len(table), bool)
    primary[order] = np.diff(table["a_record"][order], prepend=-1) != 0
    return primary


def _in_bases(cigar: str, reverse: bool) -> str:
    """A path of amino acids along a frame, as one of bases along the forward strand."""
    runs = re.findall(r"(\d+)(\D)", cigar.replace("=", "M").replace("X", "M"))
    joined = groupby(runs[::-1] if reverse else runs, itemgetter(1))
    return "".join(f"{3 * sum(int(n) for n, _ in same)}{kind}" for kind, same in joined)


def _in_symbols_of_b(table: Matches) -> Matches:
    """Translated hits with the query and the path counted as the reference is."""
    start, end, length = (table[f"a_{key}"] for key in ("start", "end", "parent_length"))
    if "a" in table["translated"]:
        start, end, length = start // 3, end // 3, length // 3
    else:
        start, end, length = 3 * start, 3 * end, 3 * length
        cigars = list(map(_in_bases, table["cigar"], table["strand"] == "-"))
        table = table.with_columns(cigar=np.array(cigars, object))
    table = table.with_columns(a_start=start, a_end=end)
    return table.with_aside(a_parent_length=length, paf_cigar=table["cigar"])


def format_sam(table: Matches, queries: SequenceSet) -> Iterator[str]:
    """The lines that follow the header. A query that aligns nowhere has one, as unmapped.

    An alignment across an origin is split there: most programs read no further than the end.
    """
    table = _in_symbols_of_b(table) if "translated" in table else table
    placed = (table["a_end"] > table["a_start"]) & (table["b_end"] > table["b_start"])
    pieces, rows = cut_matches(table.with_columns(placed=placed, primary=_primary(table, placed)))
    edits = pieces["columns"] - pieces["identical"]
    pieces = pieces.with_columns(
        whole=rows, record=pieces["a_record"], length=pieces["a_parent_length"], edits=edits
    )
    reference = cache(lambda name: _sam_name(name, _NOT_IN_SAM_REFERENCE))
    for _, (first, *rest) in groupby(pieces, itemgetter("whole")):
        query = queries[0 if "frame" in first else first["record"]]
        name = _sam_name(first["a_name"], _NOT_IN_SAM_QUERY)[:_LONGEST_SAM_QUERY]
        if first["placed"]:
            yield from _sam_lines(name, query, reference(first["b_name"]), [first, *rest])
        elif first["primary"]:
            yield f"{name}\t{_UNMAPPED}\t*\t0\t0\t*\t*\t0\t0\t{_sam_letters(query, False)}\t*\n"


def _sam_lines(
    name: str, query: Sequence, reference: str, pieces: list[dict[str, Any]]
) -> Iterator[str]:
    """The longest piece stands for the alignment, and the others supplement it."""
    pieces.sort(key=lambda piece: piece["a_start"] - piece["a_end"])
    strand, score = pieces[0]["strand"], pieces[0]["score"]
    flag = _REVERSE * (strand == "-") + _SECONDARY * (not pieces[0]["primary"])
    rest = f"*\t0\t0\t{_sam_letters(query, strand == '-')}\t*"
    scores = f"AS:i:{round(score)}" + f"\tas:f:{score}" * (score != round(score))
    parts = [
        (
            piece["b_start"] + 1,
            _clipped(piece, query),
            piece["edits"],
        )
        for piece in pieces
    ]
    for k, (start, cigar, edits) in enumerate(parts):
        others = [
            f"{reference},{s},{strand},{c},255,{e};" for s, c, e in parts[:k] + parts[k + 1 :]
        ]
        tags = f"ZF:i:{pieces[0]['frame']}" if "frame" in pieces[0] else f"NM:i:{edits}"
        tags += f"\t{scores}" + f"\tSA:Z:{''.join(others)}" * bool(others)
        place = f"{reference}\t{start}\t255\t{cigar}"
        yield f"{name}\t{flag + _SUPPLEMENTARY * bool(k)}\t{place}\t{rest}\t{tags}\n"
