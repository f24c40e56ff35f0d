"""A model of a family, from an alignment of some of its members."""

import numpy as np

from seqpat.core import Array
from seqpat.multialign.family import Family
from seqpat.multialign.groups import COMMON
from seqpat.multialign.models import Model

_PRIOR_LETTERS, _PRIOR_STEPS = 6, 4
"""Counts of what is expected, beside the diversity's. They are large, as a profile places members
that it was made from, and would otherwise keep them where they are."""


def member_weights(family: Family, columns: Array) -> tuple[Array, float]:
    """Shares that discount relatives (Henikoff and Henikoff 1994); and the kinds in a column."""
    kinds = len(family.evolution.odds)
    cells = columns.astype(np.int64) * kinds + family.codes
    counts = np.bincount(cells, minlength=(int(columns.max()) + 1) * kinds).reshape(-1, kinds)
    filled, seen = counts.sum(axis=1), (counts > 0).sum(axis=1)
    each = filled[:, None] ** 2 / np.maximum(counts * seen[:, None], 1)
    starts = family.offsets[:-1]
    weights = np.add.reduceat(each.ravel()[cells], starts) / np.add.reduceat(
        filled[columns], starts
    )
    return weights / weights.sum(), float(np.average(seen, weights=filled))


def profile_of(family: Family, columns: Array) -> tuple[Model, Array]:
    """The model, and which columns of the alignment it has: those that enough members fill."""
    evolution, owners, width = family.evolution, family.owners, int(columns.max()) + 1
    weights, diversity = member_weights(family, columns)
    filled = np.bincount(columns, weights[owners], width)
    share = filled / np.maximum(family.spanning(columns, width, weights), 0.5)
    is_kept = share >= min(COMMON, share.max())
    states, kept = np.cumsum(is_kept) - 1, is_kept[columns]
    count, kinds = int(is_kept.sum()), len(evolution.odds)
    state, owner = states[columns[kept]], owners[kept]

    observed = np.bincount(state * kinds + family.codes[kept], weights[owner], count * kinds)
    observed = observed.reshape(count, kinds)[:, :-1] * np.sqrt(diversity)
    seen = observed.sum(axis=1, keepdims=True)
    related = (observed + 1e-6 * evolution.background) @ evolution.odds[:-1, :-1] / (seen + 1e-6)
    odds = (observed / evolution.background + _PRIOR_LETTERS * related) / (seen + _PRIOR_LETTERS)
    odds = np.pad(odds.T, ((0, 1), (0, 0)), constant_values=1)

    # Each step from a member's letter in the model to its next one.
    letters = np.flatnonzero(kept)
    inner = owner[1:] == owner[:-1]
    before, after, weight = state[:-1][inner], state[1:][inner], weights[owner[1:][inner]]
    weight = weight * diversity
    inserts, deletes = np.diff(letters)[inner] > 1, after - before > 1

    def at_borders(borders: Array, chosen: Array, prior: float) -> Array:
        return np.bincount(borders[chosen], weight[chosen], count)[:-1] + _PRIOR_STEPS * prior

    short = evolution.extension
    plain = at_borders(before, ~(inserts | deletes), 1)
    opening = evolution.opening * short / (1 - short)
    inserted, left = (at_borders(before, each, opening) for each in (inserts & ~deletes, deletes))
    leaving = plain + inserted + left
    entered = at_borders(after - 1, deletes, 0)
    skipping = np.cumsum(at_borders(before, deletes, 0) - entered) - at_borders(before, deletes, 0)
    goes_on = (skipping.clip(0) + short / 2) / (skipping.clip(0) + entered + 1 / 2)
    skips = np.append(np.minimum(goes_on * leaving / plain, 1), short)
    gaps = inserted / plain * (1 - short) / short, left / plain, (1 - goes_on) / goes_on, skips
    return Model(evolution, odds, *gaps), np.flatnonzero(is_kept)
