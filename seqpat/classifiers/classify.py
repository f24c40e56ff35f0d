"""Train on labelled records, and answer with a label and a confidence."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from seqpat.alignment import Mode
from seqpat.classifiers.calibration import Calibration
from seqpat.classifiers.learner import Evidence
from seqpat.classifiers.model_selection import train
from seqpat.classifiers.neighbours import Nearest, neighbour_columns
from seqpat.classifiers.settings import LossLike, PriorsLike, Settings, as_loss, as_priors
from seqpat.classifiers.sites import PositionBayes
from seqpat.classifiers.training_data import (
    as_queries,
    as_training_data,
    batches,
    positions_differ,
    together,
)
from seqpat.classifiers.votes import Neighbours
from seqpat.compute import Client, log, on_cluster, public_call
from seqpat.core import Alphabet, Array, SequenceSet, Strand, Table
from seqpat.evaluation.predictions import numbered
from seqpat.io import Records
from seqpat.io.inputs import LabelsLike, RecordsLike
from seqpat.io.matrices import MatrixLike

T = TypeVar("T")

_DECISIVE = 5  # nats by which the reverse strand must fit better than it ever does in training


class _Posterior(NamedTuple):
    classes: Array
    chances: Array
    """Of each candidate, if one of them is right."""
    familiarity: Array
    blank: Array
    """Which queries gave nothing to judge by."""
    nearest: Nearest | None


class Classifier:
    """A trained classifier. The options are those of `classify`.

    `classes` lists, in order, all that `priors` and `loss` speak of, if training lacks some.

    >>> model = Classifier([[0.0], [0.2], [5.0], [5.3]], ["low", "low", "high", "high"])
    >>> model.predict([[0.1], [4.9]]).tolist()
    ['low', 'high']
    """

    _client: Client | None = None

    @public_call
    def __init__(
        self,
        records: RecordsLike,
        labels: LabelsLike,
        *,
        method: str | None = None,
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
        classes: Array | None = None,
        alphabet: Alphabet | str | None = None,
        seed: int = 0,
        threads: int | None = None,
        client: Client | None = None,
    ) -> None:
        settings = Settings.of(locals()).checked()
        self._fit(*as_training_data(records, labels, alphabet), settings, classes)
        self._client = client

    @classmethod
    def of(cls, records: Records, labels: Array, settings: Settings, classes: Array | None) -> Self:
        """From inputs and settings that have been checked."""
        model = cls.__new__(cls)
        model._fit(records, labels, settings, classes)
        return model

    def _fit(
        self, records: Records, labels: Array, settings: Settings, classes: Array | None
    ) -> None:
        self.records, priors, loss = records, settings.priors, settings.loss
        self.labels, numbers = numbered(labels)
        every = self.labels if classes is None else classes
        own = np.searchsorted(every, self.labels)
        self.min_confidence, self.calibrate = settings.min_confidence, settings.calibrate
        self._shares = np.bincount(numbers) / len(numbers)
        self._priors = self._shares if priors is None else as_priors(priors, every)[own]
        self._loss = None if loss is None else as_loss(loss, every)[np.ix_(own, own)]
        self._trained = train(self.records, numbers, settings)
        self._learner = self._trained.learner

    @property
    def method(self) -> str:
        return self._learner.settings.method or ""

    @property
    def description(self) -> str:
        """The method and its settings, in words."""
        return self._learner.label

    @cached_property
    def _strand_model(self) -> tuple[PositionBayes, float]:
        learner = self._learner
        model = PositionBayes(learner.records, learner.classes, learner.settings)
        if learner.settings.strand == "both":
            return model, 0
        usual = max(_reverse_gain(model, run).max() for run in batches(learner.records))
        return model, max(usual, 0) + _DECISIVE

    def _oriented(self, queries: Records) -> Records:
        """A site read backwards is seldom a site, so turning a query takes strong evidence."""
        if not (self._learner.positional and self._learner.either_strand):
            return queries
        assert isinstance(queries, SequenceSet)
        model, margin = self._strand_model
        return queries.reverse_complement(_reverse_gain(model, queries) > margin)

    def _posterior(self, queries: Records, confident: bool) -> _Posterior:
        learner, queries, nearest = self._learner, self._oriented(queries), None
        if isinstance(learner, Neighbours):
            bare = not confident and self._loss is None and self._priors is self._shares
            evidence = learner.weigh(nearest := learner.nearest(queries, vote_only=bare))
        else:
            evidence = learner.evidence(queries)
        if isinstance(queries, SequenceSet):
            known = queries.definite_lengths > 0
            evidence = evidence._replace(strangeness=np.where(known, evidence.strangeness, np.inf))
        blank = ~np.isfinite(evidence.strangeness)
        # Scaling one kind of evidence moves no decision, so a bare label can do without it.
        plain = evidence.terms.shape[2] == 1 and self._loss is None
        plain &= learner.generative or self._priors is self._shares
        if not self.calibrate or (plain and not confident):
            raw = Calibration(np.array([learner.weight]))
            return _Posterior(evidence.classes, *self._chances(evidence, raw), blank, nearest)
        chances, familiarity = np.empty(evidence.classes.shape), np.empty(len(queries))
        halvings = self._trained.halvings(queries)
        for step in np.unique(halvings).tolist():
            rows, calibration = halvings == step, self._trained.trials(step).calibration
            chances[rows], familiarity[rows] = self._chances(evidence.rows(rows), calibration)
        return _Posterior(evidence.classes, chances, familiarity, blank, nearest)

    def _chances(self, evidence: Evidence, calibration: Calibration) -> tuple[Array, Array]:
        shifts = np.log((self._priors / self._shares).clip(1e-300))[evidence.classes]
        shifts *= calibration.weights[0] if self._learner.generative else 1
        possible = np.where(self._priors[evidence.classes] > 0, evidence.classes, -1)
        chances = calibration.among(evidence._replace(classes=possible), shifts)
        return chances, calibration.familiarity(evidence) * chances.any(axis=1)

    def _by_class(self, posterior: _Posterior) -> Array:
        table = np.zeros((len(posterior.classes), len(self.labels) + 1))
        np.put_along_axis(table, posterior.classes, posterior.chances, axis=1)
        return np.where(table.any(axis=1, keepdims=True), table[:, :-1], self._priors)

    def _decide(self, posterior: _Posterior) -> tuple[Array, Array]:
        """The class of least expected loss, and the chance that it is right."""
        if self._loss is None:
            ranks = posterior.chances.argmax(axis=1)[:, None]
            best, chance = (np.take_along_axis(a, ranks, 1)[:, 0] for a in posterior[:2])
            return np.where(chance > 0, best, self._priors.argmax()), chance * posterior.familiarity
        table = self._by_class(posterior)
        best = (table @ self._loss).argmin(axis=1)
        return best, table[np.arange(len(best)), best] * posterior.familiarity

    def _by_batch(self, answer: Callable[[Records], T], queries: RecordsLike) -> list[T]:
        is_narrow = isinstance(self._learner, Neighbours) and self._loss is None
        runs = batches(as_queries(queries, self.records), 1 if is_narrow else len(self.labels))
        with on_cluster(self._client):
            return list(map(answer, runs))

    def probabilities(self, queries: RecordsLike) -> Array:
        """By query and class, in the order of `labels`, given that one of the classes is right."""
        parts = self._by_batch(lambda run: self._by_class(self._posterior(run, True)), queries)
        return np.vstack(parts)

    def predict(self, queries: RecordsLike) -> Array:
        """The labels alone. Without `min_confidence`, every query gets one of the classes."""
        if self.min_confidence:
            return self.table(queries)["label"]
        best = self._by_batch(lambda run: self._decide(self._posterior(run, False))[0], queries)
        return np.asarray(self.labels[np.concatenate(best)])

    def table(self, queries: RecordsLike) -> Table:
        """`name`, `label` and `confidence`; for knn also `neighbours` and `distances`."""
        return Table.concatenate(self._by_batch(self._rows, queries))

    def _rows(self, queries: Records) -> Table:
        posterior = self._posterior(queries, True)
        best, confidence = self._decide(posterior)
        labels, confidence = self.labels.astype(object)[best], confidence.round(4)
        labels[posterior.blank | (confidence < (self.min_confidence or 0))] = "unclassified"
        names = np.array(queries.names, object)
        table = Table({"name": names, "label": labels, "confidence": confidence})
        if posterior.nearest is None:
            return table
        k = self._learner.settings.k
        return table.with_columns(**neighbour_columns(self.records, posterior.nearest, k))

    @property
    def calibrated(self) -> bool:
        """Whether every confidence so far rests on enough held-out records."""
        return self._trained.calibrated


def _reverse_gain(model: PositionBayes, records: Records) -> Array:
    assert isinstance(records, SequenceSet)
    forward, reverse = (model.evidence(s).terms for s in (records, records.reverse_complement()))
    return np.asarray(reverse.max(axis=(1, 2)) - forward.max(axis=(1, 2)))


@public_call
def classify(
    queries: RecordsLike,
    train: RecordsLike,
    labels: LabelsLike,
    *,
    method: str | None = None,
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
) -> Table:
    """Train on the records of `train`, and give each query a `label` and a `confidence`.

    `labels` is a list beside the records, a dict or a Series by name, or the `Path` of a table.
    docs/classify.md explains the options, and docs/distance.md those of a metric.

    >>> classify(["kitten", "smiting"], ["mitten", "sitting"], ["a", "b"])["label"].tolist()
    ['a', 'b']
    """
    queries, records = together(queries, train, alphabet)
    if positions is None and positions_differ(queries, records):
        positions = False
    settings = Settings.of(locals()).checked()
    model = Classifier.of(*as_training_data(records, labels, None), settings, None)
    sizes = f"{len(model.records):,}", f"{len(model.labels):,}"
    log.info("%s; %s records in %s classes", model.description, *sizes)
    if len(model.labels) < 2:
        log.warning("there is only one class, so confidence says only how typical a query is")
    found = model.table(queries)
    if model.calibrate and not model.calibrated:
        log.warning("confidence is rough: too few classes have a second record to calibrate with")
    return found
