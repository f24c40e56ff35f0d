"""Predict a number for each record, by a linear model or from its nearest neighbours."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from seqpat.alignment import Mode
from seqpat.classifiers.copies import duplicates
from seqpat.classifiers.learner import INNER_FOLDS
from seqpat.classifiers.model_selection import settle
from seqpat.classifiers.neighbours import BLENDED, Groups, Nearest, choose_search, neighbour_columns
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.training_data import (
    as_queries,
    as_training_data,
    batches,
    common_length,
    positions_differ,
    together,
)
from seqpat.classifiers.vectors import Vectors
from seqpat.compute import Client, log, on_cluster, public_call
from seqpat.core import Alphabet, Array, SequenceSet, Strand, Table
from seqpat.core.options import one_of
from seqpat.errors import DataError, OptionError
from seqpat.evaluation import folds
from seqpat.io import Records
from seqpat.io.inputs import LabelsLike, RecordsLike, numbered_features
from seqpat.io.matrices import MatrixLike
from seqpat.io.numbers import to_numbers
from seqpat.kmers import longest_kmer

_COVERAGE = 0.9  # the share of held-out targets that lie between `low` and `high`
_TRIALS = 2000  # held-out records, which place that share within about a point
_COUNTS = 1, 2, 3, 5, 8, 13, 21, BLENDED  # the k to try, about evenly spaced in their logarithm
_RIDGES = np.logspace(-7, 1, 17)  # in units of the features' total sum of squares
_LARGEST_PROFILE = 10_000  # positions times symbols, each a column of the linear model
_FEW_KMERS = 20  # kinds, for a model of composition alone: dinucleotides, or amino acids
_USUAL_WIDTH = 1024  # columns of k-mer frequencies, to size a batch of queries


class _Linear:
    """Least squares; with a ridge chosen by leave-one-out unless records far outnumber features."""

    def __init__(self, records: Records, targets: Array, settings: Settings) -> None:
        from sklearn.linear_model import LinearRegression, RidgeCV

        self.records, self.targets, self.settings = records, targets, settings
        self.vectors = Vectors(records, settings)
        values = self.vectors(records)
        table = not isinstance(records, SequenceSet)
        plain = len(values) < 3 or (table and len(values) > 2 * values.shape[1])
        ridges = _RIDGES * (values.var(axis=0).sum() * len(values) or 1)
        self.model = (LinearRegression() if plain else RidgeCV(ridges)).fit(values, targets)
        self.label = f"{'linear' if plain else 'ridge'} regression on {self.vectors.label}"

    def predict(self, queries: Records) -> tuple[Array, dict[str, Any]]:
        return self.model.predict(self.vectors(queries)), {}

    def held_out(self, rows: Array, groups: Array) -> Array:
        fold = folds(np.zeros_like(groups), INNER_FOLDS, groups=groups, seed=self.settings.seed)
        found = np.zeros_like(self.targets)
        for k in range(fold.max() + 1):
            rest, held = np.flatnonzero(fold != k), rows[fold[rows] == k]
            if len(held):
                others = _Linear(self.records.select(rest), self.targets[rest], self.settings)
                found[held] = others.predict(self.records.select(held))[0]
        return found[rows]


class _NeighbourMean:
    """The mean target of the k nearest records. Holding records out chooses k if need be."""

    def __init__(self, records: Records, targets: Array, settings: Settings) -> None:
        self.records, self.targets, self.stated = records, targets, settings.k
        self.k, self.vectors = settings.k or 1, Vectors(records, settings) if settings.pca else None
        settings = replace(settings, scale=False) if settings.pca else settings
        self.search = choose_search(self._points(records), settings)

    @property
    def label(self) -> str:
        features = f", on {self.vectors.label}" if self.vectors else ""
        return f"{self.k}-NN by {self.search.label}{features}"

    def _points(self, records: Records) -> Records:
        return numbered_features(self.vectors(records), records.names) if self.vectors else records

    def _mean(self, found: Nearest, k: int) -> Array:
        valid = (records := found.records[:, :k]) >= 0
        sums, counts = (self.targets[records] * valid).sum(axis=1), valid.sum(axis=1)
        return np.asarray(sums / np.where(counts, counts, np.nan))

    def predict(self, queries: Records) -> tuple[Array, dict[str, Any]]:
        found = self.search.find(self._points(queries), self.k)
        return self._mean(found, self.k), neighbour_columns(self.records, found, self.stated)

    def held_out(self, rows: Array, groups: Array) -> Array:
        counts = [self.stated] if self.stated else _COUNTS
        queries = self._points(self.records.select(rows))
        found = self.search.find(queries, max(counts), Groups(groups[rows], groups))
        self.k = min(
            counts, key=lambda k: np.nansum((self._mean(found, k) - self.targets[rows]) ** 2)
        )
        return np.nan_to_num(self._mean(found, self.k), nan=self.targets.mean())


def _numbers(records: Records, targets: Array) -> Array:
    is_text = targets.dtype.kind in "OU"
    values = to_numbers(list(map(str, targets))) if is_text else targets.astype(float)
    if len(odd := np.flatnonzero(~np.isfinite(values))):
        which = f"{records.names[odd[0]]!r} has the target {targets.tolist()[odd[0]]!r}"
        raise DataError(f"record {which}, which is no plain number", "for classes, use classify")
    return values


def _may_be_positional(records: Records) -> bool:
    """Whether positions are worth a try: a target may hang on them though none stands out."""
    if not isinstance(records, SequenceSet) or records.circular.any():
        return False
    return 0 < common_length(records) * records.alphabet.definite <= _LARGEST_PROFILE


def _views(records: Records, settings: Settings) -> list[Settings]:
    """The features to try a linear model on: the likeliest, positions or not, and composition."""
    views = [usual := settle(records, np.zeros(len(records), int), settings)]
    if settings.positions is None and not settings.word and _may_be_positional(records):
        views.append(replace(usual, positions=not usual.positions))
    is_free = not (settings.word or settings.positions or settings.pca)
    if isinstance(records, SequenceSet) and is_free:
        short = longest_kmer(records.alphabet, _FEW_KMERS, 2)
        views.append(replace(usual, positions=False, word=short))
    return views


class Regressor:
    """A trained model of numeric targets. The options are those of `regress`."""

    _client: Client | None = None

    @public_call
    def __init__(
        self,
        records: RecordsLike,
        targets: LabelsLike,
        *,
        method: str | None = None,
        k: int | None = None,
        screen: int | None = None,
        positions: bool | None = None,
        pca: int | None = None,
        scale: bool = True,
        metric: str | None = None,
        word: int | None = None,
        strand: Strand | None = None,
        weight: Mapping[str, float] | None = None,
        circular: bool | None = None,
        normalize: bool | None = None,
        shifts: int | None = None,
        shift_step: int | None = None,
        min_overlap: int | None = None,
        word_sample: int | None = None,
        mode: Mode | None = None,
        matrix: MatrixLike | None = None,
        match: float | None = None,
        mismatch: float | None = None,
        gap_open: float | None = None,
        gap_extend: float | None = None,
        preset: str | None = None,
        alphabet: Alphabet | str | None = None,
        seed: int = 0,
        threads: int | None = None,
        client: Client | None = None,
    ) -> None:
        self._fit(*as_training_data(records, targets, alphabet), Settings.of(locals()))
        self._client = client

    @classmethod
    def of(cls, records: Records, targets: Array, settings: Settings) -> Self:
        model = cls.__new__(cls)
        model._fit(records, targets, settings)
        return model

    def _fit(self, records: Records, targets: Array, settings: Settings) -> None:
        one_of(("linear", "knn"), method=(method := settings.method))
        settings = replace(settings, method=None).checked()
        if settings.method and method == "linear":
            raise OptionError("`k` and the options of a distance go with `method='knn'`")
        self.records, self.targets = records, _numbers(records, targets)
        self._groups = duplicates(records)
        if not self._groups.any():
            raise DataError("one sample is too few", "regression needs records that differ")
        order = np.random.default_rng(settings.seed).permutation(len(records))
        self._rows = np.sort(order[:_TRIALS])
        self._choose(method or settings.method, settings)

    def _choose(self, method: str | None, settings: Settings) -> None:
        methods, views = [method] if method else ["linear", "knn"], _views(self.records, settings)
        models: list[_Linear | _NeighbourMean] = [
            _Linear(self.records, self.targets, view) for view in views if "linear" in methods
        ]
        models += [_NeighbourMean(self.records, self.targets, views[0])] if "knn" in methods else []
        self._model = models[0]
        if len(models) > 1 or ("knn" in methods and not settings.k):
            tried = zip(models, map(self._misses, models), strict=True)
            self._model, self.misses = min(tried, key=lambda pair: (pair[1] ** 2).sum())

    def _misses(self, model: _Linear | _NeighbourMean) -> Array:
        return np.asarray(self.targets[self._rows] - model.held_out(self._rows, self._groups))

    @property
    def description(self) -> str:
        return self._model.label

    @cached_property
    def misses(self) -> Array:
        """Target minus prediction, for held-out training records."""
        with on_cluster(self._client):
            return self._misses(self._model)

    def _predictions(self, queries: RecordsLike) -> list[tuple[Records, Array, dict[str, Any]]]:
        """For each batch, its queries, their values and any further columns."""
        runs = batches(as_queries(queries, self.records), _USUAL_WIDTH)
        with on_cluster(self._client):
            return [(run, *self._model.predict(run)) for run in runs]

    def predict(self, queries: RecordsLike) -> Array:
        found = [values for _, values, _ in self._predictions(queries)]
        return np.asarray(np.nan_to_num(np.concatenate(found), nan=self.targets.mean()))

    def table(self, queries: RecordsLike) -> Table:
        """`name` and `value`, with `low` and `high` that hold nine targets in ten."""
        count = len(self.misses)
        rank = min(int(np.ceil(_COVERAGE * (count + 1))), count)
        reach = np.sort(np.abs(self.misses))[rank - 1]
        parts = []
        for run, found, more in self._predictions(queries):
            known = run.definite_lengths > 0 if isinstance(run, SequenceSet) else True
            values = np.where(known, found, np.nan)
            bounds = {"value": values, "low": values - reach, "high": values + reach}
            parts.append(Table({"name": np.array(run.names, object), **bounds, **more}))
        return Table.concatenate(parts)


@public_call
def regress(
    queries: RecordsLike,
    train: RecordsLike,
    targets: LabelsLike,
    *,
    method: str | None = None,
    k: int | None = None,
    screen: int | None = None,
    positions: bool | None = None,
    pca: int | None = None,
    scale: bool = True,
    metric: str | None = None,
    word: int | None = None,
    strand: Strand | None = None,
    weight: Mapping[str, float] | None = None,
    circular: bool | None = None,
    normalize: bool | None = None,
    shifts: int | None = None,
    shift_step: int | None = None,
    min_overlap: int | None = None,
    word_sample: int | None = None,
    mode: Mode | None = None,
    matrix: MatrixLike | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    preset: str | None = None,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Client | None = None,
) -> Table:
    """Train on the records of `train`, and predict a `value` for each query.

    `method` is linear or knn, or else the one of lower held-out error. The other options are
    those of `classify`.

    >>> regress([[10.0]], [[1], [2], [3], [4]], [3, 5, 7, 9])["value"].round(6).tolist()
    [21.0]
    """
    queries, records = together(queries, train, alphabet)
    if positions is None and positions_differ(queries, records):
        positions = False
    model = Regressor.of(*as_training_data(records, targets, None), Settings.of(locals()))
    error, spread = np.sqrt((model.misses**2).mean()), model.targets.std()
    log.info(
        "%s; held-out error %.3g, where the targets vary by %.3g", model.description, error, spread
    )
    return model.table(queries)
