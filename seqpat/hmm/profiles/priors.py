"""What a column or a move is expected to look like before any row is seen."""

from functools import cache
from typing import NamedTuple

import numpy as np

from seqpat.alignment.options import choose_scoring
from seqpat.core import CHAIN4, CHAIN8, DNA, PROTEIN, Alphabet, Array
from seqpat.stats.exchanges import protein_odds

_BLOCKS9 = """
    0.178091 0.056591 0.096019 0.078123 0.083498 0.090412 0.114468 0.068213 0.234585  share
    0.270671 0.021465 0.561459 0.070143 0.041103 0.115607 0.093461 0.452171 0.005193  A
    0.023612 0.018866 0.465529 0.506783 0.014509 0.012696 0.038668 0.143634 0.006583  R
    0.048298 0.028593 0.441564 0.080372 0.006127 0.014548 0.187869 0.118569 0.004158  N
    0.017576 0.011741 0.438366 0.019479 0.005610 0.012414 0.387252 0.062460 0.006722  D
    0.039848 0.010300 0.045448 0.011140 0.014794 0.037381 0.004737 0.114613 0.004039  C
    0.020662 0.023011 0.530840 0.185037 0.019798 0.011382 0.110039 0.126673 0.003630  Q
    0.016415 0.010883 0.764167 0.094657 0.010216 0.018179 0.347841 0.115702 0.006121  E
    0.131916 0.016416 0.259114 0.048038 0.007797 0.017255 0.105877 0.140204 0.016931  G
    0.012391 0.076196 0.214940 0.077000 0.007175 0.004911 0.049776 0.100358 0.003647  H
    0.022599 0.035329 0.145928 0.032939 0.299635 0.796882 0.014963 0.550230 0.002184  I
    0.030727 0.093517 0.247320 0.072293 0.999446 0.285858 0.027761 0.700649 0.005990  L
    0.020358 0.013921 0.762204 0.576639 0.010849 0.017074 0.094276 0.143995 0.005019  K
    0.015315 0.022034 0.118662 0.028240 0.210189 0.075811 0.010040 0.276580 0.001473  M
    0.014268 0.385651 0.087364 0.013162 0.153602 0.051778 0.010822 0.284246 0.003468  F
    0.053803 0.013086 0.174822 0.037661 0.013021 0.015092 0.050018 0.097470 0.009055  P
    0.216147 0.029156 0.583402 0.073732 0.012049 0.027535 0.119471 0.278983 0.003172  S
    0.147226 0.018153 0.445586 0.071587 0.035799 0.088333 0.065802 0.358482 0.003690  T
    0.003758 0.071770 0.029510 0.011254 0.012744 0.004373 0.003215 0.061533 0.002772  W
    0.009621 0.419641 0.121090 0.028723 0.026466 0.016741 0.018742 0.199373 0.002686  Y
    0.065438 0.036100 0.227050 0.042532 0.180085 0.944340 0.025430 0.661750 0.002967  V
"""
"""Nine kinds of protein column: Sjölander, Karplus, Brown, Hughey, Krogh, Mian, Haussler (1996)."""
_RMARK = """
    0.24 0.26 0.08 0.42  share
    0.16 0.09 1.29 1.74  A
    0.45 0.03 0.40 1.49  C
    0.12 0.09 6.58 1.57  G
    0.39 0.04 0.51 1.95  T
"""
"""Four kinds of DNA column, as Wheeler and Eddy (2013) fitted them for nhmmer."""
_PROTEIN_MOVES = 0.7939, 0.0278, 0.0135, 0.1551, 0.1331, 0.9002, 0.5630
_OTHER_MOVES = 2.0, 0.1, 0.1, 0.12, 0.4, 0.5, 1.0
"""Those that HMMER has for protein, by Graeme Mitchison, and for DNA."""
REMOTE_MOVES = 2.0, 0.09, 0.09, 0.33, 0.67, 0.33, 0.67
"""For the remote relatives of a protein, which have more and longer gaps."""
_SUBSTITUTED = 20  # the weight of likely substitutions, against the kinds of symbol in a column
_DEEPEST = 1.5  # a column counts for no more than so many of the usual depth
_PROTEIN_BITS, _DNA_BITS = 0.59, 0.62
_OTHER_SHARE = 0.5  # of the background's entropy
_STRENGTH = 1.0  # of the prior for other symbols, in rows


class Prior(NamedTuple):
    """A mixture of Dirichlet distributions for the emissions, and one for the moves."""

    shares: Array
    alphas: Array
    """For each component, a pseudocount of each symbol."""
    moves: Array
    bits: float
    """The information that a match state should hold, for remote relatives to be found."""

    def emissions(self, counts: Array) -> Array:
        """The posterior mean for each row of counts."""
        from seqpat.hmm.profiles._counts import responsibilities

        logs = np.tile(np.log(self.shares), (len(counts), 1))
        if len(self.shares) > 1:
            responsibilities(counts, self.alphas, logs)
        parts = np.exp(logs - logs.max(axis=1, keepdims=True))
        parts /= counts.sum(axis=1, keepdims=True) + self.alphas.sum(axis=1)
        means = parts @ self.alphas + parts.sum(axis=1, keepdims=True) * counts
        return np.asarray(means / means.sum(axis=1, keepdims=True))


def substituted(counts: Array, background: Array) -> Array:
    """The amino acids of each column, outweighed by those that may take their place.

    A diverse family counts for more (Altschul and others 1997).
    """
    depths = counts.sum(axis=1, keepdims=True)
    shares = (counts + 1e-6 * background) / (depths + 1e-6)
    kinds = np.exp(-(shares * np.log(shares)).sum(axis=1).mean())
    weights = (kinds - 1) * (depths / (depths.mean() or 1)).clip(0, _DEEPEST)
    chances = protein_odds() * background
    likely = shares @ (chances / chances.sum(axis=1, keepdims=True))
    return np.asarray((weights * shares + _SUBSTITUTED * likely) / (weights + _SUBSTITUTED))


@cache
def _published(table: str, moves: tuple[float, ...], bits: float) -> Prior:
    rows = np.array([line.split()[:-1] for line in table.strip().splitlines()], float)
    return Prior(rows[0], rows[1:].T.copy(), np.array(moves), bits)


def prior_for(alphabet: Alphabet, background: Array) -> Prior:
    """Other symbols lean to the background, and a chain code to the directions beside it."""
    if alphabet == PROTEIN:
        return _published(_BLOCKS9, _PROTEIN_MOVES, _PROTEIN_BITS)
    if alphabet == DNA:
        return _published(_RMARK, _OTHER_MOVES, _DNA_BITS)
    shares, alphas = np.ones(1), background[None]
    if alphabet in (CHAIN4, CHAIN8):
        shares, alphas = background, background * np.exp(choose_scoring(alphabet).table)
    alphas = _STRENGTH * alphas / alphas.sum(axis=1, keepdims=True)
    bits = -_OTHER_SHARE * float(background @ np.log2(background))
    return Prior(shares, alphas, np.array(_OTHER_MOVES), bits)
