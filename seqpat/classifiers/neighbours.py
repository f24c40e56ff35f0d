"""The nearest training records of each query, by a search that suits the data."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from seqpat.classifiers.containment import Containment, WeightedKmerIndex
from seqpat.classifiers.copies import duplicates
from seqpat.classifiers.learner import Learner
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.training_data import common_length
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import BITS, DNA, PROTEIN, Array, Features, SequenceSet
from seqpat.core.arrays import offsets_of, ragged_indices
from seqpat.distance import (
    Euclidean,
    Metric,
    MetricOptions,
    choose_metric,
    column_scales,
    default_metric,
    top_k,
)
from seqpat.distance.base import DEFAULTS, NO_RECORD, Tile, names_only
from seqpat.distance.metrics import Cost, Edit, EitherStrand, Hamming, Identity
from seqpat.errors import OptionError
from seqpat.io import Records
from seqpat.kmers import distinctive_length
from seqpat.searching.blocks import all_scores

BLENDED = 32  # the neighbours that count as evidence: as many as the kernel blends at once
SHORT = 30  # symbols; k-mers say too little about anything shorter
_SCREEN_ABOVE, _SCREEN_TO = 3e7, 3e6  # nanoseconds a query: a screen must save nine tenths
_MOST_PROTEINS = 1000  # to pass a screen, as related proteins share few k-mers
_TASK_QUERIES = 4  # screened ones, of a few milliseconds each
_TRIAL_NANOSECONDS, _FEWEST_TRIALS = 2e9, 200  # calibration takes about so long, if that is enough
_MOST_DUPLICATES = 256  # extra neighbours to fetch in place of a held-out record's copies
_LISTED = 3  # neighbours in a table, unless `k` is stated


class Nearest(NamedTuple):
    """By query and rank. A short row ends in records of -1, which are infinitely far."""

    records: Array
    distances: Array
    parts: Array | None = None
    """Each record's part in the blend that is most like the query."""

    def first(self, count: int, barred: Array | bool = False) -> "Nearest":
        """The nearest of those that are not barred; of two as near, the earlier record."""
        distances = np.where(barred | np.isnan(self.distances), np.inf, self.distances)
        order = np.lexsort((self.records, distances))[:, :count]
        records, distances = (np.take_along_axis(a, order, 1) for a in (self.records, distances))
        parts = None if self.parts is None else np.take_along_axis(self.parts, order, 1)
        return Nearest(np.where(distances < np.inf, records, -1), distances, parts)


class Groups(NamedTuple):
    """Numbers that duplicates share. A held-out query never meets a record of its own group."""

    queries: Array
    records: Array


def _listed(metric: Metric, count: int, threads: int | None) -> Nearest:
    distances, records = top_k(metric, False, count, None, threads)
    none = records == NO_RECORD
    distances[none], records[none] = np.inf, -1
    return Nearest(records, distances)


class NeighbourSearch(ABC):
    label: str
    positional = False
    trials = Learner.trials

    def __init__(self, records: Any, settings: Settings) -> None:
        self.records, self.settings = records, settings

    @abstractmethod
    def find(self, queries: Any, count: int, own: Groups | None = None) -> Nearest:
        """The `count` nearest records of each query, outside its `own` group."""

    def _by(self, metric: Metric, count: int, own: Groups | None) -> Nearest:
        copies = int(np.bincount(own.records)[own.queries].max()) if own else 0
        spare = min(copies, _MOST_DUPLICATES)
        found = _listed(metric, min(count + spare, len(self.records)), self.settings.threads)
        if own is None:
            return found
        return found.first(count, own.records[found.records] == own.queries[:, None])


class _Precomputed(Metric):
    """Distances from a matrix, for records that are named by their row in it."""

    def __init__(self, a: SequenceSet, b: SequenceSet, matrix: Array) -> None:
        super().__init__(names_only(a), names_only(b))
        self.matrix = matrix
        self.rows, self.columns = np.array(a.names, int), np.array(b.names, int)

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths + 200.0

    def fill(self, tile: Tile, cutoff: float) -> Array:
        return np.asarray(self.matrix[np.ix_(self.rows[tile.rows], self.columns[tile.columns])])


class EuclideanSearch(NeighbourSearch):
    """Among the distinct rows, so that thousands of copies cost no more than one."""

    label = "Euclidean distance"

    def __init__(self, records: Features, settings: Settings) -> None:
        super().__init__(records, settings)
        scales = column_scales(records, settings.weight) if settings.scale else 1
        groups, order = duplicates(records), np.arange(len(records))
        if not settings.k:  # the first copies of a row are of one class, in a file sorted by class
            order = np.random.default_rng(settings.seed).permutation(order)
        self.copies = order[np.argsort(groups[order], kind="stable")]
        self.offsets = offsets_of(np.bincount(groups))
        firsts = self.copies[self.offsets[:-1]]
        distinct = records if len(firsts) == len(records) else records.select(firsts.tolist())
        self.metric = Euclidean(distinct, distinct, scales)

    def find(self, queries: Features, count: int, own: Groups | None = None) -> Nearest:
        count, metric = min(count, len(self.records)), self.metric.with_queries(queries)
        rows, distances, _ = _listed(metric, count + (own is not None), self.settings.threads)
        if own is None and len(metric.b) == len(self.records):
            return Nearest(rows, distances)
        sizes = (self.offsets[rows + 1] - self.offsets[rows]).clip(0, count)
        if own is not None:
            sizes[own.records[self.copies[self.offsets[rows.clip(0)]]] == own.queries[:, None]] = 0
        last = np.where(sizes.cumsum(axis=1) >= count, distances, np.inf).min(axis=1, keepdims=True)
        sizes[distances > last] = 0
        cell, copy = ragged_indices(sizes.ravel())
        records = self.copies[self.offsets[rows.ravel()[cell]] + copy]
        distances = distances.ravel()[cell]
        query, ranks = ragged_indices(sizes.sum(axis=1))
        if self.settings.k:  # the copies of rows that are as near take turns, the earlier first
            runs = np.cumsum((ranks == 0) | (np.diff(distances, prepend=0) != 0))
            records = np.sort(runs * len(self.records) + records) % len(self.records)
        found = Nearest(np.full((len(rows), count), -1), np.full((len(rows), count), np.inf))
        kept = ranks < count
        cells = query[kept], ranks[kept]
        found.records[cells], found.distances[cells] = records[kept], distances[kept]
        return found


class KmerSearch(NeighbourSearch):
    trials = Learner.trials // 2  # each costs a search and a blend

    def __init__(self, records: SequenceSet, settings: Settings) -> None:
        super().__init__(records, settings)
        k = settings.word or distinctive_length(records.alphabet, records.lengths.mean())
        canonical = records.alphabet.uses_both_strands(settings.strand)
        self.index = WeightedKmerIndex(records, k, canonical, settings.threads)
        self.label = f"shared {k}-mers"

    def screen(self, queries: SequenceSet, count: int, own: Groups | None) -> Array:
        return self._by(Containment(queries, self.index), count, own).records

    def find(self, queries: SequenceSet, count: int, own: Groups | None = None) -> Nearest:
        metric = Containment(queries, self.index)
        records = self._by(metric, max(count, BLENDED), own).records
        runs = [
            metric.blend(records[:, k : k + BLENDED]) for k in range(0, records.shape[1], BLENDED)
        ]
        return Nearest(records, *map(np.hstack, zip(*runs, strict=True))).first(records.shape[1])


class AlignmentScore(Cost):
    """-ln of the share of the query's own score that its best local alignment reaches."""

    label, undefined = "{} alignment score", "nothing that aligns"

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions = DEFAULTS) -> None:
        super().__init__(a, b, replace(options, mode=options.mode or "local"))
        self.symmetric = False

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return super().effort(a_lengths, b_length) / 5  # a scan is quicker than pairs are

    def pairs(self, i: Array, j: Array) -> Array:
        return self._of_scores(self.perfect(self.a, i), self.scores(i, j))

    def fill(self, tile: Tile, cutoff: float) -> Array:
        """Local scores come from the database scan, which gives each record a lane."""
        if self.cyclic or self.mode != "local":
            return super().fill(tile, cutoff)
        queries, targets = self.a.select(tile.rows), self.b.select(tile.columns)
        scores = all_scores(queries, targets, self.scoring)
        return self._of_scores(self.perfect(self.a, tile.rows)[:, None], scores)

    def _of_scores(self, perfect: Array, scores: Array) -> Array:
        ratios = perfect / (scores * self.scoring.scale).clip(0.5)
        return np.asarray(np.log(ratios.clip(1)))


def _screened(job: tuple[Metric, Array], span: slice) -> Array:
    metric, candidates = job
    return np.vstack(
        [metric.between(np.array([k]), candidates[k]) for k in range(span.start, span.stop)]
    )


class MetricSearch(NeighbourSearch):
    """Any metric of `seqpat.distance`. Slow alignments are kept for what a k-mer screen passes."""

    def __init__(self, records: SequenceSet, settings: Settings) -> None:
        super().__init__(records, settings)
        k = settings.word
        if settings.metric in ("jaccard", "cosine") and not k:
            k = distinctive_length(records.alphabet, records.lengths.mean())
        self.options = replace(settings.comparing, metric=settings.metric, word=k, strand="forward")
        one = records.select([int(records.lengths.argsort()[len(records) // 2])])
        probe = self.metric(one, one)
        self.positional = isinstance(probe, Hamming)
        if records.alphabet.complement and not self.positional:
            both = records.alphabet.uses_both_strands(settings.strand)
            self.options = replace(self.options, strand="both" if both else "forward")
        metric = self.metric(one, one)
        self.label, effort = metric.label, float(metric.effort(one.lengths, one.lengths[0])[0]) + 1
        count = self._affordable(probe, effort) if settings.screen is None else settings.screen
        self.passed = count if count < len(records) else 0
        if self.passed:
            self.kmers = KmerSearch(records, settings)
            self.label += f", of the {count:,} records with most {self.kmers.label}"
        trials = _TRIAL_NANOSECONDS / effort / (self.passed or len(records))
        self.trials = int(np.clip(trials, _FEWEST_TRIALS, Learner.trials))

    def _affordable(self, metric: Metric, effort: float) -> int:
        """How many records a screen should pass, or 0 if there is no need of one."""
        aligns = isinstance(metric, Edit | Identity | Cost) and not self.records.circular.any()
        if not aligns or effort * len(self.records) <= _SCREEN_ABOVE:
            return 0
        most = _MOST_PROTEINS if self.records.alphabet == PROTEIN else 2 * BLENDED
        return int(np.clip(_SCREEN_TO / effort, BLENDED, most))

    def metric(self, queries: SequenceSet, records: SequenceSet) -> Metric:
        if self.settings.metric != "score":
            return choose_metric(queries, None if queries is records else records, self.options)
        for key in set(self.settings.comparing.given).difference(AlignmentScore.takes):
            raise OptionError(f"`{key}` does not go with `metric='score'`")
        inputs = queries.without_gaps(), records.without_gaps(), self.options
        if self.options.strand == "both":
            return EitherStrand(AlignmentScore, *inputs)
        return AlignmentScore(*inputs)

    def find(self, queries: SequenceSet, count: int, own: Groups | None = None) -> Nearest:
        if (distances := self.settings.distances) is not None:
            return self._by(_Precomputed(queries, self.records, distances), count, own)
        metric = self.metric(queries, self.records)
        if not self.passed:
            return self._by(metric, count, own)
        records = self.kmers.screen(queries, max(self.passed, self.settings.k or 0), own)
        tasks = split_by_cost(np.ones(len(queries)), _TASK_QUERIES)
        threads = self.settings.threads
        found = run_tasks(
            _screened, (metric, records), tasks, threads=threads, label="aligning", portable=True
        )
        return Nearest(records, np.vstack(list(found))).first(count, records < 0)


def choose_distance(records: SequenceSet, settings: Settings) -> str | None:
    """`words`, `score`, a metric of `seqpat.distance`, or None to let that package choose."""
    if settings.metric:
        return settings.metric
    if given := settings.comparing.given:
        scoring = set(given) <= {"matrix", "gap_open", "gap_extend"}
        return "score" if scoring and records.alphabet == PROTEIN else None
    if settings.word:
        return "words"
    if records.circular.any() and records.alphabet != DNA:
        return None
    if settings.positions or (settings.positions is None and default_metric(records) == "hamming"):
        return "hamming" if common_length(records) else None
    if records.alphabet == PROTEIN:
        return "score"
    if records.alphabet.name.startswith("chain") or np.median(records.lengths) < SHORT:
        return "edit" if records.alphabet in (BITS, DNA) else None
    return "words"


def choose_search(records: Records, settings: Settings) -> NeighbourSearch:
    """`settings.metric` is what `choose_distance` gave."""
    if isinstance(records, Features):
        return EuclideanSearch(records, settings)
    if settings.metric != "words":
        return MetricSearch(records, settings)
    for key in settings.comparing.given:
        raise OptionError(f"`{key}` does not go with `metric='words'`")
    return KmerSearch(records, settings)


def neighbour_columns(records: Records, found: Nearest, k: int | None) -> dict[str, list[str]]:
    """The names and the distances of the first few neighbours, parted by commas."""
    first = (part[:, : k or _LISTED].tolist() for part in (found.records, found.distances))
    rows = list(zip(*first, strict=True))
    return {
        "neighbours": [",".join([records.names[i] for i in row if i >= 0]) for row, _ in rows],
        "distances": [",".join([f"{d:.4g}" for d in row if d < np.inf]) for _, row in rows],
    }
