"""The dots of one view, within a bound on the work."""

from dataclasses import replace

from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.choice import Request
from seqpat.errors import LimitError

_EXACT_CELLS = 120_000**2
"""A view of no more cells is never sampled."""
_MOST_BESIDE_LINES = 3_000_000
"""Symbols on both axes together. Their dots take half a second; alignments serve a wider view."""
_MOST_DOTTED = 25_000_000
"""Likewise, where alignments do not serve: repeats, proteins, or a filter that was asked for."""
_STATED_SECONDS, _MOST_SECONDS = 1.0, 8.0
"""Of one core: a stated filter is sampled past the first, and any is refused past the second."""


def has_dots(request: Request, whole: Cells, spans: tuple[int, int]) -> bool:
    """Whether a view of this size gets dots. `request` has the filter, but may lack the view."""
    lines_serve = request.may_align and not whole.is_self and spans[0] * spans[1] > _EXACT_CELLS
    return sum(spans) <= (_MOST_BESIDE_LINES if lines_serve else _MOST_DOTTED)


def settled(plot: DotPlot) -> DotPlot:
    """Exact if that is quick, and otherwise sampled."""
    request, (across, up) = plot.request, plot.cells.lengths
    small = across * up <= _EXACT_CELLS
    if small or request.threshold is not None:
        request = replace(request, exact=True)
        if not small and request.dots.plan.cost > _STATED_SECONDS:
            request = replace(request, exact=False, fast=True)
    if request.dots.plan.cost > _MOST_SECONDS:
        raise LimitError("this filter would take too long here", "zoom in, or make it stricter")
    return replace(plot, request=request)
