"""What every method provides: evidence for the classes, on new records and on held-out ones."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seqpat.classifiers.copies import duplicates
from seqpat.classifiers.settings import Settings
from seqpat.core import Array, SequenceSet
from seqpat.evaluation import folds

INNER_FOLDS = 5  # each costs one more fit, and leaves four fifths of the records to learn from


class Evidence(NamedTuple):
    """For each query, some candidate classes and what speaks for each."""

    classes: Array
    """By query and candidate; -1 fills a short row."""
    terms: Array
    """By query, candidate and kind of evidence. The first kind can decide alone."""
    strangeness: Array
    """How badly the query fits its best class; infinite if it gave nothing to judge by."""

    @classmethod
    def of_scores(cls, classes: Array, scores: Array, strangeness: Array) -> "Evidence":
        """Every class as a candidate, with one score."""
        return cls(np.broadcast_to(classes, scores.shape), scores[..., None], strangeness)

    @classmethod
    def joined(cls, parts: Iterable["Evidence"]) -> "Evidence":
        classes, terms, strangeness = zip(*parts, strict=True)
        spare = [max(c.shape[1] for c in classes) - c.shape[1] for c in classes]
        both = list(zip(classes, terms, spare, strict=True))
        return cls(
            np.concatenate([np.pad(c, ((0, 0), (0, n)), constant_values=-1) for c, _, n in both]),
            np.concatenate([np.pad(t, ((0, 0), (0, n), (0, 0))) for _, t, n in both]),
            np.concatenate(strangeness),
        )

    def rows(self, which: Array) -> "Evidence":
        return Evidence(*(part[which] for part in self))


class Learner(ABC):
    """One method, fitted to records whose classes are numbers. A subclass may leave some out."""

    label: str
    """What it is, for a notice."""
    weight = 1.0
    """Turns the first kind of evidence into log odds, where no held-out records can."""
    generative = False
    """Whether that evidence is a log-likelihood plus the log of the class's share."""
    positional = False
    """Whether it compares position with position, and so needs a query's strand settled."""
    by_composition = False
    """Whether one part of a record can stand for another."""
    trials = 1000
    """The records to hold out for calibration: 1,000 place a rate within 3 points."""

    def __init__(self, records: Any, classes: Array, settings: Settings) -> None:
        self.records, self.classes, self.settings = records, classes, settings
        self.present, self.members, sizes = np.unique(
            classes, return_inverse=True, return_counts=True
        )
        self.log_shares = np.log(sizes / len(classes))
        self.learn()

    @abstractmethod
    def learn(self) -> None:
        """Fit to `records`, whose classes are `present[members]`."""

    @abstractmethod
    def evidence(self, queries: Any) -> Evidence: ...

    @cached_property
    def groups(self) -> Array:
        return duplicates(self.records)

    @property
    def either_strand(self) -> bool:
        if not isinstance(self.records, SequenceSet):
            return False
        return self.records.alphabet.uses_both_strands(self.settings.strand)

    def held_out(self, rows: Array, queries: Any) -> Evidence:
        """Evidence on queries made from these training records, as if those had not been seen."""
        fold = folds(self.classes, INNER_FOLDS, groups=self.groups, seed=self.settings.seed)
        parts = []
        for k in np.unique(fold[rows]):
            rest = np.flatnonzero(fold != k)
            others = type(self)(self.records.select(rest), self.classes[rest], self.settings)
            parts.append(others.evidence(queries.select(np.flatnonzero(fold[rows] == k))))
        return Evidence.joined(parts).rows(fold[rows].argsort(kind="stable").argsort())
