"""Passes over the letters of aligned rows, and the posterior mean under a Dirichlet mixture."""

import math
from typing import NamedTuple

import numpy as np

from seqpat.compute.jit import kernel
from seqpat.core import Array
from seqpat.hmm.profiles.profile import DD, DM, II, IM, MD, MI, MM


class Letters(NamedTuple):
    """Rows end to end. A letter's state is that of its column, or -1 in an insert."""

    codes: Array
    offsets: Array
    columns: Array
    states: Array


@kernel
def tally(rows: Letters, weights: Array, symbols: Array, moves: Array) -> None:
    """Add each row's weight to the symbols of its states, and to the moves between them.

    Moves out of state k are in row k + 1. No path both inserts and deletes between two matches,
    so as many of those as there are of both count as matches.
    """
    for row in range(len(weights)):
        weight, last, inserted = weights[row], -1, 0
        for letter in range(rows.offsets[row], rows.offsets[row + 1]):
            state = rows.states[rows.columns[letter]]
            if state < 0:
                inserted += 1
                continue
            symbols[state, rows.codes[letter]] += weight
            if last >= 0:
                extra = inserted - (state - last - 1)
                if extra > 0:
                    moves[last + 1, MI] += weight
                    moves[last + 1, II] += weight * (extra - 1)
                    moves[last + 1, IM] += weight
                    last += 1
                elif extra < 0:
                    moves[last + 1, MD] += weight
                    for node in range(last + 2, last + 1 - extra):
                        moves[node, DD] += weight
                    moves[last + 1 - extra, DM] += weight
                    last += 1 - extra
                for node in range(last + 1, state + 1):
                    moves[node, MM] += weight
            last, inserted = state, 0


@kernel
def row_means(rows: Letters, values: Array, means: Array) -> None:
    """For each row, the mean over its matched letters of a value by state and symbol."""
    for row in range(len(means)):
        total, count = 0.0, 0
        for letter in range(rows.offsets[row], rows.offsets[row + 1]):
            state = rows.states[rows.columns[letter]]
            if state >= 0:
                total += values[state, rows.codes[letter]]
                count += 1
        means[row] = total / max(count, 1)


@kernel
def responsibilities(counts: Array, alphas: Array, logs: Array) -> None:
    """Add to each row of `logs` the log chance of its counts under each component."""
    for part in range(len(alphas)):
        alpha = alphas[part]
        bases = np.empty(len(alpha))
        strength = 0.0
        for symbol in range(len(alpha)):
            bases[symbol] = math.lgamma(alpha[symbol])
            strength += alpha[symbol]
        for state in range(len(counts)):
            chance, seen = math.lgamma(strength), 0.0
            for symbol in range(len(alpha)):
                count = counts[state, symbol]
                if count > 0:
                    chance += math.lgamma(count + alpha[symbol]) - bases[symbol]
                    seen += count
            logs[state, part] += chance - math.lgamma(seen + strength)
