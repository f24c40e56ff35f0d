"""Where the level or the spread of a series changes for good.

Differences between neighbouring windows suggest cuts. Each is then tried between the cuts beside
it, against the best account without a step: a line, and noise that remembers its past. The
weakest goes, until all that are left pass. So a ramp or a random walk is not cut into stairs.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from seqpat.core import Array
from seqpat.stats.series.smoothing import despiked, spread, window_sums

_SHORTEST = 5  # a briefer change is a spike
_MEMORIES = (1, 2, 4, 12, 32, 96)  # the noise may follow the means of so many values before it
_MOST_POINTS = 1500  # in one test; longer segments are averaged in blocks
_BRIEF = 4  # a longer memory is a drift
_OVER_A_DRIFT = 9  # nats by which a step must beat a slope or a drift, which partly mimic it
_SUGGESTIVE = 0.7  # of the bar, in spreads


def best_split(values: Array, shortest: int = 1) -> tuple[float, int]:
    """How much the best cut takes off the sum of squares, and where it is."""
    sizes = np.arange(shortest, len(values) - shortest + 1)
    if not len(sizes):
        return -1.0, 0
    sums = (values - values.mean()).cumsum()[sizes - 1]
    gains = sums**2 * len(values) / (sizes * (len(values) - sizes))
    return float(gains.max()), int(sizes[gains.argmax()])


def _suggested(values: Array, spreads: float, shortest: int) -> Iterator[int]:
    length, width, noise = len(values), shortest, 0.0
    while 2 * width <= length:
        sums = window_sums(values, width)
        contrasts = np.abs(sums[width:] - sums[:-width]) / math.sqrt(width)
        # Wide windows are few, and most of them may hold a step.
        if not noise or 64 * width <= length:
            noise = spread(contrasts[:: 1 + width // 4])
        blocks = np.pad(contrasts, (0, -len(contrasts) % width)).reshape(-1, width)
        tops = np.pad(blocks.max(axis=1), 1)
        is_peak = (tops[1:-1] > np.maximum(tops[:-2], spreads * noise)) & (tops[1:-1] >= tops[2:])
        for block in np.flatnonzero(is_peak).tolist():
            start = block * width + int(blocks[block].argmax())
            yield (
                start + best_split(values[start : start + 2 * width], max(width // 2, shortest))[1]
            )
        width *= 2
    if length >= 2 * shortest:
        yield best_split(values, shortest)[1]


def _in_blocks(values: Array, cut: int) -> tuple[Array, int]:
    """No more points than a test needs, with the cut between two of them."""
    shorter = min(cut, len(values) - cut)
    reach = max(8 * shorter, _MOST_POINTS // 2)
    values, cut = values[max(cut - reach, 0) : cut + reach], min(cut, reach)
    size = math.ceil(len(values) / _MOST_POINTS)
    values = values[cut % size :]
    return values[: len(values) // size * size].reshape(-1, size).mean(axis=1), cut // size


def _costs(values: Array, cut: int) -> Array:
    """In nats, of the best account with a steady level, with a drift, and with the step."""
    count, steps = len(values), np.arange(len(values))
    values = (values - values.mean()) / (values.std() or 1)
    columns = np.array([np.ones(count), steps / count - 0.5, steps >= cut, values])
    memories = [width for width in _MEMORIES if 3 * width <= count]
    sums = np.pad(columns.cumsum(axis=1), ((0, 0), (1, 0)))
    earlier = [(steps - width).clip(0) for width in memories]
    pasts = [(sums[:, :-1] - sums[:, k]) / (steps - k).clip(1) for k in earlier]
    # Every fit needs only the products of these columns and their pasts.
    stacked = np.array([columns, *pasts])[..., 1:].reshape(-1, count - 1)
    order = len(memories)
    products = (stacked @ stacked.T).reshape(order + 1, 4, order + 1, 4)
    noises = np.vstack([np.tri(order + 1, order, -1), np.eye(order)[2:]]) > 0
    terms = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]], bool).repeat(len(noises), axis=0)
    lags = np.tile(noises, (4, 1))
    filters = np.eye(1, order + 1).repeat(len(terms), axis=0)
    for _ in range(3):
        weights = _residual(np.einsum("mi,iajb,mj->mab", filters, products, filters), terms)
        moments = np.einsum("ma,iajb,mb->mij", weights, products, weights)
        filters = _residual(moments[:, ::-1, ::-1], lags[:, ::-1])[:, ::-1]
    squares = np.einsum("mi,mij,mj->m", filters, moments, filters).clip(1e-9 * count)
    costs = max(count - 6, 1) / 2 * np.log(squares) + 1.5 * (lags.sum(axis=1) + terms[:, 1])
    drifts = terms[:, 1] | lags[:, np.array(memories) > _BRIEF].any(axis=1)
    kinds = ~drifts & ~terms[:, 2], ~terms[:, 2], terms[:, 2]
    return np.array([costs[kind].min() for kind in kinds])


def _residual(products: Array, used: Array) -> Array:
    """For each model, the weights that take the `used` columns out of the last one."""
    size = used.shape[1]
    left = products[:, :-1, :-1] * used[:, :, None] * used[:, None, :] + 1e-8 * np.eye(size)
    fitted = np.linalg.solve(left, (products[:, :-1, -1] * used)[..., None])[..., 0]
    return np.column_stack([-fitted, np.ones(len(fitted))])


def _plain_evidence(values: Array, cut: int) -> float:
    """That which independent, normal values would give."""
    within = values[:cut].var() * cut + values[cut:].var() * (len(values) - cut)
    return len(values) / 2 * math.log(values.var() / max(within / len(values), 1e-300))


def _normal_scores(values: Array) -> Array:
    from scipy.special import ndtri

    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(ndtri((counts.cumsum() - counts / 2) / len(values))[kinds])


def evidence(values: Array, cut: int, bar: float = _OVER_A_DRIFT) -> float:
    """In nats, for a step here. It is below `bar` unless a drift would clearly not do as well."""
    if min(cut, len(values) - cut) < 2 or not np.ptp(values):
        return 0.0
    if (plain := _plain_evidence(values, cut)) < bar:
        return plain
    if plain < 10 * bar and (ranked := _plain_evidence(_normal_scores(values), cut)) < bar:
        return ranked  # a few values of a long tail made it
    level, drift, step = _costs(*_in_blocks(values, cut))
    return float(min(level - step, drift - step + bar - _OVER_A_DRIFT))


def bar_for(length: int, significance: float) -> float:
    """The evidence that chance gives to any of so many places only so seldom."""
    from scipy.special import chdtri

    return float(chdtri(1, significance / length)) / 2 + 2


def _pruned(values: Array, cuts: list[int], bar: float, shortest: int) -> list[int]:
    edges = [0, *cuts, len(values)]

    def tried(k: int) -> float:
        low, cut, high = edges[k - 1 : k + 2]
        if min(cut - low, high - cut) >= shortest:
            return evidence(values[low:high], cut - low, bar)
        around = values[max(cut - shortest, 0) : cut].mean() - values[cut : cut + shortest].mean()
        return -1e6 + abs(float(around))  # of cuts that crowd each other, the sharpest stays

    def prune() -> None:
        gains = [math.inf, *map(tried, range(1, len(edges) - 1)), math.inf]
        while (weakest := min(gains)) < bar:
            k = gains.index(weakest)
            del edges[k], gains[k]
            for beside in {k - 1, k} - {0, len(edges) - 1}:
                gains[beside] = max(tried(beside), moved(beside))

    def moved(k: int) -> float:
        """Move a cut to where the means fit best, if the evidence is better there."""
        low, cut, high = edges[k - 1 : k + 2]
        gain, place = best_split(values[low:high], shortest)
        if gain < 0 or low + place == cut:
            return -math.inf
        if (better := evidence(values[low:high], place, bar)) > tried(k):
            edges[k] = low + place
        return better

    prune()
    for k in range(1, len(edges) - 1):
        moved(k)
    prune()
    return edges[1:-1]


def _cuts(values: Array, bar: float, shortest: int) -> list[int]:
    if len(values) < 2 * shortest or not np.ptp(values):
        return []
    values = (values - values.mean()) / values.std()
    suggested = _suggested(values, _SUGGESTIVE * math.sqrt(2 * bar), shortest)
    return _pruned(values, sorted(set(suggested)), bar, shortest)


def _roughness(values: Array) -> Array:
    """The size of each change, by a root that makes it about normal."""
    return np.asarray(np.sqrt(np.abs(np.diff(values, prepend=values[1]))))


def find_steps(
    values: Array, significance: float, shortest: int = 1, period: float = 0
) -> list[int]:
    """The places before which the mean changes, or within such a segment the spread.

    `period` is that of a cycle that was taken out, with which the noise may rise and fall.
    """
    shortest = max(shortest, _SHORTEST, round(period / 4))
    if len(values) < 2 * shortest:
        return []
    bar = bar_for(len(values), significance / 2)
    cuts = _cuts(despiked(values), bar, shortest)
    for low, high in pairwise([0, *cuts, len(values)]):
        roughness = despiked(_roughness(values[low:high]))
        cuts += [
            low + cut
            for cut in _cuts(roughness, bar, max(shortest, 4 * _SHORTEST, round(2 * period)))
        ]
    return sorted(cuts)


def step_evidence(values: Array, edges: list[int]) -> list[float]:
    """For each inner edge, the nats for a change there, in the mean or else in the spread."""
    if len(edges) < 3:
        return []
    kinds = despiked(values), _roughness(values)
    spans = zip(edges, edges[1:], edges[2:], strict=False)
    return [max(0, *(evidence(x[a:c], b - a) for x in kinds)) for a, b, c in spans]
