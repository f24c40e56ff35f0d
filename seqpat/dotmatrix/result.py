"""A dot plot: two inputs and a settled filter, which yields runs or pixels when asked."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from seqpat.compute import Client, require_memory
from seqpat.core import Array, Content, Matches, Result, SequenceSet
from seqpat.core.intervals import in_buffer, matches_on, on_records
from seqpat.core.layout import Layout
from seqpat.core.tables import strand_column
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.text import format_text
from seqpat.dotmatrix.views import View, sort_keys

if TYPE_CHECKING:
    from seqpat.dotmatrix.plan import Found, StripPlan

_ROW_BYTES = 250  # of `matches`, while its batches are joined


@dataclass(frozen=True, eq=False, repr=False)
class DotPlot(Result):
    """What `seqpat.dotplot` returns.

    The matrix is never held. It is worked through for `matches`, `batches` or `pixels`, so
    that a picture can be made of more runs than would fit in memory.
    """

    a: SequenceSet
    b: SequenceSet
    """In the order and orientation that `order=True` gave it."""
    filter: Filter
    sampled: bool
    """Whether runs may be missing. No run is ever false."""
    views: list[tuple[View, View]]
    plan: "StripPlan"
    threads: int | None = None
    client: Client | None = None
    flipped: Array | None = None
    """Which records of B were reverse-complemented, if it was ordered."""
    genetic_code: int | None = None
    """Set if DNA was translated."""

    formats = (*Matches.formats, "text", "fasta")
    figure = "dotplot"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if tables := [form for form in formats if form in Matches.formats]:
            for batch in self.batches():
                yield from batch.contents(tables)
        text = format_text(self.a, self.b, self.pixels, self.strands, self.describe())
        others: dict[str, Content] = {"text": text, "fasta": self.b}
        yield from ((form, others[form]) for form in formats if form in others)

    def __repr__(self) -> str:
        return f"DotPlot({self.a.caption}, {self.b.caption}, {self.describe()})"

    def describe(self) -> str:
        """The settings, as messages and figures state them."""
        translated = ", translated" * self.translated
        return f"{self.filter}{translated}" + "; sampled, so runs may be missing" * self.sampled

    @property
    def is_self(self) -> bool:
        a, b = self.a, self.b
        return a is b or (a.names == b.names and np.array_equal(a.codes, b.codes))

    @property
    def window(self) -> int:
        return self.filter.window

    @property
    def threshold(self) -> float:
        """The least score of a dot; with identity scoring, the stringency."""
        return self.filter.threshold

    @property
    def steps(self) -> tuple[int, int]:
        """The letters that one cell takes along A and B: three for translated DNA."""
        return self.views[0][0].step, self.views[0][1].step

    @property
    def translated(self) -> bool:
        return self.steps != (1, 1)

    @property
    def strands(self) -> list[str]:
        return sorted({"-" if a.reverse != b.reverse else "+" for a, b in self.views})

    @cached_property
    def layouts(self) -> tuple[Layout, Layout]:
        return Layout.of(self.a), Layout.of(self.b, self.flipped)

    def _table(self, a: View, b: View, runs: Array) -> Matches:
        lengths = runs[:, 2] + self.window - 1
        in_a = on_records(self.a, *a.in_set(runs[:, 0], lengths))
        in_b = on_records(self.b, *b.in_set(runs[:, 1], lengths))
        columns = {
            "strand": strand_column(np.full(len(runs), a.reverse != b.reverse)),
            "score": self.filter.scoring.unscaled(runs[:, 3]),
        }
        for side, view, sequences, (records, starts, ends) in (
            ("a", a, self.a, in_a),
            ("b", b, self.b, in_b),
        ):
            if view.step > 1:
                skipped = sequences.lengths[records] - ends if view.reverse else starts
                columns[f"{side}_frame"] = (skipped % 3 + 1) * (-1 if view.reverse else 1)
        if self.flipped is not None:
            columns["b_flipped"] = self.flipped[in_b[0]].astype(np.int8)
        if self.sampled:
            columns["sampled"] = np.ones(len(runs), np.int8)
        table = matches_on(self.a, in_a, self.b, in_b, **columns)
        return table.with_aside(identical=runs[:, 4] * max(self.steps))

    def _sorted(self, strip: list["Found"]) -> Matches:
        pairs = (self.plan.comparisons[found.comparison] for found in strip)
        table = Matches.concatenate(
            self._table(pair.a, pair.b, found.runs)
            for pair, found in zip(pairs, strip, strict=True)
        )
        rows = np.concatenate([found.runs[:, 0] for found in strip])
        keys = sort_keys(rows, in_buffer(self.b, table, "b_")[0])
        return table[np.argsort(keys, kind="stable")] if (keys[1:] < keys[:-1]).any() else table

    def chance_dots(self) -> float:
        """How many windows would pass between unrelated sequences of the same compositions."""
        rule = self.filter
        return sum(
            a.windows(rule.window)
            * b.windows(rule.window)
            * float(rule.by_chance(a, b).at_least(rule.cut))
            for a, b in self.views
        )

    def batches(self) -> Iterator[Matches]:
        """The runs in bounded memory, by start in A and then in B. There is at least one batch."""
        from seqpat.dotmatrix.plan import Wanted

        yield self._table(*self.views[0], np.empty((0, 5), np.int64))
        for strip in self.plan.run(Wanted(runs=True), self.threads, "finding runs", self.client):
            if any(len(found.runs) for found in strip):
                yield self._sorted(strip)

    @cached_property
    def matches(self) -> Matches:
        """All runs: from the first cell of the first window to the last cell of the last."""
        batches, rows = [], 0
        for batch in self.batches():
            rows += len(batch)
            require_memory(
                rows * _ROW_BYTES, "this many runs", "raise the cut-off or use batches()"
            )
            batches.append(batch)
        return Matches.concatenate(batches)

    def pixels(self, width: int, height: int) -> Array:
        """The best window centred in each pixel, or NaN: `[strand, y, x]`, forward strand first.

        An axis that has fewer cells than pixels gets a pixel for each cell.
        """
        from seqpat.dotmatrix._follow import NO_SCORE
        from seqpat.dotmatrix.plan import Wanted

        width = max(1, min(width, len(self.a.codes) // self.steps[0]))
        height = max(1, min(height, len(self.b.codes) // self.steps[1]))
        canvas = np.full((2, width, height), NO_SCORE, np.int32)
        for strip in self.plan.run(
            Wanted(False, width, height), self.threads, "drawing", self.client
        ):
            for found in strip:
                a, b = (
                    self.plan.comparisons[found.comparison].a,
                    self.plan.comparisons[found.comparison].b,
                )
                layer = canvas[
                    int(a.reverse != b.reverse), :: 1 - 2 * a.reverse, :: 1 - 2 * b.reverse
                ]
                part = layer[found.left : found.left + len(found.pixels)]
                np.maximum(part, found.pixels, out=part)
        scores = canvas.astype(np.float32)
        scores[canvas == NO_SCORE] = np.nan
        return self.filter.scoring.unscaled(scores).transpose(0, 2, 1)
