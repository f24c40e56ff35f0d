"""Records as rows of numbers, and the methods that work on those."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from seqpat.classifiers.bayes import GaussianBayes
from seqpat.classifiers.learner import Evidence, Learner
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.sites import symbol_grid
from seqpat.classifiers.training_data import common_length
from seqpat.classifiers.votes import Neighbours
from seqpat.compute import require_memory
from seqpat.core import Array, Features, SequenceSet
from seqpat.distance import column_scales
from seqpat.errors import DataError, OptionError
from seqpat.io import Records
from seqpat.io.inputs import numbered_features
from seqpat.kmers import KmerCounts, count_kmers, longest_kmer
from seqpat.stats.components import PrincipalComponents, principal_components

_MOST_KMERS = 4096  # the commonest become columns: as many as there are 6-mers of DNA
_USUAL_KINDS, _LONGEST_USUAL = 1100, 6  # so k is 5 for DNA and 2 for proteins
_BYTES_PER_CELL = 24  # a float64, and two copies while it is scaled
_HIDDEN = 32  # units: a small network, as calibration fits it again for each fold
_FULL_BATCH = 5000  # records; below it L-BFGS converges sooner than Adam does
_SVM_COST = 3  # of a margin error; scikit-learn's 1 fits the training records more loosely
_LANDMARKS = 2000  # training records from which strangeness is measured, to bound its cost


class Vectors:
    """Standardised columns; or a column for each symbol at each position; or k-mer frequencies.

    Frequencies are square-rooted, which evens their noise and gives each row a length of 1.
    """

    def __init__(self, records: Records, settings: Settings) -> None:
        self.positions = settings.positions
        self.components: PrincipalComponents | None = None
        if isinstance(records, Features):
            self.label, self.centre = "the columns", records.values.mean(axis=0)
            scales = column_scales(records, settings.weight) * len(records.columns) ** 0.5
            self.scales, self.columns = scales if settings.scale else 1, list(records.columns)
        elif settings.positions:
            self.label, self.length = "positions", common_length(records)
            self.symbols = records.alphabet.symbols[: records.alphabet.definite]
            self.columns = [f"{k + 1}:{s}" for k in range(self.length) for s in self.symbols]
        else:
            self.k = settings.word or longest_kmer(records.alphabet, _USUAL_KINDS, _LONGEST_USUAL)
            self.canonical = records.alphabet.uses_both_strands(settings.strand)
            self.label, kmers = f"{self.k}-mers", self._count(records)
            if not len(kmers.keys):
                raise DataError(f"no training record has a {self.k}-mer", "lower `word`")
            common = np.lexsort((kmers.keys, -np.bincount(kmers.kmers)))[:_MOST_KMERS]
            self.kmers = replace(kmers, keys=kmers.keys[common], places=kmers.places[common])
            self.columns = self.kmers.spelled()
        if settings.pca:
            if settings.pca > (most := min(len(records), len(self.columns))):
                raise OptionError(f"`pca` is at most {most:,} here: the records, or the features")
            self.components = principal_components(self(records), settings.pca, settings.seed)
            self.label = f"{settings.pca} principal components of {self.label}"
            self.columns = list(self.components.names)

    def _count(self, records: SequenceSet) -> KmerCounts:
        return count_kmers(records.without_gaps(), self.k, canonical=self.canonical)

    def __call__(self, records: Records) -> Array:
        need = _BYTES_PER_CELL * len(records) * len(self.columns)
        require_memory(need, "the features", "use `method='knn'`")
        if isinstance(records, Features):
            values = (records.values - self.centre) * self.scales
        elif self.positions:
            ones = symbol_grid(records, self.length)[..., None] == np.arange(len(self.symbols))
            values = ones.reshape(len(records), -1).astype(float)
        else:
            values = np.sqrt(self._count(records).frequencies(self.kmers))
        return np.asarray(values if self.components is None else self.components.project(values))


def _estimator(settings: Settings, records: int) -> tuple[Any, str]:
    seeded = {"random_state": settings.seed}
    if settings.method == "perceptron":
        from sklearn.linear_model import SGDClassifier

        rule = {"learning_rate": "constant", "eta0": 1, "penalty": None, "average": True}
        return SGDClassifier("perceptron", **rule, **seeded), "an averaged perceptron"
    if settings.method == "network":
        from sklearn.neural_network import MLPClassifier

        hidden, solver = settings.hidden or _HIDDEN, "lbfgs" if records < _FULL_BATCH else "adam"
        penalty = 1.0 if solver == "lbfgs" else 1e-3
        network = MLPClassifier((hidden,), "tanh", solver=solver, alpha=penalty, **seeded)
        return network, f"a network of {hidden} hidden units"
    if settings.method == "tree":
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(criterion="entropy", **seeded), "a decision tree"
    from sklearn.svm import SVC

    return SVC(C=_SVM_COST), "a support vector machine"


class SklearnLearner(Learner):
    """One of scikit-learn's classifiers. Strangeness is the distance to the training records."""

    def learn(self) -> None:
        from sklearn.exceptions import ConvergenceWarning

        values = self.records.values
        self.estimator, self.label = _estimator(self.settings, len(values))
        rows = np.random.default_rng(self.settings.seed).permutation(len(values))
        self.landmarks = values[rows[:_LANDMARKS]]
        if len(self.present) > 1:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early regularises
                warnings.filterwarnings("ignore", "The number of unique classes")
                self.estimator.fit(values, self.members)

    def _scores(self, values: Array) -> Array:
        if len(self.present) == 1:
            return np.zeros((len(values), 1))
        if not hasattr(self.estimator, "decision_function"):
            return np.asarray(np.log(self.estimator.predict_proba(values) + 1e-6))
        scores = self.estimator.decision_function(values)
        if self.settings.method == "perceptron":  # whose weights may have any size
            scores = scores / (np.linalg.norm(self.estimator.coef_) or 1)
        return np.asarray(scores if scores.ndim == 2 else np.column_stack([0 * scores, scores]))

    def evidence(self, queries: Features) -> Evidence:
        from sklearn.metrics import pairwise_distances_argmin_min

        distances = pairwise_distances_argmin_min(queries.values, self.landmarks)[1]
        return Evidence.of_scores(self.present, self._scores(queries.values), distances)


class OnVectors(Learner):
    """A method for tables, after `Vectors`. Holding records out fits both anew."""

    def learn(self) -> None:
        self.vectors = Vectors(self.records, self.settings)
        kind: type[Learner] = Neighbours if self.settings.method == "knn" else SklearnLearner
        if self.settings.method in ("bayes", "gaussian"):
            kind = GaussianBayes
        unscaled = replace(self.settings, scale=False)
        self.inner = kind(self._table(self.records), self.classes, unscaled)
        self.label = f"{self.inner.label}, on {self.vectors.label}"
        self.weight, self.generative = self.inner.weight, self.inner.generative
        self.positional = bool(self.settings.positions)

    def _table(self, records: Records) -> Features:
        return numbered_features(self.vectors(records), records.names)

    def evidence(self, queries: Records) -> Evidence:
        return self.inner.evidence(self._table(queries))
