"""Which amino acids stand in for each other in distant relatives."""

from functools import cache

import numpy as np

from seqpat.core import PROTEIN, Array
from seqpat.core.arrays import frozen
from seqpat.io.matrices import named_scoring

_MATRICES = {"BLOSUM45": 0.6 * np.log(2) / 3, "GONNET1992": 0.4 * np.log(10) / 10}
"""Each one's share of the blend, times its unit in nats."""


@cache
def protein_odds() -> Array:
    """How much likelier each pair is in a column than by chance."""
    scorings = ((named_scoring(name, PROTEIN), unit) for name, unit in _MATRICES.items())
    count = PROTEIN.definite
    return frozen(
        np.exp(sum(unit * each.table[:count, :count] / each.scale for each, unit in scorings))
    )
