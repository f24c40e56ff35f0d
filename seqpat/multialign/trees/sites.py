"""Distances between the rows of an alignment, each pair by the columns that both rows fill."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.alignments import MultipleAlignment
from seqpat.core.alphabet import Alphabet
from seqpat.multialign.trees.corrections import Correction
from seqpat.multialign.trees.joining import Triangle, require_room

_FEW_COLUMNS = 20  # a pair that shares fewer says less than its neighbours do
_TILE = 1 << 27  # letters in a tile's rows: a fraction of a second
_COPIES = 4  # of the rows, as they are sorted, drawn again and reduced to purines
_PIECE = 1 << 24  # letters that are laid out at a time


@dataclass(frozen=True)
class Sites:
    """The columns that have two definite letters or more. Anything else is `correction.states`."""

    codes: Array
    correction: Correction
    least: int
    """The columns that a pair must share to have a distance of its own."""

    @classmethod
    def of(cls, alignment: MultipleAlignment, correction: Correction) -> tuple["Sites", Array]:
        """Also which row each one is: the fullest first, then by letters, then by name."""
        names, alphabet, width = alignment.names, alignment.sequences.alphabet, alignment.width
        definite = alignment.sequences.codes < alphabet.definite
        used = np.flatnonzero(np.bincount(alignment.columns[definite], minlength=width) > 1)
        kind = np.min_scalar_type(correction.states)
        require_room(len(names), _COPIES * len(names) * len(used) * kind.itemsize)
        codes = np.empty((len(names), len(used)), np.uint8 if kind == np.uint8 else np.uint32)
        for rows in split_by_cost(np.full(len(names), width), _PIECE):
            part = alignment.codes(rows).take(used, axis=1)
            codes[rows] = np.where(part < alphabet.definite, part, correction.states)
        filled = np.count_nonzero(codes < correction.states, axis=1)
        keys = list(zip((-filled).tolist(), map(bytes, codes), names, strict=True))
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
        least = min(_FEW_COLUMNS, filled.min(where=filled > 0, initial=width) // 4)
        return cls(codes[order], correction, max(int(least), 1)), order

    def resampled(self, rng: np.random.Generator) -> "Sites":
        width = self.codes.shape[1]
        columns = np.sort(rng.integers(width or 1, size=width))
        return replace(self, codes=self.codes.take(columns, axis=1))

    @cached_property
    def _layers(self) -> list[SequenceSet]:
        """The letters, and where transversions count, whether each is a purine."""
        (count, width), states = self.codes.shape, self.correction.states
        layers = [(self.codes, states)]
        if self.correction.counts_transversions:  # A, C, G, T and the rest: 0, 1, 0, 1 and 2
            layers.append((self.codes & 1 | self.codes >> 2 << 1, 2))
        offsets = np.arange(count + 1) * width
        return [
            SequenceSet(codes.ravel(), offsets, _plain_alphabet(size), ("",) * count)
            for codes, size in layers
        ]

    def _between(self, rows: Array, columns: Array) -> Array:
        from seqpat.distance._hamming import hamming_distances

        shares = [
            hamming_distances(
                *(layer, rows, layer, columns),
                planes=1 + (layer.alphabet.known - 1).bit_length(),
                shifts=np.zeros(1, np.int64),
                least=self.least,
                normalize=True,
            )
            for layer in self._layers
        ]
        return self.correction(*shares)

    def _fill(self, triangle: Triangle, tile: tuple[Array, Array]) -> Array:
        """Gives the missing distances of each row."""
        rows, columns = tile
        values, left = self._between(rows, columns), int(columns[0])
        for leaf, found in zip(rows.tolist(), values, strict=True):
            part = triangle.row(leaf)[left : left + len(found)]
            part[:] = found[: len(part)]
        if not np.isnan(values.sum()):
            return np.zeros(len(rows), np.int64)
        return np.asarray(np.count_nonzero(np.isnan(values) & (columns < rows[:, None]), axis=1))

    def triangle(self, threads: int | None, label: str = "") -> tuple[Triangle, int]:
        """Also how many of the distances are estimates."""
        count, width = self.codes.shape
        triangle, missing = Triangle.zeros(count), np.zeros(count, np.int64)
        height, leaves = int(np.clip(_TILE // (width + 1), 16, 128)), np.arange(count)
        tiles = [
            (leaves[top : top + height], leaves[: top + height][left : left + 4 * height])
            for top in range(0, count, height)
            for left in range(0, min(top + height, count), 4 * height)
        ]
        done = run_tasks(self._fill, triangle, tiles, threads=threads, label=label)
        for (rows, _), found in zip(tiles, done, strict=True):
            missing[rows] += found
        triangle.estimate_missing(np.flatnonzero(missing).tolist())
        return triangle, int(missing.sum())


def _plain_alphabet(size: int) -> Alphabet:
    return Alphabet(map(str, range(size)), unknown="?", unit="values")
