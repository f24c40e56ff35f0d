"""Align the records of two sets: which pairs, on which strand, and how many alignments each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.alignment.circles import Side
from seqpat.alignment.options import Mode
from seqpat.alignment.ranges import SHORT, Aligned, cells
from seqpat.alignment.records import align_pairs, circles_among, score_pairs
from seqpat.alignment.results import Alignments, contents_of
from seqpat.compute import run_tasks, tracked
from seqpat.core import Array, Content, Result, Scoring, SequenceSet
from seqpat.core.options import at_least
from seqpat.core.previews import counted
from seqpat.errors import DataError, OptionError

_PAIRS_AT_ONCE = 20_000  # keeps all threads busy, while the paths take only megabytes


@dataclass(frozen=True, eq=False, repr=False)
class AlignmentBatches(Result):
    """Alignments yet to be made. Iterating gives them as `Alignments`, a batch at a time.

    Without `b`, each record of `a` meets every later one.
    """

    a: SequenceSet
    b: SequenceSet | None
    scoring: Scoring
    mode: Mode
    strands: tuple[bool, ...] = (False,)
    circular: bool | None = None
    paired: bool = False
    best: int = 1
    threads: int | None = None

    formats = Alignments.formats

    def __post_init__(self) -> None:
        at_least(1, best=self.best)
        if self.best > 1 and self.mode != "local":
            raise OptionError("`best` is for local alignments")
        if self.b is None and self.paired:
            raise OptionError("`paired` needs two inputs")
        if self.b is None and len(self.a) < 2:
            raise DataError("there is only one record; give a second input to align it with")
        if self.paired and len(self.a) != len(self.targets):
            counts = f"{len(self.a):,} and {len(self.targets):,}"
            raise DataError(f"`paired` needs as many records in A as in B, not {counts}")

    @property
    def targets(self) -> SequenceSet:
        return self.a if self.b is None else self.b

    @cached_property
    def _both_strands(self) -> SequenceSet:
        return self.a.with_other_strands()

    @property
    def pairs(self) -> int:
        """How many pairs there are."""
        if self.b is None:
            return len(self.a) * (len(self.a) - 1) // 2
        return len(self.a) * (1 if self.paired else len(self.b))

    def __repr__(self) -> str:
        return f"AlignmentBatches({counted(self.pairs, 'pair')}, {self.mode})"

    def __iter__(self) -> Iterator[Alignments]:
        step = max(1, _PAIRS_AT_ONCE // (1 if self.paired else max(1, len(self.targets))))
        firsts = range(0, max(1, len(self.a)), step)
        for first in tracked(firsts, len(firsts), "aligning" if len(firsts) > 1 else ""):
            yield self.of_records(range(first, min(first + step, len(self.a))))

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return contents_of(self, formats)

    def of_records(self, part: range) -> Alignments:
        """The alignments of these records of `a`."""
        i = j = np.arange(part.start, part.stop)
        if not self.paired:
            i, j = np.repeat(i, len(self.targets)), np.tile(np.arange(len(self.targets)), len(i))
        if self.b is None:
            i, j = i[i < j], j[i < j]
        if self.best > 1:
            return self._several(i, j)
        reverse = self._better_strands(i, j)
        found = align_pairs(
            self._both_strands if reverse.any() else self.a,
            self.targets,
            (np.where(reverse, -1 - i, i), j),
            self.scoring,
            mode=self.mode,
            circular=self._circles(i, j),
            paths=True,
            threads=self.threads,
        )
        return Alignments(self.a, self.targets, self.scoring, self.mode, i, j, reverse, found)

    def best_score(self) -> float:
        """The score of the first pair."""
        i = j = np.zeros(1, np.intp)
        score: float = self._scores(i, j).max().item()
        return score

    def _circles(self, i: Array, j: Array) -> Array:
        return circles_among(self.a, self.targets, i, j, self.mode, self.circular)

    def _scores(self, i: Array, j: Array) -> Array:
        """The score of each pair on each strand, with a row for each strand."""
        return score_pairs(
            self._both_strands if any(self.strands) else self.a,
            self.targets,
            (np.array([-1 - i if reverse else i for reverse in self.strands]), j),
            self.scoring,
            mode=self.mode,
            circular=np.tile(self._circles(i, j), (len(self.strands), 1)),
            threads=self.threads,
        ).reshape(len(self.strands), -1)

    def _better_strands(self, i: Array, j: Array) -> Array:
        reverse = np.full(len(i), self.strands[0])
        if len(self.strands) > 1:
            long = cells(self.a.lengths[i], self.targets.lengths[j]) > SHORT
            long &= ~self._circles(i, j).any(axis=1)
            reverse[~long] = self._scores(i[~long], j[~long]).argmax(axis=0)
            pairs = list(zip(i[long].tolist(), j[long].tolist(), strict=True))
            reverse[long] = list(run_tasks(_better_strand, self, pairs, threads=self.threads))
        return reverse

    def _several(self, i: Array, j: Array) -> Alignments:
        pairs = np.column_stack([i, j, self._circles(i, j)]).tolist()
        lists = list(run_tasks(_local_alignments, self, pairs, threads=self.threads))
        sizes, flat = list(map(len, lists)), [one for found in lists for one in found]
        rows = np.array([one.row for one in flat], np.int64)
        runs = np.concatenate([np.empty(0, np.int64), *(one.runs for one in flat)])
        reverse = np.array([one.reverse for one in flat], bool)
        i, j, found = i.repeat(sizes), j.repeat(sizes), Aligned.of(rows, runs, self.scoring)
        return Alignments(self.a, self.targets, self.scoring, self.mode, i, j, reverse, found)


def _better_strand(batches: AlignmentBatches, pair: tuple[int, int]) -> int:
    from seqpat.alignment._long import long_score

    a, b = batches.a[pair[0]], batches.targets[pair[1]]
    strands = [a.codes, a.alphabet.reverse_complement(a.codes)]
    return long_score(strands, b.codes, batches.scoring, batches.mode)[1]


class _Local(NamedTuple):
    row: list[int]
    """As `Aligned.of` takes it."""
    runs: Array
    reverse: bool


def _local_alignments(batches: AlignmentBatches, pair: list[int]) -> list[_Local]:
    """Each is the best that aligns no two positions again (Waterman and Eggert 1987)."""
    from seqpat.alignment._laps import Found, Laps

    i, j, a_circular, b_circular = pair
    b, sides, searches = Side.of(batches.targets, np.array([j]), bool(b_circular)), {}, {}
    for reverse in batches.strands:
        records, k = (batches._both_strands, -1 - i) if reverse else (batches.a, i)
        sides[reverse] = a = Side.of(records, np.array([k]), bool(a_circular))
        codes = a.laps(0), b.laps(0)
        searches[reverse] = Laps(*codes, a.circular, b.circular, batches.scoring, "local")
    offers: dict[bool, Found] = {}
    chosen = []
    for _ in range(batches.best):
        offers = {key: offers.get(key) or search.best() for key, search in searches.items()}
        reverse = max(offers, key=lambda key: offers[key][0][0])
        row, runs = found = offers.pop(reverse)
        if not row[0]:
            break
        searches[reverse].take(found)
        spans = np.array(row[1:5])[:, None]
        placed = np.concatenate([*sides[reverse].placed(*spans[:2]), *b.placed(*spans[2:])])
        chosen.append(_Local([row[0], *placed, *row[5:]], runs, reverse))
    return chosen
