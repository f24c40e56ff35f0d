"""Profiles' scores as bytes, laid side by side for the ungapped filter."""

from functools import lru_cache

import numpy as np

from seqpat.core import Alphabet, Array
from seqpat.core.arrays import frozen

DEPTH, PANEL = 8, 64
"""The match states in a lane, and the lanes in a panel: the widest register of any CPU."""
ZERO = -128
PER_NAT = 3 / np.log(2)
_BETWEEN = 2  # states of the lowest score, which bring any diagonal to zero before the next profile


@lru_cache(maxsize=8)
def meanings(alphabet: Alphabet) -> Array:
    """For each symbol past the definite ones, those that it stands for, as HMMER has them.

    An alphabet with no unknown symbol is given one.
    """
    definite = alphabet.symbols[: alphabet.definite]
    known = {**alphabet.ambiguity, **({"U": "C", "O": "K"} if alphabet.name == "protein" else {})}
    rows = [
        [symbol == alphabet.unknown or each in set(known.get(symbol, "")) for each in definite]
        for symbol in alphabet.symbols[alphabet.definite :]
    ]
    rows += [[True] * len(definite)] * (alphabet.unknown is None)
    return frozen(np.array(rows, bool).reshape(-1, alphabet.definite))


def lane_counts(lengths: Array) -> Array:
    return np.asarray(-((lengths + _BETWEEN) // -DEPTH))


def lanes_of(emissions: Array, background: Array, meant: Array) -> Array:
    """One profile's scores, by lane, state and symbol."""
    scores = np.log(np.maximum(emissions, 1e-30) / background)
    weights = meant * background
    scores = np.hstack([scores, scores @ weights.T / np.maximum(weights.sum(axis=1), 1e-30)])
    scores[:, len(background) :][:, ~meant.any(axis=1)] = ZERO
    lanes = np.full((lane_counts(np.array(len(scores))) * DEPTH, scores.shape[1]), ZERO, np.int8)
    lanes[: len(scores)] = np.rint(scores * PER_NAT).clip(ZERO, 127)
    return lanes.reshape(-1, DEPTH, scores.shape[1])


def panels_of(lanes: list[Array]) -> Array:
    """The lanes of several profiles, by panel, symbol, state and lane."""
    from seqpat.compute.simd import aligned

    shape = lanes[0].shape[1:]
    spare = np.full((-sum(map(len, lanes)) % PANEL, *shape), ZERO, np.int8)
    joined = np.concatenate([*lanes, spare]).reshape(-1, PANEL, *shape).transpose(0, 3, 2, 1)
    panels = aligned(joined.size, np.int8).reshape(joined.shape)
    panels[...] = joined
    return panels
