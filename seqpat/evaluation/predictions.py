"""Predicted labels, or clusters, against the true labels; and the folds to predict them in."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute import public_call
from seqpat.core import Array, Content, Result, Table
from seqpat.core.arrays import frozen
from seqpat.core.options import as_share, at_least
from seqpat.core.previews import as_text
from seqpat.errors import DataError, OptionError
from seqpat.io.files import PathLike, stem
from seqpat.io.inputs import has_label
from seqpat.io.labels import match_labels, read_labels, report_unlabelled


class Evaluation(Result):
    """A result that is printed and written as its `table`, and shown as its figure."""

    formats = ("tsv",)

    def table(self) -> Table:
        raise NotImplementedError

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        return self.table().contents(formats)

    def __repr__(self) -> str:
        return as_text(type(self).__name__, self.table().columns)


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


@dataclass(frozen=True, eq=False, repr=False)
class Confusion(Evaluation):
    """How often each true label (a row) got each answer (a column).

    >>> Confusion.of(["a", "a", "b", "b"], ["a", "b", "b", "b"]).accuracy
    0.75
    """

    labels: Array
    """The true labels in order, then any that occur only as answers."""
    matrix: Array

    figure = "confusion"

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

    def interval(self, level: float = 0.95, trials: float | None = None) -> tuple[float, float]:
        """Wilson's score interval for the accuracy, if the records are worth so many `trials`."""
        trials = trials or self.records
        hits = self.accuracy * trials
        z = NormalDist().inv_cdf((1 + level) / 2)
        half = z * (hits * (trials - hits) / trials + z * z / 4) ** 0.5
        low, high = ((hits + z * z / 2 + side) / (trials + z * z) for side in (-half, half))
        return low if hits else 0.0, high if hits < trials else 1.0

    def by_class(self, prevalence: float | None = None) -> Table:
        """Each class against the rest; by default at the prevalence that it has in the data."""
        hits, sizes = self.matrix.diagonal(), self.matrix.sum(axis=1)
        alarms = self.matrix.sum(axis=0)[: len(hits)] - hits
        with np.errstate(invalid="ignore"):
            sensitivity, specificity = hits / sizes, 1 - alarms / (self.records - sizes)
        share = sizes / self.records
        if prevalence is not None:
            share = np.full(len(hits), as_share(prevalence=prevalence))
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
    # Not scikit-learn's, whose import would take longer than most clusterings do.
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


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Evaluation):
    """What each method answered for each record, and the tables that follow from it."""

    names: Array
    truth: Array
    answers: Mapping[str, Array]
    groups: Array | None = None
    """A number that copies of a record share."""

    figure = "validation"

    def __post_init__(self) -> None:
        answers = {method: frozen(np.array(found)) for method, found in self.answers.items()}
        vars(self).update(names=np.array(self.names), truth=np.array(self.truth), answers=answers)
        super().__post_init__()

    @cached_property
    def confusions(self) -> dict[str, Confusion]:
        return {key: Confusion.of(self.truth, found) for key, found in self.answers.items()}

    def _stacked(self, tables: Iterable[Table]) -> Table:
        return Table.concatenate(
            Table({"method": np.full(len(table), method, object), **table.columns})
            for method, table in zip(self.answers, tables, strict=True)
        )

    def table(self) -> Table:
        return self.summary()

    def summary(self) -> Table:
        """A row for each method. `low` and `high` bound its accuracy at 95%."""
        keys = "records", "errors", "accuracy", "low", "high", "balanced_accuracy"
        # Copies are right or wrong together, so they count for Kish's effective sample size.
        groups = np.arange(len(self.truth)) if self.groups is None else self.groups
        trials = len(groups) / np.bincount(groups)[groups].mean()
        rows = [
            (c.records, c.errors, c.accuracy, *c.interval(trials=trials), c.balanced_accuracy)
            for c in self.confusions.values()
        ]
        columns = dict(zip(keys, zip(*rows, strict=True), strict=True))
        return Table({"method": list(self.answers), **columns})

    def by_class(self, prevalence: float | None = None) -> Table:
        """Sensitivity, specificity and predictive values, by method and class."""
        return self._stacked(c.by_class(prevalence) for c in self.confusions.values())

    def confusion(self) -> Table:
        """The cells that are not empty, of each method's confusion matrix."""
        return self._stacked(c.table() for c in self.confusions.values())

    def by_record(self) -> Table:
        """Each record's label, and what each method predicted."""
        known = {"name": self.names, "label": self.truth}
        return self._stacked(Table({**known, "predicted": a}) for a in self.answers.values())


def _by_name(labels: PathLike | Mapping[Any, Any] | Table, column: str | None) -> dict[str, Any]:
    if isinstance(labels, str | os.PathLike):
        return read_labels(labels, column)
    if isinstance(labels, Table):
        return dict(zip(labels["name"].tolist(), labels[column or "label"].tolist(), strict=True))
    return {str(name): label for name, label in labels.items()}


def evaluate_predictions(
    answers: PathLike | Mapping[Any, Any] | Table,
    labels: PathLike | Mapping[Any, Any] | Table,
    *,
    label_column: str | None = None,
) -> Validation:
    """Check answers against the true labels, by name.

    Each is a file, a dict, a Series, or a table of `name` and `label` such as `classify` gives.

    >>> evaluate_predictions({"a": "x", "b": "x"}, {"a": "x", "b": "y"}).summary()["errors"].item()
    1
    """
    given = _by_name(answers, None)
    names, found = np.array(list(given), object), np.array(list(given.values()), object)
    truth = match_labels(names, _by_name(labels, label_column))
    report_unlabelled(names, known := has_label(truth))
    method = stem(answers) if isinstance(answers, str | os.PathLike) else "answers"
    return Validation(names[known], truth[known], {method: found[known]})


@public_call
def folds(
    labels: ArrayLike, count: int | None = 10, *, groups: ArrayLike | None = None, seed: int = 0
) -> Array:
    """The fold of each record, with each class spread evenly and each group kept whole.

    A `count` of None, or of more than there are groups, leaves one group out at a time.
    scikit-learn takes the result as `cv=PredefinedSplit(...)`.
    """
    classes = numbered(labels)[1]
    members = np.arange(len(classes)) if groups is None else numbered(groups)[1]
    if len(members) != len(classes):
        raise DataError(f"there are {len(classes):,} labels and {len(members):,} groups")
    at_least(2, folds=count)
    _, firsts, sizes = np.unique(members, return_index=True, return_counts=True)
    if len(sizes) < 2:
        raise DataError("cross-validation needs at least two records that differ")
    if count is None or count >= len(sizes):
        return members
    # Dealt like cards, class by class and the largest groups first. StratifiedGroupKFold would
    # cost knn and Bayes the import of scikit-learn.
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, classes[firsts]))
    return np.asarray(np.argsort(order)[members] % count)
