"""Paths through a profile as a slot for each letter: 2k + 1 in match state k, and 2k before it."""

import numpy as np

from seqpat.alignment import Aligned
from seqpat.alignment.scheme import ONLY_A, ONLY_B
from seqpat.core import Array
from seqpat.core.arrays import offsets_of


def slots_of(paths: Aligned) -> Array:
    """Those of the letters of B that each path spans, one path after another."""
    kinds, lengths = paths.runs & 3, paths.runs >> 2
    passed = offsets_of(lengths * (kinds != ONLY_B))
    shifts = paths.a_start - passed[paths.run_offsets[:-1]]
    firsts = passed[:-1] + shifts.repeat(np.diff(paths.run_offsets))
    letters, steps = lengths * (kinds != ONLY_A), (kinds != ONLY_B).astype(np.int32)
    bases = 2 * (firsts - steps * offsets_of(letters)[:-1]) + steps
    slots = bases.repeat(letters) + 2 * steps.repeat(letters) * np.arange(letters.sum())
    return np.asarray(slots, np.int32)
