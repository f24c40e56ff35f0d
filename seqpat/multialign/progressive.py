"""Join members along a guide tree, with their places on a scaffold as hints and as a band."""

from dataclasses import dataclass, field

import numpy as np

from seqpat.compute import run_tasks
from seqpat.compute.progress import tracked
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.multialign._posteriors import LANES
from seqpat.multialign._progressive import Rules, leaf, merge
from seqpat.multialign.evolution import T, Evolution
from seqpat.multialign.guide import guide_tree
from seqpat.multialign.scaffolds import Placement

_TASKS, _MOST_TASK_LETTERS = 32, 300_000


def rules_for(evolution: Evolution, scaffold: int, margin: float) -> Rules:
    scores = np.pad(evolution.scores + T["pshift"], ((0, 0), (0, -len(evolution.odds) % LANES)))
    costs = T["gap"], T["gext"], T["end"], T["hint"], margin
    return Rules(frozen(scores.astype(np.float32)), *map(float, costs), scaffold)


@dataclass(eq=False)
class _Joining:
    placement: Placement
    rules: Rules
    joins: list[list[int]]
    sizes: list[int]
    """The members under each node."""
    groups: dict[int, Array] = field(default_factory=dict)
    """Of nodes that wait for their join."""
    columns: dict[int, Array] = field(default_factory=dict)
    """For each node, where its columns lie among its parent's."""

    def build(self, top: int) -> None:
        """Depth first, so that few groups wait at a time."""
        family, places, groups = self.placement.family, self.placement.places, self.groups
        stack, count = [top], len(family)
        while stack:
            if (node := stack.pop()) in groups:
                continue
            if node >= count:
                stack += ~node, *sorted(self.joins[node - count], key=self.sizes.__getitem__)
            elif node >= 0:
                own = slice(*family.offsets[node : node + 2].tolist())
                groups[node] = leaf(family.codes[own], places.ranges[own], places.windows[own], self.rules)
            else:
                a, b = self.joins[~node - count]
                share = 1 / (1 + (self.sizes[b] / self.sizes[a]) ** T["bal"])
                groups[~node], self.columns[a], self.columns[b] = merge(groups.pop(a), groups.pop(b), share, self.rules)

    def build_all(self, tops: list[int]) -> None:
        for top in tops:
            self.build(top)


def align_progressively(placement: Placement, rules: Rules) -> tuple[Array, Array]:
    """The column of each letter, and all the members as one group."""
    family, count = placement.family, len(placement.family)
    joins, sizes = guide_tree(count, placement.distances).tolist(), [1] * count
    for left, right in joins:
        sizes.append(sizes[left] + sizes[right])
    joining, root = _Joining(placement, rules, joins, sizes), len(sizes) - 1
    most = max(min(count / _TASKS, _MOST_TASK_LETTERS / family.lengths.mean()), 2)
    large = [node for node in range(count, root + 1) if sizes[node] > most]
    tasks = [[own] for node in large for own in joins[node - count] if 1 < sizes[own] <= most]
    list(run_tasks(_Joining.build_all, joining, tasks, threads=family.threads, label="joining"))
    for node in tracked([*large, root], len(large) + 1, "joining"):
        joining.build(node)

    columns, group = joining.columns, joining.groups[root]
    columns[root] = np.arange(len(group), dtype=np.int32)
    for node in range(root, count - 1, -1):
        own = columns.pop(node)
        for child in joins[node - count]:
            columns[child] = own.take(columns[child])
    return np.concatenate([columns[member] for member in range(count)]), group
