"""Bayes' rule with a simple model of each class: k-mers, a Gaussian, a Markov chain or an HMM."""

import math
from dataclasses import replace

import numpy as np

from seqpat.classifiers.learner import Evidence, Learner
from seqpat.compute import require_memory
from seqpat.core import Array, Features, SequenceSet
from seqpat.kmers import KmerCounts, count_kmers
from seqpat.kmers.circles import seamless
from seqpat.stats.gaussian import Gaussians

_LARGEST_DENSE = 1 << 24  # cells, or 128 MB; a dense table is quicker to multiply by
_STATES = 3  # few, so that a small class can still train them all
_RESTARTS, _ITERATIONS = 3, 100  # few, as each class is fitted again for each inner fold
_IMPOSSIBLE = -1e12  # a log-likelihood that calibration can still compute with


class Generative(Learner):
    generative = True

    def judged(self, likelihoods: Array, sizes: Array) -> Evidence:
        """From log-likelihoods by query and class, and the observations in each query."""
        strangeness = np.where(sizes > 0, -likelihoods.max(axis=1) / sizes.clip(1), np.inf)
        return Evidence.of_scores(self.present, likelihoods + self.log_shares, strangeness)


class KmerBayes(Generative):
    """K-mers are independent draws. A class's counts are smoothed with those of all classes."""

    by_composition = True

    def _count(self, records: SequenceSet) -> KmerCounts:
        assert self.settings.word
        return count_kmers(records.without_gaps(), self.settings.word, canonical=self.either_strand)

    def learn(self) -> None:
        from scipy.sparse import csr_array

        self.label = f"naive Bayes on {self.settings.word}-mers"
        self.kmers = self._count(self.records)
        count = len(self.members)
        belongs = csr_array((np.ones(count), (self.members, np.arange(count))))
        table = (belongs @ self.kmers.to_scipy()).T.tocsr()
        sizes, overall = table.sum(axis=0), table.sum(axis=1)
        # Witten and Bell's rule: expect new k-mers as often as they have been met.
        self.unseen = math.log((len(overall) + 1) / (overall.sum() + len(overall) + 1))
        self.common = np.log(overall / (overall.sum() + len(overall) + 1))
        strength = np.bincount(table.indices, minlength=len(sizes)).mean() + 1
        table.data = np.log1p(
            table.data / strength / np.exp(self.common).repeat(np.diff(table.indptr))
        )
        self.table = table.toarray() if math.prod(table.shape) <= _LARGEST_DENSE else table
        self.each_kmer = np.log(strength / (sizes + strength))
        self.unseen -= self.kmers.k * math.log(max(self.records.alphabet.definite, 2))

    def evidence(self, queries: SequenceSet) -> Evidence:
        kmers = self._count(queries)
        sizes, rows = kmers.sums(kmers.counts), kmers.like(self.kmers).to_scipy()
        gains, seen = rows @ self.table, rows.sum(axis=1)
        likelihoods = gains if isinstance(gains, np.ndarray) else gains.toarray()
        likelihoods += (rows @ self.common + (sizes - seen) * self.unseen)[:, None]
        return self.judged(likelihoods + seen[:, None] * self.each_kmer, sizes * (seen > 0))


class GaussianBayes(Generative):
    """-1/2 (x - m)' C^-1 (x - m) - 1/2 ln|C| + ln P(class), with C diagonal for naive Bayes.

    A class too small or too flat for a covariance of its own borrows from the pooled one.
    """

    def learn(self) -> None:
        naive = self.settings.method == "bayes"
        self.label = "Gaussian naive Bayes" if naive else "a full Gaussian for each class"
        values, count = self.records.values, len(self.present)
        self.varies = np.ptp(values, axis=0) > 0
        self.units = values[:, self.varies].std(axis=0)
        cells = count * len(self.units) ** (1 if naive else 2)
        require_memory(32 * cells, "a Gaussian for each class", "reduce the features with `pca`")
        values = self._standardised(self.records)
        self.gaussians = Gaussians.fit(values, self.members, count, naive=naive).shrunk()

    def _standardised(self, records: Features) -> Array:
        return np.asarray(records.values[:, self.varies] / self.units)

    def evidence(self, queries: Features) -> Evidence:
        squares = self.gaussians.squared_distances(self._standardised(queries))
        scores = self.log_shares - (squares + self.gaussians.log_determinants) / 2
        return Evidence.of_scores(self.present, scores, np.sqrt(squares.min(axis=1)))


class MarkovModels(Generative):
    """A Markov chain or an HMM for each class. Their package is loaded only if they are used."""

    by_composition = True

    def learn(self) -> None:
        from seqpat.hmm import class_models, markov_chain

        settings, records = self.settings, seamless(self.records.without_gaps())
        order = settings.order or 0
        states = 1 if settings.method == "markov" else settings.states or _STATES
        kind = f"a Markov chain of order {order}" if states == 1 else f"an HMM of {states} states"
        self.label = f"{kind} for each class"
        learnable = np.flatnonzero(records.definite_lengths)
        found = class_models(
            records.select(learnable),
            self.members[learnable],
            states=states,
            order=order,
            restarts=_RESTARTS,
            iterations=_ITERATIONS,
            seed=settings.seed,
            threads=settings.threads,
        )
        self.models = [found.get(k) or markov_chain(records) for k in range(len(self.present))]

    def evidence(self, queries: SequenceSet) -> Evidence:
        from seqpat.hmm import class_scores

        queries = replace(queries, spelling=None).without_gaps()
        strands = [queries, queries.reverse_complement()] if self.either_strand else [queries]
        threads = self.settings.threads
        scores = [class_scores(self.models, s, threads=threads) for s in map(seamless, strands)]
        return self.judged(np.max(scores, axis=0).clip(_IMPOSSIBLE), queries.definite_lengths)
