"""Discrete hidden Markov models, and Markov chains as the case of one state."""

from seqpat.hmm.chains import class_models, class_scores, markov_chain, surprises
from seqpat.hmm.labels import from_labels
from seqpat.hmm.model import HMM
from seqpat.hmm.reports import posterior_track, score_table
from seqpat.hmm.results import Fit, StatePath
from seqpat.hmm.training import train

__all__ = [
    "HMM",
    "Fit",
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
