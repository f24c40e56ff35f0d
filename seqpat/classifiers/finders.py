"""Find the nearest training records of each query, in the way that suits the data."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from seqpat.alignment import score_pairs
from seqpat.classifiers.records import Records, common_length
from seqpat.classifiers.settings import Settings, flag
from seqpat.classifiers.words import Containment, WordIndex, spans
from seqpat.compute import default_threads, run_tasks
from seqpat.core import BITS, DNA, PROTEIN, Array, Features, SequenceSet
from seqpat.distance import Metric, choose_metric, default_metric, nearest_of
from seqpat.distance.metrics import Cost, Edit, EitherStrand, Hamming, Identity
from seqpat.distance.rows import column_scales
from seqpat.distance.tiles import Tile
from seqpat.errors import OptionError
from seqpat.kmers import distinctive_length
from seqpat.searching.scan import block_scores, blocks

BLENDED = 32
_SHORT = 30  # symbols; words say too little about anything shorter
_SCREEN_ABOVE, _SCREEN_TO = 3e7, 3e6  # nanoseconds a query
_MOST_PROTEINS = 1000  # to pass a screen, as related proteins share few words
_MOST_DUPLICATES = 256
_TREE_ABOVE = 5000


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


def _listed(metric: Metric, count: int, threads: int | None) -> Nearest:
    found, shape = nearest_of(metric, False, count, None, threads), (len(metric.a), count)
    nearest = Nearest(np.full(shape, -1), np.full(shape, np.inf))
    cells = found["a_record"], found["rank"] - 1
    nearest.records[cells], nearest.distances[cells] = found["b_record"], found["distance"]
    return nearest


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


class _Table(Metric):
    """Distances that a function gives for any rows and columns."""

    def __init__(self, a: Records, b: Records, function: Any) -> None:
        blank = (SequenceSet(np.empty(0, "B"), np.zeros(len(s) + 1), BITS, s.names) for s in (a, b))
        super().__init__(*blank)
        self.function = function

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return a_lengths + 200.0

    def fill(self, tile: Tile, cutoff: float) -> Array:
        return np.asarray(self.function(tile.rows, tile.columns))


class RowFinder(Finder):
    label = "Euclidean distance"

    def __init__(self, records: Features, settings: Settings) -> None:
        super().__init__(records, settings)
        self.scales = column_scales(records, settings.weight) if settings.scale else 1
        self.points, self.tree = records.values * self.scales, None
        if len(records) > _TREE_ABOVE and len(records.columns) <= 12:
            from scipy.spatial import KDTree

            self.tree = KDTree(self.points, balanced_tree=False)

    def find(self, queries: Features, count: int, own: Any = None) -> Nearest:
        from scipy.spatial.distance import cdist

        points = queries.values * self.scales
        if self.tree is None:
            table = _Table(queries, self.records, lambda i, j: cdist(points[i], self.points[j]))
            return self._by(table, count, own)
        return self._others(lambda n: self._from_tree(points, n).first(n), count, own)

    def voters(self, queries: Features, k: int, count: int) -> Nearest:
        """Only a query whose last voter ties with the next record needs a look at any more."""
        if self.tree is None or k >= count:
            return self.find(queries, count)
        points = queries.values * self.scales
        found = self._from_tree(points, k + 1)
        tied = np.flatnonzero(found.distances[:, k - 1] == found.distances[:, k])
        found, settled = found.first(k), self._from_tree(points[tied], count).first(k)
        found.records[tied], found.distances[tied] = settled.records, settled.distances
        return found

    def _from_tree(self, points: Array, count: int) -> Nearest:
        assert self.tree is not None
        workers = self.settings.threads or default_threads()
        return Nearest(*self.tree.query(points, range(1, count + 1), workers=workers)[::-1])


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

    def __init__(self, a: SequenceSet, b: SequenceSet, **options: Any) -> None:
        options.setdefault("mode", "local")
        super().__init__(a, b, **options)
        self.symmetric = False

    def effort(self, a_lengths: Array, b_length: int) -> Array:
        return super().effort(a_lengths, b_length) / 5

    def pairs(self, i: Array, j: Array, **how: Any) -> Array:
        scores = score_pairs(self.a, self.b, (i, j), self.scoring, **how)
        return self._of_scores(self._perfect(self.a, i), scores)

    def fill(self, tile: Tile, cutoff: float) -> Array:
        """Local scores come from the database scan, which gives each record a lane."""
        if self.cyclic or self.mode != "local":
            return super().fill(tile, cutoff)
        queries, targets = self.a.select(tile.rows), self.b.select(tile.columns)
        scores = np.zeros((len(queries), len(targets)))
        for block in blocks(queries, np.flatnonzero(queries.lengths), targets, self.scoring):
            cells = np.ix_(block.queries, block.targets)
            scores[cells] = block_scores(queries, targets, self.scoring, block)
        return self._of_scores(self._perfect(self.a, tile.rows)[:, None], scores)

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
        self.options = {"word": settings.word, **settings.comparing}
        if settings.metric in ("jaccard", "cosine", "mash") and not settings.word:
            self.options["word"] = distinctive_length(records.alphabet, records.lengths.mean())
        self.strand: str | None = "forward"
        one = records.select([int(records.lengths.argsort()[len(records) // 2])])
        probe = self.metric(one, one)
        self.positional = isinstance(probe, Hamming)
        if records.alphabet.complement and not self.positional:
            self.strand = settings.strand or "both"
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
            options = {"metric": self.settings.metric, "strand": self.strand, **self.options}
            return choose_metric(queries, None if queries is records else records, **options)
        a, b, options = (
            queries.without_gaps(),
            records.without_gaps(),
            dict(self.settings.comparing),
        )
        for key in set(options) - set(Cost.__init__.__annotations__):
            raise OptionError(f"{flag(key)} does not go with `metric='score'`")
        both = self.strand == "both"
        return EitherStrand(Score, a, b, **options) if both else Score(a, b, **options)

    def find(self, queries: SequenceSet, count: int, own: Any = None) -> Nearest:
        if (compared := self.settings.compared) is not None:
            rows, columns = (np.array(s.names, int) for s in (queries, self.records))
            table = _Table(
                queries, self.records, lambda i, j: compared[np.ix_(rows[i], columns[j])]
            )
            return self._by(table, count, own)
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
    if settings.comparing:
        scoring = set(settings.comparing) <= {"matrix", "gap_open", "gap_extend"}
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
    for key in settings.comparing:
        raise OptionError(f"{flag(key)} does not go with `metric='words'`")
    return WordFinder(records, settings)
