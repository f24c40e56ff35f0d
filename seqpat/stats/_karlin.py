"""How readily random symbols score without gaps."""

import numpy as np

from seqpat.compute.jit import kernel
from seqpat.core import Array

_MOST_STEPS, _TOLERANCE = 40, 1e-5
"""Newton's method doubles its digits at each step, so the last step's size overstates the error."""


@kernel
def solve_lambda(levels: Array, chances: Array) -> float:
    """The positive root of `sum(chances * exp(x * levels)) = 1`; 0 if scores drift upwards.

    It is infinite if nothing scores above zero. Newton's method starts above the root.
    """
    root, drift = np.inf, 0.0
    for k in range(len(levels)):
        drift += chances[k] * levels[k]
        if levels[k] > 0 and chances[k] > 0:
            root = min(root, -np.log(chances[k]) / levels[k])
    if drift >= 0 or root == np.inf:
        return 0.0 if drift >= 0 else root
    for _ in range(_MOST_STEPS):
        value = slope = 0.0
        for k in range(len(levels)):
            if chances[k] > 0:
                term = chances[k] * np.exp(root * levels[k])
                value, slope = value + term, slope + term * levels[k]
        change = np.log(value) * value / slope
        root -= change
        if change < _TOLERANCE * root:
            break
    return root
