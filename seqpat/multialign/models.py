"""A sequence or a profile as columns of odds and gap weights, and what aligns with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.compute import require_memory
from seqpat.compute.simd import aligned
from seqpat.core import Array
from seqpat.core.arrays import frozen
from seqpat.multialign import _posteriors as rows
from seqpat.multialign._posteriors import LANES, MOST_ENTRIES, Striped, posteriors
from seqpat.multialign.evolution import Evolution

_NEGLIGIBLE = 1e-15  # of a deletion's weight; much less would be a subnormal float, and slow


class Posteriors(NamedTuple):
    letters: Array
    columns: Array
    chances: Array


@dataclass(frozen=True, eq=False)
class Model:
    """`odds[symbol, column]`, and the weights of gaps. Those of borders lie between columns."""

    evolution: Evolution
    odds: Array
    inserts: Array
    """For each border, of an insertion there."""
    leaves: Array
    """For each border, of a deletion that begins there."""
    enters: Array
    """For each border, of a deletion that ends there."""
    skips: Array
    """For each column, of lying in a short deletion."""

    @classmethod
    def of_sequence(
        cls, codes: Array, evolution: Evolution, mixtures: Array | None = None
    ) -> "Model":
        """If the codes are a consensus, `mixtures` has the shares behind each."""
        opens = evolution.openings(codes)
        odds = evolution.odds[:, codes] if mixtures is None else evolution.odds @ mixtures.T
        skips, half = np.full(len(codes), evolution.extension), np.sqrt(opens)
        return cls(evolution, odds, opens, half, half, skips)

    def __len__(self) -> int:
        return len(self.skips)

    def part(self, start: int, end: int) -> "Model":
        borders = (each[start : end - 1] for each in (self.inserts, self.leaves, self.enters))
        return Model(self.evolution, self.odds[:, start:end], *borders, self.skips[start:end])  # type: ignore[call-arg]

    @cached_property
    def _striped(self) -> Striped:
        lanes, count, own = LANES, len(self), self.evolution
        stripes = max(-(-(count + 2) // lanes), 3)
        tables = np.zeros((2, rows.ODDS + len(self.odds), stripes * lanes))
        tables[0, rows.SKIP, 1 : count + 1] = self.skips
        tables[0, rows.ODDS :, 1 : count + 1] = self.odds
        tables[0, : rows.SKIP, 1:count] = self.inserts, self.leaves, self.enters
        tables[1] = tables[0, :, ::-1]
        swapped = [rows.INSERT, rows.ENTER, rows.LEAVE]
        tables[1, : rows.SKIP] = np.roll(tables[1, swapped], -1, axis=1)

        by_lane = tables.reshape(2, -1, lanes, stripes)
        skips = np.stack(
            [by_lane[:, rows.SKIP], np.full((2, lanes, stripes), own.long_extension)], 1
        )
        through = np.cumprod(skips, axis=3)
        carried = through * by_lane[:, [rows.ENTER]] * np.reshape([1, own.long_share], (2, 1, 1))
        by_lane[:, rows.CARRIED : rows.HOPS] = carried * (carried > _NEGLIGIBLE)
        striped = aligned(tables.size, np.float32).reshape(2, -1, stripes, lanes)
        striped[:] = by_lane.swapaxes(2, 3)
        hop = np.roll(through[..., -1], 1, axis=2)
        for k in range(3):
            striped[:, rows.HOPS : rows.ODDS, k] = hop = hop * (hop > _NEGLIGIBLE)
            hop = hop * np.roll(hop, 1 << k, axis=2)
        weights = own.extension, own.long_extension, own.long_share, own.overhang, own.local
        return Striped(frozen(striped.reshape(tables.shape)), count, *map(float, weights))

    def posteriors(self, codes: Array, spans: Array, least: float = 0.01) -> Posteriors:
        """Of the sequences at rows `(start, end)` of the codes, each from its last letter back."""
        lengths, model = np.diff(spans).ravel(), self._striped
        scaled, room = 2 * int(lengths.max(initial=0)), int(lengths.sum()) * MOST_ENTRIES
        size = (scaled + 3) * model.tables.shape[2]
        require_memory(4 * size, "this alignment", "leave out the longest records")
        work, scales = aligned(size, np.float32), np.empty(scaled)
        found, chances = np.empty((room, 2), np.int32), np.empty(room, np.float32)
        count = posteriors(model, codes, frozen(spans), least, work, scales, found, chances)
        return Posteriors(found[:count, 0].copy(), found[:count, 1].copy(), chances[:count].copy())
