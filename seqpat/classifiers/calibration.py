"""Turn evidence into probabilities that hold, by what it did on held-out training records.

The chance of a class is a product of three: that it is the right one among the candidates (a
softmax of the weighted evidence); that the right one is a candidate at all (a logistic curve,
which records that are alone in their class teach); and a factor that falls from 1 to 0 once a
query fits worse than held-out records do.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.classifiers.learner import INNER_FOLDS, Evidence, Learner
from seqpat.classifiers.training_data import fragments, needs_cutting, pieces
from seqpat.core import Array, SequenceSet
from seqpat.io import Records

_FEWEST_TRIALS, _ENOUGH_FOR_MORE_TERMS = 5, 50  # to fit one weight, and to fit several
_GALLERY = 5  # if under one trial in so many has a mate, only strangers can set the limit
_USUAL_FIT = 0.99  # the quantile of the trials' strangeness at which confidence starts to fall
_LEAST_SPREAD, _MOST_SPREAD = 0.02, 0.15  # of strangeness, as few trials estimate it poorly
_SHORT_QUERY = 0.05  # the quantile of training lengths below which a query is a fragment
_MOST_HELD, _FEWEST_HELD = 1 << 23, 50  # symbols in one calibration's trials; and records
_USUAL_WEIGHT, _LEAST_WEIGHT = 2, 1e-3  # of the first evidence, in its spreads: it always counts
_LONE_STIFFNESS, _FIRST_STIFFNESS, _OTHER_STIFFNESS = 1e-4, 0.01, 0.1
"""Of the prior: the first kind of evidence is nearly free, and the others must earn a weight."""
_NEWTON_STEPS, _CONVERGED = 100, 1e-8  # a guard: the loss is convex, and a few steps suffice
_TINY = 1e-12  # below it a change is rounding


def softmax(scores: Array, valid: Array) -> Array:
    """Rows that sum to 1 over what is valid, or to 0 if nothing is, where SciPy's gives NaN."""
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
    for _ in range(_NEWTON_STEPS):
        means = np.einsum("qc,qct->qt", chances, terms)
        slope = (chances - wanted).ravel() @ flat + stiffness * (weights - centre)
        curve = (flat.T * chances.ravel()) @ flat - means.T @ means + np.diag(stiffness)
        step = np.linalg.solve(curve, slope)
        if slope @ step < _CONVERGED:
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
        own = _LONE_STIFFNESS if kept.sum() == 1 else _FIRST_STIFFNESS
        prior = first * leading[kept], np.where(leading[kept], own, _OTHER_STIFFNESS)
        weights[kept] = _newton((terms / spreads)[..., kept], valid, wanted, *prior)
        if not (wrong := ~leading & (weights < 0)).any():
            break
        weights[wrong], kept = 0, kept & ~wrong
    weights[0] = weights[0] if signed else max(weights[0], _LEAST_WEIGHT)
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
        if _GALLERY * mated.sum() < len(mated):  # as in a gallery of one record for each person
            usual = float(np.median(trials.strangeness[~mated]))
            bounds = _LEAST_SPREAD * usual, _MOST_SPREAD * usual
            spread = float(np.clip(trials.strangeness[~mated].std(), *bounds))
            # Confidence is down to 1/e two spreads short of the usual stranger.
            return replace(found, limit=usual - 4 * spread, fall=2 * spread + _TINY)
        usual, limit = np.quantile(trials.strangeness[mated], [0.5, _USUAL_FIT]).tolist()
        # The fewer the trials, the less sure the limit, and the slower the fall.
        fall = max(limit - usual, _LEAST_SPREAD * limit) * (0.5 + 10 / mated.sum())
        found = replace(found, limit=limit, fall=fall + _TINY)
        right = trials.classes == truth[:, None]
        if (hits := right.any(axis=1)).sum() < _FEWEST_TRIALS:
            return found
        if (trials.classes[hits] >= 0).sum() > hits.sum():
            used, tried = None if hits.sum() >= _ENOUGH_FOR_MORE_TERMS else 1, trials.rows(hits)
            weights = _fit(tried.terms[..., :used], tried.classes >= 0, right[hits], _USUAL_WEIGHT)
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
        closeness = -np.log(strange + 0.05 * self.limit + _TINY)  # finite for a perfect fit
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


class _Trials(NamedTuple):
    calibration: Calibration
    right: Array
    """For each held-out record whose class stayed in training."""


class CalibratedLearner:
    """A learner with its calibrations: one for whole records, and one for each halving of them.

    Each is made when first needed, and depends on the training data alone.
    """

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._trials: dict[int, _Trials] = {}

    @cached_property
    def _stand_in(self) -> Learner:
        """The learner whose records are held out."""
        learner = self.learner
        if not (learner.by_composition and needs_cutting(learner.records, learner.classes)):
            return learner
        cut, classes = pieces(learner.records, INNER_FOLDS), learner.classes.repeat(INNER_FOLDS)
        return type(learner)(cut, classes, learner.settings)

    def halvings(self, queries: Records) -> Array:
        """How much shorter than the training records each query is, if it is shorter than most."""
        if not isinstance(queries, SequenceSet):
            return np.zeros(len(queries), int)
        short, usual = np.quantile(self._stand_in.records.lengths, [_SHORT_QUERY, 0.5])
        steps = np.log2(max(usual, 1) / queries.lengths.clip(1)).round().astype(int)
        return np.where(
            (queries.lengths < short) & (queries.lengths > 0) & ~queries.circular, steps, 0
        )

    def _held_out(self, halvings: int) -> tuple[Array, Records]:
        learner, seed = self._stand_in, self.learner.settings.seed
        records, order = learner.records, np.random.default_rng(seed).permutation
        if not isinstance(records, SequenceSet):
            rows = np.sort(order(len(records))[: learner.trials])
            return rows, records.select(rows)
        length = max(1, round(np.median(records.lengths) / 2**halvings))
        affordable = max(_FEWEST_HELD, _MOST_HELD // length)
        count = min(learner.trials, len(records) << halvings, affordable)
        rows = np.sort(np.resize(order(len(records)), count))
        return rows, fragments(records, rows, length, seed) if halvings else records.select(rows)

    def _run_trials(self, halvings: int) -> _Trials:
        learner = self._stand_in
        rows, queries = self._held_out(halvings)
        if not learner.groups.any():  # all the same record
            return _Trials(Calibration(np.array([learner.weight])), np.empty(0, bool))
        kinds = np.unique(learner.classes * len(learner.groups) + learner.groups)
        truth = learner.classes[rows]
        mated = np.bincount(kinds // len(learner.groups))[truth] > 1
        trials = learner.held_out(rows, queries)
        calibration = Calibration.of(trials, truth, mated, learner.weight)
        best = trials.classes[np.arange(len(rows)), calibration.among(trials).argmax(axis=1)]
        return _Trials(calibration, (best == truth)[mated])

    def trials(self, halvings: int = 0) -> _Trials:
        if halvings not in self._trials:
            self._trials[halvings] = self._run_trials(halvings)
        return self._trials[halvings]

    @property
    def calibrated(self) -> bool:
        return all(calibration.fitted for calibration, _ in self._trials.values())

    @property
    def accuracy(self) -> float:
        right = self.trials().right
        return float(right.mean()) if len(right) else 0.0
