"""Groups of aligned members, as `_progressive` lays them out, and their places on a scaffold."""

from dataclasses import replace

import numpy as np

from seqpat.core import Array
from seqpat.core.arrays import frozen, offsets_of
from seqpat.multialign._posteriors import LANES
from seqpat.multialign._progressive import FAR, FILLED, FIRST, HIGH, LOW, WINDOW
from seqpat.multialign.consistency import align_consistently
from seqpat.multialign.family import Family

COMMON = 0.4  # the share of a group's members that makes a column one of its own


def group_of(family: Family, columns: Array, width: int, weights: Array) -> Array:
    """The members of an alignment, with these shares. It has no places yet."""
    kinds = len(family.evolution.odds)
    size = -(-kinds // LANES) * LANES + 2 * LANES
    cells = columns.astype(np.int64) * size + family.codes
    group = np.bincount(cells, weights[family.owners], width * size).reshape(width, size)
    group[:, FILLED] = group.sum(axis=1).clip(1e-9)
    return group.astype(np.float32)


def common_columns(group: Array) -> Array:
    return np.flatnonzero(group[:, FILLED] >= min(COMMON, group[:, FILLED].max()))


def consensus_of(groups: list[Array], like: Family) -> Family:
    """A member for each group, of its common columns."""
    parts = [group[common_columns(group)] for group in groups]
    rows = np.vstack(parts)
    mixtures = rows[:, : len(like.evolution.odds)] / rows[:, FILLED, None]
    codes, offsets = mixtures.argmax(axis=1).astype(np.uint8), offsets_of(list(map(len, parts)))
    return replace(like, codes=frozen(codes), offsets=frozen(offsets), mixtures=mixtures)


def pin(group: Array, columns: Array, places: Array) -> None:
    """Put these columns at these places of a scaffold, and the others between them."""
    every = np.arange(len(group))
    group[:, LOW] = np.append(-FAR, places)[columns.searchsorted(every, "right")]
    group[:, HIGH] = np.append(places, places[-1] + FAR)[columns.searchsorted(every)]
    group[:, WINDOW : WINDOW + LANES] = 0
    group[columns, FIRST] = places - LANES // 2
    group[columns, WINDOW + LANES // 2] = group[columns, FILLED]


def pin_consistently(groups: list[Array], like: Family) -> None:
    """The scaffold is the alignment of the groups as a small family."""
    core = consensus_of(groups, like)
    places = np.split(align_consistently(core), core.offsets[1:-1])
    for group, own in zip(groups, places, strict=True):
        pin(group, common_columns(group), own)
