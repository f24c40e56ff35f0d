"""Cross-validate methods side by side. Every choice and fit is made anew inside each fold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from seqpat import evaluation
from seqpat.classifiers.choice import settle
from seqpat.classifiers.classifier import Classifier, fitting_lengths, labelled
from seqpat.classifiers.finders import MetricFinder, choose_finder
from seqpat.classifiers.records import Records, as_records, duplicates
from seqpat.classifiers.settings import METHODS, Settings, flag, takers
from seqpat.compute import log, tracked
from seqpat.core import Alphabet, Array, SequenceSet, Table
from seqpat.distance import matrix_of
from seqpat.errors import DataError, OptionError
from seqpat.evaluation import Confusion
from seqpat.evaluation.decisions import numbered

_DECIDING = ("priors", "loss", "min_confidence", "calibrate")
_LARGEST_MATRIX = 10_000


@dataclass(frozen=True, eq=False)
class Validation:
    """What each method answered for each record, and the tables that follow from it."""

    names: Array
    truth: Array
    answers: Mapping[str, Array]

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


def _options_of(method: str, methods: list[str], options: dict[str, Any]) -> dict[str, Any]:
    """Among several methods, each takes the options that it has."""
    if len(methods) == 1:
        return options
    limits = {key: METHODS if key in _DECIDING else takers(key) for key in options}
    for key, allowed in limits.items():
        if not set(allowed) & set(methods):
            raise OptionError(f"{flag(key)} goes with --method {' or '.join(allowed)}")
    wide = {key for key, allowed in limits.items() if method == "auto" and len(allowed) > 2}
    return {key: value for key, value in options.items() if method in limits[key] or key in wide}


def _compared(records: Records, classes: Array, options: dict[str, Any]) -> dict[str, Any]:
    """A distance that learns nothing from the labels is computed once, for all the folds."""
    settings = Settings.of(**{key: v for key, v in options.items() if key not in _DECIDING})
    if settings.method not in (None, "knn") or settings.pca or len(records) > _LARGEST_MATRIX:
        return {}
    settled = settle(records, classes, settings)
    if not isinstance(records, SequenceSet) or settled.metric == "words":
        return {}
    finder = choose_finder(records, settled)
    assert isinstance(finder, MetricFinder)
    if finder.passed or (finder.positional and records.alphabet.complement):
        return {}
    return {"compared": matrix_of(finder.metric(records, records), True, settings.threads)}


def cross_validate(
    records: Any,
    labels: Any,
    *,
    methods: Iterable[str] | str = "auto",
    folds: int | None = 10,
    alphabet: Alphabet | str | None = None,
    seed: int = 0,
    **options: Any,
) -> Validation:
    """Stratified folds, or with None leave-one-out; duplicates always share a fold.

    The options are those of `classify`, and `auto` is its choice of method.
    """
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    known, truth = labelled(as_records(records, alphabet), labels)
    names, (distinct, classes) = np.array(known.names, object), numbered(truth)
    if len(distinct) < 2:
        raise DataError(f"every record has the label {distinct[0]!r}; two classes are needed")
    groups = duplicates(known)
    fold = evaluation.folds(classes, folds, groups=groups, seed=seed)
    if alone := int((np.bincount(classes) == 1).sum()):
        log.warning("records that are alone in their class can only be errors: %s", f"{alone:,}")
    if repeats := len(groups) - int(groups.max()) - 1:
        log.info("duplicates, each kept in the fold of its first copy: %s", f"{repeats:,}")
    known = replace(known, names=tuple(map(str, range(len(known)))))
    given, answers = {key: v for key, v in options.items() if v is not None}, {}
    for method in methods:
        own = {"method": None if method == "auto" else method, "seed": seed}
        own |= _options_of(method, methods, given)
        own = fitting_lengths(known, known, own)
        own |= _compared(known, classes, own)
        answers[method], used = np.empty(len(known), object), dict[str, None]()
        for k in tracked(range(fold.max() + 1), fold.max() + 1, method):
            rest, held = np.flatnonzero(fold != k), np.flatnonzero(fold == k)
            model = Classifier(known.select(rest), truth[rest], classes=distinct, **own)
            answers[method][held], used[model.description] = model.predict(known.select(held)), None
        log.info("%s: %s", method, "; or ".join(used))
    return Validation(names, truth, answers)
