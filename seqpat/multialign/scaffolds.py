"""Where each letter lies on a scaffold: the columns of a profile, or the letters of one long member."""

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

    @cached_property
    def _records(self) -> SequenceSet:
        count, width = self.rows.shape
        offsets = np.arange(count + 1) * width
        return SequenceSet(self.rows.ravel(), offsets, _alphabet(self.family.evolution), ("",) * count)

    def distances(self, these: Array, those: Array) -> Array:
        """The share of differences, in the columns where both have a letter."""
        from seqpat.distance._hamming import hamming_distances

        planes = 1 + (len(self.family.evolution.background) - 1).bit_length()
        options = {"shifts": np.zeros(1, np.int64), "least": _FEWEST_SHARED, "normalize": True}
        found = hamming_distances(self._records, these, self._records, those, planes=max(planes, 2), **options)
        return np.fmin(found, 1, out=found)


def _alphabet(evolution: Evolution) -> Alphabet:
    return Alphabet(map(str, range(len(evolution.background))), unit="words", unknown="?")


def _by_posteriors(shared: tuple[Placement, Model], members: slice) -> None:
    (placement, model), family = shared, shared[0].family
    found = model.posteriors(family.codes, family.spans[members], 0.02)
    place(*found, family.codes, family.owners, placement.places, placement.rows)


def on_profile(family: Family, model: Model) -> Placement:
    placement = Placement.empty(family, len(model), _PROFILE_MARGIN)
    tasks = split_by_cost(family.lengths * (len(model) + 50), _TASK_CELLS)
    list(run_tasks(_by_posteriors, (placement, model), tasks, threads=family.threads, label="placing"))
    return placement


class Reference:
    """A sequence, by the k-mers that it has once."""

    def __init__(self, codes: Array, evolution: Evolution) -> None:
        shares = np.bincount(codes) / len(codes)
        k = kmer_length(len(codes), min(float(shares @ shares), 0.9), _CHANCE_ANCHORS)
        self.length, self.coder = len(codes), Coder.of(_alphabet(evolution), k)
        keys, places, counts = np.unique(self.coder.keys(codes), return_index=True, return_counts=True)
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
        order, found = np.argsort(keys, kind="stable"), np.empty(len(keys), np.int64)
        found[order] = self.keys[:-1].searchsorted(keys[order])
        own = np.flatnonzero((self.keys[found] == keys) & self.coder.whole(codes))
        there = self.places[found[own]]
        firsts = np.flatnonzero((np.diff(own, prepend=-2) != 1) | (np.diff(there, prepend=-2) != 1))
        runs = np.column_stack([own[firsts], there[firsts], np.diff(firsts, append=len(own)) + k - 1])
        if not len(runs):
            return runs
        reach = max(self.length, len(codes))
        chains = chain_anchors(runs, max_gap=reach, max_indel=reach, opening=k // 2)
        best = chains.select(chains.scores.argmax(keepdims=True))
        return best.anchors[: len(runs) * (best.scores[0] >= 2 * k)]


def _by_anchors(shared: tuple[Placement, Reference], member: int) -> None:
    (placement, reference), family = shared, shared[0].family
    codes, (start, end) = family[member], family.spans[member]
    if not len(anchors := reference.anchors(codes)):
        return
    letters = np.arange(len(codes))
    own, there, lengths = anchors.T
    last = (own.searchsorted(letters, "right") - 1).clip(0)
    places, inside = letters + (there - own)[last], letters - own[last]
    held = (inside >= 0) & (inside < lengths[last])
    placement.places.ranges[start:end][held, 1:] = places[held, None]
    # Between two anchors on one diagonal, letters count towards distances too.
    seen = held | (inside >= 0) & (np.diff(there - own, append=1 << 40) == 0)[last]
    placement.rows[member, places[seen]] = codes[seen]


def on_reference(family: Family, reference: Reference) -> Placement:
    placement = Placement.empty(family, reference.length, _ANCHOR_MARGIN)
    list(run_tasks(_by_anchors, (placement, reference), range(len(family)), threads=family.threads, label="anchoring"))
    return placement
