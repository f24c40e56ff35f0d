"""Align the records of two sets: which pairs, on which strand, and how many alignments each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqpat.alignment import paths
from seqpat.alignment.ranges import SHORT, Aligned, cells, score_codes, trace_codes
from seqpat.alignment.records import align_pairs, score_pairs
from seqpat.alignment.result import Alignments
from seqpat.alignment.scheme import ONLY_A
from seqpat.alignment.settings import Mode
from seqpat.compute import run_tasks
from seqpat.core import Array, Scoring, SequenceSet
from seqpat.errors import DataError, OptionError


@dataclass(frozen=True)
class Pairing:
    """What to align. Without `b`, each record of `a` meets every later one."""

    a: SequenceSet
    b: SequenceSet | None
    scoring: Scoring
    mode: Mode
    strands: tuple[bool, ...] = (False,)
    circular: bool | None = None
    paired: bool = False
    best: int = 1
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.best < 1:
            raise OptionError(f"`best` is at least 1, not {self.best}")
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
    def count(self) -> int:
        """The number of pairs."""
        if self.b is None:
            return len(self.a) * (len(self.a) - 1) // 2
        return len(self.a) * (1 if self.paired else len(self.b))

    def parts(self, size: int) -> list[range]:
        """The records of `a` in groups that make about `size` pairs."""
        step = max(1, size // (1 if self.paired else max(1, len(self.targets))))
        return [range(k, min(k + step, len(self.a))) for k in range(0, len(self.a), step)]

    def run(self, part: range) -> Alignments:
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
            *(self._queries, self.targets, (np.where(reverse, -1 - i, i), j), self.scoring),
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
            *(self._queries, self.targets, (queries, j), self.scoring),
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
        rows = [[*found, *paths.counts(runs), len(runs)] for found, runs, _ in flat]
        runs = np.concatenate([np.empty(0, np.int64), *(runs for _, runs, _ in flat)])
        return Alignments(
            *(self.a, self.targets, self.scoring, self.mode, i.repeat(sizes), j.repeat(sizes)),
            reverse=np.array([self.strands[strand] for _, _, strand in flat], bool),
            aligned=Aligned.of(np.array(rows, np.int64), runs, self.scoring),
        )


def _better_strand(pairing: Pairing, pair: tuple[int, int]) -> int:
    return score_codes(*pairing.codes(*pair), pairing.scoring, pairing.mode)[1]


def _local_alignments(
    pairing: Pairing, pair: tuple[int, int]
) -> list[tuple[list[int], Array, int]]:
    """Each is the best that aligns no two positions again (Waterman and Eggert 1987)."""
    strands, b = pairing.codes(*pair)
    taken: list[list[tuple[Array, Array]]] = [[] for _ in strands]
    offers = {}
    chosen = []
    for _ in range(pairing.best):
        for k, a in enumerate(strands):
            if k not in offers:
                offers[k] = trace_codes(a, b, pairing.scoring, "local", taken[k])
        strand = max(sorted(offers), key=lambda k: offers[k][0][0])
        found, runs = offers.pop(strand)
        if not found[0]:
            break
        chosen.append((found, runs, strand))
        kinds, x, y = paths.positions(runs)
        taken[strand].append((found[1] + x[kinds < ONLY_A], found[3] + y[kinds < ONLY_A]))
    return chosen
