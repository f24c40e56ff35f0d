"""Predict a number for each record, by a linear model or from its nearest neighbours."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from seqpat.classifiers.choice import settle
from seqpat.classifiers.classifier import batches, fitting_lengths, labelled, neighbour_columns
from seqpat.classifiers.finders import BLENDED, Nearest, choose_finder
from seqpat.classifiers.learner import INNER_FOLDS
from seqpat.classifiers.records import (
    Records,
    as_records,
    common_length,
    duplicates,
    like,
    table_of,
    together,
)
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.vectors import Vectors
from seqpat.compute import log
from seqpat.core import Alphabet, Array, SequenceSet, Table
from seqpat.errors import DataError, OptionError
from seqpat.evaluation import folds
from seqpat.io.numbers import to_number
from seqpat.kmers import longest_kmer

COVERAGE = 0.9
_TRIALS = 2000
_COUNTS = 1, 2, 3, 5, 8, 13, 21, BLENDED


class _Linear:
    """Least squares; with a ridge chosen by leave-one-out unless records far outnumber features."""

    def __init__(self, records: Records, targets: Array, settings: Settings) -> None:
        from sklearn.linear_model import LinearRegression, RidgeCV

        self.records, self.targets, self.settings = records, targets, settings
        self.vectors = Vectors(records, settings)
        values = self.vectors(records)
        table = not isinstance(records, SequenceSet)
        plain = len(values) < 3 or (table and len(values) > 2 * values.shape[1])
        ridges = np.logspace(-7, 1, 17) * (values.var(axis=0).sum() * len(values) or 1)
        self.model = (LinearRegression() if plain else RidgeCV(ridges)).fit(values, targets)
        self.label = f"{'linear' if plain else 'ridge'} regression on {self.vectors.label}"

    def predict(self, queries: Records) -> tuple[Array, dict[str, Any]]:
        return self.model.predict(self.vectors(queries)), {}

    def held_out(self, rows: Array, groups: Array) -> Array:
        fold, found = (
            folds(0 * groups, INNER_FOLDS, groups=groups, seed=self.settings.seed),
            self.targets * 0,
        )
        for k in range(fold.max() + 1):
            rest, held = np.flatnonzero(fold != k), rows[fold[rows] == k]
            if len(held):
                others = _Linear(self.records.select(rest), self.targets[rest], self.settings)
                found[held] = others.predict(self.records.select(held))[0]
        return found[rows]


class _Mean:
    """The mean target of the k nearest records. Holding records out chooses k if need be."""

    def __init__(self, records: Records, targets: Array, settings: Settings) -> None:
        self.records, self.targets, self.stated = records, targets, settings.k
        self.k, self.vectors = settings.k or 1, Vectors(records, settings) if settings.pca else None
        settings = replace(settings, scale=False) if settings.pca else settings
        self.finder = choose_finder(self._points(records), settings)

    @property
    def label(self) -> str:
        features = f", on {self.vectors.label}" if self.vectors else ""
        return f"{self.k}-NN by {self.finder.label}{features}"

    def _points(self, records: Records) -> Records:
        return table_of(self.vectors(records), records.names) if self.vectors else records

    def _mean(self, found: Nearest, k: int) -> Array:
        valid = (records := found.records[:, :k]) >= 0
        sums, counts = (self.targets[records] * valid).sum(axis=1), valid.sum(axis=1)
        return np.asarray(sums / np.where(counts, counts, np.nan))

    def predict(self, queries: Records) -> tuple[Array, dict[str, Any]]:
        found = self.finder.find(self._points(queries), self.k)
        return self._mean(found, self.k), neighbour_columns(
            self.records, found, self.stated or min(self.k, 3)
        )

    def held_out(self, rows: Array, groups: Array) -> Array:
        counts = [self.stated] if self.stated else _COUNTS
        queries = self._points(self.records.select(rows))
        found = self.finder.find(queries, max(counts), (groups[rows], groups))
        self.k = min(
            counts, key=lambda k: np.nansum((self._mean(found, k) - self.targets[rows]) ** 2)
        )
        return np.nan_to_num(self._mean(found, self.k), nan=self.targets.mean())


def _numbers(records: Records, targets: Array) -> Array:
    values = np.array([to_number(t) if isinstance(t, str) else t for t in targets.tolist()], float)
    if len(odd := np.flatnonzero(~np.isfinite(values))):
        which = f"{records.names[odd[0]]!r} has the target {targets.tolist()[odd[0]]!r}"
        raise DataError(f"record {which}, which is no plain number; for classes, use classify")
    return values


def _fixed(records: Records) -> bool:
    """Whether positions are worth a try: a target may hang on them though none stands out."""
    if not isinstance(records, SequenceSet) or records.circular.any():
        return False
    return 0 < common_length(records) * records.alphabet.definite <= 10_000


class Regressor:
    """A trained model of numeric targets. Without a method, the lower held-out error chooses."""

    def __init__(
        self,
        records: Any,
        targets: Any,
        *,
        method: str | None = None,
        alphabet: Alphabet | str | None = None,
        **options: Any,
    ) -> None:
        if method not in (None, "linear", "knn"):
            raise OptionError(f"`method` is linear or knn, not {method!r}")
        settings = Settings.of(**options)
        if settings.method not in (None, "knn") or (settings.method and method == "linear"):
            raise OptionError("-k and the options of a distance go with `method='knn'`")
        self.records, found = labelled(as_records(records, alphabet), targets)
        self.targets, self._groups = _numbers(self.records, found), duplicates(self.records)
        if not self._groups.any():
            raise DataError("one sample is too few; regression needs records that differ")
        order = np.random.default_rng(settings.seed).permutation(len(self.records))
        self._rows = np.sort(order[:_TRIALS])
        methods = [method or settings.method] if method or settings.method else ["linear", "knn"]
        views = [settle(self.records, 0 * self._groups, settings)]
        if options.get("positions") is None and not settings.word and _fixed(self.records):
            views.append(replace(views[0], positions=not views[0].positions))
        if isinstance(self.records, SequenceSet) and not (settings.word or settings.positions):
            short = longest_kmer(self.records.alphabet, 20, 2)
            views += [] if settings.pca else [replace(views[0], positions=False, word=short)]
        models: list[_Linear | _Mean] = [
            _Linear(self.records, self.targets, view) for view in views if "linear" in methods
        ]
        models += [_Mean(self.records, self.targets, views[0])] if "knn" in methods else []
        self._model = models[0]
        if len(models) > 1 or ("knn" in methods and not settings.k):
            tried = zip(models, map(self._misses, models), strict=True)
            self._model, self.misses = min(tried, key=lambda pair: (pair[1] ** 2).sum())

    def _misses(self, model: _Linear | _Mean) -> Array:
        return np.asarray(self.targets[self._rows] - model.held_out(self._rows, self._groups))

    @property
    def description(self) -> str:
        return self._model.label

    @cached_property
    def misses(self) -> Array:
        """Target minus prediction, for held-out training records."""
        return self._misses(self._model)

    def predict(self, queries: Any) -> Array:
        found = [self._model.predict(run)[0] for run in batches(like(queries, self.records), 1024)]
        return np.asarray(np.nan_to_num(np.concatenate(found), nan=self.targets.mean()))

    def table(self, queries: Any) -> Table:
        """`name` and `value`, with `low` and `high` that hold nine targets in ten."""
        count = len(self.misses)
        reach = np.sort(np.abs(self.misses))[min(int(np.ceil(COVERAGE * (count + 1))), count) - 1]
        parts = []
        for run in batches(like(queries, self.records), 1024):
            values, more = self._model.predict(run)
            if isinstance(run, SequenceSet):
                values = np.where(run.definite_lengths > 0, values, np.nan)
            bounds = {"value": values, "low": values - reach, "high": values + reach}
            parts.append(Table({"name": np.array(run.names, object), **bounds, **more}))
        return Table.concatenate(parts)


def regress(
    queries: Any,
    train: Any,
    targets: Any,
    *,
    alphabet: Alphabet | str | None = None,
    **options: Any,
) -> Table:
    """Train on the records of `train`, and predict a `value` for each query.

    >>> regress([[10.0]], [[1], [2], [3], [4]], [3, 5, 7, 9])["value"].round(6).tolist()
    [21.0]
    """
    queries, records = together(queries, train, alphabet)
    model = Regressor(records, targets, **fitting_lengths(queries, records, options))
    error, spread = np.sqrt((model.misses**2).mean()), model.targets.std()
    log.info(
        "%s; held-out error %.3g, where the targets vary by %.3g", model.description, error, spread
    )
    return model.table(queries)
