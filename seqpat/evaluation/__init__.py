"""From scores and labels to error rates.

- `Matching`: how well scores tell genuine pairs from impostors. `auc` and `roc` serve any score.
- `Confusion`: how well predicted labels agree with true ones. `folds` splits for cross-validation.
- `agreement`: how well clusters agree with labels.
"""

from seqpat.evaluation.decisions import (
    Confusion,
    Validation,
    agreement,
    predictive_values,
    wilson_interval,
)
from seqpat.evaluation.matchers import Criterion, Matching, auc, roc
from seqpat.evaluation.scores import read_scores
from seqpat.evaluation.splits import folds

__all__ = [
    "Confusion",
    "Criterion",
    "Matching",
    "Validation",
    "agreement",
    "auc",
    "folds",
    "predictive_values",
    "read_scores",
    "roc",
    "wilson_interval",
]
