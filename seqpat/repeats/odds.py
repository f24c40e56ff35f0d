"""What a symbol says for a tandem repeat and against chance, given the input's composition.

A copy keeps each symbol of its unit with some fidelity. Otherwise it draws one by chance, or by
the substitution matrix. A score is the log of the odds, so a common symbol counts for little.
"""

from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import OptionError
from seqpat.io.matrices import MatrixLike, default_matrix, matrix_scoring

BIT = 4
"""Kernels score in quarters of a bit."""
PERIOD_BITS = 24
"""A proposal is `position << PERIOD_BITS | period`."""
SIDE = 32
"""The side of a table of pair scores, and so the most symbols that a matrix can serve."""

_FIDELITY = np.array([0.58, 0.78, 0.94])
_FIDELITY_WITH_MATRIX = np.array([0.0, 0.25, 0.8])
_GAP_OPEN = np.array([6.0, 6.5, 8.0])
_BEST_MATCH, _BEST_PAIR = 4, 7  # bits, so that one rare symbol cannot pay for many mismatches
_PRIOR_COUNTS = 200


class Odds(NamedTuple):
    """Scores at three levels of fidelity, the most lenient first."""

    gains: Array
    """`[level, symbol]`: a match's score plus the penalty. With a matrix, `[level, x, y]`."""
    penalties: Array
    gap_opens: Array
    gap_extend: int
    surprise: Array
    """The bits that it takes to name each symbol."""
    exclusion: Array
    """The bits gained by knowing that a symbol is not this one."""
    known: int
    entropy: float
    least_identity: float
    """What copies must reach. A matrix sees relatives at any identity."""


def composition(sequences: SequenceSet) -> Array:
    """The chance of each symbol.

    A short or very plain molecule is not its own background: poly-A alone is still a repeat, and
    does not make the other bases remarkable.
    """
    alphabet, counts = sequences.alphabet, sequences.counts.astype(float)
    counts[alphabet.known :] = 0
    molecule = alphabet in (DNA, PROTEIN)
    if molecule:
        counts[: alphabet.definite] += _PRIOR_COUNTS / alphabet.definite
    shares = np.maximum(counts, 0.5) / max(counts.sum(), 1)
    if molecule:
        return np.asarray(np.clip(shares, alphabet.definite**-1.2, 0.5))
    return np.asarray(shares if np.count_nonzero(counts) > 1 else np.minimum(shares, 0.5))


def _matrix_odds(sequences: SequenceSet, matrix: MatrixLike, shares: Array) -> Array:
    """The matrix as odds that average one in each row under this composition."""
    alphabet = sequences.alphabet
    if len(alphabet) > SIDE:
        raise OptionError(f"a matrix serves at most {SIDE} symbols here; leave it out")
    scores = matrix_scoring(matrix, alphabet).table.astype(float)
    definite = scores[: alphabet.definite, : alphabet.definite]
    if definite.mean() >= 0 or definite.max() <= 0:
        raise OptionError("the matrix must score below zero on average, and some pair above it")
    slopes = np.geomspace(1e-3, 12, 400) / definite.max()
    slope = slopes[np.argmax(np.exp(slopes[:, None, None] * definite).mean(axis=(1, 2)) >= 1)]
    odds = np.exp(slope * scores)
    weights = shares[: alphabet.definite]
    odds /= np.average(odds[:, : len(weights)], axis=1, weights=weights)[:, None]
    odds[alphabet.known :] = odds[:, alphabet.known :] = 0.5
    return np.asarray(odds)


def odds_of(sequences: SequenceSet, matrix: MatrixLike | None) -> tuple[Odds, Array | None]:
    """The scores, and their `gains` again if they are by pair: None compiles that code away."""
    alphabet, shares = sequences.alphabet, composition(sequences)
    matrix = default_matrix(alphabet) if matrix is None else matrix
    kept = (np.arange(len(alphabet)) < alphabet.known) / shares
    if matrix is None:
        fidelity = _FIDELITY[:, None]
        penalties = np.rint(-BIT * np.log2(1 - _FIDELITY))
        scores = np.minimum(np.log2(fidelity * kept + 1 - fidelity), _BEST_MATCH)
        gains = np.rint(BIT * scores) + penalties[:, None]
    else:
        fidelity = _FIDELITY_WITH_MATRIX[:, None, None]
        odds = fidelity * np.diag(kept) + (1 - fidelity) * _matrix_odds(sequences, matrix, shares)
        scores = np.rint(BIT * np.clip(np.log2(odds), -_BEST_PAIR, _BEST_PAIR))
        penalties, spare = -scores.min(axis=(1, 2)), (0, SIDE - len(alphabet))
        gains = np.pad(scores + penalties[:, None, None], ((0, 0), spare, spare))
    gains, surprise = frozen(gains.astype(np.uint8).reshape(3, -1)), -np.log2(shares)
    definite = shares[: alphabet.definite] / max(shares[: alphabet.definite].sum(), 1)
    found = Odds(
        gains,
        penalties.astype(np.int64),
        np.rint(BIT * _GAP_OPEN).astype(np.int64),
        BIT if matrix is None else BIT * 3 // 4,
        surprise,
        -np.log2(np.maximum(1 - shares, 0.5)),
        alphabet.known,
        float(np.clip(definite @ surprise[: len(definite)], 0.1, _BEST_MATCH)),
        0.52 + 0.48 * min(float(definite @ definite), 0.9) if matrix is None else -np.inf,
    )
    return found, None if matrix is None else gains
