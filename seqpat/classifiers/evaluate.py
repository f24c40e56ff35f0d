"""Try classifiers, or a distance, on labelled records."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from seqpat import evaluation
from seqpat.alignment import Mode
from seqpat.classifiers.classify import Classifier
from seqpat.classifiers.copies import near_duplicates
from seqpat.classifiers.model_selection import settle
from seqpat.classifiers.neighbours import MetricSearch, choose_search
from seqpat.classifiers.settings import LossLike, PriorsLike, Settings, fields_among
from seqpat.classifiers.training_data import as_training_data
from seqpat.compute import Client, log, public_call, require_memory, tracked
from seqpat.core import Alphabet, Array, SequenceSet, Strand
from seqpat.distance import MetricOptions, choose_metric, matrix_of
from seqpat.distance.metrics import EitherStrand, Hamming
from seqpat.errors import DataError
from seqpat.evaluation import Matching, Validation
from seqpat.evaluation.predictions import numbered
from seqpat.io import Records
from seqpat.io.inputs import LabelsLike, RecordsLike
from seqpat.io.matrices import MatrixLike

_LARGEST_MATRIX = 10_000  # records, whose distances take 800 MB
_BYTES_PER_PAIR = 40  # a distance, its sorted copies and the masks that pick them


def _all_distances(records: Records, classes: Array, settings: Settings) -> Array | None:
    """A distance that learns nothing from the labels is computed once, for all the folds."""
    if settings.method not in (None, "knn") or settings.pca or len(records) > _LARGEST_MATRIX:
        return None
    settled = settle(records, classes, settings)
    if not isinstance(records, SequenceSet) or settled.metric == "words":
        return None
    search = choose_search(records, settled)
    assert isinstance(search, MetricSearch)
    if search.passed or (search.positional and records.alphabet.complement):
        return None
    return matrix_of(search.metric(records, records), True, settings.threads)


@public_call
def cross_validate(
    records: RecordsLike,
    labels: LabelsLike,
    *,
    methods: Iterable[str] | str = "auto",
    folds: int | None = 10,
    k: int | None = None,
    screen: int | None = None,
    positions: bool | None = None,
    pca: int | None = None,
    scale: bool = True,
    order: int | None = None,
    states: int | None = None,
    hidden: int | None = None,
    priors: PriorsLike | None = None,
    loss: LossLike | None = None,
    min_confidence: float | None = None,
    calibrate: bool = True,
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
) -> Validation:
    """Stratified folds, or with None leave-one-out; copies and near copies always share a fold.

    Every choice and every fit is made anew inside each fold.
    The options are those of `classify`, and `auto` is its choice of method.
    """
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    rivals = dict(zip(methods, Settings.of(locals()).for_each(methods), strict=True))
    known, truth = as_training_data(records, labels, alphabet)
    names, (distinct, classes) = np.array(known.names, object), numbered(truth)
    if len(distinct) < 2:
        raise DataError(f"every record has the label {distinct[0]!r}", "two classes are needed")
    groups = near_duplicates(known, classes, threads)
    fold = evaluation.folds(classes, folds, groups=groups, seed=seed)
    if alone := int((np.bincount(classes) == 1).sum()):
        log.warning("records that are alone in their class can only be errors: %s", f"{alone:,}")
    if repeats := len(groups) - int(groups.max()) - 1:
        log.info(
            "duplicates and near-duplicates, each kept in the fold of its first copy: %s",
            f"{repeats:,}",
        )
    known = replace(known, names=tuple(map(str, range(len(known)))))
    answers = {}
    for method, settings in rivals.items():
        own = replace(settings, distances=_all_distances(known, classes, settings))
        answers[method], used = np.empty(len(known), object), dict[str, None]()
        for k in tracked(range(fold.max() + 1), fold.max() + 1, method):
            rest, held = np.flatnonzero(fold != k), np.flatnonzero(fold == k)
            model = Classifier.of(known.select(rest), truth[rest], own, distinct)
            answers[method][held], used[model.description] = model.predict(known.select(held)), None
        log.info("%s: %s", method, "; or ".join(used))
    return Validation(names, truth, answers, groups)


@public_call
def evaluate_matcher(
    records: RecordsLike,
    labels: LabelsLike,
    *,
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
    threads: int | None = None,
    client: Client | None = None,
) -> Matching:
    """Compare all the records, under the options of `seqpat.distances`, and judge the distances."""
    options = MetricOptions(**fields_among(MetricOptions, locals()))
    known, truth = as_training_data(records, labels, alphabet)
    need, job = _BYTES_PER_PAIR * len(known) ** 2, f"comparing all {len(known):,} records"
    require_memory(need, job, "evaluate a sample of them")
    chosen = choose_metric(known, options=options)
    log.info("%s", chosen.label)
    inner = chosen.forward if isinstance(chosen, EitherStrand) else chosen
    hamming = isinstance(inner, Hamming) and inner.normalize
    return Matching.of_matrix(
        matrix_of(chosen, True, threads), truth, hamming=hamming, label=chosen.label
    )
