"""Runs by their records, and the joining of those that the origin of a circle has cut."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.dotmatrix.comparison import A_START, B_START, BEST, IDENTICAL, WINDOWS, Comparison
from seqpat.dotmatrix.views import PADDING, View


class Runs(NamedTuple):
    """Columns. Those of two rows are for A and for B."""

    record: Array
    reverse: Array
    """Whether the run goes down its record, on the other strand."""
    start: Array
    """On the record's forward strand, in its letters."""
    cells: Array
    best: Array
    identical: Array
    closed: Array
    """Whether it ends where it began, on two circles. It then has a window at every cell."""

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))

    def take(self, rows: Array) -> "Runs":
        return Runs(*(column[..., rows] for column in self))


def _on_records(
    sequences: SequenceSet, view: View, starts: Array, cells: Array, window: int
) -> tuple[Array, Array]:
    """A run belongs to the record that its first window is centred in, and may overhang it."""
    centres = view.in_set(starts + (window - 1) // 2, 1)
    records = sequences.records_at(centres[1] - 1 if view.reverse else centres[0])
    return records, view.in_set(starts, cells)[0] - sequences.offsets[records]


def placed(a: SequenceSet, b: SequenceSet, comparison: Comparison, rows: Array) -> Runs:
    """An engine's rows on their records."""
    window, views = comparison.filter.window, (comparison.a, comparison.b)
    cells = rows[:, WINDOWS] + window - 1
    in_a = _on_records(a, views[0], rows[:, A_START], cells, window)
    in_b = _on_records(b, views[1], rows[:, B_START], cells, window)
    records, starts = map(np.array, zip(in_a, in_b, strict=True))
    reverse = np.array([[view.reverse] for view in views]).repeat(len(rows), axis=1)
    closed = np.zeros(len(rows), bool)
    return Runs(records, reverse, starts, cells, rows[:, BEST], rows[:, IDENTICAL], closed)


class Seams:
    """Takes out the runs that reach an origin, and gives them back whole at the end."""

    def __init__(self, a: SequenceSet, b: SequenceSet, window: int, steps: tuple[int, int]) -> None:
        self.sets, self.window, self.steps = (a, b), window, np.array(steps)[:, None]
        self._pieces: list[Runs] = []
        self._overlaps: list[Array] = []

    def _of_records(self, runs: Runs, field: str) -> Array:
        return np.array([getattr(s, field)[k] for s, k in zip(self.sets, runs.record, strict=True)])

    def _centres(self, runs: Runs) -> tuple[Array, Array]:
        """Where the first window is centred, and the one after the last, along the run's strand."""
        lengths, spans = self._of_records(runs, "lengths"), runs.cells * self.steps
        first = np.where(runs.reverse, lengths - runs.start - spans, runs.start)
        first += (self.window - 1) // 2 * self.steps
        return first, first + spans - (self.window - 1) * self.steps

    def sift(self, comparison: Comparison, rows: Array) -> Runs:
        """Those of an engine's rows that no origin has cut."""
        runs = placed(*self.sets, comparison, rows)
        lengths, circular = (self._of_records(runs, key) for key in ("lengths", "circular"))
        first, after = self._centres(runs)
        at_origin = (first < self.steps) | (after >= lengths) | (runs.start < 0)
        held = np.asarray((circular & at_origin).any(axis=0))
        self._pieces.append(runs.take(held))
        plane, overlaps = comparison.plane, np.zeros(held.sum(), np.int64)
        i, j = (rows[held, key] + PADDING for key in (A_START, B_START))
        for k in range(self.window - 1 if held.any() else 0):
            overlaps += plane.a[i + k] == plane.b[j + k]
        self._overlaps.append(overlaps)
        return runs.take(~held)

    def _chains(self, pieces: Runs) -> list[tuple[list[int], bool]]:
        """The pieces of each run in order, and whether it closes on itself."""
        lengths, circular = (self._of_records(pieces, key) for key in ("lengths", "circular"))
        firsts, afters = (
            list(zip(*np.vstack([pieces.record, pieces.reverse, places]).tolist(), strict=True))
            for places in (np.where(circular, at % lengths, at) for at in self._centres(pieces))
        )
        numbers = {key: k for k, key in enumerate(firsts)}
        following = [numbers.get(key, -1) for key in afters]
        left, chains = set(range(len(firsts))), []
        for head in [*sorted(left.difference(following)), *range(len(firsts))]:
            chain, k = [], head
            while k in left:
                left.remove(k)
                chain.append(k)
                k = following[k]
            if chain:
                chains.append((chain, k == head))
        return chains

    def whole(self) -> Runs:
        """A run that closes on itself goes round once, from the start of A."""
        pieces, overlaps = Runs.joined(self._pieces), np.concatenate(self._overlaps)
        if not (chains := self._chains(pieces)):
            return pieces
        order = np.concatenate([chain for chain, _ in chains])
        firsts = np.cumsum([0, *(len(chain) for chain, _ in chains[:-1])])
        closed, heads = np.array([closed for _, closed in chains]), pieces.take(order[firsts])

        # Each piece shares all but one cell of its first window with the piece before it.
        cells = np.add.reduceat(pieces.cells[order] - self.window + 1, firsts)
        cells += ~closed * (self.window - 1)
        identical = np.add.reduceat((pieces.identical - overlaps)[order], firsts)
        identical += ~closed * overlaps[order[firsts]]
        best = np.maximum.reduceat(pieces.best[order], firsts)
        starts = heads.start - heads.reverse * (cells - heads.cells) * self.steps
        lengths = self._of_records(heads, "lengths")
        turn = closed * (starts[0] % lengths[0] // self.steps[0])
        starts -= np.where(heads.reverse == heads.reverse[0], turn, -turn) * self.steps
        starts = np.where(self._of_records(heads, "circular"), starts % lengths, starts)
        return Runs(heads.record, heads.reverse, starts, cells, best, identical, closed)
