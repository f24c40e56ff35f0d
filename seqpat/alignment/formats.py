"""Alignments as files. In all of them A is the query and B the reference."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from seqpat.alignment.result import Alignments
from seqpat.alignment.scheme import DIFFERENT, ONLY_A
from seqpat.alignment.views import EMBOSS_FOOTER, EMBOSS_HEADER, emboss_view, pair_view
from seqpat.core import DNA
from seqpat.errors import DataError, OptionError
from seqpat.io.table_writers import format_rows, format_table, one_word

_NOT_IN_SAM_QUERY = re.compile(r"^\*$|[^!-?A-~]")
_NOT_IN_SAM_REFERENCE = re.compile(r"^[*=]|[^0-9A-Za-z!#$%&*+./:;=?@^_|~-]")


def _text(found: Alignments) -> Iterator[str]:
    for k, one in enumerate(found):
        note = ""
        if "evalue" in found.extra:
            note = f", {found.extra['bits'][k]:.1f} bits, E-value {found.extra['evalue'][k]:.2g}"
        yield pair_view(one, note)


def _fasta(found: Alignments) -> Iterator[str]:
    for one in found:
        spans = f"{one.a_start + 1}-{one.a_end} {one.strand}", f"{one.b_start + 1}-{one.b_end} +"
        for record, span, row in zip((one.a, one.b), spans, one.rows, strict=True):
            lines = (f"{row[start : start + 60]}\n" for start in range(0, len(row), 60))
            yield f">{one_word(record.name)} {span}\n{''.join(lines)}"


def _paf(found: Alignments) -> Iterator[str]:
    table = found.matches[found.aligned.columns > 0]
    return format_table(table.with_aside(paf_cigar=table["cigar"]), "paf")


def _blast(found: Alignments) -> Iterator[str]:
    """BLAST's 12 columns. The reverse strand shows as a subject that runs backwards."""
    table, runs, offsets = found.matches, found.aligned.runs, found.aligned.run_offsets
    mismatches, openings = (
        np.diff(np.concatenate([[0], np.cumsum(values)])[offsets])
        for values in ((runs >> 2) * (runs & 3 == DIFFERENT), runs & 3 >= ONLY_A)
    )
    start, end = table["b_start"] + 1, table["b_end"]
    percent = np.char.mod("%.3f", 100 * found.aligned.identity)
    fields = [
        *(table["a_name"], table["b_name"], percent, table["columns"], mismatches, openings),
        *(
            table["a_start"] + 1,
            table["a_end"],
            *np.where(found.reverse, (end, start), (start, end)),
        ),
        *(table["evalue"], table["bits"]),
    ]
    return format_rows(fields, one_word)


def _sam_name(name: str, forbidden: re.Pattern[str]) -> str:
    """Percent-encoded where SAM forbids a character, so that different names stay different."""
    return forbidden.sub(lambda match: "%" + match[0].encode().hex("%").upper(), one_word(name))


def _sam_references(found: Alignments) -> list[str]:
    return [_sam_name(name, _NOT_IN_SAM_REFERENCE) for name in found.b.names]


def _sam_header(found: Alignments) -> str:
    names, b = _sam_references(found), found.b
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"SAM needs a name for each reference, and several are {repeated[0]!r}")
    lines = ["@HD\tVN:1.6\tSO:unsorted\tGO:query"]
    for name, length, circular in zip(names, b.parent_lengths, b.circular, strict=True):
        lines += [f"@SQ\tSN:{name}\tLN:{length}" + "\tTP:circular" * bool(circular)] * bool(length)
    return "\n".join([*lines, "@PG\tID:seqpat\tPN:seqpat\n"])


def _sam(found: Alignments) -> Iterator[str]:
    """A query's best alignment is its primary one. Only DNA has a place in the SEQ field."""
    references, aligned, table = _sam_references(found), found.aligned, found.matches
    placed = (aligned.a_end > aligned.a_start) & (aligned.b_end > aligned.b_start)
    order = np.lexsort((-aligned.score, ~placed, found.a_records))
    primary = set(order[np.diff(found.a_records[order], prepend=-1) != 0].tolist())
    for k in range(len(found)):
        query, reverse = found.a[int(found.a_records[k])], bool(found.reverse[k] and placed[k])
        name = _sam_name(query.name, _NOT_IN_SAM_QUERY)[:254]
        letters = "*"
        if query.alphabet == DNA and len(query):
            codes = DNA.reverse_complement(query.codes) if reverse else query.codes
            letters = DNA.decode(codes).replace("-", "N")
        if not placed[k]:
            yield f"{name}\t4\t*\t0\t0\t*\t*\t0\t0\t{letters}\t*\n" * (k in primary)
            continue
        outside = query.offset, query.parent_length - query.offset - len(query)
        clips = [(outside[reverse], "H"), (aligned.a_start[k], "S"), (1, "")]
        clips += [(len(query) - aligned.a_end[k], "S"), (outside[not reverse], "H")]
        cigar = "".join(f"{n}{kind}" if kind else table["cigar"][k] for n, kind in clips if n)
        flag, score = 16 * reverse + 256 * (k not in primary), aligned.score[k].item()
        place = f"{references[found.b_records[k]]}\t{table['b_start'][k] + 1}"
        tags = f"NM:i:{aligned.columns[k] - aligned.identical[k]}"
        tags += f"\tAS:i:{round(score)}" + f"\tas:f:{score}" * (score != round(score))
        yield f"{name}\t{flag}\t{place}\t255\t{cigar}\t*\t0\t0\t{letters}\t*\t{tags}\n"


def _emboss(found: Alignments) -> Iterable[str]:
    return (emboss_view(one) for one in found if one.length)


_WRITERS = {
    "text": _text,
    "paf": _paf,
    "sam": _sam,
    "fasta": _fasta,
    "emboss": _emboss,
    "m8": _blast,
}
FORMATS = ("tsv", *_WRITERS)


def format_alignments(
    found: Alignments, form: str, *, first: bool = True, last: bool = True
) -> Iterator[str]:
    """The text of a file, or of one of the batches that make it up."""
    if form in ("fasta", "emboss") and found.scoring.alphabet.unit != "letters":
        raise OptionError(f"the {form} format holds only letters; use text or tsv")
    if form == "m8" and "evalue" not in found.extra:
        raise OptionError("the m8 format is for the hits of a search")
    if form == "tsv":
        yield from format_table(found.matches, form, header=first)
        return
    if first and form in ("sam", "emboss"):
        yield _sam_header(found) if form == "sam" else EMBOSS_HEADER
    yield from _WRITERS[form](found)
    if last and form == "emboss":
        yield EMBOSS_FOOTER
