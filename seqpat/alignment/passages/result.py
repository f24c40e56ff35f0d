"""Passages by file and lines, with their text."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import ClassVar, Self, TypeVar

import numpy as np

from seqpat.alignment.passages.report import Excerpt, format_passages
from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, Content, Matches, SequenceSet
from seqpat.core.intervals import Intervals, line_columns, matches_on
from seqpat.core.traces import Trace

Rows = TypeVar("Rows", bound=Matches)

_TEXT_BYTES = 10  # for each symbol, with the comments between them


def are_texts(*sets: object) -> bool:
    """Whether all of these were read as code or as prose."""
    return all(
        isinstance(each, SequenceSet)
        and each.alphabet.unit in ("tokens", "words")
        and each.traces
        and all(trace.spans is not None for trace in each.traces.values())
        for each in sets
    )


def _places(texts: SequenceSet, table: Matches, side: str) -> Iterator[tuple[str, Trace, int, int]]:
    columns = (table[f"{side}_{key}"].tolist() for key in ("name", "start", "end"))
    traces = texts.traces or {}
    return ((name, traces[name], start, end) for name, start, end in zip(*columns, strict=True))


def with_texts(table: Rows, a: SequenceSet, b: SequenceSet) -> Rows:
    """With the lines of both sides, and B's text on one line."""
    size = (table["b_end"] - table["b_start"]).sum(dtype=float)
    require_memory(_TEXT_BYTES * size, "the text of these matches", "raise `min_length`")
    texts = [" ".join(trace.excerpt(*span).split()) for _, trace, *span in _places(b, table, "b")]
    lines = line_columns(a, table, "a_") | line_columns(b, table, "b_")
    return table.with_columns(**lines, text=np.array(texts, object))


@dataclass(frozen=True, eq=False, repr=False)
class Passages(Matches):
    """A row for each copied passage of code or prose. `score` counts its identical symbols."""

    a: SequenceSet = field(kw_only=True)
    b: SequenceSet = field(kw_only=True)

    formats: ClassVar[tuple[str, ...]] = (*Matches.formats, "text")

    @classmethod
    def of(
        cls, a: SequenceSet, in_a: Intervals, b: SequenceSet, in_b: Intervals, same: Array,
        columns: Array,
    ) -> Self:  # fmt: skip
        scores = {"score": same, "identity": (same / columns).round(4)}
        table = matches_on(a, in_a, b, in_b, strand=np.full(len(same), "+"), **scores)
        table = with_texts(table, a, b).with_aside(identical=same, columns=columns)
        return cls(table.columns, table.aside, a=a, b=b)

    @property
    def alphabets(self) -> tuple[Alphabet, Alphabet]:
        return self.a.alphabet, self.b.alphabet

    def texts(self, side: str = "b") -> list[str]:
        """Each row's passage of `a` or of `b`, as it stands in its file."""
        return [
            trace.excerpt(*span) for _, trace, *span in _places(getattr(self, side), self, side)
        ]

    def excerpts(self, side: str) -> Iterator[Excerpt]:
        return map(Excerpt._make, _places(getattr(self, side), self, side))

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            rows = zip(self.excerpts("a"), self.excerpts("b"), self["identity"], strict=True)
            yield form, format_passages(rows, self.a.alphabet.unit) if form == "text" else self
