"""Distances between the rows of an alignment, each pair by the columns that both rows fill."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from seqpat.compute import require_memory, run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.alignments import MultipleAlignment
from seqpat.core.alphabet import Alphabet
from seqpat.core.arrays import frozen
from seqpat.multialign.trees.corrections import Correction
from seqpat.multialign.trees.joining import Triangle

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
        kind = np.dtype(_plain_alphabet(correction.states).dtype)
        size = _COPIES * len(names) * len(used) * kind.itemsize
        require_memory(size, "comparing the rows", "take fewer rows or columns")
        codes = np.empty((len(names), len(used)), kind)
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

    def triangle(self, threads: int | None, label: str = "") -> tuple[Triangle, int]:
        """Also how many of the distances are estimates."""
        triangle = Triangle.zeros(map(bytes, self.codes), _COPIES * self.codes.nbytes)
        count, width = triangle.count, self.codes.shape[1]
        height = int(np.clip(_TILE // (width + 1), 16, 128))
        tiles = [
            (
                range(count)[top : top + height],
                range(count)[: top + height][left : left + 8 * height],
            )
            for top in range(0, count, height)
            for left in range(0, min(top + height, count), 8 * height)
        ]
        shared, missing = (self._layers(triangle.firsts), triangle), np.zeros(count, np.int64)
        done = run_tasks(self._fill, shared, tiles, threads=threads, label=label)
        for (rows, _), found in zip(tiles, done, strict=True):
            missing[rows.start : rows.stop] += found
        triangle.estimate_missing(np.flatnonzero(missing).tolist())
        return triangle, int(missing.sum())

    def _layers(self, rows: Array) -> list[SequenceSet]:
        """The letters, and where transversions count, whether each is a purine."""
        codes = self.codes[rows]
        layers = [(codes, self.correction.states)]
        if self.correction.counts_transversions:  # A, C, G, T and the rest: 0, 1, 0, 1 and 2
            layers.append((codes & 1 | codes >> 2 << 1, 2))
        offsets = np.arange(len(rows) + 1) * codes.shape[1]
        return [
            SequenceSet(frozen(layer.ravel()), offsets, _plain_alphabet(size), ("",) * len(rows))
            for layer, size in layers
        ]

    def _fill(self, shared: tuple[list[SequenceSet], Triangle], tile: tuple[range, range]) -> Array:
        """Gives the number of missing distances in each row."""
        from seqpat.distance._hamming import hamming_distances

        (layers, triangle), (rows, columns) = shared, (np.arange(r.start, r.stop) for r in tile)
        shares = (
            hamming_distances(
                *(layer, rows, layer, columns),
                planes=1 + (layer.alphabet.known - 1).bit_length(),
                shifts=np.zeros(1, np.int64),
                least=self.least,
                normalize=True,
            )
            for layer in layers
        )
        values, span = self.correction(*shares), slice(tile[1].start, tile[1].stop)
        for leaf, found in zip(tile[0], values, strict=True):
            part = triangle.row(leaf)[span]
            part[:] = found[: len(part)]
        if not np.isnan(values.sum()):
            return np.zeros(len(rows), np.int64)
        return np.asarray(np.count_nonzero(np.isnan(values) & (columns < rows[:, None]), axis=1))


@cache
def _plain_alphabet(size: int) -> Alphabet:
    return Alphabet(map(str, range(size)), unknown="?", unit="values")
