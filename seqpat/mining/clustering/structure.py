"""How well a division fits: its silhouettes, and whether there are any gaps for it to find."""

import numpy as np

from seqpat.core import Array
from seqpat.stats.components import principal_components

_EXACT, _REFERENCES = 20_000, 1000
"""Past so many rows, distances are taken to about so many of them, or the cost would be square."""
_FEWEST_REFERENCES = 20  # of any cluster, however small its share
_WORKING_MEGABYTES = 32  # of distances at a time
_TIGHT_ON_A_LINE, _TIGHT = 0.7, 0.55  # silhouettes that the pieces of one cloud seldom all reach
_LONE = 0.25  # of the groups; with more of one record, the rest are tight by chance
_WIDTH = 1 / 5  # of the way between two centres: over so much, a density is taken
_FEWEST_LEVELS = 4  # a column with fewer values names kinds, and one with more is a scale


def silhouettes(space: Array, groups: Array, sizes: Array, *, precomputed: bool) -> Array:
    """For each record, from -1 to 1: how much nearer it is to its cluster than to the next.

    A record counts as `sizes` copies of itself.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    if not groups.any():
        return np.zeros(len(groups))
    chosen = np.arange(len(groups))
    if not precomputed and len(groups) > _EXACT:
        counts, order = np.bincount(groups), np.argsort(groups, kind="stable")
        steps = (counts // _FEWEST_REFERENCES).clip(1, len(groups) // _REFERENCES)
        chosen = order[np.arange(len(order)) % steps[groups[order]] == 0]
    totals, weights = np.bincount(groups, sizes), np.zeros((len(chosen), groups.max() + 1))
    weights[np.arange(len(chosen)), groups[chosen]] = sizes[chosen]
    means = _mean_distances(space, chosen, weights / weights.sum(axis=0), precomputed)
    own, others = (np.arange(len(groups)), groups), totals[groups] - 1
    inside, means[own] = means[own] * totals[groups] / others.clip(1), np.inf
    outside = means.min(axis=1)
    return np.asarray((others > 0) * (outside - inside) / np.maximum(inside, outside).clip(1e-300))


def _mean_distances(space: Array, chosen: Array, shares: Array, precomputed: bool) -> Array:
    if precomputed:
        return np.asarray(space @ shares)
    from sklearn.metrics import pairwise_distances_chunked

    parts = pairwise_distances_chunked(
        space, space[chosen], reduce_func=lambda d, _: d @ shares, working_memory=_WORKING_MEGABYTES
    )
    return np.concatenate(list(parts))


def _valleys(points: Array, groups: Array, sizes: Array) -> float:
    """How much thinner the points lie between each centre and its nearest than at the thinner of
    the two, in errors of counting. In a single cloud of any shape it is about 0, or less."""
    kinds = range(groups.max() + 1)
    centres = np.array([np.average(points[groups == k], 0, sizes[groups == k]) for k in kinds])
    nearest = np.linalg.norm(centres - centres[:, None], axis=2).argsort(axis=1)[:, 1]
    depth = total = 0.0
    for a, b in {(min(pair), max(pair)) for pair in enumerate(nearest.tolist())}:
        axis, both = centres[b] - centres[a], np.isin(groups, (a, b))
        along = (points[both] - centres[a]) @ axis / (axis @ axis or 1)
        first, middle, last = np.exp(-(((along - [[0], [0.5], [1]]) / _WIDTH) ** 2)) @ sizes[both]
        depth += min(first, last) - middle - 1  # centres seek out points, which is worth about one
        total += min(first, last) + middle
    return float(depth / max(total, 1) ** 0.5)


def leading_components(rows: Array, count: int, seed: int) -> Array:
    """Where `are_apart` looks. Values are spread over their steps, which are no gaps."""
    if isinstance(rows, np.ndarray):
        gaps = np.diff(np.sort(rows, axis=0), axis=0)
        steps = np.where(gaps > 0, gaps, np.inf).min(axis=0)
        steps[(gaps > 0).sum(axis=0) + 1 < _FEWEST_LEVELS] = 0
        rows = rows + steps * np.random.default_rng(seed).random(rows.shape)
    return principal_components(rows, min(count, rows.shape[1]), seed).project(rows)


def are_apart(components: Array, groups: Array, sizes: Array, errors: float) -> bool:
    """Whether the groups are more than cuts through one cloud, which in few dimensions have a
    fair silhouette too: all are tight, or the valleys between them are so many `errors` deep."""
    groups = np.unique(groups, return_inverse=True)[1]
    points, totals = components[:, : groups.max() + 1], np.bincount(groups, sizes)
    if _valleys(points, groups, sizes) >= errors:
        return True
    sums = np.bincount(groups, sizes * silhouettes(points, groups, sizes, precomputed=False))
    widths = (sums / totals)[totals > 1]  # that of a lone record is 0 by definition
    tight = _TIGHT if points.shape[1] > 1 else _TIGHT_ON_A_LINE
    return len(widths) >= (1 - _LONE) * len(totals) and widths.min() >= tight
