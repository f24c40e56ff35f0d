"""Seeds that occur twice, for `_growth` to grow into passages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from seqpat.alignment.passages.result import Passages
from seqpat.compute import require_memory, run_tasks, split_by_cost
from seqpat.core import Array, SequenceSet
from seqpat.core.arrays import frozen, ragged_indices
from seqpat.core.intervals import traced
from seqpat.errors import DataError, LimitError

if TYPE_CHECKING:
    from seqpat.alignment.passages._growth import Limits, Texts

_IDENTITY = 0.7
_LENGTHS, _LITTLE = {"tokens": (30, 50), "words": (9, 12)}, 5_000
"""In up to so many symbols, and in more, where idioms have more chances to meet."""
_SEEDS = {"tokens": (8, 3), "renamed": (16, 5), "words": (3, 2)}
"""A `Rule`'s seed and agreement."""
_OF_A_QUERY = 0.6  # the share of a short query that a passage must span
_TASK = 200_000  # symbols
_PLACES_A_SEED, _PLACES = 20, 200_000  # a query's rarest seeds are tried, up to so many places
_BYTES = 60  # for each symbol
_LARGEST = (1 << 31) - (1 << 20)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Rule:
    """What it takes to be a copy."""

    unit: str
    length: int
    identity: float
    seed: int
    """Symbols in a row that a passage must have unchanged."""
    agreement: int
    """Those that end an edit."""

    @classmethod
    def of(
        cls, texts: SequenceSet, min_length: int | None = None, min_identity: float | None = None
    ) -> "Rule":
        """The usual one for this kind of text, but for what is stated."""
        unit, identity = texts.alphabet.unit, min_identity or _IDENTITY
        seed, agreement = _SEEDS["renamed" if _is_renamed(texts) else unit]
        length = min_length or _LENGTHS[unit][len(texts.codes) > _LITTLE]
        return cls(unit, length, identity, seed, agreement).at_least(int(length))

    def at_least(self, length: int) -> "Rule":
        seed = min(self.seed, max(length // 3, 2), length)
        length = min(length, _LARGEST)
        return replace(self, length=length, seed=seed, agreement=min(self.agreement, seed))

    def __str__(self) -> str:
        return f"at least {self.length:,} {self.unit} long and {100 * self.identity:g}% identical"

    @property
    def limits(self) -> "Limits":
        from seqpat.alignment.passages._growth import Limits

        identity = float(self.identity - 1e-9 * (self.identity < 1))
        return Limits(self.seed, self.agreement, self.length, identity, self.unit == "tokens")


def _is_renamed(texts: SequenceSet) -> bool:
    return any(trace.names is not None for trace in (texts.traces or {}).values())


def _laid_out(sets: list[SequenceSet]) -> list[Array]:
    """The fields of `Texts` but for the last."""
    from seqpat.alignment.passages._growth import MARGIN

    sizes = np.concatenate([each.lengths for each in sets])
    if sizes.sum() + len(sizes) > _LARGEST:
        raise LimitError(f"passages are found in up to {_LARGEST:,} symbols", "give fewer files")
    require_memory(_BYTES * sizes.sum(), "finding passages", "give fewer files")
    borders = MARGIN + np.append(0, np.cumsum(sizes + 1))
    inside = np.pad(np.ones(borders[-1] - MARGIN, bool), MARGIN)
    inside[borders] = False
    codes, names, lines = np.zeros((3, len(inside)), np.uint32)
    codes[~inside] = len(sets[0].alphabet) + np.arange(len(inside) - sizes.sum())
    codes[inside] = np.concatenate([each.codes for each in sets])
    for key, values in (("names", names), ("lines", lines)):
        if parts := [part for each in sets if (part := traced(each, key)) is not None]:
            values[inside] = np.concatenate(parts)
    return list(map(frozen, (codes, names, lines, borders)))


def _last_uses(names: Array, reach: int) -> Array:
    """How far back each name last stood, or 0. No renaming changes that (Baker 1993)."""
    distances = np.zeros(len(names), np.uint8)
    for distance in range(reach, 0, -1):
        np.copyto(distances[distance:], distance, where=names[distance:] == names[:-distance])
    return np.asarray(distances * (names > 0))


@dataclass(frozen=True, eq=False)
class _Index:
    """The positions of a buffer in the order of their seeds' hashes."""

    buffer: list[Array]
    seed: int

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        """The positions, and whether each has the seed of the one before it."""
        codes, names = self.buffer[:2]
        keys, width = (codes + np.uint64(1)) * _MIXER, 1
        if names.any():
            keys += _last_uses(names, self.seed // 2)
        while width < self.seed:  # two overlapping windows make a wider one
            more = min(width, self.seed - width)
            keys, width = ((keys ^ keys >> np.uint64(29))[:-more] + keys[more:]), width + more
            keys *= _MIXER
        low = np.uint64((1 << len(codes).bit_length()) - 1)
        keys &= ~low
        keys |= np.arange(len(keys), dtype=np.uint64)
        keys.sort()
        return (keys & low).astype(np.int32), np.append(False, keys[1:] ^ keys[:-1] <= low)

    @cached_property
    def texts(self) -> "Texts":
        from seqpat.alignment.passages._growth import Texts

        (order, again), earlier = self._sorted, np.full(len(self.buffer[0]), -1, np.int32)
        ranks = np.flatnonzero(again)
        earlier[order[ranks]] = order[ranks - 1]
        return Texts(*self.buffer, frozen(earlier))  # type: ignore[call-arg]

    def split_at(self, border: int) -> tuple[Array, Array, Array]:
        """The positions, and for each before a border the span of those after it with its seed."""
        (order, again), spans = self._sorted, np.zeros((2, border), np.int64)
        starts, ranks = np.flatnonzero(np.append(~again, True)), np.flatnonzero(order < border)
        groups = starts.searchsorted(ranks, "right") - 1
        spans[0, order[ranks]] = starts[groups] + np.bincount(groups)[groups]
        spans[1, order[ranks]] = starts[groups + 1]
        return order, spans[0], spans[1]


def _grown(texts: "Texts", seeds: Array, sources: Array, floor: int, rule: Rule) -> Array:
    from seqpat.alignment.passages._growth import ROW, SLOTS, find_passages

    runs = np.empty((np.diff(texts.borders).max() + 4, 3), np.int64)
    tables, out = np.zeros((3, SLOTS), np.int64), np.empty((len(seeds) + 1, len(ROW)), np.int64)
    given = frozen(seeds.astype(np.int32)), frozen(sources.astype(np.int32)), floor, rule.limits
    return out[: find_passages(texts, *given, runs, tables, out)].copy()


def _table(a: SequenceSet, b: SequenceSet, borders: Array, found: list[Array]) -> Passages:
    """B's records are the buffer's last."""
    rows = np.concatenate([np.empty((0, 6), np.int64), *found])
    sides = []
    for spans, first in ((rows[:, :2], 0), (rows[:, 2:4], len(borders) - 1 - len(b))):
        records = borders.searchsorted(spans[:, 0]) - 1
        starts, ends = spans.T - borders[records] - 1
        sides.append((records - first, starts, ends))
    return Passages.of(a, sides[0], b, sides[1], rows[:, 4], rows[:, 5])


def copied_passages(texts: SequenceSet, rule: Rule, threads: int | None = None) -> Passages:
    """Each stretch (B) that is like an earlier one, with the best of those (A). Longest first."""
    laid = _Index(_laid_out([texts]), rule.seed).texts

    def within(_: None, records: slice) -> Array:
        start, end = laid.borders[[records.start, records.stop]]
        seeds = start + np.flatnonzero(laid.earlier[start:end] >= 0)
        return _grown(laid, seeds, laid.earlier[seeds], 0, rule)

    tasks = split_by_cost(texts.lengths, _TASK)
    found = run_tasks(within, None, tasks, threads=threads, label="finding passages")
    table = _table(texts, texts, laid.borders, list(found))
    return table[np.argsort(-table["score"], kind="stable")]


def shared_passages(
    a: SequenceSet,
    b: SequenceSet,
    rule: Rule,
    threads: int | None = None,
    *,
    fit: bool = False,
    keep: Callable[[Array], Array | slice] = lambda _: slice(None),
) -> Passages:
    """For each record of A in turn, each stretch of B that is like a part of it. Longest first.

    With `fit`, most of a record that is short for the rule is enough. `keep` picks among the rows
    of one record of A, given their records of B.
    """
    if _is_renamed(a) != _is_renamed(b) or a.alphabet != b.alphabet:
        raise DataError("the two texts were cut in different ways", "read both alike")
    lengths = [ceil(_OF_A_QUERY * size) if fit else rule.length for size in a.lengths.tolist()]
    rules = [rule.at_least(min(max(length, 1), rule.length)) for length in lengths]
    buffer, found = _laid_out([a, b]), list[Array]()
    for seed in {each.seed for each in rules}:
        index = _Index(buffer, seed)
        shared = index.texts, *index.split_at(index.texts.borders[len(a)])
        tasks = [(k, each) for k, each in enumerate(rules) if each.seed == seed]
        for rows in run_tasks(_of_query, shared, tasks, threads=threads, label="finding passages"):
            found.append(rows[keep(buffer[-1].searchsorted(rows[:, 2]))])
    table = _table(a, b, buffer[-1], found)
    return table[np.argsort(table["a_record"], kind="stable")]


def _of_query(shared: tuple["Texts", Array, Array, Array], task: tuple[int, Rule]) -> Array:
    (texts, order, lows, highs), (record, rule) = shared, task
    start, end = texts.borders[record : record + 2].tolist()
    backwards = start + np.flatnonzero(highs[start:end] > lows[start:end])[::-1]
    lasts = backwards[np.unique(lows[backwards], return_index=True)[1]]
    lasts = lasts[np.argsort(highs[lasts] - lows[lasts], kind="stable")]
    counts = highs[lasts] - lows[lasts]
    is_tried = np.cumsum(counts) - counts < _PLACES + _PLACES_A_SEED * (end - start)
    rows, places = ragged_indices(counts[is_tried])
    seeds = order[lows[lasts[rows]] + places]
    in_order = seeds.argsort()
    found = _grown(texts, seeds[in_order], lasts[rows[in_order]], start, rule)
    return found[np.argsort(-found[:, 4], kind="stable")]
