"""Train on labelled records, and answer with a label and a confidence."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqpat.classifiers.calibration import Calibration
from seqpat.classifiers.decisions import as_loss, as_priors
from seqpat.classifiers.finders import Nearest
from seqpat.classifiers.learner import Evidence
from seqpat.classifiers.neighbours import Neighbours
from seqpat.classifiers.positions import PositionBayes
from seqpat.classifiers.records import Records, as_records, common_length, like, together
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.training import train
from seqpat.compute import Client, log, public_call, tracked
from seqpat.core import Alphabet, Array, SequenceSet, Table
from seqpat.errors import DataError, OptionError
from seqpat.evaluation.decisions import numbered
from seqpat.io.labels import match_labels

UNCLASSIFIED = "unclassified"

_BATCH_RECORDS, _BATCH_SYMBOLS, _BATCH_CELLS = 1 << 14, 1 << 23, 1 << 22
_SHOWN = 3
_DECISIVE = 5  # nats by which the reverse strand must fit better than it ever does in training


def labelled(records: Records, labels: Any) -> tuple[Records, Array]:
    """The records that have a label, and those labels: from a list, or a mapping by name."""
    if isinstance(labels, Mapping):
        labels = match_labels(records.names, {str(key): value for key, value in labels.items()})
    found = np.asarray(labels)
    if found.shape != (len(records),):
        raise DataError(f"there are {len(records):,} records and {found.size:,} labels")
    if found.dtype.kind in "biuf":
        kept = np.flatnonzero(~np.isnan(found))
    else:
        kept = np.flatnonzero([text not in ("", None) and text == text for text in found.tolist()])
    if not len(kept):
        raise DataError("no training record has a label")
    return (records, found) if len(kept) == len(found) else (records.select(kept), found[kept])


def batches(queries: Records, width: int = 1) -> Iterator[Records]:
    """Runs of queries whose tables, of `width` columns, take little memory."""
    costs = np.arange(len(queries)) / min(_BATCH_RECORDS, _BATCH_CELLS / width)
    if isinstance(queries, SequenceSet):
        costs += queries.offsets[:-1] / _BATCH_SYMBOLS
    runs = np.split(np.arange(len(queries)), np.flatnonzero(np.diff(costs.astype(int))) + 1)
    if not len(queries):
        raise DataError("there are no queries")
    if len(runs) == 1:
        return iter([queries])
    return (queries.select(run.tolist()) for run in tracked(runs, len(runs), "predicting"))


def neighbour_columns(records: Records, found: Nearest, count: int) -> dict[str, list[str]]:
    """The names and the distances of the first few neighbours, parted by commas."""
    rows = list(
        zip(found.records[:, :count].tolist(), found.distances[:, :count].tolist(), strict=True)
    )
    return {
        "neighbours": [",".join([records.names[k] for k in row if k >= 0]) for row, _ in rows],
        "distances": [",".join([f"{d:.4g}" for d in row if d < np.inf]) for _, row in rows],
    }


class _Verdict(NamedTuple):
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

    def __init__(
        self,
        records: Any,
        labels: Any,
        *,
        method: str | None = None,
        priors: Any = None,
        loss: Any = None,
        min_confidence: float | None = None,
        calibrate: bool = True,
        alphabet: Alphabet | str | None = None,
        classes: Array | None = None,
        **options: Any,
    ) -> None:
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise OptionError(f"`min_confidence` is from 0 to 1, not {min_confidence}")
        settings = Settings.of(method, **options)
        self.records, found = labelled(as_records(records, alphabet), labels)
        self.labels, numbers = numbered(found)
        every = self.labels if classes is None else classes
        own = np.searchsorted(every, self.labels)
        self.min_confidence, self.calibrate = min_confidence, calibrate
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
    def _strand_judge(self) -> tuple[PositionBayes, float]:
        learner = self._learner
        judge = PositionBayes(learner.records, learner.classes, learner.settings)
        if learner.settings.strand == "both":
            return judge, 0
        usual = max(_reverse_gain(judge, run).max() for run in batches(learner.records))
        return judge, max(usual, 0) + _DECISIVE

    def _oriented(self, queries: Records) -> Records:
        """A site read backwards is seldom a site, so turning a query takes strong evidence."""
        if not (self._learner.positional and self._learner.either_strand):
            return queries
        assert isinstance(queries, SequenceSet)
        judge, margin = self._strand_judge
        return queries.reverse_complement(_reverse_gain(judge, queries) > margin)

    def _verdict(self, queries: Records, confident: bool) -> _Verdict:
        learner, queries, nearest = self._learner, self._oriented(queries), None
        if isinstance(learner, Neighbours):
            bare = not confident and self._loss is None and self._priors is self._shares
            evidence = learner.weigh(nearest := learner.nearest(queries, vote_only=bare))
        else:
            evidence = learner.evidence(queries)
        if isinstance(queries, SequenceSet):
            known = queries.definite_lengths > 0
            evidence = evidence._replace(strangeness=np.where(known, evidence.strangeness, np.inf))
        kinds, blank = evidence.terms.shape[2], ~np.isfinite(evidence.strangeness)
        # Scaling one kind of evidence moves no decision, so a bare label can do without it.
        plain = (
            kinds == 1
            and self._loss is None
            and (learner.generative or self._priors is self._shares)
        )
        if not self.calibrate or (plain and not confident):
            raw = Calibration(np.array([learner.weight]))
            return _Verdict(evidence.classes, *self._chances(evidence, raw), blank, nearest)
        chances, familiarity = np.empty(evidence.classes.shape), np.empty(len(queries))
        halvings = self._trained.halvings(queries)
        for step in np.unique(halvings).tolist():
            rows, calibration = halvings == step, self._trained.rehearsal(step)[0]
            chances[rows], familiarity[rows] = self._chances(evidence.rows(rows), calibration)
        return _Verdict(evidence.classes, chances, familiarity, blank, nearest)

    def _chances(self, evidence: Evidence, calibration: Calibration) -> tuple[Array, Array]:
        shifts = np.log((self._priors / self._shares).clip(1e-300))[evidence.classes]
        shifts *= calibration.weights[0] if self._learner.generative else 1
        possible = np.where(self._priors[evidence.classes] > 0, evidence.classes, -1)
        chances = calibration.among(evidence._replace(classes=possible), shifts)
        return chances, calibration.familiarity(evidence) * chances.any(axis=1)

    def _by_class(self, verdict: _Verdict) -> Array:
        table = np.zeros((len(verdict.classes), len(self.labels) + 1))
        np.put_along_axis(table, verdict.classes, verdict.chances, axis=1)
        return np.where(table.any(axis=1, keepdims=True), table[:, :-1], self._priors)

    def _decide(self, verdict: _Verdict) -> tuple[Array, Array]:
        """The class of least expected loss, and the chance that it is right."""
        if self._loss is None:
            ranks = verdict.chances.argmax(axis=1)[:, None]
            best, chance = (np.take_along_axis(a, ranks, 1)[:, 0] for a in verdict[:2])
            return np.where(chance > 0, best, self._priors.argmax()), chance * verdict.familiarity
        table = self._by_class(verdict)
        best = (table @ self._loss).argmin(axis=1)
        return best, table[np.arange(len(best)), best] * verdict.familiarity

    def _batches(self, queries: Any) -> Iterator[Records]:
        width = (
            1 if isinstance(self._learner, Neighbours) and self._loss is None else len(self.labels)
        )
        return batches(like(queries, self.records), width)

    def probabilities(self, queries: Any) -> Array:
        """By query and class, in the order of `labels`, given that one of the classes is right."""
        return np.vstack(
            [self._by_class(self._verdict(run, True)) for run in self._batches(queries)]
        )

    def predict(self, queries: Any) -> Array:
        """The labels alone. Without `min_confidence`, every query gets one of the classes."""
        if self.min_confidence:
            return self.table(queries)["label"]
        best = [self._decide(self._verdict(run, False))[0] for run in self._batches(queries)]
        return np.asarray(self.labels[np.concatenate(best)])

    def table(self, queries: Any) -> Table:
        """`name`, `label` and `confidence`; for knn also `neighbours` and `distances`."""
        return Table.concatenate(map(self._rows, self._batches(queries)))

    def _rows(self, queries: Records) -> Table:
        verdict = self._verdict(queries, True)
        best, confidence = self._decide(verdict)
        labels, confidence = self.labels.astype(object)[best], confidence.round(4)
        labels[verdict.blank | (confidence < (self.min_confidence or 0))] = UNCLASSIFIED
        columns = {
            "name": np.array(queries.names, object),
            "label": labels,
            "confidence": confidence,
        }
        if verdict.nearest is None:
            return Table(columns)
        shown = self._learner.settings.k or _SHOWN
        return Table({**columns, **neighbour_columns(self.records, verdict.nearest, shown)})

    @property
    def calibrated(self) -> bool:
        """Whether every confidence so far rests on enough held-out records."""
        return self._trained.calibrated


def _reverse_gain(judge: PositionBayes, records: Any) -> Array:
    forward, reverse = (judge.evidence(s).terms for s in (records, records.reverse_complement()))
    return np.asarray(reverse.max(axis=(1, 2)) - forward.max(axis=(1, 2)))


def fitting_lengths(queries: Records, records: Records, options: dict[str, Any]) -> dict[str, Any]:
    """Queries of other lengths rule out comparing by position, unless that was asked for."""
    differs = isinstance(records, SequenceSet) and not common_length(queries, records)
    return (
        options | {"positions": False} if differs and options.get("positions") is None else options
    )


@public_call
def classify(
    queries: Any,
    train: Any,
    labels: Any,
    *,
    alphabet: Alphabet | str | None = None,
    client: Client | None = None,
    **options: Any,
) -> Table:
    """Train on the records of `train`, and give each query a `label` and a `confidence`.

    `labels` is a list beside the records or a mapping by name. The options are named like the
    flags of `seqpat classify`, which docs/classify.md describes.

    >>> classify(["kitten", "smiting"], ["mitten", "sitting"], ["a", "b"])["label"].tolist()
    ['a', 'b']
    """
    queries, records = together(queries, train, alphabet)
    model = Classifier(records, labels, **fitting_lengths(queries, records, options))
    log.info(
        "%s; %s records in %s classes",
        model.description,
        *(f"{len(n):,}" for n in (model.records, model.labels)),
    )
    if len(model.labels) < 2:
        log.warning("there is only one class, so confidence says only how typical a query is")
    found = model.table(queries)
    if model.calibrate and not model.calibrated:
        log.warning("confidence is rough: too few classes have a second record to calibrate with")
    return found
