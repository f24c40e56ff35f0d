"""P-values from a reference sample, and their correction for many tests."""

import numpy as np

from seqpat.core import Array

LEAST_P_VALUE = 1e-300  # near the smallest float: a p-value keeps a finite logarithm
_QUANTILES, _SPREADS_APART = (0.16, 0.5, 0.75), 1.67  # how far apart the outer two are if normal
_TIE = 1e-9  # scores that are closer differ by rounding alone


def centre_and_spread(values: Array) -> tuple[float, float]:
    """The mean and deviation of a normal sample, of which up to a quarter may be far too high."""
    low, middle, high = np.quantile(values, _QUANTILES)
    return float(middle), float(high - low) / _SPREADS_APART


def tail_chances(scores: Array, reference: Array, *, clean: bool, doubt: bool = True) -> Array:
    """How likely an ordinary record is to score as high.

    It is the share of the reference that does, up to where the reference thins out. From there
    a tail is extended that is exponential, or with `doubt` about its scale a Lomax. A reference
    that is not `clean` may hold outliers, so its top tenth shapes nothing.
    """
    ranked, count = np.sort(reference), len(reference)
    chances = (count - ranked.searchsorted(scores - _TIE) + clean) / (count + clean)
    ignored = 0 if clean else max(1, count // 10)
    used = max(min(count // 5, 100), 2) if clean else max(count * 3 // 10, 2)
    top = ranked[::-1][: ignored + used + 1]
    # The k-th gap from the top of an exponential sample has a mean of its scale over k.
    gaps = (-np.diff(top) * np.arange(1, len(top)))[ignored:]
    start = top[min(5, used) if clean else ignored]
    share = (np.count_nonzero(ranked >= start) + clean) / (count + clean)
    beyond = scores > start + _TIE
    excess = (scores[beyond] - start) / max(gaps.sum(), _TIE)
    chances[beyond] = share * np.exp(-len(gaps) * (np.log1p(excess) if doubt else excess))
    return np.asarray(chances.clip(LEAST_P_VALUE, 1))


def q_values(p_values: Array, tests: float | None = None) -> Array:
    """The least false discovery rate at which each is a discovery (Benjamini and Hochberg 1995).

    These may be only the smallest p-values of so many `tests`.
    """
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * (tests or len(order)) / np.arange(1, len(order) + 1)
    found = np.empty(len(order))
    found[order] = np.minimum.accumulate(scaled[::-1])[::-1].clip(max=1)
    return found
