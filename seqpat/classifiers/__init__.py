"""Classifiers and regressors for sequences and feature tables.

`classify`, `regress` and `evaluate` hold the calls, and `estimators` those for scikit-learn.
A `Learner` (`bayes`, `sites`, `neighbours`, `vectors`) gives evidence for each class.
`calibration` turns that into probabilities by held-out records, `model_selection` keeps the best
learner, and `Classifier` applies priors, losses and the least confidence.
"""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
