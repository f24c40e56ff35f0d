"""Fit a learner, try it on held-out training records, and keep the best of several."""

import math
from functools import cached_property

import numpy as np

from seqpat.classifiers.calibration import Calibration
from seqpat.classifiers.choice import in_pieces, plans
from seqpat.classifiers.learner import INNER_FOLDS, Evidence, Learner
from seqpat.classifiers.records import Records, fragments, pieces
from seqpat.classifiers.settings import Settings
from seqpat.core import Array, SequenceSet

_GOOD_ENOUGH = 0.995
_MOST_HELD = 1 << 23  # symbols in the trials of one calibration


class Trained:
    """A learner with its calibrations: one for whole records, and one for each halving of them.

    Each is made when first needed, and depends on the training data alone.
    """

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._rehearsals: dict[int, tuple[Calibration, Array]] = {}

    @cached_property
    def _stand_in(self) -> Learner:
        """The learner whose records are held out."""
        learner = self.learner
        if not (learner.by_composition and in_pieces(learner.records, learner.classes)):
            return learner
        cut, classes = pieces(learner.records, INNER_FOLDS), learner.classes.repeat(INNER_FOLDS)
        return type(learner)(cut, classes, learner.settings)

    def halvings(self, queries: Records) -> Array:
        """How much shorter than the training records each query is, if it is shorter than most."""
        if not isinstance(queries, SequenceSet) or queries.circular.any():
            return np.zeros(len(queries), int)
        short, usual = np.quantile(self._stand_in.records.lengths, [0.05, 0.5])
        steps = np.log2(max(usual, 1) / queries.lengths.clip(1)).round().astype(int)
        return np.where((queries.lengths < short) & (queries.lengths > 0), steps, 0)

    def _trials(self, halvings: int) -> tuple[Array, Records]:
        learner, seed = self._stand_in, self.learner.settings.seed
        records, order = learner.records, np.random.default_rng(seed).permutation
        if not isinstance(records, SequenceSet):
            rows = np.sort(order(len(records))[: learner.trials])
            return rows, records.select(rows)
        length = max(1, round(np.median(records.lengths) / 2**halvings))
        count = min(learner.trials, len(records) << halvings, max(50, _MOST_HELD // length))
        rows = np.sort(np.resize(order(len(records)), count))
        return rows, fragments(records, rows, length, seed) if halvings else records.select(rows)

    def _rehearse(self, halvings: int) -> tuple[Calibration, Array]:
        """A calibration, and whether each trial whose class stayed in training came out right."""
        learner = self._stand_in
        rows, queries = self._trials(halvings)
        if not learner.groups.any():  # all the same record
            return Calibration(np.array([learner.weight])), np.empty(0, bool)
        kinds = np.unique(learner.classes * len(learner.groups) + learner.groups)
        truth = learner.classes[rows]
        mated = np.bincount(kinds // len(learner.groups))[truth] > 1
        trials = learner.held_out(rows, queries)
        calibration = Calibration.of(trials, truth, mated, learner.weight)
        return calibration, (_best(trials, calibration) == truth)[mated]

    def rehearsal(self, halvings: int = 0) -> tuple[Calibration, Array]:
        if halvings not in self._rehearsals:
            self._rehearsals[halvings] = self._rehearse(halvings)
        return self._rehearsals[halvings]

    @property
    def calibrated(self) -> bool:
        return all(calibration.fitted for calibration, _ in self._rehearsals.values())

    @property
    def accuracy(self) -> float:
        right = self.rehearsal()[1]
        return float(right.mean()) if len(right) else 0.0


def _best(evidence: Evidence, calibration: Calibration) -> Array:
    ranks = calibration.among(evidence).argmax(axis=1)
    return np.asarray(evidence.classes[np.arange(len(ranks)), ranks])


def _beats(rival: Trained, leader: Trained) -> bool:
    """By more than a standard error, so that noise seldom unseats the likelier choice."""
    count = max(len(leader.rehearsal()[1]), 1)
    error = math.sqrt(leader.accuracy * (1 - leader.accuracy) / count)
    return rival.accuracy > leader.accuracy + error


def train(records: Records, classes: Array, settings: Settings) -> Trained:
    (kind, first), *rivals = plans(records, classes, settings)
    leader = Trained(kind(records, classes, first))
    if leader.learner.by_composition and settings.method is None and in_pieces(records, classes):
        # Whole records cannot be held out for the neighbours, so composition has to convince.
        if leader.accuracy < 0.9:
            kind, last = rivals[-1]
            return Trained(kind(records, classes, last))
        rivals = rivals[:-1]
    for kind, chosen in rivals:
        if leader.accuracy < _GOOD_ENOUGH:
            rival = Trained(kind(records, classes, chosen))
            leader = rival if _beats(rival, leader) else leader
    return leader
