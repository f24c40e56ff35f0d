"""Try classifiers, or a distance, on labelled records."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat import evaluation
from seqpat.classifiers.choice import settle
from seqpat.classifiers.classifier import Classifier, labelled
from seqpat.classifiers.finders import MetricFinder, choose_finder
from seqpat.classifiers.records import Records, as_records, duplicates
from seqpat.classifiers.settings import METHODS, Settings, flag, takers
from seqpat.compute import log, require_memory, tracked
from seqpat.core import Alphabet, Array, SequenceSet
from seqpat.distance import MetricOptions, choose_metric, matrix_of
from seqpat.distance.metrics import EitherStrand, Hamming
from seqpat.errors import DataError, OptionError
from seqpat.evaluation import Matching, Validation
from seqpat.evaluation.decisions import numbered

_DECIDING = ("priors", "loss", "min_confidence", "calibrate")
_LARGEST_MATRIX = 10_000


def _options_of(method: str, methods: list[str], options: dict[str, Any]) -> dict[str, Any]:
    """Among several methods, each takes the options that it has."""
    if len(methods) == 1:
        return options
    limits = {key: METHODS if key in _DECIDING else takers(key) for key in options}
    for key, allowed in limits.items():
        if not set(allowed) & set(methods):
            raise OptionError(f"{flag(key)} goes with `method` {' or '.join(allowed)}")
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

    Every choice and every fit is made anew inside each fold.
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
        own: dict[str, Any] = {"method": None if method == "auto" else method, "seed": seed}
        own |= _options_of(method, methods, given)
        own |= _compared(known, classes, own)
        answers[method], used = np.empty(len(known), object), dict[str, None]()
        for k in tracked(range(fold.max() + 1), fold.max() + 1, method):
            rest, held = np.flatnonzero(fold != k), np.flatnonzero(fold == k)
            model = Classifier(known.select(rest), truth[rest], classes=distinct, **own)
            answers[method][held], used[model.description] = model.predict(known.select(held)), None
        log.info("%s: %s", method, "; or ".join(used))
    return Validation(names, truth, answers)


def evaluate_matcher(
    records: Any, labels: Any, *, threads: int | None = None, **options: Any
) -> Matching:
    """Compare all the records, under the options of `seqpat.distances`, and judge the distances."""
    known, truth = labelled(as_records(records, options.pop("alphabet", None)), labels)
    count = len(known)
    require_memory(40 * count**2, f"comparing all {count:,} records", "evaluate a sample of them")
    metric = choose_metric(known, options=MetricOptions(**options))
    log.info("%s", metric.label)
    inner = metric.forward if isinstance(metric, EitherStrand) else metric
    hamming = isinstance(inner, Hamming) and inner.normalize
    return Matching.of_matrix(
        matrix_of(metric, True, threads), truth, hamming=hamming, label=metric.label
    )
