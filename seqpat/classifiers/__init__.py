"""Classifiers and regressors for sequences and feature tables.

`classify`, `regress` and `cross_validate` do a whole job in one call. The estimators serve
scikit-learn's pipelines and searches, and only they import it at once.

Inside, a `Learner` gives evidence for each class, `training` tries it on held-out records to
choose and to calibrate, and `Classifier` applies priors, losses and the least confidence.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from seqpat.classifiers.classifier import UNCLASSIFIED, Classifier, classify
from seqpat.classifiers.regression import Regressor, regress
from seqpat.classifiers.validation import cross_validate, evaluate_matcher

__all__ = [
    "UNCLASSIFIED",
    "Classifier",
    "Regressor",
    "SequenceClassifier",
    "SequenceFeatures",
    "SequenceRegressor",
    "classify",
    "cross_validate",
    "evaluate_matcher",
    "regress",
]

if TYPE_CHECKING:
    from seqpat.classifiers.estimators import (
        SequenceClassifier,
        SequenceFeatures,
        SequenceRegressor,
    )
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'seqpat.classifiers' has no attribute {name!r}")
        return getattr(import_module("seqpat.classifiers.estimators"), name)
