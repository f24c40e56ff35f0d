"""Bayes' rule with a simple model of each class: by k-mer, or Gaussian."""

import math

import numpy as np

from seqpat.classifiers.learner import Evidence, Learner
from seqpat.compute import require_memory
from seqpat.core import Array, Features, SequenceSet
from seqpat.kmers import KmerCounts, count_kmers

_LARGEST_DENSE = 1 << 24


class Generative(Learner):
    generative = True

    def judged(self, likelihoods: Array, sizes: Array) -> Evidence:
        """From log-likelihoods by query and class, and the observations in each query."""
        strangeness = np.where(sizes > 0, -likelihoods.max(axis=1) / sizes.clip(1), np.inf)
        return Evidence.of_scores(self.present, likelihoods + self.log_shares, strangeness)


class WordBayes(Generative):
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
        self.each_word = np.log(strength / (sizes + strength))
        self.unseen -= self.kmers.k * math.log(max(self.records.alphabet.definite, 2))

    def evidence(self, queries: SequenceSet) -> Evidence:
        kmers = self._count(queries)
        sizes, rows = kmers.sums(kmers.counts), kmers.like(self.kmers).to_scipy()
        gains, seen = rows @ self.table, rows.sum(axis=1)
        likelihoods = gains if isinstance(gains, np.ndarray) else gains.toarray()
        likelihoods += (rows @ self.common + (sizes - seen) * self.unseen)[:, None]
        return self.judged(likelihoods + seen[:, None] * self.each_word, sizes * (seen > 0))


class Gaussian(Generative):
    """-1/2 (x - m)' C^-1 (x - m) - 1/2 ln|C| + ln P(class), with C diagonal for naive Bayes.

    A class too small or too flat for a covariance of its own borrows from the pooled one.
    """

    def learn(self) -> None:
        self.naive = self.settings.method == "bayes"
        self.label = "Gaussian naive Bayes" if self.naive else "a full Gaussian for each class"
        values = self.records.values
        self.varies = np.ptp(values, axis=0) > 0
        self.units = values[:, self.varies].std(axis=0)
        values, width = values[:, self.varies] / self.units, len(self.units)
        need = 16 * len(self.present) * width ** (1 if self.naive else 2)
        require_memory(need, "a Gaussian for each class", "reduce the features with `pca`")
        order = self.members.argsort(kind="stable")
        parts = np.split(values[order], np.bincount(self.members).cumsum()[:-1])
        self.means = [part.mean(axis=0) for part in parts]
        scatters = [self._scatter(part - part.mean(axis=0)) for part in parts]
        unit = np.ones(width) if self.naive else np.eye(width)
        pooled = self._settled(np.sum(scatters, axis=0), len(values), 0.1 * unit)
        pairs = zip(scatters, map(len, parts), strict=True)
        self.shapes = [self._whitening(self._settled(s, n, pooled)) for s, n in pairs]

    def _scatter(self, centred: Array) -> Array:
        return np.asarray((centred**2).sum(axis=0) if self.naive else centred.T @ centred)

    def _settled(self, scatter: Array, count: int, wider: Array) -> Array:
        if self.naive:
            return np.where(scatter > 1e-9 * count, scatter / count, wider / (count + 1))
        width = len(scatter)
        if count > 2 * width and np.linalg.eigvalsh(scatter).min(initial=np.inf) > 1e-9 * count:
            return scatter / count
        return np.asarray((scatter + (width + 1) * wider) / (count + width + 1))

    def _whitening(self, covariance: Array) -> tuple[Array, float]:
        spreads, axes = (covariance, 1) if self.naive else np.linalg.eigh(covariance)
        return axes / np.sqrt(spreads), float(np.log(spreads).sum())

    def evidence(self, queries: Features) -> Evidence:
        values = queries.values[:, self.varies] / self.units
        apply = np.multiply if self.naive else np.matmul
        pairs = zip(self.means, self.shapes, strict=True)
        squares = np.column_stack([(apply(values - m, w) ** 2).sum(axis=1) for m, (w, _) in pairs])
        scores = self.log_shares - (squares + [size for _, size in self.shapes]) / 2
        return Evidence.of_scores(self.present, scores, np.sqrt(squares.min(axis=1)))
