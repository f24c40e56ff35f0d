"""Folds for cross-validation."""

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core import Array
from seqpat.errors import DataError, OptionError
from seqpat.evaluation.decisions import numbered


def folds(
    labels: ArrayLike, count: int | None = 10, *, groups: ArrayLike | None = None, seed: int = 0
) -> Array:
    """The fold of each record, with each class spread evenly and each group kept whole.

    A `count` of None, or of more than there are groups, leaves one group out at a time.
    scikit-learn takes the result as `cv=PredefinedSplit(...)`.
    """
    classes = numbered(labels)[1]
    members = np.arange(len(classes)) if groups is None else numbered(groups)[1]
    if len(members) != len(classes):
        raise DataError(f"there are {len(classes):,} labels and {len(members):,} groups")
    if count is not None and count < 2:
        raise OptionError(f"`folds` is at least 2, not {count}")
    _, firsts, sizes = np.unique(members, return_index=True, return_counts=True)
    if len(sizes) < 2:
        raise DataError("cross-validation needs at least two records that differ")
    if count is None or count >= len(sizes):
        return members
    # Dealt like cards, class by class and the largest groups first.
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, classes[firsts]))
    return np.asarray(np.argsort(order)[members] % count)
