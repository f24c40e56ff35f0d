"""What E-values need alignments for: constants from random pairs, and allowance for composition."""

from dataclasses import dataclass

import numpy as np

from seqpat.alignment import align_ranges, score_ranges
from seqpat.compute import log
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.errors import OptionError
from seqpat.stats.karlin import KarlinAltschul, PairScores, fitted

_TRIALS, _TRACED, _TRIAL_LENGTH = 12_000, 1500, 512
"""Random pairs for a fit, those whose length is also found, and the symbols a side."""
_POOL = 1 << 19  # the random symbols from which they are cut: one half for each side
_END_TO_END, _TOO_LONG = 0.3, 0.12
"""Chance alignments longer than these shares of a trial mean no statistics, and poor ones."""

_LEAST_SCALE = 0.2  # however biased a pair is, a long enough alignment still counts
_RECORD_PRIOR, _SPAN_PRIOR, _SPAN_ALLOWANCE = 1.0, 30.0, 1.12
"""Any two stretches that align resemble each other, so their composition is taken on less trust
than that of whole records, and may lower lambda by about a tenth for nothing."""
_SLIGHT_BIAS, _STRONG_BIAS = 0.25, 5
"""On shuffled proteins, a slight bias matters less than it would without gaps, and a strong one
more. These weigh the loss of lambda, and its square."""
_PROTEIN_VARIETY = 20
"""In a larger alphabet than this, a few symbols say little about their composition."""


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
    lengths, ungapped = traced.a_end - traced.a_start, PairScores.of(scoring, composition).lambda_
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


@dataclass(frozen=True, eq=False)
class CompositionScale:
    """The share of its score that a pair of unusual composition keeps (Schäffer 2001)."""

    usual: PairScores
    variety: float
    """How many equally common symbols would match as seldom as the usual ones do."""

    @classmethod
    def of(cls, scoring: Scoring, composition: Array) -> "CompositionScale":
        return cls(PairScores.of(scoring, composition), 1 / float(composition @ composition))

    def _ratios(self, a: SequenceSet, b: SequenceSet, ranges: Array, prior: float) -> Array:
        """The ungapped lambda of each pair of ranges over the usual one."""
        prior += 2 * max(0.0, self.variety - _PROTEIN_VARIETY)
        return self.usual.lambdas(a.codes, b.codes, ranges, prior) / self.usual.lambda_

    def of_records(self, a: SequenceSet, b: SequenceSet, ranges: Array) -> Array:
        """By the composition of the whole records."""
        loss = 1 - np.minimum(self._ratios(a, b, ranges, _RECORD_PRIOR), 1)
        if len(self.usual.level_of):  # scored by a matrix
            loss *= _SLIGHT_BIAS + _STRONG_BIAS * loss
        return np.asarray(np.maximum(1 - loss, _LEAST_SCALE))

    def of_spans(self, a: SequenceSet, b: SequenceSet, ranges: Array) -> Array:
        """By that of the aligned parts, which shows up a low-complexity stretch."""
        ratios = self._ratios(a, b, ranges, _SPAN_PRIOR)
        return np.asarray(np.clip(_SPAN_ALLOWANCE * ratios, _LEAST_SCALE, 1))
