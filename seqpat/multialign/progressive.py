"""Join members along a guide tree, with their places on a scaffold as hints and as a band."""

from dataclasses import dataclass, field

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.compute.progress import tracked
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.multialign._posteriors import LANES
from seqpat.multialign._progressive import Rules, leaf, merge
from seqpat.multialign.groups import pin_consistently
from seqpat.multialign.guide import guide_tree
from seqpat.multialign.scaffolds import Placement

_SHIFT, _OPENING, _EXTENSION, _AT_ENDS = 0.2, 4.5, 0.1, 0.5
"""In nats: what each pair gains beyond its odds, and what a gap costs; at an end, this share."""
_HINT, _FIRM_HINT = 1.5, 8.0
"""What a shared column of a profile adds to a pair, and one of a consistent alignment."""
_TASKS, _MOST_TASK_LETTERS = 32, 300_000


def rules_for(placement: Placement) -> Rules:
    odds = placement.family.evolution.odds
    scores = np.pad(np.log(odds) + _SHIFT, ((0, 0), (0, -len(odds) % LANES))).astype(np.float32)
    return Rules(
        frozen(scores),
        _OPENING,
        _EXTENSION,
        _AT_ENDS,
        _HINT,
        placement.margin,
        placement.rows.shape[1],
    )


@dataclass(eq=False)
class _Joining:
    placement: Placement
    joins: list[list[int]]
    rules: Rules
    sizes: list[int] = field(default_factory=list)
    """The members under each node."""
    groups: dict[int, Array] = field(default_factory=dict)
    """Of nodes that wait for their join."""
    columns: dict[int, Array] = field(default_factory=dict)
    """For each node, where its columns lie among its parent's."""

    def __post_init__(self) -> None:
        self.count = len(self.placement.family)
        self.sizes += [1] * self.count
        for left, right in self.joins:
            self.sizes.append(self.sizes[left] + self.sizes[right])

    def _leaf(self, member: int) -> Array:
        family, (ranges, windows) = self.placement.family, self.placement.places
        own = slice(*family.offsets[member : member + 2].tolist())
        return leaf(family.codes[own], ranges[own], windows[own], self.rules)

    def _join(self, node: int) -> Array:
        """Each side weighs the root of its size, since the members of a large one are alike."""
        a, b = self.joins[node - self.count]
        share = 1 / (1 + (self.sizes[b] / self.sizes[a]) ** 0.5)
        sides = self.groups.pop(a), self.groups.pop(b)
        group, self.columns[a], self.columns[b] = merge(*sides, share, self.rules)
        return group

    def _build(self, tops: list[int]) -> None:
        """Depth first and the larger side first, so that few groups wait at a time."""
        stack = tops.copy()
        while stack:
            if (node := stack.pop()) < 0:
                self.groups[~node] = self._join(~node)
            elif node not in self.groups and node < self.count:
                self.groups[node] = self._leaf(node)
            elif node not in self.groups:
                stack += ~node, *sorted(self.joins[node - self.count], key=self.sizes.__getitem__)

    def build(self, tops: list[int]) -> list[Array]:
        """Small branches are shared out, and the trunk above them is left for last."""
        family, trunk, branches = self.placement.family, [], tops.copy()
        most = min(self.count / _TASKS, _MOST_TASK_LETTERS / family.lengths.mean())
        small = []
        while branches:
            if (node := branches.pop()) in self.groups or node < self.count:
                continue
            if self.sizes[node] <= most:
                small.append(node)
            else:
                trunk.append(node)
                branches += self.joins[node - self.count]
        tasks = [small[part] for part in split_by_cost([self.sizes[k] for k in small], most)]
        list(run_tasks(_Joining._build, self, tasks, threads=family.threads, label="joining"))
        for node in tracked([*trunk[::-1], *tops], len(trunk) + len(tops), "joining"):
            self._build([node])
        return [self.groups[node] for node in tops]


def align_progressively(placement: Placement, groups: int = 0) -> tuple[Array, Array]:
    """The column of each letter, and all the members as one group.

    The last so many groups are aligned as a small family, since the scaffold may not suit them all.
    """
    family, count = placement.family, len(placement.family)
    joins, root = guide_tree(count, placement.distances).tolist(), 2 * count - 2
    joining = _Joining(placement, joins, rules_for(placement))
    if (groups := min(groups, count)) > 1:
        tops = [node for pair in joins[1 - groups :] for node in pair if node <= root + 1 - groups]
        pin_consistently(joining.build(tops), family)
        joining.rules = joining.rules._replace(hint=_FIRM_HINT)
    (group,), columns = joining.build([root]), joining.columns

    columns[root] = np.arange(len(group), dtype=np.int32)
    for node in range(root, count - 1, -1):
        own = columns.pop(node)
        for child in joins[node - count]:
            columns[child] = own.take(columns[child])
    return np.concatenate([columns[member] for member in range(count)]), group
