"""FASTA, as programs write it and as people type, paste and export it; and bare letters.

Two header tags carry what the letters cannot: `circular=true`, and `alphabet=NAME`. Under
`alphabet=chars|bytes|words|lines|values` the body is percent-encoded tokens between spaces,
and a lone `%` is a missing value.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import pairwise, repeat
from typing import Any, get_args
from urllib.parse import quote, unquote

import numpy as np

from seqpat.core import BITS, DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.alphabet import NAMED, Unit
from seqpat.core.encoding import from_letters, from_spelling, from_tokens, infer_alphabet
from seqpat.errors import DataError
from seqpat.io.letters import check_outside, letters_of, may_hold_words, words_of
from seqpat.io.table_writers import one_word

HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_ALPHABET_TAG = re.compile(r"(?:^|\s+)alphabet=(\S+)")
_CIRCULAR_TAG = re.compile(r"(?:^|\s)circular=true\b|\[topology=circular]")
_LETTERS_IN_HEADER = re.compile(r"[\s,;]([ACGTUNacgtun]{8,}|[A-Z]{20,}\*?)[\s,;]*$")
_UNITS: dict[str, Unit] = {unit: unit for unit in get_args(Unit) if unit != "letters"}
_NAMED = re.compile(r"\n>[^\S\n]*(\S*)[^\S\n]*(.*)")
_PIECE = 1 << 16
_WIDTH = 60


def _untidy_records(text: str) -> tuple[list[str], list[str]]:
    """Headers and letters, looking at every line."""
    lines, headers = text.split("\n"), []
    marks = [k for k, line in enumerate(lines) if HEADER.match(line)]
    for k in marks:
        before, _, header = lines[k].partition(">")
        header = header.rstrip(",;\t ")
        headers.append(header.removesuffix('"').replace('""', '"') if '"' in before else header)
    return headers, [
        letters_of(lines[k + 1 : end], k + 2) for k, end in pairwise([*marks, len(lines)])
    ]


def _tidy_records(text: str, start: int) -> tuple[list[str], list[str], bytes, Array]:
    """Names, descriptions, letters and offsets, taking every line at its face value.

    Pieces that fit the cache spare several copies of the whole text.
    """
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
    return names, descriptions, letters.getvalue(), np.cumsum(lengths)


def _fields(names: list[str], descriptions: list[str]) -> dict[str, Any]:
    """What the headers say about a set, with the `alphabet` if they state one."""
    if "" in names:
        names = [name or f"unnamed{k + 1}" for k, name in enumerate(names)]
    joined, fields = "\n".join(descriptions), dict[str, Any](names=names)
    if "circular" in joined:
        fields["circular"] = [
            "circular" in d and bool(_CIRCULAR_TAG.search(d)) for d in descriptions
        ]
    if "alphabet=" in joined and (tags := sorted(set(_ALPHABET_TAG.findall(joined)))):
        if len(tags) > 1:
            raise DataError(f"its headers state different alphabets ({', '.join(tags)}); split it")
        fields["alphabet"] = tags[0]
        descriptions = [_ALPHABET_TAG.sub("", text) for text in descriptions]
    return fields | {"descriptions": tuple(map(str.strip, descriptions))}


def describe(headers: list[str]) -> dict[str, Any]:
    """The arguments for `from_letters` that these header lines give."""
    parts = _NAMED.split("\n>".join(["", *headers]))
    return _fields(parts[1::3], parts[2::3])


def _is_plain(found: SequenceSet, text: str) -> bool:
    """Whether no word can hide among the letters. The cheaper tests come first."""
    only_bases = found.alphabet == DNA and found.codes.max(initial=0) < DNA.definite
    return only_bases or (found.spelling or b"").isupper() or not may_hold_words(text)


def parse_fasta(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text that has a header line."""
    found = _parse_records(text, alphabet)
    for k in np.flatnonzero(found.lengths == 0).tolist():
        if _LETTERS_IN_HEADER.search(f"{found.names[k]} {found.descriptions[k]}"):
            cure = "put them on a line of their own"
            raise DataError(
                f"record {found.names[k][:20]!r}: its letters are in its header; {cure}"
            )
    return found


def _parse_records(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    first = HEADER.search(text)
    assert first is not None
    check_outside(text[: first.start()], 1, "above the first header")
    stated: dict[str, Any] = {} if alphabet is None else {"alphabet": alphabet}
    if first[0] == ">":
        names, descriptions, letters, offsets = _tidy_records(text, first.start())
        fields = _fields(names, descriptions)
        if (unit := _UNITS.get(fields.get("alphabet", ""))) is not None:
            bodies = _NAMED.split("\n" + text[first.start() :])[3::3]
            rows = [["" if t == "%" else unquote(t) for t in body.split()] for body in bodies]
            fields["alphabet"] = alphabet
            return from_tokens(rows, unit=unit, **fields)
        with suppress(DataError):  # nearly every file is tidy, and encoding it is the check
            tidy = letters.isascii() and from_spelling(letters, offsets, **fields | stated)
            if tidy and _is_plain(tidy, text):
                return tidy
    headers, lines = _untidy_records(text)
    return from_letters(lines, or_text=False, **describe(headers) | stated)


def parse_bare(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """Letters without a header. Prose also consists of letters, and is told apart by its shape."""
    lines = text.split("\n")
    if alphabet is None:
        words = [word for line in lines for word in words_of(line)]
        found = infer_alphabet("".join(words).encode())
        printed = all(len(word) == 10 or len(word) >= 20 for word in words[:-1])
        if not (found in (DNA, BITS) or (found == PROTEIN and printed)):
            raise DataError(
                "it is not FASTA, FASTQ, GenBank, EMBL, Swiss-Prot or bare letters; begin each "
                "name with '>', or read it as a stream with `symbols` chars|words|lines|bytes "
                "or `column` NAME"
            )
    letters = letters_of(lines, 1)
    return from_letters([letters], [name], alphabet, or_text=False)


def _alphabet_tag(sequences: SequenceSet) -> str:
    alphabet = sequences.alphabet
    if alphabet.unit != "letters":
        return f"alphabet={alphabet.unit}"
    if alphabet in (DNA, PROTEIN):
        letters = sequences.spelling or alphabet.decode(sequences.codes).encode()
        if infer_alphabet(letters) == alphabet:
            return ""
    known = NAMED.get(alphabet.name) == alphabet
    return f"alphabet={alphabet.name if known else ''.join(alphabet.symbols)}"


def _headers(sequences: SequenceSet) -> Iterator[str]:
    tag = _alphabet_tag(sequences)
    columns = sequences.circular, sequences.starts, sequences.lengths, sequences.parent_lengths
    rows = zip(sequences.names, sequences.descriptions, *(c.tolist() for c in columns), strict=True)
    for name, description, circular, start, length, whole in rows:
        region = f":{start + 1}-{start + length}" if length < whole else ""
        words = [f">{one_word(name)}{region}", *description.splitlines(), tag]
        if circular and not _CIRCULAR_TAG.search(description):
            words.append("circular=true")
        yield " ".join(filter(None, words))


def format_fasta(sequences: SequenceSet) -> Iterator[str]:
    """FASTA that reads back as the same set."""
    alphabet, lines = sequences.alphabet, []
    if alphabet.unit == "letters":
        symbols: Any = (
            sequences.spelling.decode() if sequences.spelling else alphabet.decode(sequences.codes)
        )
        width, join = _WIDTH, str
    else:
        tokens = np.array([quote(symbol, safe="") or "%" for symbol in alphabet.symbols], object)
        symbols, width, join = tokens[sequences.codes].tolist(), 12, " ".join  # type: ignore[assignment]
    for header, (start, end) in zip(
        _headers(sequences), pairwise(sequences.offsets.tolist()), strict=True
    ):
        row = symbols[start:end]
        lines += [header, *(join(row[k : k + width]) for k in range(0, len(row), width))]
        if len(lines) > 10_000:
            yield "\n".join([*lines, ""])
            lines = []
    yield "\n".join([*lines, ""])
