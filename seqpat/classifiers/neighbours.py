"""k nearest neighbours: a search that suits the data, and the evidence of what it finds.

With a stated k they vote, and a tie goes to the class of the nearest. Otherwise a class has
several kinds of evidence, and calibration weighs them: how near its nearest member is, its votes
among few neighbours and among many, and its part in the blend of k-mers.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from seqpat.classifiers.containment import Containment, WeightedKmerIndex
from seqpat.classifiers.learner import Evidence, Learner
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.training_data import common_length
from seqpat.compute import run_tasks, split_by_cost
from seqpat.core import BITS, DNA, PROTEIN, Array, Features, SequenceSet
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
from seqpat.searching.scan import block_scores, blocks

BLENDED = 32  # the neighbours that count as evidence: as many as the kernel blends at once
SHORT = 30  # symbols; k-mers say too little about anything shorter
_BALLOTS = 3, 8, BLENDED  # votes are counted among few, some and all of the neighbours
_SCREEN_ABOVE, _SCREEN_TO = 3e7, 3e6  # nanoseconds a query: a screen must save nine tenths
_MOST_PROTEINS = 1000  # to pass a screen, as related proteins share few k-mers
_TASK_QUERIES = 4  # screened ones, of a few milliseconds each
_TRIAL_NANOSECONDS, _FEWEST_TRIALS = 2e9, 200  # calibration takes about so long, if that is enough
_MOST_DUPLICATES = 256  # extra neighbours to fetch in place of a held-out record's copies
_VOTE_WEIGHT, _DISTANCE_WEIGHT = 1.5, 20.0
"""Without calibration, the log odds of one vote, and of a distance that is e times smaller."""
_DISTANCE_FLOOR = 0.05  # of the farthest neighbour's, so that a distance of 0 has a logarithm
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


def _listed(metric: Metric, count: int, threads: int | None, tie_reach: int = 0) -> Nearest:
    distances, records = top_k(metric, False, count, None, threads, tie_reach=tie_reach or count)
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

    def voters(self, queries: Any, k: int, count: int) -> Nearest:
        """At least the first k of the `count` that `find` gives."""
        return self.find(queries, count)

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
    label = "Euclidean distance"

    def __init__(self, records: Features, settings: Settings) -> None:
        super().__init__(records, settings)
        scales = column_scales(records, settings.weight) if settings.scale else 1
        self.metric = Euclidean(records, records, scales)

    def find(self, queries: Features, count: int, own: Groups | None = None) -> Nearest:
        return self._by(self.metric.with_queries(queries), count, own)

    def voters(self, queries: Features, k: int, count: int) -> Nearest:
        """Only a query whose last voter ties with the next record needs a look at any more."""
        return _listed(self.metric.with_queries(queries), k, self.settings.threads, count)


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

    def pairs(self, i: Array, j: Array, circular: bool) -> Array:
        return self._of_scores(self.perfect(self.a, i), self.scores(i, j, circular))

    def fill(self, tile: Tile, cutoff: float) -> Array:
        """Local scores come from the database scan, which gives each record a lane."""
        if self.cyclic or self.mode != "local":
            return super().fill(tile, cutoff)
        queries, targets = self.a.select(tile.rows), self.b.select(tile.columns)
        scores = np.zeros((len(queries), len(targets)))
        for block in blocks(queries, np.flatnonzero(queries.lengths), targets, self.scoring):
            cells = np.ix_(block.queries, block.targets)
            scores[cells] = block_scores(queries, targets, self.scoring, block)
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
        if settings.metric in ("jaccard", "cosine", "mash") and not k:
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
        return "edit" if records.alphabet == BITS else None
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


class Neighbours(Learner):
    def learn(self) -> None:
        self.search = search = choose_search(self.records, self.settings)
        self.positional, self.trials, k = search.positional, search.trials, self.settings.k
        self.label = f"{f'{k}-NN' if k else 'knn'} by {search.label}"
        self.count = max(k or 0, BLENDED)
        self.weight = _VOTE_WEIGHT if k and k > 1 else _DISTANCE_WEIGHT

    def nearest(self, queries: Any, *, vote_only: bool = False) -> Nearest:
        """With `vote_only`, the records past a stated k, which temper confidence, may be absent."""
        if vote_only and self.settings.k:
            return self.search.voters(queries, self.settings.k, self.count)
        return self.search.find(queries, self.count)

    def evidence(self, queries: Any) -> Evidence:
        return self.weigh(self.nearest(queries))

    def held_out(self, rows: Array, queries: Any) -> Evidence:
        own = Groups(self.groups[rows], self.groups)
        return self.weigh(self.search.find(queries, self.count, own))

    def weigh(self, found: Nearest) -> Evidence:
        """Each class is a candidate at the rank of its nearest member."""
        valid, k = found.records >= 0, self.settings.k
        classes, (count, width) = np.where(valid, self.classes[found.records], -1), valid.shape
        cells = classes + (self.present[-1] + 2) * np.arange(count)[:, None]
        _, firsts, which = np.unique(cells.ravel(), return_index=True, return_inverse=True)
        leaders, ranks = firsts[which], np.arange(width)

        def tally(shares: Array) -> Array:
            return np.bincount(leaders, (shares * valid).ravel(), valid.size).reshape(valid.shape)

        distances = np.where(valid, found.distances.clip(0), 0)
        floor = _DISTANCE_FLOOR * distances.max(axis=1, keepdims=True)
        terms = [-np.log(distances + floor + 1e-300)]
        if k is None:
            terms += [-distances, *(tally(ranks < n) for n in _BALLOTS[:-1])]
            terms += [np.log1p(tally(ranks < _BALLOTS[-1]))]
            terms += [] if found.parts is None else [tally(found.parts)]
        elif k > 1:
            terms = [tally(ranks < k) - ranks / (2 * width)]
        leads = (leaders == np.arange(valid.size)).reshape(valid.shape)
        return Evidence(np.where(leads, classes, -1), np.stack(terms, -1), found.distances[:, 0])


def neighbour_columns(records: Records, found: Nearest, k: int | None) -> dict[str, list[str]]:
    """The names and the distances of the first few neighbours, parted by commas."""
    first = (part[:, : k or _LISTED].tolist() for part in (found.records, found.distances))
    rows = list(zip(*first, strict=True))
    return {
        "neighbours": [",".join([records.names[i] for i in row if i >= 0]) for row, _ in rows],
        "distances": [",".join([f"{d:.4g}" for d in row if d < np.inf]) for _, row in rows],
    }
