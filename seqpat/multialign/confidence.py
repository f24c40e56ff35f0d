"""How far each column of an alignment can be trusted, as a pair HMM sees it (Wu et al. 2012).

Pairs of members are aligned afresh, a block of columns at a time, so any length takes linear time.
"""

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.multialign.evolution import evolution_of
from seqpat.multialign.family import Family
from seqpat.multialign.models import Model

_BLOCK = 200  # letters of a member
_JUDGES, _JUDGES_OF_LONG, _LONG = 12, 6, 10  # members in each block, and the blocks of a long one
_CANDIDATES = 200


def _mean_chances(shared: tuple[Family, Array, Array, int], block: slice) -> Array:
    """Over pairs of letters in each column, among the first members that have most of the block."""
    family, columns, members, judges = shared
    ends = block.start, block.stop
    spans = np.array(
        [a + columns[a:b].searchsorted(ends) for a, b in family.spans[members].tolist()]
    )
    lengths = spans[:, 1] - spans[:, 0]
    usual = np.quantile(lengths[lengths > 0], 0.75) if lengths.any() else 1
    spans = spans[(lengths >= usual / 2) & (lengths <= 4 * usual)][:judges]
    sums, letters = np.zeros((2, block.stop - block.start))
    for k, (start, end) in enumerate(spans.tolist()):
        own = columns[start:end] - block.start
        letters[own] += 1
        if k + 1 < len(spans):
            model = Model.of_sequence(family.codes[start:end], family.evolution)
            found = model.posteriors(family.codes, spans[k + 1 :])
            agrees = columns[found.letters] == columns[start + found.columns]
            sums += np.bincount(own[found.columns], found.chances * agrees, len(sums))
    return np.asarray(sums / np.maximum(letters * (letters - 1) / 2, 1))


def column_confidence(
    records: SequenceSet, columns: Array, width: int, *, seed: int, threads: int | None
) -> Array:
    """The chance that a letter of the column is rightly paired with another row that spans it."""
    filled = np.bincount(columns, minlength=width)
    if np.count_nonzero(records.lengths) < 2:
        return filled.astype(float)
    family = Family.of(records, evolution_of(records), threads)
    members, copies = family.shuffled(seed)
    members = np.append(members, members[np.bincount(copies) > 1])[:_CANDIDATES]
    spanning = family.spanning(columns, width)
    blocks = split_by_cost(filled / np.maximum(spanning, 1) + 1e-9, _BLOCK)
    shared = family, columns, members, _JUDGES_OF_LONG if len(blocks) > _LONG else _JUDGES
    chances = np.concatenate(list(run_tasks(_mean_chances, shared, blocks, threads=threads)))
    return np.asarray((chances * (filled - 1) / np.maximum(spanning - 1, 1)).clip(0, 1))
