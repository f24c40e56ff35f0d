"""Neighbour joining of a triangle of distances, in short steps. `_joining.py` has the method."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from seqpat.compute import require_memory, split_by_cost, tracked
from seqpat.core import Array
from seqpat.core.trees import Branches

_PADDING = 64  # values that a load may reach past the last
_STEP = 100_000_000  # cells for one call of a kernel, which Ctrl-C has to wait for
_TIE = 1e-11  # of the largest mean distance: sums that differ by less differ by rounding
_QUICK = 1000  # leaves that are joined too soon for a progress bar


def _capacity(count: int) -> int:
    """Forks take new rows. When these run out, the joined ones are dropped."""
    return count + max(count // 8, min(count, 256))


def bytes_for(count: int) -> int:
    return 4 * _capacity(count) ** 2


def require_room(count: int, besides: int = 0) -> None:
    cure = "take fewer, such as the representatives that 'seqpat cluster' gives"
    require_memory(bytes_for(count) + besides, f"a tree of {count:,} distinct leaves", cure)


@dataclass(frozen=True)
class Triangle:
    """The distances of each distinct leaf to those before it, row after row.

    Copies share a row. Joined one by one, they would weigh on all other choices, and a correction,
    under which a detour is shorter than the way itself, would scatter them.
    """

    cells: Array
    firsts: Array
    """The first leaf of each row."""
    owners: Array
    """The row of each leaf."""

    @classmethod
    def zeros(cls, keys: Iterable[Hashable], besides: int = 0) -> "Triangle":
        """For leaves that are copies if their keys are equal, with other bytes in use `besides`."""
        seen: dict[Hashable, int] = {}
        owners = np.array([seen.setdefault(key, len(seen)) for key in keys])
        require_room(len(seen), besides)
        cells = np.zeros(bytes_for(len(seen)) // 8 + _PADDING)
        return cls(cells, np.unique(owners, return_index=True)[1], owners)

    @property
    def count(self) -> int:
        return len(self.firsts)

    def row(self, leaf: int) -> Array:
        return self.cells[leaf * (leaf - 1) // 2 : leaf * (leaf + 1) // 2]

    def distances(self, leaf: int, count: int) -> Array:
        """From a leaf to each of the first `count`, which it is among."""
        later = np.arange(leaf + 1, count)
        return np.concatenate([self.row(leaf), [0], self.cells[later * (later - 1) // 2 + leaf]])

    def estimate_missing(self, leaves: list[int]) -> None:
        """Fill in the NaNs in these rows, which are in order.

        A leaf is as far from the rest as its nearest earlier leaf is, plus their mean difference.
        One that has no distance at all gets the largest.
        """
        farthest = 0.0
        for leaf in leaves:
            missing = np.isnan(row := self.row(leaf))
            if missing.all():
                row[:] = farthest = farthest or float(np.fmax.reduce(self.cells)) or 1
            else:
                guide = self.distances(int(np.nanargmin(row)), leaf)
                row[missing] = (guide[missing] + (row - guide)[~missing].mean()).clip(0)


def _steps(count: int) -> list[slice]:
    return split_by_cost(np.arange(count), _STEP)


def _join(triangle: Triangle, tree: Branches) -> Iterator[None]:
    """Yields once for each fork that is made."""
    from seqpat.multialign.trees._joining import Rows, add_up, close_up, join

    cells, count, done = triangle.cells, triangle.count, 0
    size, capacity = count, _capacity(count)
    unused = -np.inf, -np.inf, np.inf, 0
    rows = Rows(*(np.full(capacity + _PADDING, value) for value in unused))
    rows.means[:count], rows.floors[:count], rows.nodes[:count] = np.inf, -np.inf, range(count)
    for step in _steps(count):
        add_up(cells, step.start, step.stop, rows.sums)
    tie = _TIE * rows.sums.max() / count
    while True:
        before, done = done, join(cells, rows, (size, capacity), done, tie, _STEP, *tree)
        yield from [None] * (done - before)
        size, kept = size + done - before, np.flatnonzero(rows.sums > -np.inf)
        if len(kept) == 2:
            break
        if size == capacity:
            size, capacity = len(kept), _capacity(len(kept))
            for step in _steps(size):
                close_up(cells, step.start, step.stop, kept)
            for column, value in zip(rows, unused, strict=True):
                column[:size], column[size:] = column[kept], value
    tree.children[-1] = rows.nodes[kept]
    tree.lengths[rows.nodes[kept[0]]] = triangle.row(kept[1])[kept[0]]
    tree.lengths[tree.lengths <= tie] = 0


def _with_copies(tree: Branches, owners: Array) -> Branches:
    """Each leaf gives way to a balanced clade of its copies, whose branches have no length."""
    clades: list[deque[int]] = [deque() for _ in range(tree.leaves)]
    for leaf, owner in enumerate(owners.tolist()):
        clades[owner].append(leaf)
    forks = []
    for clade in clades:
        while len(clade) > 1:
            forks.append((clade.popleft(), clade.popleft()))
            clade.append(len(owners) + len(forks) - 1)
    lengths = np.zeros(2 * len(owners) - 1)
    new = np.array([*(c[0] for c in clades), *range(len(owners) + len(forks), len(lengths))])
    lengths[new] = tree.lengths
    return Branches(
        np.vstack([np.array(forks, np.int64).reshape(-1, 2), new[tree.children]]), lengths
    )


def neighbour_joining(triangle: Triangle, label: str = "") -> Branches:
    """The tree, with its root at an end of the last branch. Negative lengths become 0.

    The triangle, which has no NaN, is used up.
    """
    count = triangle.count
    tree = Branches(np.zeros((count - 1, 2), np.int64), np.zeros(2 * count - 1))
    if count > 1:
        for _ in tracked(_join(triangle, tree), count - 2, label * (count > _QUICK)):
            pass
    return _with_copies(tree, triangle.owners)
