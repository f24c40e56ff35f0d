"""Files and callers' values as multiple alignments."""

import os
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np

from seqpat.core import Alphabet, Array, MultipleAlignment, SequenceLike, SequenceSet
from seqpat.core.encoding import recode, share_alphabet
from seqpat.core.gaps import with_gap
from seqpat.core.sets import tags_of
from seqpat.core.spelling import CASE
from seqpat.errors import DataError
from seqpat.io.families import Family, read_families
from seqpat.io.files import PathLike, naming
from seqpat.io.inputs import as_sets

AlignmentLike: TypeAlias = MultipleAlignment | SequenceLike

_NO_MARK = ".-_~"


def _of_a3m(rows: SequenceSet) -> MultipleAlignment | None:
    """If every row has as many capitals and dashes. Lower case is inserted between those."""
    spelling, gap = rows.spelling, rows.alphabet.gap
    if gap is None or spelling is None or CASE not in spelling.marks:
        return None
    letters = np.frombuffer(rows.letters(), np.uint8)
    inserted = letters >= ord("a")
    matched = ~inserted & (letters != ord("."))
    counts = rows.sums(matched)
    if not (size := int(counts[0])) or (counts != size).any():
        return None
    before = matched.cumsum(dtype=np.uint32)
    before -= (np.arange(len(rows), dtype=np.uint32) * size).repeat(rows.lengths)
    kept = rows.codes != rows.alphabet.index[gap]
    return MultipleAlignment.of_slots(rows.without_gaps(), (2 * before - matched)[kept], size)


def _with_dashes_as_gaps(rows: SequenceSet) -> SequenceSet:
    """Digits and signs that another program aligned are read as text, dashes and all."""
    old = rows.alphabet
    if old.gap is not None or old.unit not in ("letters", "chars") or "-" not in old.index:
        return rows
    symbols = (symbol for symbol in old.symbols if symbol != "-")
    return recode(rows, with_gap(Alphabet(symbols, unit=old.unit, unknown=old.unknown)))


def _flipped(rows: SequenceSet) -> Array:
    tags = ("flipped=" in text and tags_of(text).get("flipped") for text in rows.descriptions)
    return np.array([tag == "true" for tag in tags], bool)


def _is_even(rows: SequenceSet) -> bool:
    return len(set(rows.lengths.tolist())) == 1


def _of_rows(rows: SequenceSet, *, a3m: bool) -> MultipleAlignment:
    found = _of_a3m(rows) if a3m or not _is_even(rows) else None
    if found is None:
        found = MultipleAlignment.of(_with_dashes_as_gaps(rows))
    return replace(found, flipped=_flipped(rows))


def alignment_of(family: Family, *, a3m: bool = False) -> MultipleAlignment:
    """With the match columns that A3M's capitals or Stockholm's RF line mark."""
    found, marks = _of_rows(family.rows, a3m=a3m), (family.markup or {}).get("RF", "")
    if len(marks) == found.width and marks.strip(_NO_MARK):
        return replace(found, is_match=np.array([mark not in _NO_MARK for mark in marks]))
    return found


def is_named_a3m(value: object) -> bool:
    """Rows with equally many inserts are A3M only by the file's name."""
    return isinstance(value, os.PathLike) and ".a3m" in Path(os.fspath(value).lower()).suffixes


def read_alignment(path: PathLike, *, alphabet: Alphabet | str | None = None) -> MultipleAlignment:
    """The alignment in a file of aligned FASTA, Clustal, Stockholm, PHYLIP, NEXUS, MSF or A3M."""
    first, *others = islice(read_families(path, alphabet=alphabet), 2)
    with naming(path):
        if others:
            raise DataError("it holds several alignments", "pick one by its ID, as FILE:NAME")
        return alignment_of(first, a3m=is_named_a3m(Path(path)))


def as_alignment(value: AlignmentLike, alphabet: Alphabet | str | None = None) -> MultipleAlignment:
    """An alignment, from the `Path` of one or from rows with gaps. Ragged rows are refused."""
    if isinstance(value, MultipleAlignment):
        if alphabet is None:
            return value
        return replace(value, sequences=share_alphabet([value.sequences], alphabet)[0])
    (rows,) = as_sets(value, alphabet=alphabet, many=True)
    with naming(value) if isinstance(value, os.PathLike) else nullcontext():
        return _of_rows(rows, a3m=is_named_a3m(value))


def aligned_or_none(value: AlignmentLike) -> MultipleAlignment | None:
    """The input as an alignment if it can be one: A3M, or rows of one length.

    Those need have no gap, unless their alphabet has none: words are aligned only if seqpat wrote
    them so.
    """
    if isinstance(value, MultipleAlignment):
        return value
    (rows,) = as_sets(value, many=True)
    if rows.alphabet.gap is None or not len(rows.codes):
        return None
    if _is_even(rows) or _of_a3m(rows) is not None:
        return _of_rows(rows, a3m=is_named_a3m(value))
    return None
