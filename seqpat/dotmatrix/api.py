"""From the user's inputs and options to a dot plot."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from seqpat.compute import Client, log
from seqpat.core import (
    DNA,
    PROTEIN,
    Alphabet,
    Array,
    Regions,
    Scoring,
    SequenceLike,
    SequenceSet,
    Strand,
)
from seqpat.core.inputs import as_set
from seqpat.core.intervals import flags
from seqpat.core.layout import WHOLE_RECORDS, Layout, require_fit
from seqpat.core.previews import counted
from seqpat.dotmatrix.filters import Filter, choose_threshold, choose_window, shortest_that_matters
from seqpat.dotmatrix.order import order_contigs
from seqpat.dotmatrix.result import DotPlot
from seqpat.dotmatrix.views import View, frames, strand_views
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io import as_sets
from seqpat.io.matrices import MatrixLike, default_matrix, matrix_scoring

Mask: TypeAlias = Literal["lower"] | Regions

_AFFORDABLE = 5.0  # seconds of one core
_HOPELESS = 12 * 3600.0
_FLOODED = 0.1
_STRICT_WINDOW, _STRICT_CUT = 1000, 600


def dotplot(
    a: SequenceLike,
    b: SequenceLike | None = None,
    *,
    window: int | None = None,
    stringency: int | None = None,
    threshold: float | None = None,
    matrix: MatrixLike | None = None,
    strand: Strand = "both",
    expect: float = 10,
    exact: bool = False,
    fast: bool = False,
    mask: Mask | Iterable[Mask] = (),
    order: bool = False,
    translate: bool = False,
    genetic_code: int = 1,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> DotPlot:
    """Compare A with B, or with itself.

    A window passes if `stringency` of its pairs are identical, or if their scores under `matrix`
    reach `threshold`. What is left open is chosen so that chance prints about `expect` windows.
    A stated filter is exact. Otherwise large inputs are sampled; `exact` and `fast` override.

    >>> dotplot("GATTACA", "TTAC", window=4, stringency=4).matches["a_start"].tolist()
    [2]
    """
    _check(window, stringency, threshold, matrix, expect, exact and fast)
    if order and (b is None or strand == "reverse"):
        raise OptionError("`order` needs the reference, then the draft, and their forward strand")
    if genetic_code != 1 and not translate:
        raise OptionError("`genetic_code` goes with `translate`")
    first, second = _inputs(a, b, alphabet, translate)
    masks = [mask] if isinstance(mask, str | Regions) else list(mask)
    code = genetic_code if translate else None
    views = _views(first, second, None, masks, strand, code)
    scoring = _scoring(views[0][0].alphabet, stringency, threshold, matrix)

    cut = threshold if stringency is None else stringency
    size = choose_window(views, scoring, expect) if window is None else window
    rule = Filter(
        int(size), choose_threshold(views, scoring, size, expect) if cut is None else cut, scoring
    )
    plot = _planned(first, second, rule, views, fast, seed, threads)
    if cut is None and not (exact or fast) and plot.plan.cost > _AFFORDABLE:
        plot = _planned(first, second, rule, views, True, seed, threads)
    if plot.sampled and window is None and rule.by_identity and _is_flooded(plot):
        plot = _stricter(plot, expect, seed)
    if plot.plan.cost > _HOPELESS and not exact:
        hours = f"about {plot.plan.cost / 3600:,.0f} hours of one core"
        raise LimitError(
            f"this filter would take {hours}; raise it, or pass `fast=True` or `exact`"
        )

    if order:
        second, flipped, placed = order_contigs(replace(plot, client=client))
        log.info(
            "placed %s of %s, and flipped %s",
            f"{placed:,}",
            counted(len(second), "contig"),
            f"{flipped.sum():,}",
        )
        views = _views(first, second, flipped, masks, strand, code)
        plot = _planned(first, second, plot.filter, views, plot.sampled, seed, threads)
        plot = replace(plot, flipped=flipped)
    _report(plot, chosen=cut is None)
    return replace(plot, genetic_code=code, client=client)


def _check(
    window: int | None,
    stringency: int | None,
    threshold: float | None,
    matrix: MatrixLike | None,
    expect: float,
    exact_and_fast: bool,
) -> None:
    if stringency is not None and (threshold is not None or matrix is not None):
        raise OptionError("`stringency` counts identical pairs; with a matrix give `threshold`")
    if window is None and (stringency is not None or threshold is not None):
        raise OptionError("a stringency or threshold needs its window; give -w too")
    if not expect > 0:
        raise OptionError("`expect` is a number above zero")
    if exact_and_fast:
        raise OptionError("give `exact` or `fast`, not both")


def _inputs(
    a: SequenceLike, b: SequenceLike | None, alphabet: Alphabet | str | None, translate: bool
) -> tuple[SequenceSet, SequenceSet]:
    given = [a] if b is None else [a, b]
    if translate:
        sets = [as_set(value, name, alphabet) for value, name in zip(given, "ab", strict=False)]
        kinds = {sequences.alphabet for sequences in sets}
        if DNA not in kinds or not kinds <= {DNA, PROTEIN}:
            raise DataError("`translate` compares DNA with protein or with DNA; leave it out")
    else:
        sets = as_sets(*given, alphabet=alphabet)
    for sequences in sets:
        if not len(sequences.codes):
            name = sequences.source or "an input"
            raise DataError(f"{name} has no symbols to plot; check the step that made it")
    return sets[0], sets[-1]


def _masked(sequences: SequenceSet, flipped: Array | None, masks: list[Mask]) -> Array | None:
    if not masks:
        return None
    masked = np.zeros(len(sequences.codes), bool)
    for mask in masks:
        if isinstance(mask, Regions):
            records = np.isin(mask.get("type", ""), WHOLE_RECORDS)
            placed = Layout.of(sequences, flipped).place(mask[~records])
            masked |= flags(len(masked), placed["start"], placed["end"])
        elif mask != "lower":
            raise OptionError(f"a mask is 'lower' or Regions, not {mask!r}")
        elif sequences.spelling is not None:
            masked |= np.frombuffer(sequences.spelling, np.uint8) >= ord("a")
    if masked.all():
        raise DataError(f"the mask covers all of {sequences.source or 'an input'}; leave it out")
    return masked


def _views(
    a: SequenceSet,
    b: SequenceSet,
    flipped: Array | None,
    masks: list[Mask],
    strand: Strand,
    genetic_code: int | None,
) -> list[tuple[View, View]]:
    """The pairs of views to compare."""
    for mask in masks:
        if isinstance(mask, Regions):
            require_fit(mask, map(Layout.of, (a, b)), "the mask")
    wanted = max(a.alphabet, b.alphabet, key=lambda each: len(each.complement)).strands(strand)
    sides = []
    for sequences, flips, reverses in ((a, None, False), (b, flipped, any(wanted))):
        masked = _masked(sequences, flips, masks)
        if genetic_code is not None and sequences.alphabet == DNA:
            sides.append(frames(strand_views(sequences, masked, both=True), genetic_code))
        else:
            sides.append(strand_views(sequences, masked, both=reverses and genetic_code is None))
    return [(x, y) for x, y in product(*sides) if (x.reverse != y.reverse) in wanted]


def _scoring(
    alphabet: Alphabet, stringency: int | None, threshold: float | None, matrix: MatrixLike | None
) -> Scoring:
    if matrix is None and stringency is None:
        matrix = (
            "NUC.4.4" if alphabet == DNA and threshold is not None else default_matrix(alphabet)
        )
    if matrix is None:
        return Scoring(alphabet)
    scoring = matrix_scoring(matrix, alphabet)
    if scoring.matrix is None:
        return matrix_scoring(scoring.unscaled(scoring.table), alphabet)
    return scoring


def _planned(
    a: SequenceSet,
    b: SequenceSet,
    rule: Filter,
    views: list[tuple[View, View]],
    sampled: bool,
    seed: int,
    threads: int | None,
) -> DotPlot:
    from seqpat.dotmatrix.comparison import Comparison
    from seqpat.dotmatrix.plan import make_plan

    pairs = [Comparison(x, y, rule) for x, y in views]
    plan = make_plan(pairs, sampled=sampled, seed=seed, threads=threads)
    return DotPlot(a, b, rule, sampled, views, plan, threads)


def _is_flooded(plot: DotPlot) -> bool:
    """Whether repeats would fill the picture, judged by a few thin strips of it."""
    long_enough = all(
        len(view.codes) >= 100 * _STRICT_WINDOW
        and shortest_that_matters(view) >= 3 * _STRICT_WINDOW
        for view in plot.views[0]
    )
    return long_enough and plot.plan.filled_share(plot.threads) > _FLOODED


def _stricter(plot: DotPlot, expect: float, seed: int) -> DotPlot:
    """A window longer than a satellite's unit or an Alu shows which copies are close kin."""
    log.info("repeats would fill the picture at %s, so the filter is stricter", plot.filter)
    scoring = plot.filter.scoring
    cut = max(_STRICT_CUT, choose_threshold(plot.views, scoring, _STRICT_WINDOW, expect))
    rule = Filter(_STRICT_WINDOW, cut, scoring)
    return _planned(plot.a, plot.b, rule, plot.views, True, seed, plot.threads)


def _report(plot: DotPlot, *, chosen: bool) -> None:
    if chosen or plot.sampled:
        log.info("%s%s", "chose " * chosen, plot.describe() + " (`exact` finds all)" * plot.sampled)
    short = {
        name
        for sequences, step in zip((plot.a, plot.b), plot.steps, strict=True)
        for name in sequences.name_array[sequences.lengths < plot.window * step]
    }
    if short:
        names = ", ".join(sorted(short)[:3]) + ", ..." * (len(short) > 3)
        log.warning(
            "no dots for %s shorter than the window: %s", counted(len(short), "record"), names
        )
    if plot.plan.cost > 60:
        log.info("this takes about %.0f minutes of one core; `fast` samples", plot.plan.cost / 60)
