"""Discrete hidden Markov models, and Markov chains as the case of one state.

From the top: `markov` and `training` make models, and `model` runs one. `definition`, `storage`
and `inputs` check it, store it and bring data to it. `baum_welch` and `_passes` work on bare
`parameters` and `observations`, through the kernels that `_engines` lays a model out for;
`circles` makes lines for them.
"""

from seqpat.hmm.markov import class_models, class_scores, markov_chain, score_table, surprises
from seqpat.hmm.model import HMM, Fit, Sample, StatePath, posterior_track
from seqpat.hmm.training import from_labels, train

__all__ = [
    "HMM",
    "Fit",
    "Sample",
    "StatePath",
    "class_models",
    "class_scores",
    "from_labels",
    "markov_chain",
    "posterior_track",
    "score_table",
    "surprises",
    "train",
]
