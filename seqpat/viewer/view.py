"""`view`: from the user's inputs to a live dot plot."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from seqpat.compute import public_call
from seqpat.core import DNA, Alphabet, Matches, Regions, Scoring, SequenceLike, Strand
from seqpat.core.intervals import regions_on
from seqpat.core.options import refuse
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.cells import Cells
from seqpat.dotmatrix.choice import Request
from seqpat.dotmatrix.dotplot import MaskLike, cells_of, ordered, request_for
from seqpat.dotmatrix.filters import Filter
from seqpat.dotmatrix.viewport import Viewport
from seqpat.errors import OptionError
from seqpat.genomes import Comparison
from seqpat.io.matrices import MatrixLike
from seqpat.io.streams import Symbols
from seqpat.plot.dots.scene import GivenMatches, Look
from seqpat.plot.dots.tracks import Tracks
from seqpat.plot.web.about import Origin
from seqpat.viewer.server import Server, in_browser
from seqpat.viewer.session import Session


class Viewer:
    """What `seqpat.view` returns. A notebook shows it; elsewhere, call `serve`."""

    def __init__(self, session: Session, start: str) -> None:
        self._session, session.shown = session, start

    def __repr__(self) -> str:
        return f"Viewer({self._session.title!r}): a notebook shows it, or call .serve()"

    @property
    def view(self) -> str:
        """What is in view, as `view=` takes it."""
        return self._session.shown

    @property
    def region(self) -> Regions:
        """A row for each record in view, with the `axis` that it is on: `a` or `b`."""
        cells, rows = self._session.plot.cells, []
        spans = Viewport.parse(self.view).box(cells.lengths)
        for axis, sequences, span in zip("ab", cells.sets, spans, strict=True):
            part = sequences.stretch(*span)
            where = np.arange(len(part)), np.zeros(len(part), np.int64), part.lengths
            rows.append(regions_on(part, where, axis=np.full(len(part), axis)))
        return Regions.concatenate(rows)

    @property
    def plot(self) -> DotPlot:
        """The dot plot of what is in view, under its filter."""
        return self._session.plot_at(self.view) or self._session.plot.at(self.view)

    @property
    def selection(self) -> Matches | None:
        """The alignment that was clicked, as one row."""
        return self._session.selection

    def serve(self, *, port: int = 0, browser: bool = True) -> None:
        """Print an address on this machine, open it, and answer there until Ctrl-C."""
        with Server(self._session, port) as server, suppress(KeyboardInterrupt):
            address = server.address + f"#{self.view}" * bool(self.view)
            print(address, flush=True)
            with in_browser(address) if browser else nullcontext():
                server.serve_forever()

    @cached_property
    def _widget(self) -> Any:
        from seqpat.viewer.widget import Widget

        return Widget(self._session, self.view)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Any:
        self._widget.address = self.view
        data, about = self._widget._repr_mimebundle_()
        return data | {"text/plain": repr(self)}, about


@public_call
def view(
    a: SequenceLike | DotPlot | Comparison,
    b: SequenceLike | None = None,
    *,
    window: int | None = None,
    stringency: int | None = None,
    threshold: float | None = None,
    matrix: MatrixLike | None = None,
    strand: Strand = "both",
    expect: float = 10,
    mask: MaskLike | Iterable[MaskLike] | None = None,
    order: bool = False,
    view: str | None = None,
    min_length: int | None = None,
    min_identity: float | None = None,
    translate: bool = False,
    genetic_code: int = 1,
    symbols: Symbols | None = None,
    alphabet: Alphabet | str | None = None,
    tracks: Tracks = (),
    features: bool = True,
    matches: GivenMatches = None,
    triangle: bool = False,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    origin: Origin | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Viewer:
    """A dot plot that is computed anew after each pan or zoom.

    The keywords are those of `seqpat.dotplot` and its figure. A stated filter starts out pinned,
    and `view` is where it opens. In place of the inputs it takes a dot plot, with its settings, or
    a comparison of two genomes, with its alignments.
    """
    blocks, labels, start = None, (x_label, y_label), Viewport.parse(view or "")
    if isinstance(a, DotPlot | Comparison):
        settings = {"window": window, "stringency": stringency, "threshold": threshold}
        more = {
            "matrix": matrix,
            "mask": mask,
            "order": order or None,
            "translate": translate or None,
        }
        refuse("goes with sequences, and this is a result", b=b, **settings, **more)
    if isinstance(a, Comparison):
        if len(a.names) > 2:
            raise OptionError("the viewer shows two genomes", "compare a pair")
        blocks, labels = a.alignments[0], (x_label or a.names[0], y_label or a.names[1])
        cells = Cells(blocks.a, blocks.b)
        plot = DotPlot(Request(cells, Scoring(DNA), None, None, expect, threads=threads))
    elif isinstance(a, DotPlot):
        if a.cells is not a.cells.whole and not view:
            start = Viewport(*a.cells.box)
        plot = replace(a, request=replace(a.request, cells=a.cells.whole), client=None, each=False)
    else:
        cells = cells_of(a, b, strand, mask, translate, genetic_code, symbols, alphabet)
        request = request_for(cells, window, stringency, threshold, matrix, expect)
        plot = DotPlot(ordered(replace(request, seed=seed, threads=threads), order, b is not None))

    if start.window is None and not start.matrix:
        start = replace(start, window=plot.request.window, threshold=plot.request.threshold)
    start.box(plot.cells.lengths)
    if (request := start.of_filter(plot.request)).window is not None:
        Filter(request.window, request.threshold or 1, request.scoring)  # its errors come now
    look = Look(tracks, features, matches, True, title, labels, min_length, min_identity)
    session = Session(plot, look, triangle=triangle, origin=origin, blocks=blocks)
    return Viewer(session, str(start))
