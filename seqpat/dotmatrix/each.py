"""A plot for each record of B: against its own part of A, or against itself."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seqpat.alignment.mapping import Mapper
from seqpat.compute import log, tracked
from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import merged
from seqpat.core.previews import counted
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.choice import a_few
from seqpat.dotmatrix.places import Places, aligned_places, can_align, chained_places
from seqpat.dotmatrix.result import DotPlot

_MARGIN = 0.1  # of the record's length, on either side of its place
_STRAY = 0.02  # a place with less of all that a record matches is a repeat's


def _around(a: SequenceSet, places: Places, length: float) -> Array:
    """Rows `(start, end)` in A's buffer. Places less than the record's length apart share one."""
    places = places.take(places.best & (places.weights >= _STRAY * places.weights.sum()))
    records, margin, spans = a.records_at(places.a_starts), int(_MARGIN * length) + 1, []
    reach = max(int(length) // 2, margin)
    for k in np.unique(records).tolist():
        starts, ends = merged(
            places.a_starts[records == k] - reach, places.a_ends[records == k] + reach
        )
        wide = np.column_stack([starts + reach - margin, ends - reach + margin])
        spans += wide.clip(*a.offsets[k : k + 2]).tolist()
    return np.array(spans)


def each_record(plot: DotPlot) -> Iterator[tuple[str, DotPlot | None]]:
    """The records' names and plots, made one at a time. One that matches nothing has none."""
    whole, mapper, lost = plot.cells, Mapper(plot.a, plot.threads), []

    def of(cells: Cells) -> DotPlot:
        return replace(plot, request=replace(plot.request, cells=cells, quiet=True), each=False)

    for k in tracked(range(len(whole.b)), len(whole.b), "drawing"):
        own, spans = whole.b.offsets[None, k : k + 2], np.empty((0, 2))
        if whole.b.lengths[k] and whole.is_self:
            spans = own
        elif whole.b.lengths[k]:
            cells = whole.part(None, k)
            if can_align(cells):
                places = aligned_places(cells, mapper)
            else:
                places = chained_places(cells, of(cells).matches)
            spans = _around(whole.a, places, whole.b.lengths[k] * whole.steps[0] / whole.steps[1])
        lost += [whole.b.names[k]] * (not len(spans))
        yield whole.b.names[k], of(whole.part(spans, k)) if len(spans) else None
    if lost:
        log.warning("nothing aligns with %s: %s", counted(len(lost), "record"), a_few(lost))
