"""List the learners that suit the data, likeliest first, and keep the best on held-out records."""

import math
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from seqpat.classifiers.bayes import GaussianBayes, KmerBayes, MarkovModels
from seqpat.classifiers.calibration import CalibratedLearner
from seqpat.classifiers.learner import Learner
from seqpat.classifiers.neighbours import SHORT, choose_distance
from seqpat.classifiers.settings import Settings
from seqpat.classifiers.sites import SHORTEST_SITE, PositionBayes, Sites, positions_matter
from seqpat.classifiers.training_data import common_length, needs_cutting
from seqpat.classifiers.vectors import OnVectors
from seqpat.classifiers.votes import Neighbours
from seqpat.core import BITS, DNA, PROTEIN, Array, Features, SequenceSet
from seqpat.core.options import refuse
from seqpat.errors import DataError, OptionError
from seqpat.io import Records
from seqpat.kmers import longest_kmer

Candidate: TypeAlias = tuple[type[Learner], Settings]

_LARGE_CLASS = 8  # records, on average: enough to model a class and not only to recall it
_MOST_MODELS = 100  # classes; a model of each costs time and memory that neighbours do not
_WIDE_TABLE = 200  # columns, whose full covariance is too much to estimate
_SMALL_ALPHABET = 64  # symbols; a larger one gets no context unless the data can fill it
_LARGEST_SITE = 2000  # positions times symbols: the columns of the kernel's examples
_LARGEST_PROFILE = 1 << 25  # counts by class, position and symbol, to see if positions matter
_LONGEST_KMER, _LONGEST_CONTEXT = 8, 6  # for DNA, tables of 65,536 and 16,384 counts a class
_SYMBOLS_PER_KMER = 1 / 16, 50
"""Of a class, for each possible k-mer: sparse counts recall genes, and dense ones composition."""
_SYMBOLS_PER_TRANSITION = 10, 200  # the same for a rich Markov chain and a cautious one
_GOOD_ENOUGH = 0.995  # an accuracy that no rival could be shown to beat
_CONVINCING = 0.9  # the accuracy that composition needs where neighbours cannot be tried


def _aligned(records: SequenceSet, classes: Array) -> bool:
    length = common_length(records)
    if not length or records.circular.any():
        return False
    if records.alphabet == BITS or length < SHORT:
        return True
    members = np.unique(classes, return_inverse=True)[1]
    small = (members.max() + 1) * length * records.alphabet.definite < _LARGEST_PROFILE
    return bool(small and positions_matter(records, members))


def settle(records: Records, classes: Array, settings: Settings) -> Settings:
    """Decide on `positions` and the distance, and refuse options that do not suit the records."""
    if isinstance(records, Features) or settings.pca:
        stated = {"metric": settings.metric, "screen": settings.screen, **settings.comparing.given}
        for key in (key for key, value in stated.items() if value is not None):
            raise OptionError(f"`{key}` compares sequences, not a table or its `pca`")
    if isinstance(records, Features):
        reason = "is for sequences, and this is a table"
        refuse(reason, word=settings.word, positions=settings.positions, strand=settings.strand)
        if settings.method in ("sites", "markov", "hmm"):
            raise OptionError(f"`method={settings.method!r}` {reason}")
        return settings
    if not records.definite_lengths.any():
        raise DataError("there is nothing to learn from: the training records hold no known symbol")
    if settings.weight:
        raise OptionError("`weight` is for the columns of a table, and these are sequences")
    if settings.positions is None:
        settings = replace(settings, positions=not settings.word and _aligned(records, classes))
    return replace(settings, metric=choose_distance(records, settings))


def _of_method(records: Records, classes: Array, settings: Settings) -> list[Candidate]:
    method = settings.method
    if settings.pca:
        return [(OnVectors, settings)]
    if method == "knn":
        return [(Neighbours, settings)]
    if isinstance(records, Features):
        return [(GaussianBayes if method in ("bayes", "gaussian") else OnVectors, settings)]
    symbols, alphabet = len(records.codes) / len(np.unique(classes)), records.alphabet
    if method == "sites":
        return [(Sites, settings)]
    if method == "bayes" and settings.positions:
        return [(PositionBayes, settings)]
    if method == "bayes":
        most = max(1, min(_LONGEST_KMER, int(np.median(records.lengths)) // 4))
        lengths = [longest_kmer(alphabet, symbols / n, most) for n in _SYMBOLS_PER_KMER]
        tried = dict.fromkeys([settings.word] if settings.word else lengths)
        return [(KmerBayes, replace(settings, word=k)) for k in tried]
    if method in ("markov", "hmm"):
        most = _LONGEST_CONTEXT + 1
        orders = [longest_kmer(alphabet, symbols / n, most) - 1 for n in _SYMBOLS_PER_TRANSITION]
        least = int(alphabet.definite <= _SMALL_ALPHABET)
        orders = [max(orders[0], least), orders[1]] if method == "markov" else [0]
        tried = dict.fromkeys(orders if settings.order is None else [settings.order])
        return [(MarkovModels, replace(settings, order=order)) for order in tried]
    return [(OnVectors, settings)]


def _likely_methods(records: Records, classes: Array, settings: Settings) -> list[str]:
    count = len(np.unique(classes))
    large = len(records) >= _LARGE_CLASS * count
    if isinstance(records, Features) or settings.pca:
        width = len(records.columns) if isinstance(records, Features) and not settings.pca else 0
        if not large:
            return ["knn"]
        return ["bayes", "knn"] if width > _WIDE_TABLE else ["gaussian", "bayes", "knn"]
    if large and settings.positions:
        length, alphabet = common_length(records), records.alphabet
        is_site = SHORTEST_SITE <= length <= _LARGEST_SITE / alphabet.definite
        suits = is_site and count <= _MOST_MODELS and alphabet in (DNA, PROTEIN)
        return ["sites" if suits else "bayes", "knn"]
    if count > _MOST_MODELS or (records.circular.any() and records.alphabet != DNA):
        return ["knn"]
    if large:
        return ["knn", "bayes"]
    by_composition = settings.metric == "words" and needs_cutting(records, classes)
    return ["bayes", "knn"] if by_composition else ["knn"]


def _candidates(records: Records, classes: Array, settings: Settings) -> list[Candidate]:
    """Rivals are listed only where there is enough data to tell which is better."""
    settled = settle(records, classes, settings)
    methods = [settings.method] if settings.method else _likely_methods(records, classes, settled)
    found = [p for m in methods for p in _of_method(records, classes, replace(settled, method=m))]
    large = len(records) >= _LARGE_CLASS * len(np.unique(classes))
    return found if large or len(methods) > 1 else found[:1]


def _beats(rival: CalibratedLearner, leader: CalibratedLearner) -> bool:
    """By more than a standard error, so that noise seldom unseats the likelier choice."""
    count = max(len(leader.trials().right), 1)
    error = math.sqrt(leader.accuracy * (1 - leader.accuracy) / count)
    return rival.accuracy > leader.accuracy + error


def train(records: Records, classes: Array, settings: Settings) -> CalibratedLearner:
    """The likeliest learner, unless a rival beats it."""
    (kind, first), *rivals = _candidates(records, classes, settings)
    leader = CalibratedLearner(kind(records, classes, first))
    is_free = settings.method is None
    if is_free and leader.learner.by_composition and needs_cutting(records, classes):
        # Whole records cannot be held out for the neighbours, so composition has to convince.
        if leader.accuracy < _CONVINCING:
            kind, last = rivals[-1]
            return CalibratedLearner(kind(records, classes, last))
        rivals = rivals[:-1]
    for kind, chosen in rivals:
        if leader.accuracy < _GOOD_ENOUGH:
            rival = CalibratedLearner(kind(records, classes, chosen))
            leader = rival if _beats(rival, leader) else leader
    return leader
