"""One alignment, and many as columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.ranges import Aligned
from seqpat.alignment.scheme import DIFFERENT, ONLY_A, ONLY_B, SAME
from seqpat.alignment.settings import Mode
from seqpat.core import Array, Matches, Result, Scoring, Sequence, SequenceSet
from seqpat.core.intervals import matches_on
from seqpat.core.tables import strand_column
from seqpat.io import sequence
from seqpat.io.files import PathLike
from seqpat.io.writer import Outputs, format_of


class Columns(NamedTuple):
    """An alignment column by column."""

    kinds: Array
    in_a: Array
    """The position in a's record, which falls on the reverse strand; in a gap, the next one."""
    in_b: Array
    similar: Array
    """Whether the symbols are identical or score above zero."""


class Alignment(Result):
    """An optimal alignment of A, the query, with B, the reference.

    Spans are 0-based, half-open and on the forward strand. On the reverse strand it is A that
    is turned round, as in SAM. A span of a circular B may end past its length.
    """

    figure = "alignment"

    def __init__(
        self,
        inputs: tuple[Sequence | str, Sequence | str],
        settings: tuple[Scoring, Mode],
        found: tuple[float, int, int, int, int],
        runs: Array,
        reverse: bool = False,
    ) -> None:
        # Text stays text until it is asked for: a Sequence takes longer than a short alignment.
        self._inputs, self._found, self._runs, self._reverse = inputs, found, runs, reverse
        self.scoring, self.mode = settings

    def _record(self, side: int) -> Sequence:
        given = self._inputs[side]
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
    def score(self) -> float:
        """A whole number, unless the scoring has fractions."""
        return self._found[0]

    @property
    def a_start(self) -> int:
        return self.a.offset + self._found[1]

    @property
    def a_end(self) -> int:
        return self.a.offset + self._found[2]

    @property
    def b_start(self) -> int:
        return self.b.offset + self._found[3]

    @property
    def b_end(self) -> int:
        return self.b.offset + self._found[4]

    @property
    def strand(self) -> str:
        return "-" if self._reverse else "+"

    @property
    def cigar(self) -> str:
        """Runs of `=` identical, `X` different, `I` in A alone and `D` in B alone."""
        return paths.cigar(self._runs)

    @property
    def length(self) -> int:
        """The number of columns. Free end gaps are no part of the alignment."""
        return paths.counts(self._runs)[1]

    @property
    def identical(self) -> int:
        return paths.counts(self._runs)[0]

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
    def columns(self) -> Columns:
        kinds, i, j = paths.positions(self._runs)
        _, a_start, a_end, b_start, _ = self._found
        i, j = a_end - 1 - i if self._reverse else a_start + i, (b_start + j) % max(1, len(self.b))
        similar, different = kinds == SAME, kinds == DIFFERENT
        x = self.a.codes[i[different]]
        x = self.a.alphabet.complement_codes[x] if self._reverse else x
        similar[different] = self.scoring.pairs(x, self.b.codes[j[different]]) > 0
        return Columns(kinds, i, j, similar)

    @property
    def corners(self) -> Array:
        """The coordinates in A and in B, as two rows, of the path's ends and of each turn."""
        i, j = paths.corners(self._runs)
        return np.stack([self.a_end - i if self._reverse else self.a_start + i, self.b_start + j])

    def symbols(self, gap: str = "-") -> tuple[list[str], list[str]]:
        """What each column holds in A and in B, spelled as it was in the input."""
        kinds, i, j, _ = self.columns
        a = self.a.reverse_complement() if self._reverse else self.a
        i = len(a) - 1 - i if self._reverse else i
        rows = np.full((2, len(kinds)), gap, object)
        for row, record, places, filled in zip(
            rows, (a, self.b), (i, j), (kinds != ONLY_B, kinds != ONLY_A), strict=True
        ):
            if record.spelling is None:
                row[filled] = record.alphabet.tokens(record.codes[places[filled]])
            else:
                letters = np.frombuffer(record.spelling, np.uint8)[places[filled]]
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
        for record, end in ((self.a, self._found[2]), (self.b, self._found[4])):
            turns = 1 + (end > len(record))
            if record.alphabet.unit == "letters":
                letters = Seq(str(record) * turns)
                records.append(SeqRecord(letters, record.name, description=record.description))
            else:
                records.append(record.alphabet.tokens(record.codes) * turns)
        origins = np.array([[self.a.offset], [self.b.offset]])
        converted = BiopythonAlignment(records, self.corners - origins)
        converted.score = self.score
        return converted

    def __repr__(self) -> str:
        about = f"score {self.score:.10g}, {self.identity:.1%} identical"
        return f"Alignment({self.a.name!r}, {self.b.name!r}, {self.mode}, {about})"

    def __str__(self) -> str:
        from seqpat.alignment.views import pair_view

        return pair_view(self).rstrip("\n")


@dataclass(frozen=True, eq=False, repr=False)
class Alignments(Result):
    """Many alignments. Index or iterate for each `Alignment`; `matches` is their table."""

    a: SequenceSet
    b: SequenceSet
    scoring: Scoring
    mode: Mode
    a_records: Array
    b_records: Array
    reverse: Array
    aligned: Aligned
    """Its spans of a count along the strand that was aligned."""
    extra: Mapping[str, Array] = field(default_factory=dict)
    """Further columns for the table."""
    b_numbers: Array | None = None
    """Each row's record number in the input, if `b` is only a part of that."""

    figure = "alignment"

    def __len__(self) -> int:
        return len(self.aligned)

    def __repr__(self) -> str:
        return f"Alignments({len(self):,}, {self.mode})"

    def __iter__(self) -> Iterator[Alignment]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, position: int) -> Alignment:
        k, found = range(len(self))[position], self.aligned
        columns = found.score, *self._a_spans, found.b_start, found.b_end
        return Alignment(
            (self.a[int(self.a_records[k])], self.b[int(self.b_records[k])]),
            (self.scoring, self.mode),
            tuple(column[k].item() for column in columns),
            found.path(k),
            bool(self.reverse[k]),
        )

    @cached_property
    def _a_spans(self) -> tuple[Array, Array]:
        found, lengths = self.aligned, self.a.lengths[self.a_records]
        return (
            np.where(self.reverse, lengths - found.a_end, found.a_start),
            np.where(self.reverse, lengths - found.a_start, found.a_end),
        )

    @cached_property
    def matches(self) -> Matches:
        """A row for each alignment, with its identity and CIGAR."""
        found = self.aligned
        numbers = self.b_records if self.b_numbers is None else self.b_numbers
        return matches_on(
            self.a,
            (self.a_records, *self._a_spans),
            self.b,
            (self.b_records, found.b_start, found.b_end),
            strand=strand_column(self.reverse),
            score=found.score,
            identity=found.identity.round(6),
            cigar=np.array(paths.cigars(found.runs, found.run_offsets), object),
            **self.extra,
        ).with_aside(identical=found.identical, columns=found.columns, b_record=numbers)

    def write(self, path: PathLike) -> None:
        """Write a file in the format that its extension names, as the commands do."""
        from seqpat.alignment.formats import FORMATS, format_alignments

        with Outputs([(form := format_of(path, FORMATS), path)]) as outputs:
            outputs.put(form, format_alignments(self, form))
