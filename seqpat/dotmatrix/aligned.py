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


def alignments(plot: DotPlot, shades: Shades | None) -> Blocks | None:
    """Those of a plot without dots, or those that its dots call for.

    A self plot is about its repeats, so they never count against its dots. The pages of `each`
    all get alignments, to look alike. So does a least length, as every indel ends a run.
    """
    cells, buried = plot.cells, False
    if shades:
        shortest = _SHORTEST_PART if cells.inherited else _SHORTEST
        if min(cells.lengths) < shortest:
            return None
        wanted = cells.inherited or plot.sieve.length
        if buried := plot.request.dots.flooded or is_buried(shades):
            if plot.is_self:
                return None
        elif not (wanted or is_broken(shades, cells.lengths, plot.is_self)):
            return None
    copies = _COPIES_IN_SELF // (1 + (cells.lengths[1] > _HUGE)) if plot.is_self else 1
    if cells.lengths[1] <= _READ and not buried:
        copies = _COPIES
    if copies not in (known := plot.request.aligned):
        with on_cluster(plot.client):
            known[copies] = Mapper(plot.a, plot.threads).map(plot.b, copies=copies)
    return None if shades and not len(known[copies]) else known[copies]
