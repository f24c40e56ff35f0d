"""scikit-learn's interface to the classifiers, the regressors and the features.

`X` is a list of sequences, a `SequenceSet`, or a table of numbers. The parameters are the options
of `classify`; `metric_params` holds those of the distance.
"""

# ruff: noqa: N803 (scikit-learn's name for the records is X)

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from seqpat.classifiers.classify import Classifier
from seqpat.classifiers.regress import Regressor
from seqpat.classifiers.settings import LossLike, PriorsLike, Settings
from seqpat.classifiers.training_data import as_queries
from seqpat.classifiers.vectors import Vectors
from seqpat.core import Alphabet, Array, Features, foreign
from seqpat.io import as_records


def _is_table(X: Any) -> bool:
    """Whether it is scikit-learn's to check: even a faulty table must get that library's error."""
    if isinstance(X, list | tuple) and X and isinstance(X[0], list | tuple | np.ndarray):
        return np.asarray(X[0]).dtype.kind in "biuf" and len(set(map(len, X))) == 1
    if isinstance(X, np.ndarray) and X.dtype.kind == "f":
        return True
    if foreign.is_a(X, "pandas", "DataFrame"):
        return not foreign.sequence_columns(X)
    is_wrapped = isinstance(X, Features) or type(X).__name__ == "_NotAnArray"
    return is_wrapped or len(getattr(X, "shape", ())) == 2


@dataclass(eq=False, repr=False, kw_only=True)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    word: int | None = None
    positions: bool | None = None
    pca: int | None = None
    strand: str | None = None
    alphabet: Alphabet | str | None = None
    seed: int = 0

    def _checked(self, X: Any, *y: Any, reset: bool = False) -> Any:
        """Tables pass scikit-learn's own checks; sequences are checked when they are encoded."""
        if not reset:
            check_is_fitted(self)
        if (self.alphabet is None and _is_table(X)) if reset else hasattr(self, "n_features_in_"):
            return validate_data(self, X, *y, reset=reset)
        return (X, np.asarray(*y)) if y else X

    def _options(self) -> dict[str, Any]:
        options: dict[str, Any] = self.get_params(deep=False)
        return {**(options.pop("metric_params", None) or {}), **options}


@dataclass(eq=False, repr=False)
class _Predictor(_Estimator):
    method: str | None = None
    _: KW_ONLY
    k: int | None = None
    metric: str | None = None
    metric_params: Mapping[str, Any] | None = None
    screen: int | None = None
    scale: bool = True
    threads: int | None = None

    def predict(self, X: Any) -> Array:
        queries = self._checked(X)
        return np.asarray(self.model_.predict(queries))


@dataclass(eq=False, repr=False, kw_only=True)
class SequenceClassifier(ClassifierMixin, _Predictor):  # type: ignore[misc]
    """Any method of `classify`, or its own choice. `model_` is the trained `Classifier`.

    >>> SequenceClassifier("knn", k=1).fit(["ACGT", "TTTTT"], ["a", "b"]).predict(["ACGA"]).tolist()
    ['a']
    """

    order: int | None = None
    states: int | None = None
    hidden: int | None = None
    priors: PriorsLike | None = None
    loss: LossLike | None = None
    min_confidence: float | None = None
    calibrate: bool = True

    def fit(self, X: Any, y: Any) -> Self:
        records, labels = self._checked(X, y, reset=True)
        check_classification_targets(labels)
        self.model_ = Classifier(records, labels, **self._options())
        self.classes_ = self.model_.labels
        return self

    def predict_proba(self, X: Any) -> Array:
        """Calibrated chances, given that one of the classes is right."""
        queries = self._checked(X)
        return self.model_.probabilities(queries)

    def confidence(self, X: Any) -> Array:
        """The chance that each prediction is right, which is low for what resembles no class."""
        queries = self._checked(X)
        return self.model_.table(queries)["confidence"]


class SequenceRegressor(RegressorMixin, _Predictor):  # type: ignore[misc]
    """`linear` or `knn`, as in `regress`. `model_` is the trained `Regressor`."""

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = Regressor(*self._checked(X, y, reset=True), **self._options())
        return self


class SequenceFeatures(TransformerMixin, _Estimator):  # type: ignore[misc]
    """Sequences as rows: root k-mer frequencies, or with `positions` a column for each symbol."""

    def fit(self, X: Any, y: Any = None) -> Self:
        options = self._options()
        alphabet = options.pop("alphabet")
        records = as_records(self._checked(X, reset=True), alphabet, integer_rows=True)
        self.vectors_ = Vectors(records, Settings(**options).checked())
        self.like_ = records.select([0])
        return self

    def transform(self, X: Any) -> Array:
        queries = self._checked(X)
        return self.vectors_(as_queries(queries, self.like_))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.vectors_.columns, object)
