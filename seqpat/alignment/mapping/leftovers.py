"""What alignments leave of two genomes, and a second place for what lost its first.

Each stretch of B is aligned with its best place alone, so the copies of a recent duplication, or
two haplotypes, may all ask for the same one.
"""

from collections.abc import Callable

import numpy as np

from seqpat.alignment.chaining import Chains
from seqpat.alignment.mapping.blocks import Blocks
from seqpat.alignment.mapping.passes import NO_CHAINS, gathered, put_back
from seqpat.alignment.mapping.selection import LONGEST_COPY
from seqpat.core import Array, SequenceSet
from seqpat.core.intervals import merged

_SHORTEST = 20  # stretch that could hold an alignment
_AS_GOOD = 0.5  # of the score in its first place; less is only a repeat within the stretch


def left_by(genome: SequenceSet, spans: tuple[Array, Array], least: int = 0) -> Array:
    """Rows `(start, end)` of what the spans leave of each record: so much, or its very end."""
    starts, ends = merged(*(np.concatenate([genome.offsets, side]) for side in spans))
    left = np.column_stack([ends[:-1], starts[1:]])[starts[1:] - ends[:-1] >= _SHORTEST]
    borders = genome.offsets[genome.records_at(left[:, :1]) + np.arange(2)]
    return np.asarray(left[(left == borders).any(axis=1) | (left[:, 1] - left[:, 0] >= least)])


def second_places(chosen: Blocks, align: Callable[[SequenceSet, SequenceSet], Blocks]) -> Chains:
    """Where long stretches of B that are only in secondary blocks align with what is free of A."""
    primary, others = chosen.select(chosen.primary), chosen.select(~chosen.primary)
    lost = left_by(chosen.b, primary.in_b, LONGEST_COPY)
    rows, lengths = lost[:, 0].searchsorted(others.in_b[0], "right"), lost[:, 1] - lost[:, 0]
    inside = others.in_b[0] < np.append(0, lost[:, 1])[rows]
    pairs, scores = (
        np.bincount(rows, values * inside, len(lost) + 1)[1:]
        for values in (others.chains.pairs, others.chains.scores)
    )
    wanted = pairs > lengths / 2
    if not wanted.any() or not len(free := left_by(chosen.a, primary.in_a, LONGEST_COPY)):
        return NO_CHAINS
    lost, had = lost[wanted], (scores * lengths / np.maximum(pairs, lengths))[wanted]
    found = align(gathered(chosen.a.codes, free), gathered(chosen.b.codes, lost))
    good = np.bincount(found.b_records, found.chains.scores, len(lost)) >= _AS_GOOD * had
    return put_back(found.select(good[found.b_records]).chains, free, lost, len(chosen.b.codes))
