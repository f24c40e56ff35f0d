"""Two sequences and a path through them, with all that can be read off it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.codons import Codons
from seqpat.alignment.options import Mode
from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.core import Array, Result, Scoring, Sequence
from seqpat.io import sequence


class PathColumns(NamedTuple):
    """An alignment column by column."""

    kinds: Array
    in_a: Array
    """The position in a's record, which falls on the reverse strand; in a gap, the next one."""
    in_b: Array
    similar: Array
    """Whether the symbols are identical or score above zero."""


@dataclass(frozen=True, eq=False, repr=False, init=False)
class AlignedPair(Result):
    """What an `Alignment` holds and measures. Its views and files are made from this."""

    inputs: tuple[Sequence | str, Sequence | str]
    """Text stays text until it is asked for: a Sequence takes longer than a short alignment."""
    scoring: Scoring
    mode: Mode
    score: float
    """A whole number, unless the scoring has fractions."""
    spans: tuple[int, int, int, int]
    """The start and end in A and then in B, counted within each record."""
    path: bytes
    """The buffer of `runs`."""
    reverse: bool
    codons: Codons | None
    """If one side is a translation. Its start, end and corners then count bases of the DNA."""

    def __init__(
        self,
        inputs: tuple[Sequence | str, Sequence | str],
        scoring: Scoring,
        mode: Mode,
        score: float,
        spans: tuple[int, int, int, int],
        path: bytes,
        reverse: bool = False,
        codons: Codons | None = None,
    ) -> None:
        own = self.__dict__  # a frozen dataclass's own way is slow beside a short alignment
        own["inputs"], own["scoring"], own["mode"] = inputs, scoring, mode
        own["score"], own["spans"] = score, spans
        own["path"], own["reverse"], own["codons"] = path, reverse, codons

    def _record(self, side: int) -> Sequence:
        given = self.inputs[side]
        if isinstance(given, Sequence):
            return given
        return sequence(given, name="ab"[side], alphabet=self.scoring.alphabet)

    @cached_property
    def a(self) -> Sequence:
        return self._record(0)

    @cached_property
    def b(self) -> Sequence:
        return self._record(1)

    @property
    def runs(self) -> Array:
        """The path, as `seqpat.alignment.paths` describes it."""
        return np.frombuffer(self.path, np.int64)

    def codons_of(self, side: str) -> Codons | None:
        """Those of `a` or of `b`, if it is a translation."""
        return self.codons if self.codons and self.codons.side == side else None

    def _span(self, side: str) -> tuple[int, int]:
        record, k = (self.a, 0) if side == "a" else (self.b, 2)
        span = record.offset + self.spans[k], record.offset + self.spans[k + 1]
        return codons.span(*span) if (codons := self.codons_of(side)) else span

    @property
    def a_start(self) -> int:
        return self._span("a")[0]

    @property
    def a_end(self) -> int:
        return self._span("a")[1]

    @property
    def b_start(self) -> int:
        return self._span("b")[0]

    @property
    def b_end(self) -> int:
        return self._span("b")[1]

    @property
    def strand(self) -> str:
        return "-" if self.reverse or (self.codons and self.codons.reverse) else "+"

    @property
    def cigar(self) -> str:
        """Runs of `=` identical, `X` different, `I` in A alone and `D` in B alone."""
        return paths.cigar(self.runs)

    @property
    def length(self) -> int:
        """The number of columns. Free end gaps are no part of the alignment."""
        return paths.counts(self.runs)[1]

    @property
    def identical(self) -> int:
        return paths.counts(self.runs)[0]

    @property
    def similar(self) -> int:
        """The number of columns that are identical or score above zero."""
        return int(self.columns.similar.sum())

    @property
    def gaps(self) -> int:
        """The number of columns with a gap."""
        return int((self.columns.kinds >= ONLY_A).sum())

    @property
    def identity(self) -> float:
        return self.identical / max(1, self.length)

    @property
    def similarity(self) -> float:
        return self.similar / max(1, self.length)

    @cached_property
    def columns(self) -> PathColumns:
        kinds, i, j = paths.positions(self.runs)
        a_start, a_end, b_start, _ = self.spans
        i = (a_end - 1 - i if self.reverse else a_start + i) % max(1, len(self.a))
        j = (b_start + j) % max(1, len(self.b))
        similar, different = kinds == SAME, kinds == DIFFERENT
        x = self.a.codes[i[different]]
        x = self.a.alphabet.complement_codes[x] if self.reverse else x
        similar[different] = self.scoring.pairs(x, self.b.codes[j[different]]) > 0
        return PathColumns(kinds, i, j, similar)

    @property
    def _own_corners(self) -> Array:
        (i, j), (a_start, a_end, b_start, _) = paths.corners(self.runs), self.spans
        return np.stack([a_end - i if self.reverse else a_start + i, b_start + j])

    @property
    def corners(self) -> Array:
        """The coordinates in A and in B, as two rows, of the path's ends and of each turn."""
        corners = self._own_corners + np.array([[self.a.offset], [self.b.offset]])
        if self.codons:
            bases = self.codons.at(corners[k := "ab".index(self.codons.side)])
            corners[k] = bases - bases.min() + self._span(self.codons.side)[0]
        return np.asarray(corners)

    def symbols(self, gap: str = "-") -> tuple[list[str], list[str]]:
        """What each column holds in A and in B, spelled as it was in the input."""
        kinds, i, j, _ = self.columns
        a = self.a.reverse_complement() if self.reverse else self.a
        i = len(a) - 1 - i if self.reverse else i
        rows = np.full((2, len(kinds)), gap, object)
        for row, record, places, filled in zip(
            rows, (a, self.b), (i, j), (kinds != ONLY_B, kinds != ONLY_A), strict=True
        ):
            if record.spelling is None:
                row[filled] = record.alphabet.tokens(record.codes[places[filled]])
            else:
                letters = np.frombuffer(str(record).encode(), np.uint8)[places[filled]]
                row[filled] = list(letters.tobytes().decode())
        return rows[0].tolist(), rows[1].tolist()

    @property
    def rows(self) -> tuple[str, str]:
        """The aligned parts of A and of B as text, with `-` for gaps."""
        first, second = map(self.scoring.alphabet.separator.join, self.symbols())
        return first, second

    def to_biopython(self) -> Any:
        """A `Bio.Align.Alignment` whose first row is A. Coordinates count within each record."""
        from Bio.Align import Alignment as BiopythonAlignment
        from Bio.Seq import Seq
        from Bio.SeqRecord import SeqRecord

        records: list[Any] = []
        for record, end in ((self.a, self.spans[1]), (self.b, self.spans[3])):
            turns = 1 + (end > len(record))
            if record.alphabet.unit == "letters":
                letters = Seq(str(record) * turns)
                records.append(SeqRecord(letters, record.name, description=record.description))
            else:
                records.append(record.alphabet.tokens(record.codes) * turns)
        converted = BiopythonAlignment(records, self._own_corners)
        converted.score = self.score
        return converted
