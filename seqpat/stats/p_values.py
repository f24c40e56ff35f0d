"""The bulk of a sample, and the correction of p-values for many tests."""

import numpy as np

from seqpat.core import Array

LEAST_P_VALUE = 1e-300  # near the smallest float: a p-value keeps a finite logarithm
_QUANTILES, _SPREADS_APART = (0.16, 0.5, 0.75), 1.67  # how far apart the outer two are if normal


def centre_and_spread(values: Array) -> tuple[float, float]:
    """The mean and deviation of a normal sample, of which up to a quarter may be far too high."""
    low, middle, high = np.quantile(values, _QUANTILES)
    return float(middle), float(high - low) / _SPREADS_APART


def q_values(p_values: Array, tests: float | None = None) -> Array:
    """The least false discovery rate at which each is a discovery (Benjamini and Hochberg 1995).

    These may be only the smallest p-values of so many `tests`.
    """
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * (tests or len(order)) / np.arange(1, len(order) + 1)
    found = np.empty(len(order))
    found[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return found
