"""The options of a classifier or a regressor, as one value; and priors and losses by class."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeAlias

import numpy as np

from seqpat.core import Array, Strand
from seqpat.core.options import as_share, at_least, one_of
from seqpat.distance import MetricOptions
from seqpat.errors import DataError, OptionError
from seqpat.io import files
from seqpat.io.labels import some
from seqpat.io.numbers import to_number
from seqpat.io.sheets import parse_sheet

PriorsLike: TypeAlias = str | Mapping[Any, float] | Iterable[float]
LossLike: TypeAlias = files.PathLike | Mapping[Any, Mapping[Any, float]] | Iterable[Iterable[float]]

_ON_FEATURES = ("knn", "bayes", "gaussian", "perceptron", "network", "tree", "svm")
METHODS = (*_ON_FEATURES, "sites", "markov", "hmm")


def fields_among(kind: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a call's arguments that are fields of this dataclass."""
    return {f.name: arguments[f.name] for f in fields(kind) if f.name in arguments}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `classify`, which docs/classify.md explains. None leaves it to the data."""

    method: str | None = None
    k: int | None = None
    screen: int | None = None
    positions: bool | None = None
    pca: int | None = None
    scale: bool = True
    order: int | None = None
    states: int | None = None
    hidden: int | None = None
    priors: PriorsLike | None = None
    loss: LossLike | None = None
    min_confidence: float | None = None
    calibrate: bool = True
    metric: str | None = None
    word: int | None = None
    strand: Strand | None = None
    weight: Mapping[str, float] | None = None
    seed: int = 0
    threads: int | None = None
    comparing: MetricOptions = field(default_factory=MetricOptions)
    """The options that only a metric reads."""
    distances: Array | None = None
    """Computed beforehand, for records that are named by their row in it."""

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> Self:
        """From a public call's `locals()`, whose keywords are named like the fields."""
        own = fields_among(cls, arguments)
        others = {key: value for key, value in arguments.items() if key not in own}
        return cls(**own, comparing=MetricOptions(**fields_among(MetricOptions, others)))

    @property
    def _restricted(self) -> dict[str, tuple[str, ...]]:
        """The given options that only some methods have, each with those methods."""
        of_knn = {"k": self.k, "metric": self.metric, "screen": self.screen, **self.comparing.given}
        groups: dict[tuple[str, ...], dict[str, Any]] = {
            ("knn",): of_knn,
            ("markov", "hmm"): {"order": self.order},
            ("hmm",): {"states": self.states},
            ("network",): {"hidden": self.hidden},
            _ON_FEATURES: {"word": self.word, "positions": self.positions or None, "pca": self.pca},
        }
        return {
            key: methods
            for methods, options in groups.items()
            for key, value in options.items()
            if value is not None
        }

    def _require_use_by(self, methods: Iterable[str]) -> None:
        for key, takers in self._restricted.items():
            if set(takers).isdisjoint(methods):
                raise OptionError(f"`{key}` goes with `method` {' or '.join(takers)}")

    def checked(self) -> Self:
        """These settings, if they agree. An option such as `k` or `order` implies its method."""
        one_of(METHODS, method=self.method)
        one_of(("forward", "both"), strand=self.strand)
        at_least(0, screen=self.screen, order=self.order)
        at_least(1, k=self.k, word=self.word, states=self.states, hidden=self.hidden, pca=self.pca)
        if self.positions and self.word:
            raise OptionError("`positions` and `word` are two kinds of features", "give one")
        narrowest = min(self._restricted.values(), key=len, default=_ON_FEATURES)
        method = self.method or (None if narrowest == _ON_FEATURES else narrowest[0])
        if method:
            self._require_use_by([method])
        least = self.min_confidence and as_share(min_confidence=self.min_confidence)
        return replace(self, method=method, min_confidence=least)

    def _only_for(self, method: str) -> Self:
        """Without the options that this method lacks."""
        unset: dict[str, Any] = {
            key: None
            for key, takers in self._restricted.items()
            if method not in takers and (method, takers) != ("auto", _ON_FEATURES)
        }
        comparing = self.comparing if method == "knn" else MetricOptions()
        return replace(self, comparing=comparing, **fields_among(Settings, unset))

    def for_each(self, methods: list[str]) -> Iterable["Settings"]:
        """Checked settings for each method, or `auto`. Of several, each takes what it has."""
        if len(methods) > 1:
            self._require_use_by(methods)
        for method in methods:
            own = self._only_for(method) if len(methods) > 1 else self
            yield replace(own, method=None if method == "auto" else method).checked()


def _ordered(values: Any, labels: Array, option: str) -> list[Any]:
    if not hasattr(values, "items"):  # a dict or a Series goes by name
        if len(values) != len(labels):
            raise OptionError(f"{option} needs a value for each of the {len(labels):,} classes")
        return list(values)
    given, names = {str(key): value for key, value in values.items()}, list(map(str, labels))
    if stray := [key for key in given if key not in names]:
        raise OptionError(f"{option} names {stray[0]!r}, but the classes are {some(names)}")
    if lacking := [name for name in names if name not in given]:
        raise OptionError(f"{option} lacks {some(lacking)}; give every class")
    return [given[name] for name in names]


def as_priors(priors: PriorsLike, labels: Array) -> Array:
    """From `uniform`, `a=0.9,b=0.1`, a mapping or a list. Any positive scale will do."""
    if isinstance(priors, str):
        pairs = (pair.rpartition("=") for pair in priors.split(","))
        named = {label.strip(): to_number(value.strip()) for label, _, value in pairs}
        if "" in named and priors.lower() != "uniform":
            raise OptionError(f"`priors` is uniform, or like a=0.9,b=0.1; not {priors!r}")
        priors = np.ones(len(labels)) if "" in named else named
    values = np.array(_ordered(priors, labels, "`priors`"), float)
    if not (np.isfinite(values).all() and values.min() >= 0 and values.any()):
        raise OptionError("`priors` are numbers, zero or more, and not all zero")
    return np.asarray(values / values.sum())


def _read_loss(path: files.PathLike, labels: Array) -> dict[str, list[float]]:
    with files.naming(path):
        sheet = parse_sheet(files.read_text(path), map(str, labels))
        found: dict[str, list[float]] = {}
        cells = zip(*(sheet.column(str(label)) for label in labels), strict=True)
        for line, (label, *_), row in zip(sheet.lines, sheet.rows, cells, strict=True):
            if label in found or np.isnan(values := list(map(to_number, row))).any():
                raise DataError("give each true class one row, all of numbers", line=line)
            found[label] = values
        return found


def as_loss(loss: LossLike, labels: Array) -> Array:
    """The cost of each answer (a column) for each true class (a row).

    It comes from a table's file, a mapping of mappings, or a matrix.
    """
    rows: Any = _read_loss(loss, labels) if isinstance(loss, str | os.PathLike) else loss
    rows = rows.T if hasattr(rows, "columns") else rows  # a DataFrame's items are its columns
    rows = [_ordered(row, labels, "`loss`") for row in _ordered(rows, labels, "`loss`")]
    if not np.isfinite(matrix := np.array(rows, float)).all():
        raise OptionError("`loss` holds finite numbers")
    return matrix
