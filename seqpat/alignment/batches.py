"""Align the records of two sets: which pairs, on which strand, and how many alignments each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.options import Mode
from seqpat.alignment.ranges import SHORT, Aligned, align_pairs, cells, score_pairs
from seqpat.alignment.results import Alignments, contents_of
from seqpat.alignment.scheme import ONLY_A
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
        if self.best > 1 and (self.mode != "local" or self.circular):
            raise OptionError("`best` is for local alignments of linear sequences")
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
    def _queries(self) -> SequenceSet:
        return self.a.with_other_strands() if any(self.strands) else self.a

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
            self._queries,
            self.targets,
            (np.where(reverse, -1 - i, i), j),
            self.scoring,
            mode=self.mode,
            circular=self._rotates(j),
            paths=True,
            threads=self.threads,
        )
        return Alignments(self.a, self.targets, self.scoring, self.mode, i, j, reverse, found)

    def scores(self, i: Array, j: Array) -> Array:
        """The score of each pair on each strand, with a row for each strand."""
        queries = np.array([-1 - i if reverse else i for reverse in self.strands])
        return score_pairs(
            self._queries,
            self.targets,
            (queries, j),
            self.scoring,
            mode=self.mode,
            circular=np.tile(self._rotates(j), len(self.strands)),
            threads=self.threads,
        ).reshape(len(self.strands), -1)

    def _rotates(self, j: Array) -> Array:
        if self.circular is None:
            return np.asarray(self.targets.circular[j] & (self.mode != "overlap"))
        return np.full(len(j), self.circular)

    def codes(self, i: int, j: int) -> tuple[list[Array], Array]:
        """Each strand of a record of `a`, and its partner."""
        strands = [self._queries[-1 - i if reverse else i].codes for reverse in self.strands]
        return strands, self.targets[j].codes

    def _better_strands(self, i: Array, j: Array) -> Array:
        reverse = np.full(len(i), self.strands[0])
        if len(self.strands) > 1:
            long = (cells(self.a.lengths[i], self.targets.lengths[j]) > SHORT) & ~self._rotates(j)
            reverse[~long] = self.scores(i[~long], j[~long]).argmax(axis=0)
            pairs = list(zip(i[long].tolist(), j[long].tolist(), strict=True))
            reverse[long] = list(run_tasks(_better_strand, self, pairs, threads=self.threads))
        return reverse

    def _several(self, i: Array, j: Array) -> Alignments:
        pairs = list(zip(i.tolist(), j.tolist(), strict=True))
        lists = list(run_tasks(_local_alignments, self, pairs, threads=self.threads))
        sizes, flat = list(map(len, lists)), [one for found in lists for one in found]
        rows = np.array([one.row for one in flat], np.int64)
        runs = np.concatenate([np.empty(0, np.int64), *(one.runs for one in flat)])
        reverse = np.array([self.strands[one.strand] for one in flat], bool)
        i, j, found = i.repeat(sizes), j.repeat(sizes), Aligned.of(rows, runs, self.scoring)
        return Alignments(self.a, self.targets, self.scoring, self.mode, i, j, reverse, found)


def _better_strand(batches: AlignmentBatches, pair: tuple[int, int]) -> int:
    from seqpat.alignment._long import long_score

    return long_score(*batches.codes(*pair), batches.scoring, batches.mode)[1]


class _Local(NamedTuple):
    row: list[int]
    """As `Aligned.of` takes it."""
    runs: Array
    strand: int


def _local_alignments(batches: AlignmentBatches, pair: tuple[int, int]) -> list[_Local]:
    """Each is the best that aligns no two positions again (Waterman and Eggert 1987)."""
    from seqpat.alignment._long import long_path

    strands, b = batches.codes(*pair)
    taken: list[list[tuple[Array, Array]]] = [[] for _ in strands]
    offers: dict[int, _Local] = {}
    chosen = []
    for _ in range(batches.best):
        for k, a in enumerate(strands):
            if k not in offers:
                offers[k] = _Local(*long_path(a, b, batches.scoring, "local", taken[k]), k)
        best = offers.pop(max(sorted(offers), key=lambda k: offers[k].row[0]))
        score, a_start, _, b_start = best.row[:4]
        if not score:
            break
        chosen.append(best)
        kinds, x, y = paths.positions(best.runs)
        taken[best.strand].append((a_start + x[kinds < ONLY_A], b_start + y[kinds < ONLY_A]))
    return chosen
