"""A plot for each record of B: against its own part of A, or against itself."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seqpat.alignment.mapping import Mapper
from seqpat.compute import log, split_by_cost, tracked
from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import merged
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.choice import a_few
from seqpat.dotmatrix.places import NOWHERE, Places, aligned_places, can_align, chained_places
from seqpat.dotmatrix.result import DotPlot

_MARGIN = 0.1  # of the record's length, on either side of its place
_BATCH, _RECORD = 1_000_000, 2000  # symbols that are placed at once, and what a record adds to them
_LITTLE = 0.3  # of a record
_SMALL = 100_000  # symbols of a page, for which threads cost more than they save
_STRAY = 0.02  # a place with less of all that a record matches is a repeat's


def _around(a: SequenceSet, places: Places, length: float) -> Array:
    """Rows `(start, end)` in A's buffer. Places less than the record's length apart share one."""
    places = places.take(places.weights >= _STRAY * places.weights.sum())
    records, margin, spans = a.records_at(places.a_starts), int(_MARGIN * length) + 1, []
    reach = max(int(length) // 2, margin)
    for k in np.unique(records).tolist():
        starts, ends = merged(
            places.a_starts[records == k] - reach, places.a_ends[records == k] + reach
        )
        wide = np.column_stack([starts + reach - margin, ends - reach + margin])
        spans += wide.clip(*a.offsets[k : k + 2]).tolist()
    return np.array(spans)


def _narrowed(plot: DotPlot, cells: Cells) -> DotPlot:
    threads = 1 if sum(cells.lengths) < _SMALL else plot.threads
    request = replace(plot.request, cells=cells, threads=threads, quiet=True)
    return replace(plot, request=request, each=False)


def _places(plot: DotPlot, mapper: Mapper, records: slice) -> Iterator[Places]:
    """Those of each record. They are sought together, and then alone for any that found little."""
    cells = plot.cells.part(None, records)
    if can_align(cells):
        places = aligned_places(cells, mapper.map(cells.b), overlapping=True)
    elif len(cells.b.codes):
        runs = _narrowed(plot, cells)
        places = chained_places(cells, runs.matches, runs.window)
    else:
        places = NOWHERE
    owners = cells.b.records_at(places.b_starts)
    for k, length in enumerate(cells.b.lengths.tolist()):
        own = places.take((owners == k) & places.best)
        if len(cells.b) > 1 and (own.b_ends - own.b_starts).sum() < _LITTLE * length:
            (own,) = _places(plot, mapper, slice(records.start + k, records.start + k + 1))
        yield own


def _parts(plot: DotPlot) -> Iterator[Array]:
    """For each record of B, the rows `(start, end)` of A that it is drawn against."""
    b, mapper = plot.b, Mapper(plot.a, plot.threads)
    if plot.is_self:
        yield from (b.offsets[None, k : k + 2][: b.lengths[k]] for k in range(len(b)))
        return
    for batch in split_by_cost(b.lengths + _RECORD, _BATCH):
        lengths = b.lengths[batch] * plot.steps[0] / plot.steps[1]
        for places, length in zip(_places(plot, mapper, batch), lengths, strict=True):
            yield _around(plot.a, places, length)


def each_record(plot: DotPlot) -> Iterator[tuple[str, DotPlot | None]]:
    """The records' names and plots, made one at a time. One that matches nothing has none."""
    lost = []
    for k, spans in enumerate(tracked(_parts(plot), len(plot.b), "drawing")):
        if len(spans):
            yield plot.b.names[k], _narrowed(plot, plot.cells.part(spans, slice(k, k + 1)))
        else:
            lost.append(plot.b.names[k])
            yield lost[-1], None
    if lost:
        log.warning("nothing aligns with %s: %s", counted(len(lost), "record"), a_few(lost))
