"""What a column is expected to score, a symbol at a time."""

import numpy as np

from seqpat.searching import _credit as kernel


def expected_odds(null, odds, record, span, partners):
    """`odds[partner, own]` covers the whole alphabet."""
    symbols, width, (mean, spread) = len(null.shares), kernel.PERIODS, null.alike
    counts = null.shares * null.prior + np.bincount(record, minlength=len(odds))[:symbols]
    sums, weights = np.zeros((2, len(span), 3))
    for side, places in enumerate((range(len(span)), reversed(range(len(span))))):
        nearness, weak, periods = (x.reshape(2, -1)[side] for x in null[-3:])
        repeats, likeness = periods * kernel._AT_FIRST, np.full(width, mean)
        for j in (j for j in places if span[j] < symbols):
            around = range(j + 1, j + 1 + width) if side else range(j - width, j)
            others = np.array([span[k] if 0 <= k < len(span) else symbols for k in around])
            real = others < symbols
            if 0 <= partners[j] < symbols:
                own = odds[partners[j]]
                usual = (own[:symbols] @ counts - own[span[j]]) / (counts.sum() - 1)
                excess = (likeness - likeness.mean() - kernel._NOISE * spread).clip(0) * weak
                kinds = np.array([nearness, excess, repeats])
                sums[j] += kinds @ np.where(real, own[others], usual) + (
                    null.prior / 2 * usual,
                    0,
                    0,
                )
                weights[j] += kinds.sum(axis=1) + np.array([null.prior / 2, 0, 0])
            likeness += (
                real * (odds[span[j], others].clip(0, kernel.MOST_ALIKE) - likeness) / kernel.MEMORY
            )
            copies = (others == span[j]) / null.shares[span[j]]
            repeats = repeats * (kernel._FIDELITY * copies + 1 - kernel._FIDELITY)
            outside = 1 - kernel._ENTER + kernel._LEAVE * repeats.sum()
            repeats = (repeats * (1 - kernel._LEAVE) + periods * kernel._ENTER) / outside
    expected = np.ones(len(span))
    for j in np.flatnonzero(weights[:, 0]):
        local, phased, copy = sums[j] / weights[j].clip(1e-30)
        local += min(kernel._MOST_IN_PHASE, weights[j, 1] / spread) * (phased - local)
        share = kernel._FIDELITY * weights[j, 2] / (1 + weights[j, 2])
        share = min(1, kernel._CAUTION * share) if copy > local else share
        expected[j] = share * copy + (1 - share) * local
    return expected
