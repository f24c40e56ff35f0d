"""One record or region of a FASTA of any size, in about the memory that it takes by itself.

Its alphabet, and some errors, depend on the whole file. So the first piece of each kind is kept
as a sample, which is judged as the whole would be.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.alphabet import SymbolError
from seqpat.core.conversion import is_biological
from seqpat.core.encoding import fits, from_letters, infer_alphabet
from seqpat.core.mixtures import MixtureError, dna_among_proteins, first_protein, is_plainly_dna
from seqpat.core.sets import SUGGESTED
from seqpat.io.fasta import GLANCE, Piece
from seqpat.io.selectors import Selector
from seqpat.io.spool import Spool


class Part:
    """What a selector needs of a record, gathered as its letters go by."""

    def __init__(self, selector: Selector, name: str, description: str, circular: bool) -> None:
        self._selector, self._header = selector, (name, description, circular)
        self._spool, self._kept = Spool(), 0
        head, low, high = selector.needs(name, circular)
        self.spans = (0, head), (low, high)
        self.length = 0

    def add(self, start: int, letters: str, bases: Array | None) -> None:
        """The record's letters from this position on."""
        for low, high in self.spans:
            span = slice(max(low - start, 0), max(high - start, 0))
            if text := letters[span]:
                self._spool.add(text, None if bases is None else bases[span])
                self._kept += len(text)

    def finish(self, alphabet: Alphabet | str) -> SequenceSet:
        (name, description, circular), ((_, head), (low, _)) = self._header, self.spans
        found = self._spool.finish(
            np.array([0, self._kept]),
            [name],
            alphabet,
            descriptions=[description],
            circular=[circular],
            starts=[max(min(low, self.length) - head, 0)],
            parent_lengths=[self.length],
        )
        return self._selector.cut(found)


def parse_mixed(parse: Callable[[Alphabet | None], SequenceSet]) -> tuple[SequenceSet, bool]:
    """The records, and whether they are of two kinds. Protein has all of DNA's letters."""
    try:
        return parse(None), False
    except MixtureError:
        return parse(PROTEIN), True


def is_dna_by_itself(letters: bytes, is_mixed: bool) -> bool:
    """Whether one record of a file that was read as protein is DNA."""
    return (is_mixed or is_plainly_dna(letters)) and infer_alphabet(letters) == DNA


def _kind(piece: Piece) -> Hashable:
    """All that a piece can tell of the file's alphabet, besides which symbols it has."""
    if piece.bases is not None:
        return bool(piece.bases.min(initial=DNA.known) < DNA.definite)
    letters, offsets = piece.letters.encode(), np.append(0, piece.ends)
    if (found := infer_alphabet(letters)) == DNA and fits(letters, DNA):
        return is_plainly_dna(letters[:GLANCE]), DNA
    has_protein = first_protein(letters, offsets, range(len(piece.ends))) is not None
    return found, has_protein, dna_among_proteins(letters, offsets) is not None


class _Fragment(NamedTuple):
    name: str
    start: int
    letters: str


class _Sample:
    def __init__(self, stated: Alphabet | str | None) -> None:
        self._fragments: list[_Fragment] = []
        self._kinds: set[Hashable] = set()
        self._symbols = set("ACGTNacgtn" if is_biological(stated) else "")
        self._knows_bases = bool(self._symbols)

    def offer(self, piece: Piece, names: list[str], start: int, wanted: Hashable) -> None:
        """`names` begin with that of the record which goes on, from `start`."""
        kind, new = (_kind(piece), wanted), ""
        if piece.bases is None or not self._knows_bases:
            known = "".join(filter(str.isascii, self._symbols)).encode()
            new = piece.letters.encode().translate(None, known).decode()
        if kind not in self._kinds or not self._symbols.issuperset(new):
            self._kinds.add(kind)
            self._symbols.update(new)
            for k, name in enumerate(names):
                if letters := piece.letters[piece.span(k)]:
                    self._fragments.append(_Fragment(name, 0 if k else start, letters))

    def _parse(self, stated: Alphabet | str | None) -> SequenceSet:
        names, rows = [f.name for f in self._fragments], [f.letters for f in self._fragments]
        try:
            return from_letters(rows, names, stated, or_text=False)
        except SymbolError as error:
            place = error.record, error.position
            error.position = next(
                start + at
                for name, start, letters in self._fragments
                if (name, at := letters.find(error.symbol)) == place
            )
            raise

    def judged(self, stated: Alphabet | str | None) -> tuple[Alphabet, bool]:
        """The file's alphabet, and whether its records are of two kinds."""
        found, is_mixed = (
            parse_mixed(self._parse) if stated is None else (self._parse(stated), False)
        )
        return found.alphabet, is_mixed

    def letters_of(self, name: str) -> bytes:
        return "".join(f.letters for f in self._fragments if f.name == name).encode()


def pick(pieces: Iterable[Piece], selector: Selector, stated: Alphabet | str | None) -> SequenceSet:
    """All of the file goes by, as a later record may have the same name."""
    names: list[str] = []  # the first ones, and those that may be meant
    parts: dict[str, Part] = {}
    sample, count, tag = _Sample(stated), 0, None
    last, length = "", 0  # of the record that a piece goes on with
    for piece in pieces:
        rows, tag = [last, *piece.names], piece.alphabet
        names += piece.names[: max(SUGGESTED - count, 0)]
        meant = [0] if last in parts else []
        for k in selector.among(piece.names, is_first=not count):
            name = piece.names[k]
            names += [name] if count + k >= SUGGESTED else []
            if name not in parts:
                parts[name] = Part(selector, name, piece.descriptions[k], bool(piece.circular[k]))
            meant.append(k + 1)
        for k in meant:
            span, part = piece.span(k), parts[rows[k]]
            bases = None if piece.bases is None else piece.bases[span]
            part.add(part.length, piece.letters[span], bases)
            part.length += span.stop - span.start
        sample.offer(piece, rows, length, frozenset(rows[k] for k in meant))
        span = piece.span(len(piece.names))
        length = span.stop - span.start + (0 if piece.names else length)
        last, count = rows[-1], count + len(piece.names)
    alphabet, is_mixed = sample.judged(stated := tag if stated is None else stated)
    name = names[selector.locate(names)]
    if (
        stated is None
        and alphabet == PROTEIN
        and is_dna_by_itself(sample.letters_of(name), is_mixed)
    ):
        alphabet = DNA
    return parts[name].finish(alphabet)
