"""k nearest neighbours: the evidence of what a search finds.

With a stated k they vote, and a tie goes to the class of the nearest. Otherwise a class has
several kinds of evidence, and calibration weighs them: how near its nearest member is, its votes
among few neighbours and among many, and its part in the blend of k-mers.
"""

from typing import Any

import numpy as np

from seqpat.classifiers.learner import Evidence, Learner
from seqpat.classifiers.neighbours import BLENDED, EuclideanSearch, Groups, Nearest, choose_search
from seqpat.core import Array

_BALLOTS = 3, 8, BLENDED  # votes are counted among few, some and all of the neighbours
_VOTE_WEIGHT, _DISTANCE_WEIGHT = 1.5, 20.0
"""Without calibration, the log odds of one vote, and of a distance that is e times smaller."""
_DISTANCE_FLOOR = 0.05  # of the farthest neighbour's, so that a distance of 0 has a logarithm


class Neighbours(Learner):
    def learn(self) -> None:
        self.search = search = choose_search(self.records, self.settings)
        self.positional, self.trials, k = search.positional, search.trials, self.settings.k
        self.label = f"{f'{k}-NN' if k else 'knn'} by {search.label}"
        self.count = max(k or 0, BLENDED)
        self.weight = _VOTE_WEIGHT if k and k > 1 else _DISTANCE_WEIGHT

    def nearest(self, queries: Any, *, vote_only: bool = False) -> Nearest:
        """With `vote_only`, the records past a stated k, which temper confidence, may be absent."""
        if vote_only and self.settings.k and isinstance(self.search, EuclideanSearch):
            return self.search.find(queries, self.settings.k)
        return self.search.find(queries, self.count)

    def evidence(self, queries: Any) -> Evidence:
        return self.weigh(self.nearest(queries))

    def held_out(self, rows: Array, queries: Any) -> Evidence:
        own = Groups(self.groups[rows], self.groups)
        return self.weigh(self.search.find(queries, self.count, own))

    def weigh(self, found: Nearest) -> Evidence:
        """Each class is a candidate at the rank of its nearest member."""
        valid, k = found.records >= 0, self.settings.k
        classes, (count, width) = np.where(valid, self.classes[found.records], -1), valid.shape
        cells = classes + (self.present[-1] + 2) * np.arange(count)[:, None]
        _, firsts, which = np.unique(cells.ravel(), return_index=True, return_inverse=True)
        leaders, ranks = firsts[which], np.arange(width)

        def tally(shares: Array) -> Array:
            return np.bincount(leaders, (shares * valid).ravel(), valid.size).reshape(valid.shape)

        distances = np.where(valid, found.distances.clip(0), 0)
        floor = _DISTANCE_FLOOR * distances.max(axis=1, keepdims=True)
        terms = [-np.log(distances + floor + 1e-300)]
        if k is None:
            terms += [-distances, *(tally(ranks < n) for n in _BALLOTS[:-1])]
            terms += [np.log1p(tally(ranks < _BALLOTS[-1]))]
            terms += [] if found.parts is None else [tally(found.parts)]
        elif k > 1:
            terms = [tally(ranks < k) - ranks / (2 * width)]
        leads = (leaders == np.arange(valid.size)).reshape(valid.shape)
        return Evidence(np.where(leads, classes, -1), np.stack(terms, -1), found.distances[:, 0])
