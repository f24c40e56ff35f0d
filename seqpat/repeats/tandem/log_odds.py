"""What a symbol says for a tandem repeat and against chance, given a composition.

A copy keeps each symbol of its unit with some fidelity. Otherwise it draws one by chance, or by
the substitution matrix. A score is the log of the odds, so a common symbol counts for little.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqpat.core import DNA, PROTEIN, Alphabet, Array, SequenceSet
from seqpat.core.arrays import frozen
from seqpat.errors import OptionError
from seqpat.io.matrices import MatrixLike, default_matrix, matrix_scoring
from seqpat.stats.karlin import ungapped_lambda, usual_composition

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
_PRIOR_COUNTS = 10  # for each letter, so that a very short molecule has the usual composition
_NOISE, _FINEST = 6, 1 / 8
"""A base's share is rounded to about so many bits over the root of the length, which is more than
chance moves it, and to no less than so many. Most records then have one of a few backgrounds."""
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
    period_given: bool
    """Whether a consensus keeps the length of its seed."""


def _biases(sequences: SequenceSet, usual: Array) -> Array:
    """`[record, letter]`: by how many bits a letter is commoner than usual, rounded."""
    counts = sequences.counts[None, : len(usual)]
    if len(sequences) > 1:
        counts = np.column_stack([sequences.sums(sequences.codes == k) for k in range(len(usual))])
    counts = counts + _PRIOR_COUNTS * len(usual) * usual
    totals = counts.sum(axis=1, keepdims=True)
    biases = np.log2(counts / totals / usual)
    if sequences.alphabet == PROTEIN:  # twenty letters vary in too many ways: only doubling counts
        return np.asarray(np.floor(biases.clip(0)))
    steps = np.exp2(np.rint(np.log2(_NOISE / np.sqrt(totals)))).clip(_FINEST)
    return np.asarray(np.rint(biases / steps) * steps)


def backgrounds(sequences: SequenceSet) -> Iterator[tuple[Array, Array]]:
    """Groups of records, each with the chance of each symbol in them.

    A molecule has its own composition, within bounds: poly-A alone is still a repeat, and does not
    make the other bases remarkable. The records of a stream share one, as they do their alphabet.
    """
    alphabet = sequences.alphabet
    if alphabet not in (DNA, PROTEIN):
        counts = sequences.counts * (np.arange(len(alphabet)) < alphabet.known)
        shares = np.maximum(counts, 0.5) / max(counts.sum(), 1)  # half a count for an absent symbol
        plain = np.count_nonzero(counts) <= 1
        yield np.arange(len(sequences)), np.minimum(shares, _COMMONEST) if plain else shares
        return
    usual = usual_composition(sequences)
    biases = _biases(sequences, usual)
    order = np.lexsort(biases.T)
    for records in np.split(order, np.flatnonzero(np.diff(biases[order], axis=0).any(axis=1)) + 1):
        shares = np.pad(usual * np.exp2(biases[records[0]]), (0, len(alphabet) - len(usual)))
        yield records, np.clip(shares / shares.sum(), len(usual) ** -_RAREST_POWER, _COMMONEST)


def _matrix_odds(alphabet: Alphabet, matrix: MatrixLike, shares: Array) -> Array:
    """The matrix as odds that average one in each row under this composition."""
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


def log_odds(
    alphabet: Alphabet, shares: Array, matrix: MatrixLike | None
) -> tuple[LogOdds, Array | None]:
    """The scores, and their `gains` again if they are by pair: None compiles that code away."""
    matrix = default_matrix(alphabet) if matrix is None else matrix
    kept = (np.arange(len(alphabet)) < alphabet.known) / shares
    if matrix is None:
        fidelity = _FIDELITY[:, None]
        penalties = np.rint(-BIT * np.log2(1 - _FIDELITY))
        scores = np.minimum(np.log2(fidelity * kept + 1 - fidelity), _BEST_MATCH)
        gains = np.rint(BIT * scores) + penalties[:, None]
    else:
        fidelity = _FIDELITY_WITH_MATRIX[:, None, None]
        odds = fidelity * np.diag(kept) + (1 - fidelity) * _matrix_odds(alphabet, matrix, shares)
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
        period_given=False,
    )
    return model, None if matrix is None else gains
