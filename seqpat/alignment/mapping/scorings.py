"""The three ways to score an alignment, of which a trial on a part of the input picks one.

All give a match 2, so that their scores can be ranked together.
"""

import math

from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.core import DNA, Scoring

CLOSE = Extension(Scoring(DNA, match=2, mismatch=-5, gap_open=10, gap_extend=2), drop=100)
"""For strains. It stops where identity falls to 70%, or unrelated bases would pass for SNPs."""
DISTANT = Extension(
    Scoring(DNA, match=2, mismatch=-2.5, gap_open=9, gap_extend=0.5), drop=150, transition=-0.5
)
"""For species: about the proportions of Chiaromonte, Yap and Miller (2002)."""
NOISY = Extension(Scoring(DNA, match=2, mismatch=-3, gap_open=4, gap_extend=2), drop=150)
"""For raw long reads, whose errors are mostly gaps of one base."""

_CLOSE_IDENTITY = 0.9
_NOISY_GAPS = 0.02  # openings for each column; species have fewer, and mismatches for the most part


def suited_to(trial: Blocks) -> Extension:
    pairs, identical = int(trial.chains.pairs.sum()), int(trial.identical.sum())
    gaps = len(trial.chains.anchors) - len(trial)
    if gaps > max(_NOISY_GAPS * pairs, pairs - identical):
        return NOISY
    return CLOSE if identical > _CLOSE_IDENTITY * trial.columns.sum() else DISTANT


def least_score(extension: Extension, cells: float, collision: float, chances: float) -> float:
    """What an alignment must score for chance to give so few in this many cells."""
    rate = {CLOSE: 0.62, DISTANT: 0.42, NOISY: 0.42}[extension]
    return math.log(max(cells, 1) / chances) / max(rate - 2.2 * (collision - 0.25), 0.1)
