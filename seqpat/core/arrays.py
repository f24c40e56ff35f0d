"""Small operations on NumPy arrays that every package needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_IN_CACHE = 1 << 17
"""So many codes stay in the second-level cache for all the passes over them."""
_FEW_CODES = 16
"""With fewer different codes, comparing with each beats `bincount` several times over."""


def frozen(array: Array) -> Array:
    """A read-only, contiguous view. Kernels compile once for each such combination of flags."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def count_codes(codes: Array, symbols: int) -> Array:
    """How often each code occurs."""
    counts = np.zeros(symbols, np.int64)
    for piece in (codes[start : start + _IN_CACHE] for start in range(0, len(codes), _IN_CACHE)):
        if (top := int(piece.max())) < _FEW_CODES:
            counts[: top + 1] += [np.count_nonzero(piece == code) for code in range(top + 1)]
        else:
            counts += np.bincount(piece, minlength=symbols)
    return counts


def offsets_of(sizes: Array | list[int]) -> Array:
    """Where rows of these sizes start when laid end to end, and then where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def ragged_indices(sizes: Array) -> tuple[Array, Array]:
    """For rows of these sizes laid end to end: each item's row, and its place within that.

    >>> [part.tolist() for part in ragged_indices(np.array([2, 0, 1]))]
    [[0, 0, 2], [0, 1, 0]]
    """
    rows = np.arange(len(sizes)).repeat(sizes)
    return rows, np.arange(len(rows)) - offsets_of(sizes)[rows]
