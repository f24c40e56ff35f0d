"""Turn evidence into probabilities that hold, by what it did on held-out training records.

The chance of a class is a product of three: that it is the right one among the candidates (a
softmax of the weighted evidence); that the right one is a candidate at all (a logistic curve,
which records that are alone in their class teach); and a factor that falls from 1 to 0 once a
query fits worse than held-out records do.
"""

from dataclasses import dataclass, replace

import numpy as np

from seqpat.classifiers.learner import Evidence
from seqpat.core import Array

FEWEST_TRIALS = 5
_ENOUGH_FOR_MORE_TERMS = 50
_TINY = 1e-12


def softmax(scores: Array, valid: Array) -> Array:
    """Rows that sum to 1 over what is valid, or to 0 if nothing is."""
    scores = np.where(valid, scores, -np.inf)
    powers = np.exp(scores - np.maximum(scores.max(axis=1, keepdims=True), -1e300))
    return np.asarray(powers / np.maximum(powers.sum(axis=1, keepdims=True), 1))


def _newton(terms: Array, valid: Array, wanted: Array, centre: Array, stiffness: Array) -> Array:
    """The weights of least cross-entropy under a Gaussian prior."""

    def loss(weights: Array) -> tuple[float, Array]:
        scores = np.where(valid, terms @ weights, -1e300)
        scores -= scores.max(axis=1, keepdims=True)
        sums = (powers := np.exp(scores)).sum(axis=1)
        value = np.log(sums).sum() - (wanted * scores).sum()
        return value + stiffness @ (weights - centre) ** 2 / 2, powers / sums[:, None]

    weights, flat = centre, terms.reshape(-1, len(centre))
    value, chances = loss(weights)
    for _ in range(100):
        means = np.einsum("qc,qct->qt", chances, terms)
        slope = (chances - wanted).ravel() @ flat + stiffness * (weights - centre)
        curve = (flat.T * chances.ravel()) @ flat - means.T @ means + np.diag(stiffness)
        step = np.linalg.solve(curve, slope)
        if slope @ step < 1e-8:
            break
        while (trial := loss(weights - step))[0] > value and slope @ step > _TINY:
            step /= 2
        weights, (value, chances) = weights - step, trial
    return weights


def _fit(terms: Array, valid: Array, right: Array, first: float, signed: bool = False) -> Array:
    """Weights, of which none is negative unless it is the first and that is `signed`.

    The prior expects `first` of the first, in units of its spread, and nothing of the others.
    One trial's worth of doubt is spread over all, so that no run of successes gives certainty.
    """
    wanted = (right * len(right) + valid / valid.sum(axis=1, keepdims=True)) / (len(right) + 1)
    terms = (terms - terms[right][:, None]) * valid[..., None]
    spreads = np.abs(terms).sum(axis=(0, 1)) / valid.sum() + _TINY
    leading = np.arange(len(spreads)) == 0
    weights, kept = np.zeros(len(spreads)), np.ones(len(spreads), bool)
    while True:
        prior = (
            first * leading[kept],
            np.where(leading, 1e-4 if kept.sum() == 1 else 0.01, 0.1)[kept],
        )
        weights[kept] = _newton((terms / spreads)[..., kept], valid, wanted, *prior)
        if not (wrong := ~leading & (weights < 0)).any():
            break
        weights[wrong], kept = 0, kept & ~wrong
    weights[0] = weights[0] if signed else max(weights[0], 1e-3)
    return np.asarray(weights / spreads)


@dataclass(frozen=True)
class Calibration:
    weights: Array
    """Of the first kinds of evidence; the rest are not used."""
    limit: float = np.inf
    """The strangeness past which confidence falls, ..."""
    fall: float = 1.0
    """... and how much more it takes to fall to 1/e."""
    known: Array | None = None
    """The logistic curve's weights for `_signs`."""
    fitted: bool = False

    @classmethod
    def of(cls, trials: Evidence, truth: Array, mated: Array, weight: float) -> "Calibration":
        """`mated` marks the trials whose class stayed in training; `weight` is the learner's."""
        judged = np.isfinite(trials.strangeness) & (trials.classes >= 0).any(axis=1)
        trials, truth, mated = trials.rows(judged), truth[judged], mated[judged]
        found = cls(np.array([weight]))
        if not len(truth):
            return found
        if 5 * mated.sum() < len(mated):  # as in a gallery of one record for each person
            usual = float(np.median(trials.strangeness[~mated]))
            spread = float(np.clip(trials.strangeness[~mated].std(), 0.02 * usual, 0.15 * usual))
            return replace(found, limit=usual - 4 * spread, fall=2 * spread + _TINY)
        usual, limit = np.quantile(trials.strangeness[mated], [0.5, 0.99]).tolist()
        fall = max(limit - usual, 0.02 * limit) * (0.5 + 10 / mated.sum())
        found = replace(found, limit=limit, fall=fall + _TINY)
        right = trials.classes == truth[:, None]
        if (hits := right.any(axis=1)).sum() < FEWEST_TRIALS:
            return found
        if (trials.classes[hits] >= 0).sum() > hits.sum():
            used, tried = None if hits.sum() >= _ENOUGH_FOR_MORE_TERMS else 1, trials.rows(hits)
            weights = _fit(tried.terms[..., :used], tried.classes >= 0, right[hits], 2)
            found = replace(found, weights=weights)
        if not hits.all():
            signs = found._signs(trials, found.among(trials))
            options, sides = np.stack([signs, 0 * signs], axis=1), np.column_stack([hits, ~hits])
            found = replace(found, known=_fit(options, np.ones_like(sides), sides, 0, signed=True))
        return replace(found, fitted=True)

    def among(self, evidence: Evidence, shift: Array | float = 0) -> Array:
        """The chance of each candidate, if one of them is right. `shift` is in log odds."""
        scores = evidence.terms[..., : len(self.weights)] @ self.weights
        return softmax(scores + shift, evidence.classes >= 0)

    def _signs(self, evidence: Evidence, among: Array) -> Array:
        """What says that the right class is a candidate: a close fit, and a clear winner."""
        strange = np.nan_to_num(evidence.strangeness, posinf=0).clip(0)
        closeness = -np.log(strange + 0.05 * self.limit + _TINY)
        return np.column_stack([np.ones(len(among)), -strange, closeness, among.max(axis=1)])

    def familiarity(self, evidence: Evidence) -> Array:
        """The chance that one of the candidates is right."""
        judged = np.isfinite(evidence.strangeness)
        excess = (np.where(judged, evidence.strangeness, 0) - self.limit).clip(0) / self.fall
        chance = np.exp(-(excess.clip(max=30) ** 2)) * judged
        if self.known is not None:
            odds = self._signs(evidence, self.among(evidence)) @ self.known
            chance /= 1 + np.exp(-odds.clip(-700))
        return np.asarray(chance)
