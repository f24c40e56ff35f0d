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
from seqpat.stats.karlin import ungapped_lambda

BIT = 4
"""Kernels score in quarters of a bit, so that a pair's score fits in a byte."""
SIDE = 32
"""The side of a table of pair scores, whose row is one vector lookup."""
LENIENT, MIDDLING, STRICT = range(3)
"""The levels of scores: for worn arrays, for usual ones, and for nearly perfect ones."""

_FIDELITY = np.array([0.58, 0.78, 0.94])
_FIDELITY_WITH_MATRIX = np.array([0.0, 0.25, 0.8])  # lower, as a matrix favours identity already
_GAP_OPEN = np.array([6.0, 6.5, 8.0])  # bits: purer arrays have fewer indels too
_GAP_EXTEND, _GAP_EXTEND_WITH_MATRIX = BIT, BIT * 3 // 4  # the loops of proteins vary in length
_BEST_MATCH, _BEST_PAIR = 4, 7  # bits, so that one rare symbol cannot pay for many mismatches
_PRIOR_COUNTS = 200  # so that a molecule of a few dozen letters has a nearly even background
_RAREST_POWER, _COMMONEST = 1.2, 0.5
"""No letter of a molecule surprises by more than 1.2 times the even share's bits, or under one."""
_UNKNOWN_ODDS = 0.5  # an unknown symbol costs a bit, so that no array runs on through them
_LEAST_ENTROPY, _MOST_CHANCE = 0.1, 0.9  # bounds for an input of nearly one symbol
_ALIKE = 0.52  # copies are about halfway from chance to identical: 64% in DNA


class LogOdds(NamedTuple):
    """Scores at each level."""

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


def _background(sequences: SequenceSet) -> Array:
    """The chance of each symbol.

    A short or very plain molecule is not its own background: poly-A alone is still a repeat, and
    does not make the other bases remarkable.
    """
    alphabet, counts = sequences.alphabet, sequences.counts.astype(float)
    counts[alphabet.known :] = 0
    molecule = alphabet in (DNA, PROTEIN)
    if molecule:
        counts[: alphabet.definite] += _PRIOR_COUNTS / alphabet.definite
    shares = np.maximum(counts, 0.5) / max(counts.sum(), 1)  # half a count for an absent symbol
    if molecule:
        return np.asarray(np.clip(shares, alphabet.definite**-_RAREST_POWER, _COMMONEST))
    return np.asarray(shares if np.count_nonzero(counts) > 1 else np.minimum(shares, _COMMONEST))


def _matrix_odds(sequences: SequenceSet, matrix: MatrixLike, shares: Array) -> Array:
    """The matrix as odds that average one in each row under this composition."""
    alphabet = sequences.alphabet
    if len(alphabet) > SIDE:
        raise OptionError(f"`matrix` serves at most {SIDE} symbols here; leave it out")
    scores = matrix_scoring(matrix, alphabet).table.astype(float)
    definite = scores[: alphabet.definite, : alphabet.definite]
    lambda_ = ungapped_lambda(definite, np.full(definite.shape, 1 / definite.size))
    if not 0 < lambda_ < np.inf:
        raise OptionError("`matrix` must score below zero on average, and some pair above it")
    odds, weights = np.exp(lambda_ * scores), shares[: alphabet.definite]
    odds /= np.average(odds[:, : len(weights)], axis=1, weights=weights)[:, None]
    odds[alphabet.known :] = odds[:, alphabet.known :] = _UNKNOWN_ODDS
    return np.asarray(odds)


def log_odds(sequences: SequenceSet, matrix: MatrixLike | None) -> tuple[LogOdds, Array | None]:
    """The scores, and their `gains` again if they are by pair: None compiles that code away."""
    alphabet, shares = sequences.alphabet, _background(sequences)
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
    gains, surprise = frozen(gains.astype(np.uint8).reshape(len(gains), -1)), -np.log2(shares)
    definite = shares[: alphabet.definite] / max(shares[: alphabet.definite].sum(), 1)
    chance = min(float(definite @ definite), _MOST_CHANCE)
    model = LogOdds(
        gains,
        penalties.astype(np.int64),
        np.rint(BIT * _GAP_OPEN).astype(np.int64),
        _GAP_EXTEND if matrix is None else _GAP_EXTEND_WITH_MATRIX,
        surprise,
        -np.log2(1 - np.minimum(shares, _COMMONEST)),
        alphabet.known,
        float(np.clip(definite @ surprise[: len(definite)], _LEAST_ENTROPY, _BEST_MATCH)),
        _ALIKE + (1 - _ALIKE) * chance if matrix is None else -np.inf,
    )
    return model, None if matrix is None else gains
