"""What a search gives: a table whose rows keep their alignments."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np

from seqpat.alignment import Alignments
from seqpat.alignment.formats import format_m8
from seqpat.core import DNA, Alphabet, Array, Content, Matches, SequenceSet
from seqpat.errors import DataError


def rounded_evalues(evalues: Array) -> Array:
    return np.char.mod("%.3g", evalues).astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class Hits(Matches):
    """A table of hits, by query and then by E-value. Any rows of it keep their `alignments`."""

    found: Alignments = field(kw_only=True)
    """Those of the whole search. The column `hit`, set aside, has each row's place in them."""
    along: Literal["query", "record"] = field(default="query", kw_only=True)
    """What its figure draws the hits on."""

    figure = "hits"
    formats: ClassVar[tuple[str, ...]] = ("tsv", "m8", "text", "paf", "sam", "fasta", "bedpe")

    @classmethod
    def of(cls, found: Alignments, queries: SequenceSet | None = None) -> Self:
        """With `queries`, the part of each that was searched is set aside, as `a_low a_high`."""
        table = found.matches.with_aside(hit=np.arange(len(found)))
        if queries is not None:
            lows, lengths = (v[table["a_record"]] for v in (queries.starts, queries.lengths))
            table = table.with_aside(a_low=lows, a_high=lows + lengths)
        return cls(table.columns, table.aside, found=found)

    @property
    def alphabets(self) -> tuple[Alphabet, Alphabet]:
        """Those whose symbols the spans of A and of B count."""
        own, side = self.found.scoring.alphabet, self.found.codons and self.found.codons.side
        return DNA if side == "a" else own, DNA if side == "b" else own

    @property
    def alignments(self) -> Alignments:
        """The alignment of each row."""
        rows, whole = self["hit"], self.found.matches
        if rows.max(initial=-1) >= len(whole) or not all(
            np.array_equal(self[key], whole[key][rows]) for key in (*self.leading, "cigar")
        ):
            raise DataError(
                "these rows were changed, or come from several searches, and have no alignments",
                "write them as TSV, m8 or PAF",
            )
        return self.found if np.array_equal(rows, np.arange(len(whole))) else self.found[rows]

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            if form in Matches.formats:
                yield form, self
            elif form == "m8":
                yield form, format_m8(self)
            else:
                yield from self.alignments.contents([form])
