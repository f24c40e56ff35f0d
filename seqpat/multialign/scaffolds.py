"""Where each letter lies on a scaffold: the columns of a profile, or one long member."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from seqpat.alignment.chaining import chain_anchors
from seqpat.compute import require_memory, run_tasks, split_by_cost
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.kmers import Coder, kmer_length
from seqpat.multialign._posteriors import LANES
from seqpat.multialign._progressive import Places, place
from seqpat.multialign.evolution import Evolution
from seqpat.multialign.family import Family
from seqpat.multialign.models import Model

_TASK_CELLS = 4e6
_NEAR = 4  # diagonals
_WANDERING = 1.0  # diagonals, for the root of the letters between two anchors
_STRETCH = 2  # the most columns for each letter beyond the anchors
_PART, _OVERLAP = 400, 100  # columns of a long profile
_LEAST, _CLOSE = 0.02, 0.9  # the chance of a column that is heeded; a share of letters
_PROFILE_MARGIN, _ANCHOR_MARGIN = 3.0, 8.0
_CANDIDATES = 5  # for the reference
_NOWHERE = 0, 1 << 30, -(1 << 30)
_FEWEST_SHARED = 8  # columns, for two members to have a distance
_CHANCE_ANCHORS = 0.02  # at each letter


@dataclass(frozen=True, eq=False)
class Placement:
    family: Family
    places: Places
    rows: Array
    """Each member's symbols in the scaffold's columns, and the unknown one where it has none."""
    margin: float
    """How many columns a letter may lie outside its range."""

    @classmethod
    def empty(cls, family: Family, width: int, margin: float) -> Self:
        letters, unknown = len(family.codes), len(family.evolution.background)
        require_memory(40 * letters + len(family) * width, "this alignment", "align fewer records")
        ranges = np.tile(np.array(_NOWHERE, np.int32), (letters, 1))
        places = Places(ranges, np.zeros((letters, LANES), np.uint8))
        return cls(family, places, np.full((len(family), width), unknown, np.uint8), margin)

    @property
    def is_close(self) -> bool:
        """Whether nearly every letter of every member has a place."""
        known = (self.rows < len(self.family.evolution.background)).sum(axis=1)
        letters = np.add.reduceat(
            self.family.codes < len(self.family.evolution.background),
            self.family.offsets[:-1],
            dtype=np.int64,
        )
        return bool((known >= _CLOSE * letters).all())

    @cached_property
    def _records(self) -> SequenceSet:
        count, width = self.rows.shape
        offsets = np.arange(count + 1) * width
        return SequenceSet(
            self.rows.ravel(), offsets, _alphabet(self.family.evolution), ("",) * count
        )

    def distances(self, these: Array, those: Array) -> Array:
        """The share of differences, in the columns where both have a letter.

        Fragments that do not overlap are as far apart as they are from others.
        """
        from seqpat.distance._hamming import hamming_distances

        planes = max(2, 1 + (len(self.family.evolution.background) - 1).bit_length())
        sides, unshifted = (self._records, these, self._records, those), np.zeros(1, np.int64)
        found = hamming_distances(
            *sides, planes=planes, shifts=unshifted, least=_FEWEST_SHARED, normalize=True
        )
        if (apart := ~(found <= 1)).any():
            found[apart] = 0
            means = [(found.sum(k) + 1) / ((~apart).sum(k) + 1) for k in (1, 0)]
            found[apart] = np.maximum.outer(*means)[apart]
        return found


def _alphabet(evolution: Evolution) -> Alphabet:
    return Alphabet(map(str, range(len(evolution.background))), unit="words", unknown="?")


def _by_posteriors(shared: tuple[Placement, Model], members: slice) -> None:
    (placement, model), family = shared, shared[0].family
    found = model.posteriors(family.codes, family.spans[members], _LEAST)
    place(*found, family.codes, family.owners, placement.places, placement.rows)


def on_profile(family: Family, model: Model) -> Placement:
    placement = Placement.empty(family, len(model), _PROFILE_MARGIN)
    tasks = split_by_cost(family.lengths * (len(model) + 50), _TASK_CELLS)
    list(
        run_tasks(
            _by_posteriors, (placement, model), tasks, threads=family.threads, label="placing"
        )
    )
    return placement


def _by_parts(shared: tuple[Placement, list[Model], Array], members: slice) -> None:
    (placement, parts, roughly), family = shared, shared[0].family
    firsts = (np.arange(len(parts)) * _PART - _OVERLAP).clip(0)
    ends = np.column_stack([firsts, firsts + list(map(len, parts))])
    spans = np.stack([a + roughly[a:b].searchsorted(ends) for a, b in family.spans[members]], 1)
    for k, part in enumerate(parts):
        letters, columns, chances = part.posteriors(family.codes, spans[k], _LEAST)
        own = roughly[letters] // _PART == k
        found = letters[own], columns[own] + int(firsts[k]), chances[own]
        place(*found, family.codes, family.owners, placement.places, placement.rows)


def near_on_profile(family: Family, model: Model, roughly: Array) -> Placement:
    """In linear time, since each letter is known to lie near a column."""
    placement, width = Placement.empty(family, len(model), _PROFILE_MARGIN), len(model)
    starts = range(0, width, _PART)
    parts = [model.part(max(k - _OVERLAP, 0), min(k + _PART + _OVERLAP, width)) for k in starts]
    tasks = split_by_cost(family.lengths * _PART, 10 * _TASK_CELLS)
    shared = placement, parts, roughly
    list(run_tasks(_by_parts, shared, tasks, threads=family.threads, label="placing"))
    return placement


class Reference:
    """A sequence, by the k-mers that it has once."""

    def __init__(self, codes: Array, evolution: Evolution) -> None:
        shares = np.bincount(codes) / len(codes)
        k = kmer_length(len(codes), min(float(shares @ shares), 0.9), _CHANCE_ANCHORS)
        self.length, self.coder = len(codes), Coder.of(_alphabet(evolution), k)
        keys, places, counts = np.unique(
            self.coder.keys(codes), return_index=True, return_counts=True
        )
        kept = (counts == 1) & self.coder.whole(codes)[places]
        self.keys, self.places = keys[kept], places[kept]

    @classmethod
    def central(cls, family: Family, members: Array) -> Self:
        """Of the first of these members, the one that shares most with the others."""
        own = [cls(family[member], family.evolution) for member in members[:_CANDIDATES]]
        shared = [sum(np.isin(a.keys, b.keys, assume_unique=True).sum() for b in own) for a in own]
        return own[int(np.argmax(shared))]

    def anchors(self, codes: Array) -> Array:
        """The best chain: rows of a start in the codes, one in the reference, and a length."""
        keys, k = self.coder.keys(codes), self.coder.k
        if not (len(keys) and len(self.keys)):
            return np.empty((0, 3), np.int64)
        order, found = np.argsort(keys), np.empty(len(keys), np.int64)
        found[order] = self.keys[:-1].searchsorted(keys[order])
        own = np.flatnonzero((self.keys[found] == keys) & self.coder.whole(codes))
        there = self.places[found[own]]
        firsts = np.flatnonzero((np.diff(own, prepend=-2) != 1) | (np.diff(there, prepend=-2) != 1))
        runs = np.column_stack(
            [own[firsts], there[firsts], np.diff(firsts, append=len(own)) + k - 1]
        )
        if not len(runs):
            return runs
        reach = max(self.length, len(codes))
        chains = chain_anchors(runs, max_gap=reach, max_indel=reach, opening=k // 2)
        best = chains.select(np.array([chains.scores.argmax()]))
        # Chance puts short anchors in any gap, but seldom near the diagonals of their neighbours.
        near = abs(np.diff(best.anchors[:, 1] - best.anchors[:, 0])) <= _NEAR
        is_sure = (np.append(near, False) & np.append(False, near)) | (best.anchors[:, 2] >= 2 * k)
        return np.asarray(best.anchors[is_sure])


def _by_anchors(shared: tuple[Placement, Reference], member: int) -> None:
    (placement, reference), family = shared, shared[0].family
    codes, start = family[member], family.offsets[member]
    if not len(anchors := reference.anchors(codes)):
        return
    # Each anchor's letters lie on its diagonal, and those after it near that one and the next.
    own, there, lengths = anchors.T
    diagonals, gaps = there - own, np.append(np.diff(own) - lengths[:-1], 0)
    nexts, slack = np.append(diagonals[1:], diagonals[-1]), (_WANDERING * np.sqrt(gaps)).astype(int)
    sizes, letters = (
        np.column_stack([lengths, gaps]).ravel(),
        np.arange(own[0], own[-1] + lengths[-1]),
    )
    lows = diagonals, np.minimum(diagonals, nexts) - slack
    highs = diagonals, np.maximum(diagonals, nexts) + slack
    limits = (there, there + lengths - 1), (there + lengths - 1, np.append(there[1:], 0))
    bounds = [np.column_stack(each).ravel().repeat(sizes) for each in zip(*limits, strict=True)]
    ranges = placement.places.ranges[start + letters[0] : start + letters[-1] + 1]
    for k, shifts in enumerate((lows, highs), 1):
        ranges[:, k] = (letters + np.column_stack(shifts).ravel().repeat(sizes)).clip(*bounds)
    # The ends stay near too, or fragments of different parts would be paired with each other.
    ranges = placement.places.ranges[start : start + len(codes)]
    head, tail = ranges[: letters[0]], ranges[letters[-1] + 1 :]
    first, last = there[0], there[-1] + lengths[-1] - 1
    head[:, 1], head[:, 2] = first - _STRETCH * np.arange(len(head), 0, -1), first
    tail[:, 1], tail[:, 2] = last, last + _STRETCH * np.arange(1, len(tail) + 1)
    # Between two anchors on one diagonal, letters count towards distances too.
    seen = np.column_stack([lengths > 0, diagonals == nexts]).ravel().repeat(sizes)
    places = letters + diagonals.repeat(lengths + gaps)
    placement.rows[member, places[seen]] = codes[letters[seen]]


def on_reference(family: Family, reference: Reference) -> Placement:
    placement = Placement.empty(family, reference.length, _ANCHOR_MARGIN)
    list(
        run_tasks(
            _by_anchors,
            (placement, reference),
            range(len(family)),
            threads=family.threads,
            label="anchoring",
        )
    )
    return placement
