"""A dot plot: two inputs and a filter, which yields runs or pixels when asked."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from seqpat.alignment.passages import (
    Passages,
    Rule,
    are_texts,
    copied_passages,
    shared_passages,
    with_texts,
)
from seqpat.compute import Client, require_memory
from seqpat.core import Array, Content, Matches, Result, SequenceSet
from seqpat.core.intervals import Intervals, matches_on
from seqpat.core.layout import Layout
from seqpat.core.previews import as_text, counted
from seqpat.core.tables import strand_column
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.choice import Request
from seqpat.dotmatrix.comparison import (
    RUN_FIELDS,
    Comparison,
    sort_keys,
)
from seqpat.dotmatrix.filters import STRICT_WINDOW, Filter
from seqpat.dotmatrix.patch import Patch
from seqpat.dotmatrix.runs import Runs, Seams, placed
from seqpat.dotmatrix.shades import Shades, painted
from seqpat.dotmatrix.sieve import Sieve
from seqpat.dotmatrix.terminal import format_text
from seqpat.dotmatrix.viewport import Viewport
from seqpat.errors import OptionError

if TYPE_CHECKING:
    from seqpat.dotmatrix.plan import StripPlan

_ROW_BYTES = 250  # of `matches`, while its batches are joined
_WAITING = 1 << 20
"""So many runs wait for those across an origin, which are known last, to be sorted in."""
_PRINTED_CELLS, _PRINTED_DOTS = 1e10, 1e5
"""Printing a plot finds its runs only if that takes a fraction of a second."""
_FINEST_PIXEL = 4
"""In a pixel of fewer cells, the best window is as good as any."""


@dataclass(frozen=True, eq=False, repr=False)
class DotPlot(Result):
    """What `seqpat.dotplot` returns.

    The matrix is never held. It is worked through for `matches`, `batches` or `pixels`, so
    that a picture can be made of more runs than would fit in memory. A pickle holds the inputs
    and the settings, from which the same index and the same runs follow.
    """

    request: Request
    client: Client | None = None
    """A connection cannot be pickled, so a copy works on its own machine."""
    x_label: str | None = None
    y_label: str | None = None
    """What a figure or a page calls A and B, unless it is told otherwise."""
    sieve: Sieve = field(default_factory=Sieve)
    each: bool = False
    """Whether a figure has a page for each record of B."""
    aligns: bool = True
    """Whether a figure may show alignments. Other results turn it off, to draw over plain dots."""

    formats = (*Matches.formats, "text", "fasta")
    figure = "dotplot"

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"client": None}

    def __repr__(self) -> str:
        if self.each or self.request.too_large:
            return f"DotPlot({self.a.caption}, {self.b.caption})"
        caption = f"DotPlot({self.a.caption}, {self.b.caption}, {self.describe()})"
        size = sum(len(a.codes) * len(b.codes) for a, b in self.cells.views)
        if size > _PRINTED_CELLS or self.chance_dots() > _PRINTED_DOTS:
            return caption
        runs = (self if self.client is None else replace(self, client=None)).matches
        return as_text(f"{caption} of {counted(len(runs), 'run')}", runs.columns)

    def describe(self) -> str:
        """The settings, as messages and figures state them."""
        return f"{self.request.dots}" + f"; {self.sieve}" * bool(self.sieve)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return {} if self.each else super()._repr_mimebundle_(include, exclude)

    @property
    def cells(self) -> Cells:
        return self.request.cells

    @property
    def filter(self) -> Filter:
        return self.request.dots.filter

    @property
    def sampled(self) -> bool:
        """Whether runs may be missing. No run is ever false."""
        return self.request.dots.sampled

    @property
    def seed(self) -> int:
        return self.request.seed

    @property
    def threads(self) -> int | None:
        return self.request.threads

    @property
    def a(self) -> SequenceSet:
        return self.cells.a

    @property
    def b(self) -> SequenceSet:
        """In the order and orientation that `order=True` gave it."""
        return self.cells.b

    @property
    def flipped(self) -> Array | None:
        """Which records of B were reverse-complemented, if it was ordered."""
        return self.cells.flipped

    @property
    def genetic_code(self) -> int | None:
        return self.cells.genetic_code

    @property
    def translated(self) -> bool:
        return self.genetic_code is not None

    @property
    def layouts(self) -> tuple[Layout, Layout]:
        return self.cells.layouts

    @property
    def is_self(self) -> bool:
        return self.cells.is_self

    @property
    def window(self) -> int:
        return self.filter.window

    @property
    def threshold(self) -> float:
        """The least score of a dot; with identity scoring, the stringency."""
        return self.filter.threshold

    @property
    def steps(self) -> tuple[int, int]:
        return self.cells.steps

    @property
    def strands(self) -> list[str]:
        return sorted({"+-"[comparison.reverse] for comparison in self._comparisons})

    @property
    def _comparisons(self) -> list[Comparison]:
        return self.request.dots.comparisons

    @cached_property
    def plan(self) -> "StripPlan":
        """How the matrix is worked through."""
        return self.request.dots.plan

    def at(self, view: str) -> "DotPlot":
        """The part of the plot that a page's address describes, such as `x=101-500,y=1-400`."""
        return replace(self, request=Viewport.parse(view).applied(self.request))

    def chance_dots(self) -> float:
        """How many windows would pass between unrelated sequences of the same compositions."""
        return sum(
            each.a.windows(self.window) * each.b.windows(self.window) * each.dot_share
            for each in self._comparisons
        )

    def pixels(self, width: int, height: int) -> Array:
        """The best window centred in each pixel, or NaN: `[strand, y, x]`, forward strand first.

        An axis that has fewer cells than pixels gets a pixel for each cell.
        """
        return self._paint(width, height, stretches=False)[0]

    def shades(self, width: int, height: int) -> Shades:
        """What a figure shows: the same pixels, scored by the longest match that crosses each."""
        width, height = self._fitting(width, height)
        coarse = len(self.a.codes) // self.steps[0] >= _FINEST_PIXEL * width
        coarse &= len(self.b.codes) // self.steps[1] >= _FINEST_PIXEL * height
        cut, perfect = self.filter.cut, self._comparisons[0].perfect
        # Where chance alone fills the picture, there is no line to measure.
        wanted = coarse and cut < perfect and self.chance_dots() < width * height
        wanted &= not (
            self.window >= STRICT_WINDOW and self.cells.whole.is_self
        )  # a map of satellites
        best, stretches = self._paint(width, height, stretches=wanted)
        return Shades.of(best, stretches, *self.filter.scoring.unscaled(np.array([cut, perfect])))

    def _fitting(self, width: int, height: int) -> tuple[int, int]:
        across, down = len(self.a.codes) // self.steps[0], len(self.b.codes) // self.steps[1]
        return max(1, min(width, across)), max(1, min(height, down))

    def _paint(self, width: int, height: int, *, stretches: bool) -> tuple[Array, Array]:
        size = self._fitting(width, height)
        if self.sieve:
            scored = ((r, self.shades_of(r) if stretches else r["score"]) for r in self.batches())
            return painted(self.cells, self.window, scored, *size), np.empty(0)
        scores, longest = self.plan.paint(*size, stretches, self.threads, self.client)
        return self.filter.scoring.unscaled(scores).transpose(0, 2, 1), longest.transpose(0, 2, 1)

    def shades_of(self, runs: Matches) -> Array:
        """A long run's identity in a window, without its first and last ones.

        Those two hang over the match's ends, and score the stringency. Any other run, and any under
        a matrix, keeps its best window.
        """
        if not self.filter.by_identity:
            return runs["score"]
        inner = (runs["a_end"] - runs["a_start"]) / self.steps[0] / self.window - 2
        scores = (runs["identical"] / max(self.steps) - 2 * self.threshold) / np.maximum(inner, 1)
        return np.where(inner >= 1, np.minimum(scores, runs["score"]), runs["score"])

    def _sifted(self, runs: Matches) -> Matches:
        lengths = runs["a_end"] - runs["a_start"]
        identities = runs["identical"] / max(self.steps) / (lengths / self.steps[0])
        if self.filter.by_identity:
            identities = self.shades_of(runs) / self.window
        return runs[self.sieve.passes(lengths, identities)]

    def batches(self) -> Iterator[Matches]:
        """The runs in bounded memory, by start in A and then in B. There is at least one batch."""
        if isinstance(self.cells, Patch) and self.sieve.length:
            return self._long_batches(self.cells)
        return self._batches()

    def _long_batches(self, patch: Patch) -> Iterator[Matches]:
        """The edge of a view cuts runs, so their lengths are judged in a wider one."""
        wide = patch.widened(self.sieve.length * max(self.steps))
        rule = {"window": self.window, "threshold": self.threshold, "fast": self.sampled}
        request = replace(self.request, cells=wide, quiet=True, **rule)  # type: ignore[arg-type]
        for runs in replace(self, request=request)._batches():
            yield runs[patch.touches(runs)]

    def _batches(self) -> Iterator[Matches]:
        comparisons, nothing = self.plan.comparisons, np.empty((0, RUN_FIELDS), np.int64)
        yield self._table(placed(self.a, self.b, self._comparisons[0], nothing))
        seams = Seams(self.a, self.b, self.window, self.steps) if self.cells.has_circles else None
        place = seams.sift if seams else partial(placed, self.a, self.b)
        waiting: list[Runs] = []
        count = 0
        for strip in self.plan.find_runs(self.threads, "finding runs", self.client):
            waiting += [place(comparisons[found.comparison], found.runs) for found in strip]
            count += sum(len(found.runs) for found in strip)
            if count > (_WAITING if seams else 0):
                yield self._table(self._in_order(Runs.joined(waiting)))
                waiting, count = [], 0
        if seams and comparisons:
            yield self._table(self._in_order(Runs.joined([*waiting, seams.whole()])))

    @cached_property
    def passages(self) -> Passages | None:
        """In code and prose the copied ones, in the place of runs, unless a filter is stated."""
        if self.each or not (self.aligns and self.request.may_pair):
            return None
        whole = self.cells.whole
        larger = max(whole.sets, key=lambda each: len(each.codes))
        rule = Rule.of(larger, self.sieve.length, self.sieve.identity)
        self.request.tell(f"passages are {rule}; `window` gives dots instead")
        if whole.a is whole.b:  # and not just two files that are alike
            found = copied_passages(whole.a, rule, self.threads)
        else:
            found = shared_passages(whole.a, whole.b, rule, self.threads)
        return found[self.cells.touches(found)] if isinstance(self.cells, Patch) else found

    @cached_property
    def matches(self) -> Matches:
        """All runs: from the first cell of the first window to the last cell of the last."""
        if self.passages is not None:
            return self.passages
        batches, rows = [], 0
        for batch in self.batches():
            rows += len(batch)
            require_memory(
                rows * _ROW_BYTES, "this many runs", "raise the filter, or use `batches`"
            )
            batches.append(batch)
        return Matches.concatenate(batches)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if self.each and set(formats) - {"fasta"}:
            raise OptionError("`each` makes pictures, and no table", "write a PDF, or leave it out")
        if "fasta" in formats:
            if self.flipped is None:
                raise OptionError("FASTA output is the ordered draft; pass `order=True`")
            yield "fasta", self.cells.whole.b
        if tables := [form for form in formats if form in Matches.formats]:
            for batch in self.batches() if self.passages is None else [self.passages]:
                yield from batch.contents(tables)
        if "text" in formats:
            yield "text", format_text(self.a, self.b, self.pixels, self.strands, self.describe())

    def _in_order(self, runs: Runs) -> Runs:
        sets = self.a, self.b
        keys = sort_keys(*(sets[k].offsets[runs.record[k]] + runs.start[k] for k in range(2)))
        return runs.take(np.argsort(keys, kind="stable")) if (keys[1:] < keys[:-1]).any() else runs

    def _in_whole(self, runs: Runs, side: int) -> Intervals:
        records, starts = runs.record[side], runs.start[side]
        if isinstance(self.cells, Patch):
            records, starts = self.cells.in_whole(side, records, starts)
        return records, starts, starts + runs.cells * self.steps[side]

    def _table(self, runs: Runs) -> Matches:
        whole = self.cells.whole
        in_a, in_b = (self._in_whole(runs, side) for side in range(2))
        columns = {
            "strand": strand_column(runs.reverse[0] != runs.reverse[1]),
            "score": self.filter.scoring.unscaled(runs.best),
        }
        if self.steps[0] > 1:
            columns["a_frame"] = _frames(whole.a, runs.reverse[0], in_a)
        if self.steps[1] > 1:
            columns["b_frame"] = _frames(whole.b, runs.reverse[1], in_b)
        if whole.flipped is not None:
            columns["b_flipped"] = whole.flipped[in_b[0]].astype(np.int8)
        if self.sampled:
            columns["sampled"] = np.ones(len(runs.best), np.int8)
        table = matches_on(whole.a, in_a, whole.b, in_b, **columns)
        if are_texts(*whole.sets):
            table = with_texts(table, *whole.sets)
        table = table.with_aside(identical=runs.identical * max(self.steps), closed=runs.closed)
        return self._sifted(table) if self.sieve else table


def _frames(sequences: SequenceSet, reverse: Array, where: Intervals) -> Array:
    """Reading frames 1 to 3 from each record's start, or -1 to -3 from its end."""
    records, starts, ends = where
    lengths = sequences.lengths[records]
    return np.asarray(np.where(reverse, -((lengths - ends) % lengths % 3 + 1), starts % 3 + 1))
