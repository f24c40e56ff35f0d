"""What a seed must reach at each step. None of it depends on the queries."""

from typing import NamedTuple

import numpy as np

from seqpat.alignment.scheme import SMALL_TABLE
from seqpat.core import DNA, PROTEIN, Array
from seqpat.core.arrays import frozen
from seqpat.searching.batch import Batch
from seqpat.stats.karlin import pair_scores, ungapped_lambda, usual_composition

LOWEST = -128
LENGTH_BITS = 32
ALIKE = 13  # two words of amino acids are a seed from this score on
_NATS = 0.3176  # in a unit of BLOSUM62
_GOALS = 50, 90  # chance often reaches less than the first, and seldom more than the second
_DEAREST_GAP = 15  # of one more symbol: eight of them fit in a byte


class Tuning(NamedTuple):
    """Chosen on the data that `benchmarks/fast_search.py` names."""

    pattern: str
    """A word's symbols are those at `#`. That of DNA skips most third bases of codons."""
    copies: int
    """The most places of one word that are indexed in one record."""
    screen: int
    """The ungapped score near a seed; for DNA, the identical bases beyond the quarter of chance."""
    drop: int
    """The band is followed until its score has fallen by this much."""
    share: float
    """Of the score that a hit needs, the band must show so much."""
    reach: int
    """How far an alignment is sought beyond its seeds."""
    shortest: int
    """A shorter record has too few words, and is scanned in full."""


TUNINGS = {
    DNA: Tuning("##-##-#--##-##-##", 16, 16, 45, 0.9, 256, 30),
    PROTEIN: Tuning("###", 1 << 32, 40, 30, 0.85, 512, 12),
}


class Sieve(NamedTuple):
    """A `Tuning` and a scoring for kernels. Scores are bytes in the units of BLOSUM62."""

    table: Array
    """A row of `SMALL_TABLE` for each symbol of a query. What lies between records is `LOWEST`."""
    opening: int
    extension: int
    places: Array
    """Those of a word's symbols, from its start."""
    base: int
    """How many symbols can be in a word."""
    copies: int
    screen: int
    drop: int
    goals: Array
    """The band's score, by the bit lengths of the query's length and of the target's."""

    @classmethod
    def of(cls, batch: Batch) -> "Sieve":
        scoring, tuning = batch.scoring, TUNINGS[batch.scoring.alphabet]
        factor = ungapped_lambda(*pair_scores(scoring, usual_composition(batch.queries))) / _NATS
        scores = (scoring.unscaled(scoring.table) * factor).round().clip(LOWEST, 127)
        table = np.pad(scores, (0, SMALL_TABLE - len(scores)), constant_values=LOWEST)
        lengths = 2.0 ** (np.arange(LENGTH_BITS) - 1).clip(0)
        goals = tuning.share * factor * batch.chance.least(lengths[:, None], lengths)
        return cls(
            frozen(table.astype(np.int8).ravel()),
            min(round(scoring.gap_open * factor), 127),
            min(round(scoring.gap_extend * factor), _DEAREST_GAP),
            frozen(np.flatnonzero([letter == "#" for letter in tuning.pattern])),
            *(scoring.alphabet.definite, tuning.copies, tuning.screen, tuning.drop),
            frozen(goals.clip(*_GOALS).astype(np.int64).ravel()),
        )
