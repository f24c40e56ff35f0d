"""Circles are aligned with their first bases again at their ends, and then folded back."""

from dataclasses import replace

import numpy as np

from seqpat.alignment.mapping.blocks import Blocks
from seqpat.core import Array, SequenceSet
from seqpat.core.circles import unrolled

_MARGIN = 1000  # past this, what follows an origin has seeds of its own


def as_lines(genome: SequenceSet) -> SequenceSet:
    return unrolled(genome, _MARGIN)


def _origins(blocks: Blocks, a: SequenceSet, b: SequenceSet) -> Array:
    """A row for each block: where on the two axes its records begin their second lap."""
    in_a = blocks.a.offsets[blocks.a_records] + a.lengths[blocks.a_records]
    in_b = blocks.b.offsets[blocks.b_records] + b.lengths[blocks.b_records]
    return np.column_stack([in_a, np.where(blocks.reverse, 2 * len(blocks.b.codes) - in_b, in_b)])


def folded(blocks: Blocks, a: SequenceSet, b: SequenceSet) -> tuple[Blocks, Array]:
    """Blocks of `as_lines` on the genomes themselves, cut at origins; and which ones were moved."""
    if blocks.a is a and blocks.b is b:
        return blocks, np.zeros(len(blocks), bool)
    chains = blocks.chains
    ahead = _origins(blocks, a, b).repeat(chains.sizes, axis=0) - chains.anchors[:, :2]
    rows, sides = np.nonzero((-chains.skipped() <= ahead) & (ahead < chains.anchors[:, 2:]))
    blocks = blocks.cut_at(chains.pairs_before[rows] + ahead[rows, sides].clip(0))

    (i, j), reverse = (blocks.a_records, blocks.b_records), blocks.reverse
    in_a, in_b = blocks.in_a[0] - blocks.a.offsets[i], blocks.in_b[0] - blocks.b.offsets[j]
    a_shifts = a.offsets[i] + in_a % a.lengths[i] - blocks.in_a[0]
    b_shifts = b.offsets[j] + in_b % b.lengths[j] - blocks.in_b[0]
    b_shifts = np.where(reverse, 2 * (len(b.codes) - len(blocks.b.codes)) - b_shifts, b_shifts)
    chains = blocks.chains.shifted(np.column_stack([a_shifts, b_shifts]))
    return replace(blocks, a=a, b=b, chains=chains), (in_a >= a.lengths[i]) | (in_b >= b.lengths[j])
