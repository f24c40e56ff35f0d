"""The correction for many tests."""

import numpy as np

from seqpat.core import Array


def q_values(p_values: Array, tests: float | None = None) -> Array:
    """The least false discovery rate at which each is a discovery (Benjamini and Hochberg 1995).

    These may be only the smallest p-values of so many `tests`.
    """
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * (tests or len(order)) / np.arange(1, len(order) + 1)
    found = np.empty(len(order))
    found[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return found
