"""Bayes' rule with a Gaussian for each class, naive or with full covariance.

A class scores ln P(class) - (squared Mahalanobis distance + ln |covariance|) / 2. scikit-learn has
both methods, but takes longer to import than they take to run, and cannot fit the full one in
pieces.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seqpat.core import Array, Result

_FLAT = 1e-9
"""Among features of variance 1, a class that varies less than this does not vary at all."""
_PRIOR_VARIANCE = 0.1
"""What is borrowed where no class varies: classes are taken to be tighter than the whole."""


@dataclass(frozen=True, eq=False)
class Gaussians(Result):
    """The sufficient statistics of each class. Those of two batches add up with `+`."""

    counts: Array
    means: Array
    covariances: Array
    """A matrix for each class, or for naive Bayes only its diagonal."""
    least_variance: float = 0
    """Along any axis. Above zero, it gives even a class of one point a density."""

    @classmethod
    def fit(cls, values: Array, classes: Array, count: int, *, naive: bool = False) -> Self:
        """From rows of values, and each row's class among `count`. A class may have no rows."""
        counts, width = np.bincount(classes, minlength=count), values.shape[1]
        means = np.zeros((count, width))
        covariances = np.zeros((count, width) if naive else (count, width, width))
        for k in np.flatnonzero(counts):
            rows = values.compress(classes == k, axis=0).astype(float, copy=False)
            means[k] = np.einsum("ij->j", rows) / len(rows)  # on few columns `mean` is slow
            rows -= means[k]
            scatter = np.einsum("ij,ij->j", rows, rows) if naive else rows.T @ rows
            covariances[k] = scatter / counts[k]
        return cls(counts, means, covariances)

    @property
    def is_naive(self) -> bool:
        return self.covariances.ndim == 2

    def __add__(self, other: Self) -> Self:
        """As if fitted to the rows of both (Chan, Golub and LeVeque 1979)."""
        counts, gaps = self.counts + other.counts, other.means - self.means
        shares = other.counts / np.maximum(counts, 1)
        between = gaps**2 if self.is_naive else gaps[:, None] * gaps[..., None]
        # Transposed, the classes come last, where their shares broadcast.
        ours = (self.covariances.T + shares * between.T) * (1 - shares)
        covariances = (ours + shares * other.covariances.T).T
        means = self.means + shares[:, None] * gaps
        return replace(self, counts=counts, means=means, covariances=covariances)

    def naive(self) -> Self:
        """Full Gaussians without the covariances between features."""
        return replace(self, covariances=self.covariances.diagonal(axis1=1, axis2=2))

    def shrunk(self) -> Self:
        """Each class too small or too flat for a covariance of its own borrows the pooled one.

        The features are to have a variance of 1 over all the classes together.
        """
        total, width = self.counts.sum(), self.means.shape[1]
        prior = _PRIOR_VARIANCE * (np.ones(width) if self.is_naive else np.eye(width))
        pooled = _shrunk(np.tensordot(self.counts / total, self.covariances, 1), total, prior)
        each = [_shrunk(*own, pooled) for own in zip(self.covariances, self.counts, strict=True)]
        return replace(self, covariances=np.array(each))

    @cached_property
    def _principal(self) -> tuple[Array, Array]:
        """For each class, the variances along its own axes, and what whitens a deviation.

        For naive Bayes that is a weight for each square, and otherwise a matrix.
        """
        if self.is_naive:
            variances = np.maximum(self.covariances, self.least_variance)
            return variances, 1 / variances
        variances, axes = np.linalg.eigh(self.covariances)
        variances = np.maximum(variances, self.least_variance)
        return variances, axes / np.sqrt(variances)[:, None]

    @property
    def log_determinants(self) -> Array:
        """Of each class's covariance."""
        return np.asarray(np.log(self._principal[0]).sum(axis=1))

    def squared_distances(self, values: Array) -> Array:
        """Mahalanobis's, by row and class."""
        squares = np.empty((len(self.counts), len(values)))
        for out, mean, whitening in zip(squares, self.means, self._principal[1], strict=True):
            deviations = values - mean
            if self.is_naive:
                np.matmul(np.square(deviations, out=deviations), whitening, out=out)
            else:
                whitened = deviations @ whitening
                np.einsum("ij,ij->i", whitened, whitened, out=out)
        return squares.T

    def scores(self, values: Array) -> Array:
        """By row and class, the log of the posterior, less a constant for each row."""
        fixed = np.log(self.counts) - self.log_determinants / 2
        return np.asarray(fixed - self.squared_distances(values) / 2)


def _shrunk(covariance: Array, count: int, wider: Array) -> Array:
    """The covariance of so many rows, or if it is unsound, as if a few more rows had `wider`."""
    if covariance.ndim == 1:
        return np.where(covariance > _FLAT, covariance, wider / (count + 1))
    width = len(covariance)
    if count > 2 * width and np.linalg.eigvalsh(covariance).min(initial=np.inf) > _FLAT:
        return covariance
    borrowed = width + 1  # the fewest rows that can span all the features
    return np.asarray((count * covariance + borrowed * wider) / (count + borrowed))
