"""Predicted labels, or clusters, against the true labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from seqpat.core import Array, Result, Table
from seqpat.errors import DataError, OptionError


def numbered(labels: ArrayLike) -> tuple[Array, Array]:
    """The distinct labels in order, and the number of each record's."""
    found = np.asarray(labels)
    if found.ndim != 1:
        raise DataError("labels are a flat list, with one for each record")
    if found.dtype != object:
        return np.unique(found, return_inverse=True)
    distinct = sorted(set(listed := found.tolist()))  # many times quicker than sorting them all
    numbers = {label: k for k, label in enumerate(distinct)}
    return np.array(distinct, object), np.array([numbers[label] for label in listed], np.intp)


def _paired(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array]:
    a, b = np.asarray(first, object), np.asarray(second, object)
    if a.shape != b.shape or not a.size:
        raise DataError(f"there are {a.size:,} and {b.size:,} labels; each record needs both")
    return a, b


def wilson_interval(hits: int, trials: int, level: float = 0.95) -> tuple[float, float]:
    """Wilson's score interval for a proportion."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    half = z * (hits * (trials - hits) / trials + z * z / 4) ** 0.5
    low, high = ((hits + z * z / 2 + side) / (trials + z * z) for side in (-half, half))
    return low if hits else 0.0, high if hits < trials else 1.0


def predictive_values(
    sensitivity: ArrayLike, specificity: ArrayLike, prevalence: ArrayLike
) -> tuple[Array, Array]:
    """By Bayes' rule, the chances that a positive answer is right, and that a negative one is.

    >>> round(float(predictive_values(0.99, 0.99, 0.01)[0]), 3)
    0.5
    """
    found, cleared, share = (np.asarray(v, float) for v in (sensitivity, specificity, prevalence))
    if not ((share >= 0) & (share <= 1)).all():
        raise OptionError(f"`prevalence` is a share from 0 to 1, not {share}")
    hit, miss = found * share, (1 - found) * share
    clear, alarm = cleared * (1 - share), (1 - cleared) * (1 - share)
    with np.errstate(invalid="ignore"):
        return hit / (hit + alarm), clear / (clear + miss)


@dataclass(frozen=True, eq=False)
class Confusion:
    """How often each true label (a row) got each answer (a column).

    >>> Confusion.of(["a", "a", "b", "b"], ["a", "b", "b", "b"]).accuracy
    0.75
    """

    labels: Array
    """The true labels in order, then any that occur only as answers."""
    matrix: Array

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike) -> "Confusion":
        true, answers = _paired(truth, predicted)
        known, rows = numbered(true)
        labels = [*known.tolist(), *sorted(set(answers.tolist()) - set(known.tolist()), key=str)]
        numbers = {label: k for k, label in enumerate(labels)}
        cells = rows * len(labels) + [numbers[answer] for answer in answers.tolist()]
        matrix = np.bincount(cells, minlength=len(known) * len(labels)).reshape(len(known), -1)
        return cls(np.array(labels, object), matrix)

    @property
    def records(self) -> int:
        return int(self.matrix.sum())

    @property
    def errors(self) -> int:
        return self.records - int(self.matrix.trace())

    @property
    def accuracy(self) -> float:
        return int(self.matrix.trace()) / self.records

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the classes' sensitivities."""
        return float((self.matrix.diagonal() / self.matrix.sum(axis=1)).mean())

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Wilson's interval for the accuracy."""
        return wilson_interval(self.records - self.errors, self.records, level)

    def by_class(self, prevalence: float | None = None) -> Table:
        """Each class against the rest; by default at the prevalence that it has in the data."""
        hits, sizes = self.matrix.diagonal(), self.matrix.sum(axis=1)
        alarms = self.matrix.sum(axis=0)[: len(hits)] - hits
        with np.errstate(invalid="ignore"):
            sensitivity, specificity = hits / sizes, 1 - alarms / (self.records - sizes)
        share = sizes / self.records if prevalence is None else np.full(len(hits), prevalence)
        positive, negative = predictive_values(sensitivity, specificity, share)
        return Table(
            {
                "label": self.labels[: len(hits)],
                "records": sizes,
                "sensitivity": sensitivity,
                "specificity": specificity,
                "prevalence": share,
                "positive_predictive": positive,
                "negative_predictive": negative,
            }
        )

    def table(self) -> Table:
        """The cells that are not empty."""
        rows, columns = np.nonzero(self.matrix)
        cells = {"label": self.labels[rows], "predicted": self.labels[columns]}
        return Table({**cells, "records": self.matrix[rows, columns]})


def _entropy(sizes: Array) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def agreement(clusters: ArrayLike, labels: ArrayLike) -> dict[str, float]:
    """`adjusted_rand`, `mutual_information` (over the mean entropy) and `purity`; 1 is best.

    Records whose label is "" are left out.

    >>> agreement([1, 1, 2, 2], ["x", "x", "y", "y"])["adjusted_rand"]
    1.0
    """
    groups, classes = _paired(clusters, labels)
    groups, classes = _paired(groups[classes != ""], classes[classes != ""])
    rows, columns = numbered(groups)[1], numbered(classes)[1]
    cells, joint = np.unique(rows * len(rows) + columns, return_counts=True)
    sizes = np.bincount(rows), np.bincount(columns), joint
    a, b, both = (float((n * (n - 1.0)).sum()) for n in sizes)
    chance = a * b / max(len(rows) * (len(rows) - 1), 1)
    first, second, shared = map(_entropy, sizes)
    majority = np.zeros(len(sizes[0]), np.int64)
    np.maximum.at(majority, cells // len(rows), joint)
    return {
        "adjusted_rand": 1.0 if a == b == both else (both - chance) / ((a + b) / 2 - chance),
        "mutual_information": max(0.0, 2 - 2 * shared / (first + second)) if shared else 1.0,
        "purity": float(majority.sum() / len(rows)),
    }


@dataclass(frozen=True, eq=False)
class Validation(Result):
    """What each method answered for each record, and the tables that follow from it."""

    names: Array
    truth: Array
    answers: Mapping[str, Array]

    figure = "validation"

    @cached_property
    def confusions(self) -> dict[str, Confusion]:
        return {key: Confusion.of(self.truth, found) for key, found in self.answers.items()}

    def _stacked(self, tables: Iterable[Table]) -> Table:
        return Table.concatenate(
            Table({"method": np.full(len(table), method, object), **table.columns})
            for method, table in zip(self.answers, tables, strict=True)
        )

    def summary(self) -> Table:
        """A row for each method. `low` and `high` bound its accuracy at 95%."""
        keys = "records", "errors", "accuracy", "low", "high", "balanced_accuracy"
        rows = [
            (c.records, c.errors, c.accuracy, *c.interval(), c.balanced_accuracy)
            for c in self.confusions.values()
        ]
        return Table(
            {"method": list(self.answers), **dict(zip(keys, zip(*rows, strict=True), strict=True))}
        )

    def by_class(self, prevalence: float | None = None) -> Table:
        return self._stacked(c.by_class(prevalence) for c in self.confusions.values())

    def confusion(self) -> Table:
        return self._stacked(c.table() for c in self.confusions.values())

    def by_record(self) -> Table:
        known = {"name": self.names, "label": self.truth}
        return self._stacked(Table({**known, "predicted": a}) for a in self.answers.values())
