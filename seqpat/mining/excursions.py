"""Whether a short stretch is a change of composition, or only an excursion of its neighbour.

A stream with memory may stay among its rare symbols for a long time. The chance of that is
bounded by Chernoff's method: for the Markov chain of the neighbour, E exp(sum of weights) grows
as the largest eigenvalue of the transition matrix, each column times exp(its weight).
"""

import numpy as np

from seqpat.core import Array

MOST_STATES = 32  # the eigenvalues cost the cube of it
_TILTS = np.geomspace(0.02, 1, 10)  # of the log-ratio weights: 1 is best without memory
_LONGEST_NEIGHBOUR = 1 << 17  # positions that the chain is fitted to


def improbability(stretch: Array, neighbour: Array) -> float:
    """Minus the log of the chance that the neighbour's chain gives a stretch such a composition.

    Both are symbols, numbered from 0. Those that tell the two apart least count as one.
    """
    neighbour = neighbour[:_LONGEST_NEIGHBOUR]
    size = int(max(stretch.max(), neighbour.max())) + 1
    own, usual = (np.bincount(part, minlength=size) / len(part) for part in (stretch, neighbour))
    states = np.argsort(np.argsort(-abs(np.sqrt(own) - np.sqrt(usual)))).clip(max=MOST_STATES - 1)
    size, path = min(size, MOST_STATES), states[neighbour]
    counts = np.bincount(states[stretch], minlength=size)
    usual = (np.bincount(path, minlength=size) + 0.5) / (len(path) + size / 2)
    steps = np.bincount(path[:-1] * size + path[1:], minlength=size * size).reshape(size, size)
    chain = (steps + usual) / (steps.sum(axis=1, keepdims=True) + 1)
    weights = _TILTS[:, None] * np.log((counts + usual) / (len(stretch) + 1) / usual)
    growth = abs(np.linalg.eigvals(chain * np.exp(weights)[:, None])).max(axis=1)
    return float((weights @ counts - len(stretch) * np.log(growth)).max())
