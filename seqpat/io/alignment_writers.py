"""A multiple alignment as text, a few rows at a time.

Biopython's writers would hold every gap in memory, and cut or alter names.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import reduce

import numpy as np

from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Array, MultipleAlignment, SequenceSet
from seqpat.core.alignments import CELLS
from seqpat.core.gaps import with_gap
from seqpat.core.spelling import CASE
from seqpat.errors import DataError, OptionError
from seqpat.io.fasta import LETTERS_A_LINE, format_fasta, headers, written_names
from seqpat.io.labels import some
from seqpat.io.reader import repeated_names

_CLUSTAL_GROUPS = {
    ".": "CSA ATV SAG STNK STPA SGND SNDEQK NDEQHK NEQHRK FVLIM HFY",
    ":": "STA NEQK NHQK NDEQ QHRK MILV MILF HY FYW",
}
"""Clustal marks a column whose residues all lie in one of these weak or strong groups."""
_STRIPE = 16 * CELLS  # cells of Clustal's blocks that are cut from the rows at a time
_PHYLIP_NAME = 10  # the room that strict readers expect
_PLAIN_IN_NEXUS = re.compile(r"[A-Za-z][\w.]*", re.ASCII)


def check_format(form: str, records: SequenceSet) -> None:
    """Refuse a format that cannot hold these records. It need not wait for their alignment."""
    if form in _WRITERS and form != "fasta" and records.alphabet not in (DNA, PROTEIN):
        problem = f"the format {form} holds DNA or protein, not {records.alphabet.name}"
        raise OptionError(problem, "write FASTA or TSV")
    if form in ("clustal", "stockholm", "phylip", "nexus") and (
        shared := repeated_names(written_names(records))
    ):
        problem = f"the format {form} tells rows by name, and several share one ({some(shared)})"
        raise DataError(problem, "rename them, or write FASTA")


def _padded(names: list[str], least: int = 0) -> list[bytes]:
    room = max([least, *map(len, names)]) + 1
    return [name.ljust(room).encode(errors="surrogateescape") for name in names]


def _lines(labels: list[bytes], rows: Array) -> bytes:
    cells = np.ascontiguousarray(rows)
    return b"".join([x for pair in zip(labels, cells, strict=True) for x in (*pair, b"\n")])


def _labelled(found: MultipleAlignment, labels: list[bytes]) -> Iterator[bytes]:
    for rows in found.batches():
        yield _lines(labels[rows.start : rows.stop], found.letters(rows))


def _header_lines(found: MultipleAlignment) -> list[bytes]:
    lines = headers(found.sequences, with_gap(found.alphabet))
    return [line.encode(errors="surrogateescape") for line in lines]


def _fasta(found: MultipleAlignment) -> Iterator[bytes | str]:
    if found.alphabet.unit != "letters":
        for rows in found.batches():
            yield from format_fasta(found[rows.start : rows.stop].gapped())
        return
    labels, breaks = _header_lines(found), np.arange(0, found.width, LETTERS_A_LINE)
    whole = found.width // LETTERS_A_LINE * LETTERS_A_LINE
    for rows in found.batches():
        letters = found.letters(rows)
        lines = np.full((len(rows), len(breaks), LETTERS_A_LINE + 1), ord("\n"), np.uint8)
        full = lines[:, : whole // LETTERS_A_LINE, 1:]
        full[:] = letters[:, :whole].reshape(full.shape)
        lines[:, -1:, 1 : 1 + found.width - whole] = letters[:, None, whole:]
        text = lines.reshape(len(rows), -1)[:, : found.width + len(breaks)]
        yield _lines(labels[rows.start : rows.stop], text)


def _a3m(found: MultipleAlignment) -> Iterator[bytes]:
    """Unless they are known, the match columns are the first row's, as structure predictors ask."""
    records, labels = found.sequences, _header_lines(found)
    first = int(np.argmax(records.lengths > 0))
    inserted = np.full(found.width, CASE, np.uint8)
    inserted[found.columns[records.offsets[first] : records.offsets[first + 1]]] = 0
    if found.is_match is not None:
        inserted[:] = CASE * ~found.is_match
    for rows in found.batches():
        letters = found.letters(rows)
        letters[letters == ord("?")] = ord(str(found.alphabet.unknown))  # which has a case
        gaps = letters == ord("-")
        cased = np.where(letters >= ord("A"), letters & ~np.uint8(CASE) | inserted, letters)
        cased[(letters == ord("*")) & (inserted > 0)] = ord("x")
        for label, row, kept in zip(labels[rows.start :], cased, ~gaps | (inserted == 0)):  # noqa: B905
            yield b"%s\n%s\n" % (label, row[kept].tobytes())


def _clustal_marks(found: MultipleAlignment) -> Array:
    marks = np.full(found.width, ord(" "), np.uint8)
    if found.alphabet == PROTEIN:
        columns, codes, _ = found.tally
        present = np.bincount(columns, 1 << codes, found.width).astype(np.int64)
        for mark, groups in _CLUSTAL_GROUPS.items():
            for group in groups.split():
                members = reduce(int.__or__, (1 << PROTEIN.index[s] for s in group))
                marks[(present & ~members == 0) & (found.occupancy == 1)] = ord(mark)
    marks[found.conservation == 1] = ord("*")
    return marks


def _clustal(found: MultipleAlignment) -> Iterator[bytes | str]:
    *labels, blank = _padded([*written_names(found.sequences), ""], 15)
    marks = _clustal_marks(found)
    step = LETTERS_A_LINE * max(_STRIPE // (LETTERS_A_LINE * len(found)), 1)
    yield "CLUSTAL multiple sequence alignment by seqpat\n\n"
    for start in range(0, found.width, step):
        stripe = found[:, start : start + step]
        letters = np.vstack([*map(stripe.letters, stripe.batches()), marks[start : start + step]])
        for left in range(0, stripe.width, LETTERS_A_LINE):
            yield b"\n" + _lines([*labels, blank], letters[:, left : left + LETTERS_A_LINE])


def _stockholm(found: MultipleAlignment) -> Iterator[bytes | str]:
    """A name may not begin like a line of markup. The confidence is in tenths, as HMMER's is."""
    names = [re.sub("^(?=#|//)", "_", name) for name in written_names(found.sequences)]
    *labels, last, marks = _padded([*names, "#=GC PP_cons", "#=GC RF"])
    yield "# STOCKHOLM 1.0\n"
    about = zip(names, map(str.split, found.sequences.descriptions), strict=True)
    yield "".join(f"#=GS {name} DE {' '.join(words)}\n" for name, words in about if words)
    yield from _labelled(found, labels)
    if found.confidence is not None:
        tenths = np.frombuffer(b"0123456789*", np.uint8)[(10 * found.confidence + 0.5).astype(int)]
        yield _lines([last], tenths[None])
    if found.is_match is not None:
        yield _lines([marks], np.frombuffer(b".x", np.uint8)[1 * found.is_match][None])
    yield "//\n"


def _phylip(found: MultipleAlignment) -> Iterator[bytes | str]:
    yield f"{len(found)} {found.width}\n"
    yield from _labelled(found, _padded(written_names(found.sequences), _PHYLIP_NAME))


def _known_to_nexus(letters: Array, kind: str) -> Array:
    """Its readers refuse a file with any other letter."""
    given = letters.tobytes()
    table = (
        bytes.maketrans(b"UOJuoj", b"XXXxxx")
        if kind == "protein"
        else bytes.maketrans(b"Uu", b"Tt")
    )
    return np.frombuffer(given.translate(table), np.uint8).reshape(letters.shape)


def _nexus(found: MultipleAlignment) -> Iterator[bytes | str]:
    names = [
        name if _PLAIN_IN_NEXUS.fullmatch(name) else "'" + name.replace("'", "''") + "'"
        for name in written_names(found.sequences)
    ]
    kind = "rna" if found.alphabet == DNA and "U" in found.symbols else found.alphabet.name
    if kind == "protein" and found.sequences.counts[PROTEIN.encode("UOJ")].any():
        log.warning("NEXUS has no U, O or J, so they are written as X")
    yield f"#NEXUS\nbegin data;\ndimensions ntax={len(found)} nchar={found.width};\n"
    yield f"format datatype={kind} missing=? gap=-;\nmatrix\n"
    labels = _padded(names)
    for rows in found.batches():
        letters = found.letters(rows)
        if kind != "rna":
            letters = _known_to_nexus(letters, kind)
        yield _lines(labels[rows.start : rows.stop], letters)
    yield ";\nend;\n"


_WRITERS: Mapping[str, Callable[[MultipleAlignment], Iterator[bytes | str]]] = {
    "fasta": _fasta,
    "a3m": _a3m,
    "clustal": _clustal,
    "stockholm": _stockholm,
    "phylip": _phylip,
    "nexus": _nexus,
}


def format_alignment(found: MultipleAlignment, form: str) -> Iterator[bytes]:
    """The file, piece by piece."""
    check_format(form, found.sequences)
    if form != "fasta" and not len(found.columns):
        raise DataError(f"the alignment has no letters, which the format {form} needs")
    for piece in _WRITERS[form](found):
        yield piece if isinstance(piece, bytes) else piece.encode(errors="surrogateescape")
