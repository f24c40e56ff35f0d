"""Alignments laid out for reading: seqpat's own pair view, that of EMBOSS, and gapped FASTA."""

from collections.abc import Iterator
from html import escape
from itertools import islice, pairwise

import numpy as np

from seqpat.alignment.codons import Codons
from seqpat.alignment.pair import AlignedPair
from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.core import Array, Scoring
from seqpat.io.table_writers import one_word

_WIDTH, _EMBOSS_WIDTH = 60, 50
"""Columns a line: as BLAST and FASTA files have it, and as EMBOSS has."""
_NAME_WIDTH = 24  # with the positions, a line then stays within about 100 characters
_BLOCKS_SHOWN = 10  # about a screen of a notebook
PROFILE = "profile HMM"
"""The name of a scoring that only marks the similar pairs in an alignment with a consensus."""


def describe_scoring(scoring: Scoring) -> str:
    if scoring.name == PROFILE:
        return PROFILE
    return f"{scoring}, gap open {scoring.gap_open:g}, extend {scoring.gap_extend:g}"


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else "↵" if c == "\n" else "·" for c in text)


def _marks(found: AlignedPair, different: str) -> list[str]:
    kinds, _, _, similar = found.columns
    choices = [kinds == SAME, similar, kinds == DIFFERENT]
    return list(np.select(choices, ["|", ":", different], " ").tolist())


def _positions(places: Array, codons: Codons | None) -> tuple[Array, Array]:
    """Where these symbols begin and end, 1-based: a translated amino acid has three bases."""
    if codons is None:
        return places + 1, places + 1
    first, last = codons.at(places) - codons.reverse, codons.at(places + 1) - 1 + codons.reverse
    return first % codons.length + 1, last % codons.length + 1


def _ends(found: AlignedPair, edges: list[int]) -> Iterator[list[tuple[int, int]]]:
    """For each block of columns, the first and last 1-based position in A and in B.

    A row that is all gap repeats the last position before it.
    """
    kinds, in_a, in_b, _ = found.columns
    sides = [
        (*_positions(found.a.offset + in_a, found.codons_of("a")), kinds != ONLY_B),
        (*_positions(found.b.offset + in_b, found.codons_of("b")), kinds != ONLY_A),
    ]
    ends = [(0, found.a_end + 1 if found.reverse else found.a_start), (0, found.b_start)]
    for start, stop in pairwise(edges):
        for k, (firsts, lasts, filled) in enumerate(sides):
            shown = start + np.flatnonzero(filled[start:stop])
            ends[k] = (firsts[shown[0]], lasts[shown[-1]]) if len(shown) else (ends[k][1],) * 2
        yield ends


def _blocks(found: AlignedPair) -> Iterator[str]:
    first, second = found.symbols()
    rows, joint = [first, _marks(found, " "), second], ""
    edges = [*range(0, found.length, _WIDTH), found.length]
    if found.scoring.alphabet.unit != "letters":
        rows = [list(map(_printable, row)) for row in rows]
    if found.scoring.alphabet.separator:  # words: pad each column, and wrap by width
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows, joint = [list(map(str.ljust, row, widths)) for row in rows], " "
        lines = (np.cumsum(np.add(widths, 1)) - 1) // _WIDTH
        edges = [*np.flatnonzero(np.diff(lines, prepend=-1)).tolist(), found.length]
    names = [_printable(record.name)[:_NAME_WIDTH] for record in (found.a, found.b)]
    pad, digits = max(map(len, names)), len(str(max(found.a_end, found.b_end)))
    for (start, stop), ends in zip(pairwise(edges), _ends(found, edges), strict=True):
        a, marks, b = (joint.join(row[start:stop]) for row in rows)
        top, bottom = (
            f"{name:{pad}} {begin:{digits}} {text} {end}\n"
            for name, text, (begin, end) in zip(names, (a, b), ends, strict=True)
        )
        yield f"\n{top}{(' ' * (pad + digits + 2) + marks).rstrip()}\n{bottom}"


def _share(count: int, length: int) -> str:
    return f"{count}/{length} ({count / max(1, length):.1%})"


def _heading(found: AlignedPair, note: str = "") -> str:
    lines = []
    for letter, record, start, end in (
        ("A", found.a, found.a_start, found.a_end),
        ("B", found.b, found.b_start, found.b_end),
    ):
        codons = found.codons_of(letter.lower())
        size = codons.length if codons else record.parent_length
        span = f"{start + 1}-{end - size * (end > size)}" if end > start else "none"
        remark = ", across the origin" * (end > size)
        remark += ", reverse strand" * (letter == "A" and found.reverse)
        remark += f", frame {codons.frame(start, end):+d}" if codons else ""
        lines.append(f"{letter}: {_printable(record.name)}, {span} of {size}{remark}")
    lines.append(
        f"Score {found.score:.10g}{note} ({found.mode}; {describe_scoring(found.scoring)})"
    )
    counts = {"Identity": found.identical, "similarity": found.similar, "gaps": found.gaps}
    shares = ", ".join(f"{key} {_share(count, found.length)}" for key, count in counts.items())
    lines.append(shares if found.length else "No symbols are aligned")
    return "".join(line + "\n" for line in lines)


def pair_view(found: AlignedPair, note: str = "") -> str:
    """A heading with the spans, the scoring and the counts, then the columns in blocks."""
    return "".join([_heading(found, note), *_blocks(found), "\n"])


def html_view(found: AlignedPair) -> str:
    """The start of the pair view, for a notebook."""
    blocks = _blocks(found)
    text = "".join([_heading(found), *islice(blocks, _BLOCKS_SHOWN)])
    return f"<pre>{escape(text)}{'…' * any(blocks)}</pre>"


def fasta_view(found: AlignedPair) -> str:
    """Two gapped records, each headed by its span and strand."""
    strands = ("+", found.strand) if found.codons_of("b") else (found.strand, "+")
    spans = (
        f"{found.a_start + 1}-{found.a_end} {strands[0]}",
        f"{found.b_start + 1}-{found.b_end} {strands[1]}",
    )
    lines = []
    for record, span, row in zip((found.a, found.b), spans, found.rows, strict=True):
        lines.append(f">{one_word(record.name)} {span}")
        lines += (row[start : start + _WIDTH] for start in range(0, len(row), _WIDTH))
    return "\n".join(lines) + "\n"


EMBOSS_HEADER = f"{'#' * 40}\n# Program: seqpat\n# Align_format: srspair\n{'#' * 40}\n\n"
EMBOSS_FOOTER = f"#{'-' * 39}\n" * 2


def emboss_view(found: AlignedPair) -> str:
    """One alignment as needle writes it. The name and the first position share 20 characters."""
    # Readers cut the lines of the heading at each colon.
    names = [one_word(record.name).replace(":", "_") for record in (found.a, found.b)]
    scoring, rule = found.scoring, f"#{'=' * 39}"
    facts = {
        "Aligned_sequences": 2,
        "1": names[0],
        "2": names[1],
        "Matrix": str(scoring),
        "Gap_penalty": float(scoring.gap_open),
        "Extend_penalty": float(scoring.gap_extend),
        "Length": found.length,
        "Identity": _share(found.identical, found.length),
        "Similarity": _share(found.similar, found.length),
        "Gaps": _share(found.gaps, found.length),
        "Score": float(found.score),
    }
    lines = [rule, "#", *(f"# {key}: {value}" for key, value in facts.items()), "#", "#", rule, ""]
    rows, marks = found.rows, "".join(_marks(found, "."))
    edges = [*range(0, found.length, _EMBOSS_WIDTH), found.length]
    digits = max(6, len(str(max(found.a_end, found.b_end))))
    for (start, stop), ends in zip(pairwise(edges), _ends(found, edges), strict=True):
        top, bottom = (
            f"{name:{19 - digits}.{19 - digits}} {begin:{digits}} {row[start:stop]} {end:{digits}}"
            for name, row, (begin, end) in zip(names, rows, ends, strict=True)
        )
        lines += [top, " " * 21 + marks[start:stop], bottom, ""]
    return "\n".join(lines) + "\n\n"
