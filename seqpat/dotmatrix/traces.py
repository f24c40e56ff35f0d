"""The gapped alignment that passes through a place of a plot: what a click on a line shows."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.extension import Extension, follow_chains
from seqpat.alignment.mapping import LONG_GAP, Blocks
from seqpat.alignment.mapping.scorings import DISTANT
from seqpat.alignment.options import choose_scoring
from seqpat.core import DNA, Alphabet, Array, Matches
from seqpat.core.arrays import count_codes, offsets_of, ragged_indices
from seqpat.core.intervals import matches_on, on_records
from seqpat.core.tables import strand_column
from seqpat.dotmatrix.cells import Box, Cells
from seqpat.dotmatrix.chance import coincidence
from seqpat.dotmatrix.result import DotPlot
from seqpat.dotmatrix.windows import cell_codes, goes_back, letters_at

GAP = -1
_REACHES = 20_000, 500_000, 8_000_000  # cells to either side, tried while the alignment goes on
_NEAR_THE_EDGE = 1000  # cells from the end of a reach, where an alignment may have been cut short
_LONGEST_INDEL = 30  # that an alignment of other symbols than bases crosses
_BATCHES = 8  # of the runs near a click; only a filter that fills every pixel has more


@dataclass(frozen=True)
class Reading:
    """A way along an axis: cell 0 begins at the border `origin` of the buffer."""

    cells: Cells
    side: int
    origin: int
    back: bool

    @property
    def stride(self) -> int:
        return self.cells.steps[self.side] * (-1 if self.back else 1)

    def borders(self, numbers: Array) -> Array:
        return np.asarray(self.origin + self.stride * numbers)

    def codes(self, numbers: Array) -> Array:
        firsts, sign = self.borders(numbers) - self.back, 1 - 2 * self.back
        places = [firsts + sign * k for k in range(abs(self.stride))]
        return cell_codes(self.cells, self.side, places, self.back)

    def around(self, reach: int) -> tuple["Reading", int, int]:
        """From up to `reach` cells before its origin, in its record: how many, and the total."""
        sequences, step = self.cells.sets[self.side], abs(self.stride)
        record = int(sequences.records_at(np.array(self.origin - self.back)))
        rooms = abs(sequences.offsets[record : record + 2] - self.origin) // step
        before, after = np.minimum(rooms[::-1] if self.back else rooms, reach).tolist()
        return replace(self, origin=self.origin - before * self.stride), before, before + after


@dataclass(frozen=True, eq=False)
class Trace:
    readings: tuple[Reading, Reading]
    chain: Chains
    """One, in the cells of the readings."""
    focus: int
    """Its pair that was asked for."""
    alphabet: Alphabet
    counts: tuple[int, int] | None = None
    """Its identical columns and all that count, if they are known already."""
    cut_short: bool = False

    @property
    def reverse(self) -> bool:
        return self.readings[0].back != self.readings[1].back

    @cached_property
    def identity(self) -> tuple[int, int]:
        """The identical columns, and all but those of long gaps, as `compare` counts them."""
        if self.counts:
            return self.counts
        (a, b), gaps = self._codes(self._pairs(self.chain)), self.chain.skipped().sum(axis=1)
        same = np.count_nonzero((a == b) & (a < self.alphabet.known))
        return int(same), len(a) + int(gaps[gaps < LONG_GAP].sum())

    def _pairs(self, chain: Chains) -> Array:
        rows, places = ragged_indices(chain.anchors[:, 2])
        return np.asarray(chain.anchors[rows, :2].T + places)

    def _codes(self, numbers: Array) -> list[Array]:
        return [reading.codes(own) for reading, own in zip(self.readings, numbers, strict=True)]

    def corners(self, most: int) -> Array:
        """Rows `(x, y)` of its path: the ends, the largest gaps and those nearest to the focus."""
        anchors, before = self.chain.anchors, self.chain.pairs_before
        largest = np.argsort(-self.chain.skipped().sum(axis=1))[:most]
        near = before.searchsorted(self.focus) + np.arange(-most, most)
        kept = np.concatenate([largest, largest - 1, near, [0, len(anchors)]])
        own = anchors[np.unique(kept.clip(0, len(anchors) - 1))]
        path = np.stack([own[:, :2], own[:, :2] + own[:, 2:]], 1).reshape(-1, 2)
        return np.column_stack([self.readings[k].borders(path[:, k]) for k in range(2)])

    def columns(self, most: int) -> tuple[Array, list[int], int]:
        """About so many round the focus: two rows of codes or GAP, their first borders, its column.

        They stop at a gap that is longer than all of them.
        """
        before = self.chain.pairs_before
        long = before[:-1][self.chain.skipped().sum(axis=1) > most]
        first = int(np.max(long[long <= self.focus], initial=max(self.focus - most // 2, 0)))
        last = int(np.min(long[long > self.focus], initial=min(first + most, before[-1])))
        part = self.chain.cut(np.array([first]), np.array([last]))
        pairs, starts = self._pairs(part), part.starts[0]
        # Between two pairs come the symbols that A has alone, and then those of B.
        alone = np.diff(pairs, prepend=pairs[:, :1] - 1) - 1
        places = np.cumsum(alone.sum(axis=0) + 1) - 1
        rows = np.full((2, places[-1] + 1), GAP, np.int64)
        for k, reading in enumerate(self.readings):
            owners, steps = ragged_indices(alone[k])
            filled = np.zeros(rows.shape[1], bool)
            filled[places] = True
            filled[(places - alone[k:].sum(axis=0))[owners] + steps] = True
            rows[k, filled] = reading.codes(starts[k] + np.arange(filled.sum()))
        borders = [int(self.readings[k].borders(starts[k])) for k in range(2)]
        return rows, borders, int(places[self.focus - first])

    @cached_property
    def match(self) -> Matches:
        """Its ends and its identity, as a row."""
        cells, (x, y) = self.readings[0].cells, np.sort(self.corners(0)[[0, -1]].T)[..., None]
        return matches_on(
            *(cells.a, on_records(cells.a, *x), cells.b, on_records(cells.b, *y)),
            strand=strand_column(np.array([self.reverse])),
            score=self.chain.scores,
            identity=[round(self.identity[0] / self.identity[1], 6)],
        )


def trace_block(blocks: Blocks, cells: Cells, box: Box, reverse: bool) -> Trace | None:
    """The block that has most pairs in the box. In a self plot it may be a mirror image."""
    for sides in ((0, 1), (1, 0))[: 1 + cells.is_self]:
        rows, starts, ends = blocks.crossing(box[sides[0]], box[sides[1]])
        if (sizes := (ends - starts) * (blocks.reverse[rows] == reverse)).any():
            k, chains = int(sizes.argmax()), blocks.chains
            focus = (starts[k] + ends[k]) // 2 - chains.pairs_before[chains.offsets[rows[k]]]
            own = blocks.select(rows[k : k + 1])
            ways = (0, False), (2 * cells.lengths[1] * reverse, reverse)
            across, up = (Reading(cells, side, *ways[k]) for side, k in enumerate(sides))
            chain = replace(own.chains, anchors=own.chains.anchors[:, [*sides, 2]])
            counts = int(own.identical[0]), max(int(own.columns[0]), 1)
            return Trace((across, up), chain, int(focus), DNA, counts)
    return None


def _extension(alphabet: Alphabet, a: Array, b: Array) -> Extension:
    if alphabet == DNA:
        counts = (count_codes(codes, len(DNA))[: DNA.definite] + 1 for codes in (a, b))
        return DISTANT.extension(max(coincidence(*counts), 1 / 4))
    scoring = choose_scoring(alphabet)
    return Extension(scoring, scoring.gap_open + scoring.gap_extend * _LONGEST_INDEL)


def _best_stretch(scores: Array) -> tuple[int, int]:
    sums = offsets_of(scores)
    end = int((sums - np.minimum.accumulate(sums))[1:].argmax()) + 1
    return int(sums[:end].argmin()), end


def _grown(centre: list[Reading], alphabet: Alphabet, window: int, reach: int) -> Trace:
    """From the best part of the window at `centre`. If little aligns, it is that window alone."""
    (across, i, width), (up, j, height) = (reading.around(reach) for reading in centre)
    a, b = across.codes(np.arange(width)), up.codes(np.arange(height))
    before = min((window - 1) // 2, i, j)
    size = before + min(window - (window - 1) // 2, width - i, height - j)
    i, j, extension = i - before, j - before, _extension(alphabet, a, b)
    start, end = _best_stretch(extension.scoring.pairs(a[i : i + size], b[j : j + size]))
    seed = Chains.of(np.array([[i + start, j + start, end - start]]))
    chain = follow_chains(a, b, seed, np.array([[0, width, 0, height]]), extension)[0]
    if len(chain) != 1 or chain.pairs[0] < size // 2:
        chain = Chains.of(np.array([[i, j, size]]))
    focus = min(int(chain.pairs_until(np.array(0), 0, np.array(i + before))), chain.pairs[0] - 1)
    gone = np.concatenate([i + before - chain.starts[:, 0], chain.ends[:, 0] - i - before])
    gone = np.append(gone, [j + before - chain.starts[0, 1], chain.ends[0, 1] - j - before])
    return Trace((across, up), chain, focus, alphabet, None, gone.max() > reach - _NEAR_THE_EDGE)


def trace_dots(plot: DotPlot) -> Trace | None:
    """Through the middle of the longest run of a small patch, and of equal ones the best."""
    runs = Matches.concatenate(islice(plot.batches(), _BATCHES))
    if not len(runs):
        return None
    sizes, whole = (runs["a_end"] - runs["a_start"]) // plot.steps[0], plot.cells.whole
    k = np.lexsort((runs["score"], sizes))[-1:]
    centre = []
    for side, step in enumerate(plot.steps):
        back = bool(goes_back(runs, side)[k[0]])
        letter = letters_at(whole, runs, side, k, (sizes[k] - 1) // 2 * step)
        centre.append(Reading(whole, side, int(letter[0]) + back, back))
    for reach in _REACHES:
        trace = _grown(centre, plot.filter.scoring.alphabet, plot.window, reach)
        if not trace.cut_short:
            break
    return trace
