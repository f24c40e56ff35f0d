"""From what the user asked for to the filter, the sampling and the plan that serve it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from seqpat.alignment.mapping import Blocks
from seqpat.alignment.passages import Rule, are_texts
from seqpat.compute import log
from seqpat.core import DNA, Result, Scoring
from seqpat.core.levels import are_levels
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.comparison import Comparison
from seqpat.dotmatrix.filters import (
    STRICT_CUT,
    STRICT_WINDOW,
    Filter,
    choose_threshold,
    choose_window,
    shortest_that_matters,
)
from seqpat.dotmatrix.recurrence import recurrence_threshold, recurrence_window
from seqpat.errors import LimitError
from seqpat.io import as_sets

if TYPE_CHECKING:
    from seqpat.dotmatrix.plan import StripPlan

_AFFORDABLE, _AFFORDABLE_BY_MATRIX = 0.5, 1.0
"""Seconds of one core past which a chosen filter is sampled: about what a sample of the next size
takes, so that no input costs much more than a larger one. By a matrix, a sample has no screen."""
_SLOW, _HOPELESS = 60, 12 * 3600
"""Seconds of one core past which a notice is due, and work is refused."""
_MOST_DOTTED = 50_000_000
"""Bases on both axes together. Their dots take ten seconds of one core, and a gigabyte."""
_MOST_DOTTED_TEXT = 12_000
"""Tokens or words on both axes. In more, the idioms that they share are only a haze."""
_FLOODED = 0.1
"""The share of a picture that dots may fill before they hide its lines."""
_WINDOWS_AN_AXIS, _WINDOWS_A_RECORD = 100, 3
"""With room for fewer strict windows, a picture would be too coarse or lose whole records."""
_FLOODABLE_CELLS = 500_000**2
"""In a smaller picture a pixel is a few windows wide, and lines still show among the repeats."""


@dataclass(frozen=True, eq=False)
class Dots:
    """The cells under a settled filter."""

    cells: Cells
    filter: Filter
    sampled: bool
    seed: int
    threads: int | None
    flooded: bool = False
    """Whether repeats made the filter stricter."""

    def __str__(self) -> str:
        translated = ", translated" * (self.cells.genetic_code is not None)
        return f"{self.filter}{translated}" + "; sampled, so runs may be missing" * self.sampled

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return [Comparison(a, b, self.filter) for a, b in self.cells.views_for(self.filter.window)]

    @cached_property
    def plan(self) -> "StripPlan":
        from seqpat.dotmatrix.plan import make_plan

        return make_plan(
            self.comparisons, sampled=self.sampled, seed=self.seed, threads=self.threads
        )


@dataclass(frozen=True, eq=False)
class Request(Result):
    """The options of `seqpat.dotplot`, with None for what is to be chosen."""

    cells: Cells
    scoring: Scoring
    window: int | None
    threshold: float | None
    expect: float
    exact: bool = False
    fast: bool = False
    seed: int = 0
    threads: int | None = None
    quiet: bool = False

    @property
    def may_align(self) -> bool:
        """Whether these are bases, and nothing was said about their dots."""
        stated = self.window is not None or self.exact or self.fast
        return self.scoring.alphabet == DNA and self.scoring.matrix is None and not stated

    @cached_property
    def may_pair(self) -> bool:
        """Whether this is code or prose with room for a passage, and dots were not asked for."""
        sets, stated = self.cells.whole.sets, self.window is not None or self.exact or self.fast
        if stated or self.scoring.matrix is not None or self.cells.masks or not are_texts(*sets):
            return False
        return all(each.lengths.max() >= Rule.of(each).length for each in sets)

    @property
    def too_large(self) -> bool:
        """Whether a picture goes without dots. They are then settled only if runs are asked for."""
        if self.may_pair:
            return sum(self.cells.lengths) > _MOST_DOTTED_TEXT
        return self.may_align and sum(self.cells.lengths) > _MOST_DOTTED

    @cached_property
    def aligned(self) -> dict[int, Blocks]:
        """Alignments by their `copies`, kept for the next figure or page."""
        return {}

    @cached_property
    def _told(self) -> set[str]:
        return set()

    def tell(self, notice: str) -> None:
        """Once, however many figures are drawn."""
        if not (self.quiet or notice in self._told):
            self._told.add(notice)
            log.info("%s", notice)

    @cached_property
    def dots(self) -> Dots:
        for sequences in (self.cells.a, self.cells.b):
            as_sets(sequences)  # refuses what the index's 32 bits cannot hold
        views, scoring, least = self.cells.views, self.scoring, self.threshold
        window = self.window
        if are_levels(scoring.alphabet) and scoring.matrix is not None:
            window = recurrence_window(*views[0]) if window is None else window
            least = recurrence_threshold(*views[0], scoring, window) if least is None else least
        window = choose_window(views, scoring, self.expect) if window is None else window
        least = choose_threshold(views, scoring, window, self.expect) if least is None else least
        rule = Filter(int(window), least, scoring)
        dots = Dots(self.cells, rule, self.fast, self.seed, self.threads)

        affordable = _AFFORDABLE if rule.by_identity else _AFFORDABLE_BY_MATRIX
        if self.threshold is None and not (self.exact or self.fast) and dots.plan.cost > affordable:
            dots = replace(dots, sampled=True)
        if dots.sampled and self.window is None and rule.by_identity and _is_flooded(dots):
            least = max(STRICT_CUT, choose_threshold(views, scoring, STRICT_WINDOW, self.expect))
            dots = replace(dots, filter=Filter(STRICT_WINDOW, least, scoring), flooded=True)
        if dots.plan.cost > _HOPELESS and not self.exact:
            raise LimitError(
                f"this filter would take about {dots.plan.cost / 3600:,.0f} hours of one core; "
                "raise it, or pass `fast=True` or `exact=True`"
            )
        if not self.quiet:
            _report(dots, rule, chosen=self.threshold is None)
        return dots


def _is_flooded(dots: Dots) -> bool:
    """Whether repeats would fill the picture, and there is room for a stricter filter."""
    roomy = all(
        len(view.codes) >= _WINDOWS_AN_AXIS * STRICT_WINDOW
        and shortest_that_matters(view) >= _WINDOWS_A_RECORD * STRICT_WINDOW
        for view in dots.cells.views[0]
    )
    across, down = dots.cells.lengths
    large = across * down >= _FLOODABLE_CELLS
    return roomy and large and dots.plan.filled_share(dots.threads) > _FLOODED


def _report(dots: Dots, usual: Filter, *, chosen: bool) -> None:
    if dots.flooded:
        log.info("repeats would fill the picture at %s, so the filter is stricter", usual)
    if chosen or dots.sampled:
        log.info("%s%s%s", "chose " * chosen, dots, " (`exact=True` finds all)" * dots.sampled)
    short = {
        name
        for sequences, step in zip(dots.cells.whole.sets, dots.cells.steps, strict=True)
        for name in sequences.name_array[sequences.lengths < dots.filter.window * step]
    }
    if short:
        records = counted(len(short), "record")
        log.warning("no dots for %s shorter than the window: %s", records, a_few(sorted(short)))
    if (seconds := dots.plan.cost) > _SLOW:
        log.info("this takes about %.0f minutes of one core; `fast=True` samples", seconds / 60)


def a_few(names: list[str]) -> str:
    return ", ".join(names[:3]) + ", ..." * (len(names) > 3)
