"""The three ways to score an alignment, of which a trial on a part of the input picks one.

All give a match 2, so that their scores can be ranked together.
"""

import math
from typing import NamedTuple

from seqpat.alignment.extension import Extension
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.core import DNA, Scoring

_DOUBT = 0.3  # of the drop, that ends an extension from a lone anchor: half the time, little lost
_CLOSE_IDENTITY = 0.9
_NOISY_GAPS = 0.02  # openings for each column; species have fewer, and mostly mismatches


class Costs(NamedTuple):
    """Where all four bases are equally common."""

    transversion: float
    transition: float
    gap_open: float
    gap_extend: float
    drop: float
    rate: float
    """Karlin and Altschul's lambda: how fast the scores of chance alignments become rarer."""
    steepness: float = 10
    """How costs rise with the chance that two bases are the same. It keeps `rate` true of random
    DNA from 50% G and C down to 20%, where unrelated stretches would else align without end."""

    def extension(self, collision: float) -> Extension:
        factor = 1 + self.steepness * (collision - 1 / 4)
        mismatch, transition, opening, extend = (round(2 * factor * cost) / 2 for cost in self[:4])
        scoring = Scoring(DNA, match=2, mismatch=-mismatch, gap_open=opening, gap_extend=extend)
        return Extension(scoring, self.drop, -transition, first_drop=self.drop * _DOUBT)

    def least_score(self, cells: float, chances: float) -> float:
        """What an alignment must score for chance to give so few in this many cells."""
        return math.log(max(cells, 1) / chances) / self.rate


CLOSE = Costs(5, 5, 9, 3, drop=150, rate=0.5, steepness=0)
"""For strains. It stops where identity falls to 70%, or unrelated bases would pass for SNPs."""
DISTANT = Costs(2.5, 0.5, 9, 0.5, drop=150, rate=0.42)
"""For species: about the proportions of Chiaromonte, Yap and Miller (2002)."""
NOISY = Costs(3, 3, 4, 2, drop=150, rate=0.46)
"""For raw long reads, whose errors are mostly gaps of one base."""


def suited_to(trial: Blocks) -> Costs:
    pairs, identical = int(trial.chains.pairs.sum()), int(trial.identical.sum())
    gaps = len(trial.chains.anchors) - len(trial)
    if gaps > max(_NOISY_GAPS * pairs, pairs - identical):
        return NOISY
    return CLOSE if identical > _CLOSE_IDENTITY * trial.columns.sum() else DISTANT
