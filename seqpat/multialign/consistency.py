"""A small family, as ProbCons aligns it (Do et al. 2005).

A pair HMM gives the chance that any two letters align. Every other member then has its say on each
pair, which takes cubic time, and groups are joined so that most pairs are expected to be right.
There is no refinement: realigning members or branches raises that sum, but lowers the accuracy.
Proteins do gain from finding the chances again, with each member as a profile of its relatives.
"""

from dataclasses import replace

import numpy as np

from seqpat.compute import run_tasks
from seqpat.compute.simd import aligned
from seqpat.core import Array
from seqpat.core.arrays import offsets_of
from seqpat.multialign._consistency import (
    Sparse,
    gather_blocks,
    join,
    mirror,
    through_others,
)
from seqpat.multialign._posteriors import LANES
from seqpat.multialign.family import Family
from seqpat.multialign.guide import linked
from seqpat.multialign.models import Model

_LEAST = 0.03  # the chance of a pair that may lead to others
_KINSHIP, _THOROUGH_KINSHIP = 4, 2
"""Two members share their weight by this power of their identity."""
_SHARPNESS = 1.3  # the power of a profile's odds, which mixing has flattened


def _with_later(shared: tuple[Family, Array], member: int) -> tuple[Sparse, Array, Array]:
    """A member's pairs with later ones; and for each member, their certainty and their identity."""
    (family, numbers), own = shared, shared[0][member]
    mixtures = None if family.mixtures is None else family.mixtures[slice(*family.spans[member])]
    model = Model.of_sequence(own, family.evolution, mixtures)
    letters, columns, chances = model.posteriors(family.codes, family.spans[member + 1 :])
    owners, shorter = family.owners[letters], np.minimum(family.lengths, len(own))
    sure, same = (
        np.bincount(owners, chances * each, len(family)) / shorter
        for each in (chances, family.codes[letters] == own[columns])
    )
    return Sparse(columns + numbers[family.offsets[member]], numbers[letters], chances), sure, same


def _mirrored(parts: list[Sparse], size: int) -> Sparse:
    rows, places, chances = map(np.concatenate, zip(*parts, strict=True))
    room = 2 * len(rows)
    full = Sparse(
        np.zeros(size + 2, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
    )
    mirror(rows, places, chances, full)
    return full._replace(starts=full.starts[:-1])


def _as_profile(shared: tuple[Family, Array, Sparse, Array], member: int) -> Sparse:
    """A member's pairs with all others, once each of its letters is mixed with its likely partners.

    `says` has the weight of each member in each one's profile.
    """
    (family, numbers, matrix, says), own = shared, shared[0][member]
    first, kinds = numbers[family.offsets[member]], len(family.evolution.odds)
    starts = matrix.starts[first : first + len(own) + 1]
    entries, rows = slice(starts[0], starts[-1]), np.arange(len(own)).repeat(np.diff(starts))
    partners = numbers.searchsorted(matrix.places[entries])
    votes = matrix.chances[entries] * says[member, family.owners[partners]]
    counts = np.bincount(rows * kinds + family.codes[partners], votes, len(own) * kinds)
    counts = counts.reshape(-1, kinds) + np.eye(kinds)[own] * says[member, member]
    model = Model.of_sequence(own, family.evolution, counts / counts.sum(axis=1, keepdims=True))
    model = replace(model, odds=model.odds**_SHARPNESS)
    letters, columns, chances = model.posteriors(family.codes, np.delete(family.spans, member, 0))
    return Sparse(columns + first, numbers[letters], chances)


def _paired_again(family: Family, numbers: Array, matrix: Sparse, says: Array) -> Sparse:
    """The mean of each pair's two chances, one from either member's profile."""
    from scipy.sparse import csr_array

    shared, size = (family, numbers, matrix, says), len(matrix.starts) - 1
    parts = run_tasks(
        _as_profile, shared, range(len(family)), threads=family.threads, label="pairing again"
    )
    rows, places, chances = map(np.concatenate, zip(*parts, strict=True))
    halves = csr_array((chances / 2, (rows, places)), shape=(size, size))
    means = halves + halves.T
    return Sparse(means.indptr, means.indices, means.data)


def _through_others(shared: tuple[Sparse, Sparse, Array], span: list[int]) -> Sparse:
    matrix, blocks, weights = shared
    first, last = span
    room = int(matrix.starts[last] - matrix.starts[first]) + 1
    upper = Sparse(np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))
    sums = aligned(len(weights), np.float32)
    count = through_others(matrix, blocks, weights, first, last, _LEAST, sums, upper)
    return Sparse(*(each[:count] for each in upper))


def _consistent(matrix: Sparse, weights: Array, borders: Array, threads: int | None) -> Sparse:
    room = len(matrix.places)
    floats = np.empty(room * LANES, np.float32)
    blocks = Sparse(np.zeros_like(matrix.starts), np.empty(room, np.int32), floats)
    gather_blocks(matrix, np.full(len(weights) // LANES, -1, np.int32), blocks)
    spans = np.column_stack([borders[:-2], borders[1:-1]]).tolist()
    parts = run_tasks(_through_others, (matrix, blocks, weights), spans, threads=threads)
    return _mirrored(list(parts), len(weights))


def align_consistently(family: Family, *, thorough: bool = False) -> Array:
    """The column of each letter. To be `thorough` takes about three times as long."""
    count, owners = len(family), family.owners
    places = (np.arange(len(owners)) - family.offsets[owners]).astype(np.int32)
    if count < 2:
        return places
    borders = offsets_of(-(-family.lengths // LANES) * LANES)
    numbers, size = (borders[owners] + places).astype(np.int32), int(borders[-1])
    found = run_tasks(
        _with_later, (family, numbers), range(count - 1), threads=family.threads, label="pairing"
    )
    parts, *rows = zip(*found, strict=True)
    sure, same = (np.vstack([*each, np.zeros(count)]) for each in rows)
    kinship = _THOROUGH_KINSHIP if thorough else _KINSHIP
    shares = 1 / (1 + ((same + same.T) ** kinship).sum(axis=1))
    weights = (shares / shares.sum()).repeat(np.diff(borders)).astype(np.float32)

    matrix = _mirrored(list(parts), size)
    if count > 2 and thorough:
        # Doubtful relatives say little, or the first pairing's errors would only be confirmed.
        says = shares * (sure + sure.T + np.eye(count)) ** 2
        matrix = _paired_again(family, numbers, matrix, says)
        matrix = _consistent(matrix, weights, borders, family.threads)
    if count > 2:
        matrix = _consistent(matrix, weights, borders, family.threads)

    columns = np.zeros(size, np.int32)
    columns[numbers] = places

    groups = [(own, len(own)) for own in np.split(numbers, family.offsets[1:-1])]
    # By the surest pair, so that fragments meet through a member that overlaps both.
    for pair in linked(1 - sure - sure.T, "single").tolist():
        (a, height), (b, width) = sorted((groups[k] for k in pair), key=lambda group: len(group[0]))
        sums = np.zeros((height + 1, width + 1), np.float32)
        joined = join(matrix, weights, a, b, columns, sums, np.zeros(size, np.int32))
        groups.append((np.concatenate([a, b]), joined))
    return columns[numbers]
