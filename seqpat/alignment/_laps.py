"""The best `local` or `fit` alignment that uses no position of a circle twice.

This is for what `_rotations` cannot bound (two circles, a circle inside a line, positions that
earlier alignments took), or not soon (a line that goes round a circle again).

The best path on two laps of each circle is the answer if it keeps to one. Otherwise its best
single lap says where to cut, and a branch and bound over blocks of rotations then improves on
that, until it is proven or has had its share of work.
"""

from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import product
from typing import TypeAlias

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment._long import long_path
from seqpat.alignment.options import Mode
from seqpat.alignment.ranges import cells
from seqpat.alignment.scheme import NEVER, ONLY_A, ONLY_B, scheme_of
from seqpat.core import Array, Scoring

_WORK, _CALL = 1 << 30, 1 << 17
"""The cells that a proof may take, a few tenths of a second; and what a call costs beside them."""
_NUDGES = 32, 16, 8, 4, 2, 1  # a local path stops up to some dozens of symbols short of a fit's

Found: TypeAlias = tuple[list[int], Array]
"""A row for `Aligned.of`, and the runs."""


def _score(found: Found) -> int:
    return found[0][0]


@dataclass(frozen=True)
class Laps:
    """Two sequences, of which a circle is given twice over. Spans count along those two laps."""

    a: Array
    b: Array
    a_circular: bool
    b_circular: bool
    scoring: Scoring
    mode: Mode
    taken: list[tuple[Array, Array]] = field(default_factory=list)

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.a) >> self.a_circular, len(self.b) >> self.b_circular

    def take(self, found: Found) -> None:
        """From now on, pair none of the positions that this alignment pairs."""
        (n, m), (row, runs) = self.lengths, found
        kinds, i, j = paths.positions(runs)
        i, j = (row[1] + i[kinds < ONLY_A]) % n, (row[3] + j[kinds < ONLY_A]) % m
        for x, y in product(range(0, len(self.a), n), range(0, len(self.b), m)):
            self.taken.append((i + x, j + y))

    def best(self) -> Found:
        mode: Mode = "local" if self.a_circular else self.mode
        found = self._within(range(len(self.a)), range(len(self.b)), mode)
        if mode == self.mode and self._keeps_to_a_lap(found):
            return found
        (i, j), (_, _, a_end, b_start, b_end, *_) = self._best_start(found), found[0]
        if self.mode == "local":
            return self._proven(self._cut(i, j))
        if self.a_circular:
            return self._proven(self._fitted([i, a_end]))
        return self._proven(max((self._cut(0, k) for k in (j, b_start, b_end)), key=_score))

    def _within(self, rows: range, columns: range, mode: Mode) -> Found:
        avoid = []
        for i, j in self.taken:
            x, y = i - rows.start, j - columns.start
            if (inside := (x >= 0) & (x < len(rows)) & (y >= 0) & (y < len(columns))).any():
                avoid.append((x[inside], y[inside]))
        a, b = self.a[rows.start : rows.stop], self.b[columns.start : columns.stop]
        row, runs = long_path(a, b, self.scoring, mode, avoid)
        row[1:5] = np.add(row[1:5], [rows.start] * 2 + [columns.start] * 2).tolist()
        return row, runs

    def _keeps_to_a_lap(self, found: Found) -> bool:
        (n, m), (_, a_start, a_end, b_start, b_end, *_) = self.lengths, found[0]
        return a_end - a_start <= n and b_end - b_start <= m

    def _cut(self, i: int, j: int) -> Found:
        """The alignment when the circles are opened at these positions."""
        n, m = self.lengths
        i, j = i % n if self.a_circular else 0, j % m if self.b_circular else 0
        return self._within(range(i, i + n), range(j, j + m), self.mode)

    def _best_start(self, found: Found) -> tuple[int, int]:
        """Where the best stretch of a path starts, among those that keep to a lap."""
        (n, m), (row, runs), scheme = self.lengths, found, scheme_of(self.scoring, self.mode)
        kinds, i, j = paths.positions(runs)
        if not len(kinds):
            return 0, 0
        i, j, paired = i + row[1], j + row[3], kinds < ONLY_A
        gains = np.where(np.diff(kinds, prepend=-1), -scheme.opening, -scheme.extension)
        gains[paired] = self.scoring.pairs(self.a[i[paired]], self.b[j[paired]])
        totals = gains.cumsum()
        lasts = np.minimum(i.searchsorted(i + n), j.searchsorted(j + m)) - 1
        start = (np.maximum.accumulate(totals)[lasts] - totals + gains).argmax()
        return int(i[start]), int(j[start])

    def _fit_from(self, i: int) -> Found:
        n = self.lengths[0]
        found = self._within(range(i % n, i % n + n), range(len(self.b)), self.mode)
        return found if self._keeps_to_a_lap(found) else self._cut(i, found[0][3])

    def _fitted(self, starts: list[int]) -> Found:
        """A good fit of the circle a: begun near one of these, or after its longest gap."""
        best = max(map(self._fit_from, starts), key=_score)
        for step in _NUDGES:
            start = best[0][1]
            best = max(best, *map(self._fit_from, (start - step, start + step)), key=_score)
        row, runs = best
        gaps = np.where(runs & 3 == ONLY_B, runs >> 2, 0)
        if not (self.b_circular and gaps.any()):
            return best
        i, j = paths.corners(runs[: gaps.argmax() + 1])[:, -1].tolist()
        return max(best, self._cut(row[1] + i, row[3] + j), key=_score)

    def _bounded(self, a_turns: range, b_turns: range) -> tuple[int, Found | None]:
        """The most that these rotations could score, and the alignment if one is seen to."""
        (n, m), spare = self.lengths, len(a_turns) - 1
        rows, columns = range(a_turns[0], a_turns[-1] + n), range(b_turns[0], b_turns[-1] + m)
        if self.mode == "fit" and spare:  # what all of them hold, and perfect matches for the rest
            core = self._within(rows[spare:n], columns, self.mode)
            return _score(core) + spare * scheme_of(self.scoring, self.mode).match, None
        found = self._within(rows, columns, self.mode)
        return _score(found), found if self._keeps_to_a_lap(found) else None

    def _proven(self, best: Found) -> Found:
        """Halve the block with the highest bound, until no block could beat the best."""
        n, m = self.lengths
        perfect = scheme_of(self.scoring, self.mode).match * min(n, m)
        whole = range(n if self.a_circular else 1), range(m if self.b_circular else 1)
        blocks = [(-perfect, 0, *whole)]
        for step in range(_WORK // (2 * (cells(n, m) + _CALL))):
            if not blocks or -blocks[0][0] <= _score(best):
                break
            _, _, x, y = heappop(blocks)
            if len(x) >= len(y):
                halves = (x[: len(x) // 2], y), (x[len(x) // 2 :], y)
            else:
                halves = (x, y[: len(y) // 2]), (x, y[len(y) // 2 :])
            for k, half in enumerate(halves):
                bound, found = self._bounded(*half) if all(half) else (NEVER, None)
                if found:
                    best = max(best, found, key=_score)
                elif bound > _score(best):
                    heappush(blocks, (-bound, -2 * step - k - 1, *half))
        return best
