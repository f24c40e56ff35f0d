"""From the user's inputs and options to a dot plot."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias, get_args

import numpy as np

from seqpat.alignment.mapping import Mapper
from seqpat.compute import Client, public_call
from seqpat.core import (
    DNA,
    PROTEIN,
    Alphabet,
    Matches,
    Regions,
    Scoring,
    SequenceLike,
    SequenceSet,
    Strand,
)
from seqpat.core.conversion import as_set
from seqpat.core.encoding import cut, from_tokens
from seqpat.core.levels import are_levels, by_nearness
from seqpat.core.options import one_of, refuse
from seqpat.core.translation import amino_acids
from seqpat.dotmatrix.cells import Cells, Mask
from seqpat.dotmatrix.choice import Request
from seqpat.dotmatrix.order import order_contigs
from seqpat.dotmatrix.places import NOWHERE, Places, aligned_places, can_align, chained_places
from seqpat.dotmatrix.result import DotPlot
from seqpat.dotmatrix.sieve import Sieve
from seqpat.dotmatrix.viewport import Viewport
from seqpat.errors import DataError, OptionError
from seqpat.io import as_sets, read
from seqpat.io.matrices import MatrixLike, default_matrix, matrix_scoring
from seqpat.io.reader import cut_texts
from seqpat.io.regions import read_regions
from seqpat.io.streams import Symbols

MaskLike: TypeAlias = Mask | os.PathLike[str]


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
    each: bool = False,
    view: str | None = None,
    min_length: int | None = None,
    min_identity: float | None = None,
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
    With none of these, a figure of DNA shows alignments where dots would mislead or cost too much.
    `min_length` and `min_identity` leave out runs and alignments. With `each`, a figure has a page
    for each record of B. `symbols` cuts a text or a file into words, lines and so on, as in
    `seqpat.read`. `x_label` and `y_label` name A and B in the figure and the page. `view` picks a
    part of the plot, as the page's address does: `"x=101-500,y=1-400"`.

    >>> dotplot("GATTACA", "TTAC", window=4, stringency=4).matches["a_start"].tolist()
    [2]
    """
    if exact and fast:
        raise OptionError("give `exact=True` or `fast=True`, not both")
    if each and view:
        raise OptionError("`each` chooses its own views; leave out `view`")
    sieve, viewport = Sieve().with_limits(min_length, min_identity), Viewport.parse(view or "")
    cells = cells_of(a, b, strand, mask, translate, genetic_code, symbols, alphabet)
    request = request_for(cells, window, stringency, threshold, matrix, expect)
    request = replace(request, exact=exact, fast=fast, seed=seed, threads=threads)
    request = ordered(request, order, b is not None, client)
    request = viewport.applied(request) if view else request
    if not (each or request.too_large):
        _ = request.dots  # so that its notices and its errors come now
    return DotPlot(request, client, x_label, y_label, sieve, each)


def cells_of(
    a: SequenceLike,
    b: SequenceLike | None,
    strand: Strand,
    mask: MaskLike | Iterable[MaskLike] | None,
    translate: bool,
    genetic_code: int,
    symbols: Symbols | None,
    alphabet: Alphabet | str | None,
) -> Cells:
    if genetic_code != 1 and not translate:
        raise OptionError("`genetic_code` goes with `translate=True`")
    masks = _as_masks(mask)
    sets = _as_inputs([a] if b is None else [a, b], symbols, alphabet, translate)
    if translate:
        amino_acids(genetic_code)  # refuses an unknown one
    return Cells(sets[0], sets[-1], strand, masks, genetic_code if translate else None)


def request_for(
    cells: Cells,
    window: int | None,
    stringency: int | None,
    threshold: float | None,
    matrix: MatrixLike | None,
    expect: float,
) -> Request:
    _check_filter(window, stringency, threshold, matrix, expect)
    alphabet = PROTEIN if cells.genetic_code else cells.a.alphabet
    scoring = _scoring(alphabet, stringency, threshold, matrix)
    return Request(cells, scoring, window, threshold if stringency is None else stringency, expect)


def ordered(request: Request, order: bool, has_b: bool, client: Client | None = None) -> Request:
    """With B's contigs in order, if that is wanted."""
    _check_order(order, has_b and request.cells.strand != "reverse")
    if not order:
        return request
    return replace(request, cells=order_contigs(request.cells, _places(request, client))[0])


def _places(request: Request, client: Client | None) -> Places:
    """By alignments. Runs place what has none, if it cannot have any or their filter was stated."""
    cells, places = request.cells, NOWHERE
    if aligns := can_align(cells):
        places = aligned_places(cells, Mapper(cells.a, request.threads).map(cells.b))
    placed = np.unique(cells.b.records_at(places.b_starts))
    if aligns and (request.window is None or len(placed) == len(cells.b)):
        return places
    plot = DotPlot(replace(request, quiet=True), client)
    runs = Matches.concatenate(each[~np.isin(each["b_record"], placed)] for each in plot.batches())
    more = chained_places(cells, runs, plot.window)
    return Places._make(map(np.concatenate, zip(places, more, strict=True)))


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
        if symbols == "code" or symbols == "prose":
            return cut_texts({name: value}, symbols)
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
        sets = as_sets(*named.values(), alphabet=alphabet, any_size=True)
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
        if are_levels(alphabet):
            return by_nearness(alphabet)
        needed = alphabet == DNA and threshold is not None
        matrix = "NUC.4.4" if needed else default_matrix(alphabet)
    if matrix is None:
        return Scoring(alphabet)
    scoring = matrix_scoring(matrix, alphabet)
    if scoring.matrix is None:  # a match and a mismatch score, which must not pass for identity
        return matrix_scoring(scoring.unscaled(scoring.table), alphabet)
    return scoring
