"""The scores that chance gives local alignments (Karlin and Altschul 1990)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seqpat.core import DNA, PROTEIN, Array, Scoring, SequenceSet
from seqpat.stats.blast_constants import DNA_CONSTANTS, PROTEIN_CONSTANTS, ROBINSON

_SOFTNESS = 4
"""The power of the norm that rounds the corner where a length less an alignment's reaches zero."""
_LAMBDA_SHARES = np.linspace(0.3, 1, 300)
"""The values tried in a fit, as shares of the ungapped lambda: gaps can only lower it."""
_MEDIAN_COUNTS = np.geomspace(0.01, 100, 400)
"""The same for how often a pair reaches the median score. The answer is near ln 2."""


def usual_composition(database: SequenceSet) -> Array:
    """The share of each definite symbol: the standard one for DNA and protein, else as found."""
    alphabet = database.alphabet
    standard = {DNA: (1, 1, 1, 1), PROTEIN: ROBINSON}.get(alphabet)
    weights = np.array(standard or database.counts[: alphabet.definite] + 1, float)
    return np.asarray(weights / weights.sum())


def ungapped_lambda(scores: Array, chances: Array) -> float:
    """The positive root of `sum(chances * exp(x * scores)) = 1`, for arrays of one shape.

    It is 0 unless the mean score is negative, and infinite if nothing scores above zero.

    >>> round(ungapped_lambda(np.array([1, -1]), np.array([0.25, 0.75])), 4)  # ln 3
    1.0986
    """
    from seqpat.stats._karlin import solve_lambda

    return solve_lambda(np.array(scores, float).ravel(), np.array(chances, float).ravel())


def pair_scores(scoring: Scoring, composition: Array) -> tuple[Array, Array]:
    """What a random pair of definite symbols can score, and the chance of each."""
    if scoring.matrix is None:
        same = composition @ composition
        return np.array([scoring.match, scoring.mismatch]), np.array([same, 1 - same])
    count = len(composition)
    return scoring.matrix[:count, :count].ravel(), np.outer(composition, composition).ravel()


@dataclass(frozen=True)
class KarlinAltschul:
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

    def evalue(self, score: Any, m: Any, n: Any, trials: Any) -> Any:
        """How often this many pairs of such lengths would reach the score."""
        return trials * self.k * self.area(score, m, n) * np.exp(-self.lambda_ * score)

    def bits(self, score: Any) -> Any:
        return (self.lambda_ * score - np.log(self.k)) / np.log(2)

    def least_score(self, evalue: float, m: Any, n: Any, trials: Any) -> Any:
        """A score below which no target of length n or more can have this E-value."""
        ample = np.log(trials * self.k * m * n / evalue) / self.lambda_
        return np.log(trials * self.k * self.area(ample, m, n) / evalue) / self.lambda_


def published(scoring: Scoring) -> KarlinAltschul | None:
    """NCBI's constants, if BLAST has them for this scoring."""
    rows = ""
    if scoring.alphabet == DNA and scoring.matrix is None:
        rows = DNA_CONSTANTS.get((scoring.match, scoring.mismatch), "")  # type: ignore[arg-type]
    elif scoring.alphabet == PROTEIN and scoring.name in PROTEIN_CONSTANTS:
        rows = PROTEIN_CONSTANTS[scoring.name]
    for row in filter(None, rows.split(";")):
        existence, extension, lambda_, k, alpha, beta = map(float, row.split())
        if (existence + extension, extension) == (scoring.gap_open, scoring.gap_extend):
            return KarlinAltschul(lambda_, k, alpha, beta, "NCBI's")
    return None


def fitted(
    scores: Array, lengths: Array, *, size: int, step: float, ungapped: float
) -> KarlinAltschul:
    """The constants that best explain the local scores of random pairs, each `size` long.

    `lengths` are those of the first few alignments, and scores are multiples of `step`. Lambda and
    K are by maximum likelihood, from the upper half of the scores.
    """
    traced = scores[: len(lengths)]
    centred = traced - traced.mean()
    alpha = centred @ lengths / max(centred @ centred, 1e-9) or lengths.mean() / scores.mean()
    shape = KarlinAltschul(0, 0, alpha, lengths.mean() - alpha * traced.mean(), "fitted")

    median = max(step, np.quantile(scores, 0.5, method="lower"))
    values, counts = np.unique(scores[scores >= median], return_counts=True)
    lambdas, tails = _LAMBDA_SHARES[:, None, None] * ungapped, _MEDIAN_COUNTS[:, None]

    def below(score: Any) -> Any:
        ratio = shape.area(score, size, size) / shape.area(median, size, size)
        return np.exp(-tails * ratio * np.exp(-lambdas * (score - median)))

    likelihood = np.log(below(values + step) - below(values) + 1e-300) @ counts
    likelihood -= tails[:, 0] * (len(scores) - counts.sum())
    i, j = np.unravel_index(likelihood.argmax(), likelihood.shape)
    k = tails.item(j) * np.exp(lambdas.item(i) * median) / shape.area(median, size, size)
    return replace(shape, lambda_=lambdas.item(i), k=float(k))
