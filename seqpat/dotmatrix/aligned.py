"""The alignments that a picture shows over its dots, or in their place."""

from seqpat.alignment.mapping import Blocks, Mapper
from seqpat.compute import on_cluster
from seqpat.dotmatrix.legibility import is_broken, is_buried
from seqpat.dotmatrix.result import DotPlot
from seqpat.dotmatrix.shades import Shades

_SHORTEST, _SHORTEST_PART = 1000, 200  # bases: the dashes of a shorter input can be read one by one
_READ = 100_000  # bases of B for which every copy of a repeat is worth a search
_COPIES, _COPIES_IN_SELF = 16, 4  # for each place of such a B, and of a long one against itself
_HUGE = 500_000_000  # bases, past which a self plot has half as many, for time and memory


def _are_buried(plot: DotPlot, shades: Shades) -> bool:
    return plot.request.dots.flooded or is_buried(shades)


def call_for_alignments(plot: DotPlot, shades: Shades) -> bool:
    """Whether these dots of the plot do.

    A self plot is about its repeats, so they never count against its dots. The pages of `each`
    all get alignments, to look alike. So does a least length, as every indel ends a run.
    """
    cells = plot.cells
    if min(cells.lengths) < (_SHORTEST_PART if cells.inherited else _SHORTEST):
        return False
    if _are_buried(plot, shades):
        return not cells.whole.is_self
    wanted = bool(cells.inherited or plot.sieve.length)
    return wanted or is_broken(shades, cells.lengths, plot.is_self)


def alignments(plot: DotPlot, shades: Shades | None) -> Blocks | None:
    """Those of a plot without dots, or those that its dots call for."""
    if shades and not call_for_alignments(plot, shades):
        return None
    cells, buried = plot.cells, bool(shades and _are_buried(plot, shades))
    copies = _COPIES_IN_SELF // (1 + (cells.lengths[1] > _HUGE)) if plot.is_self else 1
    if cells.lengths[1] <= _READ and not buried:
        copies = _COPIES
    if copies not in (known := plot.request.aligned):
        with on_cluster(plot.client):
            known[copies] = Mapper(plot.a, plot.threads).map(plot.b, copies=copies)
    return None if shades and not len(known[copies]) else known[copies]
