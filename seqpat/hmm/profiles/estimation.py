"""From aligned rows to probabilities: match columns, weights, an effective number and priors."""

from dataclasses import dataclass, replace
from math import exp, log, log2
from typing import TYPE_CHECKING

import numpy as np

from seqpat.compute import require_memory
from seqpat.core import PROTEIN, Alphabet, Array
from seqpat.core.arrays import frozen
from seqpat.hmm.profiles.priors import REMOTE_MOVES, Prior, prior_for, substituted
from seqpat.hmm.profiles.profile import DD, DM, IM, MD, Profile

if TYPE_CHECKING:
    from seqpat.hmm.profiles._counts import Letters

OCCUPANCY = 0.5
"""The weighted share of the rows that fill a match column, unless another is given."""
_FRAGMENT = 0.5  # a row that spans less of the core than this
_THIN = 0.05  # the core has no column with less of the greatest depth than this
_LEAST_BITS = 45  # that a whole match should score, however short the profile
_BLUR = 0.5  # the part of a remote profile's scores that substitutions give, unless it is short
_CLOSE, _MOST_STEPS = 0.01, 30  # for the logarithm of the information
_TABLE_BYTES = 64  # for each state and symbol, in all the tables


@dataclass(frozen=True)
class Rows:
    """The letters of a family, end to end, and the column of each."""

    codes: Array
    offsets: Array
    columns: Array
    alphabet: Alphabet
    is_match: Array
    """For each column."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def _letters(self) -> "Letters":
        from seqpat.hmm.profiles._counts import Letters

        states = np.where(self.is_match, self.is_match.cumsum() - 1, -1)
        return Letters(frozen(self.codes), frozen(self.offsets), frozen(self.columns), states)

    def counts(self, weights: Array) -> tuple[Array, Array]:
        """Of each code in each match state, and of the moves out of each node."""
        from seqpat.hmm.profiles._counts import tally

        size, kinds = int(self.is_match.sum()), len(self.alphabet)
        what = f"a profile of {size:,} columns and {kinds:,} symbols"
        require_memory(_TABLE_BYTES * size * kinds, what, "use shorter records")
        symbols, moves = np.zeros((size, kinds)), np.zeros((size + 1, 7))
        tally(self._letters, weights, symbols, moves)
        return symbols, moves

    def weights(self) -> Array:
        """They discount relatives (Henikoff and Henikoff 1994), and have a mean of 1."""
        from seqpat.hmm.profiles._counts import row_means

        counts, weights = self.counts(np.ones(len(self)))[0], np.empty(len(self))
        counts[:, self.alphabet.definite :] = 0
        shared = counts * np.count_nonzero(counts, axis=1, keepdims=True)
        row_means(self._letters, 1 / np.where(shared, shared, np.inf), weights)
        return weights / (weights.mean() or 1)


def _depths(starts: Array, ends: Array, weights: Array, width: int) -> Array:
    """For each column, the weight of the rows that span it."""
    begun, ended = (np.bincount(side, weights, width + 1) for side in (starts, ends))
    return np.asarray(np.cumsum(begun - ended)[:-1])


def _occupancy(rows: Rows, weights: Array) -> Array:
    """The share of the rows that fill each column. A fragment counts only where it lies."""
    lengths, width = np.diff(rows.offsets), len(rows.is_match)
    unknown = np.zeros(len(rows.codes), rows.codes.dtype)
    every = replace(rows, codes=unknown, alphabet=Alphabet("x"), is_match=np.ones(width, bool))
    filled, weights = every.counts(weights)[0][:, 0], weights[lengths > 0]
    starts = rows.columns[rows.offsets[:-1][lengths > 0]]
    ends = rows.columns[rows.offsets[1:][lengths > 0] - 1] + 1
    depths = _depths(starts, ends, weights, width)
    least = max(_THIN * depths.max(), min(1.5, depths.max()))
    core = np.append(0, np.cumsum((depths >= least) & (filled >= OCCUPANCY * depths)))
    is_part = core[ends] - core[starts] < _FRAGMENT * core[-1]
    present = weights[~is_part].sum() + _depths(starts, ends, weights * is_part, width)
    return np.asarray(filled / present.clip(1e-9))


def with_match_columns(rows: Rows, occupancy: float = OCCUPANCY) -> Rows:
    """Those that enough rows fill. Weights come from the columns that plain counts would choose."""

    def chosen(weights: Array) -> Rows:
        shares = _occupancy(rows, weights)
        return replace(
            rows, is_match=(shares > 0) & (shares >= min(occupancy, shares.max()) - 1e-9)
        )

    return chosen(chosen(np.ones(len(rows))).weights().clip(1e-6))


def _with_unknown(alphabet: Alphabet) -> Alphabet:
    """A profile's alphabet. Words and the like are never all known."""
    if alphabet.unit == "letters" or alphabet.unknown is not None:
        return alphabet
    return replace(alphabet, unknown="?" * (1 + max(map(len, alphabet.symbols))))


def _definite(counts: Array, alphabet: Alphabet) -> Array:
    """An ambiguity code is shared among the symbols that it stands for."""
    plain = counts[:, : alphabet.definite].copy()
    for symbol, meant in alphabet.ambiguity.items():
        if meant and (column := counts[:, alphabet.index[symbol]]).any():
            plain[:, alphabet.encode(meant)] += column[:, None] / len(meant)
    return plain


def information(emissions: Array, background: Array) -> Array:
    """The relative entropy of each match state, in bits."""
    return np.asarray((emissions * np.log2(emissions.clip(1e-30) / background)).sum(axis=1))


def _wanted_bits(prior: Prior, size: int) -> float:
    return max(prior.bits, (_LEAST_BITS + log2(size * (size + 1) / 2)) / size)


def _thinned(counts: Array, prior: Prior, background: Array) -> tuple[Array, float]:
    """The emissions, and the share of the counts that leaves them the information wanted."""
    size = len(counts)
    wanted = _wanted_bits(prior, size)
    # Information grows much as a power of the share, so secants in logarithms need few steps.
    place, slope = 0.0, 1.0
    last: tuple[float, float] | None = None
    start = -log(max(counts.sum() / size / 3, 1))
    for _ in range(_MOST_STEPS):
        place = start if last is None else min(last[0] - last[1] / slope, last[0] + 3, 0)
        emissions = prior.emissions(counts * exp(place))
        excess = log(max(information(emissions, background).mean(), 1e-9) / wanted)
        if abs(excess) < _CLOSE or (excess < 0 and not place):
            break
        if last is not None:
            slope = max((excess - last[1]) / (place - last[0]), 0.05)
        last = place, excess
    return emissions, exp(place)


def _transitions(counts: Array) -> Array:
    """No path deletes before the first match state, or after the last."""
    counts[-1, MD] = counts[[0, -1], DD] = 0
    parts = np.split(counts, [IM, DM], axis=1)
    return np.hstack([part / part.sum(axis=1, keepdims=True) for part in parts])


def estimated(rows: Rows, background: Array, name: str, *, remote: bool = False) -> Profile:
    """The profile of these rows, not yet calibrated.

    A `remote` one of a protein is blurred, to find what is unlike all the rows so far.
    """
    prior = prior_for(rows.alphabet, background)
    symbols, moves = rows.counts(rows.weights())
    counts, expected = _definite(symbols, rows.alphabet), prior.moves
    emissions, share = _thinned(counts, prior, background)
    if remote and rows.alphabet == PROTEIN:
        blur = _BLUR * prior.bits / _wanted_bits(prior, len(counts))
        emissions = emissions ** (1 - blur) * substituted(counts, background) ** blur
        emissions, expected = (
            emissions / emissions.sum(axis=1, keepdims=True),
            np.array(REMOTE_MOVES),
        )
    transitions = _transitions(moves * share + expected)
    notes = {"NSEQ": str(len(rows)), "EFFN": f"{share * len(rows):f}"}
    return Profile(
        name,
        _with_unknown(rows.alphabet),
        emissions,
        transitions,
        background=background,
        notes=notes,
    )
