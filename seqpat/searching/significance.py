"""The constants of E-values for a scoring that BLAST lacks, from alignments of random pairs."""

import numpy as np

from seqpat.alignment import align_ranges, score_ranges
from seqpat.compute import log
from seqpat.core import Array, Scoring
from seqpat.errors import OptionError
from seqpat.stats.karlin import KarlinAltschul, fitted, pair_scores, ungapped_lambda

_TRIALS, _TRACED, _TRIAL_LENGTH = 12_000, 1500, 512
"""Random pairs for a fit, those whose length is also found, and the symbols a side."""
_POOL = 1 << 19  # the random symbols from which they are cut: one half for each side
_END_TO_END, _TOO_LONG = 0.3, 0.12
"""Chance alignments longer than these shares of a trial mean no statistics, and poor ones."""


def simulated(
    scoring: Scoring, composition: Array, seed: int, threads: int | None = None
) -> KarlinAltschul:
    """The constants that random pairs of this composition show."""
    rng, size, half = np.random.default_rng(seed), _TRIAL_LENGTH, _POOL // 2
    codes = rng.choice(len(composition), _POOL, p=composition).astype(scoring.alphabet.dtype)
    starts = rng.integers(half - size, size=(_TRIALS, 2)) + np.array([0, half])
    ranges = starts.repeat(2, axis=1) + np.array([0, size, 0, size])
    traced = align_ranges(
        codes, codes, ranges[:_TRACED], scoring, mode="local", paths=False, threads=threads
    )
    lengths = traced.a_end - traced.a_start
    ungapped = ungapped_lambda(*pair_scores(scoring, composition))
    if lengths.mean() > _END_TO_END * size or not traced.score.any() or not ungapped:
        raise OptionError(
            "under this scoring, unrelated sequences align from end to end or not at all, so there "
            "are no E-values; matches must score, and mismatches and gaps must cost more"
        )
    if lengths.mean() > _TOO_LONG * size:
        log.warning(
            "gaps this cheap make chance alignments long, and E-values several times too low"
        )
    scores = score_ranges(codes, codes, ranges, scoring, mode="local", threads=threads)
    step = np.gcd.reduce(np.rint(scores * scoring.scale).astype(int)) / scoring.scale
    return fitted(scores, lengths, size=size, step=step, ungapped=ungapped)
