"""A Markov chain or a hidden Markov model for each class."""

from dataclasses import replace

import numpy as np

from seqpat.classifiers.bayes import Generative
from seqpat.classifiers.learner import Evidence
from seqpat.core import SequenceSet
from seqpat.hmm import class_models, class_scores, markov_chain

_STATES = 3


class Models(Generative):
    by_composition = True

    def learn(self) -> None:
        settings, records = self.settings, self.records.without_gaps()
        order, states = settings.order or 0, settings.states or _STATES
        if settings.method == "markov" or states == 1:
            self.label, options = f"a Markov chain of order {order} for each class", {}
        else:
            self.label = f"an HMM of {states} states for each class"
            options = {"states": states, "restarts": 3, "iterations": 100, "seed": settings.seed}
            options |= {"threads": settings.threads} if settings.threads else {}
        learnable = np.flatnonzero(records.definite_lengths)
        members = self.members[learnable].tolist()
        found = class_models(records.select(learnable), members, order=order, **options)
        self.models = [found.get(k) or markov_chain(records) for k in range(len(self.present))]

    def evidence(self, queries: SequenceSet) -> Evidence:
        queries = replace(queries, spelling=None).without_gaps()
        strands = [queries, queries.reverse_complement()] if self.either_strand else [queries]
        scores = [class_scores(self.models, s, threads=self.settings.threads) for s in strands]
        return self.judged(np.max(scores, axis=0).clip(-1e12), queries.definite_lengths)
