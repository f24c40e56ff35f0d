"""Find the nearest training records of each query, in the way that suits the data."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from seqpat.classifiers.records import Records, common_length
from seqpat.classifiers.settings import Settings, flag
from seqpat.classifiers.words import Containment, WordIndex, spans
from seqpat.compute import run_tasks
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
from seqpat.distance.metrics import Cost, Edit, EitherStrand, Hamming, Identity
from seqpat.distance.options import DEFAULTS
from seqpat.distance.tiles import NO_RECORD, Tile, names_only
from seqpat.errors import OptionError
from seqpat.kmers import distinctive_length
from seqpat.searching.scan import block_scores, blocks

BLENDED = 32
_SHORT = 30  # symbols; words say too little about anything shorter
_SCREEN_ABOVE, _SCREEN_TO = 3e7, 3e6  # nanoseconds a query
_MOST_PROTEINS = 1000  # to pass a screen, as related proteins share few words
_MOST_DUPLICATES = 256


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


def _listed(metric: Metric, count: int, threads: int | None, tie_reach: int = 0) -> Nearest:
    distances, records = top_k(metric, False, count, None, threads, tie_reach=tie_reach or count)
    none = records == NO_RECORD
    distances[none], records[none] = np.inf, -1
    return Nearest(records, distances)


class Finder(ABC):
    label: str
    positional = False
    trials = 1000

    def __init__(self, records: Any, settings: Settings) -> None:
        self.records, self.settings = records, settings

    @abstractmethod
    def find(self, queries: Any, count: int, own: tuple[Array, Array] | None = None) -> Nearest:
        """`own` has each query's group and each record's: a query never meets its own group."""

    def voters(self, queries: Any, k: int, count: int) -> Nearest:
        """At least the first k of the `count` that `find` gives."""
        return self.find(queries, count)

    def _others(self, search: Any, count: int, own: tuple[Array, Array] | None) -> Nearest:
        """`search(n)` gives the n nearest, own group or not."""
        if own is None:
            return search(min(count, len(self.records)))  # type: ignore[no-any-return]
        spare = min(int(np.bincount(own[1])[own[0]].max()), _MOST_DUPLICATES)
        found: Nearest = search(min(count + spare, len(self.records)))
        return found.first(count, own[1][found.records] == own[0][:, None])

    def _by(self, metric: Metric, count: int, own: tuple[Array, Array] | None) -> Nearest:
        return self._others(lambda n: _listed(metric, n, self.settings.threads), count, own)


class _Precomputed(Metric):
    """Distances from a matrix, for records that are named by their row in it."""

    def __init__(self, a: SequenceSet, b: SequenceSet, matrix: Array) -> None:
        super().__init__(names_only(a), names_only(b))
        self.matrix, self.rows, self.columns = (
            matrix,
            np.array(a.names, int),
            np.array(b.names, int),
        )

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths + 200.0

    def fill(self, tile: Tile, cutoff: float) -> Array:
        return np.asarray(self.matrix[np.ix_(self.rows[tile.rows], self.columns[tile.columns])])


class RowFinder(Finder):
    label = "Euclidean distance"

    def __init__(self, records: Features, settings: Settings) -> None:
        super().__init__(records, settings)
        scales = column_scales(records, settings.weight) if settings.scale else 1
        self.metric = Euclidean(records, records, scales)

    def find(self, queries: Features, count: int, own: Any = None) -> Nearest:
        return self._by(self.metric.with_queries(queries), count, own)

    def voters(self, queries: Features, k: int, count: int) -> Nearest:
        """Only a query whose last voter ties with the next record needs a look at any more."""
        return _listed(self.metric.with_queries(queries), k, self.settings.threads, count)


class WordFinder(Finder):
    trials = 500

    def __init__(self, records: SequenceSet, settings: Settings) -> None:
        super().__init__(records, settings)
        word = settings.word or distinctive_length(records.alphabet, records.lengths.mean())
        canonical = bool(records.alphabet.complement) and settings.strand != "forward"
        self.index = WordIndex(records, word, canonical, settings.threads)
        self.label = f"shared {word}-mers"

    def screen(self, queries: SequenceSet, count: int, own: Any) -> Array:
        return self._by(Containment(queries, self.index), count, own).records

    def find(self, queries: SequenceSet, count: int, own: Any = None) -> Nearest:
        metric = Containment(queries, self.index)
        records = self._by(metric, max(count, BLENDED), own).records
        runs = [
            metric.blend(records[:, k : k + BLENDED]) for k in range(0, records.shape[1], BLENDED)
        ]
        return Nearest(records, *map(np.hstack, zip(*runs, strict=True))).first(records.shape[1])


class Score(Cost):
    """-ln of the share of the query's own score that its best local alignment reaches."""

    label, undefined = "{} alignment score", "nothing that aligns"

    def __init__(self, a: SequenceSet, b: SequenceSet, options: MetricOptions = DEFAULTS) -> None:
        super().__init__(a, b, replace(options, mode=options.mode or "local"))
        self.symmetric = False

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return super().effort(a_lengths, b_length) / 5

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


def _screened(job: tuple[Metric, Array], span: range) -> Array:
    metric, candidates = job
    return np.vstack([metric.between(np.array([k]), candidates[k]) for k in span])


class MetricFinder(Finder):
    """Any metric of `seqpat.distance`. Slow alignments are kept for what a word screen passes."""

    def __init__(self, records: SequenceSet, settings: Settings) -> None:
        super().__init__(records, settings)
        word = settings.word
        if settings.metric in ("jaccard", "cosine", "mash") and not word:
            word = distinctive_length(records.alphabet, records.lengths.mean())
        self.options = replace(
            settings.comparing, metric=settings.metric, word=word, strand="forward"
        )
        one = records.select([int(records.lengths.argsort()[len(records) // 2])])
        probe = self.metric(one, one)
        self.positional = isinstance(probe, Hamming)
        if records.alphabet.complement and not self.positional:
            both = records.alphabet.uses_both_strands(settings.strand)
            self.options = replace(self.options, strand="both" if both else "forward")
        metric = self.metric(one, one)
        self.label, effort = metric.label, float(metric.effort(one.lengths, one.lengths[0])[0]) + 1
        count = settings.screen
        if count is None:
            aligns = isinstance(probe, Edit | Identity | Cost) and not records.circular.any()
            slow = aligns and effort * len(records) > _SCREEN_ABOVE
            most = _MOST_PROTEINS if records.alphabet == PROTEIN else 2 * BLENDED
            count = int(np.clip(_SCREEN_TO / effort, BLENDED, most)) if slow else 0
        self.passed = count if count < len(records) else 0
        if self.passed:
            self.words = WordFinder(records, settings)
            self.label += f", of the {count:,} records with most {self.words.label}"
        self.trials = int(np.clip(2e9 / effort / (self.passed or len(records)), 200, 1000))

    def metric(self, queries: SequenceSet, records: SequenceSet) -> Metric:
        if self.settings.metric != "score":
            return choose_metric(queries, None if queries is records else records, self.options)
        for key in set(self.settings.comparing.given).difference(Score.takes):
            raise OptionError(f"{flag(key)} does not go with `metric='score'`")
        inputs = queries.without_gaps(), records.without_gaps(), self.options
        return EitherStrand(Score, *inputs) if self.options.strand == "both" else Score(*inputs)

    def find(self, queries: SequenceSet, count: int, own: Any = None) -> Nearest:
        if (compared := self.settings.compared) is not None:
            return self._by(_Precomputed(queries, self.records, compared), count, own)
        metric = self.metric(queries, self.records)
        if not self.passed:
            return self._by(metric, count, own)
        records = self.words.screen(queries, max(self.passed, self.settings.k or 0), own)
        tasks = [run[k : k + 4] for run in spans(queries) for k in range(0, len(run), 4)]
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
    if records.alphabet.name.startswith("chain") or np.median(records.lengths) < _SHORT:
        return "edit" if records.alphabet == BITS else None
    return "words"


def choose_finder(records: Records, settings: Settings) -> Finder:
    """`settings.metric` is what `choose_distance` gave."""
    if isinstance(records, Features):
        return RowFinder(records, settings)
    if settings.metric != "words":
        return MetricFinder(records, settings)
    for key in settings.comparing.given:
        raise OptionError(f"{flag(key)} does not go with `metric='words'`")
    return WordFinder(records, settings)
