"""E-values and bit scores (Karlin and Altschul 1990), corrected for length and for composition."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqpat.alignment.ranges import align_ranges, score_ranges
from seqpat.compute import log
from seqpat.core import DNA, PROTEIN, Array, Scoring, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import OptionError
from seqpat.stats.blast_constants import DNA_CONSTANTS, PROTEIN_CONSTANTS, ROBINSON

_SOFTNESS = 4
_LEAST_WORTH, _SPAN_PRIOR, _SPAN_ALLOWANCE = 0.2, 30.0, 1.12
_TRIALS, _TRACED, _TRIAL_LENGTH = 12_000, 1500, 512


def usual_composition(database: SequenceSet) -> Array:
    """The share of each definite symbol: the standard one for DNA and protein, else as found."""
    alphabet = database.alphabet
    standard = {DNA: (1, 1, 1, 1), PROTEIN: ROBINSON}.get(alphabet)
    weights = np.array(standard or database.counts[: alphabet.definite] + 1, float)
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Statistics:
    """Unrelated sequences of lengths m and n reach S about `K m n exp(-lambda S)` times."""

    lambda_: float
    k: float
    alpha: float
    beta: float
    """Such an alignment is about `alpha * S + beta` long, and cannot start nearer an end."""
    source: str

    def __str__(self) -> str:
        return f"lambda {self.lambda_:.3g}, K {self.k:.2g} ({self.source})"

    def area(self, score: Any, m: Any, n: Any) -> Any:
        """The places to start. Each side tends to its length less the alignment's, or to zero."""
        span = np.maximum(self.alpha * score + self.beta, 1)
        a, b = (np.expm1(np.log1p((side / span) ** _SOFTNESS) / _SOFTNESS) for side in (m, n))
        return a * b * span**2

    def evalue(self, score: Any, m: Any, n: Any, trials: int) -> Any:
        """How often this many pairs of such lengths would reach the score."""
        return trials * self.k * self.area(score, m, n) * np.exp(-self.lambda_ * score)

    def bits(self, score: Any) -> Any:
        return (self.lambda_ * score - np.log(self.k)) / np.log(2)

    def least_score(self, evalue: float, m: Any, n: Any, trials: int) -> Any:
        """A score below which no target of length n or more can have this E-value."""
        ample = np.log(trials * self.k * m * n / evalue) / self.lambda_
        return np.log(trials * self.k * self.area(ample, m, n) / evalue) / self.lambda_


def _published(scoring: Scoring) -> Statistics | None:
    rows = ""
    if scoring.alphabet == DNA and scoring.matrix is None:
        rows = DNA_CONSTANTS.get((scoring.match, scoring.mismatch), "")  # type: ignore[arg-type]
    elif scoring.alphabet == PROTEIN and scoring.name in PROTEIN_CONSTANTS:
        rows = PROTEIN_CONSTANTS[scoring.name]
    for row in filter(None, rows.split(";")):
        existence, extension, lambda_, k, alpha, beta = map(float, row.split())
        if (existence + extension, extension) == (scoring.gap_open, scoring.gap_extend):
            return Statistics(lambda_, k, alpha, beta, "NCBI's")
    return None


def _fitted(
    scoring: Scoring, composition: Array, seed: int, threads: int | None = None
) -> Statistics:
    """By maximum likelihood, from the upper half of the scores of random pairs."""
    rng, size = np.random.default_rng(seed), _TRIAL_LENGTH
    codes = rng.choice(len(composition), 1 << 19, p=composition).astype(scoring.alphabet.dtype)
    starts = rng.integers(len(codes) // 2 - size, size=(_TRIALS, 2)) + np.array(
        [0, len(codes) // 2]
    )
    ranges = starts.repeat(2, axis=1) + np.array([0, size, 0, size])
    traced = align_ranges(
        codes, codes, ranges[:_TRACED], scoring, mode="local", paths=False, threads=threads
    )
    lengths, ungapped = traced.a_end - traced.a_start, Bias(scoring, composition).usual_lambda
    if lengths.mean() > 0.3 * size or not traced.score.any() or not ungapped:
        raise OptionError(
            "under this scoring, unrelated sequences align from end to end or not at all, so there "
            "are no E-values; matches must score, and mismatches and gaps must cost more"
        )
    if lengths.mean() > 0.12 * size:
        log.warning(
            "gaps this cheap make chance alignments long, and E-values several times too low"
        )
    scores = score_ranges(codes, codes, ranges, scoring, mode="local", threads=threads)
    step = np.gcd.reduce(np.rint(scores * scoring.scale).astype(int)) / scoring.scale
    centred = traced.score - traced.score.mean()
    alpha = centred @ lengths / max(centred @ centred, 1e-9) or lengths.mean() / scores.mean()
    shape = Statistics(0, 0, alpha, lengths.mean() - alpha * traced.score.mean(), "fitted")

    median = max(step, np.quantile(scores, 0.5, method="lower"))
    values, counts = np.unique(scores[scores >= median], return_counts=True)
    lambdas = np.linspace(0.3, 1, 300)[:, None, None] * ungapped  # gaps can only lower it
    tails = np.geomspace(0.01, 100, 400)[:, None]  # how often the median is reached, on average

    def below(score: Any) -> Any:
        ratio = shape.area(score, size, size) / shape.area(median, size, size)
        return np.exp(-tails * ratio * np.exp(-lambdas * (score - median)))

    likelihood = np.log(below(values + step) - below(values) + 1e-300) @ counts
    likelihood -= tails[:, 0] * (len(scores) - counts.sum())
    i, j = np.unravel_index(likelihood.argmax(), likelihood.shape)
    k = tails.item(j) * np.exp(lambdas.item(i) * median) / shape.area(median, size, size)
    return replace(shape, lambda_=lambdas.item(i), k=float(k))


def statistics_of(
    scoring: Scoring, composition: Array, seed: int = 0, threads: int | None = None
) -> Statistics:
    """NCBI's constants where they exist; otherwise fitted."""
    return _published(scoring) or _fitted(scoring, composition, seed, threads)


@dataclass(frozen=True, eq=False)
class Bias:
    """How much a score is worth between stretches of unusual composition (Schäffer 2001)."""

    scoring: Scoring
    composition: Array

    @cached_property
    def _model(self) -> tuple[Array, Array, Array, int]:
        scoring, shares, count = self.scoring, self.composition, len(self.composition)
        if scoring.matrix is None:
            same = shares @ shares
            levels = np.array([scoring.mismatch, scoring.match], float)
            return levels, np.array([1 - same, same]), np.empty(0, np.intp), count
        levels, which = np.unique(scoring.matrix[:count, :count].ravel(), return_inverse=True)
        return levels, np.bincount(which, np.outer(shares, shares).ravel()), which, count

    @cached_property
    def usual_lambda(self) -> float:
        from seqpat.stats._karlin import ungapped_lambda

        return ungapped_lambda(*self._model[:2])

    def _ratios(self, a: SequenceSet, b: SequenceSet, ranges: Array, prior: float) -> Array:
        """The ungapped lambda of each pair of ranges over the usual one."""
        from seqpat.stats._karlin import pair_lambdas

        # In an alphabet larger than protein's, a few symbols say little about their composition.
        prior += max(0.0, 2 / float(self.composition @ self.composition) - 40)
        out = np.empty(len(ranges))
        pair_lambdas(a.codes, b.codes, frozen(ranges), self._model, prior, out)
        return np.asarray(out / self.usual_lambda)

    def of_records(self, a: SequenceSet, b: SequenceSet, ranges: Array) -> Array:
        """The share of its score that a pair keeps for the composition of its whole records."""
        loss = 1 - np.minimum(self._ratios(a, b, ranges, 1.0), 1)
        if self.scoring.matrix is not None:
            # On shuffled proteins, a slight bias matters less than it would without gaps, and a
            # strong one more.
            loss *= 0.25 + 5 * loss
        return np.asarray(np.maximum(1 - loss, _LEAST_WORTH))

    def of_spans(self, a: SequenceSet, b: SequenceSet, ranges: Array) -> Array:
        """The same for the aligned parts, which shows up a low-complexity stretch.

        Any two stretches that align resemble each other, so this is more lenient.
        """
        ratios = self._ratios(a, b, ranges, _SPAN_PRIOR)
        return np.asarray(np.clip(_SPAN_ALLOWANCE * ratios, _LEAST_WORTH, 1))
