"""FASTA, as programs write it and as people type, paste and export it; and FASTQ.

Two header tags carry what the letters cannot: `circular=true`, and `alphabet=NAME`. Under
`alphabet=chars|bytes|words|lines|values` the body is percent-encoded tokens between spaces,
and a lone `%` is a missing value. In an alignment of an alphabet that has no gap, `+gaps` follows
the name, and among tokens a lone `-` is then the gap.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from io import StringIO
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, get_args
from urllib.parse import quote, unquote

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.alphabet import NAMED, Unit
from seqpat.core.conversion import is_biological
from seqpat.core.encoding import (
    count_classes,
    fitting_alphabet,
    from_letters,
    from_tokens,
    infer_alphabet,
    likely_alphabet,
)
from seqpat.core.gaps import WITH_GAPS, with_gap, without_gap
from seqpat.core.mixtures import dna_among_proteins
from seqpat.errors import DataError
from seqpat.io.letters import check_outside, letters_of, may_hold_closings, may_hold_words
from seqpat.io.spool import Spool, base_codes
from seqpat.io.table_writers import one_word
from seqpat.io.topology import circles_among, circular_landmarks, with_topology

HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_ALPHABET_TAG = re.compile(r"(?:^|\s+)alphabet=(\S+)")
_LETTERS_IN_HEADER = re.compile(r"[\s,;]([ACGTUNacgtun]{8,}|[A-Z]{20,}\*?)[\s,;]*$")
_UNITS: dict[str, Unit] = {unit: unit for unit in get_args(Unit) if unit != "letters"}
TOKENS = re.compile(f"alphabet=(?:{'|'.join(_UNITS)})")
"""Only a FASTA without this can be read in pieces."""
_IN_LETTERS = re.compile(r"[A-Za-z*.-]{2}")
_NAMED = re.compile(r"\n>[^\S\n]*+(\S*+)[^\S\n]*+(.*+)")  # possessive, which is quicker
_GFF = re.compile(r"^##(?:gff-version|FASTA)", re.MULTILINE)
_CLOSINGS = [  # their last three letters, as a number that ignores case
    int.from_bytes(tail, "little") & 0x5F5F5F for tail in (b"END", b"EOF", b"TOP", b"ND*", b"ND.")
]
_PIECE = 1 << 18  # characters that stay in the cache between passes
GLANCE = 1 << 12
"""So many letters show what kind a piece is of."""
LETTERS_A_LINE, _TOKENS_A_LINE = 60, 12  # as EMBL and UniProt wrap; about as wide in words
_LINES_A_WRITE = 10_000  # so that a genome's text is never whole in memory


class Piece(NamedTuple):
    """A stretch of a FASTA. It ends between records, unless a record is longer than a piece."""

    names: list[str]
    descriptions: tuple[str, ...]
    circular: Array
    letters: str
    """The rest of the record before, and then those of each name, end to end."""
    ends: Array
    """Where each of those ends."""
    bases: Array | None
    """The letters' `base_codes`."""
    alphabet: str | None
    """The one that the headers have stated so far."""
    line_ends: int

    def span(self, k: int) -> slice:
        return slice(int(self.ends[k - 1]) if k else 0, int(self.ends[k]))


def _border(text: str) -> int:
    """Where to cut: before the last header, or else so early that a record's last lines, which are
    judged together, stay together. A line is cut only if it is long and has nothing but letters.
    """
    line = text.rfind("\n", 0, text.rfind(">") + 1)
    if line > 0 and HEADER.match(text, line + 1):
        return line
    margin = _PIECE // 64 + 1
    line = text.rfind("\n", 0, cut := max(len(text) - margin, 0))
    is_long = cut - line > margin and text.find(" ", line + 1) < 0
    if is_long and _IN_LETTERS.match(text, line + 1) and _IN_LETTERS.match(text, cut - 1):
        return cut
    return max(line, 0)


def _stretches(texts: Iterable[str]) -> Iterator[str]:
    """The text, cut anew. A stretch that begins a line begins with the line end before it."""
    np.empty(16 * _PIECE, np.uint8)  # once it has freed so much, glibc keeps each piece's pages
    held, size, least = ["\n"], 0, _PIECE // 2
    for part in (text[k : k + _PIECE] for text in texts for k in range(0, len(text), _PIECE)):
        if size > least:
            cut = _border(text := "".join(held))
            yield text[:cut]
            held, size = [text[cut:]], len(text) - cut
            least = max(_PIECE // 2, 0 if cut else 2 * size)
        held.append(part)
        size += len(part)
    yield "".join(held)


def _tidied(text: str, first: int) -> str:
    """The same records without quotes, comments, spaces and positions. It looks at every line."""
    lines = text.split("\n")
    marks = [*(k for k, line in enumerate(lines) if HEADER.match(line)), len(lines)]
    tidy = [letters_of(lines[: marks[0]], first)]
    for k, end in pairwise(marks):
        before, _, header = lines[k].partition(">")
        header = header.rstrip(",;\t ")
        if '"' in before:
            header = header.removesuffix('"').replace('""', '"')
        tidy += [f">{header}", letters_of(lines[k + 1 : end], first + k + 1)]
    return "\n".join(tidy)


def _split(text: str, count: int, tag: str | None) -> Piece:
    """The records that follow so many others, taking every line at its face value."""
    parts = _NAMED.split(text) if ">" in text else [text]
    bodies = list(map(str.replace, parts[::3], repeat("\n"), repeat("")))
    ends, letters = np.fromiter(map(len, bodies), np.int64, len(bodies)).cumsum(), "".join(bodies)
    fields = header_fields(parts[1::3], parts[2::3], count)
    names, tag = fields["names"], _one_alphabet({tag, fields.get("alphabet")} - {None})
    circular = fields.get("circular", np.zeros(len(names), bool))
    line_ends = sum(map(len, parts[::3])) - len(letters) + len(names)  # quicker than counting
    about, bases = fields["descriptions"], base_codes(letters)
    return Piece(names, about, circular, letters, ends, bases, tag, line_ends)


def _one_alphabet(tags: Collection[Any]) -> str | None:
    if len(tags) > 1:
        listed = ", ".join(sorted(tags))
        raise DataError(f"its headers state different alphabets ({listed})", "split it")
    return next(iter(tags), None)


def header_fields(names: list[str], descriptions: list[str], count: int = 0) -> dict[str, Any]:
    """What the headers after so many others say, with the `alphabet` if they state one."""
    if "" in names:
        names = [name or f"unnamed{count + k + 1}" for k, name in enumerate(names)]
    joined, fields = "\n".join(descriptions), dict[str, Any](names=names)
    if circles := circles_among(names, descriptions):
        fields["circular"] = np.isin(np.arange(len(names)), circles)
    if "alphabet=" in joined and (tag := _one_alphabet(set(_ALPHABET_TAG.findall(joined)))):
        fields["alphabet"] = tag
        descriptions = [_ALPHABET_TAG.sub("", text) for text in descriptions]
    return fields | {"descriptions": tuple(map(str.strip, descriptions))}


def _ends_like_closings(letters: Array, ends: Array) -> bool:
    """Whether the last record does, or more records than would by chance, which is 1 in 3,000."""
    ends = ends[np.diff(ends, prepend=0) > 3]
    tails = sum((letters[ends - 3 + k] & 0x5F).astype(np.int32) << 8 * k for k in range(3))
    alike = np.isin(tails, _CLOSINGS)
    return bool(alike[-1:].any() or 1000 * alike.sum() > len(ends))


def _is_tidy(piece: Piece, text: str, stated: Alphabet | str | None) -> bool:
    """Nearly every piece is: it has nothing but letters, and no word can pass for letters in it."""
    stated = piece.alphabet if stated is None else stated
    if piece.bases is not None and is_biological(stated):
        return True
    letters = np.frombuffer(data := piece.letters.encode(), np.uint8)
    top = letters.max(initial=0)
    are_capitals = ord("A") <= letters.min(initial=top) and top <= ord("Z")
    is_protein = stated is None and are_capitals and infer_alphabet(data[:GLANCE]) == PROTEIN
    if (alphabet := PROTEIN if is_protein else fitting_alphabet(data, stated)) is None:
        return False
    if alphabet == PROTEIN and _ends_like_closings(letters, piece.ends) and may_hold_closings(text):
        return False
    return bool(top < ord("a")) or not may_hold_words(text)


def _check_empty(headers: list[tuple[str, str]]) -> None:
    for name, description in headers:
        if _LETTERS_IN_HEADER.search(f"{name} {description}"):
            cure = "put them on a line of their own"
            raise DataError("its letters are in its header", cure, record=name[:20])


def _above_records(text: str) -> str:
    above = text[: next(HEADER.finditer(text)).start()]
    if not _GFF.search(above):
        check_outside(above, 1, "above the first header")
    return above


def read_pieces(texts: Iterable[str], stated: Alphabet | str | None) -> Iterator[Piece]:
    """The pieces of a FASTA whose first text has a header line."""
    above = _above_records(head := next(rest := iter(texts)))
    line, circles = above.count("\n"), list(circular_landmarks(above))
    count, tag = 0, None
    empty: list[tuple[str, str]] = []  # the last header, while it has no letters
    for text in _stretches(chain([head[len(above) :]], rest)):
        piece = _split(text, count, tag)
        first, line = line, line + piece.line_ends
        if str(piece.alphabet).removesuffix(WITH_GAPS) in _UNITS:
            raise DataError("only some of its headers state an alphabet", "split it")
        if not _is_tidy(piece, text, stated):
            piece = _split(_tidied(text, first), count, tag)
        if circles:
            piece.circular[np.isin(np.array(piece.names, object), circles)] = True
        empty = [] if piece.ends[0] else empty
        rows = np.flatnonzero(np.diff(piece.ends) == 0).tolist()
        empty += [(piece.names[k], piece.descriptions[k]) for k in rows]
        if piece.names:
            closed = len(empty) - (len(piece.names) - 1 in rows)
            _check_empty(empty[:closed])
            del empty[:closed]
        count, tag = count + len(piece.names), piece.alphabet
        yield piece
    _check_empty(empty)


def collect(pieces: Iterable[Piece], stated: Alphabet | str | None, size: int) -> SequenceSet:
    """All the records. `size` is about how many letters they have, or 0."""
    names: list[str] = []
    descriptions: list[str] = []
    spool, starts, circular, total, tag = Spool(size), [], [], 0, None
    for piece in pieces:
        spool.add(piece.letters, piece.bases)
        names += piece.names
        descriptions += piece.descriptions
        starts.append(total + piece.ends[:-1])
        circular.append(piece.circular)
        total, tag = total + len(piece.letters), piece.alphabet
    fields = {"descriptions": descriptions, "circular": np.concatenate(circular)}
    offsets = np.concatenate([*starts, [total]])
    return spool.finish(offsets, names, tag if stated is None else stated, **fields)


def parse_fasta(text: str, alphabet: Alphabet | str | None) -> SequenceSet:
    """The records of a whole text that has a header line. Their symbols may be tokens."""
    if TOKENS.search(text):
        body = "\n" + text[len(_above_records(text)) :]
        parts = _NAMED.split(body if body[1] == ">" else _tidied(body, 0))
        fields = header_fields(parts[1::3], parts[2::3])
        tag = fields.pop("alphabet", "")
        if unit := _UNITS.get(tag.removesuffix(WITH_GAPS)):
            rows, marks = list(map(str.split, parts[3::3])), {"%": ""}
            if tag != unit:
                plain = [[marks.get(t, unquote(t)) for t in row if t != "-"] for row in rows]
                alphabet = with_gap(from_tokens(plain, fields["names"], unit, alphabet).alphabet)
                marks["-"] = str(alphabet.gap)
            rows = [[marks[t] if t in marks else unquote(t) for t in row] for row in rows]
            return from_tokens(rows, unit=unit, alphabet=alphabet, **fields)
    return collect(read_pieces([text], alphabet), alphabet, len(text))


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


def _alphabet_tag(sequences: SequenceSet, written: Alphabet) -> str:
    alphabet = without_gap(written)
    gaps = WITH_GAPS * (alphabet is not written)
    if alphabet.unit != "letters":
        return f"alphabet={alphabet.unit}{gaps}"
    if alphabet == DNA:
        classes = np.array(count_classes(b""))
        for start in range(0, len(sequences.codes), _PIECE):
            if (codes := sequences.codes[start : start + _PIECE]).max() < DNA.definite:
                classes[0] += len(codes)
            else:
                classes += count_classes(sequences.letters(start, start + _PIECE))
        if likely_alphabet(classes.tolist()) == DNA:
            return ""
    elif alphabet == PROTEIN:
        is_mixed = dna_among_proteins(letters := sequences.letters(), sequences.offsets) is not None
        if infer_alphabet(letters) == PROTEIN and not is_mixed:
            return ""
    known = NAMED.get(alphabet.name) == alphabet
    return f"alphabet={alphabet.name if known else ''.join(alphabet.symbols)}{gaps}"


def written_names(sequences: SequenceSet) -> list[str]:
    """Each as one word, and a region's with its place."""
    names = list(map(one_word, sequences.names))
    for k in np.flatnonzero(sequences.lengths < sequences.parent_lengths).tolist():
        names[k] += f":{sequences.starts[k] + 1}-{sequences.starts[k] + sequences.lengths[k]}"
    return names


def headers(sequences: SequenceSet, alphabet: Alphabet) -> Iterator[str]:
    """The header lines, for a body in this alphabet: the records' own, or that with a gap."""
    tag, names = _alphabet_tag(sequences, alphabet), written_names(sequences)
    descriptions = [" ".join(text.splitlines()) for text in sequences.descriptions]
    for k in {*circles_among(names, descriptions), *np.flatnonzero(sequences.circular).tolist()}:
        descriptions[k] = with_topology(names[k], descriptions[k], bool(sequences.circular[k]))
    for name, description in zip(names, descriptions, strict=True):
        yield " ".join(filter(None, (f">{name}", description, tag)))


def format_fasta(sequences: SequenceSet) -> Iterator[str]:
    """FASTA that reads back as the same set."""
    alphabet, lines = sequences.alphabet, []
    are_letters = alphabet.unit == "letters"
    width = LETTERS_A_LINE if are_letters else _TOKENS_A_LINE
    tokens = np.array([quote(symbol, safe="") or "%" for symbol in alphabet.symbols], object)
    if without_gap(alphabet) is not alphabet:
        tokens[tokens == "-"], tokens[-1] = "%2D", "-"
    step, first, last = width * _LINES_A_WRITE, 0, 0
    held: Any = ""  # the symbols from `first` to `last`
    spans = pairwise(sequences.offsets.tolist())
    for header, (start, end) in zip(headers(sequences, alphabet), spans, strict=True):
        lines.append(header)
        for low in range(start, end, step):
            if (high := min(low + step, end)) > last:
                yield "\n".join([*lines, ""])
                lines, first, last = [], low, low + step
                if are_letters:
                    held = sequences.letters(first, last).decode()
                else:
                    held = tokens[sequences.codes[first:last]].tolist()
            row = held[low - first : high - first]
            cuts = [row[k : k + width] for k in range(0, len(row), width)]
            lines += cuts if are_letters else map(" ".join, cuts)
    yield "\n".join([*lines, ""])
