"""k nearest neighbours.

With a stated k they vote, and a tie goes to the class of the nearest. Otherwise a class has
several kinds of evidence, and calibration weighs them: how near its nearest member is, its votes
among few neighbours and among many, and its part in the blend of words.
"""

from typing import Any

import numpy as np

from seqpat.classifiers.finders import BLENDED, Nearest, choose_finder
from seqpat.classifiers.learner import Evidence, Learner
from seqpat.core import Array

_BALLOTS = 3, 8, BLENDED


class Neighbours(Learner):
    def learn(self) -> None:
        self.finder = finder = choose_finder(self.records, self.settings)
        self.positional, self.trials, k = finder.positional, finder.trials, self.settings.k
        self.label = f"{f'{k}-NN' if k else 'knn'} by {finder.label}"
        self.count, self.weight = max(k or 0, BLENDED), 1.5 if k and k > 1 else 20.0

    def nearest(self, queries: Any, *, vote_only: bool = False) -> Nearest:
        """With `vote_only`, the records past a stated k, which temper confidence, may be absent."""
        if vote_only and self.settings.k:
            return self.finder.voters(queries, self.settings.k, self.count)
        return self.finder.find(queries, self.count)

    def evidence(self, queries: Any) -> Evidence:
        return self.weigh(self.nearest(queries))

    def held_out(self, rows: Array, queries: Any) -> Evidence:
        return self.weigh(self.finder.find(queries, self.count, (self.groups[rows], self.groups)))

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
        terms = [-np.log(distances + 0.05 * distances.max(axis=1, keepdims=True) + 1e-300)]
        if k is None:
            terms += [-distances, *(tally(ranks < n) for n in _BALLOTS[:-1])]
            terms += [np.log1p(tally(ranks < _BALLOTS[-1]))]
            terms += [] if found.parts is None else [tally(found.parts)]
        elif k > 1:
            terms = [tally(ranks < k) - ranks / (2 * width)]
        leads = (leaders == np.arange(valid.size)).reshape(valid.shape)
        return Evidence(np.where(leads, classes, -1), np.stack(terms, -1), found.distances[:, 0])
