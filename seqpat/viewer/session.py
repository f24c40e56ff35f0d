"""The answers to the page's questions, whichever way they come.

A question is JSON with a `kind`, and most have a `view` as the page's address has it. An answer is
packed. A page's new question drops its earlier one of that kind.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Event, Lock, Semaphore
from typing import Any

import numpy as np

from seqpat.alignment.mapping import Blocks
from seqpat.compute import log
from seqpat.compute.progress import abandoned
from seqpat.core import DNA, Matches
from seqpat.dotmatrix import DotPlot
from seqpat.dotmatrix.aligned import call_for_alignments
from seqpat.dotmatrix.cells import Box, Cells
from seqpat.dotmatrix.choice import Request
from seqpat.dotmatrix.traces import GAP, Trace, trace_block, trace_dots
from seqpat.dotmatrix.viewport import Viewport
from seqpat.errors import LimitError, OptionError, SeqpatError
from seqpat.io.matrices import named_scoring
from seqpat.io.table_writers import format_table
from seqpat.plot.dots.alignments import PIXELS
from seqpat.plot.dots.colouring import Colouring
from seqpat.plot.dots.scene import Look, make_scene
from seqpat.plot.web import layers
from seqpat.plot.web.about import Origin, about
from seqpat.plot.web.packing import pack
from seqpat.viewer.dots import has_dots, settled
from seqpat.viewer.lines import Alignments

Question = Mapping[str, Any]

_MOST_PIXELS = 1400  # a side
_MOST_LETTERS = 5000  # of an axis in view, that come with its picture
_MOST_ROWS, _MOST_COLUMNS, _MOST_CORNERS = 1_000_000, 6000, 1000
_MOST_FEATURES = 500_000  # in a row
_MOST_WAITING, _AT_ONCE = 32, 2  # questions, of all pages together
_OFFERED = ("NUC.4.4", "BLOSUM45", "BLOSUM62", "BLOSUM80", "PAM30", "PAM120", "PAM250")


class Session:
    def __init__(
        self,
        plot: DotPlot,
        look: Look,
        *,
        triangle: bool = False,
        origin: Origin | None = None,
        blocks: Blocks | None = None,
    ) -> None:
        scene = make_scene(plot, replace(look, dots=False), PIXELS)
        self.title, self._given = scene.title, scene.lines
        self._about = about(scene, plot, origin, triangle, _MOST_FEATURES, [])
        # The page holds the filter, so that it can be released there.
        free = replace(plot.request, window=None, threshold=None, exact=False, fast=False)
        self.plot = replace(plot, request=replace(free, quiet=True), sieve=scene.sieve)
        self._alignments = Alignments(self.plot, blocks)
        self._aligns = free.scoring.alphabet == DNA and self._given is None
        self._masked: dict[str | None, Cells] = {}
        self._asked: dict[tuple[str, str], Event] = {}
        self._guard, self._turns = Lock(), Semaphore(_AT_ONCE)
        self.shown: str = ""
        """The view that a page asked for last."""
        self.selection: Matches | None = None
        if not has_dots(self.plot.request, plot.cells, plot.cells.lengths) and self._aligns:
            self._alignments.begin()

    def answer(self, question: Any) -> bytes:
        kinds: dict[str, Callable[[Question], Any]] = {
            "about": self._describe,
            "dots": self._dots,
            "lines": self._lines,
            "pick": self._pick,
            "table": self._table,
        }
        try:
            work = kinds[question["kind"]]
            with self._in_place_of_the_last(str(question.get("page")), question["kind"]):
                return pack(work(question))
        except CancelledError:
            return pack({"dropped": True})
        except SeqpatError as error:
            return pack({"error": str(error).replace("`", "")})
        except Exception as error:
            log.debug("no answer to %.200r", question, exc_info=True)
            return pack({"error": f"this could not be answered ({type(error).__name__})"})

    @contextmanager
    def _in_place_of_the_last(self, *key: str) -> Iterator[None]:
        mine, (page, kind) = Event(), key
        with self._guard:
            self._asked.pop((page, kind), Event()).set()
            if len(self._asked) >= _MOST_WAITING:
                raise LimitError("too many pages are waiting", "close some")
            self._asked[page, kind] = mine
        token = abandoned.set(mine)
        try:
            yield
        finally:
            abandoned.reset(token)
            with self._guard:
                if self._asked.get((page, kind)) is mine:
                    del self._asked[page, kind]

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._turns:
            if (event := abandoned.get()) and event.is_set():
                raise CancelledError
            yield

    def _parsed(self, view: str) -> tuple[Viewport, Request, Box]:
        """The view, the request for the whole under its filter and mask, and its box."""
        viewport = Viewport.parse(view)
        if viewport.mask not in self._masked:  # what a mask covers is then worked out once
            self._masked[viewport.mask] = Viewport(mask=viewport.mask).of_cells(self.plot.cells)
        request = replace(self.plot.request, cells=self._masked[viewport.mask])
        return viewport, viewport.of_filter(request), viewport.box(request.cells.lengths)

    def plot_at(self, view: str) -> DotPlot | None:
        """None if the view is too wide for dots."""
        viewport, request, ((left, right), (low, high)) = self._parsed(view)
        if not has_dots(request, request.cells, (right - left, high - low)):
            return None
        return settled(replace(self.plot, request=replace(viewport, mask=None).applied(request)))

    def _describe(self, _: Question) -> dict[str, Any]:
        scoring, cells, matrices = self.plot.request.scoring, self.plot.cells, []
        for name in _OFFERED if scoring.alphabet.name in ("dna", "protein") else ():
            with suppress(SeqpatError):
                matrices.append(named_scoring(name, scoring.alphabet).name)
        live = {
            "matrix": "identity" if scoring.matrix is None else str(scoring),
            "matrices": ["identity", *matrices],
            "masked": bool(cells.masks),
            "aligns": self._aligns,
            "large": not has_dots(self.plot.request, cells, cells.lengths),
            "given": self._given and layers.lines_of(self._given, aligned=False),
        }
        return self._about | {"live": live}

    def _dots(self, question: Question) -> dict[str, Any]:
        self.shown = view = question["view"]
        width, height = np.clip(question["pixels"], 1, _MOST_PIXELS).astype(int).tolist()
        with self._turn():
            if (plot := self.plot_at(view)) is None:
                return {"aligned": self._aligns}
            dots = Colouring.of(plot, shades := plot.shades(width, height))
        is_chosen = self._aligns and Viewport.parse(view).window is None
        return {
            "filter": layers.filter_of(plot, dots),
            "picture": layers.picture(plot, dots),
            "aligned": is_chosen and plot.filter.by_identity and call_for_alignments(plot, shades),
            "letters": [
                each.alphabet.tokens(each.codes) if len(each.codes) <= _MOST_LETTERS else None
                for each in plot.cells.sets
            ],
        }

    def _lines(self, question: Question) -> dict[str, Any]:
        _, request, box = self._parsed(question["view"])
        self._blocks()  # the wait takes no turn
        with self._turn():
            return layers.lines_of(self._alignments.lines(request.cells, box), aligned=True)

    def _blocks(self) -> Blocks:
        if not self._aligns:
            raise OptionError("this view is too wide for dots", "zoom in")
        return self._alignments.blocks

    def _pick(self, question: Question) -> dict[str, Any]:
        """The view is the few pixels that were clicked, on one strand; or none, to let go."""
        self.selection, trace = None, None
        if view := question["view"]:
            viewport, request, box = self._parsed(view)
            if question.get("line"):
                trace = trace_block(
                    self._blocks(), request.cells, box, viewport.strand == "reverse"
                )
            else:
                with self._turn():
                    trace = trace_dots(plot) if (plot := self.plot_at(view)) else None
        if trace is None:
            return {}
        self.selection = trace.match
        return _described(trace)

    def _table(self, question: Question) -> dict[str, Any]:
        """The runs in view, as the command lists them; or else the alignments that cross it."""
        view, texts, rows = question["view"], list[str](), 0
        with self._turn():
            for batch in plot.batches() if (plot := self.plot_at(view)) else ():
                if (rows := rows + len(batch)) > _MOST_ROWS:
                    raise LimitError(f"over {_MOST_ROWS:,} runs", "have the command write them")
                texts += format_table(batch, "tsv", header=not texts)
        if plot is None:
            (viewport, request, box), blocks = self._parsed(view), self._blocks()
            blocks = blocks.select(blocks.crossing(*box)[0])
            table = blocks.matches[viewport.of_cells(request.cells).wants(blocks.reverse)]
            if (flipped := request.cells.flipped) is not None:
                table = table.with_columns(b_flipped=flipped[table["b_record"]].astype(np.int8))
            texts += format_table(table, "tsv")
        return {"text": "".join(texts)}


def _described(trace: Trace) -> dict[str, Any]:
    rows, borders, focus = trace.columns(_MOST_COLUMNS)
    alphabet, (same, columns) = trace.alphabet, trace.identity
    tokens = np.array(alphabet.tokens(rows.clip(0).ravel()), object).reshape(rows.shape)
    return {
        "path": trace.corners(_MOST_CORNERS).astype(np.int64),
        "reverse": trace.reverse,
        "identical": same,
        "length": columns,
        "gaps": len(trace.chain.anchors) - 1,
        "cutShort": bool(trace.cut_short),
        "rows": np.where(rows == GAP, None, tokens).tolist(),  # type: ignore[call-overload]
        "same": (rows[0] == rows[1]) & (rows[0] < alphabet.known),
        "borders": borders,
        "strides": [reading.stride for reading in trace.readings],
        "focus": focus,
        "isExcerpt": int((rows != GAP).all(axis=0).sum()) < int(trace.chain.pairs[0]),
    }
