"""Classifiers for sequences of one length, in which a position means the same in each."""

import math

import numpy as np

from seqpat.classifiers.bayes import Generative
from seqpat.classifiers.learner import Evidence
from seqpat.classifiers.training_data import common_length
from seqpat.compute import require_memory
from seqpat.core import Array, SequenceSet
from seqpat.errors import DataError
from seqpat.kmers import Coder

_STRENGTHS = 2, 8, 32, 128, 10_000  # of the prior, in records: from unlike classes to alike ones
_BLOCK_CELLS, _BLOCK_QUERIES = 1 << 20, 1024  # at a time, so that temporary tables stay small
_BYTES_PER_COUNT = 80  # with a smoothed copy for each strength
_SIGNIFICANCE = 0.05  # of the claim that some position matters, over all that are tested
SHORTEST_SITE = _LOOSE_KMER = 3  # for DNA; a larger alphabet would leave such counts sparse
_SLACK = 2  # positions that a loose k-mer may slip either way
_SHARPNESS = 5  # the kernel is exp(-sharpness x the weighted share of mismatches)
_RIDGE = 0.3  # on a diagonal of 1, so that no example is fitted exactly
_KERNEL_WEIGHT = 8  # brings a fitted share, from 0 to 1, to the scale of the log-likelihoods
_MOST_EXAMPLES = 3000  # solving for the kernel takes cubic time


def symbol_grid(records: SequenceSet, length: int) -> Array:
    """Codes by record and position, with one code for all that are not definite."""
    if len(odd := np.flatnonzero(records.lengths != length)) or not length:
        k = odd[0] if len(odd) else 0
        found = f"{records.names[k]!r} has {records.lengths[k]:,}"
        raise DataError(
            f"comparing by position needs {f'{length:,} symbols' if length else 'one length'} "
            f"in each record, but {found}; use `positions=False`"
        )
    grid = records.codes.reshape(-1, length).astype(np.intp)
    return np.asarray(np.minimum(grid, records.alphabet.definite))


def _counts(grid: Array, members: Array, kinds: int) -> Array:
    """By class, position and kind of symbol or k-mer."""
    length, width = grid.shape[1], kinds + 1
    shape = int(members.max()) + 1, length, width
    require_memory(
        _BYTES_PER_COUNT * math.prod(shape), "counting by position", "use `positions=False`"
    )
    cells = grid + width * (np.arange(length) + length * members[:, None])
    return np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)[..., :-1]


def _shares(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(axis=-1, keepdims=True))


def _log_evidence(counts: Array, prior: Array) -> Array:
    """ln P of the symbols counted along the last axis, under a Dirichlet prior."""
    from scipy.special import gammaln

    total = prior.sum(axis=-1)
    each = (gammaln(counts + prior) - gammaln(prior)).sum(axis=-1)
    return np.asarray(each + gammaln(total) - gammaln(total + counts.sum(axis=-1)))


def _shrunk(counts: Array, base: Array, shared_axis: int) -> Array:
    """Frequencies drawn towards `base`, by a strength that is averaged over its posterior."""
    fits = np.array([_log_evidence(counts, strength * base) for strength in _STRENGTHS])
    fits = fits.sum(axis=shared_axis + 1, keepdims=True)
    chances = np.exp(fits - fits.max(axis=0))[..., None]
    parts = zip(_STRENGTHS, chances / chances.sum(axis=0), strict=True)
    return np.asarray(sum(chance * _shares(counts + strength * base) for strength, chance in parts))


def _log_table(frequencies: Array) -> Array:
    """By position, symbol and class, with a last symbol that says nothing."""
    return np.pad(np.log(frequencies).transpose(1, 2, 0), ((0, 0), (0, 1), (0, 0)))


def _sum_over(table: Array, grid: Array) -> Array:
    sums = np.zeros((len(grid), table.shape[2]))
    step = max(1, _BLOCK_CELLS // sums.size)
    for run in np.split(np.arange(len(table)), range(step, len(table), step)):
        sums += table[run, grid[:, run]].sum(axis=1)
    return sums


def positions_matter(records: SequenceSet, members: Array) -> bool:
    """Whether some position differs from its class's composition by more than chance would."""
    symbols = records.alphabet.definite
    counts = _counts(symbol_grid(records, common_length(records)), members, symbols)
    overall = _shares(counts.sum(axis=1, keepdims=True) + 1)
    gains = _log_evidence(counts, symbols * overall) - (counts * np.log(overall)).sum(axis=2)
    return bool(max(gains.max(), gains.sum(axis=0).max()) > math.log(gains.size / _SIGNIFICANCE))


class PositionBayes(Generative):
    """Positions are independent. Each counts as far as the classes are seen to differ there."""

    label, positional = "naive Bayes by position", True

    def learn(self) -> None:
        self.length, self.symbols = common_length(self.records), self.records.alphabet.definite
        counts = _counts(self._grid(self.records), self.members, self.symbols)
        self.frequencies = _shrunk(counts, _shares(counts.sum(axis=0) + 1), 0)
        self.table = _log_table(self.frequencies)

    def _grid(self, records: SequenceSet) -> Array:
        return symbol_grid(records, self.length).clip(max=self.symbols)

    def evidence(self, queries: SequenceSet) -> Evidence:
        grid = self._grid(queries)
        return self.judged(_sum_over(self.table, grid), (grid < self.symbols).sum(axis=1))


class Sites(PositionBayes):
    """Naive Bayes by position, averaged with three models of what it cannot see.

    One has each symbol depend on the one before. One counts short k-mers that may slip by two
    positions. One is kernel ridge regression on the share of positions that match, each weighed by
    what it says about the class: it finds features that only count together.
    """

    label, generative = "a model of sites: positions, pairs, loose words and a kernel", False

    def learn(self) -> None:
        super().learn()
        grid, symbols = self._grid(self.records), self.symbols
        if self.length < SHORTEST_SITE:
            raise DataError("`method='sites'` needs at least 3 positions; use `method='bayes'`")
        pairs = _counts(self._kmers(grid, 2), self.members, symbols**2)
        shape = *pairs.shape[:2], symbols, symbols
        following = _shrunk(pairs.reshape(shape), self.frequencies[:, 1:, None], 2)
        self.pairs = _log_table(following.reshape(pairs.shape))
        self.k = _LOOSE_KMER if symbols <= 4 else 1
        exact = _counts(self._kmers(grid, self.k), self.members, symbols**self.k)
        padded, span = np.pad(exact, ((0, 0), (_SLACK, _SLACK), (0, 0))), exact.shape[1]
        near = (1 - np.abs(np.arange(-_SLACK, _SLACK + 1)) / (_SLACK + 1)).tolist()
        loose = np.sum([share * padded[:, k : k + span] for k, share in enumerate(near)], axis=0)
        self.loose = _log_table(_shares(loose + loose.shape[2] * _shares(loose.sum(axis=0) + 1)))
        self._learn_kernel(grid)

    def _kmers(self, grid: Array, k: int) -> Array:
        return Coder.of(self.records.alphabet, k).numbers(grid)

    def _learn_kernel(self, grid: Array) -> None:
        from scipy.linalg import cho_factor, cho_solve

        shares = np.exp(self.log_shares)
        joint = shares[:, None, None] * self.frequencies
        information = (joint * np.log(self.frequencies / joint.sum(axis=0))).sum(axis=(0, 2))
        self.relevance = _shares(np.sqrt(information.clip(1e-12)))
        rows = np.random.default_rng(self.settings.seed).permutation(len(grid))[:_MOST_EXAMPLES]
        self.examples = self._ones(grid[rows])
        system = self._kernel(grid[rows])
        system[np.diag_indices(len(rows))] += _RIDGE
        factors = cho_factor(system.T, overwrite_a=True, check_finite=False)
        wanted = (self.members[rows, None] == np.arange(len(shares))) - shares
        self.coefficients = cho_solve(factors, wanted.astype(np.float32), check_finite=False)

    def _ones(self, grid: Array) -> Array:
        ones = grid[..., None] == np.arange(self.symbols)
        return np.asarray(ones * np.sqrt(self.relevance, dtype="f")[:, None]).reshape(len(grid), -1)

    def _kernel(self, grid: Array) -> Array:
        matches = (_SHARPNESS * self._ones(grid)) @ self.examples.T
        matches -= _SHARPNESS
        return np.asarray(np.exp(matches, out=matches))

    def evidence(self, queries: SequenceSet) -> Evidence:
        plain, grid = super().evidence(queries), self._grid(queries)
        single = plain.terms[..., 0] - self.log_shares
        paired = self.table[0, grid[:, 0]] + _sum_over(self.pairs, self._kmers(grid, 2))
        loose = _sum_over(self.loose, self._kmers(grid, self.k)) / self.k
        runs = np.split(grid, range(_BLOCK_QUERIES, len(grid), _BLOCK_QUERIES))
        fitted = np.vstack([self._kernel(run) @ self.coefficients for run in runs])
        scores = (2 * single + 2 * paired + loose) / 5 + self.log_shares  # the vaguest counts half
        scores += _KERNEL_WEIGHT * (fitted + np.exp(self.log_shares))
        return plain._replace(terms=scores[..., None])
