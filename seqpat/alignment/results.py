"""One alignment, and many as columns: how they are shown, and what their files hold."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self, overload

import numpy as np

from seqpat.alignment import paths, views
from seqpat.alignment.codons import Codons
from seqpat.alignment.formats import format_sam, sam_header
from seqpat.alignment.options import Mode
from seqpat.alignment.pair import AlignedPair
from seqpat.alignment.ranges import Aligned
from seqpat.alignment.scheme import DIFFERENT, ONLY_A
from seqpat.core import Array, Content, Matches, Result, Scoring, SequenceSet
from seqpat.core.intervals import matches_on
from seqpat.core.previews import as_html, as_text, counted
from seqpat.core.tables import strand_column
from seqpat.errors import OptionError
from seqpat.io.files import PathLike
from seqpat.io.writer import Outputs, format_of

_FORMATS = ("text", "tsv", "paf", "sam", "fasta", "emboss")
_PREVIEWED = 11  # the rows that a preview shows, and one more to tell that there are others


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Alignment(AlignedPair):
    """An optimal alignment of A, the query, with B, the reference.

    Spans are 0-based, half-open and on the forward strand. On the reverse strand it is A that
    is turned round, as in SAM. A span of a circle may end past its length.
    """

    formats = _FORMATS
    figure = "alignment"

    def __repr__(self) -> str:
        about = f"score {self.score:.10g}, {self.identity:.1%} identical"
        return f"Alignment({self.a.name!r}, {self.b.name!r}, {self.mode}, {about})"

    def __str__(self) -> str:
        return views.pair_view(self).rstrip("\n")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": views.html_view(self)}

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        a_start, a_end, b_start, b_end = self.spans
        if self.reverse:
            a_start, a_end = paths.mirrored(a_start, a_end, len(self.a))
        counts = *paths.counts(self.runs), len(self.runs)
        row = np.array([self.scoring.scaled(self.score), a_start, a_end, b_start, b_end, *counts])
        a, b, first = SequenceSet.of([self.a]), SequenceSet.of([self.b]), np.zeros(1, np.intp)
        reverse, aligned = np.array([self.reverse]), Aligned.of(row, self.runs, self.scoring)
        alone = Alignments(a, b, self.scoring, self.mode, first, first, reverse, aligned)
        if self.codons:
            columns = (np.array([value]) for value in self.codons[1:])
            alone = replace(alone, codons=Codons(self.codons.side, *columns))
        return alone.contents(formats)


@dataclass(frozen=True, eq=False, repr=False)
class Alignments(Result):
    """Many alignments, with `matches` as their table.

    A position or a loop gives each `Alignment`; a slice, a mask or an index array gives those.
    """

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
    codons: Codons | None = None
    """If one side holds translations, which all tables and views then count in bases."""

    formats: ClassVar[tuple[str, ...]] = _FORMATS
    figure = "alignment"

    def __len__(self) -> int:
        return len(self.aligned)

    def _preview(self) -> tuple[str, Mapping[str, Array]]:
        return counted(len(self), f"{self.mode} alignment"), self[:_PREVIEWED].matches.columns

    def __repr__(self) -> str:
        return as_text(*self._preview())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {"text/html": as_html(*self._preview())}

    def __iter__(self) -> Iterator[Alignment]:
        return map(self._one, range(len(self)))

    @overload
    def __getitem__(self, key: str) -> Array: ...
    @overload
    def __getitem__(self, key: int) -> Alignment: ...
    @overload
    def __getitem__(self, key: slice | Array | list[int]) -> Self: ...
    def __getitem__(self, key: Any) -> Array | Alignment | Self:
        """A column of `matches` by its name, one alignment, or those that the key picks."""
        if isinstance(key, str):
            return self.matches[key]
        if isinstance(key, int | np.integer):
            return self._one(range(len(self))[key])
        rows = np.arange(len(self))[key]
        return replace(
            self,
            a_records=self.a_records[rows],
            b_records=self.b_records[rows],
            reverse=self.reverse[rows],
            aligned=self.aligned.take(rows),
            extra={name: values[rows] for name, values in self.extra.items()},
            b_numbers=None if self.b_numbers is None else self.b_numbers[rows],
            codons=self.codons and self.codons.take(rows),
        )

    def _one(self, k: int) -> Alignment:
        found = self.aligned
        spans = tuple(side[k].item() for side in (*self._a_spans, found.b_start, found.b_end))
        records = self.a[int(self.a_records[k])], self.b[int(self.b_records[k])]
        score, path, reverse = found.score[k].item(), found.path(k).tobytes(), bool(self.reverse[k])
        codons = self.codons and Codons(self.codons.side, *(c.item(k) for c in self.codons[1:]))
        return Alignment(records, self.scoring, self.mode, score, spans, path, reverse, codons)

    @cached_property
    def _a_spans(self) -> tuple[Array, Array]:
        found, lengths = self.aligned, self.a.lengths[self.a_records]
        spans = found.a_start, found.a_end
        starts, ends = np.where(self.reverse, paths.mirrored(*spans, lengths), spans)
        return starts, ends

    @cached_property
    def matches(self) -> Matches:
        """A row for each alignment, with its identity and CIGAR."""
        found = self.aligned
        cigars = np.array(paths.cigars(found.runs, found.run_offsets), object)
        table = matches_on(
            self.a,
            (self.a_records, *self._a_spans),
            self.b,
            (self.b_records, found.b_start, found.b_end),
            strand=strand_column(self.reverse),
            score=found.score,
            identity=found.identity.round(6),
            cigar=cigars,
            **self.extra,
        ).with_aside(
            b_record=self.b_records if self.b_numbers is None else self.b_numbers,
            identical=found.identical,
            columns=found.columns,
            mismatches=found.sums((found.runs >> 2) * (found.runs & 3 == DIFFERENT)),
            gap_openings=found.sums(found.runs & 3 >= ONLY_A),
            paf_cigar=cigars,
        )
        return _in_bases(table, self.codons) if self.codons else table

    @property
    def references(self) -> SequenceSet:
        """One record for each of B's, where `b` may hold several parts of one."""
        if self.codons and self.codons.side == "b":
            rows = np.unique(self.codons.record, return_index=True)[1]
            return replace(
                self.b.select(self.b_records[rows]), parent_lengths=self.codons.length[rows]
            )
        if self.b_numbers is None:
            return self.b
        return self.b.select(self.b_records[np.unique(self.b_numbers, return_index=True)[1]])

    def to_pandas(self) -> Any:
        """`matches` as a pandas DataFrame."""
        return self.matches.to_pandas()

    def _notes(self) -> list[str]:
        """What the heading of each one's view adds to its score."""
        if "evalue" not in self.extra:
            return [""] * len(self)
        pairs = zip(self.extra["bits"], self.extra["evalue"], strict=True)
        return [f", {bits:.1f} bits, E-value {evalue:.2g}" for bits, evalue in pairs]

    def body(self, form: str) -> Content:
        """What these alignments add to a file, between its header and its footer."""
        if form in ("fasta", "emboss") and self.scoring.alphabet.unit != "letters":
            raise OptionError(f"the {form} format holds only letters", "use text or tsv")
        if self.codons and form == "emboss":
            raise OptionError("the emboss format cannot hold translated hits", "use text")
        match form:
            case "text":
                return map(views.pair_view, self, self._notes())
            case "fasta":
                return map(views.fasta_view, self)
            case "emboss":
                return (views.emboss_view(one) for one in self if one.length)
            case "sam":
                return format_sam(self.matches, self.a)
            case "paf":
                return self.matches[self.aligned.columns > 0]
        return self.matches

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return contents_of([self], formats)

    def write(self, path: PathLike) -> None:
        """Write a file in the format that its extension names, as the commands do."""
        with Outputs([(format_of(path, self.formats), path)]) as outputs:
            outputs.write(self)


def _in_bases(table: Matches, codons: Codons) -> Matches:
    """The CIGAR and the counts stay in amino acids, which PAF's own CIGAR cannot be."""
    side = codons.side
    start, end = codons.span(table[f"{side}_start"], table[f"{side}_end"])
    shown = {f"{side}_start": start, f"{side}_end": end, "strand": strand_column(codons.reverse)}
    return table.with_columns(**shown, frame=codons.frame(start, end)).with_aside(
        **{f"{side}_record": codons.record, f"{side}_parent_length": codons.length},
        translated=np.full(len(table), side),
        paf_cigar=np.full(len(table), "", object),
    )


def contents_of(
    batches: Iterable[Alignments], formats: Collection[str]
) -> Iterator[tuple[str, Content]]:
    """`Result.contents` for one or more batches of alignments with the same B."""
    for k, batch in enumerate(batches):
        for form in formats:
            body = batch.body(form)
            if not k and form in ("sam", "emboss"):
                yield form, [sam_header(batch.references) if form == "sam" else views.EMBOSS_HEADER]
            yield form, body
    if "emboss" in formats:
        yield "emboss", [views.EMBOSS_FOOTER]
