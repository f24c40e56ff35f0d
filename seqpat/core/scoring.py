"""What a pair of symbols scores and what a gap costs."""

from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from math import isfinite, lcm

import numpy as np

from seqpat.core.alphabet import Alphabet
from seqpat.core.arrays import Array, frozen
from seqpat.errors import OptionError

LARGEST_SCORE = 30_000  # within 16 bits; scaled by `_FINEST`, sums of a few still fit in 32
_FINEST = 1000  # three decimals cover the scores that people use, such as a gap cost of 0.5


@dataclass(frozen=True, eq=False)
class Scoring:
    """A substitution matrix over an alphabet, or else match and mismatch scores; and gap costs.

    A gap of length L costs `gap_open + (L - 1) * gap_extend`. Without a matrix an unknown
    symbol mismatches everything, itself included. Kernels work in integers: every value
    times `scale` is one.
    """

    alphabet: Alphabet
    _: KW_ONLY
    matrix: Array | None = None
    """`matrix[code in a, code in b]`."""
    match: float = 1
    mismatch: float = 0
    gap_open: float = 0
    gap_extend: float = 0
    name: str = ""
    """The matrix's name."""

    def __post_init__(self) -> None:
        if self.matrix is not None:
            vars(self)["matrix"] = matrix = frozen(np.array(self.matrix, float))
            if matrix.shape != (len(self.alphabet),) * 2:
                raise OptionError("a matrix has a row and a column for each symbol of its alphabet")
        elif self.match <= self.mismatch:
            raise OptionError("`match` must be above `mismatch`; scores are signed, as in 2 and -3")
        if min(self.gap_open, self.gap_extend) < 0:
            raise OptionError("gap costs are positive: they are taken off the score")
        if not all(isfinite(v) and abs(v) <= LARGEST_SCORE for v in self._values):
            raise OptionError(f"scores and costs lie within ±{LARGEST_SCORE:,}")
        if self.scale > _FINEST or any(
            abs(v * self.scale - round(v * self.scale)) > 1e-6 for v in self._values
        ):
            raise OptionError("scores and costs have at most three decimals; round them")

    def __str__(self) -> str:
        if self.matrix is None:
            return f"match {self.match:+g}, mismatch {self.mismatch:+g}"
        return self.name or "a custom matrix"

    @cached_property
    def _values(self) -> list[float]:
        pairs = [self.match, self.mismatch] if self.matrix is None else set(self.matrix.flat)
        return [*map(float, pairs), self.gap_open, self.gap_extend]

    @cached_property
    def scale(self) -> int:
        """The least factor that makes every score and cost a whole number."""
        return lcm(*(Fraction(v).limit_denominator(_FINEST).denominator for v in self._values))

    def scaled(self, value: float) -> int:
        return round(value * self.scale)

    def unscaled(self, scores: Array) -> Array:
        """Kernel scores in the user's units: integers, unless the scoring has fractions."""
        return scores if self.scale == 1 else scores / self.scale

    @cached_property
    def table(self) -> Array:
        """The scaled score of every pair of codes. Its size is the alphabet's squared."""
        pairs = self.matrix
        if pairs is None:
            pairs = np.full((len(self.alphabet),) * 2, float(self.mismatch))
            known = np.arange(self.alphabet.known)
            pairs[known, known] = self.match
        return frozen(np.rint(pairs * self.scale).astype(np.int32))

    def pairs(self, a: Array, b: Array) -> Array:
        """The scaled scores of codes taken pair by pair, for an alphabet of any size."""
        if self.matrix is not None:
            return np.asarray(self.table[a, b])
        identical = (a == b) & (a < self.alphabet.known)
        return np.where(identical, self.scaled(self.match), self.scaled(self.mismatch))
