"""Sequences as the aligner takes them."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen, offsets_of
from seqpat.multialign.evolution import Evolution


@dataclass(frozen=True, eq=False)
class Family:
    """Members end to end, in the evolution's kinds of symbol."""

    codes: Array
    offsets: Array
    evolution: Evolution
    threads: int | None
    mixtures: Array | None = None
    """If each member is a group's consensus: for each letter, the share of each kind."""

    @classmethod
    def of(cls, records: SequenceSet, evolution: Evolution, threads: int | None) -> Self:
        return cls(frozen(evolution.kinds[records.codes]), records.offsets, evolution, threads)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, member: int) -> Array:
        return self.codes[self.offsets[member] : self.offsets[member + 1]]

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def spans(self) -> Array:
        return np.column_stack([self.offsets[:-1], self.offsets[1:]])

    @cached_property
    def owners(self) -> Array:
        """The member that each letter is in."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths)

    def letters_of(self, members: Array) -> Array:
        """Where the letters of these members lie, one member after another."""
        lengths = self.lengths[members]
        letters = (self.offsets[members] - offsets_of(lengths)[:-1]).repeat(lengths)
        letters += np.arange(len(letters))
        return np.asarray(letters)

    def select(self, members: Array) -> Self:
        codes = frozen(self.codes[self.letters_of(members)])
        return replace(self, codes=codes, offsets=frozen(offsets_of(self.lengths[members])))

    def followed_by(self, member: Array) -> Self:
        codes, lengths = np.append(self.codes, member), np.append(self.lengths, len(member))
        return replace(self, codes=frozen(codes), offsets=frozen(offsets_of(lengths)))

    def shuffled(self, seed: int) -> tuple[Array, Array]:
        """One member for each content, in an order that the contents alone decide.

        Also, for each member, its content's place in that order. Empty members are in neither.
        """
        text = self.codes.tobytes()
        keys = [text[start:end] for start, end in self.spans.tolist()]
        members = {key: member for member, key in enumerate(keys) if key}
        order = sorted(members, key=lambda key: (zlib.crc32(key, seed & 0xFFFFFFFF), key))
        places = {key: place for place, key in enumerate(order)}
        found = [members[key] for key in order], [places[key] for key in keys if key]
        return np.array(found[0], np.int64), np.array(found[1], np.int64)

    def spanning(self, columns: Array, width: int, weights: Array | None = None) -> Array:
        """For each column of an alignment, the members that have begun there and not yet ended."""
        starts, ends = self.spans[self.lengths > 0].T
        begun, ended = (
            np.bincount(c, weights, width + 1) for c in (columns[starts], columns[ends - 1] + 1)
        )
        return np.asarray(np.cumsum(begun - ended)[:-1])
