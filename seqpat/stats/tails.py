"""P-values from a reference sample: ranks, and past the largest a tail that may be heavy.

The tail is a generalised Pareto distribution, which the top of nearly any sample approaches
(Pickands 1975). A few hundred values say little about its shape, so no one shape is fitted:
chances are averaged over all shapes and scales, each by how well it explains the sample.
"""

from typing import NamedTuple

import numpy as np

from seqpat.core import Array
from seqpat.stats.p_values import LEAST_P_VALUE

_SHAPES = np.linspace(0.02, 1.2, 16)  # from nearly exponential to heavier than Cauchy's
_SCALES = np.geomspace(0.1, 5, 24)  # as multiples of the median excess
_MARGIN = 2  # on a chance past the sample: many skewed columns make a tail that is yet to show
_FITTED_SHARE, _MOST_FITTED = 3, 60  # the top third, up to so many: lower ones are no tail
_STRANGERS = 10  # one in so many may be, in a reference that is not clean
_FALSE_GAP = 0.003  # the chance of taking several ordinary values for a group of strangers
_DISCOUNT = 0.8  # a power of the group's size: without its top, a sample's tail seems too light
_TIE = 1e-9  # scores that are closer differ by rounding alone
_KNOTS = 200  # at which the tail is worked out; it is smooth between them


class _Tails(NamedTuple):
    """Pareto tails that begin at one value, as a column of shapes and one of scales."""

    start: float
    shapes: Array
    scales: Array

    @classmethod
    def under(cls, top: Array, heavy: bool) -> "_Tails":
        """All that might fit these values, which are in rising order."""
        typical = float(np.median(top[1:] - top[0]))
        shapes, scales = np.meshgrid(_SHAPES if heavy else _SHAPES[:1], typical * _SCALES)
        return cls(top[0], shapes.reshape(-1, 1), scales.reshape(-1, 1))

    def hazards(self, values: Array) -> Array:
        """By tail and value, minus the log of the chance of exceeding it."""
        return np.asarray(np.log1p(self.shapes * (values - self.start) / self.scales) / self.shapes)

    def log_weights(self, top: Array) -> Array:
        """By tail, and for each of these values: the log-likelihood of them up to that one."""
        densities = -(1 + self.shapes) * self.hazards(top) - np.log(self.scales)
        densities[:, 0] = 0
        return np.asarray(densities.cumsum(axis=1))


def _averaged(log_weights: Array, hazards: Array) -> Array:
    """Down each column, the log of the weighted mean of the chances."""
    total = np.logaddexp.reduce
    return np.asarray(total(log_weights - hazards) - total(log_weights))


def _fitted(count: int) -> int:
    return min(max(count // _FITTED_SHARE, 2), _MOST_FITTED) + 1


def _strangers(ranked: Array, copies: Array, heavy: bool) -> int:
    """How many lie above the lowest gap that is too wide for the tail below it; or else one.

    They would otherwise pass for a heavy tail, and hide each other.
    """
    most = len(ranked) // _STRANGERS + 1
    top = ranked[-most - _fitted(len(ranked)) :]
    tails, above = _Tails.under(top, heavy), np.arange(most, 0, -1)
    hazards = tails.hazards(top[-most - 1 :])
    weights = tails.log_weights(top)[:, -most - 1 : -1] - hazards[:, :-1]
    distinct = np.cumsum(~copies[::-1][:most])[::-1]  # copies lie beyond a gap by one chance
    chances = np.exp(_averaged(weights, distinct**_DISCOUNT * np.diff(hazards)))
    return int(above[chances * above * (above - 1) <= _FALSE_GAP].max(initial=1))


def tail_chances(
    scores: Array, reference: Array, *, clean: bool, finest: float, heavy: bool = True
) -> Array:
    """How likely an ordinary record is to score as high, by a reference of at least five.

    It is the share of the reference that does. Past the highest ordinary one, that is multiplied
    by the chance that a score which gets so far goes so much farther. A reference that is not
    `clean` holds the scores themselves, strangers too. The tail's scale is at least `finest`, as
    ties do not make it exact. Unless it may be `heavy`, it is exponential.
    """
    ranked, count = np.sort(reference), len(reference)
    chances = (count - ranked.searchsorted(scores - _TIE) + clean).clip(1) / (count + clean)
    lifts = max(finest, _TIE) * np.cumsum(1 / np.arange(count, 0, -1))  # an exponential sample
    if not clean:
        count -= _strangers(ranked + lifts, np.diff(ranked, append=np.inf) < _TIE, heavy)
    beyond = np.flatnonzero(scores > ranked[count - 1] + _TIE)
    if len(beyond):
        top = (ranked + lifts)[count - _fitted(count) : count]
        tails, excess = _Tails.under(top, heavy), scores[beyond] - ranked[count - 1]
        knots = np.geomspace(excess.min(), excess.max(), _KNOTS)
        reached = tails.hazards(top[-1:])
        # Of what is set aside, one may well be ordinary, and it got this far.
        weights = tails.log_weights(top)[:, -1:] - (0 if clean else reached)
        times = 1 if clean or np.ptp(ranked[count:]) < _TIE else 2  # in a group, others did so too
        logs = _averaged(weights, times * (tails.hazards(top[-1] + knots) - reached))
        farther = np.exp(np.interp(np.log(excess), np.log(knots), logs))
        chances[beyond] *= (_MARGIN * farther).clip(max=1)
    return np.asarray(chances.clip(LEAST_P_VALUE, 1))
