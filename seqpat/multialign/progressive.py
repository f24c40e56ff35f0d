"""Join members along a guide tree, with their places on a scaffold as hints and as a band."""

from dataclasses import dataclass, field

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array
from seqpat.core.arrays import frozen, offsets_of
from seqpat.multialign._posteriors import LANES
from seqpat.multialign._progressive import Rules, grow, merge
from seqpat.multialign.groups import pin_consistently
from seqpat.multialign.guide import guide_tree
from seqpat.multialign.scaffolds import Placement

_SHIFT, _OPENING, _EXTENSION, _AT_ENDS = 0.2, 4.5, 0.1, 0.5
"""In nats: what each pair gains beyond its odds, and what a gap costs; at an end, this share."""
_HINT, _FIRM_HINT = 1.5, 8.0
"""What a shared column of a profile adds to a pair, and one of a consistent alignment."""
_TASKS, _MOST_TASK_LETTERS = 16, 300_000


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
    groups: dict[int, Array] = field(default_factory=dict)
    """Of nodes that wait for their join."""
    moves: dict[int, Array] = field(default_factory=dict)
    """For each branch and each node above, where its columns lie among its parent's."""

    def __post_init__(self) -> None:
        family = self.placement.family
        self.count, self.sizes = len(family), [1] * len(family)
        for left, right in self.joins:
            self.sizes.append(self.sizes[left] + self.sizes[right])
        self.columns = np.empty(len(family.codes), np.int32)
        """Of each letter, in its branch."""
        self.branches = np.empty(self.count, np.int64)
        """Of each member."""

    def _steps(self, top: int) -> Array:
        """The larger side comes first, so that few groups wait at a time."""
        steps, nodes = [], [top]
        while nodes:
            if (node := nodes.pop()) >= self.count:
                nodes += sorted(self.joins[node - self.count], key=lambda k: -self.sizes[k])
            steps.append(node if node < self.count else -1)
        return np.array(steps[::-1])

    def _grow(self, tops: list[int]) -> None:
        family, places = self.placement.family, self.placement.places
        for top in tops:
            steps = self._steps(top)
            self.branches[steps[steps >= 0]] = top
            self.groups[top] = grow(
                steps, family.codes, family.spans, places, self.rules, self.columns
            )

    def _join(self, node: int) -> None:
        a, b = self.joins[node - self.count]
        sides, ratio = (self.groups.pop(a), self.groups.pop(b)), self.sizes[b] / self.sizes[a]
        self.groups[node], self.moves[a], self.moves[b] = merge(*sides, ratio, self.rules)

    def build(self, tops: list[int]) -> list[Array]:
        """Small branches are shared out whole, and then the joins above them, level by level."""
        family, trunk, small = self.placement.family, [], []
        most = max(min(self.count / _TASKS, _MOST_TASK_LETTERS / family.lengths.mean()), 1)
        nodes, is_begun = tops.copy(), bool(self.groups)
        while nodes:
            if (node := nodes.pop()) in self.groups:
                continue
            if is_begun or self.sizes[node] > most:
                trunk.append(node)
                nodes += self.joins[node - self.count]
            else:
                small.append(node)
        tasks = [small[part] for part in split_by_cost([self.sizes[k] for k in small], most)]
        list(run_tasks(_Joining._grow, self, tasks, threads=family.threads, label="joining"))
        levels, waves = dict[int, int](), dict[int, list[int]]()
        for node in reversed(trunk):
            levels[node] = 1 + max(levels.get(k, 0) for k in self.joins[node - self.count])
            waves.setdefault(levels[node], []).append(node)
        for wave in waves.values():
            list(run_tasks(_Joining._join, self, wave, threads=family.threads))
        return [self.groups[node] for node in tops]

    def final_columns(self, root: int) -> Array:
        moves = self.moves
        moves[root] = np.arange(len(self.groups[root]), dtype=np.int32)
        for node in range(root, self.count - 1, -1):
            if self.joins[node - self.count][0] in moves:
                own = moves.pop(node)
                for child in self.joins[node - self.count]:
                    moves[child] = own.take(moves[child])
        firsts = np.zeros(root + 1, np.int64)
        firsts[list(moves)] = offsets_of(list(map(len, moves.values())))[:-1]
        places = firsts[self.branches].repeat(self.placement.family.lengths)
        return np.concatenate(list(moves.values())).take(np.add(places, self.columns, out=places))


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
    (group,) = joining.build([root])
    return joining.final_columns(root), group
