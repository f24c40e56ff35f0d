"""Bayes' rule with a simple model of each class: by position, by word, or Gaussian."""

import math

import numpy as np

from seqpat.classifiers.learner import Evidence, Learner
from seqpat.classifiers.records import common_length
from seqpat.compute import require_memory
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.distance import WordCounts, count_words
from seqpat.errors import DataError
from seqpat.io.features import Features

_LARGEST_DENSE = 1 << 24
_RUN = 1 << 20


class Generative(Learner):
    generative = True

    def judged(self, likelihoods: Array, sizes: Array) -> Evidence:
        """From log-likelihoods by query and class, and the observations in each query."""
        strangeness = np.where(sizes > 0, -likelihoods.max(axis=1) / sizes.clip(1), np.inf)
        return Evidence.of_scores(self.present, likelihoods + self.log_shares, strangeness)


def symbol_grid(records: SequenceSet, length: int) -> Array:
    """Codes by record and position, with one code for all that are not definite."""
    if len(odd := np.flatnonzero(records.lengths != length)) or not length:
        k = odd[0] if len(odd) else 0
        found = f"{records.names[k]!r} has {records.lengths[k]:,}"
        raise DataError(
            f"comparing by position needs {f'{length:,} symbols' if length else 'one length'} "
            f"in each record, but {found}; use --no-positions"
        )
    return np.minimum(records.codes.reshape(-1, length), np.intp(records.alphabet.definite))


def position_counts(records: SequenceSet, members: Array) -> Array:
    """Definite symbols by class, position and symbol."""
    length, width = common_length(records), records.alphabet.definite + 1
    shape = int(members.max()) + 1, length, width
    require_memory(48 * math.prod(shape), "counting by position", "use --no-positions")
    cells = symbol_grid(records, length) + width * (np.arange(length) + length * members[:, None])
    return np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)[..., :-1]


def log_evidence(counts: Array) -> Array:
    """ln P of the symbols counted along the last axis, with all compositions equally likely."""
    totals, symbols = counts.sum(axis=-1), counts.shape[-1]
    factorials = np.append(0, np.log(np.arange(1, totals.max() + symbols + 1)).cumsum())
    ways = factorials[totals + symbols - 1] - factorials[symbols - 1]
    return np.asarray(factorials[counts].sum(axis=-1) - ways)


def positions_matter(records: SequenceSet, members: Array) -> bool:
    """Whether some position differs from its class's composition by more than chance would."""
    counts = position_counts(records, members)
    overall = counts.sum(axis=1, keepdims=True) + 1.0
    plain = (counts * np.log(overall / overall.sum(axis=2, keepdims=True))).sum(axis=2)
    gains = log_evidence(counts) - plain
    return bool(max(gains.max(), gains.sum(axis=0).max()) > math.log(20 * gains.size))


class PositionBayes(Generative):
    """Positions are independent. Each counts as far as the classes are likely to differ there.

    Its frequencies average two models by their posterior: one for each class, and one for all.
    """

    label, positional = "naive Bayes by position", True

    def learn(self) -> None:
        counts = position_counts(self.records, self.members)
        pooled = counts.sum(axis=0)
        gain = log_evidence(counts).sum(axis=0) - log_evidence(pooled)
        differs = 1 / (1 + np.exp(-gain.clip(-30, 30)))[:, None]
        own, shared = ((n + 1) / (n + 1).sum(axis=-1, keepdims=True) for n in (counts, pooled))
        logs = np.log(differs * own + (1 - differs) * shared).transpose(1, 2, 0)
        self.table = np.pad(logs, ((0, 0), (0, 1), (0, 0)))

    def evidence(self, queries: SequenceSet) -> Evidence:
        length, width, count = self.table.shape
        grid = np.minimum(symbol_grid(queries, length), width - 1)
        step = max(1, _RUN // (len(queries) * count))
        likelihoods = np.zeros((len(queries), count))
        for run in np.split(np.arange(length), range(step, length, step)):
            likelihoods += self.table[run, grid[:, run]].sum(axis=1)
        return self.judged(likelihoods, (grid < width - 1).sum(axis=1))


def longest_word(alphabet: Alphabet, possible: float, most: int = 8) -> int:
    """The longest word of which there are at most so many kinds."""
    return int(np.clip(math.log(max(possible, 1), max(alphabet.definite, 2)) + 1e-9, 1, most))


class WordBayes(Generative):
    """Words are independent draws. A class's counts are smoothed with those of all classes."""

    by_composition = True

    def _count(self, records: SequenceSet) -> WordCounts:
        assert self.settings.word
        return count_words(records.without_gaps(), self.settings.word, canonical=self.either_strand)

    def learn(self) -> None:
        from scipy.sparse import csr_array

        self.label = f"naive Bayes on {self.settings.word}-mers"
        self.words = self._count(self.records)
        count = len(self.members)
        belongs = csr_array((np.ones(count), (self.members, np.arange(count))))
        table = (belongs @ self.words.to_scipy()).T.tocsr()
        sizes, overall = table.sum(axis=0), table.sum(axis=1)
        # Witten and Bell's rule: expect new words as often as they have been met.
        self.unseen = math.log((len(overall) + 1) / (overall.sum() + len(overall) + 1))
        self.common = np.log(overall / (overall.sum() + len(overall) + 1))
        strength = np.bincount(table.indices, minlength=len(sizes)).mean() + 1
        table.data = np.log1p(
            table.data / strength / np.exp(self.common).repeat(np.diff(table.indptr))
        )
        self.table = table.toarray() if math.prod(table.shape) <= _LARGEST_DENSE else table
        self.each_word = np.log(strength / (sizes + strength))
        self.unseen -= self.words.length * math.log(max(self.records.alphabet.definite, 2))

    def evidence(self, queries: SequenceSet) -> Evidence:
        words = self._count(queries)
        sizes, rows = words.sums(words.counts), words.like(self.words).to_scipy()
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
        require_memory(need, "a Gaussian for each class", "reduce the features with --pca")
        order = self.members.argsort(kind="stable")
        parts = np.split(values[order], np.bincount(self.members).cumsum()[:-1])
        self.means = [part.mean(axis=0) for part in parts]
        scatters = [self._scatter(part - part.mean(axis=0)) for part in parts]
        unit = np.ones(width) if self.naive else np.eye(width)
        pooled = self._settled(sum(scatters), len(values), 0.1 * unit)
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
