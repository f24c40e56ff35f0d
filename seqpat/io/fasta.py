"""FASTA, as programs write it and as people type, paste and export it; and FASTQ.

Two header tags carry what the letters cannot: `circular=true`, and `alphabet=NAME`. Under
`alphabet=chars|bytes|words|lines|values` the body is percent-encoded tokens between spaces,
and a lone `%` is a missing value.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from io import BytesIO, StringIO
from itertools import pairwise, repeat
from typing import Any, NamedTuple, get_args
from urllib.parse import quote, unquote

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.alphabet import NAMED, Unit
from seqpat.core.encoding import (
    fitting_alphabet,
    from_letters,
    from_spelling,
    from_tokens,
    infer_alphabet,
)
from seqpat.core.mixtures import dna_among_proteins, refuse_dna
from seqpat.errors import DataError
from seqpat.io.letters import check_outside, letters_of, may_hold_closings, may_hold_words
from seqpat.io.table_writers import one_word
from seqpat.io.topology import circles_among, circular_landmarks, with_topology

HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_ALPHABET_TAG = re.compile(r"(?:^|\s+)alphabet=(\S+)")
_LETTERS_IN_HEADER = re.compile(r"[\s,;]([ACGTUNacgtun]{8,}|[A-Z]{20,}\*?)[\s,;]*$")
_UNITS: dict[str, Unit] = {unit: unit for unit in get_args(Unit) if unit != "letters"}
_NAMED = re.compile(r"\n>[^\S\n]*+(\S*+)[^\S\n]*+(.*+)")  # possessive, which is quicker
_GFF = re.compile(r"^##(?:gff-version|FASTA)", re.MULTILINE)
_CLOSINGS = [  # their last three letters, as a number that ignores case
    int.from_bytes(tail, "little") & 0x5F5F5F for tail in (b"END", b"EOF", b"TOP", b"ND*", b"ND.")
]
_PIECE = 1 << 16  # characters that stay in the cache between passes
_LETTERS_A_LINE, _TOKENS_A_LINE = 60, 12  # as EMBL and UniProt wrap; about as wide in words
_LINES_A_WRITE = 10_000  # so that a genome's text is never whole in memory twice


class _Entries(NamedTuple):
    names: list[str]
    descriptions: list[str]
    letters: bytes  # those of all records, end to end, in UTF-8
    offsets: Array  # in characters


def _tidied(text: str) -> str:
    """The same records without quotes, comments, spaces and positions. It looks at every line."""
    lines, tidy = text.split("\n"), []
    marks = [k for k, line in enumerate(lines) if HEADER.match(line)]
    for k, end in pairwise([*marks, len(lines)]):
        before, _, header = lines[k].partition(">")
        header = header.rstrip(",;\t ")
        if '"' in before:
            header = header.removesuffix('"').replace('""', '"')
        tidy += [f">{header}", letters_of(lines[k + 1 : end], k + 2)]
    return "\n".join(tidy)


def _split(text: str, start: int = 0) -> _Entries:
    """The records, taking every line at its face value."""
    names: list[str] = []
    descriptions: list[str] = []
    letters, lengths = BytesIO(), [0]
    while start < len(text):
        end = text.find("\n", start + _PIECE)
        end = len(text) if end < 0 else end
        piece = "\n" + text[start:end]
        parts = _NAMED.split(piece) if ">" in piece else [piece]
        names += parts[1::3]
        descriptions += parts[2::3]
        continued, *bodies = map(str.replace, parts[::3], repeat("\n"), repeat(""))
        lengths[-1] += len(continued)
        lengths += map(len, bodies)
        letters.write("".join([continued, *bodies]).encode())
        start = end + 1
    offsets = np.fromiter(lengths, np.int64, len(lengths)).cumsum()
    return _Entries(names, descriptions, letters.getvalue(), offsets)


def header_fields(names: list[str], descriptions: list[str]) -> dict[str, Any]:
    """What the headers say about a set, with the `alphabet` if they state one."""
    if "" in names:
        names = [name or f"unnamed{k + 1}" for k, name in enumerate(names)]
    joined, fields = "\n".join(descriptions), dict[str, Any](names=names)
    if circles := circles_among(names, descriptions):
        fields["circular"] = np.isin(np.arange(len(names)), circles)
    if "alphabet=" in joined and (tags := sorted(set(_ALPHABET_TAG.findall(joined)))):
        if len(tags) > 1:
            raise DataError(
                f"its headers state different alphabets ({', '.join(tags)})", "split it"
            )
        fields["alphabet"] = tags[0]
        descriptions = [_ALPHABET_TAG.sub("", text) for text in descriptions]
    return fields | {"descriptions": tuple(map(str.strip, descriptions))}


def _ends_like_closings(found: SequenceSet) -> bool:
    """Whether the last record does, or more records than would by chance, which is 1 in 3,000."""
    ends = found.offsets[1:][found.lengths > 3]
    letters = np.frombuffer(found.spelling or b"", np.uint8)
    tails = sum((letters[ends - 3 + k] & 0x5F).astype(np.int32) << 8 * k for k in range(3))
    alike = np.isin(tails, _CLOSINGS)
    return bool(alike[-1:].any() or 1000 * alike.sum() > len(ends))


def _hides_no_words(found: SequenceSet, text: str) -> bool:
    """Whether no word can pass for letters here. The cheaper tests come first."""
    if found.alphabet == DNA and found.codes.max(initial=0) < DNA.definite:
        return True
    if found.alphabet == PROTEIN and _ends_like_closings(found) and may_hold_closings(text):
        return False
    is_upper = np.frombuffer(found.spelling or b"", np.uint8).max(initial=0) < ord("a")
    return bool(is_upper) or not may_hold_words(text)


def _parse_records(text: str, stated: Alphabet | str | None) -> SequenceSet:
    start = next(HEADER.finditer(text)).start()
    if not _GFF.search(text, 0, start):
        check_outside(text[:start], 1, "above the first header")
    if text[start] != ">":
        text, start = _tidied(text), 0
    records = _split(text, start)
    fields = header_fields(records.names, records.descriptions)
    tag = fields.pop("alphabet", None)
    if tag in _UNITS:
        bodies = _NAMED.split("\n" + text[start:])[3::3]
        rows = [["" if t == "%" else unquote(t) for t in body.split()] for body in bodies]
        return from_tokens(rows, unit=_UNITS[tag], alphabet=stated, **fields)
    # Nearly every file is tidy, which shows in that it has nothing but letters.
    alphabet = fitting_alphabet(records.letters, tag if stated is None else stated)
    if alphabet is not None:
        found = from_spelling(records.letters, records.offsets, alphabet=alphabet, **fields)
        if _hides_no_words(found, text):
            if alphabet == PROTEIN and stated is None and tag is None:
                refuse_dna(records.letters, records.offsets, found.names)
            return found
    records = _split(_tidied(text))
    fields = header_fields(records.names, records.descriptions)
    if stated is not None:
        fields["alphabet"] = stated
    letters = records.letters.decode()
    spans = pairwise(records.offsets.tolist())
    return from_letters([letters[a:b] for a, b in spans], or_text=False, **fields)


def parse_fasta(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text that has a header line."""
    found = _parse_records(text, alphabet)
    for k in np.flatnonzero(found.lengths == 0).tolist():
        if _LETTERS_IN_HEADER.search(f"{found.names[k]} {found.descriptions[k]}"):
            cure = "put them on a line of their own"
            raise DataError("its letters are in its header", cure, record=found.names[k][:20])
    if circles := circular_landmarks(text[: next(HEADER.finditer(text)).start()]):
        return replace(found, circular=found.circular | np.isin(found.name_array, list(circles)))
    return found


def parse_fastq(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The reads, from the first line that begins with `@`. Qualities are checked and dropped."""
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    headers, rows = [], []
    start = next(re.finditer(r"^[^\S\n]*@", text, re.MULTILINE)).end() - 1
    check_outside(text[:start], 1, "above the first read")
    reads = text[start:]
    if " \n" in reads or "\t\n" in reads:
        reads = re.sub(r"[ \t]+\n", "\n", reads)
    try:
        for header, letters, qualities in FastqGeneralIterator(StringIO(reads)):
            if not (qualities.isascii() and qualities.isprintable()) or " " in qualities:
                raise ValueError("its qualities hold a space or a control character")
            headers.append(header)
            rows.append(letters)
    except ValueError as error:
        problem = str(error).rstrip(".")
        cure = "the FASTQ is cut short or damaged, so download or copy it again"
        raise DataError(problem, cure, record=len(rows) + 1) from None
    parts = _NAMED.split("\n>".join(["", *headers]))
    fields = header_fields(parts[1::3], parts[2::3])
    fields["alphabet"] = alphabet
    return from_letters(rows, or_text=False, **fields)


def _alphabet_tag(sequences: SequenceSet) -> str:
    alphabet = sequences.alphabet
    if alphabet.unit != "letters":
        return f"alphabet={alphabet.unit}"
    if alphabet in (DNA, PROTEIN):
        letters = sequences.spelling or alphabet.decode(sequences.codes).encode()
        is_mixed = (
            alphabet == PROTEIN and dna_among_proteins(letters, sequences.offsets) is not None
        )
        if infer_alphabet(letters) == alphabet and not is_mixed:
            return ""
    known = NAMED.get(alphabet.name) == alphabet
    return f"alphabet={alphabet.name if known else ''.join(alphabet.symbols)}"


def _headers(sequences: SequenceSet) -> Iterator[str]:
    tag = _alphabet_tag(sequences)
    descriptions = [" ".join(text.splitlines()) for text in sequences.descriptions]
    names = list(map(one_word, sequences.names))
    for k in np.flatnonzero(sequences.lengths < sequences.parent_lengths).tolist():
        names[k] += f":{sequences.starts[k] + 1}-{sequences.starts[k] + sequences.lengths[k]}"
    for k in {*circles_among(names, descriptions), *np.flatnonzero(sequences.circular).tolist()}:
        descriptions[k] = with_topology(names[k], descriptions[k], bool(sequences.circular[k]))
    for name, description in zip(names, descriptions, strict=True):
        yield " ".join(filter(None, (f">{name}", description, tag)))


def format_fasta(sequences: SequenceSet) -> Iterator[str]:
    """FASTA that reads back as the same set."""
    alphabet, lines = sequences.alphabet, []
    if alphabet.unit == "letters":
        symbols: str | list[str] = (
            sequences.spelling.decode() if sequences.spelling else alphabet.decode(sequences.codes)
        )
        width = _LETTERS_A_LINE
    else:
        tokens = np.array([quote(symbol, safe="") or "%" for symbol in alphabet.symbols], object)
        symbols, width = tokens[sequences.codes].tolist(), _TOKENS_A_LINE
    join: Callable[[Any], str] = str if isinstance(symbols, str) else " ".join
    for header, (start, end) in zip(
        _headers(sequences), pairwise(sequences.offsets.tolist()), strict=True
    ):
        row = symbols[start:end]
        lines += [header, *(join(row[k : k + width]) for k in range(0, len(row), width))]
        if len(lines) > _LINES_A_WRITE:
            yield "\n".join([*lines, ""])
            lines = []
    yield "\n".join([*lines, ""])
