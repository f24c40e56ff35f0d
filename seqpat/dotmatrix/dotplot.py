"""From the user's inputs and options to a dot plot."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias, get_args

import numpy as np

from seqpat.compute import Client, log, public_call
from seqpat.core import DNA, PROTEIN, Alphabet, Regions, Scoring, SequenceLike, SequenceSet, Strand
from seqpat.core.conversion import as_set
from seqpat.core.encoding import cut, from_tokens
from seqpat.core.options import one_of, refuse
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Cells, Mask
from seqpat.dotmatrix.filters import (
    STRICT_CUT,
    STRICT_WINDOW,
    Filter,
    choose_threshold,
    choose_window,
    shortest_that_matters,
)
from seqpat.dotmatrix.order import order_contigs
from seqpat.dotmatrix.result import DotPlot
from seqpat.errors import DataError, LimitError, OptionError
from seqpat.io import as_sets, read
from seqpat.io.matrices import MatrixLike, default_matrix, matrix_scoring
from seqpat.io.regions import read_regions
from seqpat.io.streams import Symbols

MaskLike: TypeAlias = Mask | os.PathLike[str]

_AFFORDABLE, _AFFORDABLE_BY_MATRIX = 0.5, 1.0
"""Seconds of one core past which a chosen filter is sampled: about what a sample of the next size
takes, so that no input costs much more than a larger one. By a matrix, a sample has no screen."""
_SLOW, _HOPELESS = 60, 12 * 3600
"""Seconds of one core past which a notice is due, and work is refused."""
_FLOODED = 0.1
"""The share of a picture that dots may fill before they hide its lines."""
_WINDOWS_AN_AXIS, _WINDOWS_A_RECORD = 100, 3
"""With room for fewer strict windows, a picture would be too coarse or lose whole records."""
_FLOODABLE_CELLS = 500_000**2
"""In a smaller picture a pixel is a few windows wide, and lines still show among the repeats."""


@public_call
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
    mask: MaskLike | Iterable[MaskLike] | None = None,
    order: bool = False,
    translate: bool = False,
    genetic_code: int = 1,
    symbols: Symbols | None = None,
    alphabet: Alphabet | str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> DotPlot:
    """Compare A with B, or with itself.

    A window passes if `stringency` of its pairs are identical, or if their scores under `matrix`
    reach `threshold`. What is left open is chosen so that chance prints about `expect` windows.
    A stated filter is exact. Otherwise large inputs are sampled; `exact` and `fast` override.
    `symbols` cuts a text or a file into words, lines and so on, as in `seqpat.read`.
    `x_label` and `y_label` name A and B in the figure and the page.

    >>> dotplot("GATTACA", "TTAC", window=4, stringency=4).matches["a_start"].tolist()
    [2]
    """
    _check_filter(window, stringency, threshold, matrix, expect)
    _check_order(order, b is not None and strand != "reverse")
    if exact and fast:
        raise OptionError("give `exact=True` or `fast=True`, not both")
    if genetic_code != 1 and not translate:
        raise OptionError("`genetic_code` goes with `translate=True`")
    masks = _as_masks(mask)
    sets = _as_inputs([a] if b is None else [a, b], symbols, alphabet, translate)
    cells = Cells(sets[0], sets[-1], strand, masks, genetic_code if translate else None)

    scoring = _scoring(cells.views[0][0].alphabet, stringency, threshold, matrix)
    stated = threshold if stringency is None else stringency
    size = choose_window(cells.views, scoring, expect) if window is None else window
    least = choose_threshold(cells.views, scoring, size, expect) if stated is None else stated
    rule = Filter(int(size), least, scoring)
    plot = DotPlot(cells, rule, fast, seed, threads, client, x_label, y_label)

    affordable = _AFFORDABLE if plot.filter.by_identity else _AFFORDABLE_BY_MATRIX
    if stated is None and not (exact or fast) and plot.plan.cost > affordable:
        plot = replace(plot, sampled=True)
    if plot.sampled and window is None and plot.filter.by_identity and _is_flooded(plot):
        plot = _stricter(plot, expect)
    if plot.plan.cost > _HOPELESS and not exact:
        raise LimitError(
            f"this filter would take about {plot.plan.cost / 3600:,.0f} hours of one core; "
            "raise it, or pass `fast=True` or `exact=True`"
        )
    if order:
        plot = order_contigs(plot)
    _report(plot, chosen=stated is None)
    return plot


def _check_filter(
    window: int | None,
    stringency: int | None,
    threshold: float | None,
    matrix: MatrixLike | None,
    expect: float,
) -> None:
    if stringency is not None and (threshold is not None or matrix is not None):
        raise OptionError("`stringency` counts identical pairs; with a matrix give `threshold`")
    if window is None:
        refuse("needs its window; give `window` too", stringency=stringency, threshold=threshold)
    if not expect > 0:
        raise OptionError("`expect` is a number above zero")


def _check_order(order: object, possible: bool) -> None:
    if not isinstance(order, bool | np.bool_ | None):
        raise OptionError(f"`order` is a switch that sorts B's contigs, not a Markov order {order}")
    if order and not possible:
        raise OptionError("`order` needs the reference, then the draft, and their forward strand")


def _as_masks(given: object) -> tuple[Mask, ...]:
    if given is None:
        return ()
    if isinstance(given, os.PathLike):
        return (read_regions(given),)
    if isinstance(given, Regions):
        return (given,)
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return tuple(mask for each in given for mask in _as_masks(each))
    if given != "lower":
        raise OptionError(
            f"`mask` leaves letters out, and cannot be {given!r}; give `mask='lower'` for those "
            "that are soft-masked, or regions or their path. Hard-masked ones never match"
        )
    return ("lower",)


def _as_input(
    value: SequenceLike, name: str, symbols: Symbols | None, alphabet: Alphabet | str | None
) -> SequenceLike:
    if isinstance(value, os.PathLike):
        return read(value, symbols=symbols, alphabet=alphabet)
    if symbols and isinstance(value, str):
        return from_tokens([cut(value, symbols)], [name], symbols, alphabet)
    refuse("cuts up a text or a file, and this input is neither", symbols=symbols)
    return value


def _as_inputs(
    given: list[SequenceLike],
    symbols: Symbols | None,
    alphabet: Alphabet | str | None,
    translate: bool,
) -> list[SequenceSet]:
    """The sets over one alphabet, unless DNA is to be translated."""
    one_of(get_args(Symbols), symbols=symbols)
    named = {n: _as_input(v, n, symbols, alphabet) for n, v in zip("ab", given, strict=False)}
    if translate:
        sets = [as_set(value, name, alphabet) for name, value in named.items()]
        if {sequences.alphabet for sequences in sets} not in ({DNA}, {DNA, PROTEIN}):
            raise DataError("`translate` compares DNA with protein or with DNA; leave it out")
    else:
        sets = as_sets(*named.values(), alphabet=alphabet)
    for sequences in sets:
        if not len(sequences.codes):
            name = sequences.source or "an input"
            raise DataError(f"{name} has no symbols to plot; check the step that made it")
    return sets


def _scoring(
    alphabet: Alphabet, stringency: int | None, threshold: float | None, matrix: MatrixLike | None
) -> Scoring:
    """By identity, unless a matrix is given, is the alphabet's default, or a threshold needs it."""
    if matrix is None and stringency is None:
        needed = alphabet == DNA and threshold is not None
        matrix = "NUC.4.4" if needed else default_matrix(alphabet)
    if matrix is None:
        return Scoring(alphabet)
    scoring = matrix_scoring(matrix, alphabet)
    if scoring.matrix is None:  # a match and a mismatch score, which must not pass for identity
        return matrix_scoring(scoring.unscaled(scoring.table), alphabet)
    return scoring


def _is_flooded(plot: DotPlot) -> bool:
    """Whether repeats would fill the picture, and there is room for a stricter filter."""
    roomy = all(
        len(view.codes) >= _WINDOWS_AN_AXIS * STRICT_WINDOW
        and shortest_that_matters(view) >= _WINDOWS_A_RECORD * STRICT_WINDOW
        for view in plot.cells.views[0]
    )
    large = len(plot.a.codes) * len(plot.b.codes) >= _FLOODABLE_CELLS
    return roomy and large and plot.plan.filled_share(plot.threads) > _FLOODED


def _stricter(plot: DotPlot, expect: float) -> DotPlot:
    log.info("repeats would fill the picture at %s, so the filter is stricter", plot.filter)
    scoring = plot.filter.scoring
    least = max(STRICT_CUT, choose_threshold(plot.cells.views, scoring, STRICT_WINDOW, expect))
    return replace(plot, filter=Filter(STRICT_WINDOW, least, scoring))


def _report(plot: DotPlot, *, chosen: bool) -> None:
    if chosen or plot.sampled:
        cure = " (`exact=True` finds all)" * plot.sampled
        log.info("%s%s%s", "chose " * chosen, plot.describe(), cure)
    short = {
        name
        for sequences, step in zip((plot.a, plot.b), plot.steps, strict=True)
        for name in sequences.name_array[sequences.lengths < plot.window * step]
    }
    if short:
        names = ", ".join(sorted(short)[:3]) + ", ..." * (len(short) > 3)
        records = counted(len(short), "record")
        log.warning("no dots for %s shorter than the window: %s", records, names)
    if (seconds := plot.plan.cost) > _SLOW:
        log.info("this takes about %.0f minutes of one core; `fast=True` samples", seconds / 60)
