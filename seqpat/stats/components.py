"""Principal components: the directions in which rows of numbers vary most.

>>> rows = np.array([[0.0, 1], [2, 1], [4, 1]])
>>> found = principal_components(rows, 1)
>>> found.names, found.explained.tolist(), found.project(rows).ravel().tolist()
(('PC1',), [1.0], [-2.0, 0.0, 2.0])
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from seqpat.core import Array

_SMALL = 500
"""Up to so many rows or columns, finding all components takes less time than loading SciPy."""


class PrincipalComponents(NamedTuple):
    centre: Array
    axes: Array
    """A unit row for each component, signed so that its largest loading is positive."""
    explained: Array
    """Each component's share of the variance."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"PC{k + 1}" for k in range(len(self.axes)))

    def project(self, rows: Array) -> Array:
        if not isinstance(rows, np.ndarray):  # centring would fill a sparse array
            return np.asarray(rows @ self.axes.T - self.centre @ self.axes.T)
        return np.asarray((rows - self.centre) @ self.axes.T)


def _largest(centred: Any, count: int, seed: int) -> tuple[Array, Array]:
    """The largest squared singular values, and their axes."""
    from scipy.sparse.linalg import svds

    start = np.random.default_rng(seed).standard_normal(min(centred.shape))
    _, singular, axes = svds(centred, count, v0=start)
    return singular**2, axes


def _centred(rows: Any, centre: Array) -> Any:
    """A sparse array less its mean row, as an operator that leaves it sparse."""
    from scipy.sparse.linalg import aslinearoperator as operator

    return operator(rows) - operator(np.ones((rows.shape[0], 1))) @ operator(centre[None])


def principal_components(rows: Any, count: int, seed: int = 0) -> PrincipalComponents:
    """The first `count` of a NumPy or a sparse array: at most the number of rows and of columns."""
    centre, sparse = rows.mean(axis=0), not isinstance(rows, np.ndarray)
    if sparse and count >= min(rows.shape):
        return principal_components(rows.toarray(), count, seed)
    if not (rows[1:] != rows[:-1]).sum():
        return PrincipalComponents(centre, np.eye(count, rows.shape[1]), np.zeros(count))
    if sparse:
        squares, axes = _largest(_centred(rows, centre), count, seed)
        total = rows.data @ rows.data - rows.shape[0] * centre @ centre
    else:
        total = np.vdot(centred := rows - centre, centred)
        if min(rows.shape) > max(_SMALL, 10 * count):
            squares, axes = _largest(centred, count, seed)
        elif len(rows) > rows.shape[1]:
            squares, vectors = np.linalg.eigh(centred.T @ centred)
            axes = vectors.T
        else:
            _, singular, axes = np.linalg.svd(centred, full_matrices=False)
            squares = singular**2
    first = np.argsort(-squares, kind="stable")[:count]
    axes, explained = axes[first], squares[first].clip(0) / total
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])
    return PrincipalComponents(centre, axes * signs[:, None], explained)


def are_components(columns: Iterable[str]) -> bool:
    """Whether these columns are principal components, which standardising would spoil."""
    return all(re.fullmatch(r"PC\d+", column, re.IGNORECASE) for column in columns)
