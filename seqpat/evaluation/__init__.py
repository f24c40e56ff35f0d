"""From scores and labels to error rates.

- `Matching`: how well scores tell genuine pairs from impostors. `auc` and `roc` serve any score.
- `Confusion`: how well predicted labels agree with true ones, and `Validation` for several methods.
- `folds`: the parts of a cross-validation.
- `agreement`: how well clusters agree with labels.
"""

from seqpat.evaluation.matchers import Matching, auc, roc
from seqpat.evaluation.predictions import (
    Confusion,
    Validation,
    agreement,
    evaluate_predictions,
    folds,
    predictive_values,
)
from seqpat.evaluation.scores import read_scores

__all__ = [
    "Confusion",
    "Matching",
    "Validation",
    "agreement",
    "auc",
    "evaluate_predictions",
    "folds",
    "predictive_values",
    "read_scores",
    "roc",
]
