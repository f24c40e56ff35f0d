"""The alignments of the whole plot, found once, and the lines that they give in any view."""

from concurrent.futures import Future, wait
from dataclasses import replace
from threading import Lock, Thread

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.mapping import Blocks
from seqpat.compute.progress import tracked
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.aligned import alignments
from seqpat.dotmatrix.cells import Box, Cells
from seqpat.dotmatrix.sieve import Sieve
from seqpat.plot.dots.alignments import PIXELS, as_lines
from seqpat.plot.dots.pairs import Lines

_LEVELS = [1 << bits for bits in range(25, 41, 2)]
"""A view as wide as one of these takes lines that were cut beforehand; others cut their own."""
_MARGIN = 0.05  # of a view, so that a line which only crosses its corner does not pass for a speck
_GLANCE = 0.05  # seconds between looks at whether a view still waits for the alignments


class Alignments:
    def __init__(self, plot: DotPlot, known: Blocks | None = None) -> None:
        self._plot, self._known = plot, known
        self._found: Future[Blocks] = Future()
        self._begun = Lock()
        self._levels: dict[tuple[Cells, int], Lines] = {}

    def begin(self) -> None:
        """In a thread of its own, as they outlast the view that first needs them."""
        if self._begun.acquire(blocking=False):
            Thread(target=self._find, daemon=True).start()

    def _find(self) -> None:
        try:
            blocks = alignments(self._plot, None) if self._known is None else self._known
            assert blocks is not None
            if sieve := self._plot.sieve:  # by the whole, since a view cuts them short
                blocks = blocks.select(
                    sieve.passes(blocks.in_a[1] - blocks.in_a[0], blocks.identity)
                )
            for span in (span for span in _LEVELS if span <= min(self._plot.cells.lengths)):
                self._level(blocks, self._plot.cells, span)
            self._found.set_result(blocks)
        except Exception as error:
            self._found.set_exception(error)

    @property
    def blocks(self) -> Blocks:
        self.begin()
        for _ in tracked(iter(self._found.done, True), None, ""):
            wait([self._found], _GLANCE)
        return self._found.result()

    def _level(self, blocks: Blocks, cells: Cells, span: int) -> Lines:
        if (cells, span) not in self._levels:
            self._levels[cells, span] = as_lines(blocks, cells, Sieve(), PIXELS, span)
        return self._levels[cells, span]

    def lines(self, cells: Cells, box: Box) -> Lines:
        """`cells` are the whole's, with the view's mask."""
        span, blocks = min(high - low for low, high in box), self.blocks
        across, up = ((low - int(_MARGIN * span), high + int(_MARGIN * span)) for low, high in box)
        if span >= _LEVELS[0]:
            lines = self._level(blocks, cells, max(level for level in _LEVELS if level <= span))
        else:
            boxes = {(across, up), (up, across)} if cells.is_self else {(across, up)}
            parts = [blocks.within(*each) for each in sorted(boxes)]
            chains = Chains.joined([part.chains for part in parts])
            blocks = replace(blocks, chains=chains, primary=np.hstack([p.primary for p in parts]))
            lines = as_lines(blocks, cells, Sieve(), PIXELS, span)
        lows, highs = np.transpose([across, up])
        return lines.take(((lines.ends.max(1) > lows) & (lines.ends.min(1) < highs)).all(1))
