"""FASTA, as programs write it and as people type, paste and export it; and bare letters.

Two header tags carry what the letters cannot: `circular=true`, and `alphabet=NAME`. Under
`alphabet=chars|bytes|words|lines|values` the body is percent-encoded tokens between spaces,
and a lone `%` is a missing value.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args
from urllib.parse import quote, unquote

import numpy as np

from seqpat.core import BITS, DNA, PROTEIN, Alphabet, Sequence, SequenceSet
from seqpat.core.alphabet import NAMED, Unit
from seqpat.core.encoding import from_letters, from_tokens, infer_alphabet
from seqpat.errors import DataError

HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_ALPHABET_TAG = re.compile(r"(?:^|\s+)alphabet=(\S+)")
_CIRCULAR_TAG = re.compile(r"(?:^|\s)circular=true\b|\[topology=circular]", re.IGNORECASE)
_POSITION = re.compile(r"^\s*\d+\s*(?=[A-Za-z])|(?<=[A-Za-z*])\s+\d+\s*$")
_PROSE = re.compile(r"[A-Z][a-z]*[efilopq][a-z]*\s+[a-z]")
_ONLY_LETTERS = re.compile(r"[ACGTUNacgtun]{8,}|[A-Z*-]{30,}|[a-z*-]{30,}")
_UNITS: dict[str, Unit] = {unit: unit for unit in get_args(Unit) if unit != "letters"}
_WIDTH = 60


def _letters_of(line: str) -> str:
    """A body line without comments, spaces, position numbers and a spreadsheet's padding."""
    line = line.strip().rstrip(",;\t").strip('"')
    if line.startswith((";", "#")) or line in ("ORIGIN", "//"):
        return ""
    return "".join(_POSITION.sub("", line).replace("\u200b", "").split())


def _untidy_records(text: str) -> tuple[list[str], list[str]]:
    headers: list[str] = []
    bodies: list[list[str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if HEADER.match(line):
            before, _, header = line.partition(">")
            header = header.rstrip(",;\t ")
            headers.append(header.removesuffix('"').replace('""', '"') if '"' in before else header)
            bodies.append([])
        elif bodies and (letters := _letters_of(line)):
            if ">" in letters:
                cure = "put a line break before it (were two files joined with cat?)"
                raise DataError(f"line {number}: a '>' stands inside a sequence; {cure}")
            if _PROSE.search(line):
                raise DataError(f"line {number}: {line[:40]!r} is not sequence; remove it")
            bodies[-1].append(letters)
    return headers, list(map("".join, bodies))


def describe(headers: list[str]) -> tuple[list[str], dict[str, Any]]:
    """The names in the header lines, and the fields of a set that the rest of them give."""
    joined = "\n".join(headers)
    if any(space in joined for space in " \t\xa0"):
        parts = [header.split(None, 1) or [""] for header in headers]
        names = [part[0] for part in parts]
        descriptions = [part[1].rstrip() if part[1:] else "" for part in parts]
    else:
        names, descriptions = headers, []
    if "" in names:
        names = [name or f"unnamed{k + 1}" for k, name in enumerate(names)]
    fields: dict[str, Any] = {"descriptions": descriptions}
    if "=" in joined:
        fields["circular"] = [bool(_CIRCULAR_TAG.search(header)) for header in headers]
        fields["descriptions"] = [_ALPHABET_TAG.sub("", text).strip() for text in descriptions]
    return names, fields


def _tagged_alphabet(headers: list[str]) -> str | None:
    tags = {
        m[1] for header in headers if "alphabet=" in header and (m := _ALPHABET_TAG.search(header))
    }
    if len(tags) > 1:
        raise DataError(f"its headers state different alphabets: {', '.join(sorted(tags))}")
    return tags.pop() if tags else None


def _check_preamble(preamble: str) -> None:
    """Anything may stand above the first header, except letters that would then be lost."""
    for number, line in enumerate(preamble.split("\n"), 1):
        if _ONLY_LETTERS.fullmatch(_letters_of(line).partition(">")[0]):
            raise DataError(f"line {number}: letters stand above the first header; add a '>name'")


def parse_fasta(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a text that has a header line."""
    first = HEADER.search(text)
    assert first is not None
    _check_preamble(text[: first.start()])
    records = (text[first.start() :] if first.start() else text).split("\n>")
    parts = [record.partition("\n") for record in records]
    del records
    headers = [part[0] for part in parts]
    headers[0] = headers[0].partition(">")[2]
    tag = _tagged_alphabet(headers) if "=" in text else None
    if tag in _UNITS:
        rows = [["" if t == "%" else unquote(t) for t in part[2].split()] for part in parts]
        names, fields = describe(headers)
        return from_tokens(rows, names, _UNITS[tag], alphabet, **fields)
    alphabet = tag if alphabet is None else alphabet
    if first[0] == ">" and '"' not in headers[0]:
        with suppress(DataError):  # nearly every file is tidy, and encoding it is the check
            names, fields = describe(headers)
            letters = [part[2].replace("\n", "") for part in parts]
            tidy = from_letters(letters, names, alphabet, or_text=False, **fields)
            if tidy.alphabet.unit == "letters":
                return tidy
    headers, letters = _untidy_records(text)
    names, fields = describe(headers)
    return from_letters(letters, names, alphabet, or_text=False, **fields)


def parse_bare(text: str, name: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """Letters without a header. Prose also consists of letters, and is told apart by its shape."""
    lines = [_POSITION.sub("", line) for line in text.split("\n") if _letters_of(line)]
    letters = "".join(map(_letters_of, lines))
    if alphabet is None:
        found = infer_alphabet(letters.encode())
        widths = [len(word) for line in lines for word in line.split()][:-1]
        in_blocks = all(width == 10 or width >= 20 for width in widths)
        titled = any(_PROSE.search(line) for line in lines[:1])
        if titled or not (found in (DNA, BITS) or (found == PROTEIN and in_blocks)):
            raise DataError(
                "it is not FASTA, FASTQ, GenBank, EMBL, Swiss-Prot or bare letters; begin each "
                "name with '>', or read it as a stream with --symbols chars|words|lines|bytes "
                "or --column NAME"
            )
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


def _header(record: Sequence, tag: str) -> str:
    name = "_".join(record.name.split())
    if len(record) < record.parent_length:
        name += f":{record.offset + 1}-{record.offset + len(record)}"
    description = " ".join(record.description.splitlines())
    circular = "circular=true" * (record.circular and not _CIRCULAR_TAG.search(description))
    return " ".join(filter(None, (f">{name}", description, tag, circular)))


def format_fasta(sequences: SequenceSet) -> Iterator[str]:
    """FASTA that reads back as the same set."""
    tag, alphabet = _alphabet_tag(sequences), sequences.alphabet
    if alphabet.unit != "letters":
        tokens = np.array([quote(symbol, safe="") or "%" for symbol in alphabet.symbols], object)
    for record in sequences:
        if alphabet.unit == "letters":
            text = str(record)
            lines = [text[k : k + _WIDTH] for k in range(0, len(text), _WIDTH)]
        else:
            row = tokens[record.codes].tolist()
            lines = [" ".join(row[k : k + 12]) for k in range(0, len(row), 12)]
        yield "\n".join([_header(record, tag), *lines, ""])
